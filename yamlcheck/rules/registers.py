"""Whether a generated kernel fits into the vector registers of a thread."""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from ..derive import Deriver
from ..findings import ERROR, Defect
from .checked_file import Alike, CheckedFile
from .registry import rule

_ORDINARY = 256
_ORDINARY_GFX1250 = 1024
_ACCUMULATION = 256
_OF_A_UNIFIED_CU = 4 * 512 * 64  # four SIMDs, each with 512 registers of 64 lanes
_FEWEST = _OF_A_UNIFIED_CU // 1024  # what a thread of the largest workgroup gets


class Overflow(NamedTuple):
    """The generator needs at least `needed` registers, and a thread has `limit`."""

    needed: int
    limit: int
    message: str
    keys: tuple[str, ...]  # the keys to change, the likeliest first


def overflow(state: Mapping[str, Any], deriver: Deriver) -> Overflow | None:
    """For the state of an accepted, generated kernel. None means only that no overflow is certain."""
    problem, gpu = deriver.problem, deriver.gpu
    if problem is None or gpu is None:
        return None
    accumulators = int(state["ThreadTile0"] * state["ThreadTile1"] * problem.compute_type.registers)
    if accumulators < _FEWEST:
        return None
    matrix, threads = state["EnableMatrixInstruction"], state["NumThreads"]
    keys: tuple[str, ...] = ("MIWaveTile",) if matrix else ("ThreadTile",)
    limit, where = _ORDINARY_GFX1250 if gpu.isa[:2] == (12, 5) else _ORDINARY, f"on {gpu.name}"
    if matrix and gpu.caps["HasMFMA"]:
        if state["MIArchVgpr"] and not state.get("UseSubtileImpl"):
            keys, where = (*keys, "MIArchVgpr"), f"{where} with MIArchVgpr"
        else:
            limit += _ACCUMULATION
    if gpu.caps["HasAccCD"] and threads * limit > _OF_A_UNIFIED_CU:
        limit, where = _OF_A_UNIFIED_CU // threads, f"on {gpu.name} in a workgroup of {threads} threads"
        keys = (keys[0], "MIWaveGroup" if matrix else "WorkGroup")
    if accumulators < limit:
        return None
    message = f"the accumulators alone take {accumulators} registers, and a thread has {limit} in all {where}"
    return Overflow(accumulators + 1, limit, message, keys)  # every kernel keeps its thread's number in one more


@rule("register-overflow", ERROR)
def register_overflow(file: CheckedFile) -> Iterator[Defect]:
    """A kernel needs more vector registers than a thread has.

    The derivation accepts the solution, but no kernel can be generated from it, so the build fails much
    later. yamlcheck counts only the registers that a kernel is sure to need, which are its accumulators. A
    kernel that passes this rule can still overflow.

    Bad:  MIWaveTile: [16, 8]
    Good: MIWaveTile: [2, 2]
    """
    for position, state in file.generated:
        if found := overflow(state, file.deriver):
            key, *others = found.keys
            solution = Alike(file, (position,))
            yield solution.defect(
                key,
                f"no kernel can be generated: {found.message}",
                f"make {key} smaller",
                related=solution.related(*others),
                subject=f"{found.needed} of {found.limit}",
                follows=file.blamed_by(position, None, ("workgroup-size", "wavefront-size")),
            )
