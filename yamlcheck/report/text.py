"""The report for people. What matters most comes last, since that is what stays on the screen."""

from collections.abc import Iterator
from typing import TextIO

from ..findings import ERROR, NOTE, SEVERITIES, counted
from ..results import Report, occurrences
from .excerpt import diagnostic
from .last_screen import MOST_OF_A_RARE_KIND, Example, is_rare, last_screen
from .sampling import Kind, kinds_of, sample
from .terminal import Line, Terminal
from .wording import MISMATCH_HEADINGS, context, mismatch_row, total_findings, totals

FEW = 8  # up to this many findings are shown one by one
MOST_RARE_KINDS = 12
MOST_MISMATCH_ROWS = 30
EXAMPLE_LINES = 48  # for the examples of common findings, together


def write(report: Report, stream: TextIO, *, everything: bool = False) -> None:
    terminal = Terminal(stream)
    closing = list(_closing_lines(report, terminal))
    # What a change repeats is only counted, where there is a fault of another kind for it to bury.
    is_brief = report.of_a_change and not everything and _has_repeats_and_others(kinds_of(report))
    if not is_brief:
        _print_mismatches(report, terminal, None if everything else MOST_MISMATCH_ROWS)
    if everything:
        _print_all(report, terminal)
    else:
        _print_some(report, terminal, terminal.height - len(closing) - 1, is_brief=is_brief)
    terminal.print_lines(closing)


def write_closing(report: Report, stream: TextIO) -> None:
    """The revision, the notices and the totals."""
    terminal = Terminal(stream)
    terminal.print_lines(_closing_lines(report, terminal))


def _closing_lines(report: Report, terminal: Terminal) -> Iterator[Line]:
    for line in context(report):
        yield from terminal.flowed([(line, "dim")])
    yield from terminal.flowed([(totals(report), "bold red" if report.exit_code else "bold green")])


def _print_mismatches(report: Report, terminal: Terminal, most: int | None) -> None:
    rows = [MISMATCH_HEADINGS, *map(mismatch_row, report.mismatches[:most])]
    if len(rows) == 1:
        return
    if terminal.has_edge and sum(max(map(len, column)) + 2 for column in zip(*rows, strict=True)) > terminal.width:
        values = MISMATCH_HEADINGS.index("values")
        rows = [row[:values] + row[values + 1 :] for row in rows]
    terminal.print_table(rows[0], rows[1:], numeric=("solutions", "files"))
    if hidden := len(report.mismatches) - len(rows[1:]):
        terminal.print((f"and {counted(hidden, 'more row')}", "dim"))
    terminal.print()


def _print_all(report: Report, terminal: Terminal) -> None:
    for severity in reversed(SEVERITIES):
        for file in report.files:
            chosen = [
                each for defect in file.defects if defect.severity == severity for each in occurrences(file, defect)
            ]
            for finding in sorted(report.place(chosen), key=lambda finding: finding.location[1:3]):
                terminal.print_lines(diagnostic(finding, terminal))


def _print_some(report: Report, terminal: Terminal, room: int, *, is_brief: bool) -> None:
    """Notes get a diagnostic only while there are few findings."""
    kinds = kinds_of(report)
    serious = [kind for kind in kinds if kind.severity != NOTE]
    few = kinds if total_findings(report) <= FEW else serious
    if sum(kind.size for kind in few) <= FEW and not is_brief:
        examples = [_example(report, kind, terminal, FEW) for kind in sorted(few, key=lambda kind: kind.urgency)]
        for example in reversed(examples):
            terminal.print_lines(example.lines)
        errors = [example for example in examples if example.kind.severity == ERROR]
        worth_repeating = errors if terminal.has_edge and len(errors) > 1 else []
        terminal.print_lines(last_screen(worth_repeating, kinds[len(few) :], terminal, room))
        return
    rare = [kind for kind in kinds if (_stands_out if is_brief else is_rare)(kind)][:MOST_RARE_KINDS]
    others = [kind for kind in kinds if not any(kind is each for each in rare)]
    examples = [_example(report, kind, terminal) for kind in rare]
    for example in reversed([*examples, *_common_examples(report, [] if is_brief else others, terminal)]):
        terminal.print_lines(example.lines)
    terminal.print_lines(last_screen(examples, others, terminal, room))


def _has_repeats_and_others(kinds: list[Kind]) -> bool:
    return any(map(_stands_out, kinds)) and any(kind.severity == ERROR and _is_repeated(kind) for kind in kinds)


def _stands_out(kind: Kind) -> bool:
    return is_rare(kind) and not _is_repeated(kind)


def _is_repeated(kind: Kind) -> bool:
    return sum(len(defect.solutions) or 1 for _, defect in kind.members) > MOST_OF_A_RARE_KIND


def _common_examples(report: Report, kinds: list[Kind], terminal: Terminal) -> Iterator[Example]:
    """One for each rule, while there is room. What --fix repairs comes after the other errors."""
    firsts = {(kind.severity, kind.rule): kind for kind in reversed(kinds) if kind.severity != NOTE}
    ranked = sorted(firsts.values(), key=lambda kind: (kind.severity != ERROR, kind.is_routine, kind.urgency))
    room = EXAMPLE_LINES
    for kind in ranked:
        if room <= 0:
            return
        yield (example := _example(report, kind, terminal))
        room -= len(example.lines)


def _example(report: Report, kind: Kind, terminal: Terminal, most: int = 1) -> Example:
    findings = report.place(sample([kind], most))
    repeats = f"{kind.size:,} like this in {counted(len(kind.paths), 'file')}" if kind.size > most else ""
    return Example(kind, findings[0], [line for each in findings for line in diagnostic(each, terminal, repeats)])
