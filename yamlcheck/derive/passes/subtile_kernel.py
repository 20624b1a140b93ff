"""What the subtile implementation, a second kernel generator for gfx950 and gfx1250, asks of a solution."""

from ...schema.gpus import Gpu
from ..operands import Operand
from ..problem import Problem
from ..state import Crashed, Rejected, State
from .hardware import GFX950, GFX1250

_BYTES_PER_LOAD = 16


def subtile_choice(s: State, p: Problem, gpu: Gpu) -> None:
    """Other GPUs ignore the request, and on gfx950 it is the only way to MX scales."""
    s["UseSubtileImpl"] = subtile = s["UseSubtileImpl"] and gpu.isa in (GFX950, GFX1250)
    if subtile:
        s["VectorWidthA"] = s["VectorWidthB"] = 1
        s["SourceSwap"] = s["Use64bShadowLimit"] = s["Use64bShadowLimitMX"] = False
        s["BufferStore"] = True
    elif p.has_mx and gpu.isa == GFX950:
        raise Rejected("mx-needs-subtile")


def subtile_depth(s: State, p: Problem, gpu: Gpu) -> None:
    """An iteration covers whole subtiles along K: one instruction deep for 8-bit floats, two for the rest."""
    if not s["UseSubtileImpl"]:
        return
    unit = (1 if p.a.data_type.is_8bit_float else 2) * s["MatrixInstK"] * s["LocalSplitU"]
    if s["DepthU"] == -1:
        s["DepthU"] = unit
    if s["DepthU"] % unit:
        raise Rejected("subtile-depth-multiple", unit=unit)


def subtile_layouts(s: State, p: Problem, gpu: Gpu) -> None:
    """Each operand takes the subtile layout of its element size and direction."""
    if s["UseSubtileImpl"]:
        for x in p.ab:
            s[x.ABTilePair] = transposed_layout(x) if x.tlu else k_major_layout(s, x)


def transposed_layout(x: Operand) -> str:
    if x.data_type.is_half or x.data_type.is_bfloat16:
        return "AB_B16_TLU1"
    raise Rejected("subtile-transposed-type", x)


def k_major_layout(s: State, x: Operand) -> str:
    kind = x.data_type
    if kind.is_half or kind.is_bfloat16:
        return "AB_B16_W32" if s["WavefrontSize"] == 32 else "AB_B16"
    if kind.is_8bit_float:
        return "AB_B8"
    if kind.is_6bit_float or kind.is_float4:
        return "AB_B4"
    raise Rejected("subtile-type", x)


def subtile_scale_loads(s: State, p: Problem, gpu: Gpu) -> None:
    """One load by each thread fetches all the MX scales of an iteration."""
    if not s["UseSubtileImpl"]:
        return
    capacity = s["NumThreads"] * _BYTES_PER_LOAD
    for x in p.ab:
        if scales := x.scales:
            needed = s["DepthU"] // x.mx_block * s["MacroTile1" if x.side else "MacroTile0"]
            if needed > capacity:
                raise Rejected("subtile-scales-exceed-load", x, needed=needed, capacity=capacity)
            s[scales.LSC] = s[scales.LSP] = s[scales.NumTotalPackedLoads] = 0
            s[scales.NumLoadsCoalesced] = s[scales.NumLoadsPerpendicular] = 0


def subtile_main_loop(s: State, p: Problem, gpu: Gpu) -> None:
    """The subtile loop is built from 16x16 instructions, prefetches at most twice and schedules itself."""
    if not s["UseSubtileImpl"]:
        return
    if s["PrefetchGlobalRead"] not in (0, 1, 2):
        raise Rejected("subtile-prefetch-depth")
    if s["MatrixInstM"] != 16 or s["MatrixInstN"] != 16:
        raise Rejected("subtile-instruction-shape")
    if s["_ScheduleIterAlg"] in (1, 2):
        raise Rejected("subtile-scheduler")


def subtile_work_split(s: State, p: Problem, gpu: Gpu) -> None:
    """A subtile kernel has no split-U reduction, and of Stream-K only modes 3 to 5."""
    if not s["UseSubtileImpl"]:
        return
    if s["StreamK"] == 0:
        if s["GlobalSplitU"] != 1:
            raise Rejected("subtile-split-u")
        s["InternalSupportParams"] = {**s["InternalSupportParams"], "SupportUserGSU": False}
    elif s["StreamK"] in (1, 2):
        raise Rejected("subtile-stream-k-mode")
    elif s["StreamK"] not in (3, 4, 5):
        raise Crashed("value-unusable", key="StreamK", value=s["StreamK"])
    if s["DebugStreamK"] != 0:
        raise Rejected("subtile-debug-stream-k")


def subtile_persistent_prefetch(s: State, p: Problem, gpu: Gpu) -> None:
    """A subtile kernel prefetches its next tile only on gfx950, double-buffered, with its scales in LDS."""
    if not (s["UseSubtileImpl"] and s["PrefetchAcrossPersistent"]):
        return
    if gpu.isa != GFX950:
        raise Rejected("subtile-persistent-prefetch-gpu")
    if s["PrefetchGlobalRead"] != 2:
        raise Rejected("subtile-persistent-prefetch-depth")
    if s["DirectToVgprMXSA"] or s["DirectToVgprMXSB"]:
        raise Rejected("subtile-persistent-prefetch-scales")


def subtile_wave_tile(s: State, p: Problem, gpu: Gpu) -> None:
    """MX scales are packed for pairs of instructions, so a wave's tile is even both ways."""
    scaled = p.has_mx and s["UseSubtileImpl"] and s["EnableMatrixInstruction"]
    if scaled and (s["MIWaveTile"][0] % 2 or s["MIWaveTile"][1] % 2):
        raise Rejected("subtile-odd-wave-tile")
