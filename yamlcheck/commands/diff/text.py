"""A comparison for a terminal: a screen or two, unless everything is asked for."""

import re
from collections.abc import Sequence
from typing import TextIO

from ...findings import counted
from ...report.terminal import Terminal, wrap
from .changes import ALARMS, Comparison, FileChange
from .wording import (
    LEGEND,
    common_folder,
    counts_line,
    details,
    losses,
    shift_lines,
    shifts_title,
    status_of,
    totals,
    worst_first,
)

MOST_FILES = 10
MOST_FILES_IN_DETAIL = 5
DETAIL_LINES = 14  # on kernels, and again on sizes, shared among the files
MOST_SHIFTS = 4
_NUMERIC = ("speed", "gain", "solution")
_KEPT_TOGETHER = re.compile(r"\S+ (?:\[[^]]*]|\S+) -> (?:\[[^]]*]|\S+)|\[[^]]*]|\d+ \(\S+\)")


def write_text(comparison: Comparison, stream: TextIO, *, everything: bool) -> None:
    page = _Page(stream)
    shifts = comparison.search.shifts[: None if everything else MOST_SHIFTS]
    share = 3 if len(shifts) > 1 else 1 + len(shifts)  # the files make room for them
    files = worst_first(comparison.files, None if everything else MOST_FILES // share)
    folder = common_folder(files)
    if folder:
        page.terminal.print_lines([[f"In {folder}"], []])
    most = DETAIL_LINES // share // len(files) if 0 < len(files) <= MOST_FILES_IN_DETAIL else 0
    cut = [page.file(file, folder, None if everything else most) for file in files]
    if hidden := len(comparison.files) - len(files):
        page.terminal.print_lines([[f"... and {counted(hidden, 'more file')}"], []])
    if shifts:
        page.say(shifts_title(comparison), style="bold")
        for shift in shifts:
            headline, *rest = shift_lines(shift, folder, has_log=comparison.calls is not None, everything=everything)
            page.say(headline, 2, "bold red" if shift.alarm in ALARMS[:3] else "none")
            for line in rest:
                page.say(line, 4)
        if more := len(comparison.search.shifts) - len(shifts):
            page.say(f"... and {counted(more, 'more kernel pair')}", 2, "dim")
        cut.append(bool(more))
        page.terminal.print()
    if page.has_shapes or shifts:
        page.say(LEGEND, style="dim")
    if hidden or any(cut):
        page.say("Add --all to list everything.", style="dim")
    for line in totals(comparison):
        page.say(line, style="bold")


class _Page:
    def __init__(self, stream: TextIO) -> None:
        self.terminal = Terminal(stream)
        self.width = self.terminal.width
        self.has_shapes = False

    def say(self, text: str, indent: int = 0, style: str = "none") -> None:
        # Neither a list nor a parameter with its two values is split.
        glued = _KEPT_TOGETHER.sub(lambda found: found[0].replace(" ", "\xa0"), text)
        self.terminal.print_lines(
            wrap([(" " * indent + glued, style)], self.width, " " * (indent and indent + 2)) if text else ()
        )

    def file(self, file: FileChange, folder: str, most: int | None) -> bool:
        """True if something was left out."""
        self.terminal.print((file.path.removeprefix(folder), "bold"))
        settings, kernels, sizes, left_out = details(file, most)
        for line in (status_of(file, folder), counts_line(file.counts), *settings):
            self.say(line, 2)
        for line in losses(file):
            self.say(f"tuning lost: {line}", 2, "bold red")
        for line in kernels:
            self.say(line, 2)
        if sizes:
            self.table(sizes)
        if most:
            self.say(left_out, 2, "dim")
        self.terminal.print()
        self.has_shapes |= bool(kernels or sizes)
        return bool(left_out)

    def table(self, rows: Sequence[Sequence[str]]) -> None:
        """Before a line passes the edge, the solutions' column goes and the gaps narrow."""
        headings = rows[0]
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        if sum(widths) + len(widths) + 1 > self.width and headings[-1] == "solution":
            widths.pop()
        gap = "  " if sum(widths) + 2 * len(widths) <= self.width else " "
        for row in rows:
            columns = zip(headings, row, widths, strict=False)
            cells = (cell.rjust(width) if name in _NUMERIC else cell.ljust(width) for name, cell, width in columns)
            self.terminal.print((f"  {gap.join(cells)}".rstrip(), "dim" if row is headings else "none"))
