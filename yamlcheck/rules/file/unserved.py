"""Sizes that a table does not serve: rows whose own solution refuses them, and grids with gaps."""

import contextlib
import math
from collections.abc import Iterable, Iterator
from functools import partial

from ...analysis.checked_file import CheckedFile
from ...analysis.columns import positions_by
from ...derive import Derived
from ...findings import ERROR, WARNING, Defect, Spot, shown
from ...logic.packed_rows import RowPacker
from ...logic.table import SIZE_NAMES, Size, Table, bounds_of, size_spot, table_of
from ...lookup.grid import Grid
from ...lookup.predicates import MULTIPLES, UNTESTABLE, Predicates, Refusal
from ..registry import rule

_EFFECTS: dict[str | None, str] = {"exact": "the row may be dead", "ranges": "part of the range is dead"}
# A table is a grid, and not a handful of points, if most of its points share their M with this many N.
FEWEST_COLUMN_POINTS = 4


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
    sizes = table.sizes
    for position, places in positions_by(table.solutions).items():
        if file.problem and 0 <= position < len(derived) and _is_judged(derived[position]):
            # A value of the wrong kind is for the rules on types and values to report.
            with contextlib.suppress(*UNTESTABLE):
                predicates = Predicates(derived[position].state, file.problem, file.revision)
                refusal_of = partial(_in_range, predicates) if table.kind == "ranges" else predicates.refusal
                refused = ((place, refusal) for place in places if (refusal := refusal_of(sizes[place])))
                yield from _of_one_solution(file, table, position, refused)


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


@rule("lone-grid-point", WARNING)
def lone_grid_point(file: CheckedFile) -> Iterator[Defect]:
    """A grid has only one N for some M, although it has many for the others.

    The runtime does not look for the nearest point. It rounds M up to the next M of the table, and only then looks at
    N. Suppose that a table has many points at M = 2048 and at M = 4096, and you add a single point at M = 3000. That
    point then serves every problem with an M from 2049 to 3000, whatever its N.

    Bad:  [3000, 128, 1, 512]
    Good: [1024, 128, 1, 512]
    """
    table = table_of(file.logic)
    if table.kind != "grid" or len(table.sizes) <= FEWEST_COLUMN_POINTS:
        return
    columns = Grid(sorted(table.sizes)).columns()
    full = [len(column) for column in columns.values() if len(column) >= FEWEST_COLUMN_POINTS]
    if len(full) < 2 or 2 * sum(full) <= sum(map(len, columns.values())):
        return
    largest = max(columns)
    lowest_served = {m: below + 1 for below, m in zip((0, *columns), columns, strict=False) if len(columns[m]) == 1}
    lowest_served.pop(1, None)  # a point for M = 1 takes nothing from any other M
    lone_rows = (
        {size[0]: at for at, size in enumerate(table.sizes) if size[0] in lowest_served} if lowest_served else {}
    )
    # The point that takes the most comes first, since the others are folded into it.
    for m in sorted(lone_rows, key=lambda m: (m != largest, lowest_served[m] - m)):
        low, size = lowest_served[m], table.sizes[lone_rows[m]]
        served = f"of {low} or more" if m == largest else f"= {m}" if low == m else f"from {low} to {m}"
        yield Defect(
            f"N = {size[1]} is the only N for M = {m}, so it serves every problem with M {served}, whatever its N",
            size_spot(table.positions[lone_rows[m]]),
            "add points for the other N of the grid, or move this size to an Equality file",
            subject=shown(size[:2]),
            fold="",
        )


@rule("grid-refuses-odd-sizes", WARNING)
def grid_refuses_odd_sizes(file: CheckedFile) -> Iterator[Defect]:
    """Every solution of a grid demands that M, N or K be a multiple of something.

    A grid, which is the table of a GridBased file, serves the sizes that nobody tuned. If none of its solutions takes
    every size, a problem with odd sizes gets no kernel from it. MX, sparse and swizzled problems, and types smaller
    than a byte, need their multiples and are not reported.

    Bad:  DepthU: 32 ⏎ AssertSummationElementMultiple: 8
    Good: DepthU: 32
    """
    table, problem = table_of(file.logic), file.problem
    if table.kind != "grid" or not table.solutions or problem is None or problem.has_mx or problem.sparse:
        return
    if any(x.swizzled or x.data_type.bytes < 1 for x in problem.ab):
        return
    demands = {}
    for position in sorted(set(table.solutions)):
        if not 0 <= position < len(file.derived) or file.derived[position].outcome != "accepted":
            return
        state = file.derived[position].state
        demands[position] = {(axis, key): state[key] for axis, _, key in MULTIPLES if state[key] not in (0, 1)}
        if not demands[position]:
            return
    position = min(demands, key=lambda position: len(demands[position]))
    (_, key), *_ = demands[position]
    needs = " and ".join(f"{SIZE_NAMES[axis]} be a multiple of {step}" for (axis, _), step in demands[position].items())
    yield Defect(
        f"no solution of the grid takes odd sizes: solution {position}, for one, demands that {needs}",
        (file.spot(position, key) or Spot(("Solutions", position))).for_solution(position),
        "point a row at a solution whose three Assert...ElementMultiple are 1",
    )
