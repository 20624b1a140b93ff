"""DirectToLds: a load writes into LDS itself, lane after lane, so nothing can be rearranged on the way."""

from ...schema.gpus import Gpu
from ..operands import Operand
from ..problem import Problem
from ..rounding import is_power_of_two
from ..state import Crashed, Rejected, State
from .local_reads import has_long_8bit_instruction

# Bytes per lane. There is no two-dword form.
_DWORD, _TWO_DWORDS, _FOUR_DWORDS = 4, 8, 16
_SPLIT_ELEMENT_RUN = 8  # the halves of 64-bit elements are stored apart, in runs of this many
_MODE = {(False, False): 0, (True, True): 1, (True, False): 2, (False, True): 3}


def packed_direct_loads(s: State, p: Problem, gpu: Gpu) -> None:
    """A dense tile that keeps its layout is loaded into LDS as one long row, whatever its shape."""
    s["UseGeneralizedNLCOneA"] = s["UseGeneralizedNLCOneB"] = s["UseGeneralizedNLCOneMetadata"] = False
    if not s["DirectToLds"] or s["LocalSplitU"] != 1 or p.sparse or p.a.data_type.bytes != p.b.data_type.bytes:
        return
    if s["MatrixInstB"] != 1 or s["UseSgprForGRO"] == 1:
        return
    s["_UseSgprForGRO"] = 0
    for x in p.ab:
        s[x.UseGeneralizedNLCOne] = (
            s[x.DirectToLds]
            and s[x.GlobalReadVectorWidth] * x.data_type.bytes != _TWO_DWORDS
            and x.tlu != s[x.UnrollMajorLDS]
            and s[x.WaveSeparateGlobalRead] == 0
            and not s[x.DirectToVgpr]
            and not x.mx_block
        )


def direct_to_lds(s: State, p: Problem, gpu: Gpu) -> None:
    """An operand that cannot go straight to LDS is rejected or, in a few cases, quietly goes through registers."""
    subtile = s["UseSubtileImpl"]
    for x in p.ab:
        if s[x.DirectToLds]:
            direct = bool(subtile or _can_load_directly(s, p, gpu, x)) and not s[x.DirectToVgpr]
            s[x.DirectToLds] = s[x.LocalWriteUseSgpr] = direct
            if x.scales:
                s[x.scales.DirectToLds] = direct and bool(subtile or _has_direct_load(s, gpu, x.scales, 1))
        elif subtile and x.scales:
            s[x.scales.DirectToLds] = False
    s["DirectToLds"] = mode = _MODE[s["DirectToLdsA"], s["DirectToLdsB"]]
    if mode and s["1LDSBuffer"] == -1:
        s["1LDSBuffer"] = 0


def _has_direct_load(s: State, gpu: Gpu, x: Operand, element_bytes: float) -> bool:
    if not gpu.caps["HasDirectToLds"]:
        raise Rejected("direct-to-lds-unsupported-gpu", x)
    size = s[x.GlobalReadVectorWidth] * element_bytes
    if size == _FOUR_DWORDS and not gpu.caps["HasDirectToLdsx4"]:
        raise Rejected("direct-to-lds-four-dwords", x)
    if size < _DWORD:
        raise Rejected("direct-to-lds-under-dword", x, size=f"{size:g}")
    return bool(size != _TWO_DWORDS)


def _can_load_directly(s: State, p: Problem, gpu: Gpu, x: Operand) -> bool:
    if not _has_direct_load(s, gpu, x, x.data_type.bytes):
        return False
    if x.tlu and x.data_type.bytes <= _DWORD and not (s[x.UseGeneralizedNLCOne] or is_power_of_two(s[x.MacroTile])):
        return False
    if not s["EnableMatrixInstruction"]:
        raise Rejected("direct-to-lds-needs-matrix-instruction", x)
    if not p.sparse and not has_long_8bit_instruction(s, x) and s[x.LocalReadVectorWidth] > s["MIInputPerThread"]:
        raise Rejected("direct-to-lds-wide-local-read", x)
    if x.tlu == s[x.UnrollMajorLDS]:
        return False
    _check_contiguous_writes(s, x)
    _check_elements(s, x)
    return True


def _check_contiguous_writes(s: State, x: Operand) -> None:
    """One round of loads writes one unbroken stretch of LDS."""
    covered, width = s[x.LSC] * s[x.LSP], s[x.GlobalReadVectorWidth]
    if s[x.WaveSeparateGlobalRead]:
        if covered != s["WavefrontSize"] * width:
            raise Rejected("direct-to-lds-wave-stretch", x, covered=covered, loaded=s["WavefrontSize"] * width)
        if s[x.WaveSeparateGlobalRead] == 2:
            raise Rejected("direct-to-lds-interleaved-waves", x)
    elif not s[x.UseGeneralizedNLCOne] and covered != s["NumThreads"] * width:
        raise Rejected("direct-to-lds-workgroup-stretch", x, covered=covered, loaded=s["NumThreads"] * width)


def _check_elements(s: State, x: Operand) -> None:
    """The elements can be read back as they were written."""
    kind, along = x.mac_type, s[x.NumLoadsCoalesced]
    if s[x.LocalReadVectorWidth] == 2:
        raise Rejected("direct-to-lds-local-read-pairs", x)
    if kind.is_double and along > 1 and s["UseInstOffsetForGRO"]:
        raise Rejected("direct-to-lds-double-offsets", x)
    if kind.is_double_complex and along > 1:
        raise Rejected("direct-to-lds-double-complex-loads", x)
    if not x.tlu and kind.registers > 1 and s[x.DepthU] // along < _SPLIT_ELEMENT_RUN:
        raise Rejected("direct-to-lds-short-run", x, run=s[x.DepthU] // along, needed=_SPLIT_ELEMENT_RUN)
    if x.data_type.bytes != kind.bytes:
        raise Rejected("direct-to-lds-resizes", x)
    if x.data_type is not kind and not s["ConvertAfterDS"]:
        raise Rejected("direct-to-lds-conversion", x)


def direct_metadata(s: State, p: Problem, gpu: Gpu) -> None:
    """Metadata follows its operand straight to LDS if there is a direct load of its width."""
    if p.sparse and s["DirectToLdsMetadata"]:
        width = s["GlobalReadVectorWidthMetadata"]
        loadable = width == _DWORD or (width == _FOUR_DWORDS and gpu.caps["HasDirectToLdsx4"])
        direct = bool(loadable and s[p.sparse_operand.DirectToLds] and not s["DirectToVgprSparseMetadata"])
        s["DirectToLdsMetadata"] = int(direct)
        s["LocalWriteUseSgprMetadata"] = direct


def direct_scales(s: State, p: Problem, gpu: Gpu) -> None:
    """In an MX kernel, both operands and their scales take the same way into LDS."""
    if not p.has_mx:
        return
    for x in p.ab:
        key = f"DirectToLdsMXS{x.name}"
        if key not in s:
            raise Crashed("mx-scales-on-one-side", x)
        if s[key] != s[x.DirectToLds]:
            raise Rejected("direct-to-lds-scales-differ", x)
    if s["DirectToLdsA"] != s["DirectToLdsB"]:
        raise Rejected("direct-to-lds-mx-one-operand")


def one_direct_operand(s: State, p: Problem, gpu: Gpu) -> None:
    """Loads of different kinds cannot trade places, and a register operand beside a direct one has no copies."""
    if not s["DirectToLds"]:
        return
    if s["DirectToLdsA"] != s["DirectToLdsB"] and s["UnrollLoopSwapGlobalReadOrder"]:
        raise Rejected("direct-to-lds-swapped-reads")
    for x in p.ab:
        if s[x.DirectToVgpr] and (copies := s["MIWaveGroup"][1 - x.side]) > 1:
            raise Rejected("direct-to-lds-beside-register-copies", x, copies=copies)


def direct_sparse_prefetch(s: State, p: Problem, gpu: Gpu) -> None:
    """A sparse kernel with direct loads has no single-prefetch loop, expanded or not."""
    if p.sparse and s["DirectToLds"]:
        if s["ExpandPointerSwap"]:
            raise Rejected("direct-to-lds-sparse-pointer-swap")
        if s["PrefetchGlobalRead"] == 1:
            raise Rejected("direct-to-lds-sparse-single-prefetch")
