"""The search of one table: the rows of the files that a build joins."""

import math
from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, cached_property
from itertools import filterfalse, groupby, islice, repeat
from typing import NamedTuple

from ..analysis.identity import Kernel
from ..findings import counted, shown
from ..logic.table import Size
from ..lookup.grid import Borders, Grid, GridWalk
from ..lookup.hardware import Device
from ..lookup.predicates import UNTESTABLE
from ..lookup.problems import Gemm, differences, told
from .calls import Call
from .files import OpenFile, Solution

# Testing every solution of a ranked library for every call of a log would take minutes.
MOST_COUNTED = 20


class Row(NamedTuple):
    file: OpenFile
    position: int
    size: Size
    solution: int

    @property
    def served_by(self) -> Solution:
        return self.file.solution(self.solution)

    @property
    def kernel(self) -> Kernel:
        return self.file.kernels[self.solution]


PassedOver = tuple[Row, str]  # with the reason


class Step(NamedTuple):
    """One table that was asked, and what came of it. At most one of `winners` and `unknown` is set."""

    library_type: str
    paths: tuple[str, ...]
    told: str
    passed_over: tuple[PassedOver, ...] = ()
    winners: tuple[Row, ...] = ()  # several if chance decides
    unknown: bool = False
    ranked: bool = False  # some solution surely wins, but a model picks it
    # Axes and bounds, past which a size may come to other rows. It is worked out when it is read, and only once.
    cuts: Iterable[tuple[int, int]] = ()

    @property
    def ends_the_search(self) -> bool:
        return bool(self.winners) or self.unknown or self.ranked


class Unknowable(Exception):
    """The search has reached something that the files do not determine."""


class Judge(dict[tuple[OpenFile, int], str | None]):
    """Why a file's solution refuses one call. Each is asked once."""

    def __init__(self, call: Call, device: Device) -> None:
        self._call = call
        self._device = device

    def __missing__(self, key: tuple[OpenFile, int]) -> str | None:
        self[key] = _lacking(key[0].entry.gemm, self._call.gemm) or self._test(*key)
        return self[key]

    def _test(self, file: OpenFile, position: int) -> str | None:
        call = self._call
        solution = file.solution(position)
        try:
            refusal = solution.device_refusal(self._device, file.entry.hardware)
            for size, strides in (call.size, call.strides), *call.group:
                refusal = refusal or solution.size_refusal(size, strides, has_beta=call.gemm.UseBeta)
        except UNTESTABLE:
            cause = solution.failure.message if solution.failure else "one of its values is wrong; check the file"
            raise Unknowable(f"solution {position} cannot be tested: {cause}") from None
        return str(refusal) if refusal else None


@cache
def _lacking(offered: Gemm, asked: Gemm) -> str | None:
    key = next(differences(offered, asked), None)
    return key and f"the file's {told(key, offered, asked)}"


class JoinedTable:
    """Sorted as on loading: by size, and equal sizes by falling speed."""

    def __init__(self, files: Sequence[OpenFile]) -> None:
        self._files = files
        self._type = files[0].entry.library_type
        self.kind = files[0].table.kind
        self._paths = tuple(file.entry.path for file in files)
        self._rows = sorted(
            (size, -file.speed(position), number, position, solution)
            for number, file in enumerate(files)
            for position, size, solution in zip(
                file.table.positions, file.table.sizes, file.table.solutions, strict=True
            )
        )
        self.sizes = [row[0] for row in self._rows]
        self._solutions = [(files[number], solution) for _, _, number, _, solution in self._rows]
        self.row = cache(self._row)

    @cached_property
    def borders(self) -> Borders:
        return Borders(self.sizes, self._solutions)

    def search(self, size: Size, judge: Judge) -> Step:
        searches = {"exact": self._exact, "ranges": self._ranges, "grid": self._grid, "nearest": self._nearest}
        try:
            return searches.get(self.kind or "", self._ranked)(size, judge)
        except Unknowable as cause:
            return self._step(str(cause))._replace(unknown=True)

    @cached_property
    def _logarithms(self) -> list[list[float]]:
        return [list(map(math.log1p, size)) for size in self.sizes if self.kind != "ranges"]

    def nearest_row(self, size: Size) -> tuple[float, Row] | None:
        """By the ratios of the lengths, with its distance. A range is no tuned size."""
        distances = list(map(math.dist, repeat(list(map(math.log1p, size))), self._logarithms))
        return (least := min(distances), self.row(distances.index(least))) if distances else None

    def _row(self, at: int) -> Row:
        size, _, number, position, solution = self._rows[at]
        return Row(self._files[number], position, size, solution)

    @cached_property
    def kernels(self) -> dict[Size, dict[Kernel, Row]]:
        """Those of each size, with a row that has them."""
        kernels: dict[Size, dict[Kernel, Row]] = {}
        for row in map(self._row, range(len(self.sizes))):
            kernels.setdefault(row.size, {})[row.kernel] = row
        return kernels

    def _step(self, told: str, passed_over: Iterable[PassedOver] = (), winners: Iterable[int] = ()) -> Step:
        rows = list(map(self.row, winners))
        distinct = {(row.file, row.solution): row for row in reversed(rows)}
        return Step(self._type, self._paths, told, tuple(passed_over), tuple(reversed(distinct.values())))

    def _passed_over(self, rows: Iterable[int], judge: Judge) -> list[PassedOver]:
        return [(self.row(at), reason) for at in rows if (reason := judge[self._solutions[at]])]

    def _equals(self, at: int) -> range:
        """The rows that the sort leaves in no defined order with this one."""
        size, slowness = self._rows[at][:2]
        return range(bisect_left(self._rows, (size, slowness)), bisect_left(self._rows, (size, slowness, math.inf)))

    def _only_try(self, at: int, found: str, judge: Judge) -> Step:
        rows = self._equals(at)
        refused = self._passed_over(rows, judge)
        if not refused:
            return self._step(found, winners=rows)
        if len(refused) < len(rows):
            told = f"{found} several times at one speed; chance picks the one row to try, and not all accept"
            return self._step(told, refused)._replace(unknown=True)
        return self._step(f"{found}, but its solution refuses", refused)

    def _exact(self, size: Size, judge: Judge) -> Step:
        at = bisect_left(self.sizes, size)
        if self.sizes[at : at + 1] != [size]:
            return self._step("has no row of this size")
        return self._only_try(at, "has this size", judge)

    def _ranges(self, size: Size, judge: Judge) -> Step:
        cuts = ((index // 2, bound - 1 + index % 2) for bounds in self.sizes for index, bound in enumerate(bounds))
        for at, bounds in enumerate(self.sizes):
            spans = zip(bounds[::2], size, bounds[1::2], strict=True)
            if all(low <= length and (length <= high or high == -1) for low, length, high in spans):
                step = self._only_try(at, "has a range that holds this size", judge)
                return step._replace(cuts=islice(cuts, 8 * at + 8))
        return self._step("has no range that holds this size")._replace(cuts=cuts)

    def _grid(self, size: Size, judge: Judge) -> Step:
        if any(file.logic.sections.get("UseKdTree") for file in self._files):
            raise Unknowable("the file asks for the k-d tree search, which yamlcheck does not follow")
        walk = Grid(self.sizes).walk(size, lambda at: not judge[self._solutions[at]])
        return self._walked(size, walk, judge)._replace(cuts=self._cuts(size, walk))

    def _cuts(self, size: Size, walk: GridWalk) -> Iterator[tuple[int, int]]:
        """A generator, so that `which` never pays for the borders."""
        yield from self.borders.cuts(size, walk)

    def _walked(self, size: Size, walk: GridWalk, judge: Judge) -> Step:
        refused = self._passed_over(walk.refused, judge)
        folds = f"folds the batch, to {shown(walk.folded)}, and " if walk.folded else ""
        if walk.reads_past_end:
            told = "the search runs past the end of the table, a fault in upstream whose result is undefined"
            return self._step(told, refused)._replace(unknown=True)
        if walk.found is None:
            return self._step("has no row whose solution accepts", refused)
        point = self.sizes[walk.found]
        way = (
            "walks on to" if walk.left_its_cell else "has the point" if point == (walk.folded or size) else "rounds to"
        )
        winners = [at for at in self._equals(walk.found) if not judge[self._solutions[at]]]
        return self._step(f"{folds}{way} {shown(point)}", refused, winners)

    def _nearest(self, size: Size, judge: Judge) -> Step:
        distance = _DISTANCES.get(self._type)
        if distance is None:
            raise Unknowable("the table picks its row at random")
        ranked = sorted((distance(_mnk(size), _mnk(row[0])), row[1], at) for at, row in enumerate(self._rows))
        refused: list[PassedOver] = []
        for _, equals in groupby(ranked, lambda rank: rank[:2]):
            rows = [at for _, _, at in equals]
            refused += self._passed_over(rows, judge)
            if winners := [at for at in rows if not judge[self._solutions[at]]]:
                return self._step(f"has the nearest point {shown(self.sizes[winners[0]])}", refused, winners)
        return self._step("has no row whose solution accepts", refused)

    def _ranked(self, size: Size, judge: Judge) -> Step:
        verdicts = (judge[file, at] for file in self._files for at in range(len(file.logic.solutions)))
        accepting = len(list(islice(filterfalse(None, verdicts), MOST_COUNTED)))
        if not accepting:
            return self._step("has no solution that accepts")
        model = "Origami's cost model" if self._type == "Prediction" else "a neural network"
        solutions = counted(sum(len(file.logic.solutions) for file in self._files), "solution")
        at_least = "at least " * (accepting == MOST_COUNTED)
        told = f"{at_least}{accepting} of {solutions} would do, and {model} ranks them at run time"
        return self._step(told)._replace(ranked=True)


def _mnk(size: Size) -> Size:
    return size[0], size[1], size[3]


def _jensen_shannon(p: Size, q: Size) -> float:
    shares = [(a / (sum(p) or 1), b / (sum(q) or 1)) for a, b in zip(p, q, strict=True)]
    return sum(x * math.log(2 * x / sum(pair)) for pair in shares for x in pair if x)


_DISTANCES: dict[str, Callable[[Size, Size], float]] = {
    "Euclidean": math.dist,
    "Manhattan": lambda p, q: sum(abs(a - b) for a, b in zip(p, q, strict=True)),
    "Ratio": lambda p, q: sum(abs(math.log(a / b)) if a and b else math.inf for a, b in zip(p, q, strict=True)),
    "JSD": _jensen_shannon,
}
