"""The largest magnitude in D is found from whole tiles of one batch."""

from ...schema.gpus import Gpu
from ..passes import hardware
from ..problem import Problem
from ..state import Rejected, State
from .edits import before


def whole_tile_amax(s: State, p: Problem, gpu: Gpu) -> None:
    """Each workgroup reports the maximum of exactly one finished tile."""
    if not p.values["OutputAmaxD"]:
        return
    if s["StreamK"]:
        raise Rejected("amax-persistent")
    if s["GlobalSplitU"] != 1:
        raise Rejected("amax-split-u")
    s["BatchSizeEqual"] = 1


EDITS = (before(hardware.hardware_defaults, whole_tile_amax),)
