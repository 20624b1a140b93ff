"""Sentences and tables that several formats share."""

from ..findings import Finding, counted, shown
from ..results import Mismatch, Report

MISMATCH_HEADINGS = ("parameter", "found", "expected", "solutions", "files", "values", "grade")


def totals(report: Report) -> str:
    summary = report.summary
    solutions = f" and {counted(summary.solutions, 'solution')}" if summary.solutions else ""
    checked = counted(summary.files, "file") + solutions
    counts = (summary.errors, "error"), (summary.warnings, "warning"), (summary.notes, "note")
    found = ", ".join(counted(*pair) for pair in counts if pair[0]) or "no findings"
    asides = (
        (summary.unconfirmed, f"{counted(summary.unconfirmed, 'solution')} unconfirmed"),
        (summary.waived, f"{summary.waived:,} waived"),
        (summary.fixed, f"{summary.fixed:,} fixed"),
        (summary.fixable, f"{summary.fixable:,} fixable with --fix"),
        (summary.skipped, f"{counted(summary.skipped, 'file')} skipped as not logic"),
        (summary.excluded, f"{counted(summary.excluded, 'file')} left out"),
    )
    extra = ", ".join(text for count, text in asides if count)
    lead = f"{found} in {checked}" if summary.files else "nothing to check"
    return f"{lead} ({extra})" if extra else lead


def context(report: Report) -> list[str]:
    names = {"checkout": "the checkout's own code", "builtin": "the built-in model"}
    judges = [f"{counted(count, 'solution')} by {names[judge]}" for judge, count in report.judged.items() if count]
    judged = [f"judged: {', '.join(judges)}"] if judges else []
    return [*(f"revision: {revision}" for revision in report.revisions), *judged, *report.notices]


def total_findings(report: Report) -> int:
    return report.summary.errors + report.summary.warnings + report.summary.notes


def left_out(report: Report, listed: int) -> str:
    hidden = total_findings(report) - listed
    told = f"{hidden:,} of {counted(total_findings(report), 'finding')} not listed; --format json has them all"
    return told if hidden else ""


def label(finding: Finding) -> str:
    return f"{finding.rule}/{finding.reject}" if finding.reject else finding.rule


def with_help(finding: Finding) -> str:
    solution = "" if finding.solution is None else f" (solution {finding.solution})"
    return f"{finding.message}{solution}. Help: {finding.help}" if finding.help else finding.message + solution


def mismatch_row(row: Mismatch) -> tuple[str, ...]:
    in_problem = row.scope == "problem_type"
    return (
        f"ProblemType.{row.key}" if in_problem else row.key,
        row.found,
        " or ".join(row.expected),
        "-" if in_problem else f"{row.count:,}",
        f"{row.files:,}",
        shown(", ".join(row.values), 20),
        "std::bad_cast" if row.breaks_load else "fails build",
    )
