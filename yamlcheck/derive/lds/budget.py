"""The LDS that a kernel asks for. Its phases reuse the same bytes, so the largest decides.

`lds_bytes` is the most that any phase so far needs.
"""

from math import ceil
from typing import Final

from ...schema.gpus import Gpu
from ..model import Crash, Problem, Reject, State, derives, round_up
from ..model.values import Flag
from ..stores.epilogue import alpha_sides

# UseBias and UseScaleAlphaVec name the sides that a vector may run along.
_ALONG_M, _ALONG_N, _EITHER = 1, 2, 3
_AMAX_VALUES_PER_HALF_WAVE: Final = 4
_ALIGNMENT: Final = 16


def reduction_lds(s: State, p: Problem, gpu: Gpu) -> None:
    """LocalSplitU parts are summed through LDS, in several rounds if they do not fit at once."""
    parts, limit = s.LocalSplitU, s.MaxLDS
    size = parts * s.MacroTile0 * s.MacroTile1 * int(p.compute_type.bytes) if parts > 1 else 0
    s.LocalSplitUReuseLDS = ceil(size / limit) if size > limit else 1
    s.lds_reduction_bytes = int(limit) if size > limit else size


MAX_OCCUPANCY_ZERO: Final = Crash(
    "max-occupancy-zero",
    rule="MaxOccupancy cannot be 0.",
    message="MaxOccupancy is 0",
    help="raise MaxOccupancy",
    keys=["MaxOccupancy"],
)


def occupancy_floor(s: State, p: Problem, gpu: Gpu) -> None:
    """A kernel holds occupancy down to MaxOccupancy by asking for that share of the LDS, on gfx11 of two CUs' pool."""
    if s.MaxOccupancy == 0:
        raise MAX_OCCUPANCY_ZERO()
    pool = 2 * gpu.lds_bytes if gpu.isa[0] == 11 and s.has("gfx11-lds-pool") else gpu.lds_bytes
    s.lds_floor = pool // s.MaxOccupancy


def main_loop_lds(s: State, p: Problem, gpu: Gpu) -> None:
    """Up to the stores, a kernel needs the largest of its tiles, its reduction and its floor."""
    s.lds_bytes = max(s.lds_tile_bytes, s.lds_reduction_bytes, s.lds_floor)


def _bias_gradient_bytes(s: State, p: Problem) -> int:
    """A bias gradient that sums A or B over K keeps one partial sum for each group of lanes."""
    if p.BiasSrc == "D":
        return 0
    x = s.a if p.BiasSrc == "A" else s.b
    groups = s.WavefrontSize // (s.instruction_size(x) * s.MatrixInstB)
    return max((int(x.MacroTile * groups * kind.bytes) for kind in p.bias_types), default=0)


def epilogue_lds(s: State, p: Problem, gpu: Gpu) -> None:
    """The bias and the scale vectors are staged in LDS side by side, in rounds of one element for every thread."""
    loaders = s.SubGroup0 * s.SubGroup1
    m, n = ceil(s.MacroTile0 / loaders), ceil(s.MacroTile1 / loaders)
    rounds, gradient = _rounds(alpha_sides(s, p), m, n), 0
    if p.UseScaleAB == "Vector":
        rounds += m + n
    if not p.Gradient:
        rounds += _rounds(p.UseBias, m, n)
    elif p.UseBias:
        gradient = _bias_gradient_bytes(s, p)
    s.lds_epilogue_bytes = gradient + int(rounds * s.NumThreads * p.compute_type.bytes)


def _rounds(sides: Flag, m: int, n: int) -> int:
    return m if sides == _ALONG_M else n if sides == _ALONG_N else max(m, n) if sides == _EITHER else 0


LDS_LIMIT: Final = Reject(
    "lds-limit",
    rule="The LDS that a kernel needs must fit in MaxLDS, which defaults to all that the GPU has.",
    message="the kernel needs {LdsNumBytes} bytes of LDS, {excess} more than the {MaxLDS} allowed: {parts}",
    help="lower DepthU or the macro tile, or keep fewer buffers (1LDSBuffer, PrefetchGlobalRead)",
    keys=[
        "DepthU",
        "MacroTile0",
        "MacroTile1",
        "1LDSBuffer",
        "PrefetchGlobalRead",
        "MaxLDS",
        "LdsPadA",
        "LdsPadB",
        "MaxOccupancy",
        "StoreRemapVectorWidth",
        "LdsBlockSizePerPadA",
        "LdsBlockSizePerPadB",
    ],
)


derives("LdsNumBytes", "DepthU", "MacroTile0", "MacroTile1", "1LDSBuffer", "PrefetchGlobalRead", "LdsPadA", "LdsPadB")


def lds_limit(s: State, p: Problem, gpu: Gpu) -> None:
    """The largest phase, and room for the amax reduction beside it, fits in MaxLDS."""
    s.LdsBytesNoAmax = size = max(s.lds_bytes, s.LdsOffsetBias + s.lds_epilogue_bytes)
    if p.OutputAmaxD:
        half_waves = s.NumThreads // (s.WavefrontSize // 2)
        size += _AMAX_VALUES_PER_HALF_WAVE * half_waves * int(p.amax_type.bytes)
    s.LdsNumBytes = size
    if size > s.MaxLDS:
        parts = " + ".join(f"{part} ({name})" for name, part in _parts(s) if part)
        raise LDS_LIMIT(parts=parts, excess=size - s.MaxLDS)


def _parts(s: State) -> list[tuple[str, int]]:
    """Named sizes that add up to LdsNumBytes."""
    size = s.LdsBytesNoAmax
    if size == s.lds_tile_bytes:
        parts = _tile_parts(s)
    elif size == s.lds_reduction_bytes:
        parts = [("LocalSplitU reduction", size)]
    elif s.lds_store_bytes and size == s._TDMStoreLdsOffset + s.lds_store_bytes:
        parts = [
            ("bias and scale vectors", s._TDMStoreLdsOffset),
            ("D for TDMStoreInst", s.lds_store_bytes),
        ]
    elif size == s.lds_floor:
        parts = [(f"reserved for MaxOccupancy {s.MaxOccupancy}", size)]
    else:
        parts = [("before the epilogue", s.LdsOffsetBias), ("bias and scale vectors", size - s.LdsOffsetBias)]
        if s.StoreRemapVectorWidth:
            parts[0] = ("store remap", s.LdsOffsetBias)
    return [*parts, ("amax", s.LdsNumBytes - size)]


def _tile_parts(s: State) -> list[tuple[str, int]]:
    last = [
        ("A", s.a.ldsNumBytes),
        ("B", s.b.ldsNumBytes),
        ("MX scales", s.mxsa.ldsNumBytes + s.mxsb.ldsNumBytes),
        ("metadata", s.metadata.ldsNumBytes),
    ]
    parts = last
    if s.PrefetchGlobalRead and not s.OneLDSBuffer:
        more, stride = s.NumLdsBlk - 1, s.a.LdsOffsetBlk
        name = "a second buffer, rounded up" if more == 1 else f"{more} more buffers of {stride}"
        parts = [*last, (name, more * stride)]
    return [*parts, ("alignment", s.lds_tile_bytes - sum(size for _, size in parts))]


def epilogue_past_tiles(s: State, p: Problem, gpu: Gpu) -> None:
    """So the vectors go after everything else."""
    if not (s.PrefetchAcrossPersistent and s.TDMInst and s.lds_epilogue_bytes):
        return
    if not (s.UseSubtileImpl or s.StoreRemapVectorWidth or p.Gradient):
        s.LdsOffsetBias = s.LdsOffsetBiasNonGSU = s.LdsOffsetBiasGSU = round_up(s.lds_bytes, _ALIGNMENT)
