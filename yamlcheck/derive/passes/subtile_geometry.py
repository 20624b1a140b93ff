"""How a subtile kernel cuts an operand: into MMA tiles of 16 rows, grouped into subtiles."""

from typing import NamedTuple

from ...schema.gpus import Gpu
from ..operands import Operand
from ..problem import Problem
from ..state import Crashed, Rejected, State

MMA_ROWS = 16
_LANE_LOAD_BYTES = 16


class Subtile(NamedTuple):
    """The shape of one subtile, in elements."""

    rows: int
    depth: int
    mma_depth: int
    element_bytes: float
    lanes: int = 64
    shared: bool = False  # all waves load the same strip, instead of one strip for each row of waves

    def grid(self, macro_tile: int, depth: int, waves: int) -> tuple[int, int]:
        """The subtiles that one of `waves` waves owns, across the tile and along K."""
        return int(macro_tile // waves / self.rows), int(depth / self.depth)

    def per_load(self, waves: int, all_waves: int) -> float:
        """How many of a wave's subtiles are filled when every lane of the workgroup loads once."""
        strips = 1 if self.shared else waves
        return _LANE_LOAD_BYTES * self.lanes * all_waves / (self.rows * self.depth * self.element_bytes * strips)


SUBTILES = {
    "AB_B16": Subtile(rows=16, depth=64, mma_depth=32, element_bytes=2),
    "AB_B16_W32": Subtile(rows=16, depth=64, mma_depth=32, element_bytes=2, lanes=32),
    "AB_B16_TLU1": Subtile(rows=128, depth=32, mma_depth=32, element_bytes=2, shared=True),
    "AB_B8": Subtile(rows=16, depth=128, mma_depth=128, element_bytes=1),
    "AB_B4": Subtile(rows=16, depth=256, mma_depth=128, element_bytes=0.5),
}


def subtile_partitions(s: State, p: Problem, gpu: Gpu) -> None:
    """On gfx950, a load that fills several subtiles must not run over into the next partition of K."""
    if s["UseSubtileImpl"] and gpu.name == "gfx950":
        for x in p.ab:
            check_partitions(s, x)


def check_partitions(s: State, x: Operand) -> None:
    waves = s["MIWaveGroup"]
    shape = SUBTILES[s[x.ABTilePair]]
    across, partitions = shape.grid(s[x.MacroTile], s[x.DepthU], waves[x.side])
    if not partitions:
        raise Crashed("subtile-too-shallow", x, needed=shape.depth)
    if s[x.MacroTile] % MMA_ROWS or s[x.DepthU] % shape.mma_depth:
        raise Crashed("subtile-partial-mma-tile", x, rows=MMA_ROWS, depth=shape.mma_depth)
    filled = shape.per_load(waves[x.side], waves[0] * waves[1])
    if filled > 1 and partitions > 1 and across % int(filled):
        raise Rejected("subtile-load-overruns-partition", x, across=across, filled=int(filled), parts=partitions)
