"""What it takes to add up the parts of a K that was split within a workgroup or among workgroups."""

from typing import Final

from ...schema.gpus import Gpu
from ..model import Problem, Reject, State
from .split_u import is_atomic_dest, splits_k

LOCAL_SPLIT_STORE_WIDTH: Final = Reject(
    "local-split-store-width",
    rule="With a LocalSplitU above 1 and no SourceSwap, StoreVectorWidth may not exceed VectorWidthA.",
    message="StoreVectorWidth {StoreVectorWidth} is wider than VectorWidthA {VectorWidthA} with LocalSplitU "
    "{LocalSplitU}",
    help="set StoreVectorWidth to {VectorWidthA} or -1",
    keys=["StoreVectorWidth", "VectorWidthA", "LocalSplitU", "SourceSwap"],
)
LOCAL_SPLIT_COMPUTE_TYPE: Final = Reject(
    "local-split-compute-type",
    rule="A LocalSplitU above 1 needs a ComputeDataType that is fp32, int32 or complex.",
    message="LocalSplitU is {LocalSplitU}, but there is no reduction for {ComputeDataType}",
    help="set the third entry of WorkGroup to 1",
    keys=["LocalSplitU", "ComputeDataType"],
)
LOCAL_SPLIT_STORE_REMAP: Final = Reject(
    "local-split-store-remap",
    rule="A LocalSplitU above 1 cannot be used with StoreRemapVectorWidth.",
    message="StoreRemapVectorWidth is {StoreRemapVectorWidth} with LocalSplitU {LocalSplitU}",
    help="set StoreRemapVectorWidth to 0",
    keys=["StoreRemapVectorWidth", "LocalSplitU"],
)
LOCAL_SPLIT_PARTIAL_COLUMN: Final = Reject(
    "local-split-partial-column",
    rule="With a LocalSplitU above 1, NumThreads must be a multiple of MacroTile0.",
    message="{NumThreads} threads do not cover whole columns of {MacroTile0} results, as LocalSplitU "
    "{LocalSplitU} needs",
    help="make MacroTile0 a divisor of {NumThreads}, or set the third entry of WorkGroup to 1",
    keys=["LocalSplitU", "MacroTile0", "NumThreads"],
)
LOCAL_SPLIT_UNEVEN_RESULTS: Final = Reject(
    "local-split-uneven-results",
    rule="With a LocalSplitU above 1, MacroTile0 times MacroTile1 must be a multiple of NumThreads.",
    message="{NumThreads} threads cannot share {MacroTile0} x {MacroTile1} results evenly after LocalSplitU "
    "{LocalSplitU}",
    help="lower the third entry of WorkGroup, or change the tile",
    keys=["LocalSplitU", "MacroTile0", "MacroTile1", "NumThreads"],
)


def local_split_reduction(s: State, p: Problem, gpu: Gpu) -> None:
    """LocalSplitU parts are summed through LDS, by threads that cover whole columns of the tile."""
    if s.LocalSplitU <= 1:
        return
    if not s.SourceSwap and s.StoreVectorWidth > s.a.VectorWidth:
        raise LOCAL_SPLIT_STORE_WIDTH()
    if not (p.compute_type.is_single or p.compute_type.is_int32 or p.compute_type.is_complex):
        raise LOCAL_SPLIT_COMPUTE_TYPE()
    if s.StoreRemapVectorWidth > 0:
        raise LOCAL_SPLIT_STORE_REMAP()
    if s.NumThreads % s.MacroTile0:
        raise LOCAL_SPLIT_PARTIAL_COLUMN()
    if s.MacroTile0 * s.MacroTile1 % s.NumThreads:
        raise LOCAL_SPLIT_UNEVEN_RESULTS()


GLOBAL_SPLIT_NO_ATOMICS: Final = Reject(
    "global-split-no-atomics",
    rule="GlobalSplitU without a workspace needs a type that can be added atomically.",
    message="GlobalSplitU {GlobalSplitU} with {GlobalSplitUAlgorithm} adds into D atomically, which a {DataType} "
    "kernel cannot",
    help="set GlobalSplitUAlgorithm to MultipleBuffer",
    keys=["GlobalSplitUAlgorithm", "GlobalSplitU", "DataType", "DestDataType", "HighPrecisionAccumulate"],
)
GLOBAL_SPLIT_HALF_PAIRS: Final = Reject(
    "global-split-half-pairs",
    rule="A half kernel that adds its GlobalSplitU parts into D atomically needs an AssertFree0ElementMultiple of at "
    "least 2.",
    message="GlobalSplitU {GlobalSplitU} adds pairs of halves into D, but AssertFree0ElementMultiple is "
    "{AssertFree0ElementMultiple}",
    help="raise AssertFree0ElementMultiple to 2, or set GlobalSplitUAlgorithm to MultipleBuffer",
    keys=["AssertFree0ElementMultiple", "GlobalSplitUAlgorithm", "GlobalSplitU", "DataType"],
)
GLOBAL_SPLIT_HALF_WMMA: Final = Reject(
    "global-split-half-wmma",
    rule="A half WMMA kernel that uses GlobalSplitU needs a GlobalSplitUAlgorithm with a workspace, such as "
    "MultipleBuffer.",
    message="GlobalSplitU {GlobalSplitU} with {GlobalSplitUAlgorithm} adds halves into D atomically, which a WMMA"
    " kernel cannot",
    help="set GlobalSplitUAlgorithm to MultipleBuffer",
    keys=["GlobalSplitUAlgorithm", "GlobalSplitU", "DataType"],
)


def global_split_atomics(s: State, p: Problem, gpu: Gpu) -> None:
    """GlobalSplitU parts that have no workspace are added into D with atomics, which few types have."""
    if s._GlobalAccumulation or not splits_k(s) or is_atomic_dest(s):
        return
    kind = p.data_type
    half = kind.is_half and s.KernelLanguage == "Assembly"
    if not (kind.is_single or kind.is_double or p.dest_type.is_int32 or (half and not p.high_precision_accumulate)):
        raise GLOBAL_SPLIT_NO_ATOMICS()
    if half:
        if s.a.AssertFreeElementMultiple < 2:
            raise GLOBAL_SPLIT_HALF_PAIRS()
        if s.EnableMatrixInstruction and gpu.caps["HasWMMA"]:
            raise GLOBAL_SPLIT_HALF_WMMA()
