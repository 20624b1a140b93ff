"""The search of a GridBased table. It rounds M, N and the batch up, in that order; only K goes by distance."""

import math
from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from ..logic.table import Size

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

    def cuts(self, size: Size, walk: GridWalk, solutions: Sequence[object]) -> Iterator[tuple[int, int]]:
        """Each axis and bound past which `size` would be rounded otherwise, or be nearer to another solution's K."""
        sizes = self._sizes
        ends = [self._group(size, 0).start] if sizes else []
        for at in ends + [walk.found] * (walk.found is not None):
            for axis in range(3):
                for bound in self.reach(at or 0, axis):
                    yield axis, bound
                    if walk.folded and axis < 2 and walk.folded[axis] != size[axis]:
                        yield axis, bound // size[2]
        if walk.found is not None:
            point, refused = sizes[walk.found], set(walk.refused)
            group = range(bisect_left(sizes, point[:3]), bisect_left(sizes, (*point[:3], math.inf)))
            for one, other in pairwise(at for at in group if at not in refused):
                if solutions[one] != solutions[other]:
                    yield 3, (sizes[one][3] + sizes[other][3] - 1) // 2

    def reach(self, at: int, axis: int) -> tuple[int, int]:
        """The lengths that are rounded to a row's lie above the first number, up to the second. 0 is an open end."""
        sizes, within, length = self._sizes, self._sizes[at][:axis], self._sizes[at][axis]
        below, above = bisect_left(sizes, (*within, length)) - 1, bisect_left(sizes, (*within, length + 1))
        is_first = below < 0 or sizes[below][:axis] != within
        is_last = above == len(sizes) or sizes[above][:axis] != within
        return 0 if is_first else sizes[below][axis], 0 if is_last else length

    def _group(self, size: Size, start: int) -> _Group:
        sizes, end = self._sizes, len(self._sizes)
        rounded: Size = ()
        for axis in range(3):
            cell_end = end
            start = bisect_left(sizes, (*rounded, min(size[axis], sizes[end - 1][axis])), start, end)
            end = bisect_left(sizes, (*rounded, sizes[start][axis] + 1), start, end)
            rounded = sizes[start][: axis + 1]
        return _Group(start, end, cell_end)
