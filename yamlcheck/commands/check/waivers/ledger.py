"""The findings that a file had at some time, held against those that it has now."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from ....analysis.consequences import causes_among, only
from ....analysis.identity import Marks, present_positions
from ....findings import EACH, SEVERITIES, WHOLE_FILE, Defect
from ....logic.place import surroundings_of
from ....results import INTERNAL_ERROR, FileResult
from .examined import ExaminedFile, is_on_a_shared_line, loose_name, name_of

GONE = -2  # in place of the position of a solution that the file no longer has
LOOSE = "any"  # in place of the severity of a finding of format 1, which has neither that nor its values
_CHECKSUM = re.compile(r"(?: #[0-9a-f]{8})+$")
_WITH_A_REJECT = ("derivation-crash", "execution-policy", "rejected-solution")

Holder = int | str  # a solution's position, WHOLE_FILE, or for a loose finding its solution's fingerprint
Findings = dict[str, list[Holder]]  # by "SEVERITY NAME"


class Record(NamedTuple):
    """All that is accepted in one file."""

    digest: str = ""
    marks: Sequence[Marks] = ()
    findings: Mapping[str, Sequence[Holder]] = {}
    purpose: str = ""


def loosely(name: str) -> str:
    """Which key a reject is blamed on may change between releases."""
    rule, *rest = name.split(" ")
    return " ".join((LOOSE, rule, *(rest[-1:] if rule in _WITH_A_REJECT else rest)))


def findings_of(defects: Iterable[Defect], file: ExaminedFile | None = None) -> Findings:
    """Without their file, the findings go by their names alone."""
    findings: Findings = defaultdict(list)
    for defect in defects:
        shared = (WHOLE_FILE,) if is_on_a_shared_line(defect) or not defect.solutions else ()
        holders = (*shared, *defect.solutions)
        for name, group in (file.names(defect, holders) if file else {name_of(defect): holders}).items():
            findings[f"{defect.severity} {name}"] += group
    return findings


class Ledger:
    """Each recorded finding waives one present finding, which may be milder but not worse."""

    def __init__(
        self, findings: Mapping[str, Sequence[Holder]], file: ExaminedFile, now: Mapping[int, int] | None
    ) -> None:
        """`now` has the present position of each solution that is still there. None if the file is unchanged."""
        self.file = file
        # The same bytes have the same solutions and values, so there is no need to parse them.
        self._is_unchanged = now is None
        self._unused: dict[str, Counter[Holder]] = defaultdict(Counter)
        self._recorded: dict[tuple[str, Holder], str] = {}  # the findings whose checksums are left off
        for finding, holders in findings.items():
            name = _CHECKSUM.sub("", finding) if now is None else finding
            self._recorded.update(((name, holder), finding) for holder in holders if name != finding)
            if now is not None:
                holders = [now.get(at, GONE) if isinstance(at, int) and at != WHOLE_FILE else at for at in holders]
            self._unused[name].update(holders)
        self._has_loose = any(finding.startswith(LOOSE) for finding in findings)
        self._lines: set[str] = set()  # findings on shared lines that are still there
        self._folds: set[tuple[str, str]] = set()  # rows that are shown as one finding, and are loosely waived as one

    def split(self, defects: Sequence[Defect], others: Mapping[str, "Ledger"]) -> tuple[list[Defect], list[Defect]]:
        """What is waived and what is left. `others` has the other files' ledgers."""
        waived, left = split(defects, [self._waived(defect, others) for defect in defects])
        if self._has_loose:
            loose, left = split(left, list(map(self._take_loosely, left)))
            # Format 1 left out what follows from a recorded finding, so its entry stands for that too.
            causes = causes_among(loose)
            following, left = split(left, [_covered(defect, causes) for defect in left])
            waived += loose + following
        return waived, left

    def _waived(self, defect: Defect, others: Mapping[str, "Ledger"]) -> set[int]:
        """The defect's solutions that are waived, or WHOLE_FILE."""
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
        names = self.file.names(defect, holders) if not self._is_unchanged else None
        for name, group in (names or {_CHECKSUM.sub("", name_of(defect)): holders}).items():
            for finding in filter(self._unused.__contains__, (f"{severity} {name}" for severity in as_bad)):
                taken.update([holder for holder in group if holder not in taken and self._use(finding, holder)])
        return taken

    def _take_loosely(self, defect: Defect) -> set[int]:
        finding = loosely(loose_name(defect))
        if finding not in self._unused or defect.rule == INTERNAL_ERROR:
            return set()
        is_one = defect.once or not defect.solutions
        if is_one and ((finding, defect.fold) in self._folds or self._use(finding, WHOLE_FILE)):
            self._folds.update([(finding, defect.fold)] if defect.fold else [])
            return set(defect.solutions or (WHOLE_FILE,))
        return {at for at in defect.solutions if self._use(finding, self.file.result.identity(at))}

    def _use(self, finding: str, holder: Holder) -> bool:
        is_there = self._unused[finding][holder] > 0
        self._unused[finding][holder] -= is_there
        return is_there

    def unused(self) -> Findings:
        """What has waived nothing, by the solutions' present positions."""
        left: Findings = defaultdict(list)
        for finding, holders in self._unused.items():
            for holder in holders.elements() if _CHECKSUM.sub("", finding).partition(" ")[2] not in self._lines else ():
                left[self._recorded.get((finding, holder), finding)].append(holder)
        return left


def ledger_of(record: Record, file: ExaminedFile, *, moved: bool) -> Ledger:
    is_unchanged = not record.digest or (record.digest == file.digest and not moved)
    return Ledger(record.findings, file, None if is_unchanged else present_positions(record.marks, file.marks))


def ledger_between(then: ExaminedFile, defects: Sequence[Defect], now: ExaminedFile) -> Ledger:
    """For the defects of an earlier state of a file."""
    if then.digest == now.digest and surroundings_of(then.path).place == surroundings_of(now.path).place:
        return Ledger(findings_of(defects), now, None)
    findings = findings_of(defects, then)
    positions = _plain_positions(then.result, now.result)
    return Ledger(findings, now, present_positions(then.marks, now.marks) if positions is None else positions)


def _plain_positions(then: FileResult, now: FileResult) -> dict[int, int] | None:
    """Without parsing, where solutions were only added or only removed, and no two are called alike."""
    olds, news = ({side.identity(at): at for at in range(side.solutions)} for side in (then, now))
    pairs = {at: news[identity] for identity, at in olds.items() if identity in news}
    are_distinct = (len(olds), len(news)) == (then.solutions, now.solutions)
    return pairs if are_distinct and len(pairs) in (len(olds), len(news)) else None


def split(defects: Sequence[Defect], waived: Iterable[Collection[int]]) -> tuple[list[Defect], list[Defect]]:
    """What is waived and what is left, given each defect's waived solutions. Any holder waives one that has none."""
    gone, left = [], []
    for defect, holders in zip(defects, waived, strict=True):
        rest = set(defect.solutions).difference(holders) if holders else ()
        if rest:
            gone.append(only(defect, holders)._replace(once=False))
            left.append(only(defect, rest))
        else:
            (gone if holders else left).append(defect)
    return gone, left


def _covered(defect: Defect, causes: Mapping[str, set[int]]) -> set[int]:
    own = set(defect.solutions or (WHOLE_FILE,))
    covered = set().union(*(causes.get(rule, ()) for rule in defect.follows))
    return own if covered and (WHOLE_FILE in covered or not defect.solutions) else own & covered


def _partners(defect: Defect) -> Iterator[tuple[str | None, int]]:
    for spot in defect.related:
        if spot.path[:1] == ("Solutions",) and spot.path[1:2] not in ((), (EACH,), defect.solutions):
            yield spot.file, spot.path[1]
        elif spot.path[:1] == ("ExactLogic",) and spot.file:
            yield spot.file, WHOLE_FILE
