"""gfx11 can stage a swizzled operand in LDS. Logic files do it, but the rules for it are not published."""

from ...schema.gpus import Gpu
from ..passes import swizzle
from ..problem import Problem
from ..state import State, Unconfirmed
from .edits import before


def staged_swizzle(s: State, p: Problem, gpu: Gpu) -> None:
    """Such a solution is neither refused nor confirmed."""
    if gpu.caps["HasWMMA_V1"]:
        for x in p.ab:
            if x.swizzled and not s[x.DirectToVgpr]:
                swizzle.check_swizzled_transposes(p, x)
                raise Unconfirmed("swizzle-through-lds-unmodelled", x)


EDITS = (before(swizzle.swizzled_to_registers, staged_swizzle),)
