"""The shapes of loop for which a dot2 kernel can be generated."""

from ...schema.gpus import Gpu
from ..problem import Problem
from ..state import Rejected, State

_INNER_UNROLLS = (1, 2, 4)
_WAVE_SPLITS = (1, 2, 4, 8, 16, 32, 64)


def dot2_limits(s: State, p: Problem, gpu: Gpu) -> None:
    """A dot2 kernel works on single results, and splits K only among the lanes of a wave."""
    if not s["UseDotInstruction"]:
        return
    if s["InnerUnroll"] not in _INNER_UNROLLS:
        raise Rejected("dot2-inner-unroll")
    if s["NumWaveSplitK"] not in _WAVE_SPLITS:
        raise Rejected("dot2-wave-split")
    step = s["LocalReadVectorWidth"] * s["NumWaveSplitK"]
    if s["_DepthUA"] % step:
        raise Rejected("dot2-depth-multiple", step=step)
    for x in p.ab:
        if s[x.VectorWidth] != 1:
            raise Rejected("dot2-vector-width", x)
    if s["InnerUnroll"] > 1 and (s["ThreadTile0"] != 1 or s["ThreadTile1"] != 1):
        raise Rejected("dot2-unrolled-thread-tile")
    if s["ScheduleLocalWrite"] != 1:
        raise Rejected("dot2-schedule-local-write")
    if s["LocalSplitU"] != 1:
        raise Rejected("dot2-local-split")
