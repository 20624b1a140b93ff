"""What a build demands of a hand-written kernel's `custom.config`."""

from collections.abc import Mapping
from typing import Any

from ..derive import Deriver
from ..findings import shown
from ..schema.parameters import among
from ..schema.revisions import Revision
from ..schema.tables import table
from .entries import expected_instead, unloadable_parts
from .matrix_units import instruction_keys, is_instruction

_NOT_PARAMETERS = ("ProblemType", "InternalSupportParams", "KernelLanguage", "CustomKernelName", "ProblemSizes")


def as_laid_over(config: dict[str, Any], solution: Mapping[str, Any], deriver: Deriver) -> dict[str, Any]:
    """An older loader works out the keys for an instruction of nine numbers, whatever the solution stores."""
    numbers = config.get("MatrixInstruction", ())
    if not is_instruction(numbers, 9):
        return config
    try:
        return config | instruction_keys(numbers, {**solution, **config}, deriver)
    except ValueError:  # other rules report the ProblemType, the GPU or the workgroup
        return config | {"MatrixInstruction": numbers[:4]}


def config_fault(config: dict[Any, Any], revision: Revision) -> str | None:
    support = config.get("InternalSupportParams")
    if revision.build.has("kernel versions") and not (isinstance(support, dict) and "KernArgsVersion" in support):
        return "has no InternalSupportParams.KernArgsVersion in its config"
    for key, value in config.items():
        fault = None if key in _NOT_PARAMETERS else _entry_fault(key, value, revision)
        if fault:
            return fault
        for _, cpp_type, part in unloadable_parts(revision, key, value) if isinstance(value, list | dict) else ():
            return f"has {shown(part)} in {key}, which C++ cannot read as {cpp_type}: the .dat file fails to load"
    instruction = config.get("MatrixInstruction", [])
    is_expanded = revision.build.is_older and is_instruction(instruction, 9)
    if not (is_expanded or (isinstance(instruction, list) and len(instruction) in (0, 4))):
        return f"sets MatrixInstruction to {shown(instruction)}, which must have four entries"
    return None


def _entry_fault(key: Any, value: Any, revision: Revision) -> str | None:
    wider = table("parameters")["custom_kernel_values"]
    parameter = None if key in table("parameters")["not_in_custom_kernels"] else revision.parameters.get(key)
    if parameter is None and key not in wider:
        drops_unknown_keys = "custom-kernel-mapping" in revision.changes | revision.unsure
        return None if drops_unknown_keys else f"sets {shown(key)}, which is no parameter"
    if not (among(wider[key], value) if key in wider else parameter and parameter.allows(value)):
        return f"sets {key} to {shown(value)}, which is not allowed"
    if parameter and revision.build.has("type check") and (types := expected_instead(revision, key, value)):
        return f"sets {key} to {shown(value)}, which is not of type {types[0].__name__}"
    return None
