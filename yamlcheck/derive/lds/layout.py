"""Where the tensors lie in LDS, and how many buffers of them the main loop keeps.

A buffer holds A, A's scales, B's scales, the metadata and B. `lds_tile_bytes` is where the last buffer ends.
"""

from typing import Final

from ...schema.gpus import Gpu
from ..model import Problem, Reject, State, next_power_of_two, overrides, round_up
from ..model.plan import Plan
from ..stores.widths import LIGHT_LDS_BYTES, has_heavy_accumulators
from .interleave import aligned_buffer_bytes

_READ_ALIGNMENT: Final = 8  # of the transposing reads that a bank shift is for


def buffer_count(s: State, p: Problem, gpu: Gpu) -> None:
    """There are two buffers, or one for each prefetch beyond two; DtlPlusLdsBuf adds one for direct loads."""
    prefetch, extra = s.PrefetchGlobalRead, s.DtlPlusLdsBuf
    if extra == -1:
        extra = int(prefetch > 2)
    if extra and not (s.DirectToLds == 1 and prefetch >= 2 and s._ScheduleIterAlg == 3):
        extra = 0
    s.DtlPlusLdsBuf = extra
    if extra or prefetch >= 3:
        s.OneLDSBuffer = 0
        s.NumLdsBlk = prefetch + 1 if extra else int(prefetch)
    else:
        s.NumLdsBlk = 1 if s.OneLDSBuffer == 1 else 2


def _shifted(offset: int, shift: int) -> int:
    """The next offset that lies `shift` bytes past an aligned one; any will do without a shift."""
    return offset + (shift - offset) % _READ_ALIGNMENT if shift else offset


def first_buffer(s: State, p: Problem, gpu: Gpu) -> None:
    """The tensors follow each other, with A and B moved by their bank shifts."""
    start = s.a.bank_shift
    for x in s.tensors:
        x.LdsOffset = start
        start += x.LdsNumElementsAligned
    s.b.LdsOffset = _shifted(s.b.LdsOffset, s.b.bank_shift)


def further_buffers(s: State, p: Problem, gpu: Gpu) -> None:
    """Two buffers lie a power of two apart, so that an XOR swaps them; if that is too much, addresses are stored."""
    prefetch, buffers, limit = s.PrefetchGlobalRead, s.NumLdsBlk, s.MaxLDS
    if s.has_unequal_buffers:
        _buffers_by_operand(s)
        return
    if not prefetch:
        for x in s.tensors:
            x.LdsOffsetBlk = 0
        s.lds_tile_bytes = s.b.LdsOffset + s.b.ldsNumBytes
        return
    stride, span = _buffer_bytes(s, p)
    rounded = next_power_of_two(stride)
    too_far = stride + rounded > limit
    if gpu.caps["HasWMMA"]:
        s.StoreSwapAddr = too_far and stride > 0 and s.OneLDSBuffer != 1
    else:
        s.StoreSwapAddr = too_far and prefetch == 2 and s.OneLDSBuffer == 0 and buffers == 2
    if buffers == 2 and not s.StoreSwapAddr and not s.UseSubtileImpl:
        stride = rounded
    end = _repeat_buffer(s, stride)
    if span:
        end = max(end, stride + span)
    if s.DtlPlusLdsBuf and end > limit:  # do without the extra buffer
        s.DtlPlusLdsBuf = 0
        s.NumLdsBlk -= 1
        if prefetch == 2 and too_far:
            s.StoreSwapAddr = True
        elif prefetch == 2:
            stride = rounded
        end = _repeat_buffer(s, stride)
    s.lds_tile_bytes = end


def _buffers_by_operand(s: State) -> None:
    """The buffers of A and its scales come first, then those of B's scales and B, all without gaps."""
    a_twice = s.PrefetchGlobalReadA == 2
    s.LdsOffsetBlkA = a_bytes = s.a.LdsNumElementsAligned + s.mxsa.LdsNumElementsAligned
    s.LdsOffsetBlkB = b_bytes = s.mxsb.LdsNumElementsAligned + s.b.LdsNumElementsAligned
    s.mxsb.LdsOffset = 2 * a_bytes if a_twice else a_bytes
    s.b.LdsOffset = s.mxsb.LdsOffset + s.mxsb.LdsNumElementsAligned
    for x in s.tensors:
        x.LdsOffsetBlk = 0
    s.a.LdsOffsetBlk = stride = a_bytes if a_twice else b_bytes
    for x in [s.mxsa] if a_twice else [s.mxsb, s.b]:
        x.LdsOffsetBlk = x.LdsOffset + stride
    s.lds_tile_bytes = (s.b.LdsOffset if a_twice else s.b.LdsOffsetBlk) + s.b.ldsNumBytes
    s.StoreSwapAddr = True


def _buffer_bytes(s: State, p: Problem) -> tuple[int, int]:
    """The size of one buffer and, if it is interleaved with a gap, the part of it in use."""
    size = s.b.LdsOffset + s.b.LdsNumElementsAligned
    if s.a.bank_shift or s.b.bank_shift:
        size = round_up(size, _READ_ALIGNMENT)
    if span := s.interleave.span:
        if grown := aligned_buffer_bytes(span, size, s.NumLdsBlk, int(s.MaxLDS)):
            return grown, span
        s.interleave = Plan(f"with its gap a buffer takes {span} bytes, and exactly two must fit in MaxLDS {s.MaxLDS}")
    return size, 0


def _repeat_buffer(s: State, stride: int) -> int:
    """Place the second buffer, and give the end of the last. A single buffer is counted twice until it is final."""
    start = stride
    for x in s.tensors:
        x.LdsOffsetBlk = start
        start += x.LdsNumElementsAligned
    return max(s.NumLdsBlk - 2, 0) * stride + s.b.LdsOffsetBlk + s.b.ldsNumBytes


SINGLE_BUFFER_DIRECT_TO_LDS: Final = Reject(
    "single-buffer-direct-to-lds",
    rule="1LDSBuffer cannot be used with DirectToLds.",
    message="1LDSBuffer is on with DirectToLds",
    help="set 1LDSBuffer to 0; ScheduleIterAlg 2 turns it on",
    keys=["1LDSBuffer", "DirectToLds", "ScheduleIterAlg"],
)


overrides("1LDSBuffer", "ScheduleIterAlg", "DirectToLds")


def choose_single_buffer(s: State, p: Problem, gpu: Gpu) -> None:
    """An automatic 1LDSBuffer gives up the second buffer where that lets more workgroups run, or the kernel fit."""
    if s.DirectToLds and s.OneLDSBuffer and s.EnableMatrixInstruction:
        raise SINGLE_BUFFER_DIRECT_TO_LDS()
    if s.OneLDSBuffer == -1:
        size = s.lds_tile_bytes
        light = size <= max(s.lds_floor, LIGHT_LDS_BYTES)
        alone_anyway = has_heavy_accumulators(s, p) and size <= gpu.lds_bytes
        s.OneLDSBuffer = 0 if light or alone_anyway else 1


SINGLE_BUFFER_WITHOUT_PREFETCH: Final = Reject(
    "single-buffer-without-prefetch",
    rule="1LDSBuffer needs a PrefetchGlobalRead of at least 1.",
    message="1LDSBuffer is on with PrefetchGlobalRead 0, which has only one buffer anyway",
    help="set 1LDSBuffer to 0, or raise PrefetchGlobalRead",
    keys=["1LDSBuffer", "PrefetchGlobalRead", "ScheduleIterAlg"],
)
SINGLE_BUFFER_SCHEDULE: Final = Reject(
    "single-buffer-schedule",
    rule="1LDSBuffer with ScheduleLocalWrite needs ScheduleIterAlg 2 or 3.",
    message="1LDSBuffer is on with ScheduleIterAlg {ScheduleIterAlg} and scheduled LDS writes",
    help="set 1LDSBuffer to 0, or ScheduleIterAlg to 3",
    keys=["1LDSBuffer", "ScheduleIterAlg", "ScheduleLocalWrite"],
)


def single_buffer(s: State, p: Problem, gpu: Gpu) -> None:
    """A single buffer needs a schedule that writes it only after the last read. B then follows A's scales."""
    if not s.OneLDSBuffer:
        return
    if not s.PrefetchGlobalRead:
        raise SINGLE_BUFFER_WITHOUT_PREFETCH()
    if s._ScheduleIterAlg not in (2, 3) and s.ScheduleLocalWrite:
        raise SINGLE_BUFFER_SCHEDULE()
    s.b.LdsOffset = start = _shifted(s.mxsb.LdsOffset, s.b.bank_shift)
    s.mxsb.LdsOffset = start = start + s.b.LdsNumElementsAligned
    s.metadata.LdsOffset = start = start + s.mxsb.LdsNumElementsAligned
    s.lds_tile_bytes = start + s.metadata.ldsNumBytes
    s.StoreSwapAddr = False


def two_buffers_only(s: State, p: Problem, gpu: Gpu) -> None:
    """TDMPlusLdsBuf asks for a third buffer, which is withdrawn for a race between waves."""
    s.TDMPlusLdsBuf = 0
