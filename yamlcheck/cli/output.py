"""Where reports and progress go."""

import contextlib
import io
import os
import sys
from collections.abc import Iterator
from enum import Enum
from importlib import import_module
from typing import TextIO

from ..files import writing_output
from ..findings import UsageError
from ..report.inert import inert
from ..results import Report
from ..workspace.workers import Progress

BYTES_WORTH_A_BAR = 8 * 2**20


class Format(str, Enum):
    text = "text"
    concise = "concise"
    json = "json"
    sarif = "sarif"
    github = "github"
    junit = "junit"
    markdown = "markdown"


def write_report(report: Report, format: Format, stream: TextIO, *, everything: bool) -> None:
    """Each format is a module of `report/` with a function `write`."""
    module = import_module(f"..report.{'json_format' if format is Format.json else format.value}", __package__)
    module.write(report, stream, **({"everything": everything} if format is Format.text else {}))


def save_report(report: Report, format: Format, path: str, *, everything: bool) -> None:
    with writing_output(path) as file:
        stream = io.TextIOWrapper(file, "utf-8", "backslashreplace", "\n")
        write_report(report, format, stream, everything=everything)
        stream.detach()


def write_diffs(diffs: list[str], stream: TextIO) -> None:
    for diff in diffs:
        for line in diff.removesuffix("\n").split("\n"):
            body = line.removesuffix("\r")
            stream.write("\t".join(map(inert, body.split("\t"))) + line[len(body) :] + "\n")


@contextlib.contextmanager
def standard_output() -> Iterator[TextIO]:
    """A reader that has seen enough, such as `head`, is no fault and does not change the exit code."""
    try:
        yield sys.stdout
        sys.stdout.flush()
    except BrokenPipeError:
        return
    except OSError as error:
        raise UsageError(f"cannot write the report: {error.strerror}") from None


@contextlib.contextmanager
def progress_bar(title: str = "checking", least: int = BYTES_WORTH_A_BAR) -> Iterator[Progress | None]:
    if not sys.stderr.isatty() or os.environ.get("NO_COLOR"):
        yield None
        return
    from rich import console, progress

    # Without auto_refresh there is no thread, which workers could not be forked beside.
    bar = progress.Progress(
        console=console.Console(stderr=True), transient=True, auto_refresh=False, redirect_stdout=False
    )
    task = bar.add_task(title)

    def advance(done: int, total: int) -> None:
        percent_moved = int(bar.tasks[0].percentage) != done * 100 // max(total, 1)
        bar.update(task, completed=done, total=total)
        if done < total >= least and (percent_moved or least == 1):
            bar.start()
            bar.refresh()
        elif done == total and bar.live.is_started:  # to make way for another
            bar.stop()

    try:
        yield advance
    finally:
        if bar.live.is_started:
            bar.stop()


def tell(notice: str) -> None:
    print(inert(f"yamlcheck: {notice}"), file=sys.stderr)
