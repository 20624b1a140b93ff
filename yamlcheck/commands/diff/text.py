"""A comparison for a terminal: a screen or two, unless everything is asked for."""

import re
from collections.abc import Sequence
from typing import TextIO

from ...findings import counted
from ...report.terminal import Line, Terminal, wrap
from .changes import ALARMS, Comparison, FileChange
from .wording import LEGEND, common_folder, counts_line, details, losses, shift_lines, status_of, totals, worst_first

TWO_SCREENS = 60
MOST_FILES_IN_DETAIL = 5
# How many files, lines of detail among them, and shifts to show. The first that fits is taken.
_LIMITS = (10, 14, 6), (8, 10, 4), (5, 6, 3), (3, 3, 3), (3, 0, 2), (1, 0, 1)
_NUMERIC = ("speed", "gain", "solution")
_KEPT_TOGETHER = re.compile(r"\S+ (?:\[[^]]*]|\S+) -> (?:\[[^]]*]|\S+)|\[[^]]*]|\d+ \(\S+\)")


def write_text(comparison: Comparison, stream: TextIO, *, everything: bool) -> None:
    terminal = Terminal(stream)
    for limits in [(None, None, None)] if everything else _LIMITS:
        page = _Page(terminal.width)
        page.fill(comparison, *limits)
        if len(page.lines) <= TWO_SCREENS:
            break
    terminal.print_lines(page.lines)


class _Page:
    def __init__(self, width: int) -> None:
        self.width = width
        self.lines: list[Line] = []
        self.has_shapes = False

    def fill(self, comparison: Comparison, most_files: int | None, most: int | None, most_shifts: int | None) -> None:
        files, shifts = worst_first(comparison.files, most_files), comparison.search.shifts
        folder = common_folder(files)
        self.lines += [[f"In {folder}"], []] if folder else []
        share = most and (most // len(files) if 0 < len(files) <= MOST_FILES_IN_DETAIL else 0)
        cut = [self.file(file, folder, share) for file in files]
        if hidden := len(comparison.files) - len(files):
            self.lines += [f"... and {counted(hidden, 'more file')}"], []
        title, told, rest = shift_lines(comparison, folder, most_shifts)
        self.say(title, style="bold")
        for shift, (headline, *lines) in zip(shifts, told, strict=False):
            self.say(headline, 2, "bold red" if shift.alarm in ALARMS[:3] else "none")
            for line in lines:
                self.say(line, 4)
        self.say(rest, 2, "dim")
        self.lines += [[]] if shifts else []
        if self.has_shapes or shifts:
            self.say(LEGEND, style="dim")
        if hidden or rest or any(cut):
            self.say("Add --all to list everything.", style="dim")
        for line in totals(comparison):
            self.say(line, style="bold")

    def say(self, text: str, indent: int = 0, style: str = "none") -> None:
        # Neither a list nor a parameter with its two values is split.
        glued = _KEPT_TOGETHER.sub(lambda found: found[0].replace(" ", "\xa0"), text)
        self.lines += wrap([(" " * indent + glued, style)], self.width, " " * (indent and indent + 2)) if text else ()

    def file(self, file: FileChange, folder: str, most: int | None) -> bool:
        """True if something was left out."""
        self.lines.append([(file.path.removeprefix(folder), "bold")])
        settings, kernels, sizes, left_out = details(file, most)
        for line in (status_of(file, folder), counts_line([file]), *settings):
            self.say(line, 2)
        for line in losses(file):
            self.say(f"tuning lost: {line}", 2, "bold red")
        for line in kernels:
            self.say(line, 2)
        if sizes:
            self.table(sizes)
        if most:
            self.say(left_out, 2, "dim")
        self.lines.append([])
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
            self.lines.append([(f"  {gap.join(cells)}".rstrip(), "dim" if row is headings else "none")])
