"""Every finding as one JSON object, written as it is placed."""

import json
from typing import TextIO

from ..findings import Finding
from ..results import Listing, Report
from .inert import inert_json

VERSION = 1

_encode = json.JSONEncoder(check_circular=False, default=str).encode


def write(report: Report, stream: TextIO) -> None:
    head = {
        "version": VERSION,
        "summary": {
            **report.summary._asdict(),
            "judged": report.judged,
            "revisions": report.revisions,
            "notices": report.notices,
        },
        "mismatches": [row._asdict() for row in report.mismatches],
    }
    stream.write(inert_json(_encode(head))[:-1] + ', "findings": [')
    for at, text in enumerate(report.place.formatted(report.files, _objects)):
        stream.write(",\n" if at else "\n")
        stream.write(text)
    stream.write("\n]}\n")


def _objects(listing: Listing) -> str:
    opened = list(map(_open_object, listing.findings))
    return ",\n".join(
        [
            f'{opened[at]}, "line": {line}, "column": {column}, "solution": {"null" if of is None else of}}}'
            for line, column, at, of in listing.places
        ]
    )


def _open_object(finding: Finding) -> str:
    """All but the place and the solution, and the closing brace."""
    fields = {
        "rule": finding.rule,
        "severity": finding.severity,
        "path": finding.location.path,
        "key": finding.key,
        "message": finding.message,
        "help": finding.help,
        "fixable": finding.fixable,
        "related": [{"path": p.path, "line": p.line, "column": p.column, "label": p.label} for p in finding.related],
    }
    more: dict[str, object] = {} if finding.breaks_load is None else {"breaks_load": finding.breaks_load}
    if finding.reject:
        suggestions = [{"key": key, "value": value} for key, value in finding.suggestions]
        more.update(reject=finding.reject, notes=finding.notes, suggestions=suggestions)
    return inert_json(_encode({**fields, **more}))[:-1]


def write_json_line(value: object, stream: TextIO) -> None:
    stream.write(inert_json(_encode(value)) + "\n")
