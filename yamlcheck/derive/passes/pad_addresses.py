"""Whether LDS addresses stay right under padding.

A write's address is a thread's register plus an instruction's offset. The kernel pads the two apart, which is right
only if adding them never carries into the next block.
"""

from functools import lru_cache
from itertools import islice
from typing import NamedTuple

from ...schema.gpus import Gpu
from ..problem import Problem
from ..state import Rejected, State
from .lds_sizes import lds_type

# More writes than this for one thread, or threads for one row, mean a tile far beyond any LDS.
_MOST_SIMULATED = 1 << 16


def blocks_hold_whole_rows(s: State, p: Problem, gpu: Gpu) -> None:
    """A K-major pad block is whole rows, and it divides or is divided by the rows of one round of loads."""
    matrix = s["EnableMatrixInstruction"]
    for x in p.ab:
        block = s[x.LdsBlockSizePerPad]
        if not block:
            continue
        if not matrix:
            raise Rejected("pad-block-needs-matrix-instruction", x)
        if s[x.UnrollMajorLDS] and not s[x.UseGeneralizedNLCOne]:
            row = int(s[x.DepthU] * lds_type(s, x).bytes)
            if block % row:
                raise Rejected("pad-block-splits-row", x, row=row)
            rows, loaded = block // (s[x.DepthU] * x.mac_type.bytes), s[x.LSP]
            if rows % loaded and loaded % rows:
                raise Rejected("pad-block-out-of-step", x, rows=int(rows))


class Writes(NamedTuple):
    """How a workgroup writes one operand into LDS. Sizes are in elements."""

    element_bytes: float
    row: int  # of LDS, without padding
    transposed: bool  # a loaded vector is spread over `width` rows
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
        offsets = (
            (i * self.step_along + element) * along + j * self.step_across * across
            for j in range(self.loads_across)
            for i in range(self.loads_along)
            for element in range(self.width if self.transposed else 1)
        )
        return set(islice(offsets, _MOST_SIMULATED))


@lru_cache(maxsize=8192, typed=True)
def pads_apart(block: int, *pattern: float) -> bool:
    """Whether no address and offset of `Writes(*pattern)` carry into the next block when added."""
    writes = Writes._make(pattern)
    addresses, offsets = (
        [abs(element * writes.element_bytes % block) for element in elements]
        for elements in (writes.addresses(), writes.offsets())
    )
    return not addresses or not offsets or max(addresses) + max(offsets) < abs(block)


def padded_write_addresses(s: State, p: Problem, gpu: Gpu) -> None:
    """A block under which writes would go astray is rejected if written, and dropped if automatic."""
    if s["CustomKernelName"]:
        return
    for x in p.ab:
        block = s[x.LdsBlockSizePerPad]
        if not block or not s[x.LdsPad]:
            continue
        k_major, width = s[x.UnrollMajorLDS], s[x.GlobalReadVectorWidth]
        transposed = x.tlu == k_major
        if (1 if transposed else width) * x.mac_type.bytes < 1:
            raise Rejected("lds-write-under-byte", x)
        if s[x.UseGeneralizedNLCOne] or pads_apart(
            block,
            x.mac_type.bytes,
            s[x.DepthU if k_major else x.MacroTile],
            transposed,
            width,
            s[x.LVC],
            s[x.NumLoadsCoalesced],
            s[x.LSC],
            s[x.NumLoadsPerpendicular],
            s[x.LSP],
            s["NumThreads"],
            s["WavefrontSize"],
            s[x.WaveSeparateGlobalRead],
        ):
            continue
        if not s[x.AutoPadBlock]:
            raise Rejected("pad-block-misplaces-writes", x)
        s[x.LdsBlockSizePerPad] = 0
