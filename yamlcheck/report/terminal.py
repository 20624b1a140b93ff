"""Styled lines and tables, in colour on a terminal and plain elsewhere."""

import io
import os
import re
import shutil
import textwrap
from collections.abc import Iterable, Sequence
from typing import TextIO

from .inert import inert

# A piece of a line: its text, or its text and a rich style.
Piece = str | tuple[str, str]
Line = Sequence[Piece]

SEVERITY_STYLES = {"error": "bold red", "warning": "bold yellow", "note": "bold cyan"}


def wants_colour(stream: TextIO) -> bool:
    if os.environ.get("NO_COLOR") or not stream.isatty():
        return False
    from rich.console import Console

    console = Console(file=stream)
    return console.color_system is not None and not console.legacy_windows


class Terminal:
    def __init__(self, stream: TextIO) -> None:
        self._stream = stream
        self._colour = wants_colour(stream)
        self.width = max(shutil.get_terminal_size().columns, 40) if stream.isatty() else 80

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
        margin = " " * len(label[0])
        whole_lists = re.sub(r"\[[-\d, ]*\]", lambda found: found[0].replace(" ", "\xa0"), text)
        lines = textwrap.wrap(
            whole_lists, max(self.width - len(margin), 20), break_long_words=False, break_on_hyphens=False
        )
        self.print_lines([margin if at else label, line.replace("\xa0", " ")] for at, line in enumerate(lines))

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
