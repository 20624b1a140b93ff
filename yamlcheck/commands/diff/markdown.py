"""A comparison for a pull request or a job summary, short enough for a GitHub comment."""

from collections.abc import Iterable
from typing import TextIO

from ...findings import counted
from ...report.markdown import LONGEST, code_span, table_lines
from .changes import Comparison, FileChange
from .wording import LEGEND, common_folder, details, losses, shift_lines, status_of, totals, worst_first

MOST_FILES = 40
MOST_LINES = 25  # on the kernels of a file, and again on its sizes
_FILE_HEADINGS = ("file", "kernels added", "kernels removed", "sizes added", "sizes removed", "sizes moved")


def write_markdown(comparison: Comparison, stream: TextIO, *, everything: bool) -> None:
    most_files, most_lines = (None, None) if everything else (MOST_FILES, MOST_LINES)
    text = _page(comparison, most_files, most_lines)
    while most_files and most_lines and len(text) > LONGEST:
        most_files, most_lines = (most_files, most_lines // 2) if most_lines > 3 else (most_files // 2, most_lines)
        text = _page(comparison, most_files, most_lines)
    stream.write(text)


def _page(comparison: Comparison, most_files: int | None, most_lines: int | None) -> str:
    files = worst_first(comparison.files, most_files)
    folder = common_folder(files)
    named = [(code_span(file.path.removeprefix(folder)), file) for file in files]
    headline, *rest = totals(comparison, code_span)
    lines = ["## yamlcheck diff", "", " ".join((f"**{headline}**", *rest)), ""]
    lines += [f"The files are in {code_span(folder)}.", ""] if folder else []
    lines += table_lines(_FILE_HEADINGS, ([name, *(f"{count:,}" for count in file.counts)] for name, file in named))
    if hidden := len(comparison.files) - len(files):
        lines += [f"... and {counted(hidden, 'more file')}.", ""]
    lines += _section("Tuning lost", (f"{name}: {line}" for name, file in named for line in losses(file)))
    title, told, left_out = shift_lines(comparison, folder, most_lines)
    lines += _section(title, ("\n  - ".join(map(code_span, each)) for each in told))
    lines += [left_out, ""] if left_out else []
    problems = comparison.problems[:most_files]
    lines += _section("Not compared", (f"{code_span(path)}: {code_span(message)}" for path, message, _ in problems))
    for name, file in named:
        lines += _details(name, file, folder, most_lines)
    return "\n".join([*lines, *([LEGEND] if files else [])]).rstrip() + "\n"


def _section(title: str, items: Iterable[str]) -> list[str]:
    listed = [f"- {item}" for item in items]
    return [f"### {title}", "", *listed, ""] if listed else []


def _details(name: str, file: FileChange, folder: str, most: int | None) -> list[str]:
    """The blank lines let GitHub read Markdown inside the tags, so no text of a file stands in bare HTML."""
    settings, kernels, sizes, left_out = details(file, most)
    items = [f"- {code_span(line)}" for line in (status_of(file, folder), *settings, *kernels) if line]
    rest = [left_out, ""] if left_out else []
    body = [*items, *([""] if items else []), *(table_lines(sizes[0], sizes[1:]) if sizes else []), *rest]
    return ["<details><summary>", "", name, "", "</summary>", "", *body, "</details>", ""]
