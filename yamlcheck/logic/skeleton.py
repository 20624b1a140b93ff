"""Tells TensileLite's logic from its relatives, and holds its outline against the JSON Schema that editors get."""

import re
from contextlib import suppress
from functools import cache
from itertools import chain, repeat, starmap
from typing import Any

from ..findings import Spot, shown
from ..schema.tables import LIBRARY_TYPES, SECTIONS, table
from ..yaml.errors import ReadError
from ..yaml.locate import Locator
from ..yaml.text import decode_for_display
from ..yaml.values import kind_of

_HEAD_BYTES = 8192
_BENCHMARK_START = re.compile(
    r"^ *- +\{?MinimumRequiredVersion:.*\n(?: *(?:#.*)?\n)* *- +\{?ProblemSizes:", re.MULTILINE
)
_CLASSIC_KEYS = frozenset(("AggressivePerfMode", "AssertMinApproxSize", "CheckDimOverflow", "DisableKernelPieces"))
# TensileLite's first files still had some of the keys above, but always with these in the ProblemType.
_EPILOGUE_KEYS = frozenset(("UseBias", "Activation"))
_LIBRARY_TYPE_POSITION = SECTIONS.index("LibraryType")
_KEYWORDS = {"title", "description", "type", "required", "properties", "prefixItems", "items", "minItems"}
_TYPE_NAMES = {str: "string", int: "integer", list: "array", dict: "object", type(None): "null"}


def is_benchmark_data(source: bytes) -> bool:
    """A tuner's list of sizes and candidates. It can be huge, so only its start is read."""
    head = source[:_HEAD_BYTES]
    return b"ProblemSizes:" in head and bool(_BENCHMARK_START.search(decode_for_display(head)))


def refuse_classic(sections: dict[str, Any]) -> None:
    """Raises ReadError for the logic of classic Tensile, whose parameters and derivation are different ones."""
    problem, solutions = sections.get("ProblemType"), sections.get("Solutions")
    if not isinstance(problem, dict) or not _EPILOGUE_KEYS.isdisjoint(problem) or not isinstance(solutions, list):
        return
    written = [part for part in (sections.get("DefaultSolution"), *solutions[:1]) if isinstance(part, dict)]
    if sum(len(_CLASSIC_KEYS.intersection(part)) for part in written) > 1:
        raise ReadError(
            "broken-skeleton",
            "this is logic for classic Tensile, as rocBLAS uses it, which yamlcheck does not support",
            Spot(line=1),
            "leave it out with --exclude; yamlcheck checks TensileLite's logic, for hipBLASLt and hipSPARSELt",
        )


def check_skeleton(document: list[Any] | dict[Any, Any], locator: Locator) -> None:
    """Raises ReadError, with its line."""
    if isinstance(document, list):
        _check_not_shifted(document, locator)
    schema, outline = _schema("list-layout" if isinstance(document, list) else "mapping-layout"), _outline(document)
    if _plainly_fits(outline, schema):
        return
    from jsonschema import Draft202012Validator  # late: importing it takes longer than checking a small file

    for error in Draft202012Validator(schema).iter_errors(outline):
        at = Spot(tuple(error.absolute_path))
        described: Any = error.schema
        if error.validator == "required":
            wanted: Any = error.validator_value
            found: Any = error.instance
            message = f"{described['title']} lacks {', '.join(key for key in wanted if key not in found)}"
        elif error.validator == "minItems":
            message = f"{described['title']} has {len(document)} items, not {error.validator_value}"
            at = Spot(line=locator.text.rstrip().count("\n") + 1)
        else:
            message = f"{described['title']} cannot be {shown(error.instance, 30)}"
        raise ReadError("broken-skeleton", message, locator.pinned(at), described["description"])


def _outline(document: list[Any] | dict[Any, Any]) -> list[Any] | dict[Any, Any]:
    """Without the solutions, of which the schema asks only that they are mappings, if they all are."""
    place: Any = SECTIONS.index("Solutions") if isinstance(document, list) else "Solutions"
    outline = document.copy()
    with suppress(LookupError):
        if isinstance(outline[place], list) and all(isinstance(item, dict) for item in outline[place]):
            outline[place] = []
    return outline


def _plainly_fits(value: Any, schema: dict[str, Any]) -> bool:
    """False also for a keyword that is not known here, so that jsonschema has the last word."""
    types = schema.get("type", ())
    if not schema.keys() <= _KEYWORDS or (types and _TYPE_NAMES.get(kind_of(value)) not in [*types, types]):
        return False
    if isinstance(value, dict):
        parts = [(value[key], part) for key, part in schema.get("properties", {}).items() if key in value]
        return all(key in value for key in schema.get("required", ())) and all(starmap(_plainly_fits, parts))
    if isinstance(value, list):
        items = chain(schema.get("prefixItems", ()), repeat(schema["items"]) if "items" in schema else ())
        return len(value) >= schema.get("minItems", 0) and all(map(_plainly_fits, value, items))
    return True


@cache
def _schema(layout: str) -> Any:
    return _inlined({"$ref": layout})


def _inlined(schema: Any) -> Any:
    """Following a reference takes longer than all that it leads to."""
    if isinstance(schema, list):
        return list(map(_inlined, schema))
    if isinstance(schema, dict) and "$ref" in schema:
        return _inlined(table("logic.schema")["$defs"][schema["$ref"].rpartition("/")[2]])
    return {key: _inlined(part) for key, part in schema.items()} if isinstance(schema, dict) else schema


def _check_not_shifted(items: list[Any], locator: Locator) -> None:
    places = [at for at, item in enumerate(items) if isinstance(item, str) and item in LIBRARY_TYPES]
    if places and _LIBRARY_TYPE_POSITION not in places:
        at = places[-1]
        surplus = at - _LIBRARY_TYPE_POSITION
        label = f"{abs(surplus)} too {'many' if surplus > 0 else 'few'} items up to here"
        raise ReadError(
            "shifted-list",
            f"the library type {items[at]} is item {at + 1} of the list; a build reads it from item 12",
            locator.pinned(Spot((max(at - 1, 0),), label)),
            "after the table come `- null`, `- null`, the performance metric and the library type",
        )
