"""gfx1250 refuses the kinds of addressing for which no code can be generated."""

from ...schema.gpus import Gpu
from ..passes import hardware, tiles
from ..problem import Problem
from ..state import Rejected, State
from .edits import after, first_set


def plain_addressing(s: State, p: Problem, gpu: Gpu) -> None:
    """On gfx1250 a problem is a strided batch, and its leading strides are 1."""
    if gpu.isa != hardware.GFX1250:
        return
    for key in ("StridedBatched", "Batched"):
        if not p.values[key]:
            raise Rejected("gfx1250-needs-strided-batch", key=key)
    if stride := first_set(p.values, "UseInitialStridesCD", "UseInitialStridesAB"):
        raise Rejected("gfx1250-initial-strides", key=stride)


EDITS = (after(tiles.batching, plain_addressing),)
