"""The bytes of LDS that each tensor takes in one buffer."""

import math
from functools import lru_cache

from ...schema.data_types import DataType
from ...schema.gpus import Gpu
from ..operands import Operand
from ..problem import Problem
from ..rounding import round_up
from ..state import State

_ALIGNMENT_REGISTERS = 64
_UNUSED = dict.fromkeys(
    (f"{size}{name}" for size in ("ldsNumBytes", "LdsNumElementsAligned") for name in ("MXSA", "MXSB", "Metadata")), 0
)


def lds_type(s: State, x: Operand) -> DataType:
    """What LDS holds of an operand: elements are converted on the way in unless ConvertAfterDS is set."""
    return x.data_type if s["ConvertAfterDS"] else x.mac_type


def _alignment(kind: DataType) -> int:
    """The elements in 64 registers, which upstream also uses as a number of bytes."""
    return _ALIGNMENT_REGISTERS if kind.is_6bit_float else int(_ALIGNMENT_REGISTERS / kind.registers)


def tile_bytes(s: State, x: Operand, pad: int, block: int, scaled: Operand | None = None) -> tuple[int, int]:
    """The padded size of A, B or the scales of `scaled`, and that size aligned."""
    if s[x.DirectToVgpr]:
        return 0, 0
    depth, tile = s[x.DepthU], s[x.MacroTile]
    row, rows = (depth, tile) if s[x.UnrollMajorLDS] else (tile, depth)
    return _padded_bytes(row, rows, 1 if scaled else lds_type(s, x).bytes, pad, block, (scaled or x).mac_type)


@lru_cache(maxsize=4096)
def _padded_bytes(row: int, rows: int, element: float, pad: int, block: int, aligned_as: DataType) -> tuple[int, int]:
    size = int(row * rows * element / block * (block + pad * element) if block else (row + pad) * rows * element)
    return size, round_up(size, _alignment(aligned_as))


def metadata_bytes(s: State, p: Problem) -> tuple[int, int]:
    """The same for sparse metadata, which is measured out in elements of the problem's DataType."""
    x, unit = p.metadata, p.data_type.bytes
    depth, tile, pad, block = s[x.DepthU], s[x.MacroTile], s[x.LdsPad], s[x.LdsBlockSizePerPad]
    if block:
        units = int(math.ceil(depth * tile / unit) / block * (block + pad))
    else:
        units = math.ceil(((depth + pad) * tile if s[x.UnrollMajorLDS] else depth * (tile + pad)) / unit)
    return int(units * unit), int(round_up(units, _alignment(p.data_type)) * unit)


def metadata_layout(s: State, p: Problem, gpu: Gpu) -> None:
    """Metadata keeps in LDS the layout that it has in memory, unless told otherwise."""
    if not p.sparse:
        return
    k_major = int(s["TransposeLDSMetadata"])
    s["TransposeLDSMetadata"] = k_major = int(not p.metadata.tlu) if k_major == -1 else k_major
    s["UnrollMajorLDSMetadata"] = p.sparse_operand is p.a if s["DirectToVgprSparseMetadata"] else k_major


def transposing_metadata_reads(s: State, p: Problem, gpu: Gpu) -> None:
    """Tile-major metadata is transposed as it is read, one element wide, and its operand follows suit."""
    s["enableLDSTrMetadata"] = enabled = gpu.caps["HasLDSTrB64B8"] and p.values["MetadataLayout"]
    if enabled:
        s["VectorWidthMetadata"] = s[(p.a if p.a.sparse else p.b).VectorWidth] = 1


def lds_sizes(s: State, p: Problem, gpu: Gpu) -> None:
    """Each tensor that goes through LDS takes its padded tile, rounded up."""
    s.update(_UNUSED)
    for x in p.ab:
        s[x.ldsNumBytes], s[x.LdsNumElementsAligned] = tile_bytes(s, x, s[x.LdsPad], s[x.LdsBlockSizePerPad])
        if scales := x.scales:
            sizes = tile_bytes(s, scales, s[scales.LdsPad], s[scales.LdsBlockSizePerPad], x)
            s[scales.ldsNumBytes], s[scales.LdsNumElementsAligned] = sizes
    s["LdsBlockSizePerPadMetadata"] = int(s["LdsBlockSizePerPadMetadata"])
    if p.sparse and not s["DirectToVgprSparseMetadata"]:
        s["ldsNumBytesMetadata"], s["LdsNumElementsAlignedMetadata"] = metadata_bytes(s, p)
