"""NumLoads: the threads of a workgroup load each tile together, and all do the same amount."""

import math

from ...schema.gpus import Gpu
from ..operands import Operand
from ..problem import Problem
from ..state import Crashed, Rejected, State

LOAD_WIDTHS = (1, 2, 4, 8, 16, 32)
METADATA_WIDTH_LIMIT = 16
_ELEMENTS_PER_METADATA_BYTE = 4
# An (operand, width) for which there is no load instruction. A build objects only after some other checks.
_ODD_WIDTH = "~OddLoadWidth"


def is_being_tuned(s: State) -> bool:
    """A build works out the metadata loads only for a solution without an index; others bring their own."""
    return bool(s.get("SolutionIndex", -1) == -1)


def share_loads(s: State, x: Operand, elements: int, width: int) -> None:
    """Deal out `elements` to the threads in vectors of `width`."""
    if width not in LOAD_WIDTHS:
        if width == 0:
            raise Crashed("global-read-width-zero", x)
        if not s["UseSubtileImpl"]:
            s.setdefault(_ODD_WIDTH, (x, width))
    if s["TDMInst"] == 3 and x.name != "Metadata":
        s[x.GlobalReadVectorWidth] = _tdm_width(x)
        s[x.NumLoads] = s[x.NumLoadsCoalesced] = s[x.NumLoadsPerpendicular] = 1
        return
    loads, spare = divmod(elements // width, s["NumThreads"])
    if spare:
        raise Rejected("loads-uneven-over-threads", x, elements=elements, width=width, vectors=elements // width)
    s[x.GlobalReadVectorWidth] = width
    s[x.NumLoads] = loads


def _tdm_width(x: Operand) -> int:
    """TDM moves a tile in one go, so the width is only the least that makes whole bytes of data and metadata."""
    if not x.is_matrix:
        return 1
    if x.data_type.is_float4:
        return 2
    return 4 if x.data_type.is_6bit_float or x.sparse else 1


def tile_extents(s: State, x: Operand, copies: int = 1) -> tuple[int, int]:
    """The contiguous and the strided side of a tile in global memory."""
    tile, depth = s[x.MacroTile] * copies, s[x.DepthU]
    return (tile, depth) if x.tlu else (depth, tile)


def load_counts(s: State, p: Problem, gpu: Gpu) -> None:
    """A tile, and its MX scales, is a whole number of loads for every thread."""
    for x in p.ab:
        # Without LDS to share through, each wave along the other side loads a copy of its own.
        copies = s["MIWaveGroup"][1 - x.side] if s[x.DirectToVgpr] else 1
        s[x.LoadExtents] = contiguous, strided = tile_extents(s, x, copies)
        width = s[x.GlobalReadVectorWidth]
        if width > contiguous:
            raise Rejected("global-read-wider-than-tile", x, contiguous=contiguous)
        share_loads(s, x, contiguous * strided, width)
        if x.tlu and s["EnableMatrixInstruction"] and not s[x.UseGeneralizedNLCOne]:
            width = s[x.GlobalReadVectorWidth]
            if s[x.AssertFreeElementMultiple] % width and width > (limit := _shiftable_width(s, p, x)):
                share_loads(s, x, contiguous * strided, limit)
        if x.scales and not s["UseSubtileImpl"]:
            _scale_load_count(s, x.scales)


def _scale_load_count(s: State, x: Operand) -> None:
    copies = s["MIWaveGroup"][1] if s[x.DirectToVgpr] else 1  # upstream takes the waves along N for B's scales too
    s[x.LoadExtents] = contiguous, strided = tile_extents(s, x, copies)
    share_loads(s, x, contiguous * strided, s[x.GlobalReadVectorWidth])


def _adjacent_results(s: State, p: Problem, x: Operand, vector_width: int) -> int:
    """How many neighbouring results along an operand's side one wave holds."""
    across_lanes = p.a if s["SourceSwap"] else p.b
    lanes: int = s[across_lanes.MatrixInstSize]
    if lanes == 4:
        lanes *= s[across_lanes.MatrixInstBlocks]
    if x is across_lanes:
        return lanes * vector_width
    count: int = s["MIOutputVectorWidth"] * (s["WavefrontSize"] // lanes)
    return count


def _shiftable_width(s: State, p: Problem, x: Operand) -> int:
    """A load that overhangs the matrix is shifted back, which can be undone only within one wave's results."""
    limit = _adjacent_results(s, p, x, s[x.VectorWidth])
    return max(limit, 4) if x.mac_type.bytes == 1 else limit


def metadata_load_count(s: State, p: Problem, gpu: Gpu) -> None:
    """Each load of the sparse operand comes with whole bytes of metadata."""
    if not p.sparse or s["DirectToVgprSparseMetadata"]:
        return
    x, metadata = p.sparse_operand, p.metadata
    width, spare = divmod(s[x.GlobalReadVectorWidth], _ELEMENTS_PER_METADATA_BYTE)
    if spare:
        raise Rejected("sparse-read-splits-metadata", x)
    if not is_being_tuned(s):
        if metadata.GlobalReadVectorWidth not in s:
            raise Crashed("metadata-loads-not-stored", missing=metadata.GlobalReadVectorWidth)
        return
    elements = s[metadata.MacroTile] * s[metadata.DepthU]
    share_loads(s, metadata, elements, width)
    if metadata.tlu and s[x.AssertFreeElementMultiple] % s[x.GlobalReadVectorWidth]:
        limit = _adjacent_results(s, p, p.a, math.ceil(s[x.VectorWidth] / _ELEMENTS_PER_METADATA_BYTE))
        if width > limit:
            share_loads(s, metadata, elements, limit)


def ecc_half_loads(s: State, p: Problem, gpu: Gpu) -> None:
    """With ECC a load clears the rest of its register, which a kernel that accumulates in 16 bits cannot bear."""
    if p.high_precision_accumulate or p.data_type.bytes != 2 or not gpu.caps["HasEccHalf"]:
        return
    if _ODD_WIDTH in s or s["KernelLanguage"] != "Assembly" or p.a.data_type.is_single or p.b.data_type.is_single:
        return
    for x in p.ab:
        if s[x.GlobalReadVectorWidth] == 1:
            raise Rejected("ecc-single-half-load", x)


def register_metadata_vectors(s: State, p: Problem, gpu: Gpu) -> None:
    """Metadata that is loaded straight into registers serves single elements only."""
    if p.sparse and s["DirectToVgprSparseMetadata"]:
        for x in p.ab:
            if s[x.VectorWidth] > 1:
                raise Rejected("register-metadata-vector-width", x)


def loadable_widths(s: State, p: Problem, gpu: Gpu) -> None:
    """A load is 1 to 32 elements, a power of two, and no deeper than its tile."""
    if _ODD_WIDTH in s:
        x, width = s[_ODD_WIDTH]
        raise Rejected("no-load-of-this-width", x, width=width)
    for x in (*p.ab, p.metadata) if p.sparse and not s["DirectToVgprSparseMetadata"] else p.ab:
        if not x.tlu and s[x.DepthU] < s[x.GlobalReadVectorWidth]:
            raise Rejected("load-deeper-than-tile", x)
