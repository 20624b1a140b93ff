"""SARIF 2.1.0, within the limits of GitHub code scanning."""

import hashlib
import json
import os
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any, TextIO
from urllib.parse import quote

from ..findings import Finding, Location, RuleInfo
from ..git import repository_path
from ..results import Report
from ..rules import RULES
from ..version import __version__
from .inert import inert, inert_json
from .sampling import kinds_of, sample
from .wording import context, left_out, totals, with_help

MOST_RESULTS = 5_000  # GitHub keeps no more
MOST_RELATED = 20
LONGEST_DESCRIPTION = 1_024


def write(report: Report, stream: TextIO) -> None:
    findings = report.place(sample(kinds_of(report), MOST_RESULTS))
    rules = [_rule(rule.info) for rule in RULES.values()]
    told = filter(None, (totals(report), left_out(report, len(findings)), *context(report)))
    run = {
        "tool": {"driver": {"name": "yamlcheck", "version": __version__, "rules": rules}},
        "invocations": [
            {
                "executionSuccessful": report.exit_code != 3,
                "toolExecutionNotifications": [{"level": "note", "message": _message(text)} for text in told],
            }
        ],
        "columnKind": "unicodeCodePoints",
        "results": list(map(_result, findings, _fingerprints(findings))),
        "properties": {"summary": report.summary._asdict()},
    }
    log = {"$schema": "https://json.schemastore.org/sarif-2.1.0.json", "version": "2.1.0", "runs": [run]}
    stream.write(inert_json(json.dumps(log)) + "\n")


def _rule(info: RuleInfo) -> dict[str, Any]:
    example = f"\n\nBad:\n{info.bad}\n\nGood:\n{info.good}" if info.bad else ""
    return {
        "id": info.id,
        "shortDescription": {"text": info.summary[:LONGEST_DESCRIPTION]},
        "fullDescription": {"text": info.explanation[:LONGEST_DESCRIPTION]},
        "help": {"text": f"{info.summary}\n\n{info.explanation}{example}"},
        "defaultConfiguration": {"level": info.severity},
    }


def _message(text: str, links: str = "") -> dict[str, str]:
    """In SARIF, brackets make links and braces make placeholders."""
    escapes: dict[str, str | int | None] = {"\\": "\\\\", "[": "\\[", "]": "\\]", "{": "{{", "}": "}}"}
    return {"text": inert(text).translate(str.maketrans(escapes)) + links}


def _fingerprints(findings: list[Finding]) -> Iterator[dict[str, str]]:
    """GitHub reads only `primaryLocationLineHash`. Its own hash of the nearby text is alike in many solutions."""
    seen: Counter[tuple[str, str]] = Counter()
    for finding in findings:
        digest = hashlib.sha256(ascii(finding.fingerprint).encode()).hexdigest()[:16]
        seen[finding.location.path, digest] += 1
        yield {"primaryLocationLineHash": f"{digest}:{seen[finding.location.path, digest]}", "yamlcheck/v1": digest}


def _result(finding: Finding, fingerprints: dict[str, str]) -> dict[str, Any]:
    related = list(enumerate(finding.related[:MOST_RELATED], 1))
    links = ", ".join(f"[line {place.line}]({id})" for id, place in related)
    return {
        "ruleId": finding.rule,
        "level": finding.severity,
        "message": _message(with_help(finding), f". See {links}" if links else ""),
        "locations": [_location(finding.location)],
        "relatedLocations": [
            {"id": id, **_location(place), "message": _message(place.label or "related")} for id, place in related
        ],
        "partialFingerprints": fingerprints,
        "properties": {"solution": finding.solution, "key": finding.key, "reject": finding.reject},
    }


def _location(place: Location) -> dict[str, Any]:
    path = repository_path(place.path)
    uri = Path(path).as_uri() if os.path.isabs(path) else quote(os.fsencode(path))
    region = {
        "startLine": place.line,
        "startColumn": place.column,
        "endLine": place.line,
        "endColumn": place.end_column,
    }
    return {"physicalLocation": {"artifactLocation": {"uri": uri}, "region": region}}
