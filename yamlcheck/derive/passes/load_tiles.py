"""How a thread's loads are arranged over a tile: so many along the contiguous side, so many across it.

LSC and LSP are the elements that one round of loads covers in those directions; LVC and LVP are the same in vectors.
"""

from functools import lru_cache
from math import ceil, isqrt

from ...schema.gpus import Gpu
from ..operands import Operand
from ..problem import Problem
from ..state import Crashed, Rejected, State
from .load_counts import LOAD_WIDTHS, METADATA_WIDTH_LIMIT, is_being_tuned, share_loads, tile_extents


def load_tiles(s: State, p: Problem, gpu: Gpu) -> None:
    """The loads of A, B and their MX scales form grids that divide their tiles."""
    for x in p.ab:
        _arrange_loads(s, x)
        if x.scales and not s["UseSubtileImpl"]:
            _arrange_loads(s, x.scales)


def metadata_load_tile(s: State, p: Problem, gpu: Gpu) -> None:
    """A thread loads the metadata for all its rows of the sparse operand at once, where it can."""
    if not p.sparse or s["DirectToVgprSparseMetadata"]:
        return
    x = p.metadata
    s[x.NumLoadsCoalesced] = 1
    width = s[x.GlobalReadVectorWidth]
    if width == 0:
        raise Crashed("global-read-width-zero", x)
    if not is_being_tuned(s):
        for key in (x.LSC, x.LSP):
            if key not in s:
                raise Crashed("metadata-loads-not-stored", missing=key)
        return
    s[x.LoadExtents] = contiguous, strided = tile_extents(s, x)
    if width < METADATA_WIDTH_LIMIT:
        merged = min(width * s[p.sparse_operand.NumLoadsPerpendicular], s[x.DepthU], METADATA_WIDTH_LIMIT)
        share_loads(s, x, contiguous * strided, merged)
        if merged not in LOAD_WIDTHS and not s["UseSubtileImpl"]:
            share_loads(s, x, contiguous * strided, width)
    _arrange_loads(s, x)


def _arrange_loads(s: State, x: Operand) -> None:
    contiguous, strided = s[x.LoadExtents]
    vectors = contiguous // s[x.GlobalReadVectorWidth]
    per_wave = s[x.WaveSeparateGlobalRead]
    if per_wave:
        strided = ceil(strided / s["NumWaves"])
    if x.is_matrix and s[x.enableGLTr]:
        across, along = _load_grid(s, x, strided, vectors)
    else:
        along, across = _load_grid(s, x, vectors, strided)
    if s[x.UseGeneralizedNLCOne]:
        along, across = 1, _packed_loads(s, x)
        s[x.NumTotalPackedLoads] = across
    else:
        s[x.NumTotalPackedLoads] = -1
    s[x.NumLoadsCoalesced], s[x.NumLoadsPerpendicular] = along, across

    if x.tlu:
        s[x.LSC], rows = s[x.MacroTile] // along, ceil(s[x.DepthU] / across)
    else:
        s[x.LSC], rows = ceil(s[x.DepthU] / along), s[x.MacroTile] // across
    if per_wave == 1:
        rows = ceil(rows / s["NumWaves"])
    elif per_wave == 2:
        rows = s["NumWaves"]
    s[x.LSP] = rows


def _load_grid(s: State, x: Operand, vectors: int, rows: int) -> tuple[int, int]:
    """A thread's loads along and across. NumLoadsCoalesced 1 asks for the fewest along, and -1 for the most."""
    loads, along = s[x.NumLoads], s[x.NumLoadsCoalesced]
    if along == 1:
        least = _register_loads(s, x) if x.is_matrix and s[x.DirectToVgpr] else 1
        for along in _fitting_counts(loads, vectors, rows):
            if along >= least:
                return along, loads // along
        raise Rejected("no-narrow-load-grid", x, vectors=vectors, rows=rows, least=least)
    if along == -1:
        if counts := _fitting_counts(loads, vectors, rows):
            return counts[-1], loads // counts[-1]
        raise Rejected("no-wide-load-grid", x, vectors=vectors, rows=rows)
    if along > loads:
        raise Rejected("coalesced-loads-exceed-loads", x)
    if along == 0:
        raise Crashed("coalesced-loads-zero", x)
    across, spare = divmod(loads, along)
    if spare:
        raise Rejected("coalesced-loads-split-loads", x)
    if vectors % along:
        raise Rejected("coalesced-loads-split-row", x, vectors=vectors)
    if rows % across:
        raise Rejected("perpendicular-loads-split-rows", x, rows=rows, across=across)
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


def register_load_depth(s: State, x: Operand) -> int:
    """How much of K one round of loads into registers covers."""
    depth: int = s["MatrixInstK"] * s[x.GlobalReadVectorWidth] * s["LocalSplitU"] // s["MIInputPerThread"]
    return depth


def _register_loads(s: State, x: Operand) -> int:
    """The loads along the contiguous side that a lane needs to fetch its own inputs."""
    if x.tlu and not s[x.enableGLTr]:
        needed, covered = s[x.MIWaveTile], s[x.GlobalReadVectorWidth]
    else:
        needed, covered = s[x.DepthU], register_load_depth(s, x)
    if covered == 0:
        raise Crashed("direct-to-vgpr-load-covers-nothing", x)
    loads: int = ceil(needed / covered)
    return loads


def _packed_loads(s: State, x: Operand) -> int:
    """A packed direct-to-LDS tile is one long row, which the waves load in turn."""
    wave_loads = s[x.MacroTile] * s[x.DepthU] // (s[x.GlobalReadVectorWidth] * s["WavefrontSize"])
    if wave_loads % s["NumWaves"]:
        raise Rejected("packed-loads-uneven-over-waves", x, loads=wave_loads)
    loads: int = wave_loads // s["NumWaves"]
    return loads


def load_vectors(s: State, p: Problem, gpu: Gpu) -> None:
    """A round of loads is also counted in vectors."""
    metadata = p.metadata if p.sparse and not s["DirectToVgprSparseMetadata"] else None
    for x in (p.a, p.b, p.a.scales, p.b.scales, metadata):
        if x:
            width = s[x.GlobalReadVectorWidth]
            if width == 0:
                raise Crashed("global-read-width-zero", x)
            s[x.LVC] = ceil(s[x.LSC] / width)
            s[x.LVP] = ceil(s[x.LSP] / width)


def whole_loads(s: State, p: Problem, gpu: Gpu) -> None:
    """No load overhangs the edge of a matrix whose size is promised to be a multiple of the load's width."""
    for x in p.ab:
        s[x.GuaranteeNoPartial] = not x.tlu or s[x.AssertFreeElementMultiple] % s[x.GlobalReadVectorWidth] == 0
    s["GuaranteeNoPartialMetadata"] = not p.sparse
