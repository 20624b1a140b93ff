"""NumLoads: the threads of a workgroup load each tile together, and all do the same amount."""

import math
from typing import Final

from ...schema.gpus import Gpu
from ..model import ABSENT, Crash, Number, Problem, Reject, State, Tensor, derives, is_stored, overrides
from .widths import GLOBAL_READ_WIDTH_ZERO

LOAD_WIDTHS: Final = (1, 2, 4, 8, 16, 32)
METADATA_WIDTH_LIMIT: Final = 16
ELEMENTS_PER_METADATA_BYTE: Final = 4


def is_being_tuned(s: State) -> bool:
    """A build works out the metadata loads only for a solution without an index; others bring their own."""
    return s.SolutionIndex is ABSENT or s.SolutionIndex == -1


LOADS_UNEVEN_OVER_THREADS: Final = Reject(
    "loads-uneven-over-threads",
    rule="An operand's macro tile times DepthU, divided by GlobalReadVectorWidthA/B, must be a multiple of "
    "NumThreads, so that every thread does the same number of loads.",
    message="the {elements} elements of @ make {vectors} loads of {width}, which {NumThreads} threads cannot "
    "share evenly",
    help="lower the global read width, or change DepthU, so that the loads are a multiple of {NumThreads}",
    keys=["GlobalReadVectorWidth@", "DepthU", "MacroTile#", "NumThreads"],
)


def share_loads(s: State, x: Tensor, elements: int, width: Number) -> None:
    """Deal out `elements` to the threads in vectors of `width`."""
    if width not in LOAD_WIDTHS:
        if width == 0:
            raise GLOBAL_READ_WIDTH_ZERO(x)
        if not s.UseSubtileImpl and s.odd_load is None:
            s.odd_load = x, int(width)  # a build objects only after some other checks
    if s.TDMInst == 3 and x is not s.metadata:
        x.GlobalReadVectorWidth = _tdm_width(x)
        x.NumLoads = x.NumLoadsCoalesced = x.NumLoadsPerpendicular = 1
        return
    vectors = elements // width
    if vectors % s.NumThreads:
        raise LOADS_UNEVEN_OVER_THREADS(x, elements=elements, width=width, vectors=vectors)
    x.GlobalReadVectorWidth = width
    x.NumLoads = vectors // s.NumThreads


def _tdm_width(x: Tensor) -> int:
    """TDM moves a tile in one go, so the width is only the least that makes whole bytes of data and metadata."""
    if not x.is_matrix:
        return 1
    if x.data_type.is_float4:
        return 2
    return 4 if x.data_type.is_6bit_float or x.sparse else 1


def tile_extents(x: Tensor, copies: Number = 1) -> tuple[int, int]:
    """The contiguous and the strided side of a tile in global memory."""
    tile, depth = x.MacroTile * copies, int(x.DepthU)
    return (tile, depth) if x.tlu else (depth, tile)


GLOBAL_READ_WIDER_THAN_TILE: Final = Reject(
    "global-read-wider-than-tile",
    rule="GlobalReadVectorWidthA/B may not exceed the tile's contiguous side, which is DepthU for a K-major operand "
    "and otherwise the macro tile.",
    message="GlobalReadVectorWidth@ is {GlobalReadVectorWidth@}, but only {contiguous} elements of the tile of @ "
    "are contiguous",
    help="lower GlobalReadVectorWidth@",
    keys=["GlobalReadVectorWidth@", "DepthU", "MacroTile#", "Transpose@", "DirectToVgpr@"],
)


derives("NumLoads@", "GlobalReadVectorWidth@", "DepthU", "MacroTile#", "NumThreads")


def load_counts(s: State, p: Problem, gpu: Gpu) -> None:
    """A tile, and its MX scales, is a whole number of loads for every thread."""
    for x in s.ab:
        # Without LDS to share through, each wave along the other side loads a copy of its own.
        copies = s.MIWaveGroup[1 - x.side] if x.DirectToVgpr else 1
        x.load_extents = contiguous, strided = tile_extents(x, copies)
        width = x.GlobalReadVectorWidth
        if width > contiguous:
            raise GLOBAL_READ_WIDER_THAN_TILE(x, contiguous=contiguous)
        share_loads(s, x, contiguous * strided, width)
        if x.tlu and s.EnableMatrixInstruction and not x.UseGeneralizedNLCOne:
            width = x.GlobalReadVectorWidth
            if x.AssertFreeElementMultiple % width and width > (limit := _shiftable_width(s, p, x)):
                share_loads(s, x, contiguous * strided, limit)
        if x.scales and not s.UseSubtileImpl:
            _scale_load_count(s, x.scales)


def _scale_load_count(s: State, x: Tensor) -> None:
    copies = s.MIWaveGroup[1] if x.DirectToVgpr else 1  # upstream takes the waves along N for B's scales too
    x.load_extents = contiguous, strided = tile_extents(x, copies)
    share_loads(s, x, contiguous * strided, x.GlobalReadVectorWidth)


def _adjacent_results(s: State, p: Problem, x: Tensor, vector_width: Number) -> int:
    """How many neighbouring results along an operand's side one wave holds."""
    across_lanes = s.a if s.SourceSwap else s.b
    lanes = int(s.instruction_size(across_lanes))
    if lanes == 4:
        lanes *= s.instruction_blocks(across_lanes)
    if x is across_lanes:
        return lanes * vector_width
    return s.MIOutputVectorWidth * (s.WavefrontSize // lanes)


def _shiftable_width(s: State, p: Problem, x: Tensor) -> int:
    """A load that overhangs the matrix is shifted back, which can be undone only within one wave's results."""
    limit = _adjacent_results(s, p, x, x.VectorWidth)
    return max(limit, 4) if x.mac_type.bytes == 1 else limit


SPARSE_READ_SPLITS_METADATA: Final = Reject(
    "sparse-read-splits-metadata",
    rule="The sparse operand's GlobalReadVectorWidthA/B must be a multiple of 4, unless DirectToVgprSparseMetadata is "
    "on.",
    message="the global read width of the sparse @ comes to {GlobalReadVectorWidth@}, and a byte of metadata "
    "describes 4 elements",
    help="make GlobalReadVectorWidth@ a multiple of 4",
    keys=["GlobalReadVectorWidth@", "Sparse", "DirectToVgprSparseMetadata", "AssertFree#ElementMultiple"],
)
METADATA_LOADS_NOT_STORED: Final = Crash(
    "metadata-loads-not-stored",
    rule="A sparse solution with a SolutionIndex must store GlobalReadVectorWidthMetadata, LSCMetadata and "
    "LSPMetadata, unless DirectToVgprSparseMetadata is on.",
    message="{missing} is not stored, and a build works it out only while tuning",
    help="copy {missing} from the tuning run's output",
    keys=["SolutionIndex", "Sparse", "DirectToVgprSparseMetadata"],
)


overrides("GlobalReadVectorWidthMetadata", "GlobalReadVectorWidthA", "GlobalReadVectorWidthB")


def metadata_load_count(s: State, p: Problem, gpu: Gpu) -> None:
    """Each load of the sparse operand comes with whole bytes of metadata."""
    if not p.sparse or s.DirectToVgprSparseMetadata:
        return
    x, metadata = s.sparse_operand, s.metadata
    width = x.GlobalReadVectorWidth // ELEMENTS_PER_METADATA_BYTE
    if x.GlobalReadVectorWidth % ELEMENTS_PER_METADATA_BYTE:
        raise SPARSE_READ_SPLITS_METADATA(x)
    if not is_being_tuned(s):
        if not is_stored(metadata.GlobalReadVectorWidth):
            raise METADATA_LOADS_NOT_STORED(missing="GlobalReadVectorWidthMetadata")
        return
    elements = metadata.MacroTile * metadata.DepthU
    share_loads(s, metadata, elements, width)
    if metadata.tlu and x.AssertFreeElementMultiple % x.GlobalReadVectorWidth:
        limit = _adjacent_results(s, p, s.a, math.ceil(x.VectorWidth / ELEMENTS_PER_METADATA_BYTE))
        if width > limit:
            share_loads(s, metadata, elements, limit)


ECC_SINGLE_HALF_LOAD: Final = Reject(
    "ecc-single-half-load",
    rule="On a GPU with ECC, a 16-bit kernel without HighPrecisionAccumulate needs a GlobalReadVectorWidthA/B of at "
    "least 2.",
    message="@ is loaded one 16-bit element at a time, which on {gpu} needs HighPrecisionAccumulate",
    help="raise GlobalReadVectorWidth@ to 2 or more",
    keys=["GlobalReadVectorWidth@", "HighPrecisionAccumulate", "DataType"],
)


def ecc_half_loads(s: State, p: Problem, gpu: Gpu) -> None:
    """With ECC a load clears the rest of its register, which a kernel that accumulates in 16 bits cannot bear."""
    if p.high_precision_accumulate or p.data_type.bytes != 2 or not gpu.caps["HasEccHalf"]:
        return
    if s.odd_load is not None or s.KernelLanguage != "Assembly" or s.a.data_type.is_single or s.b.data_type.is_single:
        return
    for x in s.ab:
        if x.GlobalReadVectorWidth == 1:
            raise ECC_SINGLE_HALF_LOAD(x)


REGISTER_METADATA_VECTOR_WIDTH: Final = Reject(
    "register-metadata-vector-width",
    rule="DirectToVgprSparseMetadata needs VectorWidthA and VectorWidthB to be 1.",
    message="VectorWidth@ is {VectorWidth@} with DirectToVgprSparseMetadata on",
    help="set VectorWidthA and VectorWidthB to 1, or clear DirectToVgprSparseMetadata",
    keys=["VectorWidth@", "DirectToVgprSparseMetadata"],
)


def register_metadata_vectors(s: State, p: Problem, gpu: Gpu) -> None:
    """Metadata that is loaded straight into registers serves single elements only."""
    if p.sparse and s.DirectToVgprSparseMetadata:
        for x in s.ab:
            if x.VectorWidth > 1:
                raise REGISTER_METADATA_VECTOR_WIDTH(x)


NO_LOAD_OF_THIS_WIDTH: Final = Reject(
    "no-load-of-this-width",
    rule="GlobalReadVectorWidthA/B must come to 1, 2, 4, 8, 16 or 32.",
    message="the global read width of @ comes to {width}, and there is no such load",
    help="use a power of two up to 32; only matrix and dot2 kernels resolve -1",
    keys=["GlobalReadVectorWidth@", "DepthU", "MacroTile#", "EnableMatrixInstruction"],
)
LOAD_DEEPER_THAN_TILE: Final = Reject(
    "load-deeper-than-tile",
    rule="For a K-major operand, GlobalReadVectorWidthA/B may not exceed the operand's share of DepthU.",
    message="@ is loaded {GlobalReadVectorWidth@} elements at a time, but its tile is only {_DepthU@} deep",
    help="raise DepthU",
    keys=["DepthU", "GlobalReadVectorWidth@"],
)


def loadable_widths(s: State, p: Problem, gpu: Gpu) -> None:
    """A load is 1 to 32 elements, a power of two, and no deeper than its tile."""
    if s.odd_load is not None:
        x, width = s.odd_load
        raise NO_LOAD_OF_THIS_WIDTH(x, width=width)
    for x in (*s.ab, s.metadata) if p.sparse and not s.DirectToVgprSparseMetadata else s.ab:
        if not x.tlu and x.DepthU < x.GlobalReadVectorWidth:
            raise LOAD_DEEPER_THAN_TILE(x)
