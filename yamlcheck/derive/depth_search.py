"""DepthU -1: where the search for a depth would end if a reject did not stop the build."""

from collections.abc import Sequence

from ..schema.gpus import Gpu
from .passes.main_loop import SEARCHED_DEPTHS, first_depth
from .problem import Problem
from .state import Pass, Rejected, State


def surviving_depth(passes: Sequence[Pass], s: State, p: Problem, gpu: Gpu) -> int | None:
    """The first depth that is accepted, if every deeper one fails in a way that the search goes on from."""
    start = passes.index(first_depth)
    for step in passes[:start]:
        step(s, p, gpu)
    for depth in SEARCHED_DEPTHS:
        attempt = {**s, "DepthU": depth}
        try:
            for step in passes[start:]:
                step(attempt, p, gpu)
        except Rejected:
            continue
        except Exception:
            return None
        return depth
    return None
