"""Where reports and progress go."""

import contextlib
import io
import os
import sys
from collections.abc import Callable, Iterator
from enum import Enum
from functools import partial
from typing import TextIO

from ..files import writing_output
from ..findings import UsageError
from ..report.concise import write_concise
from ..report.github import write_github
from ..report.inert import inert
from ..report.json_format import write_json
from ..report.junit import write_junit
from ..report.markdown import write_markdown
from ..report.sarif import write_sarif
from ..report.text import write_text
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
    writers: dict[Format, Callable[[Report, TextIO], None]] = {
        Format.text: partial(write_text, everything=everything),
        Format.concise: write_concise,
        Format.json: write_json,
        Format.sarif: write_sarif,
        Format.github: write_github,
        Format.junit: write_junit,
        Format.markdown: write_markdown,
    }
    writers[format](report, stream)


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
