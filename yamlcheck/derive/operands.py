"""The tensors that a kernel loads, so that a rule for A and B is written once."""

from functools import cache
from sys import intern

from ..schema.data_types import DataType


class _Keys:
    """A tensor's own state keys: `s[x.LdsPad]` is `LdsPadA` or `LdsPadB`. A leading underscore is left off."""

    def __init__(self, name: str, side: int) -> None:
        self.DirectToLds = f"DirectToLds{name}"
        self.DirectToVgpr = f"DirectToVgpr{name}"
        self.GlobalReadVectorWidth = f"GlobalReadVectorWidth{name}"
        self.GuaranteeNoPartial = f"GuaranteeNoPartial{name}"
        self.HalfPLR = f"HalfPLR{name}"
        self.LSC = f"LSC{name}"
        self.LSP = f"LSP{name}"
        self.LVC = f"LVC{name}"
        self.LVP = f"LVP{name}"
        self.LdsBlockSizePerPad = f"LdsBlockSizePerPad{name}"
        self.LdsNumElementsAligned = f"LdsNumElementsAligned{name}"
        self.LdsOffset = f"LdsOffset{name}"
        self.LdsPad = f"LdsPad{name}"
        self.LocalReadVectorWidth = f"LocalReadVectorWidth{name}"
        self.LocalWriteUseSgpr = f"LocalWriteUseSgpr{name}"
        self.MIInputPerThread = f"MIInputPerThread{name}"
        self.MIWaveTile = f"MIWaveTile{name}"
        self.MacroTile = f"MacroTile{name}"
        self.NonDTLTailLoop = f"NonDTLTailLoop{name}"
        self.NumLoads = f"NumLoads{name}"
        self.NumLoadsCoalesced = f"NumLoadsCoalesced{name}"
        self.NumLoadsPerpendicular = f"NumLoadsPerpendicular{name}"
        self.NumTotalPackedLoads = f"NumTotalPackedLoads{name}"
        self.SubGroup = f"SubGroup{name}"
        self.ThreadTile = f"ThreadTile{name}"
        self.UnrollMajorLDS = f"UnrollMajorLDS{name}"
        self.UseGeneralizedNLCOne = f"UseGeneralizedNLCOne{name}"
        self.VectorWidth = f"VectorWidth{name}"
        self.WaveSeparateGlobalRead = f"WaveSeparateGlobalRead{name}"
        self.ABTilePair = f"_ABTilePair{name}"
        self.DepthU = f"_DepthU{name}"
        self.TDMIterateMode = f"_TDMIterateMode{name}"
        self.enableGLTr = f"enableGLTr{name}"
        self.enableLDSTr = f"enableLDSTr{name}"
        self.enableTDM = f"enableTDM{name}"
        self.ldsNumBytes = f"ldsNumBytes{name}"
        self.reorderGRInstForDTV = f"reorderGRInstForDTV{name}"
        self.tailLoopOpt = f"tailLoopOpt{name}"
        self.AssertFreeElementMultiple = f"AssertFree{side}ElementMultiple"
        self.inputVWWasAuto = f"_inputVW{name}_was_auto"
        self.MatrixInstSize = ("MatrixInstM", "MatrixInstN")[side]
        self.MatrixInstBlocks = ("MatrixInstBM", "MatrixInstBN")[side]
        # Working keys.
        self.AutoGlobalRead = f"~AutoGlobalRead{name}"  # present if the width was left to the derivation
        self.AutoPadBlock = f"~AutoPadBlock{name}"
        self.BankShift = f"~BankShift{name}"
        self.LoadExtents = f"~LoadExtents{name}"


@cache
def _keys(name: str, side: int) -> dict[str, str]:
    # Interned, so that a look-up in the state compares addresses and not text.
    return {attribute: intern(key) for attribute, key in vars(_Keys(name, side)).items()}


class Operand(_Keys):
    """A, B, the MX scales of either (MXSA, MXSB), or the sparse metadata."""

    def __init__(
        self,
        name: str,
        side: int,
        *,
        tlu: bool,
        data_type: DataType,
        mac_type: DataType,
        mx_block: int = 0,
        swizzled: bool = False,
        sparse: bool = False,
        scales: "Operand | None" = None,
    ) -> None:
        vars(self).update(_keys(name, side))
        self.name = name
        self.is_matrix = name in ("A", "B")
        self.side = side  # 0 along M, 1 along N: the index into MIWaveTile and MIWaveGroup
        self.tlu = tlu  # M or N, not K, is contiguous in global memory
        self.data_type = data_type  # as stored in global memory
        self.mac_type = mac_type  # as multiplied
        self.mx_block = mx_block
        self.swizzled = swizzled
        self.sparse = sparse
        self.scales = scales  # set when mx_block is

    def absent_scales(self) -> "Operand":
        """A stand-in for the scales of an operand that has none, for the keys that a build reads regardless."""
        return Operand(f"MXS{self.name}", self.side, tlu=self.tlu, data_type=self.data_type, mac_type=self.mac_type)
