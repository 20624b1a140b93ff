"""July's one layout for LDSSegmentInterleave: both operands in halves, stored as A0 B0 A1 B1."""

from ...schema.gpus import Gpu
from ..model import Problem, State, Tensor
from ..model.plan import NEEDS_TWO_BUFFERS, SEGMENT_BYTES, Plan


def _obstacle(s: State, p: Problem, gpu: Gpu) -> str | None:
    if gpu.isa[:2] != (12, 5):
        return "only gfx1250 has LDS segments"
    if not (s.a.enableTDM and s.b.enableTDM):
        return "it needs TDMInst 3"
    if s.LocalSplitU > 1:
        return "it needs LocalSplitU 1"
    if not (s.a.UnrollMajorLDS and s.b.UnrollMajorLDS):
        return "both operands must be K-major in LDS"
    if s.NumWaves not in (4, 5) or list(s.MIWaveGroup) != [2, 2]:
        return "it needs four waves, as MIWaveGroup [2, 2]"
    if s.TDMSplit or p.sparse or s.UseSubtileImpl:
        return "it does not work with TDMSplit, UseSubtileImpl or a sparse operand"
    if s.OneLDSBuffer != 0:
        return NEEDS_TWO_BUFFERS
    if not (p.data_type.is_half or p.data_type.is_bfloat16 or p.data_type.is_8bit_float):
        return "it needs 16-bit or 8-bit floats"
    if not _reads_keep_to_halves(s):
        return "a wave's reads would cross from one half of an operand into the other"
    return None


def _reads_keep_to_halves(s: State) -> bool:
    """One vector for every lane covers a half of A. For B it is enough that the waves' step divides a half."""
    lanes = min(s.MatrixInstM, s.MatrixInstN)
    half_a, half_b = s.MacroTile0 // 2, s.MacroTile1 // 2
    step = s.MatrixInstN * s.MatrixInstBN * s.MIWaveGroup[1] * s.b.VectorWidth
    covers_b = lanes * s.b.VectorWidth >= half_b or (step > 0 and half_b % step == 0)
    return bool(lanes * s.a.VectorWidth >= half_a and covers_b)


def _half_bytes(s: State, x: Tensor, element_bytes: int) -> int:
    size: int = x.MacroTile // 2 * s.DepthU * element_bytes
    if block := x.LdsBlockSizePerPad:
        size += size // block * x.LdsPad * element_bytes
    return size


def july_plan(s: State, p: Problem, gpu: Gpu) -> Plan:
    """The layout for the solution as it stands. -1 takes only a tight one."""
    if obstacle := _obstacle(s, p, gpu):
        return Plan(obstacle)
    element_bytes, base = int(p.data_type.bytes), s.a.LdsOffset
    half_a = _half_bytes(s, s.a, element_bytes)
    stride = pair = half_a + _half_bytes(s, s.b, element_bytes)
    to_next_segment = SEGMENT_BYTES - base % SEGMENT_BYTES
    aligned = pair < to_next_segment
    if aligned:
        if s.PrefetchGlobalRead != 2:
            return Plan(f"half of A and B is only {pair} bytes, and leaving a gap needs PrefetchGlobalRead 2")
        if s.LDSSegmentInterleave == -1:
            return Plan("it would take more LDS")
        stride = to_next_segment
    offsets = {
        "ldsBaseB": base + half_a,
        "writeStrideBytes": stride,
        "readWaveStride": stride // element_bytes,
        "footprintPacked": True,
    }
    end = base + stride + pair
    for scales in (s.a.scales, s.b.scales):
        if scales and not scales.DirectToVgpr:
            offsets[f"ldsBase{scales.name}"] = end
            end += scales.LdsNumElementsAligned
    return Plan(None, offsets, end if aligned else 0)
