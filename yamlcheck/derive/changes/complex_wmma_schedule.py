"""Complex inputs are separated into real and imaginary parts just before each WMMA instruction."""

from ...schema.gpus import Gpu
from ..passes import instructions
from ..problem import Problem
from ..state import Rejected, State
from .edits import after


def complex_schedule(s: State, p: Problem, gpu: Gpu) -> None:
    """Scheduler 3 would part those moves from the instruction that they feed."""
    wmma = p.data_type.is_complex and s["EnableMatrixInstruction"] and gpu.caps["HasWMMA_V3"]
    if wmma and s["MatrixInstK"] > 1 and s["_ScheduleIterAlg"] == 3:
        raise Rejected("complex-wmma-scheduler")


EDITS = (after(instructions.matrix_precision, complex_schedule),)
