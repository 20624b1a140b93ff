"""One tensor's part of the state: `s.a.LdsPad` is upstream's `LdsPadA`, and `s.mxsb.LdsPad` its `LdsPadMXSB`."""

from dataclasses import dataclass

from .operands import Operand
from .values import Flag, Number

# Keys that are not the field with the tensor's name behind it. `@` stands for that name and `#` for its side.
SPELLINGS = {
    "ABTilePair": "_ABTilePair@",
    "AssertFreeElementMultiple": "AssertFree#ElementMultiple",
    "DepthU": "_DepthU@",
    "LdsOffsetBlk": "LdsOffset@_Blk",
    "TDMIterateMode": "_TDMIterateMode@",
    "inputVWWasAuto": "_inputVW@_was_auto",
}
# What a build reads even of scales and metadata that the problem does not have.
ALWAYS_READ = ("DirectToLds", "DirectToVgpr", "LdsBlockSizePerPad", "LdsPad")


@dataclass(slots=True, init=False, eq=False, repr=False)
class TensorNumbers(Operand):
    """Filled from the solution. Using one that it lacks stops the derivation."""

    AssertFreeElementMultiple: Number
    DepthU: Number
    GlobalReadVectorWidth: Number
    LSC: Number
    LSP: Number
    LdsBlockSizePerPad: Number
    LdsPad: Number
    LocalReadVectorWidth: Number
    MIInputPerThread: Number
    MIWaveTile: Number
    NumLoadsCoalesced: Number
    NumLoadsPerpendicular: Number
    VectorWidth: Number
    WaveSeparateGlobalRead: Number


@dataclass(slots=True, init=False, eq=False, repr=False)
class TensorFlags(TensorNumbers):
    """Filled from the solution, and ABSENT if it lacks them."""

    DirectToLds: Flag
    DirectToVgpr: Flag
    TDMIterateMode: Flag
    UnrollMajorLDS: Flag
    inputVWWasAuto: Flag


@dataclass(slots=True, init=False, eq=False, repr=False)
class Tensor(TensorFlags):
    """These are unset until a pass computes them. Those in lower case are ours, and not part of the result."""

    ABTilePair: str
    GuaranteeNoPartial: bool
    HalfPLR: bool
    LVC: int
    LVP: int
    LdsNumElementsAligned: int
    LdsOffset: int
    LdsOffsetBlk: int
    LocalWriteUseSgpr: Flag
    MacroTile: int
    NonDTLTailLoop: bool
    NumLoads: int
    NumTotalPackedLoads: int
    SubGroup: int
    ThreadTile: int
    UseGeneralizedNLCOne: Flag
    enableGLTr: bool
    enableLDSTr: Flag
    enableTDM: bool
    ldsNumBytes: int
    reorderGRInstForDTV: bool
    tailLoopOpt: bool

    scales: "Tensor | None"  # the MX scales of A or B, if it has any
    auto_global_read: bool  # these four say that a value was left to the derivation
    auto_local_read: bool
    auto_pad_block: bool
    auto_padding: bool
    bank_shift: int
    load_extents: tuple[int, int]

    def __init__(self, operand: Operand) -> None:
        self.name = operand.name
        self.is_matrix = operand.is_matrix
        self.side = operand.side
        self.tlu = operand.tlu
        self.data_type = operand.data_type
        self.mac_type = operand.mac_type
        self.mx_block = operand.mx_block
        self.mx_rows = operand.mx_rows
        self.swizzled = operand.swizzled
        self.sparse = operand.sparse
        self.scales = None
        self.auto_global_read = False
        self.bank_shift = 0
