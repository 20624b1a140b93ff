"""LDS padding on gfx1250: a tile-major operand gets the best padding that a search finds, and written ones must fit.

`padding.py` asks for these values. The search itself is in `banks.py`, and July's in `banks_july.py`.
"""

from typing import Final

from ...schema.data_types import DataType
from ...schema.gpus import Gpu
from ..loads.counts import ELEMENTS_PER_METADATA_BYTE
from ..model import Number, Problem, Reject, State, Tensor, is_stored
from .banks import PAD_STEP_BYTES, Tile, addressable_blocks, best_padding
from .banks_july import Padding, half_padding, narrow_padding, scale_padding, single_padding
from .sizes import lds_type
from .tdm_padding import check_pad_step

_SCALE_PADDINGS: Final = ((0, 0), (16, 256))  # pad, block


def searched_padding(s: State, x: Tensor, july_kind: DataType) -> Padding | None:
    """The padding of a tile-major operand, if there is a search for its way of being read."""
    if not s.has("padding-search"):
        return _july_padding(s, x, july_kind)
    tile = _tile(s, x)
    if tile is None:
        return None
    block, pad = best_padding(tile)
    return Padding(block, int(pad / tile.element_bytes))


def _july_padding(s: State, x: Tensor, kind: DataType) -> Padding | None:
    narrow = kind.is_float4 or kind.is_8bit_float
    if not (kind.bytes == 4 or (x.enableLDSTr and (narrow or kind.bytes == 2))):
        return None
    shape = x.MacroTile, int(s.MIWaveTile[x.side]), int(s.MIWaveGroup[x.side])
    if narrow:
        return narrow_padding(4 if kind.is_float4 else 8, *shape)
    reads = int(x.VectorWidth), int(s.MIInputPerThread), int(x.LocalReadVectorWidth)
    return half_padding(*shape, *reads) if kind.bytes == 2 else single_padding(*shape, *reads, s.UseF32XEmulation)


def _tile(s: State, x: Tensor) -> Tile | None:
    """How the operand is read, if the search knows that way of reading."""
    kind, tdm = lds_type(s, x), x.enableTDM
    like_fp8 = kind.is_int8 and s.sparse_operand.sparse and s.has("sparse-int8-padding")
    narrow = kind.is_float4 or kind.is_8bit_float or like_fp8
    if not (tdm if kind.bytes == 4 else x.enableLDSTr and (narrow or kind.bytes == 2)):
        return None
    shape = kind.bytes, x.MacroTile, int(s.MIWaveTile[x.side]), int(s.MIWaveGroup[x.side]), int(s.MatrixInstK), tdm
    if narrow:
        tile = Tile(*shape, inputs=64, read_width=int(16 / kind.bytes))
    else:
        reads = int(s.MIInputPerThread), max(int(x.LocalReadVectorWidth), 1), int(x.VectorWidth)
        tile = Tile(*shape, *reads, s.UseF32XEmulation)
    if tdm and s.NumWaves > 1 and not s.UseSubtileImpl:
        shares = s.NumWaves // 2
        size = int(x.MacroTile // shares * x.DepthU * kind.bytes)
        return tile._replace(shares=shares, share_bytes=size // 2 if s.TDMSplit else size)
    return tile


def searched_metadata_padding(s: State, gpu: Gpu) -> Padding | None:
    """The same for sparse metadata that is transposed as it is read."""
    x = s.metadata
    if not (gpu.caps["HasWMMA_V3"] and x.enableLDSTr):
        return None
    shape = x.MacroTile, int(s.MIWaveTile[x.side]), int(s.MIWaveGroup[x.side]), int(s.MatrixInstK)
    inputs = int(x.MIInputPerThread) if is_stored(x.MIInputPerThread) else 0
    width = x.LocalReadVectorWidth // ELEMENTS_PER_METADATA_BYTE if is_stored(x.LocalReadVectorWidth) else 0
    return Padding(*best_padding(Tile(1, *shape, x.enableTDM, max(inputs, 1), max(width, 1), k_divisor=8)))


def scale_pad_block(s: State, gpu: Gpu, x: Tensor) -> Number:
    """LdsBlockSizePerPad of an operand's MX scales, which only gfx1250 pads."""
    if x.scales is None or not gpu.caps["HasWMMA_V3"]:
        return 0
    return _scale_padding(s, x).block if x.scales.LdsBlockSizePerPad == -1 else x.scales.LdsBlockSizePerPad


def scale_pad(s: State, gpu: Gpu, x: Tensor) -> Number:
    """LdsPad of an operand's MX scales."""
    pad = s.scales_of(x).LdsPad
    if pad != -1:
        return pad
    return _scale_padding(s, x).pad if x.mx_block and gpu.caps["HasWMMA_V3"] else 0


def _scale_padding(s: State, x: Tensor) -> Padding:
    return scale_padding(int(s.MatrixInstK), int(x.mx_block), int(x.VectorWidth))


PAD_HALF_AUTOMATIC: Final = Reject(
    "pad-half-automatic",
    rule="On gfx1250, unless LdsPadA/B is 0, it and LdsBlockSizePerPadA/B must both be -1 or both be given.",
    message="LdsPad@ is {LdsPad@} and LdsBlockSizePerPad@ is {LdsBlockSizePerPad@}: only one is automatic",
    help="set both to -1, or write both out",
    keys=["LdsPad@", "LdsBlockSizePerPad@"],
)
PAD_NEEDS_BLOCK: Final = Reject(
    "pad-needs-block",
    rule="On gfx1250, LdsPadA/B needs an LdsBlockSizePerPadA/B if the operand uses TDM or is tile-major in LDS, and "
    "so does a pad of MX scales.",
    message="LdsPad@ is {LdsPad@}, but LdsBlockSizePerPad@ is 0",
    help="write an LdsBlockSizePerPad@, or set LdsPad@ to 0",
    keys=["LdsBlockSizePerPad@", "LdsPad@", "TDMInst", "TransposeLDS"],
)


def pads_come_with_blocks(s: State, p: Problem, gpu: Gpu) -> None:
    """A pad and its block are chosen together, and only a plain K-major tile is padded by rows."""
    if not gpu.caps["HasWMMA_V3"]:
        return
    for x in (*s.scales, s.a, s.b):
        if x.LdsPad:
            block = x.LdsBlockSizePerPad
            if (x.LdsPad == -1) != (block == -1):
                raise PAD_HALF_AUTOMATIC(x)
            if block == 0 and (not x.is_matrix or x.enableTDM or (s.EnableMatrixInstruction and not x.UnrollMajorLDS)):
                raise PAD_NEEDS_BLOCK(x)


def half_bank_shifts(s: State, p: Problem, gpu: Gpu) -> None:
    """Some of July's paddings of 4-bit and 8-bit operands work only from a base that is moved by four bytes."""
    if gpu.caps["HasWMMA_V3"]:
        for x in s.ab:
            automatic = x.LdsPad == -1 and x.auto_pad_block
            if automatic and x.mac_type.bytes <= 1 and (found := _july_padding(s, x, x.mac_type)) is not None:
                x.bank_shift = found.shift


def aligned_pads(s: State, p: Problem, gpu: Gpu) -> None:
    """The pad of a tile-major operand is an even number of dwords, and four for transposing 16-bit reads."""
    if not gpu.caps["HasWMMA_V3"]:
        return
    for x in s.ab:
        if (x.enableTDM or x.enableLDSTr) and not x.UnrollMajorLDS:
            element = lds_type(s, x).bytes
            step = 2 * PAD_STEP_BYTES if element == 2 and x.enableLDSTr else PAD_STEP_BYTES
            check_pad_step(x, int(x.LdsPad * element), step)


SCALE_PADDING_UNKNOWN: Final = Reject(
    "scale-padding-unknown",
    rule="On gfx1250, LdsPadMXSA/B and LdsBlockSizePerPadMXSA/B must come to 0 and 0, or to 16 and 256.",
    message="LdsPad@ is {LdsPad@} after every {LdsBlockSizePerPad@} bytes",
    help="set both to -1",
    keys=["LdsPad@", "LdsBlockSizePerPad@"],
    since="padding-search",
)


def scale_paddings(s: State, p: Problem, gpu: Gpu) -> None:
    """MX scales are unpadded, or have 16 bytes after every 256. That is asked even of a problem without any."""
    if gpu.caps["HasWMMA_V3"]:
        for x in (s.mxsa, s.mxsb):
            if (x.LdsPad, x.LdsBlockSizePerPad) not in _SCALE_PADDINGS:
                raise SCALE_PADDING_UNKNOWN(x)


PAD_BLOCK_UNADDRESSABLE: Final = Reject(
    "pad-block-unaddressable",
    rule="On gfx1250, an operand that is tile-major in LDS allows only those values of LdsBlockSizePerPadA/B with "
    "which its reads still find their data.",
    message="reads of @ would miss their data with LdsBlockSizePerPad@ {LdsBlockSizePerPad@}",
    help="use one of {usable}, or set it and LdsPad@ to -1",
    keys=["LdsBlockSizePerPad@", "MacroTile#"],
    since="padding-search",
)


def written_blocks(s: State, p: Problem, gpu: Gpu) -> None:
    """A written block of a tile-major operand is one that the search would have considered."""
    if not (gpu.caps["HasWMMA_V3"] and s.EnableMatrixInstruction):
        return
    for x in s.ab:
        is_searched = not (x.UnrollMajorLDS or x.DirectToVgpr or x.DirectToLds)
        if is_searched and x.LdsBlockSizePerPad and not x.auto_pad_block and (tile := _tile(s, x)):
            usable = addressable_blocks(tile)
            if x.LdsBlockSizePerPad not in usable:
                raise PAD_BLOCK_UNADDRESSABLE(x, usable=[0, *usable])
