"""Everything that is read from a checkout's sources, as plain data that the cache can hold."""

import hashlib
import json
import os
import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from ..files import read_bytes
from ..schema.build import Feature
from ..schema.revisions import CHANGES, base_revision
from ..schema.tables import table
from . import sources as names
from .tables import read_tables

# The changes that show in a checkout's tables. Whether it has one of the others, only its own code can say.
MARKERS: Mapping[str, Any] = json.loads(read_bytes(os.path.join(os.path.dirname(__file__), "markers.json")))
_BASE_SOLUTION_DIGEST = "3fac647d87801b699b06eed3f53aa893ad47c933bf3f8a2309358b98b933eeab"


def survey(sources: Mapping[str, str]) -> dict[str, Any]:
    tables = read_tables(sources)
    derivation = next((sources[name] for name in names.SOLUTION_FILES if name in sources), "")
    users = [text for name, text in sources.items() if names.is_derivation(name) or name == names.DAT_WRITER]
    keys = _strings(users)
    changes = {name: _by_tables(MARKERS.get(name, {}), tables) for name in CHANGES}
    is_base = hashlib.sha256("\n".join(derivation.splitlines()).encode()).hexdigest() == _BASE_SOLUTION_DIGEST
    is_older = not is_base and not any(changes.values()) and _is_older(sources, tables, keys)
    if is_older or is_base:
        changes = {name: bool(has) for name, has in changes.items()}
    lacks = list(_lacking_long_ago(sources, keys)) if is_older else []
    is_early = is_older or ("assignDerivedParameters" in derivation and not any(changes.values()))
    if is_early and "raiseIfTypeMismatches" not in derivation:
        lacks.append("type check")
    return {
        **tables,
        "changes": changes,
        "keys": sorted(keys),
        "is_older": is_older,
        "lacks": lacks,
        "wire": _wire_fields(sources) if is_older else None,
        "metrics": _metrics(sources),
    }


def _by_tables(marker: Mapping[str, Any], tables: Mapping[str, Any]) -> bool | None:
    """None without a marker, and where the table could not be read."""
    if "support" in marker:
        value = (tables["support"] or {}).get(marker["support"])
        return value[0] >= marker["at_least"] if value and isinstance(value[0], int) else None
    for kind, rows in (("parameter", tables["parameters"]), ("default", tables["defaults"])):
        if kind in marker and rows is not None:
            return marker[kind] in rows
    return None


def _strings(texts: Iterable[str]) -> set[str]:
    """The quoted names in Python source, outside comments."""
    return {name for text in texts for name in re.findall(r"""#.*|["']([A-Za-z]\w{2,})["']""", text) if name}


def _is_older(sources: Mapping[str, str], tables: Mapping[str, Any], keys: set[str]) -> bool:
    """By its layout, or because it knows nothing of some parameter of the base."""
    if names.TABLE_FILES[0] not in sources or names.SOLUTION_FILES[0] not in sources:
        return names.TABLE_FILES[0] not in sources or names.SOLUTION_FILES[1] in sources
    listed, wanted = tables["parameters"] or {}, base_revision().defaults.keys()
    return len(listed) > len(wanted) // 2 and not wanted <= keys.union(listed, tables["defaults"] or ())


def _lacking_long_ago(sources: Mapping[str, str], keys: set[str]) -> Iterator[Feature]:
    """What every build has had since the base, and this one has not."""
    if sources.keys().isdisjoint(names.GATES):
        yield "gate"
    if names.CHIP_ID_GATE not in sources:
        yield "chip id gate"
    if names.SIBLING_GATE not in sources:
        yield "sibling gate"
    if names.DAT_WRITER in sources and "WorkgroupMappingXCCCheck" not in keys:
        yield "XCC check"
    loaded = _strings([sources.get(names.LOADER, "")])
    if names.LOADER in sources and "DefaultSolution" not in loaded:
        yield "file defaults"
    if "Fp16AltImpl" in loaded:  # which held item 12
        yield "library type in item 12"
    if "KernArgsVersion" not in _strings([sources.get(names.KERNEL_LOADER, "")]):
        yield "kernel versions"


def _wire_fields(sources: Mapping[str, str]) -> dict[str, dict[str, str]] | None:
    """Those of today's `.dat` fields that the checkout writes, with the types that its C++ declares."""
    if names.DAT_WRITER not in sources:
        return None
    written, today = _strings([sources[names.DAT_WRITER]]), table("wire_types")
    header = _cpp_code(sources, names.DAT_READERS)
    structs = "".join(re.findall(r"(?s)struct (?:SizeMapping|ProblemType)\s*\{(.*?)\};", header))
    declared = {
        name.lower(): kind for kind, name in re.findall(r"(\w+)\s+(\w+)\s*[=;]", structs) if kind in today["accepts"]
    }
    return {
        scope: {key: declared.get(key.lower(), kind) for key, kind in today[scope].items() if key in written}
        for scope in ("solution", "support", "problem_type")
    }


def _metrics(sources: Mapping[str, str]) -> list[str]:
    """The runtime's predicates that a PerfMetric can name."""
    return re.findall(r'return\s+"(Experimental\w*|\w+Efficiency)"', _cpp_code(sources, names.PREDICATE_FILES))


def _cpp_code(sources: Mapping[str, str], files: Iterable[str]) -> str:
    return re.sub(r"(?s)//[^\n]*|/\*.*?\*/", "", "".join(sources.get(name, "") for name in files))
