"""Tells a hand-written kernel from a generated one."""

from collections.abc import Mapping
from typing import Any

from ...schema.revisions import Revision


def custom_kernel_name(solution: Mapping[str, Any], defaults: Mapping[str, Any], revision: Revision) -> str | None:
    """The name of the solution's hand-written kernel, or None if its kernel is generated."""
    mapped = "custom-kernel-mapping" in revision.changes
    mapping = solution.get("CustomKernel", defaults.get("CustomKernel")) if mapped else None
    return _name(mapping, solution.get("CustomKernelName", defaults.get("CustomKernelName")))


def hand_written_name(s: Mapping[str, Any]) -> str | None:
    """The same for a state, where mappings are known to count."""
    return _name(s.get("CustomKernel"), s["CustomKernelName"])


def _name(mapping: object, name: object) -> str | None:
    if isinstance(mapping, dict) and mapping.get("name") and not mapping.get("generated"):
        name = mapping["name"]
    return str(name) if name else None
