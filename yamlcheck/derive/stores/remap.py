"""StoreRemapVectorWidth: results take a trip through LDS, so that each wave stores whole columns."""

from typing import Final

from ...schema.gpus import Gpu
from ..model import Number, Problem, Reject, State, is_power_of_two, overrides
from ..work.split_u import splits_k

_AUTOMATIC_READ_BYTES: Final = 8  # ds_read_b64 has no bank conflicts here
_STORE_REGISTERS: Final = 4


def _staged_elements(s: State, width: Number) -> int:
    """One instruction's columns for each wave along N, padded."""
    column = s.MacroTile0 + max(width, s.MIOutputVectorWidth)
    return column * s.MatrixInstN * s.MIWaveGroup[1]


def _has_column_blocks(s: State) -> bool:
    return bool(s.MatrixInstBN > 1 and s.MatrixInstN == 4)


def _sums_in_place(s: State) -> bool:
    return splits_k(s) and s._GlobalAccumulation != "MultipleBuffer"


AUTOMATIC_REMAP_IMPOSSIBLE: Final = Reject(
    "automatic-remap-impossible",
    rule="Without SourceSwap, StoreRemapVectorWidth -1 needs a kernel that can remap its stores, which takes, among "
    "other things, a MacroTile0 that is a power of two and room in MaxLDS.",
    message="StoreRemapVectorWidth is -1, but this kernel cannot remap its {MacroTile0} x {MacroTile1} results",
    help="set StoreRemapVectorWidth to 0",
    keys=["StoreRemapVectorWidth", "SourceSwap", "MacroTile0", "GlobalSplitU", "GlobalSplitUAlgorithm", "MaxLDS"],
)
AUTOMATIC_REMAP_VECTOR_WIDTH: Final = Reject(
    "automatic-remap-vector-width",
    rule="Without SourceSwap, StoreRemapVectorWidth -1 needs VectorWidthA 1.",
    message="StoreRemapVectorWidth is -1 with VectorWidthA {VectorWidthA}",
    help="set StoreRemapVectorWidth to 0, or VectorWidthA to 1",
    keys=["StoreRemapVectorWidth", "VectorWidthA", "SourceSwap"],
)


overrides("StoreRemapVectorWidth", "MacroTile0")


def automatic_remap(s: State, p: Problem, gpu: Gpu) -> None:
    """-1 remaps where that is possible. Without SourceSwap, a build keeps such a solution only if it does remap."""
    if s.StoreRemapVectorWidth != -1:
        return
    width = max(_AUTOMATIC_READ_BYTES // int(p.dest_type.bytes), s.MacroTile0 // s.WavefrontSize)
    if s.EnableMatrixInstruction and (
        s.SourceSwap
        or not is_power_of_two(s.MacroTile0)
        or _staged_elements(s, width) * max(p.dest_type.bytes, p.compute_type.bytes) > s.MaxLDS
        or _sums_in_place(s)
        or _has_column_blocks(s)
    ):
        width = 0
    if not s.SourceSwap:
        if not width:
            raise AUTOMATIC_REMAP_IMPOSSIBLE()
        if s.a.VectorWidth > 1:
            raise AUTOMATIC_REMAP_VECTOR_WIDTH()
    s.StoreRemapVectorWidth = width


REMAP_SOURCE_SWAP: Final = Reject(
    "remap-source-swap",
    rule="StoreRemapVectorWidth cannot be used with SourceSwap.",
    message="StoreRemapVectorWidth is {StoreRemapVectorWidth} with SourceSwap on",
    help="set StoreRemapVectorWidth to 0, or clear SourceSwap",
    keys=["StoreRemapVectorWidth", "SourceSwap"],
)
REMAP_VECTOR_WIDTH: Final = Reject(
    "remap-vector-width",
    rule="StoreRemapVectorWidth needs VectorWidthA and VectorWidthB to be 1.",
    message="StoreRemapVectorWidth is {StoreRemapVectorWidth} with VectorWidth@ {VectorWidth@}",
    help="set StoreRemapVectorWidth to 0, or both vector widths to 1",
    keys=["StoreRemapVectorWidth", "VectorWidth@"],
)


def remap_takes_plain_results(s: State, p: Problem, gpu: Gpu) -> None:
    """The remap expects the accumulators as an unswapped instruction leaves them, without vectors."""
    if s.StoreRemapVectorWidth:
        if s.SourceSwap:
            raise REMAP_SOURCE_SWAP()
        for x in s.ab:
            if x.VectorWidth > 1:
                raise REMAP_VECTOR_WIDTH(x)


REMAP_NEEDS_MATRIX_INSTRUCTION: Final = Reject(
    "remap-needs-matrix-instruction",
    rule="StoreRemapVectorWidth can be used only in a matrix kernel.",
    message="StoreRemapVectorWidth comes to {StoreRemapVectorWidth} in a kernel without matrix instructions",
    help="set StoreRemapVectorWidth to 0",
    keys=["StoreRemapVectorWidth", "EnableMatrixInstruction"],
)
REMAP_GLOBAL_SPLIT: Final = Reject(
    "remap-global-split",
    rule="StoreRemapVectorWidth needs GlobalSplitUAlgorithm MultipleBuffer if GlobalSplitU splits K, and cannot be "
    "used with a SingleBuffer workspace.",
    message="StoreRemapVectorWidth is {StoreRemapVectorWidth} with GlobalSplitU {GlobalSplitU} and "
    "{GlobalSplitUAlgorithm}",
    help="set GlobalSplitUAlgorithm to MultipleBuffer, or StoreRemapVectorWidth to 0",
    keys=["StoreRemapVectorWidth", "GlobalSplitUAlgorithm", "GlobalSplitU"],
)
REMAP_INSTRUCTION_BLOCKS: Final = Reject(
    "remap-instruction-blocks",
    rule="StoreRemapVectorWidth cannot be used with a 4x4 MatrixInstruction that has several blocks along N.",
    message="StoreRemapVectorWidth is {StoreRemapVectorWidth} with a 4 x 4 instruction of {MatrixInstBN} blocks "
    "along N",
    help="set StoreRemapVectorWidth to 0",
    keys=["StoreRemapVectorWidth", "MIBlock"],
)
REMAP_TILE_NOT_POWER_OF_TWO: Final = Reject(
    "remap-tile-not-power-of-two",
    rule="StoreRemapVectorWidth needs a MacroTile0 that is a power of two.",
    message="StoreRemapVectorWidth is {StoreRemapVectorWidth}, but MacroTile0 {MacroTile0} is no power of two",
    help="set StoreRemapVectorWidth to 0",
    keys=["StoreRemapVectorWidth", "MacroTile0"],
)


def remap_kernel_kind(s: State, p: Problem, gpu: Gpu) -> None:
    """The remap is for matrix kernels that store plainly, with columns whose length is a power of two."""
    if not s.StoreRemapVectorWidth:
        return
    if not s.EnableMatrixInstruction:
        raise REMAP_NEEDS_MATRIX_INSTRUCTION()
    if _sums_in_place(s) or (s.GlobalSplitU == 1 and s._GlobalAccumulation == "SingleBuffer"):
        raise REMAP_GLOBAL_SPLIT()
    if _has_column_blocks(s):
        raise REMAP_INSTRUCTION_BLOCKS()
    if not is_power_of_two(s.MacroTile0):
        raise REMAP_TILE_NOT_POWER_OF_TWO()


REMAP_UNDER_REGISTER: Final = Reject(
    "remap-under-register",
    rule="Unless it is 0, StoreRemapVectorWidth must come to at least 4 bytes of DestDataType.",
    message="StoreRemapVectorWidth comes to {StoreRemapVectorWidth}, and a register holds {needed} of {DestDataType}",
    help="raise StoreRemapVectorWidth to {needed}, or set it to 0",
    keys=["StoreRemapVectorWidth", "DestDataType", "ComputeDataType"],
)
REMAP_UNDER_COLUMN: Final = Reject(
    "remap-under-column",
    rule="Unless it is 0, StoreRemapVectorWidth times WavefrontSize must be at least MacroTile0.",
    message="a wave stores {WavefrontSize} x {StoreRemapVectorWidth} = {stored} results at once, less than a "
    "column of {MacroTile0}",
    help="raise StoreRemapVectorWidth as far as four registers allow, or set it to 0",
    keys=["StoreRemapVectorWidth", "MacroTile0", "WavefrontSize"],
)
REMAP_OVER_STAGED: Final = Reject(
    "remap-over-staged",
    rule="StoreRemapVectorWidth times WavefrontSize may not exceed what a wave puts in LDS, which is MacroTile0 times "
    "MatrixInstN divided by MIWaveGroup[0].",
    message="a wave stores {WavefrontSize} x {StoreRemapVectorWidth} = {stored} results at once, but has staged "
    "only {staged}",
    help="lower StoreRemapVectorWidth",
    keys=["StoreRemapVectorWidth", "MacroTile0", "MIWaveGroup", "MatrixInstN", "WavefrontSize"],
)


def remap_width(s: State, p: Problem, gpu: Gpu) -> None:
    """A lane stores one to four registers; a wave's store covers a column, and no more than the wave has staged."""
    width = s.StoreRemapVectorWidth
    if not width:
        return
    widest = int(_STORE_REGISTERS / max(p.dest_type.registers, p.compute_type.registers))
    while width > widest:
        width //= 2
    s.StoreRemapVectorWidth = width
    narrowest = max(int(1 / p.dest_type.registers), 1)
    if width < narrowest:
        raise REMAP_UNDER_REGISTER(needed=narrowest)
    stored = width * s.WavefrontSize
    if stored < s.MacroTile0:
        raise REMAP_UNDER_COLUMN(stored=stored)
    staged = s.MacroTile0 * s.MatrixInstN // s.MIWaveGroup[0]
    if staged < stored:
        raise REMAP_OVER_STAGED(stored=stored, staged=staged)


REMAP_OUTGROWS_SINGLE_BUFFER: Final = Reject(
    "remap-outgrows-single-buffer",
    rule="In an int8 kernel with 1LDSBuffer and ScheduleIterAlg 3, StoreRemapVectorWidth may not need more LDS than "
    "the main loop.",
    message="the store remap takes {size} bytes of LDS and the main loop {loop}, so 1LDSBuffer saves nothing",
    help="set 1LDSBuffer to 0",
    keys=["1LDSBuffer", "StoreRemapVectorWidth", "DataType", "ScheduleIterAlg"],
)


def remap_lds(s: State, p: Problem, gpu: Gpu) -> None:
    """The staged results reuse the tiles' LDS, and the epilogue's vectors come after them."""
    if not s.StoreRemapVectorWidth:
        s.LdsOffsetBias = s.LdsOffsetBiasNonGSU = s.LdsOffsetBiasGSU = 0
        return
    elements = _staged_elements(s, s.StoreRemapVectorWidth)
    s.LdsOffsetBiasNonGSU = final = int(elements * max(p.dest_type.bytes, p.data_type.bytes))
    s.LdsOffsetBiasGSU = partial = int(elements * p.compute_type.bytes)
    s.LdsOffsetBias = size = max(final, partial)
    if size > s.lds_bytes:
        if p.data_type.is_int8 and s.OneLDSBuffer and s._ScheduleIterAlg == 3:
            raise REMAP_OUTGROWS_SINGLE_BUFFER(size=size, loop=s.lds_bytes)
        s.lds_bytes = size
