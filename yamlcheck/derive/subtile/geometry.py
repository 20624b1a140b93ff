"""How a subtile kernel cuts an operand: into MMA tiles of 16 rows, grouped into subtiles."""

from typing import Final, NamedTuple

from ...schema.gpus import Gpu
from ..blame.crashes import ARITHMETIC_FAULT
from ..compute.hardware import GFX950
from ..model import Crash, Number, Problem, Reject, State, Tensor

MMA_ROWS: Final = 16
_LANE_LOAD_BYTES: Final = 16


class Subtile(NamedTuple):
    """The shape of one subtile, in elements."""

    rows: int
    depth: int
    mma_depth: int
    element_bytes: float
    lanes: int = 64
    shared: bool = False  # all waves load the same strip, instead of one strip for each row of waves

    def grid(self, macro_tile: int, depth: Number, waves: Number) -> tuple[int, int]:
        """The subtiles that one of `waves` waves owns, across the tile and along K."""
        return int(macro_tile // waves / self.rows), int(depth / self.depth)

    def per_load(self, waves: Number, all_waves: int) -> float:
        """How many of a wave's subtiles are filled when every lane of the workgroup loads once."""
        strips = 1 if self.shared else waves
        return _LANE_LOAD_BYTES * self.lanes * all_waves / (self.rows * self.depth * self.element_bytes * strips)


SUBTILES: Final = {
    "AB_B16": Subtile(rows=16, depth=64, mma_depth=32, element_bytes=2),
    "AB_B16_W32": Subtile(rows=16, depth=64, mma_depth=32, element_bytes=2, lanes=32),
    "AB_B16_TLU1": Subtile(rows=128, depth=32, mma_depth=32, element_bytes=2, shared=True),
    "AB_B8": Subtile(rows=16, depth=128, mma_depth=128, element_bytes=1),
    "AB_B4": Subtile(rows=16, depth=256, mma_depth=128, element_bytes=0.5),
}


def subtile_partitions(s: State, p: Problem, gpu: Gpu) -> None:
    """On gfx950, a load that fills several K-major subtiles must not run over into the next partition of K."""
    if s.UseSubtileImpl and gpu.isa == GFX950:
        for x in s.ab:
            if not (x.tlu and s.has("subtile-transposed-fp4")):
                _check_partitions(s, x)


SUBTILE_TOO_SHALLOW: Final = Crash(
    "subtile-too-shallow",
    rule="With UseSubtileImpl, DepthU must give each operand at least one subtile, which is 32 to 256 elements deep "
    "depending on its type and layout.",
    message="{_DepthU@} elements of K are less than one subtile of @, which is {needed} deep",
    help="raise DepthU until @ gets {needed} elements an iteration",
    keys=["DepthU", "DataType@", "UseSubtileImpl"],
)
SUBTILE_PARTIAL_MMA_TILE: Final = Crash(
    "subtile-partial-mma-tile",
    rule="With UseSubtileImpl, MacroTile0 and MacroTile1 must be multiples of 16, and DepthU a multiple of 32 for "
    "16-bit types or of 128 for narrower ones.",
    message="the {MacroTile#} x {_DepthU@} tile of @ is not made of whole {rows} x {depth} MMA tiles",
    help="make MacroTile# a multiple of {rows} and the depth of @ a multiple of {depth}",
    keys=["DepthU", "MacroTile#", "UseSubtileImpl"],
)
SUBTILE_LOAD_OVERRUNS_PARTITION: Final = Reject(
    "subtile-load-overruns-partition",
    rule="With UseSubtileImpl on gfx950 and a DepthU of several subtiles, a wave's MIWaveTile must span a multiple of "
    "the subtiles that one load by all threads fills.",
    message="one load by all threads fills {filled} subtiles of @, but a wave has {across} across the tile, and "
    "DepthU is {parts} subtiles deep",
    help="make MIWaveTile[#] a multiple of {filled}, or lower DepthU to the depth of one subtile",
    keys=["MIWaveTile", "MIWaveGroup", "DepthU", "DataType@", "UseSubtileImpl"],
)


def _check_partitions(s: State, x: Tensor) -> None:
    waves = s.MIWaveGroup
    if waves[x.side] == 0:  # as in a MAC kernel whose WorkGroup[0] is less than a wave
        raise ARITHMETIC_FAULT(divisor="MIWaveGroup", value=waves)
    shape = SUBTILES[x.ABTilePair]
    across, partitions = shape.grid(x.MacroTile, x.DepthU, waves[x.side])
    if not partitions:
        raise SUBTILE_TOO_SHALLOW(x, needed=shape.depth)
    if x.MacroTile % MMA_ROWS or x.DepthU % shape.mma_depth:
        raise SUBTILE_PARTIAL_MMA_TILE(x, rows=MMA_ROWS, depth=shape.mma_depth)
    filled = shape.per_load(waves[x.side], waves[0] * waves[1])
    if filled > 1 and partitions > 1 and across % int(filled):
        raise SUBTILE_LOAD_OVERRUNS_PARTITION(x, across=across, filled=int(filled), parts=partitions)
