"""GlobalReadVectorWidth: how many elements a lane loads from global memory at once."""

from typing import Final

from ...schema.gpus import Gpu
from ..model import Crash, Problem, Reject, State, Tensor, derives, overrides

LOAD_BYTES: Final = 16  # buffer_load_dwordx4
TRANSPOSED_ELEMENTS: Final = 8  # what a lane gets from one transposing load
_SIX_BIT_WIDTH: Final = 32
_MAX_LOAD_BYTES: Final = 24  # 32 six-bit elements
_MAX_VECTOR_BYTES: Final = 16
_SKINNY: Final = -2  # asks for single elements, on a tile that is one instruction wide

overrides(
    "GlobalReadVectorWidth@",
    "TDMInst",
    "VectorWidth@",
    "SourceSwap",
    "LocalReadVectorWidth@",
    "AssertFree#ElementMultiple",
)


def global_read_widths(s: State, p: Problem, gpu: Gpu) -> None:
    """An automatic width is the widest that shares the tile evenly among the threads."""
    if s.EnableMatrixInstruction:
        for x in s.ab:
            width = x.GlobalReadVectorWidth
            if width < 0:
                x.auto_global_read = True
                if width == -1:
                    x.GlobalReadVectorWidth = _automatic_width(s, x)
                elif width == _SKINNY:
                    x.GlobalReadVectorWidth = _skinny_width(s, x)
    elif s.UseDotInstruction:
        for x in s.ab:
            _dot2_width(s, x)


SWIZZLE_SUB_BYTE_TYPE: Final = Crash(
    "swizzle-sub-byte-type",
    rule="SwizzleTensorA/B needs a DataTypeA/B of at least 8 bits.",
    message="@ is swizzled, but an element of {DataType@} is less than a byte",
    help="clear SwizzleTensor@",
    keys=["SwizzleTensor@", "DataType@"],
)


def _automatic_width(s: State, x: Tensor) -> int:
    if x.swizzled:  # any other swizzled operand has its width by now
        raise SWIZZLE_SUB_BYTE_TYPE(x)
    if x.data_type.is_6bit_float:
        return _SIX_BIT_WIDTH
    if x.enableGLTr:
        return TRANSPOSED_ELEMENTS
    limit = int(LOAD_BYTES // x.data_type.bytes)
    if x.UnrollMajorLDS:  # padding avoids bank conflicts only if LDS is written no wider than it is read
        limit = min(limit, int(x.LocalReadVectorWidth))
    share = x.MacroTile * x.DepthU // s.NumThreads
    width = 1
    while width * 2 <= limit and share % (width * 2) == 0:
        width *= 2
    return width


SKINNY_READ_ON_WIDE_TILE: Final = Reject(
    "skinny-read-on-wide-tile",
    rule="GlobalReadVectorWidthA/B -2 needs a tile-major operand whose macro tile is one matrix instruction wide.",
    message="GlobalReadVectorWidth@ is -2, but @ is K-major or its tile of {MacroTile#} is more than one "
    "instruction wide",
    help="set GlobalReadVectorWidth@ to -1 or to a width",
    keys=["GlobalReadVectorWidth@", "MIWaveTile", "MIWaveGroup", "MIBlock", "Transpose@"],
)


def _skinny_width(s: State, x: Tensor) -> int:
    if not (x.tlu and s.instruction_blocks(x) == s.MIWaveTile[x.side] == s.MIWaveGroup[x.side] == 1):
        raise SKINNY_READ_ON_WIDE_TILE(x)
    return 1


GLOBAL_READ_WIDTH_ZERO: Final = Crash(
    "global-read-width-zero",
    rule="GlobalReadVectorWidthA/B must come to at least 1.",
    message="the global read width of @ comes to 0",
    help="set GlobalReadVectorWidth@ to a positive width",
    keys=["GlobalReadVectorWidth@"],
)
DOT2_GLOBAL_READ_WIDTH: Final = Reject(
    "dot2-global-read-width",
    rule="In a dot2 kernel, GlobalReadVectorWidthA/B must divide both the tile's contiguous side and the number of "
    "elements that a thread loads.",
    message="GlobalReadVectorWidth@ {GlobalReadVectorWidth@} does not divide both a row of {contiguous} elements "
    "and a thread's share of {share}",
    help="lower GlobalReadVectorWidth@, or set it to -1",
    keys=["GlobalReadVectorWidth@", "DepthU", "MacroTile#", "NumThreads"],
)


overrides("AssertFree#ElementMultiple", "GlobalReadVectorWidth@")


def _dot2_width(s: State, x: Tensor) -> None:
    contiguous = x.MacroTile if x.tlu else s.DepthU
    share = x.MacroTile * s.DepthU // s.NumThreads
    if x.GlobalReadVectorWidth == -1:
        x.GlobalReadVectorWidth = next(n for n in (8, 4, 2, 1) if contiguous % n == share % n == 0)
    width = x.GlobalReadVectorWidth
    if width == 0:
        raise GLOBAL_READ_WIDTH_ZERO(x)
    if contiguous % width or share % width:
        raise DOT2_GLOBAL_READ_WIDTH(x, contiguous=contiguous, share=share)
    if x.tlu:  # a dot2 kernel cannot shift a load back from the edge of the matrix
        x.AssertFreeElementMultiple = max(x.AssertFreeElementMultiple, width)


derives("GlobalReadVectorWidthMXS@", "DepthU", "MacroTile#", "NumThreads", "MXBlock@")


def scale_read_widths(s: State, p: Problem, gpu: Gpu) -> None:
    """A thread loads its share of the MX scales at once, as far as they are contiguous."""
    if p.has_mx and s.EnableMatrixInstruction:
        for x in s.scales:
            tile, depth = x.MacroTile, x.DepthU
            share = max(tile * depth // s.NumThreads, 1)
            x.GlobalReadVectorWidth = min(share, tile if x.tlu else depth, LOAD_BYTES)


def swappable_read_widths(s: State, p: Problem, gpu: Gpu) -> None:
    """When the loads of A and B trade places in the loop, automatic widths follow the narrower."""
    if s.UnrollLoopSwapGlobalReadOrder == 1:
        narrower = min(s.a.GlobalReadVectorWidth, s.b.GlobalReadVectorWidth)
        for x in s.ab:
            if x.auto_global_read:
                x.GlobalReadVectorWidth = narrower


VECTOR_TOO_WIDE: Final = Reject(
    "vector-too-wide",
    rule="VectorWidthA/B may come to at most 16 bytes.",
    message="VectorWidth@ {VectorWidth@} of {MacDataType@} is {size} bytes, over the limit of {limit}",
    help="lower VectorWidth@",
    keys=["VectorWidth@", "MacDataType@"],
)
GLOBAL_READ_TOO_WIDE: Final = Reject(
    "global-read-too-wide",
    rule="GlobalReadVectorWidthA/B may come to at most 24 bytes.",
    message="GlobalReadVectorWidth@ {GlobalReadVectorWidth@} of {DataType@} is {size} bytes, over the limit of {limit}",
    help="lower GlobalReadVectorWidth@",
    keys=["GlobalReadVectorWidth@", "DataType@"],
)


def vector_sizes(s: State, p: Problem, gpu: Gpu) -> None:
    """A vector of the tile takes at most 16 bytes, and a global load at most 24."""
    for x in s.ab:
        if (size := x.VectorWidth * x.mac_type.bytes) > _MAX_VECTOR_BYTES:
            raise VECTOR_TOO_WIDE(x, size=int(size), limit=_MAX_VECTOR_BYTES)
    for x in s.ab:
        if (size := x.GlobalReadVectorWidth * x.data_type.bytes) > _MAX_LOAD_BYTES:
            raise GLOBAL_READ_TOO_WIDE(x, size=int(size), limit=_MAX_LOAD_BYTES)
