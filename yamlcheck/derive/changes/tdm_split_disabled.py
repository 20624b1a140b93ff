"""TDMSplit is withdrawn, for races between the waves that load and those that compute."""

from ...schema.gpus import Gpu
from ..passes import tdm_transport
from ..problem import Problem
from ..state import Rejected, State
from .edits import before


def unsplit_tdm(s: State, p: Problem, gpu: Gpu) -> None:
    """Each operand is moved by one instruction."""
    if s["TDMSplit"]:
        raise Rejected("tdm-split-withdrawn")


EDITS = (before(tdm_transport.tdm_waves, unsplit_tdm),)
