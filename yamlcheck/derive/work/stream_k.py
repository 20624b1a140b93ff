"""Stream-K: a fixed grid of workgroups divides all the iterations of all the tiles among itself."""

from typing import Final

from ...schema.gpus import Gpu
from ..model import Problem, Reject, State, overrides
from .clusters import is_clustered

_STATIC, _DYNAMIC, _HYBRID = 3, 4, 5


overrides("GlobalSplitU", "StreamK")
overrides("GlobalSplitUAlgorithm", "StreamK")


def stream_k_or_split_u(s: State, p: Problem, gpu: Gpu) -> None:
    """A kernel uses Stream-K or split-U, and the settings of the other are cleared."""
    if s.StreamK == 0:
        s.StreamKForceDPOnly = s.StreamKAtomic = s.StreamKWorkStealing = s.StreamKXCCMapping = 0
        s.StreamKFixupTreeReduction = s.DebugStreamK = s.PrefetchAcrossPersistent = 0
        s.DebugPersistentKernelLoopForever = False
    else:
        s.GlobalSplitU = s.AdaptiveGemmGSUA = 0
        s.GlobalSplitUAlgorithm = "MultipleBuffer"
        s.set_support("SupportUserGSU", False)


STREAM_K_SOURCE_KERNEL: Final = Reject(
    "stream-k-source-kernel",
    rule="In a MAC kernel, StreamK needs KernelLanguage Assembly.",
    message="KernelLanguage is {KernelLanguage} in a Stream-K kernel without a matrix instruction",
    help="set KernelLanguage to Assembly",
    keys=["KernelLanguage", "StreamK", "EnableMatrixInstruction"],
)
STREAM_K_POINTER_BATCH: Final = Reject(
    "stream-k-pointer-batch",
    rule="StreamK needs a problem with StridedBatched.",
    message="StreamK {StreamK} cannot serve a problem whose StridedBatched is false",
    help="set StreamK to 0 and GlobalSplitU to 1 or more",
    keys=["StreamK", "StridedBatched"],
)
STREAM_K_GROUPED: Final = Reject(
    "stream-k-grouped",
    rule="StreamK cannot be used for a GroupedGemm.",
    message="StreamK {StreamK} cannot serve a GroupedGemm",
    help="set StreamK to 0 and GlobalSplitU to 1 or more",
    keys=["StreamK", "GroupedGemm"],
)
STREAM_K_UNSCHEDULED_READS: Final = Reject(
    "stream-k-unscheduled-reads",
    rule="StreamK needs ScheduleGlobalRead 1.",
    message="ScheduleGlobalRead is {ScheduleGlobalRead} in a Stream-K kernel",
    help="set ScheduleGlobalRead to 1",
    keys=["ScheduleGlobalRead", "StreamK"],
)
STREAM_K_UNSCHEDULED_WRITES: Final = Reject(
    "stream-k-unscheduled-writes",
    rule="StreamK needs ScheduleLocalWrite 1.",
    message="ScheduleLocalWrite is {ScheduleLocalWrite} in a Stream-K kernel",
    help="set ScheduleLocalWrite to 1",
    keys=["ScheduleLocalWrite", "StreamK"],
)
STREAM_K_SCHEDULER: Final = Reject(
    "stream-k-scheduler",
    rule="StreamK needs a ScheduleIterAlg from 0 to 4.",
    message="Stream-K has no ScheduleIterAlg {ScheduleIterAlg}",
    help="set ScheduleIterAlg to a value from 0 to 4",
    keys=["ScheduleIterAlg", "StreamK"],
)
STREAM_K_TDM_PREFETCH: Final = Reject(
    "stream-k-tdm-prefetch",
    rule="StreamK with TDMInst 3 needs PrefetchGlobalRead 1 or 2, unless UseSubtileImpl is on.",
    message="PrefetchGlobalRead is {PrefetchGlobalRead} in a Stream-K kernel with TDM",
    help="set PrefetchGlobalRead to 1 or 2",
    keys=["PrefetchGlobalRead", "TDMInst", "StreamK", "UseSubtileImpl"],
)
STREAM_K_FLAT_STORE: Final = Reject(
    "stream-k-flat-store",
    rule="StreamK needs BufferStore.",
    message="BufferStore is off in a Stream-K kernel",
    help="set BufferStore to true",
    keys=["BufferStore", "StreamK"],
)


def stream_k_support(s: State, p: Problem, gpu: Gpu) -> None:
    """Stream-K is for one strided problem, in a fully scheduled assembly kernel with buffer stores."""
    if s.StreamK == 0:
        return
    if not s.EnableMatrixInstruction and s.KernelLanguage != "Assembly":
        raise STREAM_K_SOURCE_KERNEL()
    if not p.StridedBatched:
        raise STREAM_K_POINTER_BATCH()
    if p.GroupedGemm:
        raise STREAM_K_GROUPED()
    if s.ScheduleGlobalRead != 1:
        raise STREAM_K_UNSCHEDULED_READS()
    if s.ScheduleLocalWrite != 1:
        raise STREAM_K_UNSCHEDULED_WRITES()
    if s._ScheduleIterAlg not in (0, 1, 2, 3):
        raise STREAM_K_SCHEDULER()
    if s.TDMInst == 3 and s.PrefetchGlobalRead not in (1, 2) and not s.UseSubtileImpl:
        raise STREAM_K_TDM_PREFETCH()
    if not s.BufferStore:
        raise STREAM_K_FLAT_STORE()


DATA_PARALLEL_MODE: Final = Reject(
    "data-parallel-mode",
    rule="StreamKForceDPOnly needs StreamK 3.",
    message="StreamKForceDPOnly is on with StreamK {StreamK}",
    help="set StreamK to 3, or StreamKForceDPOnly to 0",
    keys=["StreamKForceDPOnly", "StreamK"],
)
DATA_PARALLEL_ATOMIC: Final = Reject(
    "data-parallel-atomic",
    rule="StreamKForceDPOnly cannot be used with StreamKAtomic.",
    message="StreamKForceDPOnly and StreamKAtomic are both on",
    help="set StreamKAtomic to 0",
    keys=["StreamKAtomic", "StreamKForceDPOnly", "StreamK"],
)


def data_parallel_only(s: State, p: Problem, gpu: Gpu) -> None:
    """Only the static mode can be held to whole tiles, which leaves nothing to add atomically."""
    if not s.StreamKForceDPOnly:
        return
    if s.StreamK != _STATIC:
        raise DATA_PARALLEL_MODE()
    if s.StreamKAtomic == 1:
        raise DATA_PARALLEL_ATOMIC()


STREAM_K_ATOMIC_MODE: Final = Reject(
    "stream-k-atomic-mode",
    rule="StreamKAtomic cannot be used with StreamK 4 or 5.",
    message="StreamKAtomic is on with StreamK {StreamK}",
    help="set StreamKAtomic to 0, or StreamK to 3",
    keys=["StreamKAtomic", "StreamK"],
)
STREAM_K_ATOMIC_TYPE: Final = Reject(
    "stream-k-atomic-type",
    rule="StreamKAtomic needs a DataType of fp32.",
    message="StreamKAtomic is on for {DataType} inputs",
    help="set StreamKAtomic to 0",
    keys=["StreamKAtomic", "StreamK", "DataType"],
)
STREAM_K_ATOMIC_LOCAL_SPLIT: Final = Reject(
    "stream-k-atomic-local-split",
    rule="StreamKAtomic cannot be used with a LocalSplitU above 1.",
    message="StreamKAtomic is on with LocalSplitU {LocalSplitU}",
    help="set StreamKAtomic to 0, or the third number of WorkGroup to 1",
    keys=["StreamKAtomic", "LocalSplitU", "StreamK"],
)


def atomic_fixup(s: State, p: Problem, gpu: Gpu) -> None:
    """Partial tiles are added atomically only in fp32, without a work queue or a local split."""
    if s.StreamKAtomic != 1:
        return
    if s.StreamK in (_DYNAMIC, _HYBRID):
        raise STREAM_K_ATOMIC_MODE()
    if not p.data_type.is_single:
        raise STREAM_K_ATOMIC_TYPE()
    if s.LocalSplitU > 1:
        raise STREAM_K_ATOMIC_LOCAL_SPLIT()


ENDLESS_LOOP_MODE: Final = Reject(
    "endless-loop-mode",
    rule="DebugPersistentKernelLoopForever needs StreamK 3.",
    message="DebugPersistentKernelLoopForever is on with StreamK {StreamK}",
    help="set DebugPersistentKernelLoopForever to false",
    keys=["DebugPersistentKernelLoopForever", "StreamK"],
)


def endless_loop(s: State, p: Problem, gpu: Gpu) -> None:
    """Only the static mode can be made to loop for ever."""
    if s.DebugPersistentKernelLoopForever and s.StreamK != _STATIC:
        raise ENDLESS_LOOP_MODE()


WORK_STEALING_MODE: Final = Reject(
    "work-stealing-mode",
    rule="StreamKWorkStealing needs StreamK 4 or 5.",
    message="StreamKWorkStealing is on with StreamK {StreamK}",
    help="set StreamK to 4 or 5, or StreamKWorkStealing to 0",
    keys=["StreamKWorkStealing", "StreamK"],
)
WORK_STEALING_ATOMIC: Final = Reject(
    "work-stealing-atomic",
    rule="StreamKWorkStealing cannot be used with StreamKAtomic.",
    message="StreamKWorkStealing is on with StreamKAtomic {StreamKAtomic}",
    help="set StreamKAtomic to 0",
    keys=["StreamKAtomic", "StreamKWorkStealing", "StreamK"],
)
WORK_STEALING_DEBUG: Final = Reject(
    "work-stealing-debug",
    rule="StreamKWorkStealing cannot be used with DebugStreamK.",
    message="StreamKWorkStealing is on with DebugStreamK {DebugStreamK}",
    help="set DebugStreamK to 0",
    keys=["DebugStreamK", "StreamKWorkStealing", "StreamK"],
)
WORK_STEALING_UNSUPPORTED: Final = Reject(
    "work-stealing-unsupported",
    rule="StreamKWorkStealing needs a GPU with scalar atomics.",
    message="StreamKWorkStealing needs scalar atomics, which {gpu} lacks",
    help="set StreamKWorkStealing to 0",
    keys=["StreamKWorkStealing", "StreamK"],
)


def work_stealing(s: State, p: Problem, gpu: Gpu) -> None:
    """Workgroups steal from work queues, with scalar atomics, and fix up through the workspace."""
    if not s.StreamKWorkStealing:
        return
    if s.StreamK not in (_DYNAMIC, _HYBRID):
        raise WORK_STEALING_MODE()
    if s.StreamKAtomic:
        raise WORK_STEALING_ATOMIC()
    if s.DebugStreamK:
        raise WORK_STEALING_DEBUG()
    if not gpu.caps["HasSAtomic"]:
        raise WORK_STEALING_UNSUPPORTED()


def extra_iterations(s: State, p: Problem, gpu: Gpu) -> None:
    """Stream-K without a pure work queue can share out spare iterations by tile; a cluster only if it is plain."""
    is_able = s.StreamK in (3, 5) and not s.StreamKForceDPOnly
    if is_able and is_clustered(s) and (p.Gradient or p.sparse or s.UseSubtileImpl):
        is_able = False
    if s.InternalSupportParams.get("SupportStreamKPerTileExtraIters") is not is_able:
        s.set_support("SupportStreamKPerTileExtraIters", is_able)
