"""The LDS that a kernel asks for. Its phases reuse the same bytes, so the largest decides.

`~LdsBytes` is the most that any phase so far needs.
"""

from math import ceil

from ...schema.gpus import Gpu
from ..problem import Problem
from ..state import Crashed, Rejected, State

# UseBias and UseScaleAlphaVec name the sides that a vector may run along.
_ALONG_M, _ALONG_N, _EITHER = 1, 2, 3
_AMAX_VALUES_PER_HALF_WAVE = 4


def reduction_lds(s: State, p: Problem, gpu: Gpu) -> None:
    """LocalSplitU parts are summed through LDS, in several rounds if they do not fit at once."""
    parts, limit = s["LocalSplitU"], s["MaxLDS"]
    size = parts * s["MacroTile0"] * s["MacroTile1"] * int(p.compute_type.bytes) if parts > 1 else 0
    s["LocalSplitUReuseLDS"] = ceil(size / limit) if size > limit else 1
    s["~LdsReductionBytes"] = limit if size > limit else size


def occupancy_floor(s: State, p: Problem, gpu: Gpu) -> None:
    """A kernel holds occupancy down to MaxOccupancy by asking for that share of the LDS."""
    if s["MaxOccupancy"] == 0:
        raise Crashed("max-occupancy-zero")
    s["~LdsFloor"] = gpu.lds_bytes // s["MaxOccupancy"]


def main_loop_lds(s: State, p: Problem, gpu: Gpu) -> None:
    """Up to the stores, a kernel needs the largest of its tiles, its reduction and its floor."""
    s["~LdsBytes"] = max(s["~LdsTileBytes"], s["~LdsReductionBytes"], s["~LdsFloor"])


def _bias_gradient_bytes(s: State, p: Problem) -> int:
    """A bias gradient that sums A or B over K keeps one partial sum for each group of lanes."""
    if p.values["BiasSrc"] == "D":
        return 0
    x = p.a if p.values["BiasSrc"] == "A" else p.b
    groups = s["WavefrontSize"] // (s[x.MatrixInstSize] * s["MatrixInstB"])
    return max((int(s[x.MacroTile] * groups * kind.bytes) for kind in p.bias_types), default=0)


def epilogue_lds(s: State, p: Problem, gpu: Gpu) -> None:
    """The bias and the scale vectors are staged in LDS side by side, in rounds of one element for every thread."""
    values, loaders = p.values, s["SubGroup0"] * s["SubGroup1"]
    m, n = ceil(s["MacroTile0"] / loaders), ceil(s["MacroTile1"] / loaders)
    rounds_for = {_ALONG_M: m, _ALONG_N: n, _EITHER: max(m, n)}
    rounds, gradient = rounds_for.get(values["UseScaleAlphaVec"], 0), 0
    if values["UseScaleAB"] == "Vector":
        rounds += m + n
    if not values["Gradient"]:
        rounds += rounds_for.get(values["UseBias"], 0)
    elif values["UseBias"]:
        gradient = _bias_gradient_bytes(s, p)
    s["~LdsEpilogueBytes"] = gradient + int(rounds * s["NumThreads"] * p.compute_type.bytes)


def lds_limit(s: State, p: Problem, gpu: Gpu) -> None:
    """The largest phase, and room for the amax reduction beside it, fits in MaxLDS."""
    s["LdsBytesNoAmax"] = size = max(s["~LdsBytes"], s["LdsOffsetBias"] + s["~LdsEpilogueBytes"])
    if p.values["OutputAmaxD"]:
        half_waves = s["NumThreads"] // (s["WavefrontSize"] // 2)
        size += _AMAX_VALUES_PER_HALF_WAVE * half_waves * int(p.amax_type.bytes)
    s["LdsNumBytes"] = size
    if size > s["MaxLDS"]:
        parts = " + ".join(f"{part} ({name})" for name, part in _parts(s) if part)
        raise Rejected("lds-limit", parts=parts, excess=size - s["MaxLDS"])


def _parts(s: State) -> list[tuple[str, int]]:
    """Named sizes that add up to LdsNumBytes."""
    size = s["LdsBytesNoAmax"]
    if size == s["~LdsTileBytes"]:
        parts = _tile_parts(s)
    elif size == s["~LdsReductionBytes"]:
        parts = [("LocalSplitU reduction", size)]
    elif size == s["~LdsFloor"]:
        parts = [(f"reserved for MaxOccupancy {s['MaxOccupancy']}", size)]
    else:
        parts = [("before the epilogue", s["LdsOffsetBias"]), ("bias and scale vectors", size - s["LdsOffsetBias"])]
        if s["StoreRemapVectorWidth"]:
            parts[0] = ("store remap", s["LdsOffsetBias"])
    return [*parts, ("amax", s["LdsNumBytes"] - size)]


def _tile_parts(s: State) -> list[tuple[str, int]]:
    last = [
        ("A", s["ldsNumBytesA"]),
        ("B", s["ldsNumBytesB"]),
        ("MX scales", s["ldsNumBytesMXSA"] + s["ldsNumBytesMXSB"]),
        ("metadata", s["ldsNumBytesMetadata"]),
    ]
    parts = last
    if s["PrefetchGlobalRead"] and not s["1LDSBuffer"]:
        more, stride = s["NumLdsBlk"] - 1, s["LdsOffsetA_Blk"]
        name = "a second buffer, rounded up" if more == 1 else f"{more} more buffers of {stride}"
        parts = [*last, (name, more * stride)]
    return [*parts, ("alignment", s["~LdsTileBytes"] - sum(size for _, size in parts))]
