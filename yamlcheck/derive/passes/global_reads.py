"""GlobalReadVectorWidth: how many elements a lane loads from global memory at once."""

from ...schema.gpus import Gpu
from ..operands import Operand
from ..problem import Problem
from ..state import Crashed, Rejected, State

LOAD_BYTES = 16  # buffer_load_dwordx4
TRANSPOSING_LOAD_WIDTH = 8
_SIX_BIT_WIDTH = 32
_MAX_LOAD_BYTES = 24  # 32 six-bit elements
_MAX_VECTOR_BYTES = 16
_SKINNY = -2  # asks for single elements, on a tile that is one instruction wide


def check_wave_separate_read(s: State, x: Operand) -> None:
    """When each wave loads its own part of a tile, the waves share the strided side evenly."""
    if not s[x.WaveSeparateGlobalRead]:
        return
    if x.tlu:
        if s[x.DepthU] > 0 and s[x.DepthU] % s["NumWaves"]:
            raise Rejected("wave-separate-read-depth", x)
    elif s[x.MacroTile] % s["NumWaves"]:
        raise Rejected("wave-separate-read-tile", x)


def wave_separate_reads(s: State, p: Problem, gpu: Gpu) -> None:
    """WaveSeparateGlobalRead must suit A, B and any metadata that goes through LDS."""
    if s["WaveSeparateGlobalReadA"] or s["WaveSeparateGlobalReadB"]:
        for x in p.ab:
            check_wave_separate_read(s, x)
    if p.sparse and not s["DirectToVgprSparseMetadata"]:
        check_wave_separate_read(s, p.metadata)


def global_read_widths(s: State, p: Problem, gpu: Gpu) -> None:
    """An automatic width is the widest that shares the tile evenly among the threads."""
    if s["EnableMatrixInstruction"]:
        for x in p.ab:
            width = s[x.GlobalReadVectorWidth]
            if width < 0:
                s[x.AutoGlobalRead] = True
                if width == -1:
                    s[x.GlobalReadVectorWidth] = _automatic_width(s, x)
                elif width == _SKINNY:
                    s[x.GlobalReadVectorWidth] = _skinny_width(s, x)
    elif s["UseDotInstruction"]:
        for x in p.ab:
            _dot2_width(s, x)


def _automatic_width(s: State, x: Operand) -> int:
    if x.swizzled:  # any other swizzled operand has its width by now
        raise Crashed("swizzle-sub-byte-type", x)
    if x.data_type.is_6bit_float:
        return _SIX_BIT_WIDTH
    if s[x.enableGLTr]:
        return TRANSPOSING_LOAD_WIDTH
    limit = LOAD_BYTES // x.data_type.bytes
    if s[x.UnrollMajorLDS]:  # padding avoids bank conflicts only if LDS is written no wider than it is read
        limit = min(limit, s[x.LocalReadVectorWidth])
    share = s[x.MacroTile] * s[x.DepthU] // s["NumThreads"]
    width = 1
    while width * 2 <= limit and share % (width * 2) == 0:
        width *= 2
    return width


def _skinny_width(s: State, x: Operand) -> int:
    if not (x.tlu and s[x.MatrixInstBlocks] == s["MIWaveTile"][x.side] == s["MIWaveGroup"][x.side] == 1):
        raise Rejected("skinny-read-on-wide-tile", x)
    return 1


def _dot2_width(s: State, x: Operand) -> None:
    contiguous = s[x.MacroTile] if x.tlu else s["DepthU"]
    share = s[x.MacroTile] * s["DepthU"] // s["NumThreads"]
    if s[x.GlobalReadVectorWidth] == -1:
        s[x.GlobalReadVectorWidth] = next(n for n in (8, 4, 2, 1) if contiguous % n == share % n == 0)
    width = s[x.GlobalReadVectorWidth]
    if width == 0:
        raise Crashed("global-read-width-zero", x)
    if contiguous % width or share % width:
        raise Rejected("dot2-global-read-width", x, contiguous=contiguous, share=share)
    if x.tlu:  # a dot2 kernel cannot shift a load back from the edge of the matrix
        s[x.AssertFreeElementMultiple] = max(s[x.AssertFreeElementMultiple], width)


def scale_read_widths(s: State, p: Problem, gpu: Gpu) -> None:
    """A thread loads its share of the MX scales at once, as far as they are contiguous."""
    if p.has_mx and s["EnableMatrixInstruction"]:
        for x in (p.a.scales, p.b.scales):
            if x:
                tile, depth = s[x.MacroTile], s[x.DepthU]
                share = max(tile * depth // s["NumThreads"], 1)
                s[x.GlobalReadVectorWidth] = min(share, tile if x.tlu else depth, LOAD_BYTES)


def swappable_read_widths(s: State, p: Problem, gpu: Gpu) -> None:
    """When the loads of A and B trade places in the loop, automatic widths follow the narrower."""
    if s["UnrollLoopSwapGlobalReadOrder"] == 1:
        narrower = min(s["GlobalReadVectorWidthA"], s["GlobalReadVectorWidthB"])
        for x in p.ab:
            if x.AutoGlobalRead in s:
                s[x.GlobalReadVectorWidth] = narrower


def vector_sizes(s: State, p: Problem, gpu: Gpu) -> None:
    """A vector of the tile takes at most 16 bytes, and a global load at most 24."""
    for x in p.ab:
        if (size := s[x.VectorWidth] * x.mac_type.bytes) > _MAX_VECTOR_BYTES:
            raise Rejected("vector-too-wide", x, size=int(size), limit=_MAX_VECTOR_BYTES)
    for x in p.ab:
        if (size := s[x.GlobalReadVectorWidth] * x.data_type.bytes) > _MAX_LOAD_BYTES:
            raise Rejected("global-read-too-wide", x, size=int(size), limit=_MAX_LOAD_BYTES)
