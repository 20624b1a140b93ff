"""LDSTrStoreShuffle: a transposing read gives a lane one row of A, and the epilogue reorders rows into vectors."""

from typing import Final

from ...schema.gpus import Gpu
from ..model import Problem, Reject, State, first_on

_WIDTHS: Final = (2, 4, 8)


def keeps_vector_width(s: State, p: Problem) -> bool:
    """Whether A stays wide under transposing reads. Where no shuffle can run, the request is cleared."""
    if not (s.LDSTrStoreShuffle and s.has("store-shuffle")):
        return False
    is_swapped = p.sparse != 1 if p.sparse else s.SourceSwap
    is_wide = s.a.enableLDSTr and s.a.VectorWidth > 1 and not s.a.enableGLTr
    if is_wide and is_swapped and not s.a.scales and s.StoreRemapVectorWidth <= 0:
        return True
    s.LDSTrStoreShuffle = 0
    return False


STORE_SHUFFLE_WIDTH: Final = Reject(
    "store-shuffle-width",
    rule="LDSTrStoreShuffle needs a VectorWidthA of 2, 4 or 8 that does not exceed MatrixInstM.",
    message="VectorWidthA is {VectorWidthA} in a kernel with LDSTrStoreShuffle",
    help="set VectorWidthA to 2, 4 or 8",
    keys=["VectorWidthA", "LDSTrStoreShuffle"],
    since="store-shuffle",
)
STORE_SHUFFLE_EXCLUDES: Final = Reject(
    "store-shuffle-excludes",
    rule="LDSTrStoreShuffle needs WavefrontSize 32, LocalSplitU 1 and MatrixInstBM 1.",
    message="{key} is {value} in a kernel with LDSTrStoreShuffle",
    help="set LDSTrStoreShuffle to 0",
    keys=["LDSTrStoreShuffle"],
    since="store-shuffle",
)


def shuffled_store(s: State, p: Problem, gpu: Gpu) -> None:
    """The rows of a vector come from neighbouring lanes."""
    if not s.LDSTrStoreShuffle:
        return
    if s.a.VectorWidth not in _WIDTHS or s.a.VectorWidth > s.MatrixInstM:
        raise STORE_SHUFFLE_WIDTH()
    if key := first_on(
        MatrixInstBM=s.MatrixInstBM != 1, LocalSplitU=s.LocalSplitU > 1, WavefrontSize=s.WavefrontSize != 32
    ):
        raise STORE_SHUFFLE_EXCLUDES(key=key, value=s.value(key))
