"""The findings that a file had at some time, held against those that it has now.

Findings and solutions are known by what they are, so that neither lines nor wording nor positions matter.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

from ....analysis.consequences import causes_among, only
from ....analysis.identity import Marks, checksum, default_settings, marks_of, plain_value, present_positions
from ....analysis.judge import without_place
from ....findings import EACH, ERROR, NOTE, SEVERITIES, WHOLE_FILE, Defect, KeyPath, Spot
from ....logic.document import LogicFile, parse_logic
from ....logic.place import surroundings_of
from ....results import INTERNAL_ERROR, FileResult
from ....schema.revisions import base_revision
from ....yaml.errors import ReadError
from ....yaml.text import read_source
from ....yaml.values import RepeatedKeys

_DIGEST_LENGTH = 16
_WITHOUT_SUBJECT = ("joined-duplicate-size", "missing-gate-key", "sibling-devices", "sibling-range")
# What these point at is not the mistake.
_WITHOUT_VALUES = ("joined-duplicate-size", "duplicate-uid", "no-fallback")
GONE = -2  # in place of the position of a solution that the file no longer has
LOOSE = "any"  # in place of the severity of a finding of format 1, which has neither that nor its values
_CHECKSUM = re.compile(r"(?: #[0-9a-f]{8})+$")
_WITH_A_REJECT = ("derivation-crash", "execution-policy", "rejected-solution")

Holder = int | str  # a solution's position, WHOLE_FILE, or for a loose finding its solution's fingerprint
Findings = dict[str, list[Holder]]  # by "SEVERITY NAME"


def loose_name(defect: Defect) -> str:
    """What SARIF fingerprints and baselines of format 1 know a finding by."""
    return " ".join(filter(None, (defect.rule, defect.key, "" if defect.rule in _WITHOUT_SUBJECT else defect.subject)))


def name_of(defect: Defect) -> str:
    """A solution has one reject, so which of its keys is blamed first makes no difference."""
    if defect.reject:
        return f"{defect.rule} {defect.subject or defect.reject}"  # the checkout's own rejects share one id
    subject = defect.clash.value if defect.clash else defect.subject  # 1 and '1' are different mistakes
    return " ".join(filter(None, (defect.rule, defect.key, subject)))


def is_on_a_shared_line(defect: Defect) -> bool:
    """Such a mistake is no worse for one more solution that inherits it. A solution that is not derived is."""
    is_of_a_solution = defect.at.path[:1] == ("Solutions",) or defect.reject or defect.rule == "unconfirmed"
    return defect.once and bool(defect.solutions) and not is_of_a_solution


class ExaminedFile:
    """A checked file. It is parsed again only if its solutions or values are asked for."""

    def __init__(self, path: str, result: FileResult) -> None:
        self.path = path
        self.result = result
        self.digest = result.digest[:_DIGEST_LENGTH]
        self.is_judged = result.kind not in ("broken", "other")

    @cached_property
    def purpose(self) -> str:
        """`gfx942 80 Equality`. Files for other hardware often have the same solutions."""
        logic = parsed(self)
        parts = (logic.header.architecture, logic.header.cu_count, logic.library_type) if logic else ()
        return " ".join(str(part) for part in parts if part)

    @cached_property
    def marks(self) -> list[Marks]:
        logic = parsed(self)
        return marks_of(logic) if logic else []

    def names(self, defect: Defect, holders: Sequence[int]) -> dict[str, Sequence[int]]:
        """The defect's name, with a checksum of the values that it points at -> the holders that have those."""
        name = name_of(defect)
        is_all_in_the_name = defect.clash or defect.severity == NOTE or defect.rule in _WITHOUT_VALUES
        logic = None if is_all_in_the_name else parsed(self)
        if logic is None:
            return {name: holders}
        place = tuple(surroundings_of(self.path).place[1:]) if defect.rule.startswith("folder-") else ()
        # A reject depends on more keys than it points at, and its figures show when one of them has changed.
        figures = sorted(re.findall(r"\d+", without_place(defect.message))) if defect.reject else ()
        spots = list(_telling_spots(defect))
        groups = defaultdict(list)
        for holder in holders:
            values = {repr(entry) for spot in spots if (entry := _entry_at(logic, spot, holder))}
            summed = checksum([*sorted(values), *place, *figures])
            groups[f"{name} #{summed}" if summed else name].append(holder)
        return dict(groups)


@lru_cache(maxsize=1)  # a tree's files would not all fit in memory
def parsed(file: ExaminedFile) -> LogicFile | None:
    try:
        return parse_logic(read_source(file.path), file.path) if file.result.kind == "logic" else None
    except ReadError:
        return None


def _telling_spots(defect: Defect) -> Iterator[Spot]:
    """Those whose values are part of the mistake, and stay the same when rows and solutions move."""
    for spot in (defect.at, *defect.related):
        path = spot.path
        if spot.file or not path or (spot.on_key and spot.occurrence == -1):
            continue
        if path[0] == "Solutions":
            is_telling = len(path) > 2 and path[1] in (EACH, *defect.solutions[:1])
        elif path[0] == "ExactLogic":
            is_named = defect.subject and path[2:] == (0,)
            is_telling = len(path) > 1 and spot is defect.at and defect.severity == ERROR and not is_named
        else:
            # Stored checksums were made before gpu-capability also pointed at DataTypeE.
            is_later = defect.rule == "gpu-capability" and spot is not defect.at and path[1:] == ("DataTypeE",)
            is_telling = path not in (("ProblemType",), ("DefaultSolution",)) and not is_later
        if is_telling:
            yield spot


def _entry_at(logic: LogicFile, spot: Spot, holder: int) -> tuple[KeyPath, Any] | None:
    """The key and its value, the same in both layouts. None for a default, and for what is not there."""
    if spot.path[0] == "Solutions" and holder == WHOLE_FILE:
        return None
    *route, key = spot.for_solution(holder).path
    section: Any = logic.sections
    try:
        for step in route:
            section = section[step]
        value = section[key]
    except (LookupError, TypeError):
        return None
    if key == "SolutionIndex" and type(value) is int:
        return None
    if spot.on_key and isinstance(section, RepeatedKeys):
        return (key,), [repr(item) for name, item in section.entries if name == key]
    value = plain_value(value)
    below = spot.path[2:] if spot.path[0] in ("Solutions", "ExactLogic") else spot.path[1:] or spot.path
    return None if value == default_settings(base_revision()).get(key, ()) else (below, value)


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
