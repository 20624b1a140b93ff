"""Styled lines and tables, in colour on a terminal and plain elsewhere."""

import os
import re
import shutil
from collections.abc import Iterable, Sequence
from itertools import groupby, zip_longest
from operator import itemgetter
from typing import TextIO
from unicodedata import east_asian_width

from .inert import inert

# A piece of a line: its text, or its text and a rich style.
Piece = str | tuple[str, str]
Line = Sequence[Piece]

SEVERITY_STYLES = {"error": "bold red", "warning": "bold yellow", "note": "bold cyan"}

_USUAL_WIDTH = 80
_KEPT_WHOLE = (
    r"\[[-\d, ]{,60}\]",  # a list of numbers
    r"\(\d[^()]{,16}\)",  # a short sum
    r"\b[A-Z]\w*: (?=[-\w[]+(?:[,;]|$| and | or ))",  # a key before its value
    r"--[-a-z]+ (?=[A-Z]+\b)",  # a flag before its argument
)
_WORD = re.compile(f" *(?:{'|'.join(_KEPT_WHOLE)}|[^ ])+| +")


def wants_colour(stream: TextIO) -> bool:
    if os.environ.get("NO_COLOR") or not stream.isatty():
        return False
    from rich.console import Console

    console = Console(file=stream)
    return console.color_system is not None and not console.legacy_windows


def wrap(line: Line, width: int, indent: str = "") -> list[Line]:
    """Breaks a line at spaces, so never inside a key, a path or a name. Later lines start with `indent`."""
    lines: list[list[tuple[str, str]]] = [[]]
    used = 0
    for piece in line:
        text, style = (piece, "none") if isinstance(piece, str) else piece
        for word in _WORD.findall(inert(text)):
            if word.startswith(" ") and word.strip() and used + len(word) > width and used > len(indent):
                lines.append([(indent, "none")])
                word, used = word.lstrip(" "), len(indent)
            lines[-1].append((word.replace("\xa0", " "), style))
            used += len(word)
    return [[("".join(t for t, _ in run), style) for style, run in groupby(each, itemgetter(1))] for each in lines]


def _columns(text: str) -> int:
    return sum(2 if east_asian_width(char) in ("W", "F") else 1 for char in text)


class Terminal:
    def __init__(self, stream: TextIO) -> None:
        self._stream = stream
        self._colour = wants_colour(stream)
        # A pipe has no edge, unless COLUMNS gives it one.
        self.has_edge = stream.isatty() or "COLUMNS" in os.environ
        self.width = max(shutil.get_terminal_size().columns, 40) if self.has_edge else _USUAL_WIDTH

    def print(self, *pieces: Piece) -> None:
        if self._colour:
            from rich.style import Style

            line = "".join(inert(p) if isinstance(p, str) else Style.parse(p[1]).render(inert(p[0])) for p in pieces)
        else:
            line = inert("".join(piece if isinstance(piece, str) else piece[0] for piece in pieces)).rstrip()
        self._stream.write(line + "\n")

    def print_lines(self, lines: Iterable[Line]) -> None:
        for line in lines:
            self.print(*line)

    def print_wrapped(self, text: str, label: tuple[str, str] = ("", "none")) -> None:
        """Later lines start below the text. Paths and names are never split, nor is anything at a no-break space."""
        self.print_lines(wrap([label, text], self.width, " " * len(label[0])) if text else ())

    def flowed(self, line: Line, indent: str = "  ") -> list[Line]:
        """Wrapped on a screen. In a pipe it stays one line, which a script can search."""
        return wrap(line, self.width, indent) if self.has_edge else [line]

    def print_table(self, headings: Sequence[str], rows: Iterable[Sequence[str]], numeric: Sequence[str] = ()) -> None:
        table = [list(map(inert, row)) for row in (headings, *rows)]
        widths = [max(map(_columns, column)) for column in zip_longest(*table, fillvalue="")]
        for row in table:
            cells = (
                (str.rjust if heading in numeric else str.ljust)(cell, width + len(cell) - _columns(cell))
                for cell, heading, width in zip(row, headings, widths, strict=False)
            )
            self.print(("  ".join(cells).rstrip(), "bold" if row is table[0] else "none"))
