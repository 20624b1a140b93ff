"""The findings that a file had at some time, held against those that it has now."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from ....findings import EACH, SEVERITIES, WHOLE_FILE, Defect
from ....logic.place import surroundings_of
from ....results import INTERNAL_ERROR
from .examined import ExaminedFile, Marks, is_on_a_shared_line, name_of
from .pairing import plainly_present_positions, present_positions

_GONE = -2  # in place of the position of a solution that the file no longer has
_CHECKSUM = re.compile(r"(?: #[0-9a-f]{8})+$")

Findings = dict[str, list[int]]  # "SEVERITY NAME" -> the position of each solution that has it, or WHOLE_FILE


class Record(NamedTuple):
    digest: str = ""
    marks: Sequence[Marks] = ()
    findings: Mapping[str, Sequence[int]] = {}
    purpose: str = ""


def record_of(file: ExaminedFile, findings: Findings) -> Record:
    return Record(file.digest, file.marks, findings, file.purpose) if findings else Record()


def findings_of(defects: Iterable[Defect], file: ExaminedFile | None = None) -> Findings:
    """Without their file, the findings go by their names alone."""
    findings: Findings = defaultdict(list)
    for defect in defects:
        shared = (WHOLE_FILE,) if is_on_a_shared_line(defect) or not defect.solutions else ()
        holders = (*shared, *defect.solutions)
        for name, group in (file.names(defect, holders) if file else {name_of(defect): holders}).items():
            findings[f"{defect.severity} {name}"] += group
    return findings


def rule_of(finding: str) -> str:
    return finding.partition(" ")[2].partition(" ")[0]


class Ledger:
    """Each recorded finding waives one present finding, which may be milder but not worse."""

    def __init__(
        self, findings: Mapping[str, Sequence[int]], file: ExaminedFile, now: Mapping[int, int] | None
    ) -> None:
        """`now` has the present position of each solution that is still there. None if the file is unchanged."""
        self._file = file
        # The same bytes have the same solutions and values, so there is no need to parse them.
        self._is_unchanged = now is None
        self._unused: dict[str, Counter[int]] = defaultdict(Counter)
        for finding, holders in findings.items():
            if now is None:
                self._unused[_CHECKSUM.sub("", finding)].update(holders)
            else:
                self._unused[finding].update(at if at == WHOLE_FILE else now.get(at, _GONE) for at in holders)
        self._lines: set[str] = set()  # findings on shared lines that are still there

    def waived(self, defect: Defect, others: Mapping[str, "Ledger"]) -> set[int]:
        """The defect's solutions that are waived, or WHOLE_FILE. `others` has the other files' ledgers."""
        if defect.rule == INTERNAL_ERROR:
            return set()
        holders = defect.solutions or (WHOLE_FILE,)
        waived = self._take(defect, holders)
        if is_on_a_shared_line(defect) and self._take(defect, (WHOLE_FILE,)):
            self._lines.add(name_of(defect))
            return set(holders)
        if not waived and len(holders) == 1:
            # Of two that clash the later one is blamed, and that may have been the other.
            for path, partner in _partners(defect):
                ledger = others.get(path) if path else self
                if ledger and ledger._take(defect, (partner,)):
                    return set(holders)
        return waived

    def _take(self, defect: Defect, holders: Sequence[int]) -> set[int]:
        taken: set[int] = set()
        as_bad = SEVERITIES[SEVERITIES.index(defect.severity) :: -1]
        names = self._file.names(defect, holders) if not self._is_unchanged else None
        for name, group in (names or {_CHECKSUM.sub("", name_of(defect)): holders}).items():
            for severity in as_bad:
                unused = self._unused.get(f"{severity} {name}")
                for holder in group if unused else ():
                    if unused and unused[holder] > 0 and holder not in taken:
                        unused[holder] -= 1
                        taken.add(holder)
        return taken

    def unused(self) -> Findings:
        """What has waived nothing, by the solutions' present positions."""
        left = {finding: list(holders.elements()) for finding, holders in self._unused.items()}
        return {
            finding: holders
            for finding, holders in left.items()
            if holders and _CHECKSUM.sub("", finding).partition(" ")[2] not in self._lines
        }


def ledger_of(record: Record, file: ExaminedFile, *, moved: bool) -> Ledger:
    is_unchanged = not record.findings or (record.digest == file.digest and not moved)
    return Ledger(record.findings, file, None if is_unchanged else present_positions(record.marks, file.marks))


def ledger_between(then: ExaminedFile, defects: Sequence[Defect], now: ExaminedFile) -> Ledger:
    """For the defects of an earlier state of a file."""
    if then.digest == now.digest and surroundings_of(then.path).place == surroundings_of(now.path).place:
        return Ledger(findings_of(defects), now, None)
    findings = findings_of(defects, then)
    positions = plainly_present_positions(then.result, now.result)
    return Ledger(findings, now, present_positions(then.marks, now.marks) if positions is None else positions)


def still_there(holders: Iterable[int]) -> list[int]:
    return [holder for holder in holders if holder != _GONE]


def _partners(defect: Defect) -> Iterator[tuple[str | None, int]]:
    for spot in defect.related:
        if spot.path[:1] == ("Solutions",) and spot.path[1:2] not in ((), (EACH,), defect.solutions):
            yield spot.file, spot.path[1]
        elif spot.path[:1] == ("ExactLogic",) and spot.file:
            yield spot.file, WHOLE_FILE
