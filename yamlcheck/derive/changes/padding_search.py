"""gfx1250 pads a tile-major operand by ranking every addressable padding, and no longer shifts its base."""

from ...schema.gpus import Gpu
from ..operands import Operand
from ..passes import lds_padding, lds_sizes, tdm_padding
from ..problem import Problem
from ..state import Rejected, State
from .bank_search import MAX_PAD_BYTES, PAD_STEP_BYTES, Tile, addressable_blocks, best_padding
from .edits import after, instead_of

_BANK_ROW_BYTES = 256
_SCALE_PADDINGS = ((0, 0), (16, 256))  # pad, block


def _tile_major(s: State, p: Problem, gpu: Gpu) -> list[Operand]:
    if not (gpu.caps["HasWMMA_V3"] and s["EnableMatrixInstruction"]):
        return []
    return [x for x in p.ab if not (s[x.UnrollMajorLDS] or s[x.DirectToVgpr] or s[x.DirectToLds])]


def _tile(s: State, x: Operand) -> Tile | None:
    """How the operand is read, if the search knows that way of reading."""
    kind, tdm = lds_sizes.lds_type(s, x), s[x.enableTDM]
    narrow = kind.is_float4 or kind.is_8bit_float
    if not (tdm if kind.bytes == 4 else s[x.enableLDSTr] and (narrow or kind.bytes == 2)):
        return None
    shape = kind.bytes, s[x.MacroTile], s["MIWaveTile"][x.side], s["MIWaveGroup"][x.side], s["MatrixInstK"], tdm
    if narrow:
        tile = Tile(*shape, inputs=64, read_width=int(16 / kind.bytes))
    else:
        reads = s["MIInputPerThread"], max(s[x.LocalReadVectorWidth], 1), s[x.VectorWidth]
        tile = Tile(*shape, *reads, s["UseF32XEmulation"])
    if tdm and s["NumWaves"] > 1 and not s["UseSubtileImpl"]:
        shares = s["NumWaves"] // 2
        size = int(s[x.MacroTile] // shares * s[x.DepthU] * kind.bytes)
        return tile._replace(shares=shares, share_bytes=size // 2 if s["TDMSplit"] else size)
    return tile


def _has_16_rows(s: State) -> bool:
    return bool(s["MatrixInstB"] == 1 and s["MatrixInstM"] == 16)


def searched_blocks(s: State, p: Problem, gpu: Gpu) -> None:
    """An automatic block is the search's, or else the rows of one read."""
    for x in _tile_major(s, p, gpu):
        kind = lds_sizes.lds_type(s, x)
        if s[x.AutoPadBlock] and _has_16_rows(s) and not kind.is_6bit_float:
            tile = _tile(s, x)
            one_read = int(s[x.MacroTile] * kind.bytes * s[x.LocalReadVectorWidth])
            s[x.LdsBlockSizePerPad] = best_padding(tile)[0] if tile else one_read


def searched_pads(s: State, p: Problem, gpu: Gpu) -> None:
    """An automatic pad is the search's, or else moves the second half of a wave on by 16 vectors."""
    for x in _tile_major(s, p, gpu):
        if s[x.LdsPad] == -1:
            if tile := _tile(s, x):
                s[x.LdsPad] = int(best_padding(tile)[1] / tile.element_bytes)
            elif _has_16_rows(s):
                elements = 16 * s[x.VectorWidth] + s[x.MacroTile] * s[x.LocalReadVectorWidth]
                s[x.LdsPad] = int(elements * x.mac_type.bytes % _BANK_ROW_BYTES // x.mac_type.bytes)


def aligned_pads(s: State, p: Problem, gpu: Gpu) -> None:
    """A pad is an even number of dwords for TDM and for transposing reads, and four for those of 16-bit elements."""
    if not gpu.caps["HasWMMA_V3"]:
        return
    for x in p.ab:
        if s[x.enableTDM] or s[x.enableLDSTr]:
            element = lds_sizes.lds_type(s, x).bytes
            step = 2 * PAD_STEP_BYTES if element == 2 and s[x.enableLDSTr] else PAD_STEP_BYTES
            size = int(s[x.LdsPad] * element)
            if size % step or size > MAX_PAD_BYTES:
                raise Rejected("pad-misaligned", x, size=size, step=step, limit=MAX_PAD_BYTES)
    if s["enableTDMMetadata"] and (size := s["LdsPadMetadata"]) % PAD_STEP_BYTES:
        raise Rejected("pad-misaligned", p.metadata, size=size, step=PAD_STEP_BYTES, limit=MAX_PAD_BYTES)


def scale_paddings(s: State, p: Problem, gpu: Gpu) -> None:
    """MX scales are unpadded, or have 16 bytes after every 256."""
    if p.has_mx and gpu.caps["HasWMMA_V3"]:
        for x in (p.a.scales, p.b.scales):
            if x and (s[x.LdsPad], s[x.LdsBlockSizePerPad]) not in _SCALE_PADDINGS:
                raise Rejected("scale-padding-unknown", x)


def written_blocks(s: State, p: Problem, gpu: Gpu) -> None:
    """A written block is one that the search would have considered."""
    for x in _tile_major(s, p, gpu):
        if s[x.LdsBlockSizePerPad] and not s[x.AutoPadBlock] and (tile := _tile(s, x)):
            usable = addressable_blocks(tile)
            if s[x.LdsBlockSizePerPad] not in usable:
                raise Rejected("pad-block-unaddressable", x, usable=[0, *usable])


EDITS = (
    after(lds_padding.pad_blocks, searched_blocks),
    instead_of(lds_padding.half_bank_shifts, searched_pads),
    after(tdm_padding.tdm_pads_need_blocks, aligned_pads, scale_paddings, written_blocks),
)
