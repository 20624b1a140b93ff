"""Who orders the instructions of the main loop, and how that loop is unrolled."""

from typing import Final

from ...schema.gpus import Gpu
from ..compute.hardware import GFX1250
from ..model import Problem, Reject, State, derives, overrides

_STINKYTOFU: Final = 4
_FULL_OPTIMISATION: Final = 3
_EXPERT_MODE: Final = 2  # leaves VA_VDST and VM_VSRC hazards to the kernel

STINKYTOFU_UNSUPPORTED: Final = Reject(
    "stinkytofu-unsupported",
    rule="ScheduleIterAlg 4 needs a GPU that the StinkyTofu optimiser knows.",
    message="ScheduleIterAlg 4 hands the loop to StinkyTofu, which has no back end for {gpu}",
    help="set ScheduleIterAlg to 3 or less",
    keys=["ScheduleIterAlg"],
)


derives("_ScheduleIterAlg", "ScheduleIterAlg")


def scheduler(s: State, p: Problem, gpu: Gpu) -> None:
    """ScheduleIterAlg 4 emits the loop unscheduled and hands it to the StinkyTofu optimiser, which knows gfx1250."""
    if s.ScheduleIterAlg != _STINKYTOFU:
        s._ScheduleIterAlg, s._StinkyTofuOptLevel = s.ScheduleIterAlg, 0
    elif gpu.isa == GFX1250:
        s._ScheduleIterAlg, s._StinkyTofuOptLevel = 0, _FULL_OPTIMISATION
    else:
        raise STINKYTOFU_UNSUPPORTED()


def no_load_loop(s: State, p: Problem, gpu: Gpu) -> None:
    """The last iteration can be folded into the loop only with single prefetch, buffer loads and no fixed split."""
    if not s.SuppressNoLoadLoop:
        return
    if not (s.buffer_load and s.PrefetchGlobalRead == 1 and s.GlobalSplitU in (1, -1)):
        s.SuppressNoLoadLoop = False


overrides("ExpandPointerSwap", "ScheduleIterAlg", "PrefetchGlobalRead")


def pointer_swap(s: State, p: Problem, gpu: Gpu) -> None:
    """The loop is unrolled over both LDS buffers with single prefetch.

    It is with deeper prefetch too, for fp64 and for a sparse kernel whose metadata stays out of LDS.
    """
    if s._ScheduleIterAlg == 2:
        s.ExpandPointerSwap = True
    depth = s.PrefetchGlobalRead
    if s.ExpandPointerSwap:
        any_depth = p.sparse or p.data_type.is_double or p.data_type.is_double_complex
        if not (s.buffer_load and (depth == 1 or (depth > 1 and any_depth))):
            s.ExpandPointerSwap = False
    if p.sparse and s.has("sparse-layouts") and depth > 1 and not s.DirectToVgprSparseMetadata:
        s.ExpandPointerSwap = False


derives("ForceUnrollSubIter", "DepthU", "MIWaveTile", "1LDSBuffer", "ExpandPointerSwap")


def sub_iterations(s: State, p: Problem, gpu: Gpu) -> None:
    """A loop that is one instruction deep is cut in two along the wave's tile, to have something to overlap."""
    if s.EnableMatrixInstruction and s.DepthU == s.MatrixInstK and _can_halve_tile(s, p):
        s.ForceUnrollSubIter, s.numSubTiles = True, 2
        s.ClusterLocalRead, s.TailloopInNll = 1, False
    else:
        s.ForceUnrollSubIter, s.numSubTiles = False, 1


def _can_halve_tile(s: State, p: Problem) -> bool:
    if s.ExpandPointerSwap or not s.PrefetchGlobalRead or s.OneLDSBuffer or s.TDMInst:
        return False
    for x in s.ab:
        size = x.data_type.bytes
        packed_in_registers = x.tlu and not x.enableLDSTr and size < 4
        if x.MIWaveTile <= 2 or x.MIWaveTile % 2 or size != p.data_type.bytes or packed_in_registers:
            return False
    return bool(not p.sparse or s.TransposeLDSMetadata)


def expert_scheduling(s: State, p: Problem, gpu: Gpu) -> None:
    """A dense kernel may turn the GPU's dependency checks down, in the configurations where that is proven."""
    available = gpu.caps["HasSchedMode"]
    proven = available and not p.sparse and not p.data_type.is_single and _is_plain_wmma_loop(s) and not _has_extras(s)
    s.ExpertSchedulingMode = _EXPERT_MODE if proven else 0
    if p.sparse and not s.has("sparse-expert-mode"):
        available = False
    s.EnableStinkyTofuESM2 = available and not any(
        kind.is_double or kind.is_double_complex for kind in (s.a.mac_type, s.b.mac_type, p.compute_type)
    )
    s.ESMRuntimeGate = gpu.isa[:2] == (12, 0)


def _is_plain_wmma_loop(s: State) -> bool:
    scheduled = s._ScheduleIterAlg == 3 and s.ScheduleGlobalRead == s.ScheduleLocalWrite == s.GlobalReadPerMfma == 1
    addressed = s.UseSgprForGRO == -1 and s.Use64bShadowLimit == 1
    return bool(s.EnableMatrixInstruction) and s.WavefrontSize == 32 and scheduled and addressed


def _has_extras(s: State) -> bool:
    """Stream-K's own options need no place here: they are cleared without it."""
    loads = s.UnrollLoopSwapGlobalReadOrder or s.DirectToLds or s.UseInstOffsetForGRO or s.ConvertAfterDS
    loop = s.SuppressNoLoadLoop or s.ForceDisableShadowInit or s.StreamK or s.WorkGroupReduction
    interleaves_alpha = s.InterleaveAlpha == 1 if s.has("interleave-alpha-2") else s.InterleaveAlpha
    stores = interleaves_alpha or s.StorePriorityOpt or s.StoreSyncOpt or s.GroupLoadStore
    return bool(loads or loop or stores)


def local_read_latency(s: State, p: Problem, gpu: Gpu) -> None:
    """Only a direct-to-VGPR kernel can wait less than the usual time for its LDS reads."""
    if s.ExtraLatencyForLR < 0 and not (s.a.DirectToVgpr or s.b.DirectToVgpr):
        s.ExtraLatencyForLR = 0
