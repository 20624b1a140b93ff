"""DirectToVgpr: an operand skips LDS, so each lane must load exactly what its matrix instructions take."""

from collections.abc import Callable

from ...schema.gpus import Gpu
from ..operands import Operand
from ..problem import Problem
from ..state import Rejected, State
from .global_reads import TRANSPOSING_LOAD_WIDTH
from .load_tiles import register_load_depth

_REGISTER_BYTES = 4

OperandRule = Callable[[State, Problem, Gpu, Operand], None]


def _both(s: State) -> bool:
    return bool(s["DirectToVgprA"] and s["DirectToVgprB"])


def kernel_kind(s: State, p: Problem, gpu: Gpu, x: Operand) -> None:
    """It takes a matrix kernel; only one with transposing loads can do without LDS altogether."""
    if not s["EnableMatrixInstruction"]:
        raise Rejected("direct-to-vgpr-needs-matrix-instruction", x)
    if s[x.LocalReadVectorWidth] < s["MIInputPerThread"]:
        raise Rejected("direct-to-vgpr-narrow-local-read", x)
    if s["LocalSplitU"] != 1 and not x.tlu and not x.swizzled:
        raise Rejected("direct-to-vgpr-local-split", x)
    if _both(s):
        if not (s["enableGLTrA"] or s["enableGLTrB"]):
            raise Rejected("direct-to-vgpr-both-operands")
        s["PrefetchGlobalRead"] = 1
        s["ExpandPointerSwap"] = False
        s["1LDSBuffer"] = s["PrefetchLocalRead"] = 0


def element_types(s: State, p: Problem, gpu: Gpu, x: Operand) -> None:
    """The registers are used as loaded, or after the conversion that follows an LDS read."""
    if x.data_type is not x.mac_type and not s["ConvertAfterDS"]:
        raise Rejected("direct-to-vgpr-conversion", x)
    kind = p.data_type
    wide = kind.is_single or kind.is_double or kind.is_complex
    if not (wide or kind.is_half or kind.is_bfloat16 or kind.is_int8 or kind.is_8bit_float):
        raise Rejected("direct-to-vgpr-data-type", x)
    if not x.tlu:
        if s["PrefetchLocalRead"] == 0 and not _both(s):
            raise Rejected("direct-to-vgpr-needs-local-prefetch", x)
        if x.mac_type.is_double or x.mac_type.is_complex:
            raise Rejected("direct-to-vgpr-wide-type-along-k", x)


def register_packing(s: State, p: Problem, gpu: Gpu, x: Operand) -> None:
    """A load fills whole registers. Small elements that arrive along the tile are repacked along K."""
    size = s[x.GlobalReadVectorWidth] * x.data_type.bytes
    if size < _REGISTER_BYTES:
        raise Rejected("direct-to-vgpr-load-under-register", x, size=f"{size:g}")
    if not x.tlu:
        return
    if x.mac_type.bytes >= _REGISTER_BYTES:
        if s["MIInputPerThread"] > 1:
            raise Rejected("direct-to-vgpr-several-wide-inputs", x)
    elif not s[x.enableGLTr]:
        prefetched = s["PrefetchLocalRead"] >= 1 or _both(s)
        if not (gpu.caps["HasEccHalf"] and prefetched and p.data_type.registers < 1):
            raise Rejected("direct-to-vgpr-cannot-repack", x)
        s["ClusterLocalRead"] = 1


def load_pattern(s: State, p: Problem, gpu: Gpu, x: Operand) -> None:
    """The loads follow the instruction's own layout of lanes."""
    other = p.ab[1 - x.side]
    if s[other.MatrixInstBlocks] != 1:
        raise Rejected("direct-to-vgpr-instruction-blocks", x, blocks=s[other.MatrixInstBlocks], other=other.name)
    if s[x.WaveSeparateGlobalRead]:
        raise Rejected("direct-to-vgpr-wave-separate-read", x)
    if not x.tlu:
        needed = s["DepthU"] // register_load_depth(s, x)
        if s[x.NumLoadsCoalesced] != needed:
            raise Rejected("direct-to-vgpr-coalesced-loads", x, needed=needed)
    elif s[x.enableGLTr]:
        if s[x.GlobalReadVectorWidth] != TRANSPOSING_LOAD_WIDTH:
            raise Rejected("transposing-load-width", x, needed=TRANSPOSING_LOAD_WIDTH)
    elif s[x.GlobalReadVectorWidth] != s[x.VectorWidth]:
        raise Rejected("direct-to-vgpr-vector-width", x)


def load_replaces_local_read(s: State, p: Problem, gpu: Gpu, x: Operand) -> None:
    """A load along K stands in for an LDS read, and has its width."""
    if (not x.tlu or s[x.enableGLTr]) and s[x.GlobalReadVectorWidth] != s[x.LocalReadVectorWidth]:
        raise Rejected("direct-to-vgpr-local-read-width", x)


def main_loop(s: State, p: Problem, gpu: Gpu, x: Operand) -> None:
    """Only the dense, prefetching, fully scheduled main loop has the two sets of registers that it takes."""
    if s["_ScheduleIterAlg"] < 3:
        raise Rejected("direct-to-vgpr-schedule", x)
    if s["InnerUnroll"] > 1:
        raise Rejected("direct-to-vgpr-inner-unroll", x)
    if x.tlu == s[x.UnrollMajorLDS]:
        raise Rejected("direct-to-vgpr-transposes", x)
    if s["UnrollLoopSwapGlobalReadOrder"]:
        raise Rejected("direct-to-vgpr-swapped-reads", x)
    if p.sparse:
        raise Rejected("direct-to-vgpr-sparse", x)
    if s["PrefetchGlobalRead"] == 0:
        raise Rejected("direct-to-vgpr-needs-global-prefetch", x)
    if s["PrefetchGlobalRead"] >= 2 and s["ExpandPointerSwap"]:
        s["ExpandPointerSwap"] = False


def mixed_layouts(s: State, p: Problem, gpu: Gpu, x: Operand) -> None:
    """If K is contiguous in this operand alone, the tail loop does not work, so K must be whole DepthUs."""
    if x is p.a and x.tlu and not p.b.tlu and s["TransposeLDS"] == 0:
        raise Rejected("direct-to-vgpr-nn-untransposed")
    if not x.tlu and p.ab[1 - x.side].tlu:
        s["AssertSummationElementMultiple"] = max(s["AssertSummationElementMultiple"], s["DepthU"])


OPERAND_RULES: tuple[OperandRule, ...] = (
    kernel_kind,
    element_types,
    register_packing,
    load_pattern,
    load_replaces_local_read,
    main_loop,
    mixed_layouts,
)


def direct_to_vgpr(s: State, p: Problem, gpu: Gpu) -> None:
    """An operand that goes straight to registers meets every rule above."""
    for x in p.ab:
        if s[x.DirectToVgpr]:
            for rule in OPERAND_RULES:
                rule(s, p, gpu, x)
