"""Each tensor's view of the tile: A lies along side 0, B along side 1, and metadata and scales follow their operand."""

from ...schema.gpus import Gpu
from ..operands import Operand
from ..problem import Problem
from ..state import Rejected, State
from .global_reads import check_wave_separate_read

# A GEMM has one free index for each side of the tile, so nothing is ever packed.
_FREE_INDICES = {"PackedC0IdxChars": ["I"], "PackedC0IndicesX": [0], "PackedC1IdxChars": ["J"], "PackedC1IndicesX": [1]}


def operand_tiles(s: State, p: Problem, gpu: Gpu) -> None:
    """A spans the rows of the tile and B its columns."""
    s["ThreadTileA"], s["ThreadTileB"] = s["ThreadTile0"], s["ThreadTile1"]
    s["SubGroupA"], s["SubGroupB"] = s["SubGroup0"], s["SubGroup1"]
    s["MacroTileA"], s["MacroTileB"] = s["MacroTile0"], s["MacroTile1"]
    if s["EnableMatrixInstruction"]:
        s["MIWaveTileA"], s["MIWaveTileB"] = s["MIWaveTile"]
    s.update(_FREE_INDICES)


def _share_tile(s: State, x: Operand, follower: Operand) -> None:
    s[follower.ThreadTile] = s[x.ThreadTile]
    s[follower.SubGroup] = s[x.SubGroup]
    s[follower.MacroTile] = s[x.MacroTile]
    s[follower.VectorWidth] = s[x.VectorWidth]
    s[follower.WaveSeparateGlobalRead] = s[x.WaveSeparateGlobalRead]


def metadata_tile(s: State, p: Problem, gpu: Gpu) -> None:
    """Metadata is tiled like the sparse operand, and goes straight to LDS only along with it."""
    if not p.sparse:
        s["DirectToVgprSparseMetadata"] = False
        s["DirectToLdsMetadata"] = s["MIWaveTileMetadata"] = 0
        return
    x = p.sparse_operand
    if not s["DirectToVgprSparseMetadata"]:
        _share_tile(s, x, p.metadata)
    elif x is p.b:
        raise Rejected("sparse-b-metadata-in-registers")
    s["MIWaveTileMetadata"] = s[x.MIWaveTile]
    if s["DirectToLdsMetadata"] and not s[x.DirectToLds]:
        s["DirectToLdsMetadata"] = 0


def sparse_source_order(s: State, p: Problem, gpu: Gpu) -> None:
    """The sparse operand is the instruction's first source, and its metadata is read as wide as it is."""
    if p.sparse:
        s["SourceSwap"] = p.sparse != 1
        if not s["DirectToVgprSparseMetadata"]:
            s["VectorWidthMetadata"] = s["VectorWidthA" if p.sparse == 1 else "VectorWidthB"]


def scale_tiles(s: State, p: Problem, gpu: Gpu) -> None:
    """MX scales are tiled, loaded and laid out like the operand that they scale."""
    if not p.has_mx:
        return
    for x in p.ab:
        if scales := x.scales:
            _share_tile(s, x, scales)
            check_wave_separate_read(s, scales)
            s[scales.DirectToVgpr] = s[x.DirectToVgpr]
            s[scales.DirectToLds] = s[scales.LocalWriteUseSgpr] = s[x.DirectToLds]
            s[scales.NumLoadsCoalesced] = s[x.NumLoadsCoalesced]
            s[scales.MIWaveTile] = s[x.MIWaveTile]
            s[scales.UnrollMajorLDS] = s[x.UnrollMajorLDS]
    s["LocalReadVectorWidthMXS"] = s["MIInputPerThreadMXSA" if p.a.scales else "MIInputPerThreadMXSB"]
