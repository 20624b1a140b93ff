"""Whether a generated kernel fits into the vector registers of a thread."""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from ..derive import Deriver
from ..derive.registers import Budget, register_budget
from ..findings import ERROR, WARNING, Defect, either
from .checked_file import Alike, CheckedFile
from .registry import rule


class Overflow(NamedTuple):
    """The generator needs at least `needed` registers, and a thread has `limit`."""

    needed: int
    limit: int
    message: str
    help: str
    keys: tuple[str, ...]  # the keys to change, the likeliest first
    is_certain: bool


def overflow(state: Mapping[str, Any], deriver: Deriver) -> Overflow | None:
    """For the state of an accepted, generated kernel. None means only that the lower bound is within the limit."""
    budget = register_budget(state, deriver)
    if budget is None or not budget.overflows or deriver.gpu is None:
        return None
    where = f"on {deriver.gpu.name}"
    if budget.sharing_threads:
        where += f" in a workgroup of {budget.sharing_threads} threads"
    terms = " + ".join(f"{count} ({use})" for use, count in budget.uses.items() if count)
    needs = "needs" if budget.surely_overflows else "seems to need"
    message = f"a thread {needs} at least {budget.needed} vector registers and has {budget.limit} {where}: {terms}"
    remedies = dict(_remedies(budget, state, has_accumulation_registers=deriver.gpu.caps["HasMFMA"]))
    help = either(list(remedies.values()))
    return Overflow(budget.needed, budget.limit, message, help, tuple(remedies), budget.surely_overflows)


def _remedies(
    budget: Budget, state: Mapping[str, Any], *, has_accumulation_registers: bool
) -> Iterator[tuple[str, str]]:
    """Keys, each with what to do about it."""
    is_matrix = state["EnableMatrixInstruction"]
    tile, group = ("MIWaveTile", "MIWaveGroup") if is_matrix else ("ThreadTile", "WorkGroup")
    yield tile, f"make {tile} smaller"
    if budget.sharing_threads:
        yield group, f"use fewer threads in {group}"
    elif is_matrix and has_accumulation_registers and not budget.apart:
        yield "MIArchVgpr", "turn MIArchVgpr off"
    if budget.operands is not None and budget.accumulators < budget.limit:
        yield "DepthU", "lower DepthU"
        if is_matrix and state["ClusterLocalRead"]:
            yield "ClusterLocalRead", "turn ClusterLocalRead off"
        elif state["PrefetchLocalRead"]:
            yield "PrefetchLocalRead", "lower PrefetchLocalRead"


@rule("register-overflow", ERROR)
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
