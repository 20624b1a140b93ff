"""Findings that one mistake brings in many rows are shown as one."""

from collections.abc import Sequence
from itertools import islice

from ....findings import Defect
from ....logic.packed_rows import each_row, row_count

MOST_FOLDED_LINES = 100
MOST_UNFOLDED = 5  # solutions with one mistake that --new-since still lists one by one


def finding_count(defects: Sequence[Defect]) -> int:
    return sum(defect.finding_count for defect in folded(defects))


def folded(defects: Sequence[Defect]) -> Sequence[Defect]:
    """Rows that one mistake spoils become one finding. This comes after waivers, which go row by row."""
    if all(defect.fold is None for defect in defects):
        return defects
    groups: dict[object, list[Defect]] = {}
    for at, defect in enumerate(defects):
        groups.setdefault(at if defect.fold is None else (defect.rule, defect.severity, defect.fold), []).append(defect)
    return [_as_one(group) if row_count(group) > 1 else group[0] for group in groups.values()]


def with_repeats_folded(defects: Sequence[Defect]) -> list[Defect]:
    """A tuning run writes the same mistake into every solution that it adds. Rejects stay apart: each is a kernel."""
    return [_for_all(each) if each.finding_count > MOST_UNFOLDED and not each.reject else each for each in defects]


def _for_all(defect: Defect) -> Defect:
    others = defect.solutions[1:]
    spots = [defect.at.for_solution(at)._replace(label="likewise") for at in others[:MOST_FOLDED_LINES]]
    message = f"{defect.message} (and likewise in {len(others):,} more solutions)"
    return defect._replace(message=message, once=True, related=(*defect.related, *spots))


def _as_one(group: list[Defect]) -> Defect:
    first, *others = islice(each_row(group), MOST_FOLDED_LINES + 1)
    spots = [
        other.at.for_solution(other.solutions[0] if other.solutions else None)._replace(label="likewise")
        for other in others
    ]
    return first._replace(
        message=f"{first.message} (and {row_count(group) - 1:,} more like it)", related=(*first.related, *spots)
    )
