"""Where the tensors lie in LDS, and how many buffers of them the main loop keeps.

A buffer holds A, A's scales, B's scales, the metadata and B. `~LdsTileBytes` is where the last buffer ends.
"""

from ...schema.gpus import Gpu
from ..problem import Problem
from ..rounding import next_power_of_two, round_up
from ..state import Rejected, State
from .interleave import PLAN, Plan, aligned_buffer_bytes
from .store_widths import LIGHT_LDS_BYTES, has_heavy_accumulators

_FIRST_BUFFER = ("LdsOffsetA", "LdsOffsetMXSA", "LdsOffsetMXSB", "LdsOffsetMetadata", "LdsOffsetB")
_SECOND_BUFFER = tuple(f"{key}_Blk" for key in _FIRST_BUFFER)
_NO_SECOND_BUFFER = dict.fromkeys(_SECOND_BUFFER, 0)
_READ_ALIGNMENT = 8  # of the transposing reads that a bank shift is for


def buffer_count(s: State, p: Problem, gpu: Gpu) -> None:
    """There are two buffers, or one for each prefetch beyond two; DtlPlusLdsBuf adds one for direct loads."""
    prefetch, extra = s["PrefetchGlobalRead"], s["DtlPlusLdsBuf"]
    if extra == -1:
        extra = int(prefetch > 2)
    if extra and not (s["DirectToLds"] == 1 and prefetch >= 2 and s["_ScheduleIterAlg"] == 3):
        extra = 0
    s["DtlPlusLdsBuf"] = extra
    if extra or prefetch >= 3:
        s["1LDSBuffer"] = 0
        s["NumLdsBlk"] = prefetch + 1 if extra else prefetch
    else:
        s["NumLdsBlk"] = 1 if s["1LDSBuffer"] == 1 else 2


def _place_buffer(s: State, keys: tuple[str, ...], start: int) -> None:
    a, scales_a, scales_b, metadata, b = keys
    s[a] = start
    s[scales_a] = start = start + s["LdsNumElementsAlignedA"]
    s[scales_b] = start = start + s["LdsNumElementsAlignedMXSA"]
    s[metadata] = start = start + s["LdsNumElementsAlignedMXSB"]
    s[b] = start + s["LdsNumElementsAlignedMetadata"]


def _shifted(offset: int, shift: int) -> int:
    """The next offset that lies `shift` bytes past an aligned one; any will do without a shift."""
    return offset + (shift - offset) % _READ_ALIGNMENT if shift else offset


def first_buffer(s: State, p: Problem, gpu: Gpu) -> None:
    """The tensors follow each other, with A and B moved by their bank shifts."""
    _place_buffer(s, _FIRST_BUFFER, s.get(p.a.BankShift, 0))
    if shift := s.get(p.b.BankShift):
        s["LdsOffsetB"] = _shifted(s["LdsOffsetB"], shift)


def further_buffers(s: State, p: Problem, gpu: Gpu) -> None:
    """Two buffers lie a power of two apart, so that an XOR swaps them; if that is too much, addresses are stored."""
    prefetch, buffers, limit = s["PrefetchGlobalRead"], s["NumLdsBlk"], s["MaxLDS"]
    if not prefetch:
        s.update(_NO_SECOND_BUFFER)
        s["~LdsTileBytes"] = s["LdsOffsetB"] + s["ldsNumBytesB"]
        return
    stride, span = _buffer_bytes(s, p)
    rounded = next_power_of_two(stride)
    too_far = stride + rounded > limit
    if gpu.caps["HasWMMA"]:
        s["StoreSwapAddr"] = too_far and stride > 0 and s["1LDSBuffer"] != 1
    else:
        s["StoreSwapAddr"] = too_far and prefetch == 2 and s["1LDSBuffer"] == 0 and buffers == 2
    if buffers == 2 and not s["StoreSwapAddr"] and not s["UseSubtileImpl"]:
        stride = rounded
    end = _repeat_buffer(s, stride)
    if span:
        end = max(end, stride + span)
    if s["DtlPlusLdsBuf"] and end > limit:  # do without the extra buffer
        s["DtlPlusLdsBuf"] = 0
        s["NumLdsBlk"] -= 1
        if prefetch == 2 and too_far:
            s["StoreSwapAddr"] = True
        elif prefetch == 2:
            stride = rounded
        end = _repeat_buffer(s, stride)
    s["~LdsTileBytes"] = end


def _buffer_bytes(s: State, p: Problem) -> tuple[int, int]:
    """The size of one buffer and, if it is interleaved with a gap, the part of it in use."""
    size = s["LdsOffsetB"] + s["LdsNumElementsAlignedB"]
    if s.get(p.a.BankShift) or s.get(p.b.BankShift):
        size = round_up(size, _READ_ALIGNMENT)
    if span := s[PLAN].span:
        if grown := aligned_buffer_bytes(span, size, s["NumLdsBlk"], s["MaxLDS"]):
            return grown, span
        s[PLAN] = Plan(f"with its gap a buffer takes {span} bytes, and exactly two must fit in MaxLDS {s['MaxLDS']}")
    return size, 0


def _repeat_buffer(s: State, stride: int) -> int:
    """Place the second buffer, and give the end of the last. A single buffer is counted twice until it is final."""
    _place_buffer(s, _SECOND_BUFFER, stride)
    end: int = max(s["NumLdsBlk"] - 2, 0) * stride + s["LdsOffsetB_Blk"] + s["ldsNumBytesB"]
    return end


def choose_single_buffer(s: State, p: Problem, gpu: Gpu) -> None:
    """An automatic 1LDSBuffer gives up the second buffer where that lets more workgroups run, or the kernel fit."""
    if s["DirectToLds"] and s["1LDSBuffer"] and s["EnableMatrixInstruction"]:
        raise Rejected("single-buffer-direct-to-lds")
    if s["1LDSBuffer"] == -1:
        size = s["~LdsTileBytes"]
        light = size <= max(s["~LdsFloor"], LIGHT_LDS_BYTES)
        alone_anyway = has_heavy_accumulators(s, p) and size <= gpu.lds_bytes
        s["1LDSBuffer"] = 0 if light or alone_anyway else 1


def single_buffer(s: State, p: Problem, gpu: Gpu) -> None:
    """A single buffer needs a schedule that writes it only after the last read. B then follows A's scales."""
    if not s["1LDSBuffer"]:
        return
    if not s["PrefetchGlobalRead"]:
        raise Rejected("single-buffer-without-prefetch")
    if s["_ScheduleIterAlg"] not in (2, 3) and s["ScheduleLocalWrite"]:
        raise Rejected("single-buffer-schedule")
    s["LdsOffsetB"] = start = _shifted(s["LdsOffsetMXSB"], s.get(p.b.BankShift, 0))
    s["LdsOffsetMXSB"] = start = start + s["LdsNumElementsAlignedB"]
    s["LdsOffsetMetadata"] = start = start + s["LdsNumElementsAlignedMXSB"]
    s["~LdsTileBytes"] = start + s["ldsNumBytesMetadata"]
    s["StoreSwapAddr"] = False
