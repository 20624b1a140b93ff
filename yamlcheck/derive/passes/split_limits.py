"""What it takes to add up the parts of a K that was split within a workgroup or among workgroups."""

from ...schema.gpus import Gpu
from ..problem import Problem
from ..state import Rejected, State


def splits_globally(s: State) -> bool:
    """GlobalSplitU -1 leaves the number of parts to the host."""
    return bool(s["GlobalSplitU"] > 1 or s["GlobalSplitU"] == -1)


def local_split_reduction(s: State, p: Problem, gpu: Gpu) -> None:
    """LocalSplitU parts are summed through LDS, by threads that cover whole columns of the tile."""
    if s["LocalSplitU"] <= 1:
        return
    if not s["SourceSwap"] and s["StoreVectorWidth"] > s["VectorWidthA"]:
        raise Rejected("local-split-store-width")
    if not (p.compute_type.is_single or p.compute_type.is_int32 or p.compute_type.is_complex):
        raise Rejected("local-split-compute-type")
    if s["StoreRemapVectorWidth"] > 0:
        raise Rejected("local-split-store-remap")
    if s["NumThreads"] % s["MacroTile0"]:
        raise Rejected("local-split-partial-column")
    if s["MacroTile0"] * s["MacroTile1"] % s["NumThreads"]:
        raise Rejected("local-split-uneven-results")


def global_split_atomics(s: State, p: Problem, gpu: Gpu) -> None:
    """GlobalSplitU parts that have no workspace are added into D with atomics, which few types have."""
    if s["_GlobalAccumulation"] or not splits_globally(s):
        return
    kind = p.data_type
    half = kind.is_half and s["KernelLanguage"] == "Assembly"
    if not (kind.is_single or kind.is_double or p.dest_type.is_int32 or (half and not p.high_precision_accumulate)):
        raise Rejected("global-split-no-atomics")
    if half:
        if s["AssertFree0ElementMultiple"] < 2:
            raise Rejected("global-split-half-pairs")
        if s["EnableMatrixInstruction"] and gpu.caps["HasWMMA"]:
            raise Rejected("global-split-half-wmma")
