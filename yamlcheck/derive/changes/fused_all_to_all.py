"""FusedGemmA2A: the epilogue sends part of D to peer GPUs, and the last workgroup to finish says so."""

from ...schema.gpus import Gpu
from ..passes import split_u
from ..problem import Problem
from ..state import Rejected, State
from .edits import after

_TILE_SIDES = (128, 256)


def fused_exchange(s: State, p: Problem, gpu: Gpu) -> None:
    """It is for gfx94x and gfx95x, a bf16 D, and one workgroup for each tile of 128 or 256 a side."""
    if not p.values.get("FusedGemmA2A"):
        return
    if gpu.isa[:2] not in ((9, 4), (9, 5)) or not p.dest_type.is_bfloat16:
        raise Rejected("all-to-all-target")
    if s["StreamK"] or s["GlobalSplitU"] != 1:
        raise Rejected("all-to-all-split")
    if s["MacroTile0"] not in _TILE_SIDES or s["MacroTile1"] not in _TILE_SIDES:
        raise Rejected("all-to-all-tile")
    s["InternalSupportParams"] = {**s["InternalSupportParams"], "SupportUserGSU": False}


EDITS = (after(split_u.split_enabled, fused_exchange),)
