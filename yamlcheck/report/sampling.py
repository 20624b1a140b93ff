"""Picks the findings that a report of bounded size shows: the worst, and as many kinds as fit."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import chain, count, islice, zip_longest
from typing import NamedTuple

from ..findings import SEVERITIES, Defect, Severity
from ..results import INTERNAL_ERROR, FileReport, Occurrence, Report, occurrences


class Kind(NamedTuple):
    """Findings that say the same thing in different places."""

    severity: Severity
    rule: str
    members: list[tuple[FileReport, Defect]]

    @property
    def is_fixable(self) -> bool:
        return self.members[0][1].fix is not None

    @property
    def breaks_load(self) -> bool:
        clash = self.members[0][1].clash
        return bool(clash and clash.breaks_load)

    @property
    def is_routine(self) -> bool:
        """Old trees are full of these, and --fix repairs them."""
        return self.is_fixable and not self.breaks_load

    @property
    def urgency(self) -> tuple[int, ...]:
        """The least is the most urgent."""
        rule = self.rule
        within = (rule != INTERNAL_ERROR, not self.breaks_load, rule != "rejected-solution", rule == "wrong-type")
        return SEVERITIES.index(self.severity), *within

    @property
    def size(self) -> int:
        return sum(defect.finding_count for _, defect in self.members)

    @property
    def paths(self) -> set[str]:
        return {file.path for file, _ in self.members}

    def occurrences(self) -> Iterator[Occurrence]:
        return chain.from_iterable(occurrences(file, defect) for file, defect in self.members)


def kinds_of(report: Report) -> list[Kind]:
    """By severity; within one, each rule has its first kind before any has its second."""
    members: dict[tuple[Severity, str, str, bool, bool], list[tuple[FileReport, Defect]]] = {}
    for file in report.files:
        for defect in file.defects:
            breaks_load = bool(defect.clash and defect.clash.breaks_load)
            key = defect.severity, defect.rule, defect.reject or defect.key or "", breaks_load, defect.fix is None
            members.setdefault(key, []).append((file, defect))
    kinds = [
        Kind(*key[:2], members[key]) for key in sorted(members, key=lambda key: (not key[3], -len(members[key]), key))
    ]
    turns: dict[tuple[Severity, str], Iterator[int]] = defaultdict(count)
    return sorted(kinds, key=lambda kind: (SEVERITIES.index(kind.severity), next(turns[kind[:2]]), kind.urgency))


def by_rule(kinds: Iterable[Kind]) -> list[Kind]:
    """One kind for each rule and severity."""
    members: dict[tuple[Severity, str], list[tuple[FileReport, Defect]]] = defaultdict(list)
    for kind in kinds:
        members[kind.severity, kind.rule] += kind.members
    return [Kind(*key, each) for key, each in members.items()]


def sample(kinds: list[Kind], most: int) -> list[Occurrence]:
    """One of each kind in turn, and no warning while an error is left."""
    rounds = (
        zip_longest(*(kind.occurrences() for kind in kinds if kind.severity == severity)) for severity in SEVERITIES
    )
    picked = (each for one_round in chain.from_iterable(rounds) for each in one_round if each)
    return list(islice(picked, most))
