"""Refinements of an interleave.

In a tight one, each part lies next to its copy in the second buffer: A0 A0' B0 B0' A1 A1' B1 B1'. With
LDSSegmentBRotate, odd waves read the second half of B first, so that no two waves are in one segment.
"""

from typing import Any, Final

from ...schema.gpus import Gpu
from ..model import Problem, Reject, State, first_on, round_up
from ..model.plan import SEGMENT_BYTES
from .interleave import padded_bytes

_BANK_ROW_BYTES: Final = 256  # every part starts on the first bank


def swap_obstacle(s: State) -> str | None:
    """What keeps a kernel from swapping two buffers by a distance of each part's own."""
    if s.NumLdsBlk != 2 or s.PrefetchGlobalRead not in (1, 2) or s.WavefrontSize != 32:
        return "it needs two LDS buffers, PrefetchGlobalRead 1 or 2, and WavefrontSize 32"
    if s.ExpandPointerSwap and not s.HalfPLR:
        return "it needs ExpandPointerSwap false"
    if key := first_on(UseCustomMainLoopSchedule=s.UseCustomMainLoopSchedule == 1, TDMFuse=s.TDMFuse):
        return f"it does not work with {key}"
    return None


def _paired(s: State, p: Problem) -> dict[str, Any]:
    offsets = dict(s.interleave.offsets or {})
    x, y = (s.b, s.a) if "aBaseline" in offsets else s.ab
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
    for scales in s.scales:
        size = scales.LdsNumElementsAligned
        offsets[f"ldsBase{scales.name}"] = start = round_up(end, _BANK_ROW_BYTES)
        offsets[f"bufferStride{scales.name}"] = step = round_up(size, _BANK_ROW_BYTES)
        end = start + step + size
    return {**offsets, "pairedBuffers": True, "pairedUsedBytes": end}


INTERLEAVE_NOT_PAIRABLE: Final = Reject(
    "interleave-not-pairable",
    rule="When LDSSegmentInterleave places each part of a tile next to its second buffer, the result must fit in "
    "MaxLDS and the loop must be able to swap those buffers.",
    message="LDSSegmentInterleave cannot place each part of a tile next to its second buffer: {obstacle}",
    help="set LDSSegmentInterleave to 0 or -1",
    keys=["LDSSegmentInterleave"],
    since="paired-buffers",
)


def _persistent_may_pair(s: State, p: Problem) -> bool:
    """Pairing takes scalar registers, which a persistent MX kernel has only without its shadow initialisation."""
    has_registers = not p.has_mx or bool(s.ForceDisableShadowInit)
    return has_registers and not s.PrefetchAcrossPersistent and s.has("persistent-paired-buffers")


def pair_buffers(s: State, p: Problem, gpu: Gpu) -> None:
    """A tight layout is paired or given up. A persistent kernel that cannot be paired keeps the layout."""
    if s.HalfPLR:
        s.ExpandPointerSwap = False
    if s.LDSSegmentInterleave == 0:
        s.LDSSegInterleaveOffsets = {}
        return
    if s.interleave.span or s.TDMSplit or (s.StreamK and not _persistent_may_pair(s, p)):
        return
    offsets = _paired(s, p)
    size, obstacle = offsets["pairedUsedBytes"], swap_obstacle(s)
    if not obstacle and size > s.MaxLDS:
        obstacle = f"it takes {size} bytes, and MaxLDS is {s.MaxLDS}"
    if not obstacle and s.interleave_request == -1 and size > s.lds_tile_bytes:
        obstacle = "it would take more LDS"
    if not obstacle:
        s.LDSSegInterleaveOffsets, s.StoreSwapAddr, s.lds_tile_bytes = offsets, True, size
    elif s.StreamK:
        return
    elif s.interleave_request == 1 or s.LDSSegmentBRotate:
        raise INTERLEAVE_NOT_PAIRABLE(obstacle=obstacle)
    else:
        s.LDSSegmentInterleave, s.LDSSegInterleaveOffsets = 0, {}


def _obstacle(s: State, p: Problem) -> str | None:
    offsets = s.interleave.offsets  # None beside a 1 where a search for DepthU has gone on past a reject
    if s.LDSSegmentInterleave != 1 or offsets is None:
        return "it needs LDSSegmentInterleave to apply"
    if "aBaseline" in offsets or "bBaseline" in offsets:
        return "it needs MIWaveGroup [2, 2] and a B that can be read in halves"
    stride, half_a, half_b = offsets["writeStrideBytes"], padded_bytes(s, s.a, 2), padded_bytes(s, s.b, 2)
    if max(half_a, half_b) > SEGMENT_BYTES or stride + half_b > 2 * SEGMENT_BYTES:
        return "the two halves of B must lie within the first two segments, and half of A within one"
    if s.StreamK:
        return "it does not work in a persistent kernel"
    vectors = s.MIWaveTile[1] // s.b.VectorWidth
    if vectors % 2 or (s.b.scales and vectors != 2):
        return f"a wave reads {vectors} vectors of B, which must be an even number, and two with MX scales"
    if s.b.scales and 2 * s.MatrixInstN != s.WavefrontSize:
        return "with MX scales, MatrixInstN must be half a wave"
    return swap_obstacle(s)


B_ROTATION_NOT_APPLICABLE: Final = Reject(
    "b-rotation-not-applicable",
    rule="LDSSegmentBRotate needs, among other things, LDSSegmentInterleave in effect, MIWaveGroup [2, 2] and a "
    "kernel that is not persistent.",
    message="LDSSegmentBRotate does not apply: {obstacle}",
    help="turn LDSSegmentBRotate off",
    keys=["LDSSegmentBRotate", "LDSSegmentInterleave"],
    since="b-rotation",
)


def rotated_reads(s: State, p: Problem, gpu: Gpu) -> None:
    """It takes an interleave with B in halves, each within reach of one address register."""
    if s.LDSSegmentBRotate and (obstacle := _obstacle(s, p)):
        raise B_ROTATION_NOT_APPLICABLE(obstacle=obstacle)
