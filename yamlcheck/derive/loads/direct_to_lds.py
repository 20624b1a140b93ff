"""DirectToLds: a load writes into LDS itself, lane after lane, so nothing can be rearranged on the way."""

from typing import Final

from ...schema.gpus import Gpu
from ..compute.hardware import has_long_8bit_instruction
from ..model import ABSENT, Crash, Problem, Reject, State, Tensor, derives, is_power_of_two, overrides

# Bytes per lane. There is no two-dword form.
_DWORD, _TWO_DWORDS, _FOUR_DWORDS = 4, 8, 16
_SPLIT_ELEMENT_RUN: Final = 8  # the halves of 64-bit elements are stored apart, in runs of this many
_MODE: Final = {(False, False): 0, (True, True): 1, (True, False): 2, (False, True): 3}


def packed_direct_loads(s: State, p: Problem, gpu: Gpu) -> None:
    """A dense tile that keeps its layout is loaded into LDS as one long row, whatever its shape."""
    s.a.UseGeneralizedNLCOne = s.b.UseGeneralizedNLCOne = s.metadata.UseGeneralizedNLCOne = False
    if not s.DirectToLds or s.LocalSplitU != 1 or p.sparse or s.a.data_type.bytes != s.b.data_type.bytes:
        return
    if s.MatrixInstB != 1 or s.UseSgprForGRO == 1:
        return
    s._UseSgprForGRO = 0
    for x in s.ab:
        x.UseGeneralizedNLCOne = (
            x.DirectToLds
            and x.GlobalReadVectorWidth * x.data_type.bytes != _TWO_DWORDS
            and x.tlu != x.UnrollMajorLDS
            and x.WaveSeparateGlobalRead == 0
            and not x.DirectToVgpr
            and not x.mx_block
        )


derives("DirectToLds@", "DirectToLds", "GlobalReadVectorWidth@", "UnrollMajorLDS@", "DirectToVgpr@")
overrides("DirectToLds", "GlobalReadVectorWidthA", "GlobalReadVectorWidthB", "TransposeLDS", "BufferLoad")


def direct_to_lds(s: State, p: Problem, gpu: Gpu) -> None:
    """An operand that cannot go straight to LDS is rejected or, in a few cases, quietly goes through registers."""
    subtile = s.UseSubtileImpl
    for x in s.ab:
        if x.DirectToLds:
            direct = bool(subtile or _can_load_directly(s, p, gpu, x)) and not x.DirectToVgpr
            x.DirectToLds = x.LocalWriteUseSgpr = direct
            if x.scales:
                x.scales.DirectToLds = direct and bool(subtile or _has_direct_load(s, gpu, x.scales, 1))
        elif subtile and x.scales:
            x.scales.DirectToLds = False
    s.DirectToLds = mode = _MODE[bool(s.a.DirectToLds), bool(s.b.DirectToLds)]
    if mode and s.OneLDSBuffer == -1:
        s.OneLDSBuffer = 0


DIRECT_TO_LDS_UNSUPPORTED_GPU: Final = Reject(
    "direct-to-lds-unsupported-gpu",
    rule="DirectToLds needs a GPU that can load straight into LDS.",
    message="{gpu} cannot load @ straight into LDS",
    help="set DirectToLds to 0",
    keys=["DirectToLds"],
)
DIRECT_TO_LDS_FOUR_DWORDS: Final = Reject(
    "direct-to-lds-four-dwords",
    rule="With DirectToLds, GlobalReadVectorWidthA/B may come to 16 bytes only on a GPU that has such loads into LDS.",
    message="loads of {GlobalReadVectorWidth@} elements of @ are 16 bytes, and {gpu} loads only 4 straight into LDS",
    help="lower the global read width to 4 bytes, or turn DirectToLds off",
    keys=["GlobalReadVectorWidth@", "DirectToLds", "DataType@"],
)
DIRECT_TO_LDS_UNDER_DWORD: Final = Reject(
    "direct-to-lds-under-dword",
    rule="With DirectToLds, GlobalReadVectorWidthA/B must come to at least 4 bytes.",
    message="at a global read width of {GlobalReadVectorWidth@}, @ has {size}-byte loads, too small to go "
    "straight into LDS",
    help="raise the global read width to 4 bytes, or turn DirectToLds off",
    keys=["GlobalReadVectorWidth@", "DirectToLds", "DataType@"],
)


def _has_direct_load(s: State, gpu: Gpu, x: Tensor, element_bytes: float) -> bool:
    if not gpu.caps["HasDirectToLds"]:
        raise DIRECT_TO_LDS_UNSUPPORTED_GPU(x)
    size = x.GlobalReadVectorWidth * element_bytes
    if size == _FOUR_DWORDS and not gpu.caps["HasDirectToLdsx4"]:
        raise DIRECT_TO_LDS_FOUR_DWORDS(x)
    if size < _DWORD:
        raise DIRECT_TO_LDS_UNDER_DWORD(x, size=f"{size:g}")
    return bool(size != _TWO_DWORDS)


DIRECT_TO_LDS_NEEDS_MATRIX_INSTRUCTION: Final = Reject(
    "direct-to-lds-needs-matrix-instruction",
    rule="DirectToLds can be used only in a matrix kernel.",
    message="DirectToLds is on for @ in a kernel without matrix instructions",
    help="set DirectToLds to 0",
    keys=["DirectToLds", "EnableMatrixInstruction"],
)
DIRECT_TO_LDS_WIDE_LOCAL_READ: Final = Reject(
    "direct-to-lds-wide-local-read",
    rule="With DirectToLds, LocalReadVectorWidth may not exceed MIInputPerThread, except in a sparse kernel or for "
    "8-bit floats with MatrixInstK 64 or 128.",
    message="DirectToLds is on for @ with a local read width of {LocalReadVectorWidth@}, over an instruction's "
    "{MIInputPerThread}",
    help="lower the local read width of @ to {MIInputPerThread}",
    keys=["LocalReadVectorWidth@", "LocalReadVectorWidth", "DirectToLds", "MIInputPerThread"],
)


def _can_load_directly(s: State, p: Problem, gpu: Gpu, x: Tensor) -> bool:
    if not _has_direct_load(s, gpu, x, x.data_type.bytes):
        return False
    if x.tlu and x.data_type.bytes <= _DWORD and not (x.UseGeneralizedNLCOne or is_power_of_two(x.MacroTile)):
        return False
    if not s.EnableMatrixInstruction:
        raise DIRECT_TO_LDS_NEEDS_MATRIX_INSTRUCTION(x)
    if not p.sparse and not has_long_8bit_instruction(s, x) and x.LocalReadVectorWidth > s.MIInputPerThread:
        raise DIRECT_TO_LDS_WIDE_LOCAL_READ(x)
    if x.tlu == x.UnrollMajorLDS:
        return False
    _check_contiguous_writes(s, x)
    _check_elements(s, x)
    return True


DIRECT_TO_LDS_WAVE_STRETCH: Final = Reject(
    "direct-to-lds-wave-stretch",
    rule="With DirectToLds and WaveSeparateGlobalReadA/B, one load by a wave must fill one contiguous piece of LDS, "
    "so LSCA/B times LSPA/B must equal WavefrontSize times GlobalReadVectorWidthA/B.",
    message="a round of loads of @ spans {LSC@} x {LSP@} = {covered} elements, but a wave loads {loaded}",
    help="set WaveSeparateGlobalRead@ to 0, or turn DirectToLds off",
    keys=[
        "WaveSeparateGlobalRead@",
        "DirectToLds",
        "NumLoadsCoalesced@",
        "GlobalReadVectorWidth@",
        "DepthU",
        "MacroTile#",
    ],
)
DIRECT_TO_LDS_INTERLEAVED_WAVES: Final = Reject(
    "direct-to-lds-interleaved-waves",
    rule="DirectToLds cannot be used with WaveSeparateGlobalReadA/B 2.",
    message="WaveSeparateGlobalRead@ is 2 with DirectToLds on for @",
    help="set WaveSeparateGlobalRead@ to 0 or 1",
    keys=["WaveSeparateGlobalRead@", "DirectToLds"],
)
DIRECT_TO_LDS_WORKGROUP_STRETCH: Final = Reject(
    "direct-to-lds-workgroup-stretch",
    rule="With DirectToLds, one load by all threads must fill one contiguous piece of LDS, so LSCA/B times LSPA/B "
    "must equal NumThreads times GlobalReadVectorWidthA/B.",
    message="a round of loads of @ spans {LSC@} x {LSP@} = {covered} elements, but the workgroup loads {loaded}",
    help="turn DirectToLds off, or change the tile so that a round of loads is whole rows",
    keys=[
        "DirectToLds",
        "NumLoadsCoalesced@",
        "GlobalReadVectorWidth@",
        "DepthU",
        "MacroTile#",
        "NumThreads",
        "DirectToVgpr@",
    ],
)


def _check_contiguous_writes(s: State, x: Tensor) -> None:
    """One round of loads writes one unbroken stretch of LDS."""
    covered, width = x.LSC * x.LSP, x.GlobalReadVectorWidth
    if x.WaveSeparateGlobalRead:
        if covered != s.WavefrontSize * width:
            raise DIRECT_TO_LDS_WAVE_STRETCH(x, covered=covered, loaded=s.WavefrontSize * width)
        if x.WaveSeparateGlobalRead == 2:
            raise DIRECT_TO_LDS_INTERLEAVED_WAVES(x)
    elif not x.UseGeneralizedNLCOne and covered != s.NumThreads * width:
        raise DIRECT_TO_LDS_WORKGROUP_STRETCH(x, covered=covered, loaded=s.NumThreads * width)


DIRECT_TO_LDS_LOCAL_READ_PAIRS: Final = Reject(
    "direct-to-lds-local-read-pairs",
    rule="DirectToLds cannot be used with a LocalReadVectorWidth of 2.",
    message="DirectToLds is on for @ with a local read width of 2",
    help="choose another local read width for @, or turn DirectToLds off",
    keys=["LocalReadVectorWidth@", "LocalReadVectorWidth", "DirectToLds"],
)
DIRECT_TO_LDS_DOUBLE_OFFSETS: Final = Reject(
    "direct-to-lds-double-offsets",
    rule="With DirectToLds, an fp64 operand whose NumLoadsCoalescedA/B is above 1 needs UseInstOffsetForGRO 0.",
    message="UseInstOffsetForGRO is on with {NumLoadsCoalesced@} direct loads of doubles along a row of @",
    help="set UseInstOffsetForGRO to 0",
    keys=["UseInstOffsetForGRO", "NumLoadsCoalesced@", "DirectToLds", "MacDataType@"],
)
DIRECT_TO_LDS_DOUBLE_COMPLEX_LOADS: Final = Reject(
    "direct-to-lds-double-complex-loads",
    rule="With DirectToLds, a double-complex operand needs NumLoadsCoalescedA/B to come to 1.",
    message="DirectToLds is on with {NumLoadsCoalesced@} loads along a row of the double-complex @",
    help="set NumLoadsCoalesced@ to 1, or turn DirectToLds off",
    keys=["NumLoadsCoalesced@", "DirectToLds", "MacDataType@", "WaveSeparateGlobalRead@"],
)
DIRECT_TO_LDS_SHORT_RUN: Final = Reject(
    "direct-to-lds-short-run",
    rule="With DirectToLds, a K-major operand of more than 32 bits needs a DepthU of at least 8 times "
    "NumLoadsCoalescedA/B.",
    message="a round of loads of @ covers {run} elements of K, and DirectToLds takes {needed} for {MacDataType@}",
    help="raise DepthU, or lower NumLoadsCoalesced@",
    keys=["DepthU", "NumLoadsCoalesced@", "DirectToLds", "MacDataType@"],
)
DIRECT_TO_LDS_RESIZES: Final = Reject(
    "direct-to-lds-resizes",
    rule="With DirectToLds, DataTypeA/B and MacDataTypeA/B must have the same size.",
    message="DirectToLds is on for @, which is stored as {DataType@} and multiplied as {MacDataType@}",
    help="turn DirectToLds off for @",
    keys=["DirectToLds", "DataType@", "MacDataType@"],
)
DIRECT_TO_LDS_CONVERSION: Final = Reject(
    "direct-to-lds-conversion",
    rule="With DirectToLds, DataTypeA/B may differ from MacDataTypeA/B only if ConvertAfterDS is on.",
    message="DirectToLds skips the LDS write at which @ would change from {DataType@} to {MacDataType@}",
    help="turn DirectToLds off for @",
    keys=["DirectToLds", "ConvertAfterDS", "DataType@", "MacDataType@"],
)


def _check_elements(s: State, x: Tensor) -> None:
    """The elements can be read back as they were written."""
    kind, along = x.mac_type, x.NumLoadsCoalesced
    if x.LocalReadVectorWidth == 2:
        raise DIRECT_TO_LDS_LOCAL_READ_PAIRS(x)
    if kind.is_double and along > 1 and s.UseInstOffsetForGRO:
        raise DIRECT_TO_LDS_DOUBLE_OFFSETS(x)
    if kind.is_double_complex and along > 1:
        raise DIRECT_TO_LDS_DOUBLE_COMPLEX_LOADS(x)
    if not x.tlu and kind.registers > 1 and x.DepthU // along < _SPLIT_ELEMENT_RUN:
        raise DIRECT_TO_LDS_SHORT_RUN(x, run=x.DepthU // along, needed=_SPLIT_ELEMENT_RUN)
    if x.data_type.bytes != kind.bytes:
        raise DIRECT_TO_LDS_RESIZES(x)
    if x.data_type is not kind and not s.ConvertAfterDS:
        raise DIRECT_TO_LDS_CONVERSION(x)


def direct_metadata(s: State, p: Problem, gpu: Gpu) -> None:
    """Metadata follows its operand straight to LDS if there is a direct load of its width."""
    if p.sparse and s.metadata.DirectToLds:
        width = s.metadata.GlobalReadVectorWidth
        loadable = width == _DWORD or (width == _FOUR_DWORDS and gpu.caps["HasDirectToLdsx4"])
        direct = bool(loadable and s.sparse_operand.DirectToLds and not s.DirectToVgprSparseMetadata)
        s.metadata.DirectToLds = int(direct)
        s.metadata.LocalWriteUseSgpr = direct


MX_SCALES_ON_ONE_SIDE: Final = Crash(
    "mx-scales-on-one-side",
    rule="An MX solution has scales for both operands, or stores DirectToLdsMXSA or DirectToLdsMXSB for the "
    "one without.",
    message="@ has no MX scales, but a build looks up DirectToLdsMXS@, which this solution does not store",
    help="give both operands an MXBlock, or add DirectToLdsMXS@",
    keys=["MXBlock@", "MXBlockA", "MXBlockB"],
)
DIRECT_TO_LDS_SCALES_DIFFER: Final = Reject(
    "direct-to-lds-scales-differ",
    rule="DirectToLds must apply to both an operand and its MX scales, or to neither.",
    message="only one of @ and its scales goes straight into LDS",
    help="turn DirectToLds off, or size the tile so that a thread loads 4 or 16 scales at once",
    keys=["DirectToLds", "DepthU", "MacroTile#", "MXBlock@"],
)
DIRECT_TO_LDS_MX_ONE_OPERAND: Final = Reject(
    "direct-to-lds-mx-one-operand",
    rule="With MX scales, DirectToLds must apply to both operands or to neither.",
    message="only one operand of this MX kernel goes straight into LDS",
    help="set DirectToLds to 0 or 1",
    keys=["DirectToLds", "MXBlockA", "MXBlockB", "GlobalReadVectorWidthA", "GlobalReadVectorWidthB"],
)


def direct_scales(s: State, p: Problem, gpu: Gpu) -> None:
    """In an MX kernel, both operands and their scales take the same way into LDS."""
    if not p.has_mx:
        return
    for x in s.ab:
        if x.scales is None and s.NumWaves > 1 and s.has("one-sided-mx"):
            continue
        direct = s.scales_of(x).DirectToLds
        if direct is ABSENT:
            raise MX_SCALES_ON_ONE_SIDE(x)
        if direct != x.DirectToLds:
            raise DIRECT_TO_LDS_SCALES_DIFFER(x)
    if s.a.DirectToLds != s.b.DirectToLds:
        raise DIRECT_TO_LDS_MX_ONE_OPERAND()


DIRECT_TO_LDS_SWAPPED_READS: Final = Reject(
    "direct-to-lds-swapped-reads",
    rule="With UnrollLoopSwapGlobalReadOrder, DirectToLds must apply to both operands or to neither.",
    message="UnrollLoopSwapGlobalReadOrder is on, and only one operand goes straight into LDS",
    help="set UnrollLoopSwapGlobalReadOrder to 0",
    keys=["UnrollLoopSwapGlobalReadOrder", "DirectToLds", "GlobalReadVectorWidthA", "GlobalReadVectorWidthB"],
)
DIRECT_TO_LDS_BESIDE_REGISTER_COPIES: Final = Reject(
    "direct-to-lds-beside-register-copies",
    rule="With DirectToLds, DirectToVgprA needs MIWaveGroup[1] to be 1, and DirectToVgprB needs MIWaveGroup[0] to be "
    "1.",
    message="DirectToVgpr@ has {copies} waves load the same part of @, which does not work with DirectToLds",
    help="put all the waves of MIWaveGroup along the side of @, or turn DirectToVgpr@ or DirectToLds off",
    keys=["DirectToVgpr@", "DirectToLds", "MIWaveGroup"],
)


def one_direct_operand(s: State, p: Problem, gpu: Gpu) -> None:
    """Loads of different kinds cannot trade places, and a register operand beside a direct one has no copies."""
    if not s.DirectToLds:
        return
    if s.a.DirectToLds != s.b.DirectToLds and s.UnrollLoopSwapGlobalReadOrder:
        raise DIRECT_TO_LDS_SWAPPED_READS()
    for x in s.ab:
        if x.DirectToVgpr and (copies := s.MIWaveGroup[1 - x.side]) > 1:
            raise DIRECT_TO_LDS_BESIDE_REGISTER_COPIES(x, copies=copies)


DIRECT_TO_LDS_SPARSE_POINTER_SWAP: Final = Reject(
    "direct-to-lds-sparse-pointer-swap",
    rule="A sparse kernel cannot use DirectToLds with ExpandPointerSwap.",
    message="ExpandPointerSwap is on in a sparse kernel with DirectToLds",
    help="clear ExpandPointerSwap",
    keys=["ExpandPointerSwap", "DirectToLds", "Sparse"],
)
DIRECT_TO_LDS_SPARSE_SINGLE_PREFETCH: Final = Reject(
    "direct-to-lds-sparse-single-prefetch",
    rule="A sparse kernel cannot use DirectToLds with PrefetchGlobalRead 1.",
    message="PrefetchGlobalRead is 1 in a sparse kernel with DirectToLds",
    help="set PrefetchGlobalRead to 2",
    keys=["PrefetchGlobalRead", "DirectToLds", "Sparse"],
)


def direct_sparse_prefetch(s: State, p: Problem, gpu: Gpu) -> None:
    """A sparse kernel with direct loads has no single-prefetch loop, expanded or not."""
    if p.sparse and s.DirectToLds:
        if s.ExpandPointerSwap:
            raise DIRECT_TO_LDS_SPARSE_POINTER_SWAP()
        if s.PrefetchGlobalRead == 1:
            raise DIRECT_TO_LDS_SPARSE_SINGLE_PREFETCH()
