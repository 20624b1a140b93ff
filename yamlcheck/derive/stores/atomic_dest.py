"""GlobalSplitUAlgorithm AtomicDest: each part of K is added straight into a bf16 D, two elements at a time."""

from typing import Final

from ...schema.gpus import Gpu
from ..compute.hardware import GFX950, GFX1250
from ..model import Problem, Reject, State, first_on
from ..work.split_u import is_atomic_dest
from .widths import store_vector_width

_PAIR: Final = 2


ATOMIC_DEST_PERSISTENT: Final = Reject(
    "atomic-dest-persistent",
    rule="GlobalSplitUAlgorithm AtomicDest cannot be used in a persistent kernel.",
    message="GlobalSplitUAlgorithm is AtomicDest in a persistent kernel",
    help="set GlobalSplitUAlgorithm to MultipleBuffer",
    keys=["GlobalSplitUAlgorithm", "StreamK"],
    since="atomic-dest",
)
ATOMIC_DEST_TYPES: Final = Reject(
    "atomic-dest-types",
    rule="GlobalSplitUAlgorithm AtomicDest needs a DestDataType of bf16 and a ComputeDataType of fp32.",
    message="GlobalSplitUAlgorithm is AtomicDest with D in {DestDataType}, computed in {ComputeDataType}",
    help="set GlobalSplitUAlgorithm to MultipleBuffer",
    keys=["GlobalSplitUAlgorithm", "DestDataType", "ComputeDataType"],
    since="atomic-dest",
)
ATOMIC_DEST_GPU: Final = Reject(
    "atomic-dest-gpu",
    rule="GlobalSplitUAlgorithm AtomicDest needs gfx950 or gfx1250.",
    message="GlobalSplitUAlgorithm is AtomicDest on {gpu}",
    help="set GlobalSplitUAlgorithm to MultipleBuffer",
    keys=["GlobalSplitUAlgorithm"],
    since="atomic-dest",
)
ATOMIC_DEST_ODD_ROWS: Final = Reject(
    "atomic-dest-odd-rows",
    rule="GlobalSplitUAlgorithm AtomicDest adds elements in pairs, so AssertFree0ElementMultiple must be even.",
    message="GlobalSplitUAlgorithm is AtomicDest with AssertFree0ElementMultiple {AssertFree0ElementMultiple}",
    help="make AssertFree0ElementMultiple even",
    keys=["AssertFree0ElementMultiple", "GlobalSplitUAlgorithm"],
    since="atomic-dest",
)
ATOMIC_DEST_EPILOGUE: Final = Reject(
    "atomic-dest-epilogue",
    rule="GlobalSplitUAlgorithm AtomicDest cannot be used with an ActivationType, UseBias or UseE.",
    message="GlobalSplitUAlgorithm is AtomicDest for a problem with {key}",
    help="set GlobalSplitUAlgorithm to MultipleBuffer",
    keys=["GlobalSplitUAlgorithm"],
    since="atomic-dest",
)


def packed_atomics(s: State, p: Problem, gpu: Gpu) -> None:
    """It takes the packed bf16 add, an even M, and no epilogue, which would run once for every part."""
    if not is_atomic_dest(s):
        return
    if s.StreamK:
        raise ATOMIC_DEST_PERSISTENT()
    if not (p.dest_type.is_bfloat16 and p.compute_type.is_single):
        raise ATOMIC_DEST_TYPES()
    if gpu.isa not in (GFX950, GFX1250):
        raise ATOMIC_DEST_GPU()
    if s.a.AssertFreeElementMultiple % _PAIR:
        raise ATOMIC_DEST_ODD_ROWS()
    if key := first_on(ActivationType=p.ActivationType != "none", UseBias=p.UseBias, UseE=p.UseE):
        raise ATOMIC_DEST_EPILOGUE(key=key)


def no_workspace(s: State, p: Problem, gpu: Gpu) -> None:
    """Nothing is staged."""
    if is_atomic_dest(s):
        s._WorkspaceSizePerElemC = 0
        s.WorkspaceCheck = [0, *s.WorkspaceCheck[1:]]


def paired_stores(s: State, p: Problem, gpu: Gpu) -> None:
    """A store is widened to a pair, which the lane must hold side by side."""
    if is_atomic_dest(s) and s.StoreVectorWidth < _PAIR:
        s.StoreVectorWidth = _PAIR
        store_vector_width(s, p, gpu)
