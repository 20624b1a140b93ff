"""Which way the operands lie in LDS, and the instructions that transpose them while reading."""

from ...schema.gpus import Gpu
from ..problem import Problem
from ..state import Crashed, Rejected, State
from .hardware import GFX1250

_LDS_TRANSPOSES = {
    0.5: ("HasLDSTrB64B4",),
    0.75: ("HasLDSTrB96B6",),
    1: ("HasLDSTrB64B8",),
    2: ("HasLDSTrB64B16", "HasLDSTrB128B16"),
}
_GLOBAL_TRANSPOSES: dict[float, str] = {1: "HasGLTr8B64", 2: "HasGLTr16B128"}


def lds_direction(s: State, p: Problem, gpu: Gpu) -> None:
    """TransposeLDS 0 keeps M and N contiguous in LDS, 2 keeps K, and 1 keeps whatever global memory has."""
    mode = s["TransposeLDS"]
    if not s["EnableMatrixInstruction"]:
        if s["UseDotInstruction"] and mode not in (-1, 2):
            raise Rejected("dot2-lds-direction")
        mode = 2 if s["UseDotInstruction"] else 0
    elif mode == -1:
        mode = 0 if p.a.tlu and p.b.tlu else 1
    s["TransposeLDS"] = mode
    if mode == 1:
        s["UnrollMajorLDSA"], s["UnrollMajorLDSB"] = not p.a.tlu, not p.b.tlu
    elif mode in (0, 2):
        s["UnrollMajorLDSA"] = s["UnrollMajorLDSB"] = 1 if mode else 0
    elif "UnrollMajorLDSA" not in s or "UnrollMajorLDSB" not in s:
        # For any other mode a build goes on with the stored directions.
        raise Crashed("value-unusable", key="TransposeLDS", value=mode)


def transposing_reads(s: State, p: Problem, gpu: Gpu) -> None:
    """Where the GPU can transpose elements of that size as it reads them, each lane takes them one at a time."""
    caps = gpu.caps
    for x in p.ab:
        size = x.mac_type.bytes
        wanted = s["LDSTrInst"] and not s[x.UnrollMajorLDS]
        s[x.enableLDSTr] = from_lds = bool(wanted) and any(map(caps.get, _LDS_TRANSPOSES.get(size, ())))
        direct = s[x.DirectToVgpr] and x.tlu
        s[x.enableGLTr] = from_global = direct and size in _GLOBAL_TRANSPOSES and caps[_GLOBAL_TRANSPOSES[size]]
        if from_lds or from_global:
            s[x.VectorWidth] = 1
    s["enableLDSTrMXSA"] = s["enableLDSTrMXSB"] = False


def something_to_transpose(s: State, p: Problem, gpu: Gpu) -> None:
    """TransposeLDS 1 needs an operand that is contiguous in K."""
    if s["TransposeLDS"] == 1 and p.a.tlu and p.b.tlu:
        raise Rejected("transpose-lds-without-k-major")


def transposing_pointer_swap(s: State, p: Problem, gpu: Gpu) -> None:
    """Transposing LDS reads do not work in a loop that is unrolled over both LDS buffers."""
    if s["ExpandPointerSwap"] == 1 and s["LDSTrInst"]:
        raise Rejected("lds-transpose-pointer-swap")


def transposing_buffers(s: State, p: Problem, gpu: Gpu) -> None:
    """The same holds for any ExpandPointerSwap that is not zero, once there are two buffers."""
    if s["ExpandPointerSwap"] and (s["enableLDSTrA"] or s["enableLDSTrB"]) and not s["1LDSBuffer"]:
        raise Rejected("lds-transpose-two-buffers")


def sub_byte_edges(s: State, p: Problem, gpu: Gpu) -> None:
    """On gfx1250, fp4 and fp6 cannot be repacked in registers, and edges must fall between whole loads."""
    if gpu.isa != GFX1250 or s["KernelLanguage"] != "Assembly":
        return
    a, b = p.ab
    if a.data_type.bytes >= 1 and b.data_type.bytes >= 1:
        return
    if a.mac_type.is_float4 or b.mac_type.is_float4:
        for x in p.ab:
            if not (s[x.enableLDSTr] or s[x.UnrollMajorLDS]):
                raise Rejected("fp4-needs-transposing-read", x)
        s["AssertFree0ElementMultiple"] = s["AssertFree1ElementMultiple"] = 2
        s["AssertSummationElementMultiple"] = 8
    if a.mac_type.is_6bit_float or b.mac_type.is_6bit_float:
        for x in p.ab:
            s[x.AssertFreeElementMultiple] = 16 if x.tlu else 1
        s["AssertSummationElementMultiple"] = 16
