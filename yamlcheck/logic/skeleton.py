"""Holds a file's outline against the JSON Schema that is also published for editors."""

from contextlib import suppress
from functools import cache
from typing import Any

from ..findings import Spot, shown
from ..schema.library import LIBRARY_TYPES, SECTIONS
from ..schema.tables import table
from ..yaml.errors import ReadError
from ..yaml.locate import Locator

_LIBRARY_TYPE_POSITION = SECTIONS.index("LibraryType")


def check_skeleton(document: list[Any] | dict[Any, Any], locator: Locator) -> None:
    """Raises ReadError, with its line."""
    if isinstance(document, list):
        _check_not_shifted(document, locator)
    for error in _validator("list-layout" if isinstance(document, list) else "mapping-layout").iter_errors(
        _outline(document)
    ):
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


@cache
def _validator(layout: str) -> Any:
    from jsonschema import Draft202012Validator  # late, since a run that the cache answers needs none

    return Draft202012Validator(_inlined({"$ref": layout}))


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
