"""Rows whose own solution refuses their size."""

import contextlib
import math
from collections.abc import Iterable, Iterator
from functools import partial

from ...analysis.checked_file import CheckedFile
from ...analysis.columns import positions_by
from ...derive import Derived
from ...findings import ERROR, WARNING, Defect, Spot, shown
from ...logic.packed_rows import RowPacker
from ...logic.table import Size, Table, bounds_of, size_spot, table_of
from ...lookup.predicates import UNTESTABLE, Predicates, Refusal
from ..registry import rule

_EFFECTS: dict[str | None, str] = {"exact": "the row may be dead", "ranges": "part of the range is dead"}


@rule("dead-row", ERROR)
def dead_row(file: CheckedFile) -> Iterator[Defect]:
    """The solution that a row points at refuses the row's own size.

    For example, K is 4100 and the solution needs a multiple of 32. The runtime then silently looks elsewhere, so
    the row's tuning is lost. That is an error for an Equality row, and for a range in which no size passes.

    It is a warning for a grid point, which can still serve the sizes near it, and for a range in which some sizes
    pass.

    Bad:  [4096, 4096, 1, 4100]
    Good: [4096, 4096, 1, 4096]
    """
    table, derived = table_of(file.logic), file.derived
    for position, places in positions_by(table.solutions).items():
        if file.problem and 0 <= position < len(derived) and _is_judged(derived[position]):
            # A value of the wrong kind is for the rules on types and values to report.
            with contextlib.suppress(*UNTESTABLE):
                predicates = Predicates(derived[position].state, file.problem, file.revision)
                yield from _of_one_solution(file, table, position, _refused(predicates, table, places))


def _refused(predicates: Predicates, table: Table, places: Iterable[int]) -> Iterator[tuple[int, Refusal]]:
    refusal_of = partial(_in_range, predicates) if table.kind == "ranges" else predicates.refusal
    sizes = table.sizes
    return ((place, refusal) for place in places if (refusal := refusal_of(sizes[place])))


def _of_one_solution(
    file: CheckedFile, table: Table, position: int, refused: Iterable[tuple[int, Refusal]]
) -> list[Defect]:
    """One defect for each test that fails, with all its rows."""
    packers: dict[tuple[object, ...], RowPacker] = {}
    is_accepted = file.derived[position].outcome == "accepted"
    for place, refusal in refused:
        if not (is_accepted or _is_as_written(file, position, refusal)):
            continue
        row, subject = table.positions[place], shown(table.sizes[place])
        is_dead = table.kind in _EFFECTS and refusal.certain
        effect = "the row is dead" if is_dead else _EFFECTS.get(table.kind, "the point serves only its neighbours")
        message = f"solution {position} refuses the size {subject}, so {effect}: {refusal}"
        test = refusal.predicate, refusal.keys, is_dead
        if test in packers:
            packers[test].add(row, subject, message)
            continue
        first = Defect(
            message,
            size_spot(row),
            "point the row at a solution that takes the size, or remove it",
            refusal.keys[0],
            (position,),
            related=tuple(_related(file, position, key) for key in refusal.keys),
            subject=subject,
            fold=f"{position} {refusal.predicate}",
            severity=ERROR if is_dead else WARNING,
        )
        packers[test] = RowPacker(first)
    return [packer.defect() for packer in packers.values()]


def _is_judged(derived: Derived) -> bool:
    unmodelled = derived.failure and derived.failure.reason == "unmodelled-parameter"
    return derived.outcome == "accepted" or bool(unmodelled and derived.state.get("AssignedDerivedParameters"))


def _is_as_written(file: CheckedFile, position: int, refusal: Refusal) -> bool:
    """An assertion that the solution itself makes holds whatever an unmodelled parameter does."""
    key = refusal.keys[0]
    return key.startswith("Assert") and bool(file.derived[position].state.get(key) == file.value(position, key))


def _in_range(predicates: Predicates, size: Size) -> Refusal | None:
    """Tried on the range's corners. An open end promises nothing, so it is not tried."""
    bounds = bounds_of(size)
    if any(low > high for low, high in bounds):
        return None
    lowest = tuple(low for low, _ in bounds)
    next_up = tuple(int(min(low + 1, high)) for low, high in bounds)
    highest = tuple(low if high == math.inf else int(high) for low, high in bounds)
    # No size passes if there is only one, or if even the first multiple is past a bound.
    steps = (*predicates.multiples[:2], 1, predicates.multiples[2])
    hopeless = all(low == high for low, high in bounds) or any(
        low + -low % step > high for (low, high), step in zip(bounds, steps, strict=True)
    )
    refusal = next(filter(None, map(predicates.refusal, (lowest, next_up, highest))), None)
    return refusal and refusal._replace(certain=refusal.certain and hopeless)


def _related(file: CheckedFile, position: int, key: str) -> Spot:
    value = file.derived[position].state.get(key)
    spot = file.spot(position, key, f"{shown(value)} after derivation" if value != file.value(position, key) else "")
    return (spot or Spot(("Solutions", position), f"{key} is {shown(value)}")).for_solution(position)
