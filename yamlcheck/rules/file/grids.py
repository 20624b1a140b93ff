"""GridBased tables that serve some sizes badly, or not at all."""

from collections.abc import Iterator

from ...analysis.checked_file import CheckedFile
from ...findings import WARNING, Defect, Spot, shown
from ...logic.table import SIZE_NAMES, size_spot, table_of
from ...lookup.grid import Grid
from ...lookup.predicates import MULTIPLES
from ..registry import rule

# A table is a grid, and not a handful of points, if most of its points share their M with this many N.
FEWEST_COLUMN_POINTS = 4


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
