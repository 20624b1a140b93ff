"""SwInstructionPrefetch is -1 (automatic), 0 (off), 1 (relative) or 2 (absolute); it was a flag."""

from ...schema.gpus import Gpu
from ..passes import hardware, scheduling
from ..problem import Problem
from ..state import Rejected, State
from .edits import after

_ABSOLUTE = 2


def absolute_prefetch(s: State, p: Problem, gpu: Gpu) -> None:
    """Code is prefetched from fixed addresses only on gfx1250, in a kernel that is neither persistent nor fp64."""
    if s["SwInstructionPrefetch"] != _ABSOLUTE:
        return
    if s["StreamK"]:
        raise Rejected("absolute-prefetch-persistent")
    if gpu.isa != hardware.GFX1250:
        raise Rejected("absolute-prefetch-gpu")
    if p.data_type.is_double:
        raise Rejected("absolute-prefetch-double")


EDITS = (after(scheduling.scheduler, absolute_prefetch),)
