"""Whether a solution's kernel is written by hand, and what it is called."""

from collections.abc import Mapping
from typing import Any

from ...schema.revisions import Revision
from .state import State


def custom_kernel_name(solution: Mapping[str, Any], defaults: Mapping[str, Any], revision: Revision) -> str | None:
    """The name of the solution's hand-written kernel, or None if its kernel is generated."""
    mapped = "custom-kernel-mapping" in revision.changes
    mapping = solution.get("CustomKernel", defaults.get("CustomKernel")) if mapped else None
    return _name(mapping, solution.get("CustomKernelName", defaults.get("CustomKernelName")))


def hand_written_name(s: State) -> str | None:
    """The same for a state, where mappings are known to count."""
    return _name(s.CustomKernel, s.CustomKernelName)


def has_generator(mapping: object) -> bool:
    """Whether a CustomKernel mapping names a program of its own that writes the kernel."""
    return isinstance(mapping, dict) and "generator" in mapping


def _name(mapping: Any, name: object) -> str | None:
    if has_generator(mapping):
        name = mapping.get("name") or name or mapping["generator"]
    elif isinstance(mapping, dict) and mapping.get("name") and not mapping.get("generated"):
        name = mapping["name"]
    return str(name) if name else None
