"""The bytes of LDS that each tensor takes in one buffer."""

import math
from typing import Final

from ...schema.data_types import DataType
from ...schema.gpus import Gpu
from ..compute.mx_blocks import scale_rows
from ..model import Number, Problem, State, Tensor, round_up

_ALIGNMENT_REGISTERS: Final = 64
_SHARED_SCALE_ALIGNMENT: Final = 64  # bytes


def lds_type(s: State, x: Tensor) -> DataType:
    """What LDS holds of an operand: elements are converted on the way in unless ConvertAfterDS is set."""
    return x.data_type if s.ConvertAfterDS else x.mac_type


def _alignment(kind: DataType) -> int:
    """The elements in 64 registers, which upstream also uses as a number of bytes."""
    return _ALIGNMENT_REGISTERS if kind.is_6bit_float else int(_ALIGNMENT_REGISTERS / kind.registers)


def _padded(x: Tensor, across: int, depth: int, element: float, pad: Number, block: Number) -> int:
    if x.DirectToVgpr:
        return 0
    row, rows = (depth, across) if x.UnrollMajorLDS else (across, depth)
    return int(row * rows * element / block * (block + pad * element) if block else (row + pad) * rows * element)


def tile_bytes(s: State, x: Tensor, pad: Number, block: Number) -> tuple[int, int]:
    """The padded size of A or B, and that size aligned."""
    size = _padded(x, x.MacroTile, int(x.DepthU), lds_type(s, x).bytes, pad, block)
    return size, round_up(size, _alignment(x.mac_type))


def _scale_bytes(s: State, x: Tensor, scales: Tensor) -> tuple[int, int]:
    """The same for an operand's MX scales: those of one iteration, unpadded if they do not fill a pad block."""
    pad, block = scales.LdsPad, scales.LdsBlockSizePerPad
    if s.has("mx-shared-scales"):
        rows, depth = scale_rows(x), s.DepthU // x.mx_block
        if rows * depth < block:
            pad = block = 0
    else:
        rows, depth = scales.MacroTile, int(scales.DepthU)
    size = _padded(scales, rows, depth, 1.0, pad, block)
    return size, round_up(size, _SHARED_SCALE_ALIGNMENT if x.mx_rows > 1 else _alignment(x.mac_type))


def metadata_bytes(s: State, p: Problem) -> tuple[int, int]:
    """The same for sparse metadata, which is measured out in elements of the problem's DataType."""
    x, unit = s.metadata, p.data_type.bytes
    depth, tile, pad, block = x.DepthU, x.MacroTile, x.LdsPad, x.LdsBlockSizePerPad
    if block:
        units = int(math.ceil(depth * tile / unit) / block * (block + pad))
    else:
        units = math.ceil(((depth + pad) * tile if x.UnrollMajorLDS else depth * (tile + pad)) / unit)
    return int(units * unit), int(round_up(units, _alignment(p.data_type)) * unit)


def metadata_layout(s: State, p: Problem, gpu: Gpu) -> None:
    """Metadata keeps in LDS the layout that it has in memory, unless told otherwise."""
    if not p.sparse:
        return
    k_major = int(s.TransposeLDSMetadata)
    s.TransposeLDSMetadata = k_major = int(not s.metadata.tlu) if k_major == -1 else k_major
    s.metadata.UnrollMajorLDS = k_major
    if s.DirectToVgprSparseMetadata:  # apart, since mypyc makes an int of a bool that shares an expression with one
        s.metadata.UnrollMajorLDS = s.sparse_operand is s.a


def transposing_metadata_reads(s: State, p: Problem, gpu: Gpu) -> None:
    """Tile-major metadata is transposed as it is read, one element wide, and its operand follows suit."""
    if not p.sparse and s.has("sparse-layouts"):
        s.metadata.enableLDSTr = 0
        return
    s.metadata.enableLDSTr = gpu.caps["HasLDSTrB64B8"] and p.MetadataLayout
    if s.metadata.enableLDSTr:
        s.metadata.VectorWidth = (s.a if s.a.sparse else s.b).VectorWidth = 1


def lds_sizes(s: State, p: Problem, gpu: Gpu) -> None:
    """Each tensor that goes through LDS takes its padded tile, rounded up."""
    for x in s.ab:
        x.ldsNumBytes, x.LdsNumElementsAligned = tile_bytes(s, x, x.LdsPad, x.LdsBlockSizePerPad)
        scales = s.scales_of(x)
        sizes = _scale_bytes(s, x, scales) if x.scales else (0, 0)
        scales.ldsNumBytes, scales.LdsNumElementsAligned = sizes
    s.metadata.LdsBlockSizePerPad = int(s.metadata.LdsBlockSizePerPad)
    sizes = metadata_bytes(s, p) if p.sparse and not s.DirectToVgprSparseMetadata else (0, 0)
    s.metadata.ldsNumBytes, s.metadata.LdsNumElementsAligned = sizes
