"""TDMStoreInst: the finished tile of D is staged in LDS, over the main loop's buffers, and stored by TDM."""

from typing import Final

from ...schema.gpus import Gpu
from ..model import Problem, Reject, State, first_on, round_up
from ..work.clusters import is_clustered

_TILE_ALIGNMENT: Final = 256

TDM_STORE_TARGET: Final = Reject(
    "tdm-store-target",
    rule="TDMStoreInst needs gfx1250, a DestDataType of half or bf16, a ComputeDataType of fp32 and "
    "HighPrecisionAccumulate.",
    message="TDMStoreInst is {TDMStoreInst} for D in {DestDataType}, computed in {ComputeDataType} on {gpu}",
    help="set TDMStoreInst to 0",
    keys=["TDMStoreInst", "DestDataType", "ComputeDataType", "HighPrecisionAccumulate"],
    since="tdm-store",
)
TDM_STORE_EXCLUDES: Final = Reject(
    "tdm-store-excludes",
    rule="TDMStoreInst needs BufferStore and cannot be used with, among others, a GlobalSplitU above 1, "
    "StoreRemapVectorWidth, UseSubtileImpl, UseE or a UseBias along N.",
    message="TDMStoreInst does not work with this value of {key}",
    help="change {key}, or set TDMStoreInst to 0",
    keys=["TDMStoreInst"],
    since="tdm-store",
)
TDM_STORE_UNEVEN_COLUMNS: Final = Reject(
    "tdm-store-uneven-columns",
    rule="With TDMStoreInst, MacroTile1 must be a multiple of the number of waves.",
    message="{NumWaves} waves do not divide the {MacroTile1} columns of the tile",
    help="set TDMStoreInst to 0, or make MacroTile1 a multiple of {NumWaves}",
    keys=["MacroTile1", "NumThreads", "TDMStoreInst"],
    since="tdm-store",
)


def stored_by_tdm(s: State, p: Problem, gpu: Gpu) -> None:
    """The tile is stored once, by the workgroup that finishes it, and nothing else may be in LDS by then."""
    if not s.TDMStoreInst:
        return
    is_16_bit = p.dest_type.is_half or p.dest_type.is_bfloat16
    if not (gpu.caps["HasTDM"] and is_16_bit and p.high_precision_accumulate and p.compute_type.is_single):
        raise TDM_STORE_TARGET()
    if key := _unfinished_tiles(s) or _other_stores(s, p):
        raise TDM_STORE_EXCLUDES(key=key)
    if s.MacroTile1 % s.NumWaves:
        raise TDM_STORE_UNEVEN_COLUMNS()


def _unfinished_tiles(s: State) -> str | None:
    """A split of K that is chosen at run time is allowed, since its partial sums go by buffer stores."""
    if s.StreamK:
        return first_on(
            StreamK=s.StreamK != 3,
            StreamKForceDPOnly=s.StreamKForceDPOnly,
            StreamKAtomic=s.StreamKAtomic,
            PrefetchAcrossPersistent=s.PrefetchAcrossPersistent,
            ReuseAcrossPersistent=s.ReuseAcrossPersistent,
            ClusterDim=is_clustered(s),
        )
    if s.GlobalSplitU == -1:
        return first_on(
            GlobalSplitUAlgorithm=s.GlobalSplitUAlgorithm != "MultipleBuffer", AdaptiveGemmGSUA=s.AdaptiveGemmGSUA
        )
    return first_on(GlobalSplitU=s.GlobalSplitU != 1)


def _other_stores(s: State, p: Problem) -> str | None:
    return first_on(
        BufferStore=not s.BufferStore,
        UseSubtileImpl=s.UseSubtileImpl,
        StoreRemapVectorWidth=s.StoreRemapVectorWidth > 0,
        CompactLoopStore=s.CompactLoopStore,
        UseE=p.UseE,
        Gradient=p.Gradient,
        UseGateResidual=p.UseGateResidual,
        UseScaleCD=p.UseScaleCD,
        OutputAmaxD=p.OutputAmaxD,
        GroupedGemm=p.GroupedGemm,
        UseBias=p.UseBias not in (0, 1),
        UseScaleAlphaVec=p.UseScaleAlphaVec > 1,
    )


def staged_tile(s: State, p: Problem, gpu: Gpu) -> None:
    """The tile lies after the bias and scale vectors, which are read while it is written."""
    s._TDMStoreLdsOffset = 0
    if not s.TDMStoreInst:
        return
    if s.StoreRemapVectorWidth:  # an automatic one, known by now
        raise TDM_STORE_EXCLUDES(key="StoreRemapVectorWidth")
    s._TDMStoreLdsOffset = round_up(s.lds_epilogue_bytes, _TILE_ALIGNMENT)
    s.lds_store_bytes = s.MacroTile0 * s.MacroTile1 * int(p.dest_type.bytes)
    s.lds_bytes = max(s.lds_bytes, s._TDMStoreLdsOffset + s.lds_store_bytes)
