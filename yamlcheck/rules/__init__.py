"""One module for each family of rules. A rule yields defects at key paths and never sees a line number."""

from importlib import import_module
from itertools import chain

from ..findings import ERROR, Defect
from .checked_file import CheckedFile
from .registry import RULES, signed

# Causes come before their consequences, so that a later rule can fold its finding into an earlier one.
_FAMILIES = (
    "reading",
    "checkout",
    "types",
    "launch",
    "header",
    "names",
    "hardware",
    "custom_kernels",
    "derivation",
    "gate",
    "instruction",
    "registers",
    "stored_results",
    "keys",
    "tables",
    "dead_rows",
    "grids",
    "library",
    "configs",
    "fallbacks",
)
for _family in _FAMILIES:
    import_module(f"{__name__}.{_family}")


def check_file(file: CheckedFile) -> list[Defect]:
    """Run every rule. Defects that differ only in their solutions become one."""
    defects = []
    for rule in RULES.values():
        merged: dict[Defect, list[tuple[int, ...]]] = {}
        for defect in rule.check(file) if rule.check and file.revision.build.has(rule.needs) else ():
            merged.setdefault(defect._replace(solutions=()), []).append(defect.solutions)
        for shared, groups in merged.items():
            solutions = groups[0] if len(groups) == 1 else tuple(sorted(set(chain.from_iterable(groups))))
            defect = signed(rule.id, shared._replace(solutions=solutions))
            defects.append(defect)
            if defect.severity == ERROR:
                file.blame(defect)
    return defects


__all__ = ["RULES", "CheckedFile", "check_file", "signed"]
