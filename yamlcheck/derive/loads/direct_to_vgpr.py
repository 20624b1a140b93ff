"""DirectToVgpr: an operand skips LDS, so each lane must load exactly what its matrix instructions take."""

from typing import Final

from ...schema.gpus import Gpu
from ..model import Problem, Reject, State, Tensor, overrides
from .grid import register_load_depth
from .widths import TRANSPOSED_ELEMENTS

_REGISTER_BYTES: Final = 4


def _both(s: State) -> bool:
    return bool(s.a.DirectToVgpr and s.b.DirectToVgpr)


DIRECT_TO_VGPR_NEEDS_MATRIX_INSTRUCTION: Final = Reject(
    "direct-to-vgpr-needs-matrix-instruction",
    rule="DirectToVgprA/B can be used only in a matrix kernel.",
    message="DirectToVgpr@ is on in a kernel without matrix instructions",
    help="clear DirectToVgpr@",
    keys=["DirectToVgpr@", "EnableMatrixInstruction"],
)
DIRECT_TO_VGPR_NARROW_LOCAL_READ: Final = Reject(
    "direct-to-vgpr-narrow-local-read",
    rule="With DirectToVgprA/B, LocalReadVectorWidth must be at least MIInputPerThread.",
    message="DirectToVgpr@ is on with a local read width of {LocalReadVectorWidth@}, under an instruction's "
    "{MIInputPerThread}",
    help="raise the local read width of @ to {MIInputPerThread}, or clear DirectToVgpr@",
    keys=["LocalReadVectorWidth@", "LocalReadVectorWidth", "DirectToVgpr@", "MIInputPerThread"],
)
DIRECT_TO_VGPR_LOCAL_SPLIT: Final = Reject(
    "direct-to-vgpr-local-split",
    rule="With a LocalSplitU above 1, a K-major operand can use DirectToVgprA/B only with SwizzleTensorA/B.",
    message="DirectToVgpr@ is on with LocalSplitU {LocalSplitU}, and @ is K-major and not swizzled",
    help="clear DirectToVgpr@, or set the third entry of WorkGroup to 1",
    keys=["DirectToVgpr@", "LocalSplitU", "Transpose@", "SwizzleTensor@"],
)
DIRECT_TO_VGPR_BOTH_OPERANDS: Final = Reject(
    "direct-to-vgpr-both-operands",
    rule="DirectToVgprA and DirectToVgprB can both be on only if the GPU transposes one of the operands as it loads "
    "it.",
    message="DirectToVgprA and DirectToVgprB are both on, and neither operand has transposing loads on {gpu}",
    help="clear one of them",
    keys=["DirectToVgprB", "DirectToVgprA"],
)


overrides("PrefetchGlobalRead", "DirectToVgprA", "DirectToVgprB")


def _kernel_kind(s: State, p: Problem, gpu: Gpu, x: Tensor) -> None:
    """It takes a matrix kernel; only one with transposing loads can do without LDS altogether."""
    if not s.EnableMatrixInstruction:
        raise DIRECT_TO_VGPR_NEEDS_MATRIX_INSTRUCTION(x)
    if x.LocalReadVectorWidth < s.MIInputPerThread:
        raise DIRECT_TO_VGPR_NARROW_LOCAL_READ(x)
    if s.LocalSplitU != 1 and not x.tlu and not x.swizzled:
        raise DIRECT_TO_VGPR_LOCAL_SPLIT(x)
    if _both(s):
        if not (s.a.enableGLTr or s.b.enableGLTr):
            raise DIRECT_TO_VGPR_BOTH_OPERANDS()
        s.PrefetchGlobalRead = 1
        s.ExpandPointerSwap = False
        s.OneLDSBuffer = s.PrefetchLocalRead = 0


DIRECT_TO_VGPR_CONVERSION: Final = Reject(
    "direct-to-vgpr-conversion",
    rule="With DirectToVgprA/B, DataTypeA/B may differ from MacDataTypeA/B only if ConvertAfterDS is on.",
    message="DirectToVgpr@ skips the LDS write at which {DataType@} would become {MacDataType@}",
    help="clear DirectToVgpr@, or set ConvertAfterDS",
    keys=["DirectToVgpr@", "ConvertAfterDS", "DataType@", "MacDataType@"],
)
DIRECT_TO_VGPR_DATA_TYPE: Final = Reject(
    "direct-to-vgpr-data-type",
    rule="DirectToVgprA/B needs a DataType that is int8, or a real or complex float of at least 8 bits.",
    message="DirectToVgpr@ is on for {DataType}",
    help="clear DirectToVgpr@",
    keys=["DirectToVgpr@", "DataType"],
)
DIRECT_TO_VGPR_NEEDS_LOCAL_PREFETCH: Final = Reject(
    "direct-to-vgpr-needs-local-prefetch",
    rule="DirectToVgprA/B on a K-major operand needs a PrefetchLocalRead of at least 1, unless both operands use it.",
    message="DirectToVgpr@ is on for a K-major @ with PrefetchLocalRead 0",
    help="raise PrefetchLocalRead to 1, or clear DirectToVgpr@",
    keys=["PrefetchLocalRead", "DirectToVgpr@", "Transpose@"],
)
DIRECT_TO_VGPR_WIDE_TYPE_ALONG_K: Final = Reject(
    "direct-to-vgpr-wide-type-along-k",
    rule="DirectToVgprA/B cannot be used on a K-major operand that is fp64 or complex.",
    message="DirectToVgpr@ is on for a K-major operand of {MacDataType@}",
    help="clear DirectToVgpr@",
    keys=["DirectToVgpr@", "Transpose@", "MacDataType@"],
)


def _element_types(s: State, p: Problem, gpu: Gpu, x: Tensor) -> None:
    """The registers are used as loaded, or after the conversion that follows an LDS read."""
    if x.data_type is not x.mac_type and not s.ConvertAfterDS:
        raise DIRECT_TO_VGPR_CONVERSION(x)
    kind = p.data_type
    wide = kind.is_single or kind.is_double or kind.is_complex
    if not (wide or kind.is_half or kind.is_bfloat16 or kind.is_int8 or kind.is_8bit_float):
        raise DIRECT_TO_VGPR_DATA_TYPE(x)
    if not x.tlu:
        if s.PrefetchLocalRead == 0 and not _both(s):
            raise DIRECT_TO_VGPR_NEEDS_LOCAL_PREFETCH(x)
        if x.mac_type.is_double or x.mac_type.is_complex:
            raise DIRECT_TO_VGPR_WIDE_TYPE_ALONG_K(x)


DIRECT_TO_VGPR_LOAD_UNDER_REGISTER: Final = Reject(
    "direct-to-vgpr-load-under-register",
    rule="With DirectToVgprA/B, GlobalReadVectorWidthA/B must come to at least 4 bytes.",
    message="DirectToVgpr@ is on, but a global read width of {GlobalReadVectorWidth@} gives {size}-byte loads",
    help="raise GlobalReadVectorWidth@ to 4 bytes or more",
    keys=["GlobalReadVectorWidth@", "DirectToVgpr@", "DataType@"],
)
DIRECT_TO_VGPR_SEVERAL_WIDE_INPUTS: Final = Reject(
    "direct-to-vgpr-several-wide-inputs",
    rule="DirectToVgprA/B on a tile-major operand of 32 bits or more needs MIInputPerThread 1.",
    message="DirectToVgpr@ is on for a tile-major {MacDataType@}, and an instruction takes {MIInputPerThread} "
    "from each lane",
    help="clear DirectToVgpr@",
    keys=["DirectToVgpr@", "MIInputPerThread", "Transpose@", "MacDataType@"],
)
DIRECT_TO_VGPR_CANNOT_REPACK: Final = Reject(
    "direct-to-vgpr-cannot-repack",
    rule="Unless the GPU transposes it as it loads, a tile-major operand of under 32 bits can use DirectToVgprA/B "
    "only on a GPU with ECC and with a PrefetchLocalRead of at least 1.",
    message="the tile-major @ must be repacked in registers, which is not possible for {DataType} on {gpu} with "
    "PrefetchLocalRead {PrefetchLocalRead}",
    help="clear DirectToVgpr@, or on an ECC GPU raise PrefetchLocalRead to 1",
    keys=["DirectToVgpr@", "PrefetchLocalRead", "Transpose@", "DataType"],
)


def _register_packing(s: State, p: Problem, gpu: Gpu, x: Tensor) -> None:
    """A load fills whole registers. Small elements that arrive along the tile are repacked along K."""
    size = x.GlobalReadVectorWidth * x.data_type.bytes
    if size < _REGISTER_BYTES:
        raise DIRECT_TO_VGPR_LOAD_UNDER_REGISTER(x, size=f"{size:g}")
    if not x.tlu:
        return
    if x.mac_type.bytes >= _REGISTER_BYTES:
        if s.MIInputPerThread > 1:
            raise DIRECT_TO_VGPR_SEVERAL_WIDE_INPUTS(x)
    elif not x.enableGLTr:
        prefetched = s.PrefetchLocalRead >= 1 or _both(s)
        if not (gpu.caps["HasEccHalf"] and prefetched and p.data_type.registers < 1):
            raise DIRECT_TO_VGPR_CANNOT_REPACK(x)
        s.ClusterLocalRead = 1


DIRECT_TO_VGPR_INSTRUCTION_BLOCKS: Final = Reject(
    "direct-to-vgpr-instruction-blocks",
    rule="DirectToVgprA needs MatrixInstBN (MIBlock[5]) to be 1, and DirectToVgprB needs MatrixInstBM (MIBlock[4]) to "
    "be 1.",
    message="DirectToVgpr@ is on, but the instruction has {blocks} blocks along the side of {other}",
    help="clear DirectToVgpr@, or use an instruction with one block on that side",
    keys=["DirectToVgpr@", "MIBlock"],
)
DIRECT_TO_VGPR_WAVE_SEPARATE_READ: Final = Reject(
    "direct-to-vgpr-wave-separate-read",
    rule="DirectToVgprA/B cannot be used with WaveSeparateGlobalReadA/B on the same operand.",
    message="WaveSeparateGlobalRead@ is {WaveSeparateGlobalRead@} with DirectToVgpr@ on",
    help="set WaveSeparateGlobalRead@ to 0",
    keys=["WaveSeparateGlobalRead@", "DirectToVgpr@"],
)
DIRECT_TO_VGPR_COALESCED_LOADS: Final = Reject(
    "direct-to-vgpr-coalesced-loads",
    rule="With DirectToVgprA/B on a K-major operand, NumLoadsCoalescedA/B must be exactly the number of loads that it "
    "takes to cover DepthU.",
    message="NumLoadsCoalesced@ comes to {NumLoadsCoalesced@}, but DirectToVgpr@ takes {needed} at DepthU {DepthU}",
    help="set NumLoadsCoalesced@ to 1, and make DepthU a multiple of what one round of loads covers",
    keys=["NumLoadsCoalesced@", "DirectToVgpr@", "DepthU", "GlobalReadVectorWidth@", "MatrixInstK", "LocalSplitU"],
)
TRANSPOSING_LOAD_WIDTH: Final = Reject(
    "transposing-load-width",
    rule="If the GPU transposes a DirectToVgprA/B operand as it loads it, GlobalReadVectorWidthA/B must be 8.",
    message="@ has transposing loads on {gpu}, but its global read width comes to {GlobalReadVectorWidth@}",
    help="set GlobalReadVectorWidth@ to {needed} or -1",
    keys=["GlobalReadVectorWidth@", "DirectToVgpr@", "Transpose@"],
)
DIRECT_TO_VGPR_VECTOR_WIDTH: Final = Reject(
    "direct-to-vgpr-vector-width",
    rule="With DirectToVgprA/B on a tile-major operand, GlobalReadVectorWidthA/B must equal VectorWidthA/B.",
    message="DirectToVgpr@ is on with a global read width of {GlobalReadVectorWidth@} and VectorWidth@ {VectorWidth@}",
    help="give GlobalReadVectorWidth@ and VectorWidth@ the same value",
    keys=["GlobalReadVectorWidth@", "VectorWidth@", "DirectToVgpr@", "AssertFree#ElementMultiple"],
)


def _load_pattern(s: State, p: Problem, gpu: Gpu, x: Tensor) -> None:
    """The loads follow the instruction's own layout of lanes."""
    other = s.ab[1 - x.side]
    if s.instruction_blocks(other) != 1:
        raise DIRECT_TO_VGPR_INSTRUCTION_BLOCKS(x, blocks=s.instruction_blocks(other), other=other.name)
    if x.WaveSeparateGlobalRead:
        raise DIRECT_TO_VGPR_WAVE_SEPARATE_READ(x)
    if not x.tlu:
        needed = s.DepthU // register_load_depth(s, x)
        if x.NumLoadsCoalesced != needed:
            raise DIRECT_TO_VGPR_COALESCED_LOADS(x, needed=needed)
    elif x.enableGLTr:
        if x.GlobalReadVectorWidth != TRANSPOSED_ELEMENTS:
            raise TRANSPOSING_LOAD_WIDTH(x, needed=TRANSPOSED_ELEMENTS)
    elif x.GlobalReadVectorWidth != x.VectorWidth:
        raise DIRECT_TO_VGPR_VECTOR_WIDTH(x)


DIRECT_TO_VGPR_LOCAL_READ_WIDTH: Final = Reject(
    "direct-to-vgpr-local-read-width",
    rule="With DirectToVgprA/B on an operand that is K-major or transposed as it is loaded, GlobalReadVectorWidthA/B "
    "must equal LocalReadVectorWidth.",
    message="DirectToVgpr@ is on with a global read width of {GlobalReadVectorWidth@} and a local one of "
    "{LocalReadVectorWidth@}",
    help="give both widths of @ the same value",
    keys=["GlobalReadVectorWidth@", "LocalReadVectorWidth@", "LocalReadVectorWidth", "DirectToVgpr@"],
)


def _load_replaces_local_read(s: State, p: Problem, gpu: Gpu, x: Tensor) -> None:
    """A load along K stands in for an LDS read, and has its width. Several loads of a swizzled operand may."""
    if x.swizzled and s.has("swizzle-geometry") and x.LocalReadVectorWidth % x.GlobalReadVectorWidth == 0:
        return
    if (not x.tlu or x.enableGLTr) and x.GlobalReadVectorWidth != x.LocalReadVectorWidth:
        raise DIRECT_TO_VGPR_LOCAL_READ_WIDTH(x)


DIRECT_TO_VGPR_SCHEDULE: Final = Reject(
    "direct-to-vgpr-schedule",
    rule="DirectToVgprA/B needs ScheduleIterAlg 3.",
    message="DirectToVgpr@ is on with ScheduleIterAlg {ScheduleIterAlg}",
    help="set ScheduleIterAlg to 3",
    keys=["ScheduleIterAlg", "DirectToVgpr@"],
)
DIRECT_TO_VGPR_INNER_UNROLL: Final = Reject(
    "direct-to-vgpr-inner-unroll",
    rule="DirectToVgprA/B needs InnerUnroll 1.",
    message="DirectToVgpr@ is on with InnerUnroll {InnerUnroll}",
    help="set InnerUnroll to 1",
    keys=["InnerUnroll", "DirectToVgpr@"],
)
DIRECT_TO_VGPR_TRANSPOSES: Final = Reject(
    "direct-to-vgpr-transposes",
    rule="With DirectToVgprA/B, TransposeLDS must leave the operand in the layout that it has in global memory.",
    message="TransposeLDS {TransposeLDS} transposes @ on its way through LDS, which DirectToVgpr@ skips",
    help="set TransposeLDS to 1, or clear DirectToVgpr@",
    keys=["TransposeLDS", "DirectToVgpr@", "Transpose@"],
)
DIRECT_TO_VGPR_SWAPPED_READS: Final = Reject(
    "direct-to-vgpr-swapped-reads",
    rule="DirectToVgprA/B cannot be used with UnrollLoopSwapGlobalReadOrder.",
    message="UnrollLoopSwapGlobalReadOrder is on with DirectToVgpr@",
    help="set UnrollLoopSwapGlobalReadOrder to 0",
    keys=["UnrollLoopSwapGlobalReadOrder", "DirectToVgpr@"],
)
DIRECT_TO_VGPR_SPARSE: Final = Reject(
    "direct-to-vgpr-sparse",
    rule="DirectToVgprA/B cannot be used for a Sparse problem.",
    message="DirectToVgpr@ is on in a sparse kernel",
    help="clear DirectToVgpr@",
    keys=["DirectToVgpr@", "Sparse"],
)
DIRECT_TO_VGPR_NEEDS_GLOBAL_PREFETCH: Final = Reject(
    "direct-to-vgpr-needs-global-prefetch",
    rule="DirectToVgprA/B needs a PrefetchGlobalRead of at least 1.",
    message="DirectToVgpr@ is on with PrefetchGlobalRead 0",
    help="raise PrefetchGlobalRead to 1 or 2",
    keys=["PrefetchGlobalRead", "DirectToVgpr@"],
)


def _main_loop(s: State, p: Problem, gpu: Gpu, x: Tensor) -> None:
    """Only the dense, prefetching, fully scheduled main loop has the two sets of registers that it takes."""
    if s._ScheduleIterAlg < 3:
        raise DIRECT_TO_VGPR_SCHEDULE(x)
    if s.InnerUnroll > 1:
        raise DIRECT_TO_VGPR_INNER_UNROLL(x)
    if x.tlu == x.UnrollMajorLDS:
        raise DIRECT_TO_VGPR_TRANSPOSES(x)
    if s.UnrollLoopSwapGlobalReadOrder:
        raise DIRECT_TO_VGPR_SWAPPED_READS(x)
    if p.sparse:
        raise DIRECT_TO_VGPR_SPARSE(x)
    if s.PrefetchGlobalRead == 0:
        raise DIRECT_TO_VGPR_NEEDS_GLOBAL_PREFETCH(x)
    if s.PrefetchGlobalRead >= 2 and s.ExpandPointerSwap:
        s.ExpandPointerSwap = False


DIRECT_TO_VGPR_NN_UNTRANSPOSED: Final = Reject(
    "direct-to-vgpr-nn-untransposed",
    rule="In an NN problem, DirectToVgprA cannot be used with TransposeLDS 0.",
    message="DirectToVgprA is on in an NN problem with TransposeLDS 0",
    help="set TransposeLDS to 1",
    keys=["TransposeLDS", "DirectToVgprA", "TransposeA", "TransposeB"],
)


overrides("AssertSummationElementMultiple", "DepthU", "DirectToVgprA", "DirectToVgprB")


def _mixed_layouts(s: State, p: Problem, gpu: Gpu, x: Tensor) -> None:
    """If K is contiguous in this operand alone, the tail loop does not work, so K must be whole DepthUs."""
    if x is s.a and x.tlu and not s.b.tlu and s.TransposeLDS == 0:
        raise DIRECT_TO_VGPR_NN_UNTRANSPOSED()
    if not x.tlu and s.ab[1 - x.side].tlu:
        s.AssertSummationElementMultiple = max(s.AssertSummationElementMultiple, s.DepthU)


def direct_to_vgpr(s: State, p: Problem, gpu: Gpu) -> None:
    """An operand that goes straight to registers meets every rule above."""
    for x in s.ab:
        if x.DirectToVgpr:
            _kernel_kind(s, p, gpu, x)
            _element_types(s, p, gpu, x)
            _register_packing(s, p, gpu, x)
            _load_pattern(s, p, gpu, x)
            _load_replaces_local_read(s, p, gpu, x)
            _main_loop(s, p, gpu, x)
            _mixed_layouts(s, p, gpu, x)
