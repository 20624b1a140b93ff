"""Styled lines and tables, in colour on a terminal and plain elsewhere."""

import io
import os
import re
import shutil
from collections.abc import Iterable, Sequence
from itertools import groupby
from operator import itemgetter
from typing import TextIO

from .inert import inert

# A piece of a line: its text, or its text and a rich style.
Piece = str | tuple[str, str]
Line = Sequence[Piece]

SEVERITY_STYLES = {"error": "bold red", "warning": "bold yellow", "note": "bold cyan"}

_USUAL_SIZE = (80, 48)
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


class Terminal:
    def __init__(self, stream: TextIO) -> None:
        self._stream = stream
        self._colour = wants_colour(stream)
        # A pipe has no edge, unless COLUMNS gives it one.
        self.has_edge = stream.isatty() or "COLUMNS" in os.environ
        size = shutil.get_terminal_size(_USUAL_SIZE) if self.has_edge else _USUAL_SIZE
        self.width, self.height = max(size[0], 40), max(size[1], 24)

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

    def rows(self, lines: Iterable[Line]) -> int:
        """How much of the screen's height the lines take."""
        lengths = (sum(len(piece if isinstance(piece, str) else piece[0]) for piece in line) for line in lines)
        return sum(max(-(-length // self.width), 1) if self.has_edge else 1 for length in lengths)

    def print_table(self, headings: Sequence[str], rows: Iterable[Sequence[str]], numeric: Sequence[str] = ()) -> None:
        from rich.console import Console
        from rich.table import Table
        from rich.text import Text

        table = Table(box=None, pad_edge=False)
        for heading in headings:
            table.add_column(heading, justify="right" if heading in numeric else "left", no_wrap=True)
        for row in rows:
            table.add_row(*(Text(inert(cell)) for cell in row))
        laid_out = io.StringIO()
        Console(file=laid_out, width=400, color_system=None, legacy_windows=False).print(table)
        head, *body = laid_out.getvalue().splitlines()
        self.print_lines([[(head.rstrip(), "bold")], *([line.rstrip()] for line in body)])
