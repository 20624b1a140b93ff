"""GlobalSplitUAlgorithm AtomicDest: each part of K is added straight into a bf16 D, two elements at a time."""

from ...schema.gpus import Gpu
from ..passes import hardware, split_limits, split_u, store_widths
from ..problem import Problem
from ..state import Rejected, State
from .edits import after, first_set, waive

_PAIR = 2


def _is_atomic(s: State, p: Problem, gpu: Gpu) -> bool:
    return bool(s["GlobalSplitUAlgorithm"] == "AtomicDest")


def packed_atomics(s: State, p: Problem, gpu: Gpu) -> None:
    """It takes the packed bf16 add, an even M, and no epilogue, which would run once for every part."""
    if s["GlobalSplitUAlgorithm"] != "AtomicDest":
        return
    if s["StreamK"]:
        raise Rejected("atomic-dest-persistent")
    if not (p.dest_type.is_bfloat16 and p.compute_type.is_single):
        raise Rejected("atomic-dest-types")
    if gpu.isa not in (hardware.GFX950, hardware.GFX1250):
        raise Rejected("atomic-dest-gpu")
    if s["AssertFree0ElementMultiple"] % _PAIR:
        raise Rejected("atomic-dest-odd-rows")
    if key := "ActivationType" if p.values["ActivationType"] != "none" else first_set(p.values, "UseBias", "UseE"):
        raise Rejected("atomic-dest-epilogue", key=key)


def no_workspace(s: State, p: Problem, gpu: Gpu) -> None:
    """Nothing is staged."""
    if s["GlobalSplitUAlgorithm"] == "AtomicDest":
        s["_WorkspaceSizePerElemC"] = 0
        s["WorkspaceCheck"] = [0, *s["WorkspaceCheck"][1:]]


def paired_stores(s: State, p: Problem, gpu: Gpu) -> None:
    """A store is widened to a pair, which the lane must hold side by side."""
    if s["GlobalSplitUAlgorithm"] == "AtomicDest" and s["StoreVectorWidth"] < _PAIR:
        s["StoreVectorWidth"] = _PAIR
        store_widths.store_vector_width(s, p, gpu)


EDITS = (
    after(split_u.accumulation, packed_atomics),
    after(split_u.workspace, no_workspace),
    after(store_widths.store_vector_width, paired_stores),
    waive(split_limits.global_split_atomics, when=_is_atomic),
)
