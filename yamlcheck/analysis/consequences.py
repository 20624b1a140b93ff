"""One mistake gives one finding, but only while that finding is reported."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence

from ..findings import ERROR, WHOLE_FILE, Defect, counted

Causes = Mapping[str, set[int]]  # a rule -> the solutions that it has found an error in, or WHOLE_FILE


def causes_among(defects: Iterable[Defect]) -> Causes:
    causes: dict[str, set[int]] = defaultdict(set)
    for defect in defects:
        if defect.severity == ERROR:
            causes[defect.rule].update(defect.solutions or (WHOLE_FILE,))
    return dict(causes)


def without_consequences(defects: Sequence[Defect], before_waivers: Sequence[Defect]) -> Sequence[Defect]:
    """A defect that follows from another is left out, except for the solutions whose cause has been waived."""
    named = {rule for defect in defects for rule in defect.follows}
    if not named:
        return defects
    reported, found = (causes_among(d for d in side if d.rule in named) for side in (defects, before_waivers))
    kept = []
    for defect in defects:
        uncovered = set(defect.solutions or (WHOLE_FILE,)) if defect.follows else set()
        rules = [rule for rule in defect.follows if rule in reported]
        for rule in rules:
            uncovered &= found[rule] - reported[rule]
        if uncovered or not rules:
            kept.append(only(defect, uncovered) if rules else defect)
    return kept


def only(defect: Defect, holders: Collection[int]) -> Defect:
    """The defect for those of its solutions that are among `holders`."""
    solutions = tuple(position for position in defect.solutions if position in holders)
    if solutions == defect.solutions:
        return defect
    before, after = (counted(len(each), "solution") for each in (defect.solutions, solutions))
    message = after + defect.message.removeprefix(before) if defect.message.startswith(before) else defect.message
    return defect._replace(solutions=solutions, message=message)
