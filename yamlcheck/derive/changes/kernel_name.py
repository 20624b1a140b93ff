"""Tells a hand-written kernel from a generated one."""

from collections.abc import Mapping
from typing import Any

from ...schema.revisions import Revision


def custom_kernel_name(solution: Mapping[str, Any], defaults: Mapping[str, Any], revision: Revision) -> str | None:
    """The name of the solution's hand-written kernel, or None if its kernel is generated."""
    if "custom-kernel-mapping" in revision.changes:
        mapping = solution.get("CustomKernel", defaults.get("CustomKernel"))
        if isinstance(mapping, dict) and mapping.get("name"):
            return None if mapping.get("generated") else str(mapping["name"])
    name = solution.get("CustomKernelName", defaults.get("CustomKernelName"))
    return str(name) if name else None
