"""Whether LDS addresses stay right under padding.

A write's address is a thread's register plus an instruction's offset. The kernel pads the two apart, which is right
only if adding them never carries into the next block.
"""

from functools import lru_cache
from typing import Final, NamedTuple

from ...schema.gpus import Gpu
from ..model import Number, Problem, Reject, State, Tensor
from ..tiles.limits import refuse_floats
from .sizes import lds_type

# More writes than this for one thread, or threads for one row, mean a tile far beyond any LDS.
_MOST_SIMULATED: Final = 1 << 16

PAD_BLOCK_NEEDS_MATRIX_INSTRUCTION: Final = Reject(
    "pad-block-needs-matrix-instruction",
    rule="LdsBlockSizePerPadA/B can be used only in a matrix kernel.",
    message="LdsBlockSizePerPad@ is {LdsBlockSizePerPad@} in a kernel without matrix instructions",
    help="set LdsBlockSizePerPad@ to 0",
    keys=["LdsBlockSizePerPad@", "EnableMatrixInstruction"],
)
PAD_BLOCK_SPLITS_ROW: Final = Reject(
    "pad-block-splits-row",
    rule="For an operand that is K-major in LDS, LdsBlockSizePerPadA/B must be a multiple of the bytes in a row of "
    "DepthU elements.",
    message="the pad block of @ is {LdsBlockSizePerPad@} bytes, which is not whole rows of {row} bytes at DepthU "
    "{DepthU}",
    help="make LdsBlockSizePerPad@ a multiple of {row}, or 0",
    keys=["LdsBlockSizePerPad@", "DepthU", "MacDataType@", "TransposeLDS", "GlobalReadVectorWidth@"],
)
PAD_BLOCK_OUT_OF_STEP: Final = Reject(
    "pad-block-out-of-step",
    rule="For an operand that is K-major in LDS, the rows in LdsBlockSizePerPadA/B must be a multiple or a divisor of "
    "LSPA/B, the rows that the threads load at once.",
    message="a pad block of @ holds {rows} rows and a round of loads {LSP@}, and neither divides the other",
    help="change LdsBlockSizePerPad@",
    keys=[
        "LdsBlockSizePerPad@",
        "DepthU",
        "GlobalReadVectorWidth@",
        "NumLoadsCoalesced@",
        "MacroTile#",
        "NumThreads",
        "TransposeLDS",
    ],
)


def blocks_hold_whole_rows(s: State, p: Problem, gpu: Gpu) -> None:
    """A K-major pad block is whole rows, and it divides or is divided by the rows of one round of loads."""
    matrix = s.EnableMatrixInstruction
    for x in s.ab:
        block = x.LdsBlockSizePerPad
        if not block:
            continue
        if not matrix:
            raise PAD_BLOCK_NEEDS_MATRIX_INSTRUCTION(x)
        if x.UnrollMajorLDS and not x.UseGeneralizedNLCOne:
            row = int(x.DepthU * lds_type(s, x).bytes)
            if block % row:
                raise PAD_BLOCK_SPLITS_ROW(x, row=row)
            rows, loaded = block // (x.DepthU * x.mac_type.bytes), x.LSP
            if rows % loaded and loaded % rows:
                raise PAD_BLOCK_OUT_OF_STEP(x, rows=int(rows))


class Writes(NamedTuple):
    """How a workgroup writes one operand into LDS. Sizes are in elements."""

    element_bytes: float
    transposed: bool  # a loaded vector is spread over `width` rows
    row: int  # of LDS, without padding
    width: int
    row_threads: int  # LVC
    loads_along: int
    step_along: int  # LSC
    loads_across: int
    step_across: int  # LSP
    threads: int
    wave: int
    wave_separate: int

    def addresses(self) -> set[int]:
        """Where the threads that matter begin: those of the first loaded row or, if transposed, column."""
        if not self.transposed:
            count = min(self.row_threads, self.wave if self.wave_separate else _MOST_SIMULATED)
            return {thread * self.width for thread in range(count)}
        spread = self.loads_across * self.threads // self.wave if self.wave_separate == 2 else 1
        found = set()
        for n in range(min(max(self.threads // self.row_threads, 1), _MOST_SIMULATED)):
            thread = n * self.row_threads
            across, along = divmod(thread % self.wave if self.wave_separate else thread, self.row_threads)
            found.add(along * self.width * self.row + across * spread)
        return found

    def offsets(self) -> set[int]:
        """Where each of a thread's writes goes, from its address."""
        along, across = (self.row, 1) if self.transposed else (1, self.row)
        width = self.width if self.transposed else 1
        offsets: list[int] = []
        for j in range(self.loads_across):
            for i in range(self.loads_along):
                start = i * self.step_along * along + j * self.step_across * across
                offsets += [start + element * along for element in range(min(width, _MOST_SIMULATED))]
                if len(offsets) >= _MOST_SIMULATED:
                    return set(offsets)
        return set(offsets)


def _check_countable(s: State, x: Tensor) -> None:
    """A build counts through a thread's loads, which it cannot do once a float has gone into their number."""
    tile = (s.MIWaveTile[x.side], s.instruction_size(x), s.instruction_blocks(x), s.DepthU)
    threads = (s.MIWaveGroup[0], s.MIWaveGroup[1], s.WorkGroup[2], s.WavefrontSize)
    refuse_floats(*tile, *threads, x.GlobalReadVectorWidth, x.NumLoadsCoalesced)


def _writes_apart(s: State, x: Tensor, transposed: bool) -> bool:
    if s.has_floats and not s.TDMInst:
        _check_countable(s, x)
    row = x.DepthU if x.UnrollMajorLDS else x.MacroTile
    loads = x.GlobalReadVectorWidth, x.LVC, x.NumLoadsCoalesced, x.LSC, x.NumLoadsPerpendicular, x.LSP
    wave_separate = 2 if x.WaveSeparateGlobalRead == 2 else 1 if x.WaveSeparateGlobalRead else 0
    sizes = (x.LdsBlockSizePerPad, row, *loads, s.NumThreads, s.WavefrontSize, wave_separate)
    return _pads_apart(x.mac_type.bytes, transposed, sizes)


@lru_cache(maxsize=8192)
def _pads_apart(element_bytes: float, transposed: bool, sizes: tuple[Number, ...]) -> bool:
    """Whether no address and offset carry into the next block when added."""
    block, *pattern = map(int, sizes)
    writes = Writes(element_bytes, transposed, *pattern)
    addresses, offsets = (
        [abs(element * writes.element_bytes % block) for element in elements]
        for elements in (writes.addresses(), writes.offsets())
    )
    return not addresses or not offsets or max(addresses) + max(offsets) < abs(block)


LDS_WRITE_UNDER_BYTE: Final = Reject(
    "lds-write-under-byte",
    rule="An operand with LdsPadA/B and LdsBlockSizePerPadA/B must be written to LDS at least one byte at a time.",
    message="@ would be written to LDS one element of {MacDataType@} at a time, which is less than a byte",
    help="set TransposeLDS to 1 and load at least two elements at once",
    keys=["TransposeLDS", "GlobalReadVectorWidth@", "MacDataType@", "LdsPad@"],
)
PAD_BLOCK_MISPLACES_WRITES: Final = Reject(
    "pad-block-misplaces-writes",
    rule="LdsBlockSizePerPadA/B must be such that adding an LDS write's offset to its base address never crosses an "
    "extra pad, since the two are padded separately.",
    message="with a pad every {LdsBlockSizePerPad@} bytes, some LDS writes of @ would miss a pad and land in the "
    "wrong place",
    help="set LdsBlockSizePerPad@ to -1 or 0, or to whole rows of the tile",
    keys=["LdsBlockSizePerPad@", "LdsPad@", "GlobalReadVectorWidth@", "NumLoadsCoalesced@", "DepthU", "MacroTile#"],
)


def padded_write_addresses(s: State, p: Problem, gpu: Gpu) -> None:
    """A block under which writes would go astray is rejected if written, and dropped if automatic."""
    if s.CustomKernelName:
        return
    for x in s.ab:
        block = x.LdsBlockSizePerPad
        if not block or not x.LdsPad:
            continue
        transposed = x.tlu == x.UnrollMajorLDS
        if (1 if transposed else x.GlobalReadVectorWidth) * x.mac_type.bytes < 1:
            raise LDS_WRITE_UNDER_BYTE(x)
        if x.UseGeneralizedNLCOne or _writes_apart(s, x, transposed):
            continue
        if not x.auto_pad_block:
            raise PAD_BLOCK_MISPLACES_WRITES(x)
        x.LdsBlockSizePerPad = 0
