"""VectorWidth: how many neighbouring rows or columns of the tile a lane works on."""

from ...schema.gpus import Gpu
from ..problem import Problem
from ..state import Rejected, State

_WIDEST_READ_REGISTERS = 4


def automatic_vector_widths(s: State, p: Problem, gpu: Gpu) -> None:
    """Left at -1, a dense matrix kernel takes the widest LDS read that divides the wave's tile."""
    s.setdefault("_inputVWA_was_auto", s["VectorWidthA"] == -1)
    s.setdefault("_inputVWB_was_auto", s["VectorWidthB"] == -1)
    for x in p.ab:
        if s[x.VectorWidth] != -1:
            continue
        width = 1
        if s["EnableMatrixInstruction"] and not p.sparse:
            width = int(_WIDEST_READ_REGISTERS // x.mac_type.registers)
            while s[x.MIWaveTile] % width:
                width //= 2
        s[x.VectorWidth] = width


def whole_vectors(s: State, p: Problem, gpu: Gpu) -> None:
    """A wave's tile is made of whole vectors."""
    if s["EnableMatrixInstruction"]:
        for x in p.ab:
            if s[x.MIWaveTile] % s[x.VectorWidth]:
                raise Rejected("wave-tile-partial-vector", x)
