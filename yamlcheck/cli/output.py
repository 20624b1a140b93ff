"""Where reports and progress go."""

import contextlib
import io
import os
import sys
from collections.abc import Iterator
from enum import Enum
from importlib import import_module
from typing import TextIO

from ..files import replacing
from ..findings import UsageError
from ..report.inert import inert
from ..results import Report
from ..run.checking import Progress

BYTES_WORTH_A_BAR = 8 * 2**20


class Format(str, Enum):
    text = "text"
    json = "json"
    sarif = "sarif"
    github = "github"
    junit = "junit"
    markdown = "markdown"


def write_report(report: Report, format: Format, stream: TextIO, *, everything: bool) -> None:
    if format is Format.text:
        from ..report.text import write_text

        write_text(report, stream, everything=everything)
    else:
        module = import_module(f"..report.{'json_format' if format is Format.json else format.value}", __package__)
        getattr(module, f"write_{format.value}")(report, stream)


def save_report(report: Report, format: Format, path: str, *, everything: bool) -> None:
    try:
        with replacing(path) as file:
            stream = io.TextIOWrapper(file, "utf-8", "backslashreplace", "\n")
            write_report(report, format, stream, everything=everything)
            stream.detach()
    except OSError as error:
        raise UsageError(f"cannot write {path}: {error.strerror}") from None


def write_diffs(diffs: list[str], stream: TextIO) -> None:
    for diff in diffs:
        for line in diff.removesuffix("\n").split("\n"):
            body = line.removesuffix("\r")
            stream.write("\t".join(map(inert, body.split("\t"))) + line[len(body) :] + "\n")


@contextlib.contextmanager
def standard_output() -> Iterator[TextIO]:
    """A reader that has seen enough, such as `head`, is no fault and does not change the exit code."""
    with contextlib.suppress(BrokenPipeError):
        yield sys.stdout
        sys.stdout.flush()


@contextlib.contextmanager
def progress_bar() -> Iterator[Progress | None]:
    if not sys.stderr.isatty() or os.environ.get("NO_COLOR"):
        yield None
        return
    from rich import console, progress

    # Without auto_refresh there is no thread, which workers could not be forked beside.
    bar = progress.Progress(
        console=console.Console(stderr=True), transient=True, auto_refresh=False, redirect_stdout=False
    )
    task = bar.add_task("checking")

    def advance(done: int, total: int) -> None:
        percent_moved = int(bar.tasks[0].percentage) != done * 100 // max(total, 1)
        bar.update(task, completed=done, total=total)
        if total >= BYTES_WORTH_A_BAR and percent_moved:
            bar.start()
            bar.refresh()

    try:
        yield advance
    finally:
        if bar.live.is_started:
            bar.stop()
