"""LDS padding against bank conflicts: LdsPad elements after every LdsBlockSizePerPad bytes, or after every row.

`pad_blocks` and then `lds_pads` settle the automatic values. What gfx1250 does otherwise is in `padding_gfx1250.py`.
"""

from typing import Final

from ...schema.gpus import Gpu
from ..loads.counts import ELEMENTS_PER_METADATA_BYTE
from ..model import Crash, Number, Problem, Reject, State, Tensor, is_power_of_two, overrides, round_up
from .banks import PAD_STEP_BYTES
from .padding_gfx1250 import scale_pad, scale_pad_block, searched_metadata_padding, searched_padding
from .sizes import lds_type
from .tdm_padding import check_tdm_block, check_tdm_pad

_BANK_ROW_BYTES: Final = 128  # 32 banks
_WIDE_BANK_ROW_BYTES: Final = 256  # gfx1250 has 64
_MAX_READ_REGISTERS: Final = 6
# A load that grows to 32 bytes on conversion is written as two halves, which a pad of one half keeps apart.
_DOUBLE_WRITE_BYTES: Final = 32

SIX_BIT_PADDING: Final = Reject(
    "six-bit-padding",
    rule="For a 6-bit operand, LdsPadA/B and LdsBlockSizePerPadA/B must be 0 or -1.",
    message="@ holds {MacDataType@}, but has LdsPad@ {LdsPad@} and LdsBlockSizePerPad@ {LdsBlockSizePerPad@}",
    help="set both to 0",
    keys=["LdsPad@", "LdsBlockSizePerPad@", "MacDataType@"],
)


def six_bit_padding(s: State, p: Problem, gpu: Gpu) -> None:
    """6-bit elements cannot be padded."""
    for x in s.ab:
        if x.mac_type.is_6bit_float:
            if x.LdsPad == -1:
                x.LdsPad = 0
            if x.LdsBlockSizePerPad == -1:
                x.LdsBlockSizePerPad = 0
            if x.LdsPad or x.LdsBlockSizePerPad:
                raise SIX_BIT_PADDING(x)


SOURCE_KERNEL_UNEQUAL_PADS: Final = Reject(
    "source-kernel-unequal-pads",
    rule="With KernelLanguage Source, LdsPadA must equal LdsPadB.",
    message="LdsPadA is {LdsPadA} and LdsPadB is {LdsPadB} in a source kernel",
    help="give both the same value",
    keys=["LdsPadB", "LdsPadA", "KernelLanguage"],
)


def source_kernel_pads(s: State, p: Problem, gpu: Gpu) -> None:
    """A source kernel has one pad for both operands."""
    if s.KernelLanguage == "Source" and s.a.LdsPad != s.b.LdsPad:
        raise SOURCE_KERNEL_UNEQUAL_PADS()


overrides("LdsBlockSizePerPad@", "DepthU", "GlobalReadVectorWidth@", "VectorWidth@", "LdsPad@", "TransposeLDS")


def pad_blocks(s: State, p: Problem, gpu: Gpu) -> None:
    """An automatic block is what lies between the addresses that neighbouring lanes read."""
    for x in s.ab:
        s.scales_of(x).LdsBlockSizePerPad = scale_pad_block(s, gpu, x)
        x.auto_pad_block = x.LdsBlockSizePerPad == -1
        x.LdsBlockSizePerPad = pad_block(s, gpu, x)
    if s.metadata.LdsBlockSizePerPad == -1:
        s.metadata.LdsBlockSizePerPad = s.a.LdsBlockSizePerPad


def pad_block(s: State, gpu: Gpu, x: Tensor) -> int:
    """LdsBlockSizePerPad of A or B."""
    block = x.LdsBlockSizePerPad
    if block == -1:
        block = _automatic_block(s, gpu, x)
    if x.DirectToVgpr:
        block = 0
    if x.DirectToLds:
        # A pad can come only between the loads of two waves, and must come within a round of loads.
        lane_bytes = x.GlobalReadVectorWidth * x.data_type.bytes
        wave_bytes = int(lane_bytes * s.WavefrontSize)
        if x.UseGeneralizedNLCOne:
            return wave_bytes
        return round_up(min(max(block, wave_bytes), int(lane_bytes * s.NumThreads)), wave_bytes)
    return int(block)


def _automatic_block(s: State, gpu: Gpu, x: Tensor) -> int:
    kind = lds_type(s, x)
    if not s.EnableMatrixInstruction or kind.is_6bit_float:
        return 0
    wmma_v3 = gpu.caps["HasWMMA_V3"]
    if x.UnrollMajorLDS:
        bank_row = _WIDE_BANK_ROW_BYTES if wmma_v3 else _BANK_ROW_BYTES
        row = x.DepthU * kind.bytes
        rows = row * x.VectorWidth
        return round_up(int(rows if rows > bank_row else row), bank_row)
    if not _is_16_row_instruction(s):
        return 0
    if wmma_v3 and (found := searched_padding(s, x, kind)) is not None:
        return found.block
    return int(x.MacroTile * kind.bytes * x.LocalReadVectorWidth)


def _is_16_row_instruction(s: State) -> bool:
    return s.MatrixInstB == 1 and s.MatrixInstM == 16


PAD_NEGATIVE: Final = Crash(
    "pad-negative",
    rule="LdsPadA/B must come to 0 or more.",
    message="the pad of @ comes to {pad}",
    help="set LdsPad@ to -1, or to 0 or more",
    keys=["LdsPad@"],
)


overrides("LdsPad@", "LocalReadVectorWidth@", "GlobalReadVectorWidth@", "TransposeLDS", "DirectToLds")


def lds_pads(s: State, p: Problem, gpu: Gpu) -> None:
    """An automatic pad moves neighbouring lanes' reads to different banks. Without a pad there is no block."""
    for x, pad in choose_pads(s, p, gpu).items():
        x.LdsPad = pad
    for x in s.ab:
        if x.LdsPad == 0:
            x.LdsBlockSizePerPad = 0
        elif x.LdsPad < 0:
            raise PAD_NEGATIVE(x, pad=x.LdsPad)
        elif x.auto_pad_block and x.LdsPad == _double_write_pad(x):
            x.LdsBlockSizePerPad = _BANK_ROW_BYTES


LOCAL_READ_TOO_WIDE: Final = Reject(
    "local-read-too-wide",
    rule="On a GPU without WMMA, LocalReadVectorWidth may fill at most 6 registers.",
    message="{LocalReadVectorWidth@} elements of @ fill {registers} registers, and an LDS read fills at most {limit}",
    help="lower the local read width of @",
    keys=["LocalReadVectorWidth@", "LocalReadVectorWidth", "MacDataType@"],
)


def choose_pads(s: State, p: Problem, gpu: Gpu) -> dict[Tensor, Number]:
    """Every tensor's LdsPad for the present read widths."""
    if s.UseSubtileImpl:  # avoids conflicts by rotating rows
        return {x: 0 for x in s.tensors}  # noqa: C420
    if not gpu.caps["HasWMMA"]:
        for x in s.ab:
            if (registers := _read_registers(s, p, x)) > _MAX_READ_REGISTERS:
                raise LOCAL_READ_TOO_WIDE(x, registers=registers, limit=_MAX_READ_REGISTERS)
    pads: dict[Tensor, Number] = {}
    for x in s.ab:
        pads[x] = _operand_pad(s, p, gpu, x)
        pads[s.scales_of(x)] = scale_pad(s, gpu, x)
    if p.sparse and not s.DirectToVgprSparseMetadata:
        pads[s.metadata] = _metadata_pad(s, p, gpu)
    if s.TDMInst:
        for x in s.ab:
            check_tdm_pad(s, x, pads[x] * x.mac_type.bytes)
        for x in (s.mxsa, s.mxsb):
            check_tdm_pad(s, x, pads[x] * 1.0)
        if p.sparse and s.has("padding-search"):
            # Metadata in registers has no pad to choose, so an automatic one is still -1 here, and is refused.
            check_tdm_pad(s, s.metadata, pads.get(s.metadata, s.metadata.LdsPad) * 1.0)
    return pads


def _read_registers(s: State, p: Problem, x: Tensor) -> int:
    registers = int(x.LocalReadVectorWidth * x.mac_type.bytes // 4)
    return registers // 2 if p.sparse and x is s.sparse_operand else registers


def read_pad(s: State, p: Problem, gpu: Gpu, x: Tensor) -> int:
    """One LDS read of a K-major tile, or two where a 16-row instruction would still conflict."""
    pad = int(x.LocalReadVectorWidth)
    if p.sparse and x is s.sparse_operand:
        pad //= 2
    if s.EnableMatrixInstruction and _is_16_row_instruction(s):
        conflicting = (2,) if gpu.caps["HasWMMA_V3"] else (1, 4)
        if _read_registers(s, p, x) in conflicting:
            pad *= 2
    return pad


def _operand_pad(s: State, p: Problem, gpu: Gpu, x: Tensor) -> Number:
    pad = x.LdsPad
    if pad == -1:
        pad = _k_major_pad(s, p, gpu, x) if x.UnrollMajorLDS else _tile_major_pad(s, gpu, x)
        if pad < 0:
            raise PAD_NEGATIVE(x, pad=pad)
    if x.DirectToVgpr:
        return 0
    if x.DirectToLds and x.tlu:
        # Plain reads of such a tile are contiguous, and packed loads of an uneven one cannot step over pads.
        uneven = x.UseGeneralizedNLCOne and not is_power_of_two(x.MIWaveTile)
        if uneven or not x.enableLDSTr:
            return 0
    return pad


def _k_major_pad(s: State, p: Problem, gpu: Gpu, x: Tensor) -> int:
    load_width = int(x.GlobalReadVectorWidth)
    if not x.DirectToLds:
        return max(load_width, read_pad(s, p, gpu, x))
    if x.tlu:
        return 0
    lanes_share_a_load = x.VectorWidth * s.DepthU < load_width * s.WavefrontSize
    return int(s.MatrixInstK) if x.data_type.bytes == 2 and lanes_share_a_load else 2 * x.LocalReadVectorWidth


def _tile_major_pad(s: State, gpu: Gpu, x: Tensor) -> int:
    if not s.EnableMatrixInstruction:
        return 0 if x.tlu else int(x.VectorWidth)
    if x.DirectToLds:
        return int(s.MatrixInstM) if x.enableLDSTr else 0
    if gpu.caps["HasWMMA_V3"]:
        if (found := searched_padding(s, x, x.mac_type)) is not None:
            return found.pad
        if s.has("padding-search") and _is_16_row_instruction(s):
            return _half_wave_pad(x, _WIDE_BANK_ROW_BYTES)
    return (_half_wave_pad(x, _BANK_ROW_BYTES) if _is_16_row_instruction(s) else 0) or _double_write_pad(x)


def _half_wave_pad(x: Tensor, bank_row: int) -> int:
    """Moves the second half of a wave on by 16 vectors."""
    elements = 16 * x.VectorWidth + x.MacroTile * x.LocalReadVectorWidth
    return int(elements * x.mac_type.bytes % bank_row // x.mac_type.bytes)


def _double_write_pad(x: Tensor) -> int:
    size = x.mac_type.bytes
    return int(_DOUBLE_WRITE_BYTES / 2 // size) if x.GlobalReadVectorWidth * size == _DOUBLE_WRITE_BYTES else 0


def _metadata_pad(s: State, p: Problem, gpu: Gpu) -> Number:
    """The sparse operand's own measures, at four elements to a byte. For TDM it is an even number of dwords."""
    x, pad = s.sparse_operand, s.metadata.LdsPad
    if pad == -1:
        if s.has("sparse-layouts"):
            k_major = s.metadata.UnrollMajorLDS
            searched = None if k_major else searched_metadata_padding(s, gpu)
        else:
            k_major, searched = s.TransposeLDSMetadata and not s.metadata.tlu, None
        if searched is not None:
            pad = searched.pad
        elif k_major:
            widest = max(x.GlobalReadVectorWidth, read_pad(s, p, gpu, x))
            pad = 0 if s.metadata.DirectToLds else widest // ELEMENTS_PER_METADATA_BYTE
        else:
            pad = 0 if s.metadata.tlu else x.VectorWidth // ELEMENTS_PER_METADATA_BYTE
        if s.TDMInst and s.has("sparse-layouts"):
            pad = round_up(pad, PAD_STEP_BYTES)
    if pad < 0:
        raise PAD_NEGATIVE(s.metadata, pad=pad)
    return pad


def metadata_block(s: State, p: Problem, gpu: Gpu) -> None:
    """An automatic block of metadata is a K-major row rounded up to all the banks, or what the search finds."""
    x = s.metadata
    if not p.sparse or s.DirectToVgprSparseMetadata or x.DirectToLds:
        x.LdsBlockSizePerPad = 0
        return
    if x.LdsBlockSizePerPad == -1:
        if x.UnrollMajorLDS:
            bank_row = _WIDE_BANK_ROW_BYTES if gpu.caps["HasWMMA_V3"] else _BANK_ROW_BYTES
            x.LdsBlockSizePerPad = round_up(int(x.DepthU), bank_row)
        else:
            x.LdsBlockSizePerPad = found.block if (found := searched_metadata_padding(s, gpu)) is not None else 0
    if s.TDMInst:
        check_tdm_block(x, x.LdsBlockSizePerPad)
