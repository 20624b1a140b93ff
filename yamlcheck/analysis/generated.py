"""The kernels that a file's solutions give, and what it means when one cannot be built."""

import hashlib
import re
from collections.abc import Mapping
from typing import Any, NamedTuple

from ..engine.generation import Built, Generation
from .checked_file import CheckedFile
from .checkout_judge import frame_of, packed

_LABELS = ("SolutionIndex", "SolutionNameMin", "KernelNameMin", "BaseName", "SolutionUID", "CUCount", "DeviceNames")
# A kernel that has one of these abilities takes the keys as arguments, so their values are not in its code.
_ARGUMENTS = {
    "SupportCustomWGM": ("WorkGroupMapping", "WorkGroupMappingXCC", "WorkGroupMappingXCCGroup"),
    "SupportCustomStaggerU": ("StaggerU", "StaggerUMapping", "StaggerUStride", "_staggerStrideShift"),
}
_SMALLER = "make the tile or DepthU smaller, or prefetch less"
# By the generator's number for it.
_SHORTAGES = {
    1: ("the kernel needs {vgprs} vector registers, and a thread has {most_vgprs}", _SMALLER),
    2: (
        "the kernel needs {sgprs} scalar registers, and a wave has {most_sgprs}",
        "turn off UseSgprForGRO, or load less",
    ),
    3: ("too few vector registers are left to store two half-precision results at once", _SMALLER),
    4: ("with {vgprs} vector registers for each thread, the workgroup does not fit a compute unit", "use fewer waves"),
    5: (
        "the main loop would write to LDS that it still has to read",
        "set 1LDSBuffer to 0, or raise PrefetchLocalRead",
    ),
    6: (
        "ScheduleIterAlg 2 needs an occupancy of 2, which {vgprs} vector registers and {lds} bytes of LDS do not allow",
        "choose another ScheduleIterAlg, or make the tile smaller",
    ),
}


class Fault(NamedTuple):
    message: str
    help: str
    cause: str  # equal for the kernels that one mistake spoils


def kernel_key(file: CheckedFile, position: int) -> str:
    """Equal for solutions that give the same kernel. Empty for one that gives none."""
    derived, solution = file.derived[position], file.logic.solutions[position]
    if derived.outcome != "accepted" and not (derived.hand_written and derived.failure and derived.failure.silenced):
        return ""
    state = dict(derived.state)
    support = state.get("InternalSupportParams")
    abilities = [ability for ability in _ARGUMENTS if isinstance(support, Mapping) and support.get(ability)]
    for key in (*_LABELS, *(key for ability in abilities for key in _ARGUMENTS[ability])):
        state.pop(key, None)
    source = file.kernels.digest(file.kernel_names[position]) if file.kernels and derived.hand_written else ""
    problem = file.logic.problem_type, solution.get("ProblemType")
    return hashlib.sha256(packed((sorted(state.items(), key=str), problem, file.logic.target, source))).hexdigest()[:32]


def build(generation: Generation, file: CheckedFile, position: int, key: str, *, wants_text: bool = False) -> Built:
    return generation.build(key, frame_of(file.logic), packed(file.logic.solutions[position]), wants_text=wants_text)


def fault_of(built: Built) -> Fault | None:
    if built.stage == "assembler":
        what = f"`{built.instruction}`" if built.instruction else "the kernel"
        help = "`yamlcheck derive --generate --assembly FILE` writes out the kernel"
        return Fault(f"the assembler refuses {what}: {built.message}", help, f"{what.split()[0]} {built.message}")
    if counted := re.search(r"total ([vs])gpr: (\d+) not in \[0, (\d+)\]", built.message):  # an early check of its own
        kind, needed, most = counted[1], int(counted[2]), int(counted[3])
        counts: dict[str, Any] = {f"{kind}gprs": needed, f"most_{kind}gprs": most}
        built = built._replace(refusal=1 + (kind == "s"), **counts)
    if built.stage and built.refusal in _SHORTAGES:
        shortage, help = _SHORTAGES[built.refusal]
        message = f"the generator gives up: {shortage.format_map(built._asdict())}"
        return Fault(message, help, message)
    if built.stage:
        place = f" at {built.file}:{built.line}" if built.file else ""
        if_slow = "" if place else "; if it is only slow, raise --engine-timeout"
        help = f"change the solution, or mend the generator there{if_slow}"
        return Fault(f"the generator fails{place}: {built.message}", help, place or built.message)
    return None


def resources(built: Built) -> dict[str, Any]:
    """For `derive --generate`."""
    counts = {name: getattr(built, name) for name in ("vgprs", "agprs", "sgprs", "lds", "occupancy")}
    fault = fault_of(built)
    outcome = {"outcome": built.stage or "built", "message": fault and fault.message}
    return outcome | {name: None if count < 0 else count for name, count in counts.items()}
