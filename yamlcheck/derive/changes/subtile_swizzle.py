"""The subtile generator walks a swizzled operand itself, on the way into LDS."""

from ...schema.gpus import Gpu
from ..passes import swizzle
from ..problem import Problem
from ..state import State, Unconfirmed
from .edits import after, waive

# The step along K is an immediate of the load. Steps up to this size are known to be built.
_KNOWN_STEP_BYTES = 2048


def subtile_swizzle(s: State, p: Problem, gpu: Gpu) -> None:
    """It needs no DirectToVgpr, but the same transposes, and a DepthU that is not too deep."""
    if not s["UseSubtileImpl"]:
        return
    for x in p.ab:
        if x.swizzled:
            swizzle.check_swizzled_transposes(p, x)
            if s["DepthU"] * s[x.MatrixInstSize] * x.data_type.bytes > _KNOWN_STEP_BYTES:
                raise Unconfirmed("subtile-swizzle-depth-unmodelled", x)


EDITS = (
    waive(swizzle.swizzled_to_registers, when=lambda s, p, gpu: s["UseSubtileImpl"]),
    after(swizzle.swizzled_to_registers, subtile_swizzle),
)
