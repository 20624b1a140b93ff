"""Whether a generated kernel is sure to need more vector registers than a thread has."""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from ..derive import Deriver
from ..derive.registers import Budget, register_budget
from ..findings import either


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
