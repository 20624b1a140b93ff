"""Who orders the instructions of the main loop, and how that loop is unrolled."""

from ...schema.gpus import Gpu
from ..problem import Problem
from ..state import Rejected, State
from .hardware import GFX1250

_STINKYTOFU = 4
_FULL_OPTIMISATION = 3
_EXPERT_MODE = 2  # leaves VA_VDST and VM_VSRC hazards to the kernel
_EXPERT_MODE_NEEDS = {
    "_ScheduleIterAlg": 3,
    "WavefrontSize": 32,
    "ScheduleGlobalRead": 1,
    "ScheduleLocalWrite": 1,
    "GlobalReadPerMfma": 1,
    "UseSgprForGRO": -1,
    "Use64bShadowLimit": 1,
}
# Stream-K's own options need no place here: they are cleared without it.
_EXPERT_MODE_EXCLUDES = (
    *("UnrollLoopSwapGlobalReadOrder", "SuppressNoLoadLoop", "InterleaveAlpha", "DirectToLds", "UseInstOffsetForGRO"),
    *("StorePriorityOpt", "StoreSyncOpt", "GroupLoadStore", "StreamK", "WorkGroupReduction", "ConvertAfterDS"),
    "ForceDisableShadowInit",
)


def scheduler(s: State, p: Problem, gpu: Gpu) -> None:
    """ScheduleIterAlg 4 emits the loop unscheduled and hands it to the StinkyTofu optimiser, which knows gfx1250."""
    if s["ScheduleIterAlg"] != _STINKYTOFU:
        s["_ScheduleIterAlg"], s["_StinkyTofuOptLevel"] = s["ScheduleIterAlg"], 0
    elif gpu.isa == GFX1250:
        s["_ScheduleIterAlg"], s["_StinkyTofuOptLevel"] = 0, _FULL_OPTIMISATION
    else:
        raise Rejected("stinkytofu-unsupported")


def no_load_loop(s: State, p: Problem, gpu: Gpu) -> None:
    """The last iteration can be folded into the loop only with single prefetch, buffer loads and no fixed split."""
    if not s["SuppressNoLoadLoop"]:
        return
    if not (s["~BufferLoad"] and s["PrefetchGlobalRead"] == 1 and s["GlobalSplitU"] in (1, -1)):
        s["SuppressNoLoadLoop"] = False


def pointer_swap(s: State, p: Problem, gpu: Gpu) -> None:
    """The loop is unrolled over both LDS buffers with single prefetch, or with more for fp64 and sparse kernels."""
    if s["_ScheduleIterAlg"] == 2:
        s["ExpandPointerSwap"] = True
    if not s["ExpandPointerSwap"]:
        return
    depth = s["PrefetchGlobalRead"]
    any_depth = p.sparse or p.data_type.is_double or p.data_type.is_double_complex
    if not (s["~BufferLoad"] and (depth == 1 or (depth > 1 and any_depth))):
        s["ExpandPointerSwap"] = False


def sub_iterations(s: State, p: Problem, gpu: Gpu) -> None:
    """A loop that is one instruction deep is cut in two along the wave's tile, to have something to overlap."""
    if s["EnableMatrixInstruction"] and s["DepthU"] == s["MatrixInstK"] and _can_halve_tile(s, p):
        s["ForceUnrollSubIter"], s["numSubTiles"] = True, 2
        s["ClusterLocalRead"], s["TailloopInNll"] = 1, False
    else:
        s["ForceUnrollSubIter"], s["numSubTiles"] = False, 1


def _can_halve_tile(s: State, p: Problem) -> bool:
    if s["ExpandPointerSwap"] or not s["PrefetchGlobalRead"] or s["1LDSBuffer"] or s["TDMInst"]:
        return False
    for x in p.ab:
        size = x.data_type.bytes
        packed_in_registers = x.tlu and not s[x.enableLDSTr] and size < 4
        if s[x.MIWaveTile] <= 2 or s[x.MIWaveTile] % 2 or size != p.data_type.bytes or packed_in_registers:
            return False
    return bool(not p.sparse or s["TransposeLDSMetadata"])


def expert_scheduling(s: State, p: Problem, gpu: Gpu) -> None:
    """A dense kernel may turn the GPU's dependency checks down, in the configurations where that is proven."""
    available = gpu.caps["HasSchedMode"] and not p.sparse
    proven = (
        available
        and not p.data_type.is_single
        and s["EnableMatrixInstruction"]
        and _EXPERT_MODE_NEEDS.items() <= s.items()
        and not any(map(s.get, _EXPERT_MODE_EXCLUDES))
    )
    s["ExpertSchedulingMode"] = _EXPERT_MODE if proven else 0
    s["EnableStinkyTofuESM2"] = available and not any(
        kind.is_double or kind.is_double_complex for kind in (p.a.mac_type, p.b.mac_type, p.compute_type)
    )
    s["ESMRuntimeGate"] = gpu.isa[:2] == (12, 0)


def local_read_latency(s: State, p: Problem, gpu: Gpu) -> None:
    """Only a direct-to-VGPR kernel can wait less than the usual time for its LDS reads."""
    if s["ExtraLatencyForLR"] < 0 and not (s["DirectToVgprA"] or s["DirectToVgprB"]):
        s["ExtraLatencyForLR"] = 0
