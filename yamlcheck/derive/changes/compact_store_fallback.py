"""CompactLoopStore is a wish: where it cannot be met, the kernel is built without."""

from ...schema.gpus import Gpu
from ..passes import hardware
from ..problem import Problem
from ..state import State
from .edits import before


def compact_store(s: State, p: Problem, gpu: Gpu) -> None:
    """The compact loop walks a matrix kernel's accumulators with an indexed move."""
    if s["CompactLoopStore"] and not (gpu.caps["HasMovRelsD2B32"] and s["EnableMatrixInstruction"]):
        s["CompactLoopStore"] = False


EDITS = (before(hardware.optional_instructions, compact_store),)
