"""LDSSegmentInterleave: gfx1250's LDS has 64 KiB segments, and waves that read different ones do not contend.

A four-wave TDM kernel holds each operand as two halves. Stored as A0 B0 A1 B1, the halves of A lie in different
segments: for free if A0 and B0 fill one (a *tight* layout), or else after a gap (an *aligned* one).
"""

from typing import Any, NamedTuple

from ...schema.gpus import Gpu
from ..operands import Operand
from ..problem import Problem
from ..rounding import next_power_of_two
from ..state import Rejected, State

SEGMENT_BYTES = 64 * 1024
PLAN = "~Interleave"
_UNDECIDED = "~InterleaveUndecided"
NEEDS_TWO_BUFFERS = "it needs two LDS buffers (1LDSBuffer 0)"


class Plan(NamedTuple):
    """A layout, or the reason why there is none."""

    obstacle: str | None = None
    offsets: dict[str, Any] | None = None
    span: int = 0  # where a buffer ends if the layout is aligned; 0 if it is tight


OFF = Plan("it is off")


def _obstacle(s: State, p: Problem, gpu: Gpu) -> str | None:
    if gpu.isa[:2] != (12, 5):
        return "only gfx1250 has LDS segments"
    if not (s["enableTDMA"] and s["enableTDMB"]):
        return "it needs TDMInst 3"
    if s["LocalSplitU"] > 1:
        return "it needs LocalSplitU 1"
    if not (s["UnrollMajorLDSA"] and s["UnrollMajorLDSB"]):
        return "both operands must be K-major in LDS"
    if s["NumWaves"] not in (4, 5) or list(s["MIWaveGroup"]) != [2, 2]:
        return "it needs four waves, as MIWaveGroup [2, 2]"
    if s["TDMSplit"] or p.sparse or s["UseSubtileImpl"]:
        return "it does not work with TDMSplit, UseSubtileImpl or a sparse operand"
    if s["1LDSBuffer"] != 0:
        return NEEDS_TWO_BUFFERS
    if not (p.data_type.is_half or p.data_type.is_bfloat16 or p.data_type.is_8bit_float):
        return "it needs 16-bit or 8-bit floats"
    if not _reads_keep_to_halves(s):
        return "a wave's reads would cross from one half of an operand into the other"
    return None


def _reads_keep_to_halves(s: State) -> bool:
    """One vector for every lane covers a half of A. For B it is enough that the waves' step divides a half."""
    lanes = min(s["MatrixInstM"], s["MatrixInstN"])
    half_a, half_b = s["MacroTile0"] // 2, s["MacroTile1"] // 2
    step = s["MatrixInstN"] * s["MatrixInstBN"] * s["MIWaveGroup"][1] * s["VectorWidthB"]
    covers_b = lanes * s["VectorWidthB"] >= half_b or (step > 0 and half_b % step == 0)
    return bool(lanes * s["VectorWidthA"] >= half_a and covers_b)


def _half_bytes(s: State, x: Operand, element_bytes: int) -> int:
    size: int = s[x.MacroTile] // 2 * s["DepthU"] * element_bytes
    if block := s[x.LdsBlockSizePerPad]:
        size += size // block * s[x.LdsPad] * element_bytes
    return size


def interleave_plan(s: State, p: Problem, gpu: Gpu) -> Plan:
    """The layout for the solution as it stands. -1 takes only a tight one."""
    if s["LDSSegmentInterleave"] == 0:
        return OFF
    if obstacle := _obstacle(s, p, gpu):
        return Plan(obstacle)
    element_bytes, base = int(p.data_type.bytes), s["LdsOffsetA"]
    half_a = _half_bytes(s, p.a, element_bytes)
    stride = pair = half_a + _half_bytes(s, p.b, element_bytes)
    to_next_segment = SEGMENT_BYTES - base % SEGMENT_BYTES
    aligned = pair < to_next_segment
    if aligned:
        if s["PrefetchGlobalRead"] != 2:
            return Plan(f"half of A and B is only {pair} bytes, and leaving a gap needs PrefetchGlobalRead 2")
        if s["LDSSegmentInterleave"] == -1:
            return Plan("it would take more LDS")
        stride = to_next_segment
    offsets = {
        "ldsBaseB": base + half_a,
        "writeStrideBytes": stride,
        "readWaveStride": stride // element_bytes,
        "footprintPacked": True,
    }
    end = base + stride + pair
    for scales in (p.a.scales, p.b.scales):
        if scales and not s[scales.DirectToVgpr]:
            offsets[f"ldsBase{scales.name}"] = end
            end += s[scales.LdsNumElementsAligned]
    return Plan(None, offsets, end if aligned else 0)


def aligned_buffer_bytes(span: int, plain_bytes: int, buffers: int, limit: int) -> int | None:
    """The size of a buffer with an aligned layout, if exactly two of them are wanted and fit."""
    size = next_power_of_two(max(span, plain_bytes))
    return size if buffers == 2 and 0 < 2 * size <= limit else None


def adopt_plan(s: State, plan: Plan) -> None:
    """Keep a plan for the passes that size the buffers and settle the parameter."""
    s[PLAN] = plan
    s["LDSSegInterleaveOffsets"] = plan.offsets


def plan_interleave(s: State, p: Problem, gpu: Gpu) -> None:
    """The layout is planned before the buffers are sized, because an aligned one makes them larger."""
    adopt_plan(s, interleave_plan(s, p, gpu))


def _settle(s: State, obstacle: str | None) -> None:
    if obstacle and s["LDSSegmentInterleave"] == 1:
        raise Rejected("interleave-not-applicable", obstacle=obstacle)
    s["LDSSegmentInterleave"] = 0 if obstacle else 1


def settle_interleave(s: State, p: Problem, gpu: Gpu) -> None:
    """LDSSegmentInterleave ends as whether it applies, and 1 insists. An automatic 1LDSBuffer puts this off."""
    obstacle = s[PLAN].obstacle
    if obstacle == NEEDS_TWO_BUFFERS and s["1LDSBuffer"] == -1:
        s[_UNDECIDED] = True
    else:
        _settle(s, obstacle)


def is_undecided(s: State) -> bool:
    return _UNDECIDED in s


def adopt_late_plan(s: State, plan: Plan) -> None:
    """Settle on a plan that was made after the buffers were sized, when there is no room left for a gap."""
    if plan.span:
        plan = Plan("leaving a gap needs 1LDSBuffer written as 0")
    _settle(s, plan.obstacle)
    adopt_plan(s, plan)


def late_interleave(s: State, p: Problem, gpu: Gpu) -> None:
    """Once an automatic 1LDSBuffer is known, a tight layout gets its turn."""
    if is_undecided(s):
        adopt_late_plan(s, interleave_plan(s, p, gpu))
