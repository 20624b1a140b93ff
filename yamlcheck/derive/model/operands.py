"""The tensors that a kernel loads, so that a rule for A and B is written once."""

from dataclasses import dataclass

from ...schema.data_types import DataType
from .values import Number


@dataclass(slots=True, eq=False, repr=False)
class Operand:
    """What the ProblemType says of A, B, the MX scales of either (MXSA, MXSB), or the sparse metadata."""

    name: str
    is_matrix: bool  # A or B
    side: int  # 0 along M, 1 along N: the index into MIWaveTile and MIWaveGroup
    tlu: bool  # M or N, not K, is contiguous in global memory
    data_type: DataType  # as stored in global memory
    mac_type: DataType  # as multiplied
    mx_block: Number
    mx_rows: Number  # MXBlockFree: the rows that share a scale
    swizzled: bool
    sparse: bool
