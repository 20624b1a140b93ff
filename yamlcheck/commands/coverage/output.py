"""The table of `yamlcheck coverage`."""

from collections.abc import Callable, Iterator
from itertools import groupby
from typing import TextIO

from ...findings import counted
from ...report.json_format import write_json_line
from ...report.markdown import code_span, table_lines
from ...report.terminal import Piece, Terminal
from ...search.library import TYPE_ORDER
from .table import Cell, Coverage


def _letter(library_type: str) -> str:
    return library_type[0] if library_type in TYPE_ORDER else "D"


def _letters(cell: Cell) -> str:
    return "".join(map(_letter, cell.library_types)) + "".join(map(_letter, cell.conditional)).lower() or "-"


def _explanation(coverage: Coverage, spelt: Callable[[str], str] = str) -> Iterator[str]:
    """What the letters in use mean, and the count of holes."""
    cells = [cell for row in coverage.rows for cell in row.gpus.values()]
    used = {kind for cell in cells for kinds in cell for kind in kinds}
    names = [f"{kind[0]} = {kind}" for kind in TYPE_ORDER if kind in used]
    names += ["D = nearest by distance"] if used.difference(TYPE_ORDER) else []
    lower = " A small letter holds only for some CU counts, chip ids or metrics." * any(c.conditional for c in cells)
    if coverage.rows:
        yield f"{', '.join(names)}, - = nothing.{lower}"
    holes = {gpu: sum(gpu in row.holes for row in coverage.rows) for gpu in coverage.gpus}
    listed = ", ".join(f"{spelt(gpu)} has {count:,}" for gpu, count in holes.items() if count)
    rows = counted(len(coverage.rows), "row")
    if coverage.against:
        hole = f"A hole (- or !) is what {coverage.against} serves and another GPU does not."
        yield f"{hole} In {rows}, {listed}." if listed else f"The other GPUs serve all that {coverage.against} does."
    else:
        hole = "A hole (- or !) is where a size that nobody tuned finds no kernel."
        yield f"{hole} In {rows}, {listed}." if listed else f"Every GPU serves all sizes in the {rows}."


def _marked(coverage: Coverage) -> list[list[str]]:
    return [
        [_letters(cell) + "!" * (gpu in row.holes and any(cell)) for gpu, cell in row.gpus.items()]
        for row in coverage.rows
    ]


def print_coverage(coverage: Coverage, terminal: Terminal) -> None:
    """Each problem type is a heading, since its name and ten GPUs do not fit one line."""
    marked = _marked(coverage)
    headings = list(coverage.gpus)
    if sum(len(gpu) + 2 for gpu in headings) + 6 > terminal.width:
        headings = [gpu.removeprefix("gfx") for gpu in headings]
    widths = [max(map(len, column)) for column in zip(headings, *marked, strict=True)]
    gap = 2 if sum(widths) + 2 * len(widths) + 6 <= terminal.width else 1
    widths = [width + gap for width in widths]
    heading = " " * 6 + "".join(map(str.ljust, headings, widths)).rstrip()
    groups = groupby(zip(coverage.rows, marked, strict=True), lambda pair: pair[0].problem)
    for number, (problem, rows) in enumerate(groups):
        if number % 10 == 0:
            terminal.print((heading, "bold"))
        terminal.print((problem, "bold cyan"))
        for row, texts in rows:
            padded = map(str.ljust, texts, (*widths[:-1], 0))
            pieces: list[Piece] = [(text, "red") if text.rstrip().endswith(("!", "-")) else text for text in padded]
            terminal.print(f"  {row.transposes:<4}", *pieces)
    if coverage.rows:
        terminal.print()
    for paragraph in _explanation(coverage):
        terminal.print_wrapped(paragraph)


def write_coverage_markdown(coverage: Coverage, stream: TextIO) -> None:
    rows = [
        (code_span(row.problem), row.transposes, *texts)
        for row, texts in zip(coverage.rows, _marked(coverage), strict=True)
    ]
    table = table_lines(("Problem type", "Transposes", *map(code_span, coverage.gpus)), rows)
    stream.write("\n".join([*table, *_explanation(coverage, code_span)]) + "\n")


def write_coverage_json(coverage: Coverage, stream: TextIO) -> None:
    rows = [{**row._asdict(), "gpus": {gpu: cell._asdict() for gpu, cell in row.gpus.items()}} for row in coverage.rows]
    write_json_line({"version": 1, **coverage._asdict(), "rows": rows}, stream)
