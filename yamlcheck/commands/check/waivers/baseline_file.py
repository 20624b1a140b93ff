"""A baseline as it is stored."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby
from typing import Any

from ....analysis.identity import Marks
from ....files import writing_output
from ....findings import ERROR, WARNING, WHOLE_FILE
from ....rules import RULES
from .ledger import Findings, Record, loosely

VERSION = 3


def read_record(stored: Any, version: int) -> Record:
    """Of any format."""
    stored = stored if isinstance(stored, Mapping) else {"format-1": stored}
    marks = [Marks(*text.split(".")) for text in stored.get("solutions", "").split()]
    findings: Findings = defaultdict(list)
    for group in stored.get("accepted", ()):
        holders = [*_positions(group.get("in", ""), len(marks)), *group.get("of", "").split()]
        for finding in group["findings"]:
            if version < VERSION and _may_be_graver_now(finding, stored.get("for", "")):
                finding = finding.replace("warning", "error", 1)
            findings[finding] += holders if group.keys() & {"in", "of"} else [WHOLE_FILE]
    for group in stored.get("format-1", ()):
        for finding in group["findings"]:
            findings[loosely(finding)] += group.get("solutions", "").split() or [WHOLE_FILE]
    return Record(stored.get("digest", ""), marks, findings, stored.get("for", ""))


def _may_be_graver_now(finding: str, purpose: str) -> bool:
    """Many warnings of format 2's time are errors now. Only for a repeated size can an edit of the file do that."""
    severity, id, *_ = f"{finding} ".split(" ")
    is_exact_size = id == "duplicate-size" and not purpose.endswith("Range")
    return severity == WARNING and id in RULES and RULES[id].severity == ERROR and not is_exact_size


def write_records(path: str, records: Mapping[str, Record]) -> None:
    files = {name: _stored(record) for name, record in sorted(records.items()) if any(record.findings.values())}
    with writing_output(path) as file:
        file.write(json.dumps({"version": VERSION, "files": files}, indent=1).encode() + b"\n")


def _stored(record: Record) -> dict[str, Any]:
    """Findings that the same solutions share are written once, which keeps a million to a few megabytes."""
    groups: dict[tuple[str, str], list[str]] = defaultdict(list)
    for finding, holders in sorted(record.findings.items()):
        left = Counter(holders)
        groups["", ""] += [finding] * left.pop(WHOLE_FILE, 0)
        for times in range(max(left.values(), default=0)):
            own = [holder for holder, count in left.items() if count > times]
            positions = sorted(at for at in own if isinstance(at, int))
            groups[("in", _ranges(positions)) if positions else ("of", " ".join(map(str, own)))].append(finding)
    accepted = [
        {"findings": names, **({key: at} if key else {})} for (key, at), names in sorted(groups.items()) if names
    ]
    solutions = " ".join(map(".".join, record.marks))
    return {"accepted": accepted, "for": record.purpose, "digest": record.digest, "solutions": solutions}


def _ranges(positions: Sequence[int]) -> str:
    """`0-2 7`."""
    runs = ([at for _, at in run] for _, run in groupby(enumerate(positions), lambda pair: pair[1] - pair[0]))
    return " ".join(f"{run[0]}-{run[-1]}" if run[1:] else str(run[0]) for run in runs)


def _positions(ranges: str, count: int) -> Iterator[int]:
    for run in ranges.split():
        first, _, last = run.partition("-")
        yield from range(int(first), min(int(last or first) + 1, count))
