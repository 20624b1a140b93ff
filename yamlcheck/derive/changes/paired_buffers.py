"""In a tight interleave, each part lies next to its copy in the second buffer: A0 A0' B0 B0' A1 A1' B1 B1'."""

from typing import Any

from ...schema.gpus import Gpu
from ..passes import interleave, lds_layout
from ..passes.interleave import PLAN, SEGMENT_BYTES
from ..problem import Problem
from ..rounding import round_up
from ..state import Rejected, State
from .edits import after, before, first_set
from .interleave_layouts import padded_bytes

_REQUESTED = "~InterleaveRequested"
_BANK_ROW_BYTES = 256  # every part starts on the first bank


def note_request(s: State, p: Problem, gpu: Gpu) -> None:
    """1 insists on pairing, and -1 gives way."""
    s[_REQUESTED] = s["LDSSegmentInterleave"]


def swap_obstacle(s: State) -> str | None:
    """What keeps a kernel from swapping two buffers by a distance of each part's own."""
    if s["NumLdsBlk"] != 2 or s["PrefetchGlobalRead"] not in (1, 2) or s["WavefrontSize"] != 32:
        return "it needs two LDS buffers, PrefetchGlobalRead 1 or 2, and WavefrontSize 32"
    if s["ExpandPointerSwap"] and not s["HalfPLR"]:
        return "it needs ExpandPointerSwap false"
    if key := "UseCustomMainLoopSchedule" if s["UseCustomMainLoopSchedule"] == 1 else first_set(s, "TDMFuse"):
        return f"it does not work with {key}"
    return None


def _paired(s: State, p: Problem) -> dict[str, Any]:
    offsets = dict(s["LDSSegInterleaveOffsets"])
    x, y = (p.b, p.a) if "aBaseline" in offsets else p.ab
    split = "aBaseline" not in offsets and "bBaseline" not in offsets
    half, other = padded_bytes(s, x, 2), padded_bytes(s, y, 2 if split else 1)
    half_step, other_step = round_up(half, _BANK_ROW_BYTES), round_up(other, _BANK_ROW_BYTES)
    other_start = 2 * half_step
    halved = [(0, half), (half_step, half)]
    if split:
        halved += [(other_start, other), (other_start + other_step, other)]
    # Each second half starts past the last segment that its first half touches.
    gaps = [round_up(start + size, SEGMENT_BYTES) - start for start, size in halved]
    stride = max(other_start + 2 * other_step, *gaps)
    offsets |= {f"ldsBase{x.name}": 0, f"ldsBase{y.name}": other_start, "writeStrideBytes": stride}
    offsets |= {f"bufferStride{x.name}": half_step, f"bufferStride{y.name}": other_step}
    end = stride + sum(halved[-1])
    for scales in (p.a.scales, p.b.scales):
        if scales:
            size = s[scales.LdsNumElementsAligned]
            offsets[f"ldsBase{scales.name}"] = start = round_up(end, _BANK_ROW_BYTES)
            offsets[f"bufferStride{scales.name}"] = step = round_up(size, _BANK_ROW_BYTES)
            end = start + step + size
    return {**offsets, "pairedBuffers": True, "pairedUsedBytes": end}


def pair_buffers(s: State, p: Problem, gpu: Gpu) -> None:
    """A tight layout is paired or given up. A persistent kernel may stay unpaired, and is taken to."""
    if s["HalfPLR"]:
        s["ExpandPointerSwap"] = False
    if s["LDSSegmentInterleave"] == 0:
        s["LDSSegInterleaveOffsets"] = {}
        return
    if s[PLAN].span or s["StreamK"] or s["TDMSplit"]:
        return
    offsets = _paired(s, p)
    size, obstacle = offsets["pairedUsedBytes"], swap_obstacle(s)
    if not obstacle and size > s["MaxLDS"]:
        obstacle = f"it takes {size} bytes, and MaxLDS is {s['MaxLDS']}"
    if not obstacle and s[_REQUESTED] == -1 and size > s["~LdsTileBytes"]:
        obstacle = "it would take more LDS"
    if not obstacle:
        s["LDSSegInterleaveOffsets"], s["StoreSwapAddr"], s["~LdsTileBytes"] = offsets, True, size
    elif s[_REQUESTED] == 1 or s.get("LDSSegmentBRotate"):
        raise Rejected("interleave-not-pairable", obstacle=obstacle)
    else:
        s["LDSSegmentInterleave"], s["LDSSegInterleaveOffsets"] = 0, {}


EDITS = (before(interleave.plan_interleave, note_request), after(lds_layout.single_buffer, pair_buffers))
