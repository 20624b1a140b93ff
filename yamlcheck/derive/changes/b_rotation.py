"""LDSSegmentBRotate: odd waves read the second half of B first, so that no two waves are in one segment."""

from ...schema.gpus import Gpu
from ..passes import lds_layout
from ..passes.interleave import SEGMENT_BYTES
from ..problem import Problem
from ..state import Rejected, State
from .edits import before
from .interleave_layouts import padded_bytes
from .paired_buffers import swap_obstacle


def _obstacle(s: State, p: Problem) -> str | None:
    if s["LDSSegmentInterleave"] != 1:
        return "it needs LDSSegmentInterleave to apply"
    offsets = s["LDSSegInterleaveOffsets"]
    if "aBaseline" in offsets or "bBaseline" in offsets:
        return "it needs MIWaveGroup [2, 2] and a B that can be read in halves"
    stride, half_a, half_b = offsets["writeStrideBytes"], padded_bytes(s, p.a, 2), padded_bytes(s, p.b, 2)
    if max(half_a, half_b) > SEGMENT_BYTES or stride + half_b > 2 * SEGMENT_BYTES:
        return "the two halves of B must lie within the first two segments, and half of A within one"
    if s["StreamK"]:
        return "it does not work in a persistent kernel"
    vectors = s["MIWaveTile"][1] // s["VectorWidthB"]
    if vectors % 2 or (p.b.scales and vectors != 2):
        return f"a wave reads {vectors} vectors of B, which must be an even number, and two with MX scales"
    if p.b.scales and 2 * s["MatrixInstN"] != s["WavefrontSize"]:
        return "with MX scales, MatrixInstN must be half a wave"
    return swap_obstacle(s)


def rotated_reads(s: State, p: Problem, gpu: Gpu) -> None:
    """It takes an interleave with B in halves, each within reach of one address register."""
    if s.get("LDSSegmentBRotate") and (obstacle := _obstacle(s, p)):
        raise Rejected("b-rotation-not-applicable", obstacle=obstacle)


EDITS = (before(lds_layout.single_buffer, rotated_reads),)
