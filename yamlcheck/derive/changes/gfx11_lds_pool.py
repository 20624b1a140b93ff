"""On gfx11, two compute units pool their LDS, and MaxOccupancy counts the workgroups of the pair."""

from ...schema.gpus import Gpu
from ..passes import lds_budget
from ..problem import Problem
from ..state import State
from .edits import after


def pooled_floor(s: State, p: Problem, gpu: Gpu) -> None:
    """The share that holds occupancy down is one of twice the LDS."""
    if gpu.isa[0] == 11:
        s["~LdsFloor"] = 2 * gpu.lds_bytes // s["MaxOccupancy"]


EDITS = (after(lds_budget.occupancy_floor, pooled_floor),)
