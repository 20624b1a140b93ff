"""A summary for a pull request, short enough for a GitHub comment."""

import re
from collections.abc import Iterable, Sequence
from typing import TextIO

from ..findings import shown
from ..git import repository_path
from ..results import Report
from .inert import inert
from .sampling import by_rule, kinds_of, sample
from .wording import MISMATCH_HEADINGS, context, label, left_out, mismatch_row, totals, with_help

LONGEST = 60_000  # a comment holds 65,536 characters
MOST_FINDINGS = 50
MOST_MISMATCH_ROWS = 40
MOST_CONTEXT_LINES = 10


def write(report: Report, stream: TextIO) -> None:
    kinds = kinds_of(report)
    head = [f"## yamlcheck {'failed' if report.exit_code else 'passed'}", "", f"**{totals(report)}**", ""]
    counts = ((kind.rule, kind.severity, f"{kind.size:,}", f"{len(kind.paths):,}") for kind in by_rule(kinds))
    head += table_lines(("rule", "severity", "findings", "files"), counts)
    tail = table_lines(
        MISMATCH_HEADINGS, ([*map(code_span, mismatch_row(row))] for row in report.mismatches[:MOST_MISMATCH_ROWS])
    )
    if len(report.mismatches) > MOST_MISMATCH_ROWS:
        tail += [f"{len(report.mismatches) - MOST_MISMATCH_ROWS} more mismatch rows are not listed.", ""]
    tail += [f"- {code_span(line)}" for line in context(report)[:MOST_CONTEXT_LINES]]
    room = LONGEST - sum(map(len, (*head, *tail)))
    rows = []
    for finding in report.place(sample(kinds, MOST_FINDINGS)):
        place = f"{repository_path(finding.location.path)}:{finding.location.line}"
        row = (finding.severity, label(finding), code_span(place), code_span(with_help(finding)))
        room -= sum(map(len, row)) + 20
        if room < 0:
            break
        rows.append(row)
    omitted = left_out(report, len(rows))
    body = [*table_lines(("severity", "rule", "place", "finding"), rows), *([f"{omitted}.", ""] if omitted else [])]
    stream.write("\n".join([*head, *body, *tail]).rstrip() + "\n")


def table_lines(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> list[str]:
    body = [f"| {' | '.join(row)} |" for row in rows]
    return [f"| {' | '.join(headings)} |", "|---" * len(headings) + "|", *body, ""] if body else []


def code_span(text: str) -> str:
    """In a code span nothing is markup, a link or a mention. What could end the span or the cell is spelt out."""
    spelt = re.sub(
        r"[`|<]|(?<=\])\(", lambda found: "'" if found[0] == "`" else f"\\x{ord(found[0]):02x}", inert(shown(text, 500))
    )
    return f"`{spelt}`"
