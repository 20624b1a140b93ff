"""The search of a GridBased table. It rounds M, N and the batch up, in that order; only K goes by distance."""

import math
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from itertools import filterfalse, groupby, pairwise
from typing import NamedTuple, TypeVar

from ..logic.table import Size

T = TypeVar("T")
Accepts = Callable[[int], bool]


class _Group(NamedTuple):
    """The rows with one M, N and batch, and the end of their cell: the rows with that M and N."""

    start: int
    end: int
    cell_end: int


class GridWalk(NamedTuple):
    """Rows are places in the sorted table."""

    found: int | None
    refused: list[int]  # the rows that would have won, in the order tried
    folded: Size | None  # the size that was looked up, if the batch went into M or N
    left_its_cell: bool
    reads_past_end: bool = False


class Grid:
    def __init__(self, sorted_sizes: Sequence[Size]) -> None:
        self._sizes = sorted_sizes

    def columns(self) -> dict[int, list[int]]:
        """For each M, in rising order, the N that a problem can be rounded to."""
        sizes, columns, at = self._sizes, dict[int, list[int]](), 0
        while at < len(sizes):
            m, n = sizes[at][:2]
            columns.setdefault(m, []).append(n)
            at = bisect_left(sizes, (m, n + 1), at)
        return columns

    def walk(self, size: Size, accepts: Accepts) -> GridWalk:
        sizes, (m, n, batch, k) = self._sizes, size
        if not sizes:
            return GridWalk(None, [], None, False)
        refused: dict[int, None] = {}

        def first_accepting(rows: Iterable[int]) -> int | None:
            for row in rows:
                if accepts(row):
                    return row
                refused[row] = None
            return None

        def nearest(group: _Group) -> int | None:
            rows = range(group.start, group.end)
            return first_accepting(sorted(rows, key=lambda row: (abs(k - sizes[row][3]), -row)))

        group, folded = self._group(size, 0), None
        found = nearest(group)
        if batch != 1 and (found is None or sizes[found][2] == 1):
            size = folded = (m * batch, n, 1, k) if m > n else (m, n * batch, 1, k)
            if sizes[found or 0][2] == 1:
                if sizes[group.start][2] == 1:
                    refused.clear()  # whichever of them accepted, the search would start again
                group = self._group(size, 0)
                found = nearest(group)
        left_its_cell = found is None
        while found is None and group.end < len(sizes):
            if group.cell_end == len(sizes):
                return GridWalk(None, list(refused), folded, True, reads_past_end=True)
            group = self._group(size, group.cell_end)
            found = nearest(group)
        if found is None:
            found = first_accepting(reversed(range(group.start)))
        return GridWalk(found, list(refused), folded, left_its_cell)

    def reach(self, size: Size) -> Iterator[tuple[int, int]]:
        """For M, N and the batch: the lengths above one number and up to another are rounded as `size` is.

        0 stands for an open end.
        """
        sizes, start, end = self._sizes, 0, len(self._sizes)
        rounded = sizes[self._group(size, 0).start]
        for axis in range(3):
            first = bisect_left(sizes, rounded[: axis + 1], start, end)
            after = bisect_left(sizes, (*rounded[:axis], rounded[axis] + 1), first, end)
            yield sizes[first - 1][axis] if first > start else 0, rounded[axis] if after < end else 0
            start, end = first, after

    def _group(self, size: Size, start: int) -> _Group:
        sizes, end = self._sizes, len(self._sizes)
        rounded: Size = ()
        for axis in range(3):
            cell_end = end
            start = bisect_left(sizes, (*rounded, min(size[axis], sizes[end - 1][axis])), start, end)
            end = bisect_left(sizes, (*rounded, sizes[start][axis] + 1), start, end)
            rounded = sizes[start][: axis + 1]
        return _Group(start, end, cell_end)


class Borders:
    """Where a grid's answer can change. Neighbours that hold the same solutions count as one."""

    def __init__(self, sorted_sizes: Sequence[Size], solutions: Sequence[Hashable]) -> None:
        self._sizes, self._solutions = sorted_sizes, solutions
        columns: dict[int, dict[int, list[object]]] = defaultdict(lambda: defaultdict(list))
        for size, solution in zip(sorted_sizes, solutions, strict=True):
            columns[size[0]][size[1]].append((size[2:], solution))
        kept = _last_of_each_run({m: _last_of_each_run(column) for m, column in columns.items()})
        self.coarse = Grid([size for size in sorted_sizes if size[1] in kept.get(size[0], ())])

    def cuts(self, size: Size, walk: GridWalk) -> Iterator[tuple[int, int]]:
        """Each axis and bound past which `size` would be rounded otherwise, or be nearer to another solution's K."""
        sizes = self._sizes
        point = None if walk.found is None else sizes[walk.found]
        for rounded in (size, point) if point and (walk.left_its_cell or walk.folded) else [size] * bool(sizes):
            for axis, bounds in enumerate(self.coarse.reach(rounded)):
                is_folded = walk.folded and rounded is point and axis < 2 and walk.folded[axis] != size[axis]
                yield from ((axis, bound // size[2] if is_folded else bound) for bound in bounds if bound)
        if walk.folded:  # the outcome also depends on the batch itself, and on which of M and N is larger
            yield from ((2, 2), (1, size[0] // 2) if size[0] <= size[1] else (0, size[1] // 2))
        if point:
            group = range(bisect_left(sizes, point[:3]), bisect_left(sizes, (*point[:3], math.inf)))
            for one, other in pairwise(filterfalse(set(walk.refused).__contains__, group)):
                if self._solutions[one] != self._solutions[other]:
                    yield 3, (sizes[one][3] + sizes[other][3] - 1) // 2


def _last_of_each_run(points: dict[int, T]) -> dict[int, T]:
    return dict(list(run)[-1] for _, run in groupby(points.items(), lambda item: item[1]))
