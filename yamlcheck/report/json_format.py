"""Every finding as one JSON object, written as it is placed."""

import json
from typing import Any, TextIO

from ..findings import Finding
from ..results import DerivedSolution, Report
from .inert import inert_json

VERSION = 1

_encode = json.JSONEncoder(check_circular=False, default=str).encode


def write_json(report: Report, stream: TextIO) -> None:
    head = {
        "version": VERSION,
        "summary": {**report.summary._asdict(), "revisions": report.revisions, "notices": report.notices},
        "mismatches": [row._asdict() for row in report.mismatches],
    }
    stream.write(inert_json(_encode(head))[:-1] + ', "findings": [')
    separator = "\n"
    for finding in report.findings():
        stream.write(separator + inert_json(_encode(_fields(finding))))
        separator = ",\n"
    stream.write("\n]}\n")


def _fields(finding: Finding) -> dict[str, Any]:
    at = finding.location
    fields: dict[str, Any] = {
        "rule": finding.rule,
        "severity": finding.severity,
        "path": at.path,
        "line": at.line,
        "column": at.column,
        "solution": finding.solution,
        "key": finding.key,
        "message": finding.message,
        "help": finding.help,
        "related": [{"path": p.path, "line": p.line, "column": p.column, "label": p.label} for p in finding.related],
        "fixable": finding.fixable,
    }
    if finding.breaks_load is not None:
        fields["breaks_load"] = finding.breaks_load
    if finding.reject:
        suggestions = [{"key": key, "value": value} for key, value in finding.suggestions]
        fields.update(reject=finding.reject, notes=finding.notes, suggestions=suggestions)
    return fields


def write_derived_json(derived: DerivedSolution, stream: TextIO) -> None:
    fields = {
        "path": derived.path,
        "solution": derived.solution,
        "outcome": derived.outcome,
        "reject": derived.reason if derived.outcome == "rejected" else None,
        "reason": derived.reason,
        "message": derived.message,
        "revision": derived.revision,
        "state": derived.state,
    }
    stream.write(inert_json(_encode(fields)) + "\n")
