"""What differs between versions of the tuner: today's as built in, or a checkout's as its sources show."""

import os
import re
from collections.abc import Mapping
from functools import cache
from typing import NamedTuple

from ..files import read_bytes
from ..schema.parameters import TYPES_BY_NAME
from ..schema.tables import table

TypesByKey = Mapping[str, tuple[type, ...]]


class Tuner(NamedTuple):
    version: str | None
    globals: TypesByKey
    is_old: bool = False  # from before Common.py was split; the built-in derivation is of a much later date
    checks_types: bool = True  # and stops on an unknown global
    old_booleans: bool = False  # yes, no, on and off
    expands_entries: bool = True  # a list in an entry of a group stands for one entry with each of its values
    entries_replace_axes: bool = True  # otherwise an entry only overwrites the axis, and so repeats candidates


def types_by_key(name: str) -> TypesByKey:
    return {
        key: tuple(TYPES_BY_NAME[kind] for kind in kinds.split())
        for kinds, keys in table("tuner")[f"{name}_by_types"].items()
        for key in keys
    }


@cache
def todays_tuner() -> Tuner:
    return Tuner(table("tuner")["version"], types_by_key("globals"))


def tuner_of(package: str) -> Tuner:
    """What a missing source would have said is taken to be as today."""
    today, old_common = todays_tuner(), _source(package, "Common.py")
    common = old_common or _source(package, "Common/GlobalParameters.py")
    structs, reader = _source(package, "BenchmarkStructs.py"), _source(package, "LibraryIO.py")
    names = re.findall(r"""^ *globalParameters\[["'](\w+)["']\] *=""", common, re.MULTILINE)
    for listing in re.findall(r"(?:ignoreKeys|IGNORE_KEYS) *= *\[(.*?)\] *$", common, re.MULTILINE | re.DOTALL):
        names += re.findall(r"""["'](\w+)["']""", listing)
    version = re.search(r"""^__version__ *= *["'](\d+\.\d+\.\d+)["']""", _source(package, "__init__.py"), re.MULTILINE)
    return Tuner(
        version[1] if version else None,
        {name: today.globals.get(name, ()) for name in names} or today.globals,
        is_old=bool(old_common),
        checks_types="ConfigTypeError" in common or not names,
        old_booleans=bool(old_common or reader) and "StrictTypeLoader" not in reader,
        expands_entries="_expandGroupedParameters" in structs if structs else not old_common,
        entries_replace_axes="class constructForkPermutations" in structs if structs else not old_common,
    )


def _source(package: str, name: str) -> str:
    try:
        return read_bytes(os.path.join(package, name)).decode("utf-8-sig", "replace")
    except OSError:
        return ""
