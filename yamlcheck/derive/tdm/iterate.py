"""TDM's iterate mode: an operand whose pad block is too long for a descriptor is moved block by block."""

import math
from typing import Final

from ...schema.gpus import Gpu
from ..lds.tdm_padding import MAX_BLOCK_BYTES
from ..model import ABSENT, Number, Problem, Reject, State, Tensor, is_power_of_two, round_up

_BLOCK_STEP: Final = 256  # automatic blocks are multiples of this

TDM_ITERATE_TILE_MAJOR: Final = Reject(
    "tdm-iterate-tile-major",
    rule="TDMIterateMode may cover an operand only if it is K-major in LDS.",
    message="TDMIterateMode {TDMIterateMode} iterates over @, which is not K-major in LDS",
    help="clear the bit for @ (1 is A, 2 is B), or set TDMIterateMode to -1",
    keys=["TDMIterateMode", "TransposeLDS", "Transpose@"],
)


def tdm_iterate_mode(s: State, p: Problem, gpu: Gpu) -> None:
    """An operand whose pad block is too long for a descriptor is moved block by block, or gets narrower vectors."""
    if not (s.TDMInst and s.EnableMatrixInstruction) or (p.sparse and not s.has("sparse-layouts")):
        return
    if s.TDMIterateMode == -1:
        too_long = [x for x in s.ab if x.UnrollMajorLDS and _pad_block(x, x.VectorWidth) > MAX_BLOCK_BYTES]
        s.TDMIterateMode = sum(1 << x.side for x in too_long)
        s.a.TDMIterateMode = s.b.TDMIterateMode = ABSENT
    for x in s.ab:
        if s.TDMIterateMode >> x.side & 1:
            if not x.UnrollMajorLDS:
                raise TDM_ITERATE_TILE_MAJOR(x)
            x.TDMIterateMode = True
        elif not x.TDMIterateMode and x.inputVWWasAuto and x.UnrollMajorLDS:
            _narrow_vectors(x)


def _pad_block(x: Tensor, width: Number) -> int:
    return round_up(int(x.DepthU * x.mac_type.bytes * width), _BLOCK_STEP)


def _narrow_vectors(x: Tensor) -> None:
    width = x.VectorWidth
    while width > 1 and not (is_power_of_two(block := _pad_block(x, width)) and block <= MAX_BLOCK_BYTES):
        width //= 2
    if width != x.VectorWidth:
        x.VectorWidth = width
        if x.scales and not x.DirectToVgpr:
            x.scales.VectorWidth = width


TDM_ITERATE_TRANSPOSED: Final = Reject(
    "tdm-iterate-transposed",
    rule="TDMIterateMode may cover an operand only if it is K-major in global memory.",
    message="TDMIterateMode covers @, which is not contiguous along K",
    help="leave @ out of TDMIterateMode",
    keys=["TDMIterateMode", "Transpose@"],
    since="tdm-iterate-limits",
)
TDM_ITERATE_SHORT_BLOCK: Final = Reject(
    "tdm-iterate-short-block",
    rule="TDMIterateMode may cover an operand only if its LdsBlockSizePerPadA/B is above 1024 bytes.",
    message="TDMIterateMode covers @, whose pad block is {LdsBlockSizePerPad@} bytes, not over {limit}",
    help="leave @ out of TDMIterateMode, or set it to -1",
    keys=["TDMIterateMode", "LdsBlockSizePerPad@"],
    since="tdm-iterate-limits",
)


def iterated_blocks(s: State, p: Problem, gpu: Gpu) -> None:
    """The walk is for K-contiguous operands whose block is too long for a descriptor."""
    if not s.TDMInst:
        return
    for x in s.ab:
        if x.TDMIterateMode:
            if x.tlu:
                raise TDM_ITERATE_TRANSPOSED(x)
            if x.LdsBlockSizePerPad <= MAX_BLOCK_BYTES:
                raise TDM_ITERATE_SHORT_BLOCK(x, limit=MAX_BLOCK_BYTES)


TDM_ITERATE_PARTIAL_STEP: Final = Reject(
    "tdm-iterate-partial-step",
    rule="If TDMIterateMode covers an operand, its macro tile must be a multiple of the rows that fit in "
    "LdsBlockSizePerPadA/B.",
    message="the {MacroTile@} rows of @ are no multiple of the {rows} in a pad block",
    help="lower LdsBlockSizePerPad@",
    keys=["LdsBlockSizePerPad@", "MacroTile#", "TDMIterateMode"],
    since="tdm-iterate-limits",
)


def whole_steps(s: State, p: Problem, gpu: Gpu) -> None:
    """The tile is a whole number of steps, and so must the problem be."""
    if not s.TDMInst or s.UseSubtileImpl:
        return
    for x in s.ab:
        if x.TDMIterateMode:
            rows, spare = divmod(int(x.LdsBlockSizePerPad), round(s.DepthU * x.data_type.bytes))
            if rows > 1 and not spare:
                if x.MacroTile % rows:
                    raise TDM_ITERATE_PARTIAL_STEP(x, rows=rows)
                x.AssertFreeElementMultiple = math.lcm(int(x.AssertFreeElementMultiple), rows)
