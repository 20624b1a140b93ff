"""More ways to interleave: one operand in halves with the other whole between them, and fp4.

The halved operand is the one along which the waves lie: B for MIWaveGroup [1, 4], and otherwise A.
"""

from typing import Any

from ...schema.gpus import Gpu
from ..operands import Operand
from ..passes import hardware, interleave
from ..passes.interleave import NEEDS_TWO_BUFFERS, OFF, SEGMENT_BYTES, Plan
from ..problem import Problem
from ..rounding import round_up
from ..state import State, Unconfirmed
from .edits import instead_of

_WAVE_GROUPS = ([2, 2], [4, 1], [1, 4])


def padded_bytes(s: State, x: Operand, parts: int) -> int:
    """The size of the whole operand, or of one of two halves."""
    size = int(s[x.MacroTile] // parts * s["DepthU"] * x.mac_type.bytes)
    block = s[x.LdsBlockSizePerPad]
    return size + int(size // block * s[x.LdsPad] * x.mac_type.bytes) if block else size


def _obstacle(s: State, p: Problem, gpu: Gpu) -> str | None:
    if gpu.isa != hardware.GFX1250:
        return "only gfx1250 has LDS segments"
    if not s["TDMInst"] or s["LocalSplitU"] > 1:
        return "it needs TDMInst 3 and LocalSplitU 1"
    if not (s["UnrollMajorLDSA"] and s["UnrollMajorLDSB"]) or s["DirectToVgprA"] or s["DirectToVgprB"]:
        return "both operands must be in LDS, K-major"
    if s["NumWaves"] != 4 or s["MIWaveGroup"] not in _WAVE_GROUPS:
        return "it needs four waves"
    if p.sparse or s["UseSubtileImpl"]:
        return "it does not work with UseSubtileImpl or a sparse operand"
    if s["1LDSBuffer"] != 0:
        return NEEDS_TWO_BUFFERS
    kind = p.data_type
    if not (kind.is_half or kind.is_bfloat16 or kind.is_8bit_float or kind.is_float4):
        return "it needs 16-bit, 8-bit or 4-bit floats"
    return None


def _one_read_a_wave(s: State, x: Operand) -> bool:
    lanes = min(s["MatrixInstM"], s["MatrixInstN"])
    return bool(lanes * s[x.VectorWidth] >= s[x.MacroTile] // s["MIWaveGroup"][x.side])


def _b_splits(s: State, p: Problem) -> bool:
    """With two waves each way B is halved too, if no read of it would cross from one half into the other."""
    if s["MIWaveGroup"] != [2, 2]:
        return False
    step = 2 * s["MatrixInstN"] * s["MatrixInstBN"] * s["VectorWidthB"]
    return _one_read_a_wave(s, p.b) or s["MacroTile1"] // 2 % step == 0


def _plan(s: State, p: Problem, gpu: Gpu) -> Plan:
    if s["LDSSegmentInterleave"] == 0:
        return OFF
    if obstacle := _obstacle(s, p, gpu):
        return Plan(obstacle)
    if s["TDMSplit"]:
        raise Unconfirmed("interleave-split-unmodelled")
    x, y = (p.b, p.a) if s["MIWaveGroup"] == [1, 4] else p.ab
    if not _one_read_a_wave(s, x):
        return Plan(f"VectorWidth{x.name} must be the wave's whole tile, {s[x.MIWaveTile]}")
    split, in_line = _b_splits(s, p), s["MIWaveGroup"] != [2, 2]
    half, other = padded_bytes(s, x, 2), padded_bytes(s, y, 2 if split else 1)
    data = int(s[x.MacroTile] // 2 * s["DepthU"] * x.mac_type.bytes)
    if s["MIWaveGroup"] == [4, 1] and data <= SEGMENT_BYTES <= half:
        return Plan("the halves of A are in different segments as it is")
    stride = half + other
    aligned = stride // SEGMENT_BYTES <= ((data - 1) // SEGMENT_BYTES if in_line else 0)
    if aligned:
        if s["PrefetchGlobalRead"] not in (1, 2):
            return Plan("leaving a gap needs PrefetchGlobalRead 1 or 2")
        if s["LDSSegmentInterleave"] == -1:
            return Plan("it would take more LDS")
        stride = round_up(stride, SEGMENT_BYTES)
    offsets: dict[str, Any] = {f"ldsBase{y.name}": half, "writeStrideBytes": stride, "footprintPacked": True}
    if not split:
        offsets[f"{y.name.lower()}Baseline"] = True
    if in_line:
        offsets |= {f"ldsBase{x.name}": 0, "activeTC": x.name}
    end = _place_scales(s, p, offsets, stride + half + (other if split else 0))
    return Plan(None, offsets, end if aligned else 0)


def _place_scales(s: State, p: Problem, offsets: dict[str, Any], end: int) -> int:
    for scales in (p.a.scales, p.b.scales):
        if scales:
            offsets[f"ldsBase{scales.name}"] = end
            end += s[scales.LdsNumElementsAligned]
    return end


def plan_interleave(s: State, p: Problem, gpu: Gpu) -> None:
    """The halves of one operand go to different segments, with half or all of the other between them."""
    interleave.adopt_plan(s, _plan(s, p, gpu))


def late_interleave(s: State, p: Problem, gpu: Gpu) -> None:
    """Once an automatic 1LDSBuffer is known, a tight layout gets its turn."""
    if interleave.is_undecided(s):
        interleave.adopt_late_plan(s, _plan(s, p, gpu))


EDITS = (
    instead_of(interleave.plan_interleave, plan_interleave),
    instead_of(interleave.late_interleave, late_interleave),
)
