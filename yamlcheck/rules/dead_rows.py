"""Rows whose own solution refuses their size."""

import math
from collections import defaultdict
from collections.abc import Iterator

from ..derive import Derived
from ..findings import ERROR, WARNING, Defect, Spot, shown
from ..logic.table import Size, bounds_of, size_spot, table_of
from ..lookup.predicates import UNTESTABLE, Predicates, Refusal
from .checked_file import CheckedFile
from .registry import rule

_EFFECTS = {"exact": "the row may be dead", "ranges": "part of the range is dead"}


@rule("dead-row", ERROR)
def dead_row(file: CheckedFile) -> Iterator[Defect]:
    """A row's own solution refuses the row's size.

    The runtime tests each size against the solution as derived, and falls back on another library without
    a word. For an Equality row, or a whole range, the tuning is lost: an error. A grid point can still
    serve its neighbours, and a range its other sizes: a warning.

    Bad:  [4096, 4096, 1, 4100]
    Good: [4096, 4096, 1, 4096]
    """
    table, derived = table_of(file.logic), file.derived
    rows_of = defaultdict(list)
    for row, size, position in zip(table.positions, table.sizes, table.solutions, strict=True):
        rows_of[position].append((row, size))
    for position, rows in rows_of.items():
        if file.problem is None or not 0 <= position < len(derived) or not _is_judged(derived[position]):
            continue
        try:
            predicates = Predicates(derived[position].state, file.problem, file.revision)
            if table.kind == "ranges":
                refused = [(row, size, _in_range(predicates, size)) for row, size in rows]
            else:
                doubtful = [(row, size) for row, size in rows if not predicates.surely_pass(size)]
                refused = [(row, size, next(predicates.refusals(size), None)) for row, size in doubtful]
        except UNTESTABLE:
            continue  # a value of the wrong kind, which the rules on types and values report
        for row, size, refusal in refused:
            if refusal and (derived[position].outcome == "accepted" or _is_as_written(file, position, refusal)):
                yield _defect(file, str(table.kind), position, row, size, refusal)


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
    refusal = next((refusal for corner in (lowest, next_up, highest) for refusal in predicates.refusals(corner)), None)
    return refusal and refusal._replace(certain=refusal.certain and hopeless)


def _defect(file: CheckedFile, kind: str, position: int, row: int, size: Size, refusal: Refusal) -> Defect:
    state = file.derived[position].state
    related = []
    for key in refusal.keys:
        raised = state.get(key) != file.value(position, key)
        spot = file.spot(position, key, f"{shown(state.get(key))} after derivation" if raised else "")
        related.append(
            (spot or Spot(("Solutions", position), f"{key} is {shown(state.get(key))}")).for_solution(position)
        )
    is_dead = kind in _EFFECTS and refusal.certain
    effect = "the row is dead" if is_dead else _EFFECTS.get(kind, "the point serves only its neighbours")
    return Defect(
        f"solution {position} refuses the size {shown(size)}, so {effect}: "
        f"{refusal.predicate} fails, as {refusal.reason}",
        size_spot(row),
        "point the row at a solution that takes the size, or remove it",
        refusal.keys[0],
        (position,),
        related=tuple(related),
        subject=shown(size),
        fold=f"{position} {refusal.predicate}",
        severity=ERROR if is_dead else WARNING,
    )
