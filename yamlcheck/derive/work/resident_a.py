"""ReuseAcrossPersistent: a workgroup keeps all of its A in registers, and loads only B for later tiles."""

import math
from typing import Final

from ...schema.gpus import Gpu
from ..model import Problem, Reject, State, Unknown, first_on
from .mapping import disable_stagger

_REGISTERS: Final = 1024  # of a wave on gfx1250, the only GPU with TDM
_STORE_OVERHEAD_REGISTERS: Final = 40


def persistent_reuse(s: State, p: Problem, gpu: Gpu) -> None:
    """Only a persistent kernel has a later tile, and all its tiles start at the same place in K."""
    if s.ReuseAcrossPersistent:
        if s.StreamK:
            disable_stagger(s)
        else:
            s.ReuseAcrossPersistent = 0


RESIDENT_A_NOT_DATA_PARALLEL: Final = Reject(
    "resident-a-not-data-parallel",
    rule="ReuseAcrossPersistent needs TileProcessingStrategy DataParallel (formerly StreamKForceDPOnly).",
    message="ReuseAcrossPersistent is on in a Stream-K kernel",
    help="set ReuseAcrossPersistent to 0, or TileProcessingStrategy to DataParallel",
    keys=["ReuseAcrossPersistent", "StreamKForceDPOnly"],
    since="reuse-across-persistent",
)
RESIDENT_A_NEEDS_TDM_WAVES: Final = Reject(
    "resident-a-needs-tdm-waves",
    rule="ReuseAcrossPersistent needs TDMInst 3 and at least two waves.",
    message="ReuseAcrossPersistent is on with TDMInst {TDMInst} and {NumWaves} waves",
    help="set ReuseAcrossPersistent to 0, or use TDMInst 3 with several waves",
    keys=["ReuseAcrossPersistent", "TDMInst", "NumWaves"],
    since="reuse-across-persistent",
)
RESIDENT_A_EXCLUDES: Final = Reject(
    "resident-a-excludes",
    rule="ReuseAcrossPersistent cannot be used with an InnerUnroll above 1, DirectToVgprA, ExpandPointerSwap, "
    "UseSubtileImpl, UseCustomMainLoopSchedule or SpaceFillingAlgo.",
    message="ReuseAcrossPersistent is on, and {key} is {value}",
    help="set ReuseAcrossPersistent to 0, or do without {key}",
    keys=["ReuseAcrossPersistent"],
    since="reuse-across-persistent",
)
RESIDENT_A_TILE_MAJOR: Final = Reject(
    "resident-a-tile-major",
    rule="ReuseAcrossPersistent needs A to be K-major in LDS.",
    message="ReuseAcrossPersistent is on, but A is tile-major in LDS",
    help="set ReuseAcrossPersistent to 0",
    keys=["ReuseAcrossPersistent", "UnrollMajorLDSA"],
    since="reuse-across-persistent",
)


def resident_operand(s: State, p: Problem, gpu: Gpu) -> None:
    """It takes whole tiles, separate TDM waves for A and B, and a plain loop that reads A along K."""
    if not s.ReuseAcrossPersistent:
        return
    if not s.StreamKForceDPOnly:
        raise RESIDENT_A_NOT_DATA_PARALLEL()
    if not s.a.enableTDM or s.NumWaves <= 1:
        raise RESIDENT_A_NEEDS_TDM_WAVES()
    if key := first_on(
        InnerUnroll=s.InnerUnroll != 1,
        DirectToVgprA=s.a.DirectToVgpr,
        ExpandPointerSwap=s.ExpandPointerSwap,
        UseSubtileImpl=s.UseSubtileImpl,
        UseCustomMainLoopSchedule=s.UseCustomMainLoopSchedule,
        SpaceFillingAlgo=s.SpaceFillingAlgo,
    ):
        raise RESIDENT_A_EXCLUDES(key=key, value=s.value(key))
    if not s.a.UnrollMajorLDS:
        raise RESIDENT_A_TILE_MAJOR()
    s.SuppressNoLoadLoop = s.NoTailLoop = True
    s._RAPNumResidentKTiles = max(s.PrefetchGlobalRead + 1, _tiles_beside_store(s, p))


RESIDENT_A_PARTIAL_DEPTH: Final = Reject(
    "resident-a-partial-depth",
    rule="With ReuseAcrossPersistent, AssertSummationElementMultiple must be a multiple of DepthU, except in a dense "
    "TN kernel without TDMIterateMode or TDMFuse.",
    message="AssertSummationElementMultiple {AssertSummationElementMultiple} is not a multiple of DepthU {DepthU}, "
    "and with ReuseAcrossPersistent this kernel cannot handle the remainder of K",
    help="set AssertSummationElementMultiple to {DepthU}, or ReuseAcrossPersistent to 0",
    keys=["AssertSummationElementMultiple", "ReuseAcrossPersistent", "DepthU"],
    since="reuse-across-persistent",
)


RESIDENT_A_MIXED_UNMODELLED: Final = Unknown(
    "resident-a-mixed-unmodelled",
    rule="yamlcheck cannot judge ReuseAcrossPersistent when just one operand is 6-bit and "
    "AssertSummationElementMultiple is not a multiple of DepthU.",
    message="yamlcheck does not know whether ReuseAcrossPersistent takes {DataTypeA} by {DataTypeB} for every K",
    help="build the solution to be sure",
    keys=["ReuseAcrossPersistent"],
    since="reuse-across-persistent",
)


def partial_last_step(s: State, p: Problem, gpu: Gpu) -> None:
    """Without a tail loop, TDM cuts the last iteration short, which it can do only for plain K-contiguous tiles."""
    if not s.ReuseAcrossPersistent:
        return
    s._TailFolding = s.AssertSummationElementMultiple % s.DepthU != 0
    if s._TailFolding:
        iterates = s.a.TDMIterateMode or s.b.TDMIterateMode
        if s.a.tlu or s.b.tlu or p.sparse or iterates or s.TDMFuse:
            raise RESIDENT_A_PARTIAL_DEPTH()
        if s.a.data_type.is_6bit_float != s.b.data_type.is_6bit_float:
            raise RESIDENT_A_MIXED_UNMODELLED()


def _tiles_beside_store(s: State, p: Problem) -> int:
    """The iterations of A that fit in the registers which a store in one batch leaves; 0 if that is not known."""
    has_vectors = p.UseBias or p.UseScaleAlphaVec or p.UseScaleAB == "Vector"
    if has_vectors or p.UseE or p.Gradient or p.UseGateResidual or s.GroupLoadStore:
        return 0
    sums, width = int(s.ThreadTile0 * s.ThreadTile1 * p.compute_type.registers), s.StoreVectorWidth
    if width <= 0 or sums % width:
        return 0
    per_store = int(p.compute_type.registers) * width + math.ceil(p.dest_type.registers * width)
    per_step = int(s.a.MIWaveTile * s.a.MIInputPerThread * s.a.mac_type.registers)
    if s.a.scales:
        # The tiles of a vector keep a shared scale in one register.
        tiles = max(1, s.mxsa.MIWaveTile // s.mxsa.VectorWidth) if s.a.mx_rows > 1 else int(s.mxsa.MIWaveTile)
        per_step += tiles * math.ceil(s.mxsa.MIInputPerThread / 4)
    spare = _REGISTERS - sums - sums // width * per_store - _STORE_OVERHEAD_REGISTERS
    return int(spare // (s.LoopIters * per_step)) if per_step else 0
