"""ReuseAcrossPersistent: a workgroup keeps all of its A in registers, and loads only B for later tiles."""

import math

from ...schema.gpus import Gpu
from ..passes import stagger, transposes
from ..problem import Problem
from ..state import Rejected, State
from .edits import after, first_set

_REGISTERS = 1024  # of a wave on gfx1250, the only GPU with TDM
_STORE_OVERHEAD_REGISTERS = 40
_EPILOGUES = ("UseE", "Gradient", "UseScaleAlphaVec", "UseGateResidual", "UseBias")


def persistent_reuse(s: State, p: Problem, gpu: Gpu) -> None:
    """Only a persistent kernel has a later tile, and all its tiles start at the same place in K."""
    if s.get("ReuseAcrossPersistent"):
        if s["StreamK"]:
            stagger.disable_stagger(s)
        else:
            s["ReuseAcrossPersistent"] = 0


def resident_operand(s: State, p: Problem, gpu: Gpu) -> None:
    """It takes whole tiles, separate TDM waves for A and B, and a plain loop that reads A along K."""
    if not s.get("ReuseAcrossPersistent"):
        return
    if not s["StreamKForceDPOnly"]:
        raise Rejected("resident-a-not-data-parallel")
    if not s["enableTDMA"] or s["NumWaves"] <= 1:
        raise Rejected("resident-a-needs-tdm-waves")
    excluded = ("DirectToVgprA", "ExpandPointerSwap", "UseSubtileImpl", "UseCustomMainLoopSchedule", "SpaceFillingAlgo")
    if key := "InnerUnroll" if s["InnerUnroll"] != 1 else first_set(s, *excluded):
        raise Rejected("resident-a-excludes", key=key, value=s[key])
    if not s["UnrollMajorLDSA"]:
        raise Rejected("resident-a-tile-major")
    s["SuppressNoLoadLoop"] = s["NoTailLoop"] = True
    s["_RAPNumResidentKTiles"] = max(s["PrefetchGlobalRead"] + 1, _tiles_beside_store(s, p))


def partial_last_step(s: State, p: Problem, gpu: Gpu) -> None:
    """Without a tail loop, TDM cuts the last iteration short, which it can do only for plain K-contiguous tiles."""
    if s.get("ReuseAcrossPersistent") and s["AssertSummationElementMultiple"] % s["DepthU"]:
        iterates = s.get("_TDMIterateModeA") or s.get("_TDMIterateModeB")
        if p.a.tlu or p.b.tlu or p.sparse or iterates or s.get("TDMFuse"):
            raise Rejected("resident-a-partial-depth")


def _tiles_beside_store(s: State, p: Problem) -> int:
    """The iterations of A that fit in the registers which a store in one batch leaves; 0 if that is not known."""
    if first_set(p.values, *_EPILOGUES) or p.values["UseScaleAB"] == "Vector" or s["GroupLoadStore"]:
        return 0
    sums, width = int(s["ThreadTile0"] * s["ThreadTile1"] * p.compute_type.registers), s["StoreVectorWidth"]
    if width <= 0 or sums % width:
        return 0
    per_store = int(p.compute_type.registers) * width + math.ceil(p.dest_type.registers * width)
    per_step = int(s["MIWaveTileA"] * s["MIInputPerThreadA"] * p.a.mac_type.registers)
    if p.a.scales:
        per_step += s["MIWaveTileMXSA"] * math.ceil(s["MIInputPerThreadMXSA"] / 4)
    spare = _REGISTERS - sums - sums // width * per_store - _STORE_OVERHEAD_REGISTERS
    return int(spare // (s["LoopIters"] * per_step)) if per_step else 0


EDITS = (
    after(stagger.persistent_tdm_stagger, persistent_reuse),
    after(transposes.transposing_buffers, resident_operand, partial_last_step),
)
