"""gfx11 joins the GPUs whose MAC kernels use dot2."""

from ...schema.gpus import Gpu
from ..passes import edges, tiles
from ..problem import Problem
from ..state import Rejected, State
from .edits import after, waive

_GFX11 = 11


def gfx11_dot2(s: State, p: Problem, gpu: Gpu) -> None:
    """Half and bf16 inputs that are summed in fp32 go through dot2."""
    if gpu.isa[0] == _GFX11 and not s["EnableMatrixInstruction"] and p.high_precision_accumulate:
        s["UseDotInstruction"] = p.data_type.is_half or p.data_type.is_bfloat16


def _is_gfx11_dot2(s: State, p: Problem, gpu: Gpu) -> bool:
    return bool(s["UseDotInstruction"] and gpu.isa[0] == _GFX11)


def shiftable_dot2_loads(s: State, p: Problem, gpu: Gpu) -> None:
    """A load along K is never shifted, so only the others are held to the vector's width."""
    if s["UseDotInstruction"] and gpu.isa[0] == _GFX11:
        for x in p.ab:
            if x.tlu and s[x.GlobalReadVectorWidth] > 1 and s[x.GlobalReadVectorWidth] != s[x.VectorWidth]:
                raise Rejected("mac-load-width", x)


EDITS = (
    after(tiles.dot2_choice, gfx11_dot2),
    waive(edges.shiftable_loads, when=_is_gfx11_dot2),
    after(edges.shiftable_loads, shiftable_dot2_loads),
)
