"""VectorWidth: how many neighbouring rows or columns of the tile a lane works on."""

from typing import Final

from ...schema.gpus import Gpu
from ..model import ABSENT, Problem, Reject, State, overrides

_WIDEST_READ_REGISTERS: Final = 4


overrides("VectorWidth@", "LDSTrInst", "UseSubtileImpl", "TransposeLDS", "MIWaveTile", "DepthU")


def automatic_vector_widths(s: State, p: Problem, gpu: Gpu) -> None:
    """Left at -1, a matrix kernel takes the widest LDS read that divides the wave's tile.

    A sparse operand takes a quarter of that, but not under two.
    """
    for x in s.ab:
        if x.inputVWWasAuto is ABSENT:
            x.inputVWWasAuto = x.VectorWidth == -1
        if x.VectorWidth != -1:
            continue
        width = 1
        if s.EnableMatrixInstruction and (not p.sparse or s.has("sparse-layouts")):
            width = int(_WIDEST_READ_REGISTERS // x.mac_type.registers)
            while x.MIWaveTile % width:
                width //= 2
        x.VectorWidth = max(width // 4, min(width, 2)) if x.sparse else width


WAVE_TILE_PARTIAL_VECTOR: Final = Reject(
    "wave-tile-partial-vector",
    rule="MIWaveTile[0] must be a multiple of VectorWidthA, and MIWaveTile[1] of VectorWidthB.",
    message="a wave has {MIWaveTile@} instructions along @, which is not a multiple of VectorWidth@ {VectorWidth@}",
    help="choose a VectorWidth@ that divides {MIWaveTile@}",
    keys=["VectorWidth@", "MIWaveTile"],
)


def whole_vectors(s: State, p: Problem, gpu: Gpu) -> None:
    """A wave's tile is made of whole vectors."""
    if s.EnableMatrixInstruction:
        for x in s.ab:
            if x.MIWaveTile % x.VectorWidth:
                raise WAVE_TILE_PARTIAL_VECTOR(x)
