"""A baseline as it is stored."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby
from typing import Any, NamedTuple

from ....files import writing_output
from ....findings import WHOLE_FILE
from .examined import Marks
from .format_1 import Groups, holders_of
from .ledger import Findings, Record

VERSION = 2


class Entry(NamedTuple):
    """All that is accepted in one file. Entries of format 1 stay as they are until their file is checked."""

    record: Record = Record()
    format_1: Groups = ()

    @property
    def size(self) -> int:
        earlier = sum(len(group["findings"]) * len(holders_of(group)) for group in self.format_1)
        return earlier + sum(map(len, self.record.findings.values()))


def read_entry(stored: Groups | Mapping[str, Any]) -> Entry:
    if not isinstance(stored, Mapping):
        return Entry(format_1=stored)
    marks = [Marks(*text.split(".")) for text in stored.get("solutions", "").split()]
    findings: Findings = defaultdict(list)
    for group in stored.get("accepted", ()):
        holders = list(_positions(group["in"], len(marks))) if "in" in group else [WHOLE_FILE]
        for finding in group["findings"]:
            findings[finding] += holders
    return Entry(Record(stored.get("digest", ""), marks, findings, stored.get("for", "")), stored.get("format-1", ()))


def write_entries(path: str, entries: Mapping[str, Entry]) -> None:
    files = {name: stored for name in sorted(entries) if (stored := _stored(entries[name]))}
    with writing_output(path) as file:
        file.write(json.dumps({"version": VERSION, "files": files}, indent=1).encode() + b"\n")


def _stored(entry: Entry) -> dict[str, Any]:
    """Findings that the same solutions share are written once, which keeps a million to a few megabytes."""
    groups: dict[str, list[str]] = defaultdict(list)
    for finding, holders in sorted(entry.record.findings.items()):
        left = Counter(holders)
        groups[""] += [finding] * left.pop(WHOLE_FILE, 0)
        for times in range(max(left.values(), default=0)):
            groups[_ranges(sorted(at for at, count in left.items() if count > times))].append(finding)
    accepted = [{"findings": names, **({"in": at} if at else {})} for at, names in sorted(groups.items()) if names]
    record = entry.record
    known_by = {"for": record.purpose, "digest": record.digest, "solutions": " ".join(map(".".join, record.marks))}
    return {
        **({"accepted": accepted, **known_by} if accepted else {}),
        **({"format-1": entry.format_1} if entry.format_1 else {}),
    }


def _ranges(positions: Sequence[int]) -> str:
    """`0-2 7`."""
    runs = ([at for _, at in run] for _, run in groupby(enumerate(positions), lambda pair: pair[1] - pair[0]))
    return " ".join(f"{run[0]}-{run[-1]}" if run[1:] else str(run[0]) for run in runs)


def _positions(ranges: str, count: int) -> Iterator[int]:
    for run in ranges.split():
        first, _, last = run.partition("-")
        yield from range(int(first), min(int(last or first) + 1, count))
