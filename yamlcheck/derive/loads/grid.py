"""How a thread's loads are arranged over a tile: so many along the contiguous side, so many across it.

LSC and LSP are the elements that one round of loads covers in those directions; LVC and LVP are the same in vectors.
"""

from functools import lru_cache
from math import ceil, isqrt
from typing import Final

from ...schema.gpus import Gpu
from ..model import Crash, Number, Problem, Reject, State, Tensor, first_on, is_stored, overrides
from .counts import (
    LOAD_WIDTHS,
    METADATA_LOADS_NOT_STORED,
    METADATA_WIDTH_LIMIT,
    is_being_tuned,
    share_loads,
    tile_extents,
)
from .widths import GLOBAL_READ_WIDTH_ZERO

overrides("NumLoadsCoalesced@", "GlobalReadVectorWidth@", "DepthU", "MacroTile#", "DirectToVgpr@")


def load_tiles(s: State, p: Problem, gpu: Gpu) -> None:
    """The loads of A, B and their MX scales form grids that divide their tiles."""
    for x in s.ab:
        _arrange_loads(s, x)
        if x.scales and not s.UseSubtileImpl:
            _arrange_loads(s, x.scales)


def metadata_load_tile(s: State, p: Problem, gpu: Gpu) -> None:
    """A thread loads the metadata for all its rows of the sparse operand at once, where it can."""
    if not p.sparse or s.DirectToVgprSparseMetadata:
        return
    x = s.metadata
    x.NumLoadsCoalesced = 1
    width = x.GlobalReadVectorWidth
    if width == 0:
        raise GLOBAL_READ_WIDTH_ZERO(x)
    if not is_being_tuned(s):
        if key := first_on(LSCMetadata=not is_stored(x.LSC), LSPMetadata=not is_stored(x.LSP)):
            raise METADATA_LOADS_NOT_STORED(missing=key)
        return
    x.load_extents = contiguous, strided = tile_extents(x)
    if width < METADATA_WIDTH_LIMIT:
        merged = min(width * s.sparse_operand.NumLoadsPerpendicular, x.DepthU, METADATA_WIDTH_LIMIT)
        share_loads(s, x, contiguous * strided, merged)
        if merged not in LOAD_WIDTHS and not s.UseSubtileImpl:
            share_loads(s, x, contiguous * strided, width)
    _arrange_loads(s, x)


def _arrange_loads(s: State, x: Tensor) -> None:
    contiguous, strided = x.load_extents
    vectors = contiguous // x.GlobalReadVectorWidth
    per_wave = x.WaveSeparateGlobalRead
    if per_wave:
        strided = ceil(strided / s.NumWaves)
    if x.is_matrix and x.enableGLTr:
        across, along = _load_grid(s, x, strided, vectors)
    else:
        along, across = _load_grid(s, x, vectors, strided)
    if x.UseGeneralizedNLCOne:
        along, across = 1, _packed_loads(s, x)
        x.NumTotalPackedLoads = across
    else:
        x.NumTotalPackedLoads = -1
    x.NumLoadsCoalesced, x.NumLoadsPerpendicular = along, across

    if x.tlu:
        x.LSC, rows = x.MacroTile // along, ceil(x.DepthU / across)
    else:
        x.LSC, rows = ceil(x.DepthU / along), x.MacroTile // across
    if per_wave == 1:
        rows = ceil(rows / s.NumWaves)
    elif per_wave == 2:
        rows = s.NumWaves
    x.LSP = rows


NO_NARROW_LOAD_GRID: Final = Reject(
    "no-narrow-load-grid",
    rule="With NumLoadsCoalescedA/B 1, the build must be able to factor NumLoadsA/B into two counts that divide the "
    "tile's contiguous and strided sides.",
    message="a thread's loads of @ ({NumLoads@}) cannot be spread evenly over {rows} rows of {vectors} vectors, with "
    "at least {least} along a row",
    help="change the global read width or DepthU",
    keys=["GlobalReadVectorWidth@", "DepthU", "MacroTile#", "NumThreads", "NumLoadsCoalesced@", "DirectToVgpr@"],
)
NO_WIDE_LOAD_GRID: Final = Reject(
    "no-wide-load-grid",
    rule="With NumLoadsCoalescedA/B -1, the build must be able to factor NumLoadsA/B into two counts that divide the "
    "tile's contiguous and strided sides.",
    message="a thread's loads of @ ({NumLoads@}) cannot be spread evenly over {rows} rows of {vectors} vectors",
    help="change the global read width or DepthU",
    keys=["GlobalReadVectorWidth@", "DepthU", "MacroTile#", "NumThreads", "NumLoadsCoalesced@"],
)
COALESCED_LOADS_EXCEED_LOADS: Final = Reject(
    "coalesced-loads-exceed-loads",
    rule="NumLoadsCoalescedA/B may not exceed NumLoadsA/B, the number of global loads that a thread does.",
    message="NumLoadsCoalesced@ is {NumLoadsCoalesced@}, more than all of a thread's loads of @ ({NumLoads@})",
    help="lower NumLoadsCoalesced@, or set it to 1 to let the build choose",
    keys=["NumLoadsCoalesced@", "GlobalReadVectorWidth@", "DepthU", "MacroTile#", "NumThreads"],
)
COALESCED_LOADS_ZERO: Final = Crash(
    "coalesced-loads-zero",
    rule="NumLoadsCoalescedA/B cannot be 0.",
    message="NumLoadsCoalesced@ is 0",
    help="set NumLoadsCoalesced@ to 1 to let the build choose",
    keys=["NumLoadsCoalesced@"],
)
COALESCED_LOADS_SPLIT_LOADS: Final = Reject(
    "coalesced-loads-split-loads",
    rule="NumLoadsCoalescedA/B must divide NumLoadsA/B, the number of global loads that a thread does.",
    message="NumLoadsCoalesced@ {NumLoadsCoalesced@} does not divide a thread's {NumLoads@} loads of @",
    help="use a divisor of {NumLoads@}, or 1 to let the build choose",
    keys=["NumLoadsCoalesced@", "GlobalReadVectorWidth@", "DepthU", "MacroTile#", "NumThreads"],
)
COALESCED_LOADS_SPLIT_ROW: Final = Reject(
    "coalesced-loads-split-row",
    rule="NumLoadsCoalescedA/B must divide the tile's contiguous side, counted in vectors of GlobalReadVectorWidthA/B.",
    message="NumLoadsCoalesced@ {NumLoadsCoalesced@} does not divide the {vectors} vectors in a row of @",
    help="use a divisor of {vectors}, or 1 to let the build choose",
    keys=["NumLoadsCoalesced@", "GlobalReadVectorWidth@", "DepthU", "MacroTile#"],
)
PERPENDICULAR_LOADS_SPLIT_ROWS: Final = Reject(
    "perpendicular-loads-split-rows",
    rule="NumLoadsA/B divided by NumLoadsCoalescedA/B must divide the tile's strided side.",
    message="NumLoadsCoalesced@ {NumLoadsCoalesced@} leaves {across} loads across the {rows} rows of @, which "
    "does not come out even",
    help="change NumLoadsCoalesced@, or set it to 1 to let the build choose",
    keys=["NumLoadsCoalesced@", "GlobalReadVectorWidth@", "DepthU", "MacroTile#", "WaveSeparateGlobalRead@"],
)


def _load_grid(s: State, x: Tensor, vectors: int, rows: int) -> tuple[Number, Number]:
    """A thread's loads along and across. NumLoadsCoalesced 1 asks for the fewest along, and -1 for the most."""
    loads, along = x.NumLoads, x.NumLoadsCoalesced
    if along == 1:
        least = _register_loads(s, x) if x.is_matrix and x.DirectToVgpr else 1
        for along in _fitting_counts(loads, vectors, rows):
            if along >= least:
                return along, loads // along
        raise NO_NARROW_LOAD_GRID(x, vectors=vectors, rows=rows, least=least)
    if along == -1:
        if counts := _fitting_counts(loads, vectors, rows):
            return counts[-1], loads // counts[-1]
        raise NO_WIDE_LOAD_GRID(x, vectors=vectors, rows=rows)
    if along > loads:
        raise COALESCED_LOADS_EXCEED_LOADS(x)
    if along == 0:
        raise COALESCED_LOADS_ZERO(x)
    across = loads // along
    if loads % along:
        raise COALESCED_LOADS_SPLIT_LOADS(x)
    if vectors % along:
        raise COALESCED_LOADS_SPLIT_ROW(x, vectors=vectors)
    if rows % across:
        raise PERPENDICULAR_LOADS_SPLIT_ROWS(x, rows=rows, across=across)
    return along, across


@lru_cache(maxsize=4096)
def _fitting_counts(loads: int, vectors: int, rows: int) -> tuple[int, ...]:
    """Every number of loads along a row that gives a grid dividing the tile, in ascending order."""
    if loads <= 0:
        return ()
    shorter_side = min(int(n) for n in (isqrt(int(loads)), vectors, rows) if n > 0)
    small = [n for n in range(1, shorter_side + 1) if loads % n == 0]
    divisors = sorted({*small, *(int(loads) // n for n in small)})
    return tuple(n for n in divisors if vectors % n == 0 and rows % (loads // n) == 0)


def register_load_depth(s: State, x: Tensor) -> int:
    """How much of K one round of loads into registers covers."""
    return s.MatrixInstK * x.GlobalReadVectorWidth * s.LocalSplitU // s.MIInputPerThread


DIRECT_TO_VGPR_LOAD_COVERS_NOTHING: Final = Crash(
    "direct-to-vgpr-load-covers-nothing",
    rule="With DirectToVgprA/B, GlobalReadVectorWidthA/B must be wide enough for one load to cover at least one "
    "element of K.",
    message="at a global read width of {GlobalReadVectorWidth@}, the loads of @ cover none of K when an "
    "instruction takes {MIInputPerThread} from each lane",
    help="raise GlobalReadVectorWidth@",
    keys=["GlobalReadVectorWidth@", "DirectToVgpr@", "MIInputPerThread", "MatrixInstK"],
)


def _register_loads(s: State, x: Tensor) -> int:
    """The loads along the contiguous side that a lane needs to fetch its own inputs."""
    if x.tlu and not x.enableGLTr:
        needed, covered = x.MIWaveTile, x.GlobalReadVectorWidth
    else:
        needed, covered = x.DepthU, register_load_depth(s, x)
    if covered == 0:
        raise DIRECT_TO_VGPR_LOAD_COVERS_NOTHING(x)
    return ceil(needed / covered)


PACKED_LOADS_UNEVEN_OVER_WAVES: Final = Reject(
    "packed-loads-uneven-over-waves",
    rule="With DirectToLds, an operand's macro tile times DepthU must divide evenly among the waves, in loads of "
    "WavefrontSize times GlobalReadVectorWidthA/B elements.",
    message="the tile of @ is {loads} loads of a whole wave, which {NumWaves} waves cannot share evenly",
    help="change GlobalReadVectorWidth@ or DepthU",
    keys=["GlobalReadVectorWidth@", "DepthU", "MacroTile#", "NumThreads", "DirectToLds"],
)


def _packed_loads(s: State, x: Tensor) -> int:
    """A packed direct-to-LDS tile is one long row, which the waves load in turn."""
    wave_loads = x.MacroTile * x.DepthU // (x.GlobalReadVectorWidth * s.WavefrontSize)
    if wave_loads % s.NumWaves:
        raise PACKED_LOADS_UNEVEN_OVER_WAVES(x, loads=wave_loads)
    return wave_loads // s.NumWaves


def load_vectors(s: State, p: Problem, gpu: Gpu) -> None:
    """A round of loads is also counted in vectors."""
    for x in loaded_tensors(s, p):
        width = x.GlobalReadVectorWidth
        if width == 0:
            raise GLOBAL_READ_WIDTH_ZERO(x)
        x.LVC = ceil(x.LSC / width)
        x.LVP = ceil(x.LSP / width)


def loaded_tensors(s: State, p: Problem) -> list[Tensor]:
    """A, B, their scales, and any metadata that goes through LDS."""
    loaded = [s.a, s.b, *s.scales]
    if p.sparse and not s.DirectToVgprSparseMetadata:
        loaded.append(s.metadata)
    return loaded


def whole_loads(s: State, p: Problem, gpu: Gpu) -> None:
    """No load overhangs the edge of a matrix whose size is promised to be a multiple of the load's width."""
    for x in s.ab:
        x.GuaranteeNoPartial = not x.tlu or x.AssertFreeElementMultiple % x.GlobalReadVectorWidth == 0
    s.metadata.GuaranteeNoPartial = not p.sparse
