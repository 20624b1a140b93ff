"""Workflow annotations. GitHub shows ten of each level for a step, so those are chosen with care."""

from typing import TextIO

from ..findings import SEVERITIES, Finding
from ..git import repository_path
from ..results import Report
from .inert import inert
from .sampling import kinds_of, sample
from .wording import context, label, left_out, totals, with_help

MOST_A_LEVEL = 10
_COMMANDS = {"error": "error", "warning": "warning", "note": "notice"}


def write(report: Report, stream: TextIO) -> None:
    kinds = kinds_of(report)
    levels = ([kind for kind in kinds if kind.severity == severity] for severity in SEVERITIES)
    findings = report.place([each for level in levels for each in sample(level, MOST_A_LEVEL)])
    stream.writelines(map(_annotation, findings))
    for line in filter(None, (*context(report), left_out(report, len(findings)), totals(report))):
        stream.write(inert(line) + "\n")


def _annotation(finding: Finding) -> str:
    at = finding.location
    fields = {
        "file": repository_path(at.path),
        "line": at.line,
        "endLine": at.line,
        "col": at.column,
        "endColumn": at.end_column,
        "title": f"yamlcheck {label(finding)}",
    }
    properties = ",".join(
        f"{name}={_data(str(value)).replace(':', '%3A').replace(',', '%2C')}" for name, value in fields.items()
    )
    return f"::{_COMMANDS[finding.severity]} {properties}::{_data(with_help(finding))}\n"


def _data(text: str) -> str:
    return inert(text).replace("%", "%25")
