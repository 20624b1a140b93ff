"""The runtime's tests of a problem's size against a solution."""

import math
from collections.abc import Iterator, Mapping
from typing import Any, Literal, NamedTuple

from ..derive import Problem
from ..logic.table import SIZE_NAMES, Size
from ..schema.revisions import Revision

OFFSET_LIMIT = 2**32
MAX_WORKGROUPS = 2**24
MAX_WORK_ITEMS = 2**32 - 1
MAX_GRID_ROWS = 2**16  # on gfx120x, in the second and third dimension of a launch
SYNCHRONIZER_SIZE = 409_600 * 16
MIN_K_PER_SPLIT = 32
_FEW_WORKGROUPS = MAX_WORK_ITEMS // 1024  # which pass every limit, however many threads each has
# What a state with a value of the wrong kind raises.
UNTESTABLE = (TypeError, LookupError, ArithmeticError, ValueError)

MULTIPLES = (
    (0, "Free0SizeMultiple", "AssertFree0ElementMultiple"),
    (1, "Free1SizeMultiple", "AssertFree1ElementMultiple"),
    (3, "BoundSizeMultiple", "AssertSummationElementMultiple"),
)
_COMPARISONS = {
    "Equal": ("equal to", int.__eq__),
    "GreaterThan": ("above", int.__gt__),
    "LessThan": ("below", int.__lt__),
}
_NEWER_KEYS = frozenset({*(f"AssertSize{name}" for name in _COMPARISONS), *(f"AssertStride{x}Equal" for x in "ABCD")})


# The strides that a call gives, each with its tensor and index: ("A", 1) is lda. The others are packed.
Strides = tuple[tuple[tuple[str, int], int], ...]


class Refusal(NamedTuple):
    predicate: str
    reason: str
    keys: tuple[str, ...]
    certain: bool = True

    def __str__(self) -> str:
        return f"{self.predicate} fails, as {self.reason}"


class Demand(NamedTuple):
    axis: int
    relation: Literal["%", ">", "<="]  # a multiple of, above, or at most
    number: int

    def holds(self, size: Size) -> bool:
        length = size[self.axis]
        return length % self.number == 0 if self.relation == "%" else (length > self.number) == (self.relation == ">")


class Predicates:
    """Those of one accepted solution. A state with values of the wrong kind raises one of UNTESTABLE."""

    def __init__(self, state: Mapping[str, Any], problem: Problem, revision: Revision) -> None:
        self.s = s = state
        self.problem = problem
        self._tile_m: Any = s.get("MacroTile0")
        self._tile_n: Any = s.get("MacroTile1")
        self.multiples = s[MULTIPLES[0][2]] or 1, s[MULTIPLES[1][2]] or 1, s[MULTIPLES[2][2]] or 1
        self.lowest = [s[f"GlobalReadVectorWidth{x.name}"] if x.tlu else 1 for x in problem.ab]
        if problem.a.data_type.name == "Int8x4":
            self.lowest = [0, 0]
        self.persistent = bool(s.get("StreamK")) or s.get("TileProcessingStrategy", "None") != "None"
        self.splits = max(s["GlobalSplitU"], 1)
        splits_k = self.splits > 1 and not self.persistent and s.get("_GlobalAccumulation")
        self.lowest_k = MIN_K_PER_SPLIT * self.splits if splits_k else 0
        self.has_clusters = not revision.changes and not revision.guessed and s["ClusterDim"] != [1, 1]
        self._tests_launches = not revision.build.is_older or "LaunchLimits" in revision.other_keys
        self._has_rare_ones = (
            self.has_clusters
            or "BatchSizeEqual" in s
            or s.get("ReuseAcrossPersistent")
            or any(s.get(key) for key in _NEWER_KEYS)
            or (self.splits > 1 and s.get("SynchronizerSizeCheck"))
        )

    def refusal(self, size: Size, strides: Strides = ()) -> Refusal | None:
        """The first test that fails."""
        m, n, batch, k = size
        per_m, per_n, per_k = self.multiples
        if m % per_m or n % per_n or k % per_k:
            return next(self.of_multiples(size))
        # A short cut for the common row: few tiles, and operands far from 4 GiB.
        if (
            not (self._has_rare_ones or strides)
            and self.lowest[0] <= m < 65536
            and self.lowest[1] <= n < 65536
            and self.lowest_k <= k < 65536
            and self._tiles(m, n) * self.splits * batch <= _FEW_WORKGROUPS
        ):
            return None
        return next(self._other_refusals(size, strides), None)

    def demands(self) -> list[Demand]:
        """The tests that look at one length alone."""
        demands = [Demand(axis, "%", step) for (axis, *_), step in zip(MULTIPLES, self.multiples, strict=True)]
        demands += [
            Demand(axis, ">", low - 1) for axis, low in ((0, self.lowest[0]), (1, self.lowest[1]), (3, self.lowest_k))
        ]
        equal, above, below = (_pins(self.s.get(f"AssertSize{name}"), len(SIZE_NAMES)) for name in _COMPARISONS)
        equal += _pins({2: self.s.get("BatchSizeEqual")}, len(SIZE_NAMES))
        for axis, length in equal:
            demands += Demand(axis, ">", length - 1), Demand(axis, "<=", length)
        demands += [Demand(axis, ">", bound) for axis, bound in above]
        demands += [Demand(axis, "<=", bound - 1) for axis, bound in below]
        return [demand for demand in demands if demand[1:] not in (("%", 1), (">", 0), (">", -1))]

    def _other_refusals(self, size: Size, strides: Strides) -> Iterator[Refusal]:
        yield from self.of_small_sizes(size)
        yield from self._of_large_sizes(size)
        in_memory = self._strides(size, dict(strides))
        yield from self._of_offsets(size, in_memory)
        yield from self._of_pinned_sizes(size, in_memory)

    def _strides(self, size: Size, given: Mapping[tuple[str, int], int]) -> dict[str, Size]:
        (m, n, _, k), (a, b) = size, self.problem.ab
        shapes = {"A": (m, k) if a.tlu else (k, m), "B": (n, k) if b.tlu else (k, n), "C": (m, n), "D": (m, n)}
        return {
            name: (1, leading := given.get((name, 1), rows), given.get((name, 2), leading * columns))
            for name, (rows, columns) in shapes.items()
        }

    def of_multiples(self, size: Size) -> Iterator[Refusal]:
        for (index, predicate, key), multiple in zip(MULTIPLES, self.multiples, strict=True):
            if size[index] % multiple:
                yield Refusal(predicate, f"{SIZE_NAMES[index]} = {size[index]} is not a multiple of {multiple}", (key,))

    def of_small_sizes(self, size: Size) -> Iterator[Refusal]:
        for x, lowest in zip(self.problem.ab, self.lowest, strict=True):
            if size[x.side] < lowest and not (x.side and size[1] == 0 and self.problem.values["GroupedGemm"]):
                reason = f"{SIZE_NAMES[x.side]} = {size[x.side]} is less than one read of {lowest}"
                yield Refusal(f"LeadingFree{x.side}SizesGreaterOrEqual", reason, (f"GlobalReadVectorWidth{x.name}",))
        if size[3] < self.lowest_k:
            reason = f"K = {size[3]} is less than {MIN_K_PER_SPLIT} * GlobalSplitU = {self.lowest_k}"
            yield Refusal("GlobalSplitUCheckMinK", reason, ("GlobalSplitU",))

    def _tiles(self, m: int, n: int) -> int:
        tiles: int = -(-m // self._tile_m) * -(-n // self._tile_n)
        return tiles

    def _of_large_sizes(self, size: Size) -> Iterator[Refusal]:
        s, (m, n, batch, _) = self.s, size
        tiles = self._tiles(m, n)
        counts_workgroups = s["InternalSupportParams"]["KernArgsVersion"] >= 1 and s["GlobalSplitU"] != -1
        if counts_workgroups and not self.persistent and tiles * self.splits * batch > MAX_WORKGROUPS:
            reason = f"{tiles} tiles * {self.splits} splits * batch {batch} is more than 2^24 workgroups"
            yield Refusal("WorkgroupNumberCheck", reason, ("MacroTile0", "MacroTile1", "GlobalSplitU"))
        if self._tests_launches and (overflow := self._overflow(tiles * batch)):
            yield Refusal("LaunchLimits", overflow, ("MacroTile0", "MacroTile1", "WorkGroup"))
        if s.get("SynchronizerSizeCheck") and s["GlobalSplitU"] not in (1, -1):
            tile = s["MIWaveTile"] if s["EnableMatrixInstruction"] else (s["ThreadTile0"], s["ThreadTile1"])
            stores = s["NumElementsPerThread"] // (s["NumElementsPerBatchStore"] or 1)
            slots = tiles * math.prod(tile) * stores * -(-s["NumThreads"] // s["WavefrontSize"]) * batch
            if slots % 2**32 > SYNCHRONIZER_SIZE:  # the runtime counts in 32 bits
                reason = f"it needs {slots} synchronizer slots, and there are {SYNCHRONIZER_SIZE}"
                yield Refusal("SynchronizerSizeCheck", reason, ("GlobalSplitUAlgorithm", "GlobalSplitU"))

    def _overflow(self, workgroups: int) -> str | None:
        """A persistent kernel chooses the size of its launch itself."""
        threads = math.prod(self.s["WorkGroup"])
        if self.persistent or workgroups * threads <= MAX_WORK_ITEMS:
            return None
        return f"{workgroups} workgroups of {threads} threads are 2^32 work items or more"

    def launch_fault(self, size: Size, architecture: str) -> str | None:
        """Why the GPU cannot launch what the tests accept. LaunchLimits overlooks a split K, and old builds lack it."""
        m, n, batch, _ = size
        rows = max(-(-n // self._tile_n) * self.splits, batch)
        if architecture.startswith("gfx120") and rows > MAX_GRID_ROWS and not self.persistent:
            is_flat = self._tests_launches and self.s["InternalSupportParams"]["KernArgsVersion"] >= 1
            if not is_flat:
                return f"{rows} workgroups along N or the batch are more than {MAX_GRID_ROWS}"
        return self._overflow(self._tiles(m, n) * self.splits * batch)

    def _of_offsets(self, size: Size, strides: Mapping[str, Size]) -> Iterator[Refusal]:
        s, (_, n, _, k) = self.s, size
        for x in self.problem.ab if s["BufferLoad"] else ():
            width = s[f"GlobalReadVectorWidth{x.name}"]
            columns, step = (k, "DepthU") if x.tlu else (size[x.side], f"MacroTile{x.side}")
            shift = width if x.tlu and width > s[f"AssertFree{x.side}ElementMultiple"] else 0
            offset = (strides[x.name][1] * min(s[step], columns) + shift) * x.data_type.bytes
            if offset >= OFFSET_LIMIT:
                reason = f"a tile of {x.name} spans {offset:.0f} bytes, 2^32 or more"
                yield Refusal("BufferLoadOffsetLimitCheck", reason, (step,))
        offset = strides["D"][1] * min(s["MacroTile1"], n) * self.problem.dest_type.bytes
        if s["BufferStore"] and offset >= OFFSET_LIMIT:
            reason = f"a tile of D spans {offset:.0f} bytes, 2^32 or more"
            yield Refusal("BufferStoreOffsetLimitCheck", reason, ("MacroTile1",))

    def _of_pinned_sizes(self, size: Size, strides: Mapping[str, Size]) -> Iterator[Refusal]:
        s, batch = self.s, size[2]
        if s.get("BatchSizeEqual", batch) != batch:
            yield Refusal("BatchSizeEqual", f"batch = {batch} is not {s['BatchSizeEqual']}", ("BatchSizeEqual",))
        for name, (relation, holds) in _COMPARISONS.items():
            for index, bound in _pins(s.get(f"AssertSize{name}"), len(size)):
                if not holds(size[index], bound):
                    reason = f"{SIZE_NAMES[index]} = {size[index]} is not {relation} {bound}"
                    yield Refusal(f"Size{name}", reason, (f"AssertSize{name}",))
        for name, actual in strides.items():
            for index, stride in _pins(s.get(f"AssertStride{name}Equal"), len(actual)):
                if actual[index] != stride:
                    reason = f"stride {index} of {name} is {actual[index]}, not {stride}"
                    yield Refusal(f"Stride{name}Equal", reason, (f"AssertStride{name}Equal",), certain=index == 0)
        yield from self._of_whole_tiles(size)

    def _of_whole_tiles(self, size: Size) -> Iterator[Refusal]:
        s, (m, n, _, k) = self.s, size
        tile_m, tile_n, depth = s["MacroTile0"], s["MacroTile1"], s["DepthU"]
        if s.get("ReuseAcrossPersistent"):
            most = s.get("_RAPNumResidentKTiles") or math.inf
            if m != tile_m or n % tile_n or k % depth or not 1 <= k // depth <= most:
                # Upstream has since learnt partial tiles, so only a size that is too large fails everywhere.
                certain = m > tile_m or k > most * depth
                reason = (
                    f"a resident A needs M = {tile_m}, N a multiple of {tile_n}, and K of 1 to {most} times {depth}"
                )
                yield Refusal("ReuseAcrossPersistent", reason, ("ReuseAcrossPersistent",), certain)
        grid = -(-m // tile_m), -(-n // tile_n) * self.splits
        if self.has_clusters and (grid[0] % s["ClusterDim"][0] or grid[1] % s["ClusterDim"][1]):
            reason = f"{grid[0]} by {grid[1]} workgroups are not whole clusters of {s['ClusterDim']}"
            yield Refusal("ClusterDimCheck", reason, ("ClusterDim",), certain=False)


def _pins(by_index: Any, length: int) -> list[tuple[int, int]]:
    pins = by_index.items() if isinstance(by_index, dict) else ()
    return [
        (index, bound)
        for index, bound in pins
        if type(index) is int and 0 <= index < length and type(bound) is int and bound != -1
    ]
