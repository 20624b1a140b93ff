"""LDS padding against bank conflicts: LdsPad elements after every LdsBlockSizePerPad bytes, or after every row."""

from ...schema.data_types import DataType
from ...schema.gpus import Gpu
from ..operands import Operand
from ..problem import Problem
from ..rounding import is_power_of_two, round_up
from ..state import Crashed, Rejected, State
from .bank_conflicts import Padding, half_padding, narrow_padding, scale_padding, single_padding
from .lds_sizes import lds_type
from .tdm_padding import check_tdm_pad

_BANK_ROW_BYTES = 128  # 32 banks
_WIDE_BANK_ROW_BYTES = 256  # gfx1250 has 64
_MAX_READ_REGISTERS = 6
# A load that grows to 32 bytes on conversion is written as two halves, which a pad of one half keeps apart.
_DOUBLE_WRITE_BYTES = 32
_SCALE_PADS = ("LdsPadMXSA", "LdsPadMXSB")


def six_bit_padding(s: State, p: Problem, gpu: Gpu) -> None:
    """6-bit elements cannot be padded."""
    for x in p.ab:
        if x.mac_type.is_6bit_float:
            for key in (x.LdsPad, x.LdsBlockSizePerPad):
                if s[key] == -1:
                    s[key] = 0
            if s[x.LdsPad] or s[x.LdsBlockSizePerPad]:
                raise Rejected("six-bit-padding", x)


def source_kernel_pads(s: State, p: Problem, gpu: Gpu) -> None:
    """A source kernel has one pad for both operands."""
    if s["KernelLanguage"] == "Source" and s["LdsPadA"] != s["LdsPadB"]:
        raise Rejected("source-kernel-unequal-pads")


def pads_come_with_blocks(s: State, p: Problem, gpu: Gpu) -> None:
    """On gfx1250 a pad and its block are chosen together, and only a plain K-major tile is padded by rows."""
    if not gpu.caps["HasWMMA_V3"]:
        return
    for x in (p.a.scales, p.b.scales, p.a, p.b):
        if x and (pad := s[x.LdsPad]):
            block = s[x.LdsBlockSizePerPad]
            if (pad == -1) != (block == -1):
                raise Rejected("pad-half-automatic", x)
            if block == 0 and (
                not x.is_matrix or s[x.enableTDM] or (s["EnableMatrixInstruction"] and not s[x.UnrollMajorLDS])
            ):
                raise Rejected("pad-needs-block", x)


def _searched(s: State, x: Operand, kind: DataType) -> Padding | None:
    """gfx1250's padding for a tile-major operand, if there is a search for its way of being read."""
    narrow = kind.is_float4 or kind.is_8bit_float
    if not (kind.bytes == 4 or (s[x.enableLDSTr] and (narrow or kind.bytes == 2))):
        return None
    shape = s[x.MacroTile], s["MIWaveTile"][x.side], s["MIWaveGroup"][x.side]
    if narrow:
        return narrow_padding(4 if kind.is_float4 else 8, *shape)
    reads = s[x.VectorWidth], s["MIInputPerThread"], s[x.LocalReadVectorWidth]
    return half_padding(*shape, *reads) if kind.bytes == 2 else single_padding(*shape, *reads, s["UseF32XEmulation"])


def _is_16_row_instruction(s: State) -> bool:
    return bool(s["MatrixInstB"] == 1 and s["MatrixInstM"] == 16)


def pad_blocks(s: State, p: Problem, gpu: Gpu) -> None:
    """An automatic block is what lies between the addresses that neighbouring lanes read."""
    s["LdsBlockSizePerPadMXSA"] = scale_pad_block(s, gpu, p.a, p.a.scales) if p.a.scales else 0
    s["LdsBlockSizePerPadMXSB"] = scale_pad_block(s, gpu, p.b, p.b.scales) if p.b.scales else 0
    for x in p.ab:
        s[x.AutoPadBlock] = s[x.LdsBlockSizePerPad] == -1
        s[x.LdsBlockSizePerPad] = pad_block(s, gpu, x)
    if s["LdsBlockSizePerPadMetadata"] == -1:
        s["LdsBlockSizePerPadMetadata"] = s["LdsBlockSizePerPadA"]


def pad_block(s: State, gpu: Gpu, x: Operand) -> int:
    """LdsBlockSizePerPad of A or B."""
    block = s[x.LdsBlockSizePerPad]
    if block == -1:
        block = _automatic_block(s, gpu, x)
    if s[x.DirectToVgpr]:
        block = 0
    if s[x.DirectToLds]:
        # A pad can come only between the loads of two waves, and must come within a round of loads.
        lane_bytes = s[x.GlobalReadVectorWidth] * x.data_type.bytes
        wave_bytes = int(lane_bytes * s["WavefrontSize"])
        if s[x.UseGeneralizedNLCOne]:
            return wave_bytes
        return round_up(min(max(block, wave_bytes), int(lane_bytes * s["NumThreads"])), wave_bytes)
    return int(block)


def _automatic_block(s: State, gpu: Gpu, x: Operand) -> int:
    kind = lds_type(s, x)
    if not s["EnableMatrixInstruction"] or kind.is_6bit_float:
        return 0
    wmma_v3 = gpu.caps["HasWMMA_V3"]
    if s[x.UnrollMajorLDS]:
        bank_row = _WIDE_BANK_ROW_BYTES if wmma_v3 else _BANK_ROW_BYTES
        row = s[x.DepthU] * kind.bytes
        rows = row * s[x.VectorWidth]
        return round_up(int(rows if rows > bank_row else row), bank_row)
    if not _is_16_row_instruction(s):
        return 0
    if wmma_v3 and (found := _searched(s, x, kind)) is not None:
        return found.block
    return int(s[x.MacroTile] * kind.bytes * s[x.LocalReadVectorWidth])


def scale_pad_block(s: State, gpu: Gpu, x: Operand, scales: Operand) -> int:
    """LdsBlockSizePerPad of an operand's MX scales."""
    if not gpu.caps["HasWMMA_V3"]:
        return 0
    block: int = s[scales.LdsBlockSizePerPad]
    return scale_padding(s["MatrixInstK"], x.mx_block, s[x.VectorWidth]).block if block == -1 else block


def half_bank_shifts(s: State, p: Problem, gpu: Gpu) -> None:
    """Some automatic paddings of 4-bit and 8-bit operands work only from a base that is moved by four bytes."""
    if gpu.caps["HasWMMA_V3"]:
        for x in p.ab:
            automatic = s[x.LdsPad] == -1 and s[x.AutoPadBlock]
            if automatic and x.mac_type.bytes <= 1 and (found := _searched(s, x, x.mac_type)) is not None:
                s[x.BankShift] = found.shift


def lds_pads(s: State, p: Problem, gpu: Gpu) -> None:
    """An automatic pad moves neighbouring lanes' reads to different banks. Without a pad there is no block."""
    s.update(choose_pads(s, p, gpu))
    for x in p.ab:
        pad = s[x.LdsPad]
        if pad == 0:
            s[x.LdsBlockSizePerPad] = 0
        elif pad < 0:
            raise Crashed("pad-negative", x, pad=pad)
        elif s[x.AutoPadBlock] and pad == _double_write_pad(s, x):
            s[x.LdsBlockSizePerPad] = _BANK_ROW_BYTES


def choose_pads(s: State, p: Problem, gpu: Gpu) -> dict[str, int]:
    """Every tensor's LdsPad, by key, for the present read widths."""
    if s["UseSubtileImpl"]:  # avoids conflicts by rotating rows
        return dict.fromkeys(("LdsPadA", "LdsPadB", "LdsPadMetadata", *_SCALE_PADS), 0)
    if not gpu.caps["HasWMMA"]:
        for x in p.ab:
            if (registers := _read_registers(s, p, x)) > _MAX_READ_REGISTERS:
                raise Rejected("local-read-too-wide", x, registers=registers, limit=_MAX_READ_REGISTERS)
    pads = {}
    for x in p.ab:
        pads[x.LdsPad] = _operand_pad(s, p, gpu, x)
        key = _SCALE_PADS[x.side]
        pads[key] = _automatic_scale_pad(s, gpu, x) if s[key] == -1 else s[key]
    if p.sparse and not s["DirectToVgprSparseMetadata"]:
        pads["LdsPadMetadata"] = _metadata_pad(s, p, gpu)
    if s["TDMInst"]:
        for x in p.ab:
            check_tdm_pad(x, pads[x.LdsPad] * x.mac_type.bytes)
        for x in p.ab:
            check_tdm_pad(x.scales or x.absent_scales(), pads[_SCALE_PADS[x.side]])
    return pads


def _read_registers(s: State, p: Problem, x: Operand) -> int:
    registers = int(s[x.LocalReadVectorWidth] * x.mac_type.bytes // 4)
    return registers // 2 if p.sparse and x is p.sparse_operand else registers


def read_pad(s: State, p: Problem, gpu: Gpu, x: Operand) -> int:
    """One LDS read of a K-major tile, or two where a 16-row instruction would still conflict."""
    pad: int = s[x.LocalReadVectorWidth]
    if p.sparse and x is p.sparse_operand:
        pad //= 2
    if s["EnableMatrixInstruction"] and _is_16_row_instruction(s):
        conflicting = (2,) if gpu.caps["HasWMMA_V3"] else (1, 4)
        if _read_registers(s, p, x) in conflicting:
            pad *= 2
    return pad


def _operand_pad(s: State, p: Problem, gpu: Gpu, x: Operand) -> int:
    pad: int = s[x.LdsPad]
    if pad == -1:
        pad = _k_major_pad(s, p, gpu, x) if s[x.UnrollMajorLDS] else _tile_major_pad(s, gpu, x)
        if pad < 0:
            raise Crashed("pad-negative", x, pad=pad)
    if s[x.DirectToVgpr]:
        return 0
    if s[x.DirectToLds] and x.tlu:
        # Plain reads of such a tile are contiguous, and packed loads of an uneven one cannot step over pads.
        uneven = s[x.UseGeneralizedNLCOne] and not is_power_of_two(s[x.MIWaveTile])
        if uneven or not s[x.enableLDSTr]:
            return 0
    return pad


def _k_major_pad(s: State, p: Problem, gpu: Gpu, x: Operand) -> int:
    load_width: int = s[x.GlobalReadVectorWidth]
    if not s[x.DirectToLds]:
        return max(load_width, read_pad(s, p, gpu, x))
    if x.tlu:
        return 0
    lanes_share_a_load = s[x.VectorWidth] * s["DepthU"] < load_width * s["WavefrontSize"]
    pad: int = s["MatrixInstK"] if x.data_type.bytes == 2 and lanes_share_a_load else 2 * s[x.LocalReadVectorWidth]
    return pad


def _tile_major_pad(s: State, gpu: Gpu, x: Operand) -> int:
    if not s["EnableMatrixInstruction"]:
        return 0 if x.tlu else int(s[x.VectorWidth])
    found = _searched(s, x, x.mac_type) if gpu.caps["HasWMMA_V3"] else None
    if s[x.DirectToLds]:
        return int(s["MatrixInstM"]) if s[x.enableLDSTr] else 0
    if found is not None:
        return found.pad
    pad, size = 0, x.mac_type.bytes
    if _is_16_row_instruction(s):
        elements = 16 * s[x.VectorWidth] + s[x.MacroTile] * s[x.LocalReadVectorWidth]
        pad = int(elements * size % _BANK_ROW_BYTES // size)
    return pad or _double_write_pad(s, x)


def _double_write_pad(s: State, x: Operand) -> int:
    size = x.mac_type.bytes
    return int(_DOUBLE_WRITE_BYTES / 2 // size) if s[x.GlobalReadVectorWidth] * size == _DOUBLE_WRITE_BYTES else 0


def _automatic_scale_pad(s: State, gpu: Gpu, x: Operand) -> int:
    if x.mx_block and gpu.caps["HasWMMA_V3"]:
        return scale_padding(s["MatrixInstK"], x.mx_block, s[x.VectorWidth]).pad
    return 0


def _metadata_pad(s: State, p: Problem, gpu: Gpu) -> int:
    """The sparse operand's own measures, at four elements to a byte."""
    x = p.sparse_operand
    pad: int = s["LdsPadMetadata"]
    if pad == -1:
        if p.metadata.tlu:
            pad = 0
        elif not s["TransposeLDSMetadata"]:
            pad = s[x.VectorWidth] // 4
        else:
            pad = 0 if s["DirectToLdsMetadata"] else max(s[x.GlobalReadVectorWidth], read_pad(s, p, gpu, x)) // 4
    if pad < 0:
        raise Crashed("pad-negative", p.metadata, pad=pad)
    return pad
