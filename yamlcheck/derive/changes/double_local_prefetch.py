"""Reading narrow elements two steps ahead goes wrong in a long loop, unless the reads are clustered."""

from ...schema.gpus import Gpu
from ..passes import main_loop
from ..problem import Problem
from ..state import Rejected, State
from .edits import after

_LONG_LOOP = 4


def clustered_double_prefetch(s: State, p: Problem, gpu: Gpu) -> None:
    """PrefetchLocalRead 2 without ClusterLocalRead is for up to three steps, or for 32-bit inputs."""
    if s["PrefetchLocalRead"] != 2 or s["ClusterLocalRead"] or not s["EnableMatrixInstruction"]:
        return
    if s["LoopIters"] >= _LONG_LOOP and p.a.mac_type.bytes < 4 and p.b.mac_type.bytes < 4:
        raise Rejected("double-prefetch-unclustered")


EDITS = (after(main_loop.mac_prefetch, clustered_double_prefetch),)
