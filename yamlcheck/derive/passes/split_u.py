"""Split-U: several workgroups share the K range of a tile and add up their parts."""

from ...schema.gpus import Gpu
from ..problem import Problem
from ..state import Rejected, State

SINGLE_KERNEL = "MultipleBufferSingleKernel"
_NONTEMPORAL_ARGS_VERSION = 3


def splits_k(s: State) -> bool:
    """Whether K may be split over workgroups; -1 leaves the count to run time."""
    return bool(s["GlobalSplitU"] > 1 or s["GlobalSplitU"] == -1)


def accumulation(s: State, p: Problem, gpu: Gpu) -> None:
    """Partial sums go to Stream-K's workspace, to the algorithm's buffers, or straight into D if it is wide enough."""
    if s["UseDotInstruction"] and s["GlobalSplitUAlgorithm"] == SINGLE_KERNEL:
        s["GlobalSplitUAlgorithm"] = "MultipleBuffer"
        s["MbskPrefetchMethod"] = 0
    algorithm = s["GlobalSplitUAlgorithm"]
    if s["StreamK"] > 0 and s["StreamKAtomic"] == 0:
        s["_GlobalAccumulation"] = "PartialsBuffer"
    elif algorithm == SINGLE_KERNEL:
        s["_GlobalAccumulation"] = algorithm
        s["SynchronizerSizeCheck"] = 1
    elif algorithm == "MultipleBuffer" or (algorithm == "SingleBuffer" and p.compute_type is not p.dest_type):
        s["_GlobalAccumulation"] = algorithm
    else:
        s["_GlobalAccumulation"] = None


def split_enabled(s: State, p: Problem, gpu: Gpu) -> None:
    """GlobalSplitU 0 is for Stream-K kernels, and leaves no split to adapt."""
    if s["GlobalSplitU"] != 0:
        return
    if s["StreamK"] == 0:
        raise Rejected("split-u-zero")
    if s["AdaptiveGemmGSUA"] == 1:
        raise Rejected("adaptive-split-u-without-split")


def adaptive_arguments(s: State, p: Problem, gpu: Gpu) -> None:
    """Choosing non-temporal loads at run time takes bits that only version 3 of the arguments has."""
    if s["AdaptiveGemmNTAB"] != 0 and s["InternalSupportParams"]["KernArgsVersion"] < _NONTEMPORAL_ARGS_VERSION:
        s["InternalSupportParams"] = {**s["InternalSupportParams"], "KernArgsVersion": _NONTEMPORAL_ARGS_VERSION}


def workspace(s: State, p: Problem, gpu: Gpu) -> None:
    """The workspace holds one computed value for each element and split, and is written with buffer stores."""
    if not s["BufferStore"]:
        raise Rejected("split-u-flat-store")
    s["_WorkspaceSizePerElemC"] = size = int(p.compute_type.bytes)
    s["_WorkspaceSizePerElemBias"] = bias_size = size if p.values["UseBias"] and p.values["Gradient"] else 0
    buffer_each = s["GlobalSplitUAlgorithm"] == "MultipleBuffer" or s["_GlobalAccumulation"] == SINGLE_KERNEL
    s["WorkspaceCheck"] = [size, bias_size, s["GlobalSplitU"] if buffer_each else 1]


def single_kernel_reduction(s: State, p: Problem, gpu: Gpu) -> None:
    """Adding up the parts inside the GEMM kernel works only with the plain epilogue."""
    if s["_GlobalAccumulation"] != SINGLE_KERNEL:
        return
    if s["NumElementsPerBatchStore"] == 1:
        raise Rejected("single-kernel-store-batch")
    if p.values["UseScaleCD"]:
        raise Rejected("single-kernel-scale-cd")
    if p.values["UseE"]:
        raise Rejected("single-kernel-aux-output")
    if p.values["BiasSrc"] != "D":
        raise Rejected("single-kernel-bias-source")
    if p.data_type.is_double:
        raise Rejected("single-kernel-double")
