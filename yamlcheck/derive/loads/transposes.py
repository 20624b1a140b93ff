"""Which way the operands lie in LDS, and the instructions that transpose them while reading."""

from typing import Final

from ...schema.gpus import Gpu
from ..compute.hardware import GFX1250
from ..model import ABSENT, Problem, Reject, State, derives
from ..model.stand_ins import UNUSABLE_VALUE
from ..stores.shuffle import keeps_vector_width

_LDS_TRANSPOSES: Final = {
    0.5: ("HasLDSTrB64B4",),
    0.75: ("HasLDSTrB96B6",),
    1: ("HasLDSTrB64B8",),
    2: ("HasLDSTrB64B16", "HasLDSTrB128B16"),
}
_GLOBAL_TRANSPOSES: Final[dict[float, str]] = {1: "HasGLTr8B64", 2: "HasGLTr16B128"}

DOT2_LDS_DIRECTION: Final = Reject(
    "dot2-lds-direction",
    rule="A dot2 kernel needs TransposeLDS 2 or -1.",
    message="TransposeLDS is {TransposeLDS} in a dot2 kernel",
    help="set TransposeLDS to 2 or -1",
    keys=["TransposeLDS", "UseDotInstruction"],
)


derives("UnrollMajorLDS@", "TransposeLDS", "Transpose@")


def lds_direction(s: State, p: Problem, gpu: Gpu) -> None:
    """TransposeLDS 0 keeps M and N contiguous in LDS, 2 keeps K, and 1 keeps whatever global memory has."""
    mode = s.TransposeLDS
    if not s.EnableMatrixInstruction:
        if s.UseDotInstruction and mode not in (-1, 2):
            raise DOT2_LDS_DIRECTION()
        mode = 2 if s.UseDotInstruction else 0
    elif mode == -1:
        mode = 0 if s.a.tlu and s.b.tlu else 1
    s.TransposeLDS = mode
    if mode == 1:
        s.a.UnrollMajorLDS, s.b.UnrollMajorLDS = not s.a.tlu, not s.b.tlu
    elif mode in (0, 2):
        s.a.UnrollMajorLDS = s.b.UnrollMajorLDS = 1 if mode else 0
    elif s.a.UnrollMajorLDS is ABSENT or s.b.UnrollMajorLDS is ABSENT:
        # For any other mode a build goes on with the stored directions.
        raise UNUSABLE_VALUE(key="TransposeLDS", value=mode)


derives("enableLDSTr@", "LDSTrInst", "UnrollMajorLDS@")
derives("enableGLTr@", "DirectToVgpr@", "Transpose@")


def transposing_reads(s: State, p: Problem, gpu: Gpu) -> None:
    """Where the GPU can transpose elements of that size as it reads them, each lane takes them one at a time."""
    caps = gpu.caps
    for x in s.ab:
        size = x.mac_type.bytes
        wanted = s.LDSTrInst and not x.UnrollMajorLDS
        x.enableLDSTr = from_lds = bool(wanted) and any(map(caps.get, _LDS_TRANSPOSES.get(size, ())))
        direct = bool(x.DirectToVgpr) and x.tlu
        x.enableGLTr = from_global = direct and size in _GLOBAL_TRANSPOSES and caps[_GLOBAL_TRANSPOSES[size]]
        is_shuffled = x is s.a and keeps_vector_width(s, p)
        if (from_lds or from_global) and not is_shuffled:
            x.VectorWidth = 1
    s.mxsa.enableLDSTr = s.mxsb.enableLDSTr = False


TRANSPOSE_LDS_WITHOUT_K_MAJOR: Final = Reject(
    "transpose-lds-without-k-major",
    rule="TransposeLDS 1 needs an operand that is contiguous in K.",
    message="TransposeLDS is 1, but in the NT layout neither operand is contiguous in K",
    help="set TransposeLDS to 0 or 2",
    keys=["TransposeLDS", "TransposeA", "TransposeB"],
)


def something_to_transpose(s: State, p: Problem, gpu: Gpu) -> None:
    """TransposeLDS 1 needs an operand that is contiguous in K."""
    if s.TransposeLDS == 1 and s.a.tlu and s.b.tlu:
        raise TRANSPOSE_LDS_WITHOUT_K_MAJOR()


LDS_TRANSPOSE_POINTER_SWAP: Final = Reject(
    "lds-transpose-pointer-swap",
    rule="LDSTrInst cannot be used with ExpandPointerSwap.",
    message="LDSTrInst and ExpandPointerSwap are both on",
    help="set ExpandPointerSwap to false, and avoid ScheduleIterAlg 2, which turns it on",
    keys=["ExpandPointerSwap", "LDSTrInst", "PrefetchGlobalRead", "ScheduleIterAlg"],
)


def transposing_pointer_swap(s: State, p: Problem, gpu: Gpu) -> None:
    """Transposing LDS reads do not work in a loop that is unrolled over both LDS buffers."""
    if s.ExpandPointerSwap == 1 and s.LDSTrInst:
        raise LDS_TRANSPOSE_POINTER_SWAP()


LDS_TRANSPOSE_TWO_BUFFERS: Final = Reject(
    "lds-transpose-two-buffers",
    rule="If LDSTrInst applies to an operand and 1LDSBuffer is 0, ExpandPointerSwap must be off.",
    message="ExpandPointerSwap is {ExpandPointerSwap} with transposing reads from two LDS buffers",
    help="set ExpandPointerSwap to false",
    keys=["ExpandPointerSwap", "LDSTrInst", "1LDSBuffer"],
)


def transposing_buffers(s: State, p: Problem, gpu: Gpu) -> None:
    """The same holds for any ExpandPointerSwap that is not zero, once there are two buffers."""
    if s.ExpandPointerSwap and (s.a.enableLDSTr or s.b.enableLDSTr) and not s.OneLDSBuffer:
        raise LDS_TRANSPOSE_TWO_BUFFERS()


FP4_NEEDS_TRANSPOSING_READ: Final = Reject(
    "fp4-needs-transposing-read",
    rule="With fp4 on gfx1250, each operand must be K-major in LDS or be read with LDSTrInst.",
    message="@ is not contiguous in K in LDS, and is not read with a transposing instruction",
    help="set LDSTrInst to true",
    keys=["LDSTrInst", "UnrollMajorLDS@", "MacDataTypeA", "MacDataTypeB"],
)


def sub_byte_edges(s: State, p: Problem, gpu: Gpu) -> None:
    """On gfx1250, fp4 and fp6 cannot be repacked in registers, and edges must fall between whole loads."""
    if gpu.isa != GFX1250 or s.KernelLanguage != "Assembly":
        return
    a, b = s.ab
    if a.data_type.bytes >= 1 and b.data_type.bytes >= 1:
        return
    if a.mac_type.is_float4 or b.mac_type.is_float4:
        for x in s.ab:
            if not (x.enableLDSTr or x.UnrollMajorLDS):
                raise FP4_NEEDS_TRANSPOSING_READ(x)
        s.a.AssertFreeElementMultiple = s.b.AssertFreeElementMultiple = 2
        s.AssertSummationElementMultiple = 8
    if a.mac_type.is_6bit_float or b.mac_type.is_6bit_float:
        for x in s.ab:
            x.AssertFreeElementMultiple = 16 if x.tlu else 1
        s.AssertSummationElementMultiple = 16


TRANSPOSING_LOAD_UNGUARDED: Final = Reject(
    "transposing-load-unguarded",
    rule="If the GPU transposes a DirectToVgprA/B operand as it loads it, that operand's AssertFree0ElementMultiple "
    "or AssertFree1ElementMultiple may not be a multiple of GlobalReadVectorWidthA/B.",
    message="AssertFree#ElementMultiple {AssertFree#ElementMultiple} removes the edge handling that the "
    "transposing loads of @ need",
    help="lower AssertFree#ElementMultiple, or turn DirectToVgpr@ off",
    keys=["AssertFree#ElementMultiple", "DirectToVgpr@", "GlobalReadVectorWidth@"],
    since="guarded-transpose-loads",
)


def shifted_transpose_loads(s: State, p: Problem, gpu: Gpu) -> None:
    """So it keeps the code that shifts it back at an edge, which a promise of whole loads would remove."""
    for x in s.ab:
        if x.enableGLTr and x.GuaranteeNoPartial:
            raise TRANSPOSING_LOAD_UNGUARDED(x)
