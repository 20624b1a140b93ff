"""What the derivation declares about itself: the subject of each reject, and what each key comes from."""

import re
import sys
from functools import cache

from ... import derive
from ...derive import Reason, reasons
from ...derive.model.sources import DERIVED, OVERRIDDEN, Kernel, Source, for_operand

# By the package that declares the reject.
_SUBJECTS = {
    "tiles": "Tiles and workgroups",
    "compute": "Matrix instructions and data types",
    "work": "Split-U, Stream-K and clusters",
    "loads": "Global loads",
    "lds": "LDS",
    "tdm": "The tensor data mover (TDM)",
    "subtile": "Subtile kernels",
    "loop": "The main loop",
    "stores": "Stores and the epilogue",
    "custom_kernels": "Hand-written kernels",
}
_OTHER = "Other"


@cache
def rejects_by_subject() -> dict[str, list[Reason]]:
    listed, prefix = reasons().values(), f"{derive.__name__}."
    modules = [name.removeprefix(prefix) for name in sys.modules if name.startswith(prefix)]
    subjects: dict[Reason, str] = {}
    # The modules at the top import rejects from the subjects, so those come last.
    for name in sorted(modules, key=lambda name: ("." not in name, name)):
        for value in vars(sys.modules[prefix + name]).values():
            if isinstance(value, Reason):
                subjects.setdefault(value, _SUBJECTS.get(name.partition(".")[0], _OTHER))
    by_id = sorted(listed, key=lambda reason: reason.id)
    return {title: [each for each in by_id if subjects[each] == title] for title in (*_SUBJECTS.values(), _OTHER)}


@cache
def keys_read(reason: Reason) -> frozenset[str]:
    """Those that it may blame, and those that its message shows."""
    named = [*reason.keys, *re.findall(r"\{([\w@#]+)\}", reason.message)]
    return frozenset(for_operand(key, name, side) for key in named for side, name in enumerate("AB"))


def sources_by_kernel() -> dict[Kernel, dict[str, Source]]:
    reasons()  # loads every module, and with it the sources that it declares
    return DERIVED


def overriding_sources() -> dict[str, Source]:
    reasons()
    return OVERRIDDEN


def derived_from(key: str) -> list[str]:
    """The nearest first: those whose own source names the key, then those that come from these."""
    found = [key]
    for term in found:
        fresh = {name for table in sources_by_kernel().values() for name in table if term in table[name].keys}
        found += sorted(fresh.difference(found))
    return found[1:]
