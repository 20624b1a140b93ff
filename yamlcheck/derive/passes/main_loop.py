"""The steps within one iteration of the main loop, and how far ahead they read."""

from ...schema.gpus import Gpu
from ..problem import Problem
from ..state import Crashed, Rejected, State
from .split_u import splits_k
from .stagger import disable_stagger

SEARCHED_DEPTHS = (1024, 512, 256, 128, 64, 32, 16)


def first_depth(s: State, p: Problem, gpu: Gpu) -> None:
    """DepthU -1 asks for a search, which starts from the deepest loop."""
    if s["DepthU"] == -1:
        s["DepthU"] = SEARCHED_DEPTHS[0]
        s["~SearchesDepth"] = True


def loop_steps(s: State, p: Problem, gpu: Gpu) -> None:
    """An iteration is at least one step: DepthU, shared among the local splits, over what a step consumes."""
    depth, uneven = divmod(s["DepthU"], s["LocalSplitU"])
    if uneven:
        s["Valid"] = False
    if s["KernelLanguage"] != "Assembly" and s["InnerUnroll"] != 1:
        raise Rejected("inner-unroll-source-kernel")
    if s["InnerUnroll"] == 0:
        raise Crashed("inner-unroll-zero")
    s["LoopUnroll"] = depth = depth // s["InnerUnroll"]
    step = 1
    if s["EnableMatrixInstruction"]:
        step = s["MatrixInstK"]
    elif s["UseDotInstruction"]:
        step = s["NumDotElements"] * s["NumWaveSplitK"]
    s["LoopIters"] = depth // step
    if s["LoopIters"] < 1:
        raise Rejected("loop-without-steps", step=step)


def local_prefetch(s: State, p: Problem, gpu: Gpu) -> None:
    """Reading a whole iteration ahead is no prefetch at all, so it is turned off."""
    whole_iteration = s["ClusterLocalRead"] and s["PrefetchLocalRead"] >= s["LoopIters"]
    if whole_iteration and s["_ScheduleIterAlg"] != 2 and not s["ForceUnrollSubIter"]:
        if s["DirectToVgprA"] ^ s["DirectToVgprB"]:
            raise Rejected("direct-to-vgpr-prefetch-too-far")
        s["ClusterLocalRead"] = s["PrefetchLocalRead"] = 0


def mac_prefetch(s: State, p: Problem, gpu: Gpu) -> None:
    """A MAC kernel does not cluster its LDS reads, and dot2 cycles evenly through its register buffers."""
    if s["EnableMatrixInstruction"]:
        return
    s["ClusterLocalRead"] = 0
    if s["UseDotInstruction"]:
        s["PrefetchLocalRead"] = ahead = min(s["PrefetchLocalRead"], s["LoopIters"] - 1)
        if s["LoopIters"] % (ahead + 1):
            raise Rejected("dot2-prefetch-uneven", buffers=ahead + 1)


def prefetched_reads(s: State, p: Problem, gpu: Gpu) -> None:
    """One LDS read feeds a whole number of steps, and an iteration has enough steps for those read ahead."""
    if not (s["EnableMatrixInstruction"] and s["PrefetchLocalRead"] > 0):
        return
    steps = s["LoopIters"]
    for x in p.ab:
        fed = s[x.LocalReadVectorWidth] // s[x.MIInputPerThread]
        if fed == 0:
            if not _input_takes_several_reads(s, p, gpu):
                raise Rejected("local-read-below-input", x)
        elif steps % fed:
            raise Rejected("local-read-uneven-steps", x, fed=fed)
        elif s["PrefetchLocalRead"] * fed > steps:
            raise Rejected("local-prefetch-past-iteration", x, fed=fed)


def _input_takes_several_reads(s: State, p: Problem, gpu: Gpu) -> bool:
    deep_fp8 = p.data_type.is_8bit_float and s["MatrixInstK"] in (64, 128)
    return bool(p.sparse or s["UseF32XEmulation"] or deep_fp8 or gpu.caps["HasWMMA_V3"])


def cache_prefetch_support(s: State, p: Problem, gpu: Gpu) -> None:
    """Prefetching into L2 needs the instruction, and runs unstaggered."""
    if s["PrefetchGL2"] > 0:
        if not gpu.caps["HasGlobalPrefetch"]:
            raise Crashed("cache-prefetch-unsupported")
        disable_stagger(s)


def cache_prefetch_split(s: State, p: Problem, gpu: Gpu) -> None:
    """Prefetching into L2 assumes that one workgroup walks the whole of K."""
    if s["PrefetchGL2"] <= 0:
        return
    s["InternalSupportParams"] = {**s["InternalSupportParams"], "SupportUserGSU": False}
    if splits_k(s):
        raise Rejected("cache-prefetch-split-u")
    if s["StreamK"] != 0:
        raise Rejected("cache-prefetch-stream-k")


def cache_prefetch_problem(s: State, p: Problem, gpu: Gpu) -> None:
    """Prefetching into L2 needs strided batches, and metadata that goes through LDS."""
    if s["PrefetchGL2"] <= 0:
        return
    if not p.values["StridedBatched"]:
        raise Rejected("cache-prefetch-pointer-batch")
    if s["DirectToVgprSparseMetadata"]:
        raise Rejected("cache-prefetch-metadata-in-registers")


def deep_prefetch(s: State, p: Problem, gpu: Gpu) -> None:
    """Three or more iterations in flight have no registers to wait in: both dense operands go straight to LDS."""
    if s["PrefetchGlobalRead"] < 3:
        return
    if not (s["DirectToLdsA"] and s["DirectToLdsB"]):
        raise Rejected("deep-prefetch-needs-direct-to-lds")
    if s["PrefetchLocalRead"] == 0:
        raise Rejected("deep-prefetch-needs-local-prefetch")
    if s["_ScheduleIterAlg"] != 3:
        raise Rejected("deep-prefetch-scheduler")
    if p.sparse:
        raise Rejected("deep-prefetch-sparse")


def wide_reads(s: State, p: Problem, gpu: Gpu) -> None:
    """A read that feeds several steps needs them all in registers: clustered, prefetched or unrolled."""
    if not s["EnableMatrixInstruction"]:
        return
    for x in p.ab:
        if s[x.LocalReadVectorWidth] > s[x.MIInputPerThread] and not s["ClusterLocalRead"]:
            all_prefetched = s["PrefetchLocalRead"] >= s["LoopIters"] and s["InnerUnroll"] == 1
            if not all_prefetched and s["InnerUnroll"] < (fed := s[x.LocalReadVectorWidth] // s[x.MIInputPerThread]):
                raise Rejected("wide-local-read-unbuffered", x, fed=fed)


def even_local_split(s: State, p: Problem, gpu: Gpu) -> None:
    """DepthU divides evenly among the local splits. A build holds this against a solution only if nothing else."""
    if not s["Valid"]:
        raise Rejected("depth-uneven-local-split")
    s["AssignedProblemIndependentDerivedParameters"] = s["AssignedDerivedParameters"] = True
