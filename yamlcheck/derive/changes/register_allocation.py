"""StinkyTofuRegisterAllocation: a mode from 0 to 3, or a string of settings that only StinkyTofu can parse."""

from ...schema.gpus import Gpu
from ..passes import hardware
from ..problem import Problem
from ..state import Crashed, State
from .edits import before


def allocation_mode(s: State, p: Problem, gpu: Gpu) -> None:
    """The setting is parsed as the solution is loaded."""
    mode = s.get("StinkyTofuRegisterAllocation", 0)
    if not (isinstance(mode, str) or (type(mode) is int and 0 <= mode <= 3)):
        raise Crashed("register-allocation-mode")


EDITS = (before(hardware.hardware_defaults, allocation_mode),)
