"""Every finding as one JSON object, written as it is placed."""

import json
from functools import lru_cache
from itertools import islice
from typing import TextIO

from ..findings import Finding
from ..results import DerivedSolution, Report
from .inert import inert_json

VERSION = 1
_BATCH = 1000

_encode = json.JSONEncoder(check_circular=False, default=str).encode


def write_json(report: Report, stream: TextIO) -> None:
    head = {
        "version": VERSION,
        "summary": {**report.summary._asdict(), "revisions": report.revisions, "notices": report.notices},
        "mismatches": [row._asdict() for row in report.mismatches],
    }
    stream.write(inert_json(_encode(head))[:-1] + ', "findings": [')
    findings, separator = report.findings(), "\n"
    while batch := list(islice(findings, _BATCH)):
        stream.write(separator + inert_json(",\n".join(map(_encoded, batch))))
        separator = ",\n"
    stream.write("\n]}\n")


def _encoded(finding: Finding) -> str:
    at = finding.location
    shared = _shared_fields(
        finding.rule, finding.severity, at.path, finding.key, finding.message, finding.help, finding.fixable
    )
    solution = "null" if finding.solution is None else finding.solution
    text = f'{shared}, "line": {at.line}, "column": {at.column}, "solution": {solution}, "related": '
    related = [{"path": p.path, "line": p.line, "column": p.column, "label": p.label} for p in finding.related]
    text += _encode(related) if related else "[]"
    if finding.breaks_load is not None:
        text += f', "breaks_load": {str(finding.breaks_load).lower()}'
    if finding.reject:
        suggestions = [{"key": key, "value": value} for key, value in finding.suggestions]
        text += ", " + _encode({"reject": finding.reject, "notes": finding.notes, "suggestions": suggestions})[1:-1]
    return text + "}"


@lru_cache(maxsize=256)
def _shared_fields(*values: object) -> str:
    """An open object. A file's findings repeat these hundreds of times."""
    return _encode(dict(zip(("rule", "severity", "path", "key", "message", "help", "fixable"), values, strict=True)))[
        :-1
    ]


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
