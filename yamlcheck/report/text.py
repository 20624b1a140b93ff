"""The report for people: a few diagnostics, worst first, then tables that count the rest."""

from typing import TextIO

from ..findings import NOTE, SEVERITIES, counted
from ..results import Report, occurrences
from .excerpt import diagnostic
from .sampling import Kind, kinds_of, sample
from .terminal import Terminal
from .wording import MISMATCH_HEADINGS, RULE_HEADINGS, context, mismatch_row, rule_rows, total_findings, totals

SCREENFUL = 96  # lines, for the whole report
FEW = 8  # up to this many findings are shown one by one
LINES_A_DIAGNOSTIC = 6
MOST_MISMATCH_ROWS = 30


def write_text(report: Report, stream: TextIO, *, everything: bool = False) -> None:
    terminal = Terminal(stream)
    kinds = kinds_of(report)
    mismatches = report.mismatches if everything else report.mismatches[:MOST_MISMATCH_ROWS]
    if everything:
        listed = _print_all(report, terminal)
    else:
        listed = _print_some(report, kinds, terminal, SCREENFUL - len(mismatches) - len(rule_rows(kinds)) - 10)
    if listed < total_findings(report):
        terminal.print_table(RULE_HEADINGS, rule_rows(kinds), numeric=("findings", "files"))
        terminal.print(
            (
                f"{total_findings(report) - listed:,} more not shown: use --all, or --select RULE",
                "dim",
            )
        )
        terminal.print()
    if mismatches:
        terminal.print_table(MISMATCH_HEADINGS, map(mismatch_row, mismatches), numeric=("solutions", "files"))
        if len(mismatches) < len(report.mismatches):
            terminal.print((f"and {counted(len(report.mismatches) - len(mismatches), 'more row')}", "dim"))
        terminal.print()
    terminal.print_lines([(line, "dim")] for line in context(report))
    terminal.print((totals(report), "bold red" if report.exit_code else "bold green"))


def _print_all(report: Report, terminal: Terminal) -> int:
    for severity in SEVERITIES:
        for file in report.files:
            chosen = [
                each for defect in file.defects if defect.severity == severity for each in occurrences(file, defect)
            ]
            for finding in sorted(report.place(chosen), key=lambda finding: finding.location[1:3]):
                terminal.print_lines(diagnostic(finding))
    return total_findings(report)


def _print_some(report: Report, kinds: list[Kind], terminal: Terminal, room: int) -> int:
    """Notes get a diagnostic only while there are few findings."""
    serious = [kind for kind in kinds if kind.severity != NOTE]
    for few in (kinds, serious):
        if sum(kind.size for kind in few) <= FEW:
            findings = report.place(sample(few, FEW))
            for finding in sorted(findings, key=lambda finding: SEVERITIES.index(finding.severity)):
                terminal.print_lines(diagnostic(finding))
            return len(findings)
    listed = 0
    for kind in serious:
        if listed and room < LINES_A_DIAGNOSTIC:
            break
        (finding,) = report.place([next(kind.occurrences())])
        repeats = f"{kind.size:,} like this in {counted(len(kind.paths), 'file')}" if kind.size > 1 else ""
        lines = list(diagnostic(finding, repeats))
        if listed and len(lines) > room:
            break
        terminal.print_lines(lines)
        room, listed = room - len(lines), listed + 1
    return listed
