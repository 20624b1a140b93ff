"""Each tensor's view of the tile: A lies along side 0, B along side 1, and metadata and scales follow their operand."""

from typing import Final

from ...schema.gpus import Gpu
from ..compute.hardware import GFX950
from ..model import Crash, Problem, Reject, State, Tensor, derives, overrides
from ..model.values import required

derives("MacroTile@", formula="MacroTile#")
derives("MIWaveTile@", formula="MIWaveTile[#]")


def operand_tiles(s: State, p: Problem, gpu: Gpu) -> None:
    """A spans the rows of the tile and B its columns."""
    s.a.ThreadTile, s.b.ThreadTile = s.ThreadTile0, s.ThreadTile1
    s.a.SubGroup, s.b.SubGroup = s.SubGroup0, s.SubGroup1
    s.a.MacroTile, s.b.MacroTile = s.MacroTile0, s.MacroTile1
    if s.EnableMatrixInstruction:
        s.a.MIWaveTile, s.b.MIWaveTile = s.MIWaveTile[0], s.MIWaveTile[1]
    # A GEMM has one free index for each side of the tile, so nothing is ever packed.
    s.PackedC0IdxChars, s.PackedC0IndicesX = ["I"], [0]
    s.PackedC1IdxChars, s.PackedC1IndicesX = ["J"], [1]


def _share_tile(s: State, x: Tensor, follower: Tensor) -> None:
    follower.ThreadTile = x.ThreadTile
    follower.SubGroup = x.SubGroup
    follower.MacroTile = x.MacroTile
    follower.VectorWidth = x.VectorWidth
    follower.WaveSeparateGlobalRead = x.WaveSeparateGlobalRead


SPARSE_B_METADATA_IN_REGISTERS: Final = Reject(
    "sparse-b-metadata-in-registers",
    rule="DirectToVgprSparseMetadata cannot be used when B is the sparse operand.",
    message="DirectToVgprSparseMetadata is on, but the sparse operand is B",
    help="set DirectToVgprSparseMetadata to false",
    keys=["DirectToVgprSparseMetadata", "Sparse"],
)


derives("MacroTileMetadata", "MacroTile0", "MacroTile1")
overrides("WaveSeparateGlobalReadMetadata", "WaveSeparateGlobalReadA", "WaveSeparateGlobalReadB")


def metadata_tile(s: State, p: Problem, gpu: Gpu) -> None:
    """Metadata is tiled like the sparse operand, and goes straight to LDS only along with it."""
    if not p.sparse:
        s.DirectToVgprSparseMetadata = False
        s.metadata.DirectToLds = s.metadata.MIWaveTile = 0
        return
    x = s.sparse_operand
    if not s.DirectToVgprSparseMetadata:
        _share_tile(s, x, s.metadata)
    elif x is s.b:
        raise SPARSE_B_METADATA_IN_REGISTERS()
    s.metadata.MIWaveTile = required(x.MIWaveTile)
    if s.metadata.DirectToLds and not x.DirectToLds:
        s.metadata.DirectToLds = 0


overrides("SourceSwap", "UseSubtileImpl", "Sparse")


def sparse_source_order(s: State, p: Problem, gpu: Gpu) -> None:
    """The sparse operand is the instruction's first source, and its metadata is read as wide as it is."""
    if p.sparse:
        s.SourceSwap = p.sparse != 1
        if not s.DirectToVgprSparseMetadata:
            s.metadata.VectorWidth = (s.a if p.sparse == 1 else s.b).VectorWidth


derives("MacroTileMXS@", formula="MacroTile#")
derives("WaveSeparateGlobalReadMXS@", formula="WaveSeparateGlobalRead@")
derives("NumLoadsCoalescedMXS@", formula="NumLoadsCoalesced@")
derives("VectorWidthMXS@", formula="VectorWidth@")
derives("DirectToLdsMXS@", "DirectToLds@")
overrides("DirectToVgprMXS@", "DirectToVgpr@")


def scale_tiles(s: State, p: Problem, gpu: Gpu) -> None:
    """MX scales are tiled, loaded and laid out like the operand that they scale."""
    if not p.has_mx:
        return
    for x in s.ab:
        if scales := x.scales:
            _share_tile(s, x, scales)
            check_wave_separate_read(s, scales)
            scales.DirectToVgpr = x.DirectToVgpr
            scales.DirectToLds = scales.LocalWriteUseSgpr = x.DirectToLds
            scales.NumLoadsCoalesced = x.NumLoadsCoalesced
            scales.MIWaveTile = required(x.MIWaveTile)
            scales.UnrollMajorLDS = x.UnrollMajorLDS
    is_fp4 = s.a.data_type.is_float4 and s.b.data_type.is_float4
    if is_fp4 and s.UseSubtileImpl and gpu.isa == GFX950 and s.has("subtile-fp4-scale-inputs"):
        for scales in s.scales:
            scales.MIInputPerThread = 1
    s.LocalReadVectorWidthMXS = required(s.scales[0].MIInputPerThread)


derives("_DepthU@", "DepthU")
derives("_DepthUMXS@", formula="DepthU / MXBlock@")
derives("_DepthUMetadata", "DepthU")


def operand_depths(s: State, p: Problem, gpu: Gpu) -> None:
    """A 2:4 sparse operand stores half of DepthU, its metadata an eighth, and MX scales one value a block."""
    s._DepthU = s.a.DepthU = s.b.DepthU = s.metadata.DepthU = depth = s.DepthU
    if p.sparse:
        s.sparse_operand.DepthU = stored = depth // 2
        s.metadata.DepthU = stored if s.DirectToVgprSparseMetadata else stored // 4
    if p.has_mx:
        for x in s.ab:
            if x.scales:
                x.scales.DepthU = depth // x.mx_block


DEPTH_NOT_POSITIVE: Final = Crash(
    "depth-not-positive",
    rule="DepthU must be positive.",
    message="DepthU is {DepthU}",
    help="make DepthU positive",
    keys=["DepthU"],
)


def positive_depth(s: State, p: Problem, gpu: Gpu) -> None:
    """The main loop advances along K."""
    if s.DepthU <= 0:
        raise DEPTH_NOT_POSITIVE()


WAVE_SEPARATE_READ_DEPTH: Final = Reject(
    "wave-separate-read-depth",
    rule="With WaveSeparateGlobalReadA/B on a tile-major operand, DepthU must be a multiple of the number of waves.",
    message="{NumWaves} waves cannot share the {_DepthU@} rows of @ evenly",
    help="turn WaveSeparateGlobalRead off for this operand, or change DepthU",
    keys=["WaveSeparateGlobalRead@", "DepthU", "NumThreads"],
)
WAVE_SEPARATE_READ_TILE: Final = Reject(
    "wave-separate-read-tile",
    rule="With WaveSeparateGlobalReadA/B on a K-major operand, its macro tile must be a multiple of the number of "
    "waves.",
    message="{NumWaves} waves cannot share the {MacroTile#} rows of @ evenly",
    help="turn WaveSeparateGlobalRead off for this operand, or make MacroTile# a multiple of {NumWaves}",
    keys=["WaveSeparateGlobalRead@", "MacroTile#", "NumThreads"],
)


def check_wave_separate_read(s: State, x: Tensor) -> None:
    """When each wave loads its own part of a tile, the waves share the strided side evenly."""
    if not x.WaveSeparateGlobalRead:
        return
    if x.tlu:
        if x.DepthU > 0 and x.DepthU % s.NumWaves:
            raise WAVE_SEPARATE_READ_DEPTH(x)
    elif x.MacroTile % s.NumWaves:
        raise WAVE_SEPARATE_READ_TILE(x)


def wave_separate_reads(s: State, p: Problem, gpu: Gpu) -> None:
    """WaveSeparateGlobalRead must suit A, B and any metadata that goes through LDS."""
    if s.a.WaveSeparateGlobalRead or s.b.WaveSeparateGlobalRead:
        for x in s.ab:
            check_wave_separate_read(s, x)
    if p.sparse and not s.DirectToVgprSparseMetadata:
        check_wave_separate_read(s, s.metadata)
