"""LDSSegmentInterleave: gfx1250's LDS has 64 KiB segments, and waves that read different ones do not contend.

A four-wave TDM kernel holds an operand as two halves: B for MIWaveGroup [1, 4], and otherwise A. With half or all of
the other operand between them, the halves lie in different segments: for free if that fills one (a *tight* layout),
or else after a gap (an *aligned* one).
"""

from typing import Any, Final

from ...schema.gpus import Gpu
from ..compute.hardware import GFX1250
from ..model import Problem, Reject, State, Tensor, Unknown, next_power_of_two, round_up
from ..model.plan import NEEDS_TWO_BUFFERS, OFF, SEGMENT_BYTES, Plan
from .interleave_july import july_plan

_WAVE_GROUPS: Final = ([2, 2], [4, 1], [1, 4])


def padded_bytes(s: State, x: Tensor, parts: int) -> int:
    """The size of the whole operand, or of one of two halves."""
    size = int(x.MacroTile // parts * s.DepthU * x.mac_type.bytes)
    block = x.LdsBlockSizePerPad
    return size + int(size // block * x.LdsPad * x.mac_type.bytes) if block else size


def _obstacle(s: State, p: Problem, gpu: Gpu) -> str | None:
    if gpu.isa != GFX1250:
        return "only gfx1250 has LDS segments"
    if not s.TDMInst or s.LocalSplitU > 1:
        return "it needs TDMInst 3 and LocalSplitU 1"
    if not (s.a.UnrollMajorLDS and s.b.UnrollMajorLDS) or s.a.DirectToVgpr or s.b.DirectToVgpr:
        return "both operands must be in LDS, K-major"
    if s.NumWaves != 4 or s.MIWaveGroup not in _WAVE_GROUPS:
        return "it needs four waves"
    if p.sparse or s.UseSubtileImpl:
        return "it does not work with UseSubtileImpl or a sparse operand"
    if s.OneLDSBuffer != 0:
        return NEEDS_TWO_BUFFERS
    kind = p.data_type
    if not (kind.is_half or kind.is_bfloat16 or kind.is_8bit_float or kind.is_float4):
        return "it needs 16-bit, 8-bit or 4-bit floats"
    return None


def _one_read_a_wave(s: State, x: Tensor) -> bool:
    lanes = min(s.MatrixInstM, s.MatrixInstN)
    return bool(lanes * x.VectorWidth >= x.MacroTile // s.MIWaveGroup[x.side])


def _b_splits(s: State, p: Problem) -> bool:
    """With two waves each way B is halved too, if no read of it would cross from one half into the other."""
    if s.MIWaveGroup != [2, 2]:
        return False
    step = 2 * s.MatrixInstN * s.MatrixInstBN * s.b.VectorWidth
    return _one_read_a_wave(s, s.b) or s.MacroTile1 // 2 % step == 0


INTERLEAVE_SPLIT_UNMODELLED: Final = Unknown(
    "interleave-split-unmodelled",
    rule="In newer revisions, yamlcheck cannot judge LDSSegmentInterleave together with TDMSplit.",
    message="yamlcheck does not know how LDSSegmentInterleave lays out a kernel with TDMSplit",
    help="build the solution to be sure",
    keys=["LDSSegmentInterleave", "TDMSplit"],
    since="interleave-layouts",
)


def _plan(s: State, p: Problem, gpu: Gpu) -> Plan:
    if obstacle := _obstacle(s, p, gpu):
        return Plan(obstacle)
    if s.TDMSplit:
        raise INTERLEAVE_SPLIT_UNMODELLED()
    x, y = (s.b, s.a) if s.MIWaveGroup == [1, 4] else s.ab
    if not _one_read_a_wave(s, x):
        return Plan(f"VectorWidth{x.name} must be the wave's whole tile, {x.MIWaveTile}")
    split, in_line = _b_splits(s, p), s.MIWaveGroup != [2, 2]
    half, other = padded_bytes(s, x, 2), padded_bytes(s, y, 2 if split else 1)
    data = int(x.MacroTile // 2 * s.DepthU * x.mac_type.bytes)
    if s.MIWaveGroup == [4, 1] and data <= SEGMENT_BYTES <= half:
        return Plan("the halves of A are in different segments as it is")
    stride = half + other
    aligned = stride // SEGMENT_BYTES <= ((data - 1) // SEGMENT_BYTES if in_line else 0)
    if aligned:
        if s.PrefetchGlobalRead not in (1, 2):
            return Plan("leaving a gap needs PrefetchGlobalRead 1 or 2")
        if s.LDSSegmentInterleave == -1:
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
    for scales in s.scales:
        offsets[f"ldsBase{scales.name}"] = end
        end += scales.LdsNumElementsAligned
    return end


def interleave_plan(s: State, p: Problem, gpu: Gpu) -> Plan:
    """The layout for the solution as it stands. -1 takes only a tight one."""
    if s.LDSSegmentInterleave == 0:
        return OFF
    if s.has_unequal_buffers:
        return Plan("it does not work with unequal prefetch depths")
    return _plan(s, p, gpu) if s.has("interleave-layouts") else july_plan(s, p, gpu)


def aligned_buffer_bytes(span: int, plain_bytes: int, buffers: int, limit: int) -> int | None:
    """The size of a buffer with an aligned layout, if exactly two of them are wanted and fit."""
    size = next_power_of_two(max(span, plain_bytes))
    return size if buffers == 2 and 0 < 2 * size <= limit else None


def _adopt(s: State, plan: Plan) -> None:
    s.interleave = plan
    s.LDSSegInterleaveOffsets = plan.offsets


def plan_interleave(s: State, p: Problem, gpu: Gpu) -> None:
    """The layout is planned before the buffers are sized, because an aligned one makes them larger."""
    s.interleave_request = s.LDSSegmentInterleave
    _adopt(s, interleave_plan(s, p, gpu))


INTERLEAVE_NOT_APPLICABLE: Final = Reject(
    "interleave-not-applicable",
    rule="LDSSegmentInterleave 1 needs, among other things, gfx1250, TDMInst 3, four waves and two LDS buffers.",
    message="LDSSegmentInterleave is 1, but {obstacle}",
    help="set LDSSegmentInterleave to -1, which interleaves only where it can, or to 0",
    keys=[
        "LDSSegmentInterleave",
        "MIWaveGroup",
        "VectorWidthA",
        "VectorWidthB",
        "1LDSBuffer",
        "PrefetchGlobalRead",
        "TDMInst",
        "DepthU",
    ],
)


def _settle(s: State, obstacle: str | None) -> None:
    if obstacle and s.LDSSegmentInterleave == 1:
        raise INTERLEAVE_NOT_APPLICABLE(obstacle=obstacle)
    s.LDSSegmentInterleave = 0 if obstacle else 1


def settle_interleave(s: State, p: Problem, gpu: Gpu) -> None:
    """LDSSegmentInterleave ends as whether it applies, and 1 insists. An automatic 1LDSBuffer puts this off."""
    s.interleave_undecided = s.interleave.obstacle == NEEDS_TWO_BUFFERS and s.OneLDSBuffer == -1
    if not s.interleave_undecided:
        _settle(s, s.interleave.obstacle)


def late_interleave(s: State, p: Problem, gpu: Gpu) -> None:
    """Once an automatic 1LDSBuffer is known, a tight layout gets its turn. There is no room left for a gap."""
    if s.interleave_undecided:
        plan = interleave_plan(s, p, gpu)
        if plan.span:
            plan = Plan("leaving a gap needs 1LDSBuffer written as 0")
        _settle(s, plan.obstacle)
        _adopt(s, plan)
