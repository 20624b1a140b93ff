"""Whether a generated kernel fits into the vector registers of a thread."""

from collections.abc import Iterator

from ...analysis.checked_file import Alike, CheckedFile
from ...analysis.registers import overflow
from ...findings import ERROR, WARNING, Defect
from ..registry import rule


@rule("register-overflow", ERROR, follows=["workgroup-size", "wavefront-size"])
def register_overflow(file: CheckedFile) -> Iterator[Defect]:
    """A kernel needs more vector registers than a thread has.

    The derivation accepts the solution, but no kernel can be generated from it, so the build fails much
    later. yamlcheck counts only the registers that a kernel is sure to need: its accumulators, the buffers
    of A and B, their packing, the staged global loads and the addresses. A kernel that passes this rule can
    still overflow. `yamlcheck derive` shows the count for any solution.

    For some kernels, no real build has confirmed the count for A and B: those for gfx10 and gfx1250, those with
    MX scales, complex types, emulated xf32 or transposing LDS reads, and those without a matrix instruction.
    They get a warning, unless the accumulators alone pass the limit.

    Bad:  MIWaveTile: [16, 8]
    Good: MIWaveTile: [2, 2]
    """
    for position, state in file.generated:
        if found := overflow(state, file.deriver):
            key, *others = found.keys
            solution = Alike(file, (position,))
            verdict = "no kernel can be generated" if found.is_certain else "the kernel may fail to build"
            yield solution.defect(
                key,
                f"{verdict}: {found.message}",
                found.help,
                severity=ERROR if found.is_certain else WARNING,
                related=solution.related(*others),
                subject=f"{found.needed} of {found.limit}",
                follows=file.blamed_by(position, None, ("workgroup-size", "wavefront-size")),
            )
