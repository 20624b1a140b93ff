"""TDMPlusLdsBuf asks for a third LDS buffer, which is withdrawn for a race between waves."""

from ...schema.gpus import Gpu
from ..passes import lds_layout
from ..problem import Problem
from ..state import State
from .edits import before


def two_buffers_only(s: State, p: Problem, gpu: Gpu) -> None:
    """Any value falls back on two."""
    s["TDMPlusLdsBuf"] = 0


EDITS = (before(lds_layout.buffer_count, two_buffers_only),)
