"""One module for each family of rules. A rule yields defects at key paths and never sees a line number."""

from importlib import import_module

from ..analysis.checked_file import CheckedFile
from ..findings import ERROR, Defect, but_solutions
from .registry import RULES, rules_of, signed

# In the order of the reference page.
_FAMILIES = (
    "file.reading",
    "file.types",
    "file.launch",
    "file.header",
    "file.names",
    "file.hardware",
    "file.custom_kernels",
    "file.derivation",
    "file.engines",
    "file.gate",
    "file.instruction",
    "file.registers",
    "file.stored_results",
    "file.keys",
    "file.tables",
    "file.unserved",
    "tree.library",
    "configs",
    "tree.fallbacks",
)
for _family in _FAMILIES:
    import_module(f"{__name__}.{_family}")
_FILE_RULES = rules_of("file")


def check_file(file: CheckedFile) -> list[Defect]:
    """Run every rule. Defects that differ only in their solutions become one."""
    defects = []
    for rule in _FILE_RULES:
        if not file.revision.build.has(rule.needs):
            continue
        merged: dict[tuple[object, ...], list[Defect]] = {}
        for defect in rule.check(file):
            merged.setdefault(but_solutions(defect), []).append(defect)
        for first, *others in merged.values():
            defect = signed(rule.id, first)
            if others:
                solutions = set(first.solutions).union(*(other.solutions for other in others))
                defect = defect._replace(solutions=tuple(sorted(solutions)))
            defects.append(defect)
            if defect.severity == ERROR:
                file.blame(defect)
    return defects


__all__ = ["RULES", "check_file", "rules_of", "signed"]
