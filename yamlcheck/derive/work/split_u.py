"""Split-U: several workgroups share the K range of a tile and add up their parts."""

from typing import Final

from ...schema.gpus import Gpu
from ..model import Problem, Reject, State, derives
from ..model.values import number

SINGLE_KERNEL: Final = "MultipleBufferSingleKernel"
_NONTEMPORAL_ARGS_VERSION: Final = 3


def splits_k(s: State) -> bool:
    """Whether K may be split over workgroups; -1 leaves the count to run time."""
    return bool(s.GlobalSplitU > 1 or s.GlobalSplitU == -1)


derives("_GlobalAccumulation", "GlobalSplitUAlgorithm", "StreamK")


def accumulation(s: State, p: Problem, gpu: Gpu) -> None:
    """Partial sums go to Stream-K's workspace, to the algorithm's buffers, or straight into D if it is wide enough."""
    if s.UseDotInstruction and s.GlobalSplitUAlgorithm == SINGLE_KERNEL:
        s.GlobalSplitUAlgorithm = "MultipleBuffer"
        s.MbskPrefetchMethod = 0
    algorithm = s.GlobalSplitUAlgorithm
    if s.StreamK > 0 and s.StreamKAtomic == 0:
        s._GlobalAccumulation = "PartialsBuffer"
    elif algorithm == SINGLE_KERNEL:
        s._GlobalAccumulation = algorithm
        s.SynchronizerSizeCheck = 1
    elif algorithm == "MultipleBuffer" or (algorithm == "SingleBuffer" and p.compute_type is not p.dest_type):
        s._GlobalAccumulation = algorithm
    else:
        s._GlobalAccumulation = None


SPLIT_U_ZERO: Final = Reject(
    "split-u-zero",
    rule="GlobalSplitU 0 is for Stream-K kernels.",
    message="GlobalSplitU and StreamK are both 0, so no workgroup covers K",
    help="set GlobalSplitU to 1 or more, or turn Stream-K on",
    keys=["GlobalSplitU", "StreamK"],
)
ADAPTIVE_SPLIT_U_WITHOUT_SPLIT: Final = Reject(
    "adaptive-split-u-without-split",
    rule="AdaptiveGemmGSUA cannot be used with GlobalSplitU 0.",
    message="AdaptiveGemmGSUA is on, but GlobalSplitU is 0",
    help="set AdaptiveGemmGSUA to 0",
    keys=["AdaptiveGemmGSUA", "GlobalSplitU"],
)


def split_enabled(s: State, p: Problem, gpu: Gpu) -> None:
    """GlobalSplitU 0 is for Stream-K kernels, and leaves no split to adapt."""
    if s.GlobalSplitU != 0:
        return
    if s.StreamK == 0:
        raise SPLIT_U_ZERO()
    if s.AdaptiveGemmGSUA == 1:
        raise ADAPTIVE_SPLIT_U_WITHOUT_SPLIT()


def adaptive_arguments(s: State, p: Problem, gpu: Gpu) -> None:
    """Choosing non-temporal loads at run time takes bits that only version 3 of the arguments has."""
    if s.AdaptiveGemmNTAB == 0:
        return
    if number("InternalSupportParams", s.InternalSupportParams["KernArgsVersion"]) < _NONTEMPORAL_ARGS_VERSION:
        s.set_support("KernArgsVersion", _NONTEMPORAL_ARGS_VERSION)


SPLIT_U_FLAT_STORE: Final = Reject(
    "split-u-flat-store",
    rule="BufferStore must be on, whatever the value of GlobalSplitU.",
    message="BufferStore is off with GlobalSplitU {GlobalSplitU}",
    help="set BufferStore to true",
    keys=["BufferStore", "GlobalSplitU"],
)


def workspace(s: State, p: Problem, gpu: Gpu) -> None:
    """The workspace holds one computed value for each element and split, and is written with buffer stores."""
    if not s.BufferStore:
        raise SPLIT_U_FLAT_STORE()
    s._WorkspaceSizePerElemC = size = int(p.compute_type.bytes)
    s._WorkspaceSizePerElemBias = bias_size = size if p.UseBias and p.Gradient else 0
    buffer_each = s.GlobalSplitUAlgorithm == "MultipleBuffer" or s._GlobalAccumulation == SINGLE_KERNEL
    s.WorkspaceCheck = [size, bias_size, s.GlobalSplitU if buffer_each else 1]


SINGLE_KERNEL_STORE_BATCH: Final = Reject(
    "single-kernel-store-batch",
    rule="GlobalSplitUAlgorithm MultipleBufferSingleKernel cannot be used with NumElementsPerBatchStore 1.",
    message="NumElementsPerBatchStore is 1 with MultipleBufferSingleKernel",
    help="set NumElementsPerBatchStore to 0 or at least 2",
    keys=["NumElementsPerBatchStore", "_GlobalAccumulation"],
)
SINGLE_KERNEL_SCALE_CD: Final = Reject(
    "single-kernel-scale-cd",
    rule="GlobalSplitUAlgorithm MultipleBufferSingleKernel cannot be used with UseScaleCD.",
    message="MultipleBufferSingleKernel cannot serve a problem with UseScaleCD",
    help="set GlobalSplitUAlgorithm to MultipleBuffer",
    keys=["_GlobalAccumulation", "UseScaleCD"],
)
SINGLE_KERNEL_AUX_OUTPUT: Final = Reject(
    "single-kernel-aux-output",
    rule="GlobalSplitUAlgorithm MultipleBufferSingleKernel cannot be used with UseE.",
    message="MultipleBufferSingleKernel cannot serve a problem with UseE",
    help="set GlobalSplitUAlgorithm to MultipleBuffer",
    keys=["_GlobalAccumulation", "UseE"],
)
SINGLE_KERNEL_BIAS_SOURCE: Final = Reject(
    "single-kernel-bias-source",
    rule="GlobalSplitUAlgorithm MultipleBufferSingleKernel needs BiasSrc D.",
    message="MultipleBufferSingleKernel cannot serve a problem with BiasSrc {BiasSrc}",
    help="set GlobalSplitUAlgorithm to MultipleBuffer",
    keys=["_GlobalAccumulation", "BiasSrc", "Gradient"],
)
SINGLE_KERNEL_DOUBLE: Final = Reject(
    "single-kernel-double",
    rule="GlobalSplitUAlgorithm MultipleBufferSingleKernel cannot be used with fp64 inputs.",
    message="MultipleBufferSingleKernel cannot add up {DataType}",
    help="set GlobalSplitUAlgorithm to MultipleBuffer",
    keys=["_GlobalAccumulation", "DataType"],
)


def single_kernel_reduction(s: State, p: Problem, gpu: Gpu) -> None:
    """Adding up the parts inside the GEMM kernel works only with the plain epilogue."""
    if s._GlobalAccumulation != SINGLE_KERNEL:
        return
    if s.NumElementsPerBatchStore == 1:
        raise SINGLE_KERNEL_STORE_BATCH()
    if p.UseScaleCD:
        raise SINGLE_KERNEL_SCALE_CD()
    if p.UseE:
        raise SINGLE_KERNEL_AUX_OUTPUT()
    if p.BiasSrc != "D":
        raise SINGLE_KERNEL_BIAS_SOURCE()
    if p.data_type.is_double:
        raise SINGLE_KERNEL_DOUBLE()


def is_atomic_dest(s: State) -> bool:
    return s.GlobalSplitUAlgorithm == "AtomicDest" and s.has("atomic-dest")
