"""Stream-K: a fixed grid of workgroups divides all the iterations of all the tiles among itself."""

from ...schema.gpus import Gpu
from ..problem import Problem
from ..state import Rejected, State

_STATIC, _DYNAMIC, _HYBRID = 3, 4, 5
_UNUSED_WITHOUT_STREAM_K = {
    "StreamKForceDPOnly": 0,
    "StreamKAtomic": 0,
    "StreamKWorkStealing": 0,
    "StreamKXCCMapping": 0,
    "StreamKFixupTreeReduction": 0,
    "DebugStreamK": 0,
    "PrefetchAcrossPersistent": 0,
    "DebugPersistentKernelLoopForever": False,
}


def stream_k_or_split_u(s: State, p: Problem, gpu: Gpu) -> None:
    """A kernel uses Stream-K or split-U, and the settings of the other are cleared."""
    if s["StreamK"] == 0:
        s.update(_UNUSED_WITHOUT_STREAM_K)
        return
    s["GlobalSplitU"] = s["AdaptiveGemmGSUA"] = 0
    s["GlobalSplitUAlgorithm"] = "MultipleBuffer"
    s["InternalSupportParams"] = {**s["InternalSupportParams"], "SupportUserGSU": False}


def stream_k_support(s: State, p: Problem, gpu: Gpu) -> None:
    """Stream-K is for one strided problem, in a fully scheduled assembly kernel with buffer stores."""
    if s["StreamK"] == 0:
        return
    if not s["EnableMatrixInstruction"] and s["KernelLanguage"] != "Assembly":
        raise Rejected("stream-k-source-kernel")
    if not p.values["StridedBatched"]:
        raise Rejected("stream-k-pointer-batch")
    if p.values["GroupedGemm"]:
        raise Rejected("stream-k-grouped")
    if s["ScheduleGlobalRead"] != 1:
        raise Rejected("stream-k-unscheduled-reads")
    if s["ScheduleLocalWrite"] != 1:
        raise Rejected("stream-k-unscheduled-writes")
    if s["_ScheduleIterAlg"] not in (0, 1, 2, 3):
        raise Rejected("stream-k-scheduler")
    if s["TDMInst"] == 3 and s["PrefetchGlobalRead"] not in (1, 2) and not s["UseSubtileImpl"]:
        raise Rejected("stream-k-tdm-prefetch")
    if not s["BufferStore"]:
        raise Rejected("stream-k-flat-store")


def data_parallel_only(s: State, p: Problem, gpu: Gpu) -> None:
    """Only the static mode can be held to whole tiles, which leaves nothing to add atomically."""
    if not s["StreamKForceDPOnly"]:
        return
    if s["StreamK"] != _STATIC:
        raise Rejected("data-parallel-mode")
    if s["StreamKAtomic"] == 1:
        raise Rejected("data-parallel-atomic")


def atomic_fixup(s: State, p: Problem, gpu: Gpu) -> None:
    """Partial tiles are added atomically only in fp32, without a work queue or a local split."""
    if s["StreamKAtomic"] != 1:
        return
    if s["StreamK"] in (_DYNAMIC, _HYBRID):
        raise Rejected("stream-k-atomic-mode")
    if not p.data_type.is_single:
        raise Rejected("stream-k-atomic-type")
    if s["LocalSplitU"] > 1:
        raise Rejected("stream-k-atomic-local-split")


def endless_loop(s: State, p: Problem, gpu: Gpu) -> None:
    """Only the static mode can be made to loop for ever."""
    if s["DebugPersistentKernelLoopForever"] and s["StreamK"] != _STATIC:
        raise Rejected("endless-loop-mode")


def work_stealing(s: State, p: Problem, gpu: Gpu) -> None:
    """Workgroups steal from work queues, with scalar atomics, and fix up through the workspace."""
    if not s["StreamKWorkStealing"]:
        return
    if s["StreamK"] not in (_DYNAMIC, _HYBRID):
        raise Rejected("work-stealing-mode")
    if s["StreamKAtomic"]:
        raise Rejected("work-stealing-atomic")
    if s["DebugStreamK"]:
        raise Rejected("work-stealing-debug")
    if not gpu.caps["HasSAtomic"]:
        raise Rejected("work-stealing-unsupported")
