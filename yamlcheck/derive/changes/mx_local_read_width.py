"""gfx1250 reads MX scales from LDS in units of what one instruction takes along K."""

from ...schema.gpus import Gpu
from ..passes import local_reads
from ..problem import Problem
from ..state import Rejected, State
from .edits import after


def whole_scale_units(s: State, p: Problem, gpu: Gpu) -> None:
    """An instruction takes at least one scale, and a tile-major read brings at least one instruction's worth."""
    if not (p.has_mx and gpu.caps["HasWMMA_V3"] and s["MXScaleFormat"] == "InMemorySwizzle"):
        return
    for x in p.ab:
        if x.mx_block:
            unit = s["MatrixInstK"] // x.mx_block
            if unit <= 0:
                raise Rejected("mx-block-deeper-than-instruction", x)
            if not s[x.UnrollMajorLDS] and s[x.VectorWidth] < unit:
                raise Rejected("mx-scale-read-too-narrow", x, unit=unit)


EDITS = (after(local_reads.local_read_widths, whole_scale_units),)
