"""The steps within one iteration of the main loop, and how far ahead they read."""

from typing import Final

from ...schema.gpus import Gpu
from ..model import Crash, Problem, Reject, State, derives, overrides
from ..model.stand_ins import UNUSABLE_VALUE
from ..subtile.scales import is_dual_period

SEARCHED_DEPTHS: Final = (1024, 512, 256, 128, 64, 32, 16)
_LONG_LOOP: Final = 4


def first_depth(s: State, p: Problem, gpu: Gpu) -> None:
    """DepthU -1 asks for a search, which starts from the deepest loop."""
    if s.DepthU == -1:
        s.DepthU = SEARCHED_DEPTHS[0]
        s.searches_depth = True


INNER_UNROLL_SOURCE_KERNEL: Final = Reject(
    "inner-unroll-source-kernel",
    rule="An InnerUnroll other than 1 needs KernelLanguage Assembly.",
    message="InnerUnroll is {InnerUnroll} in a {KernelLanguage} kernel",
    help="set KernelLanguage to Assembly",
    keys=["InnerUnroll", "KernelLanguage"],
)
INNER_UNROLL_ZERO: Final = Crash(
    "inner-unroll-zero",
    rule="InnerUnroll cannot be 0, also where ScheduleIterAlg 2 sets it to DepthU divided by MatrixInstK.",
    message="InnerUnroll comes to 0 with DepthU {DepthU} and ScheduleIterAlg {ScheduleIterAlg}",
    help="set InnerUnroll to 1 or more, and make DepthU at least one instruction deep",
    keys=["InnerUnroll", "DepthU", "ScheduleIterAlg"],
)
LOOP_WITHOUT_STEPS: Final = Reject(
    "loop-without-steps",
    rule="DepthU divided by LocalSplitU and InnerUnroll must leave at least one step of the loop, which in a matrix "
    "kernel is MatrixInstK.",
    message="DepthU {DepthU} over LocalSplitU {LocalSplitU} and InnerUnroll {InnerUnroll} leaves {LoopUnroll}, "
    "less than one step of {step}",
    help="raise DepthU, or lower InnerUnroll or the local split",
    keys=["DepthU", "InnerUnroll", "LocalSplitU", "MatrixInstK", "NumWaveSplitK"],
)


derives("LoopUnroll", formula="DepthU / LocalSplitU / InnerUnroll")
derives("LoopIters", formula="DepthU / LocalSplitU / InnerUnroll / MatrixInstK", kernel="matrix")
derives("LoopIters", "DepthU", "InnerUnroll", "WorkGroup", kernel="mac")


def loop_steps(s: State, p: Problem, gpu: Gpu) -> None:
    """An iteration is at least one step: DepthU, shared among the local splits, over what a step consumes."""
    depth = s.DepthU // s.LocalSplitU
    if s.DepthU % s.LocalSplitU:
        s.Valid = False
    if s.KernelLanguage != "Assembly" and s.InnerUnroll != 1:
        raise INNER_UNROLL_SOURCE_KERNEL()
    if s.InnerUnroll == 0:
        raise INNER_UNROLL_ZERO()
    s.LoopUnroll = depth = depth // s.InnerUnroll
    step = 1
    if s.EnableMatrixInstruction:
        step = int(s.MatrixInstK)
    elif s.UseDotInstruction:
        step = s.NumDotElements * s.NumWaveSplitK
    s.LoopIters = depth // step
    if s.LoopIters < 1:
        raise LOOP_WITHOUT_STEPS(step=step)


DIRECT_TO_VGPR_PREFETCH_TOO_FAR: Final = Reject(
    "direct-to-vgpr-prefetch-too-far",
    rule="With ClusterLocalRead and just one of DirectToVgprA and DirectToVgprB, PrefetchLocalRead must be less than "
    "LoopIters, the number of steps in one DepthU.",
    message="PrefetchLocalRead {PrefetchLocalRead} reaches past an iteration of {LoopIters} steps in a "
    "direct-to-VGPR kernel",
    help="keep PrefetchLocalRead below {LoopIters}, or raise DepthU",
    keys=["PrefetchLocalRead", "LoopIters", "DirectToVgprA", "DirectToVgprB", "ClusterLocalRead"],
)


overrides("ClusterLocalRead", "PrefetchLocalRead", "LoopIters", "HalfPLR")
overrides("PrefetchLocalRead", "LoopIters", "ClusterLocalRead", "ScheduleIterAlg")


def local_prefetch(s: State, p: Problem, gpu: Gpu) -> None:
    """Reading a whole iteration ahead is no prefetch at all, so it is turned off."""
    if is_dual_period(s) or not (s.ClusterLocalRead and s.PrefetchLocalRead >= s.LoopIters):
        return
    if s._ScheduleIterAlg != 2 and not s.ForceUnrollSubIter:
        if bool(s.a.DirectToVgpr) != bool(s.b.DirectToVgpr):
            raise DIRECT_TO_VGPR_PREFETCH_TOO_FAR()
        s.ClusterLocalRead = s.PrefetchLocalRead = 0


DOT2_PREFETCH_UNEVEN: Final = Reject(
    "dot2-prefetch-uneven",
    rule="In a dot2 kernel, PrefetchLocalRead plus 1 must divide LoopIters, the number of steps in one DepthU.",
    message="{LoopIters} steps do not divide among the {buffers} buffers of PrefetchLocalRead {PrefetchLocalRead}",
    help="choose PrefetchLocalRead so that one more than it divides {LoopIters}",
    keys=["PrefetchLocalRead", "LoopIters", "UseDotInstruction"],
)


def mac_prefetch(s: State, p: Problem, gpu: Gpu) -> None:
    """A MAC kernel does not cluster its LDS reads, and dot2 cycles evenly through its register buffers."""
    if s.EnableMatrixInstruction:
        return
    s.ClusterLocalRead = 0
    if s.UseDotInstruction:
        s.PrefetchLocalRead = ahead = min(s.PrefetchLocalRead, s.LoopIters - 1)
        if ahead == -1:
            raise UNUSABLE_VALUE(key="PrefetchLocalRead", value=ahead)
        if s.LoopIters % (ahead + 1):
            raise DOT2_PREFETCH_UNEVEN(buffers=ahead + 1)


LOCAL_READ_BELOW_INPUT: Final = Reject(
    "local-read-below-input",
    rule="With PrefetchLocalRead, LocalReadVectorWidth must be at least MIInputPerThread, with exceptions such as "
    "sparse problems and gfx1250.",
    message="a read of {LocalReadVectorWidth@} elements of @ is less than the {MIInputPerThread@} that an "
    "instruction takes",
    help="raise the local read width to {MIInputPerThread@}",
    keys=["LocalReadVectorWidth@", "MIInputPerThread@", "PrefetchLocalRead"],
)
LOCAL_READ_UNEVEN_STEPS: Final = Reject(
    "local-read-uneven-steps",
    rule="With PrefetchLocalRead, the steps that one LDS read feeds (LocalReadVectorWidth divided by "
    "MIInputPerThread) must divide LoopIters.",
    message="one read of @ feeds {fed} steps, which does not divide the {LoopIters} of an iteration",
    help="lower the local read width, or change DepthU",
    keys=["LocalReadVectorWidth@", "LoopIters", "MIInputPerThread@", "PrefetchLocalRead", "ScheduleIterAlg"],
)
LOCAL_PREFETCH_PAST_ITERATION: Final = Reject(
    "local-prefetch-past-iteration",
    rule="PrefetchLocalRead times the steps that one LDS read feeds (LocalReadVectorWidth divided by "
    "MIInputPerThread) may not exceed LoopIters.",
    message="{PrefetchLocalRead} reads of @ ahead, each feeding {fed} steps, pass the {LoopIters} steps of an "
    "iteration",
    help="lower PrefetchLocalRead or the local read width, or raise DepthU",
    keys=["PrefetchLocalRead", "LocalReadVectorWidth@", "LoopIters", "MIInputPerThread@", "ClusterLocalRead"],
)


def prefetched_reads(s: State, p: Problem, gpu: Gpu) -> None:
    """One LDS read feeds a whole number of steps, and an iteration has enough steps for those read ahead."""
    if not (s.EnableMatrixInstruction and s.PrefetchLocalRead > 0):
        return
    steps = s.LoopIters
    for x in s.ab:
        fed = x.LocalReadVectorWidth // x.MIInputPerThread
        if fed == 0:
            if not _input_takes_several_reads(s, p, gpu):
                raise LOCAL_READ_BELOW_INPUT(x)
        elif steps % fed:
            raise LOCAL_READ_UNEVEN_STEPS(x, fed=fed)
        elif s.PrefetchLocalRead * fed > steps:
            raise LOCAL_PREFETCH_PAST_ITERATION(x, fed=fed)


def _input_takes_several_reads(s: State, p: Problem, gpu: Gpu) -> bool:
    deep_fp8 = p.data_type.is_8bit_float and s.MatrixInstK in (64, 128)
    return bool(p.sparse or s.UseF32XEmulation or deep_fp8 or gpu.caps["HasWMMA_V3"])


DEEP_PREFETCH_NEEDS_DIRECT_TO_LDS: Final = Reject(
    "deep-prefetch-needs-direct-to-lds",
    rule="A PrefetchGlobalRead of 3 or more needs DirectToLds for both operands.",
    message="PrefetchGlobalRead is {PrefetchGlobalRead}, but an operand passes through registers",
    help="lower PrefetchGlobalRead to 2, or make DirectToLds 1 work for both operands",
    keys=["PrefetchGlobalRead", "DirectToLdsA", "DirectToLdsB"],
)
DEEP_PREFETCH_NEEDS_LOCAL_PREFETCH: Final = Reject(
    "deep-prefetch-needs-local-prefetch",
    rule="A PrefetchGlobalRead of 3 or more needs PrefetchLocalRead to come to at least 1.",
    message="PrefetchGlobalRead is {PrefetchGlobalRead}, but PrefetchLocalRead comes to 0",
    help="lower PrefetchGlobalRead to 2, or keep PrefetchLocalRead above 0 and below {LoopIters}",
    keys=["PrefetchGlobalRead", "PrefetchLocalRead"],
)
DEEP_PREFETCH_SCHEDULER: Final = Reject(
    "deep-prefetch-scheduler",
    rule="A PrefetchGlobalRead of 3 or more needs ScheduleIterAlg 3.",
    message="PrefetchGlobalRead is {PrefetchGlobalRead} with ScheduleIterAlg {ScheduleIterAlg}",
    help="set ScheduleIterAlg to 3",
    keys=["PrefetchGlobalRead", "ScheduleIterAlg"],
)
DEEP_PREFETCH_SPARSE: Final = Reject(
    "deep-prefetch-sparse",
    rule="In a sparse kernel, PrefetchGlobalRead may be at most 2.",
    message="PrefetchGlobalRead is {PrefetchGlobalRead} for a sparse problem",
    help="lower PrefetchGlobalRead to 2",
    keys=["PrefetchGlobalRead", "Sparse"],
)


def deep_prefetch(s: State, p: Problem, gpu: Gpu) -> None:
    """Three or more iterations in flight have no registers to wait in: both dense operands go straight to LDS."""
    if s.PrefetchGlobalRead < 3:
        return
    if not (s.a.DirectToLds and s.b.DirectToLds):
        raise DEEP_PREFETCH_NEEDS_DIRECT_TO_LDS()
    if s.PrefetchLocalRead == 0:
        raise DEEP_PREFETCH_NEEDS_LOCAL_PREFETCH()
    if s._ScheduleIterAlg != 3:
        raise DEEP_PREFETCH_SCHEDULER()
    if p.sparse:
        raise DEEP_PREFETCH_SPARSE()


WIDE_LOCAL_READ_UNBUFFERED: Final = Reject(
    "wide-local-read-unbuffered",
    rule="A LocalReadVectorWidth above MIInputPerThread needs ClusterLocalRead, or a PrefetchLocalRead or InnerUnroll "
    "large enough to keep the whole read in registers.",
    message="one read of @ feeds {fed} steps, but ClusterLocalRead comes to 0 and InnerUnroll is {InnerUnroll}",
    help="use ClusterLocalRead 1 with PrefetchLocalRead below {LoopIters}, or a local read width of "
    "{MIInputPerThread@}",
    keys=[
        "ClusterLocalRead",
        "LocalReadVectorWidth@",
        "PrefetchLocalRead",
        "InnerUnroll",
        "MIInputPerThread@",
        "LoopIters",
    ],
)


def wide_reads(s: State, p: Problem, gpu: Gpu) -> None:
    """A read that feeds several steps needs them all in registers: clustered, prefetched or unrolled."""
    if not s.EnableMatrixInstruction:
        return
    for x in s.ab:
        if x.LocalReadVectorWidth > x.MIInputPerThread and not s.ClusterLocalRead:
            all_prefetched = s.PrefetchLocalRead >= s.LoopIters and s.InnerUnroll == 1
            if not all_prefetched and s.InnerUnroll < (fed := x.LocalReadVectorWidth // x.MIInputPerThread):
                raise WIDE_LOCAL_READ_UNBUFFERED(x, fed=fed)


DEPTH_UNEVEN_LOCAL_SPLIT: Final = Reject(
    "depth-uneven-local-split",
    rule="DepthU must be a multiple of LocalSplitU.",
    message="DepthU {DepthU} does not divide among {LocalSplitU} local splits",
    help="make DepthU a multiple of {LocalSplitU}",
    keys=["DepthU", "LocalSplitU"],
)


def even_local_split(s: State, p: Problem, gpu: Gpu) -> None:
    """DepthU divides evenly among the local splits. A build holds this against a solution only if nothing else."""
    if not s.Valid:
        raise DEPTH_UNEVEN_LOCAL_SPLIT()
    s.AssignedProblemIndependentDerivedParameters = s.AssignedDerivedParameters = True


overrides("InnerUnroll", "ScheduleIterAlg", "DepthU")


def whole_depth_unroll(s: State, p: Problem, gpu: Gpu) -> None:
    """ScheduleIterAlg 2 unrolls all of DepthU at once, out of a single LDS buffer."""
    if s._ScheduleIterAlg == 2:
        s.InnerUnroll = s.DepthU // s.MatrixInstK
        s.PrefetchLocalRead = s.OneLDSBuffer = 1


DOUBLE_PREFETCH_UNCLUSTERED: Final = Reject(
    "double-prefetch-unclustered",
    rule="PrefetchLocalRead 2 needs ClusterLocalRead if both inputs are narrower than 32 bits and LoopIters is 4 or "
    "more.",
    message="PrefetchLocalRead is 2 without ClusterLocalRead in a loop of {LoopIters} steps",
    help="set ClusterLocalRead to 1, or PrefetchLocalRead to 1",
    keys=["PrefetchLocalRead", "ClusterLocalRead", "DepthU"],
    since="double-local-prefetch",
)


def clustered_double_prefetch(s: State, p: Problem, gpu: Gpu) -> None:
    """PrefetchLocalRead 2 without ClusterLocalRead is for up to three steps, or for 32-bit inputs."""
    if s.PrefetchLocalRead != 2 or s.ClusterLocalRead or not s.EnableMatrixInstruction:
        return
    if s.LoopIters >= _LONG_LOOP and s.a.mac_type.bytes < 4 and s.b.mac_type.bytes < 4:
        raise DOUBLE_PREFETCH_UNCLUSTERED()
