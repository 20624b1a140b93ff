"""A subtile kernel holds an fp4 operand that is contiguous along M or N as strips, each a stack of MMA tiles."""

from ...schema.gpus import Gpu
from ..operands import Operand
from ..passes import hardware, load_tiles, subtile_geometry, subtile_kernel
from ..problem import Problem
from ..rounding import is_power_of_two, next_power_of_two, round_up
from ..state import Rejected, State
from .edits import after, instead_of

_STACKS = (16, 8, 4, 2)  # sixteen fill a cache line
_LOAD_BYTES = 16
_ELEMENTS_PER_LOAD = 32


def subtile_depth(s: State, p: Problem, gpu: Gpu) -> None:
    """An iteration covers the whole subtiles of both operands, and with MX scales two instructions."""
    if not s["UseSubtileImpl"]:
        return
    scaled = p.has_mx and not s.get("_DualPeriodMXFP8")
    shallow = not scaled and all(x.tlu or x.data_type.is_8bit_float for x in p.ab)
    unit = (1 if shallow else 2) * s["MatrixInstK"] * s["LocalSplitU"]
    if s["DepthU"] == -1:
        s["DepthU"] = unit
    if s["DepthU"] % unit:
        raise Rejected("subtile-depth-multiple", unit=unit)
    if p.has_mx and (p.a.tlu or p.b.tlu) and not is_power_of_two(s["DepthU"]):
        raise Rejected("subtile-transposed-mx-depth")


def subtile_layouts(s: State, p: Problem, gpu: Gpu) -> None:
    """A transposed operand is fp4, in the tallest stack that its waves can share out, and its size is whole loads."""
    if not s["UseSubtileImpl"]:
        return
    for x in p.ab:
        if not x.tlu:
            s[x.ABTilePair] = subtile_kernel.k_major_layout(s, x)
            continue
        if not x.data_type.is_float4:
            raise Rejected("subtile-transposed-not-fp4", x)
        s[x.AssertFreeElementMultiple] = max(s[x.AssertFreeElementMultiple], _ELEMENTS_PER_LOAD)
        count = s["MacroTile1" if x.side else "MacroTile0"] // s["MatrixInstM"]
        stacks = [stack for stack in _STACKS if stack <= _tallest(count) and _fits(s, gpu, x, count, stack)]
        if not stacks:
            raise Rejected("subtile-no-strip", x, count=count)
        s[x.ABTilePair] = f"AB_B4_TLU1_{stacks[0]}x1"


def _tallest(count: int) -> int:
    """One padded strip if that holds the tile, or else the tallest stack that divides it."""
    if 1 < count <= _STACKS[0]:
        return next_power_of_two(count)
    return next((stack for stack in _STACKS if count % stack == 0), _STACKS[-1])


def _fits(s: State, gpu: Gpu, x: Operand, count: int, stack: int) -> bool:
    if count > stack and count % stack:
        return False
    waves = s["MIWaveGroup"]
    per_wave = max(1, round_up(count, stack) // waves[x.side])
    sharers = max(1, stack // per_wave)
    straddles = (per_wave % stack and stack % per_wave) or (sharers > 1 and stack % s["MIWaveTile"][x.side])
    if straddles and gpu.isa == hardware.GFX950:
        return False
    # Every wave that fetches for a strip needs a piece of its own.
    strip_bytes = stack * s["MatrixInstM"] * s["MatrixInstK"] * x.data_type.bytes
    pieces = strip_bytes // (s["WavefrontSize"] * _LOAD_BYTES) * (s["DepthU"] // s["MatrixInstK"])
    return bool(pieces >= sharers * waves[1 - x.side])


def k_major_partitions(s: State, p: Problem, gpu: Gpu) -> None:
    """Loads that fill several subtiles are a matter for the K-major operands."""
    if s["UseSubtileImpl"] and gpu.isa == hardware.GFX950:
        for x in p.ab:
            if not x.tlu:
                subtile_geometry.check_partitions(s, x)


def masked_edges(s: State, p: Problem, gpu: Gpu) -> None:
    """A subtile kernel masks its edges, and never shifts a load."""
    if s["UseSubtileImpl"]:
        s["GuaranteeNoPartialA"] = s["GuaranteeNoPartialB"] = True


EDITS = (
    instead_of(subtile_kernel.subtile_depth, subtile_depth),
    instead_of(subtile_kernel.subtile_layouts, subtile_layouts),
    instead_of(subtile_geometry.subtile_partitions, k_major_partitions),
    after(load_tiles.whole_loads, masked_edges),
)
