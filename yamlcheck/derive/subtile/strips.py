"""A subtile kernel holds an fp4 operand that is contiguous along M or N as strips, each a stack of MMA tiles."""

from typing import Final

from ...schema.gpus import Gpu
from ..blame.crashes import ARITHMETIC_FAULT
from ..compute.hardware import GFX950
from ..model import Problem, Reject, State, Tensor, next_power_of_two, round_up

_STACKS: Final = (16, 8, 4, 2)  # sixteen fill a cache line
_LOAD_BYTES: Final = 16
_ELEMENTS_PER_LOAD: Final = 32

SUBTILE_TRANSPOSED_NOT_FP4: Final = Reject(
    "subtile-transposed-not-fp4",
    rule="With UseSubtileImpl, a tile-major operand must be fp4.",
    message="@ is in {DataType@} and not contiguous along K",
    help="set UseSubtileImpl to false",
    keys=["UseSubtileImpl", "Transpose@", "DataType@"],
    since="subtile-transposed-fp4",
)
SUBTILE_NO_STRIP: Final = Reject(
    "subtile-no-strip",
    rule="With UseSubtileImpl, the macro tile of a tile-major fp4 operand must split into groups of 2, 4, 8 or 16 "
    "matrix instructions whose loads the waves of MIWaveGroup can share.",
    message="the tile of @ is {count} instructions wide, which cannot be split into groups for MIWaveGroup "
    "{MIWaveGroup} to load at DepthU {DepthU}",
    help="make MIWaveTile a power of two, or raise DepthU",
    keys=["MacroTile#", "DepthU", "UseSubtileImpl"],
    since="subtile-transposed-fp4",
)


def strip_layout(s: State, gpu: Gpu, x: Tensor) -> str:
    """A transposed operand is fp4, in the tallest stack that its waves can share out, and its size is whole loads."""
    if not x.data_type.is_float4:
        raise SUBTILE_TRANSPOSED_NOT_FP4(x)
    x.AssertFreeElementMultiple = max(x.AssertFreeElementMultiple, _ELEMENTS_PER_LOAD)
    count = (s.MacroTile1 if x.side else s.MacroTile0) // s.MatrixInstM
    stacks = [stack for stack in _STACKS if stack <= _tallest(count) and _fits(s, gpu, x, count, stack)]
    if not stacks:
        raise SUBTILE_NO_STRIP(x, count=count)
    return "AB_B4_TLU1" if stacks[0] == _STACKS[-1] else f"AB_B4_TLU1_{stacks[0]}x1"


def _tallest(count: int) -> int:
    """One padded strip if that holds the tile, or else the tallest stack that divides it."""
    if 1 < count <= _STACKS[0]:
        return next_power_of_two(count)
    return next((stack for stack in _STACKS if count % stack == 0), _STACKS[-1])


def _fits(s: State, gpu: Gpu, x: Tensor, count: int, stack: int) -> bool:
    if count > stack and count % stack:
        return False
    waves = s.MIWaveGroup
    if waves[x.side] == 0:  # as derived for a MAC kernel that is less than a wave wide
        raise ARITHMETIC_FAULT(divisor="MIWaveGroup", value=waves)
    per_wave = max(1, round_up(count, stack) // waves[x.side])
    sharers = max(1, stack // per_wave)
    straddles = (per_wave % stack and stack % per_wave) or (sharers > 1 and stack % s.MIWaveTile[x.side])
    if straddles and gpu.isa == GFX950:
        return False
    # Every wave that fetches for a strip needs a piece of its own.
    strip_bytes = stack * s.MatrixInstM * s.MatrixInstK * x.data_type.bytes
    pieces = strip_bytes // (s.WavefrontSize * _LOAD_BYTES) * (s.DepthU // s.MatrixInstK)
    return bool(pieces >= sharers * waves[1 - x.side])


def masked_edges(s: State, p: Problem, gpu: Gpu) -> None:
    """A subtile kernel masks its edges, and never shifts a load."""
    if s.UseSubtileImpl:
        s.a.GuaranteeNoPartial = s.b.GuaranteeNoPartial = True
