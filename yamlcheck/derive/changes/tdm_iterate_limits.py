"""In iterate mode, TDM walks a tile in steps of as many rows as make one pad block."""

import math

from ...schema.gpus import Gpu
from ..passes import tdm_padding
from ..problem import Problem
from ..state import Rejected, State
from .edits import after

_LONGEST_BLOCK_BYTES = 1024


def iterated_blocks(s: State, p: Problem, gpu: Gpu) -> None:
    """The walk is for K-contiguous operands whose block is too long for a descriptor."""
    if not s["TDMInst"]:
        return
    for x in p.ab:
        if s.get(x.TDMIterateMode):
            if x.tlu:
                raise Rejected("tdm-iterate-transposed", x)
            if s[x.LdsBlockSizePerPad] <= _LONGEST_BLOCK_BYTES:
                raise Rejected("tdm-iterate-short-block", x, limit=_LONGEST_BLOCK_BYTES)


def whole_steps(s: State, p: Problem, gpu: Gpu) -> None:
    """The tile is a whole number of steps, and so must the problem be."""
    if not s["TDMInst"] or s["UseSubtileImpl"]:
        return
    for x in p.ab:
        if s.get(x.TDMIterateMode):
            rows, spare = divmod(s[x.LdsBlockSizePerPad], round(s["DepthU"] * x.data_type.bytes))
            if rows > 1 and not spare:
                if s[x.MacroTile] % rows:
                    raise Rejected("tdm-iterate-partial-step", x, rows=rows)
                s[x.AssertFreeElementMultiple] = math.lcm(s[x.AssertFreeElementMultiple], rows)


EDITS = (after(tdm_padding.tdm_pad_blocks, iterated_blocks), after(tdm_padding.tdm_pads_need_blocks, whole_steps))
