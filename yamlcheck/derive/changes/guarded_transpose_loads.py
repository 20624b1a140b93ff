"""A transposing global load has no bounds check in hardware."""

from ...schema.gpus import Gpu
from ..passes import load_tiles
from ..problem import Problem
from ..state import Rejected, State
from .edits import after


def shifted_transpose_loads(s: State, p: Problem, gpu: Gpu) -> None:
    """So it keeps the code that shifts it back at an edge, which a promise of whole loads would remove."""
    for x in p.ab:
        if s[x.enableGLTr] and s[x.GuaranteeNoPartial]:
            raise Rejected("transposing-load-unguarded", x)


EDITS = (after(load_tiles.whole_loads, shifted_transpose_loads),)
