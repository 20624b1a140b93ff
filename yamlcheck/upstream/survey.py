"""Everything that is read from a checkout's sources, as plain data that the cache can hold."""

import ast
import json
import os
import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from ..files import read_bytes
from ..schema.build import Feature
from ..schema.revisions import BASE, CHANGES, base_revision
from ..schema.tables import table
from . import sources as names
from .markers import MARKERS, by_code, by_tables, statements_of
from .reject_sites import edited_rejects
from .syntax import differing, fingerprints, normalised, parse
from .tables import read_tables

FINGERPRINTS = os.path.join(os.path.dirname(__file__), "fingerprints.json")
_ENTRY_POINT = "Solution.assignDerivedParameters"


def survey(sources: Mapping[str, str]) -> dict[str, Any]:
    tables = read_tables(sources)
    trees = {name: normalised(text) for name, text in sources.items() if names.is_derivation(name)}
    solution_file = next((name for name in names.SOLUTION_FILES if name in trees), None)
    main = trees[solution_file] if solution_file else None
    own = fingerprints(main) if main else {}
    nearest, differences = _nearest(own) if _ENTRY_POINT in own else (None, [])
    keys = _strings([*trees.values(), parse(sources.get(names.DAT_WRITER, ""))])

    changes = {name: by_tables(MARKERS.get(name, {}), tables) for name in CHANGES}
    is_base = nearest == BASE and not differences
    is_older = not is_base and not any(changes.values()) and _is_older(sources, tables, keys)
    if is_older:
        changes = dict.fromkeys(CHANGES, False)
    else:
        statements = [each for tree in trees.values() if tree for each in statements_of(tree.body)]
        for name in CHANGES:
            if changes[name] is None:
                found = by_code(MARKERS.get(name, {}), statements, is_whole=bool(nearest) and all(trees.values()))
                changes[name] = False if found is None and is_base else found
    is_near_base = bool(nearest) and not is_older and not any(changes.values())
    lacks = list(_lacking_long_ago(sources, keys)) if is_older else []
    if (is_older or is_near_base) and "raiseIfTypeMismatches" not in own:
        lacks.append("type check")
    return {
        **tables,
        "changes": changes,
        "keys": sorted(key for key in keys if re.fullmatch(r"[A-Za-z]\w{2,}", key)),
        "is_older": is_older,
        "lacks": lacks,
        "wire": _wire_fields(sources) if is_older else None,
        # A newer derivation has reworded many conditions, and the markers account for those.
        "edited_rejects": edited_rejects(filter(None, trees.values())) if is_near_base else [],
        "metrics": _metrics(sources),
        "solution_file": solution_file,
        "nearest": nearest,
        "differences": differences,
    }


def _nearest(own: dict[str, str]) -> tuple[str, list[str]]:
    """The known revision that shares most with a Solution module, and the names that differ from it."""
    known = json.loads(read_bytes(FINGERPRINTS))
    name = min(known, key=lambda name: len(differing(own, known[name])) / len(own | known[name]))
    return name, differing(own, known[name])


def _strings(trees: Iterable[ast.AST | None]) -> set[str]:
    constants = (node for tree in trees if tree for node in ast.walk(tree) if isinstance(node, ast.Constant))
    return {node.value for node in constants if isinstance(node.value, str)}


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
    loaded = _strings([parse(sources.get(names.LOADER, ""))])
    if names.LOADER in sources and "DefaultSolution" not in loaded:
        yield "file defaults"
    if "Fp16AltImpl" in loaded:  # which held item 12
        yield "library type in item 12"
    if "KernArgsVersion" not in _strings([parse(sources.get(names.KERNEL_LOADER, ""))]):
        yield "kernel versions"


def _wire_fields(sources: Mapping[str, str]) -> dict[str, dict[str, str]] | None:
    """Those of today's `.dat` fields that the checkout writes, with the types that its C++ declares."""
    writer = parse(sources[names.DAT_WRITER]) if names.DAT_WRITER in sources else None
    if writer is None:
        return None
    written, today = _strings([writer]), table("wire_types")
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
