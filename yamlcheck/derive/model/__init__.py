"""What the passes work on, and how they stop. These are the names that a pass is written with."""

from .problem import Problem
from .reject import Crash, Reject, Stop, Unknown, first_on
from .sources import derives, overrides
from .state import State
from .tensor import Tensor
from .values import ABSENT, Number, is_power_of_two, is_stored, next_power_of_two, round_up

__all__ = [
    "ABSENT",
    "Crash",
    "Number",
    "Problem",
    "Reject",
    "State",
    "Stop",
    "Tensor",
    "Unknown",
    "derives",
    "first_on",
    "is_power_of_two",
    "is_stored",
    "next_power_of_two",
    "overrides",
    "round_up",
]
