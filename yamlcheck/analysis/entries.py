"""Picks out the few entries of a file that the rules on single values need to look at."""

from collections.abc import Iterable
from functools import lru_cache
from typing import Any, Final

from ..schema.build import loads_as, wire_fields
from ..schema.keys import known_keys
from ..schema.revisions import Revision
from ..yaml.values import Entry, RepeatedKeys, kind_of

_MOST_REMEMBERED: Final = 20_000
_NESTED: Final = (dict, list)


def unusual_entries(entries: list[Any], revision: Revision) -> list[Entry]:
    judged, free = _judged_entries(revision), _free_keys(revision)
    if len(judged) > _MOST_REMEMBERED:
        judged.clear()
    unusual = {}
    for entry in entries:
        key, value = entry
        if key in free and isinstance(value, (str, int)):
            continue
        verdict = judged.get(id(entry))
        if verdict is None:
            verdict = judged[id(entry)] = _is_usual(key, value, revision), entry
        if not verdict[0]:
            unusual[key, id(value)] = key, value
    return list(unusual.values())


@lru_cache(maxsize=16)
def _judged_entries(revision: Revision) -> dict[int, tuple[bool, Entry]]:
    """Whether an entry is usual, by its id, which stays its own while it is kept here.

    The reader hands out one object for one text, also across files.
    """
    return {}


@lru_cache(maxsize=16)
def _free_keys(revision: Revision) -> frozenset[str]:
    """Names and stored results, which differ in every solution and may hold any scalar."""
    stored = known_keys(revision, "solution").difference(revision.parameters, revision.build.wire_fields("solution"))
    return frozenset(key for key in stored if not is_size_assertion(key))


def _is_usual(key: Any, value: Any, revision: Revision) -> bool:
    if key not in known_keys(revision, "solution") and not is_internal(key):
        return False
    if key == "InternalSupportParams" and unknown_members(value, revision):
        return False
    parameter = revision.parameters.get(key)
    if expected_instead(revision, key, value) or (parameter and not parameter.allows(value)):
        return False
    return not unloadable_parts(revision, key, value) and not any(True for _ in repeated_in(value))


def expected_instead(revision: Revision, key: Any, value: Any) -> tuple[type, ...]:
    """The types that a solution's key takes, if the value has none of them."""
    parameter = revision.parameters.get(key)
    types = parameter.types if parameter else ()
    # Upstream's table leaves these open, and its build then fails on anything but a mapping.
    if not types and is_size_assertion(key) and key in known_keys(revision, "solution"):
        types = (dict,)
    return () if kind_of(value) in types else types


def is_size_assertion(key: Any) -> bool:
    """These hold a mapping from an index to a size or a stride."""
    return isinstance(key, str) and key.startswith(("AssertSize", "AssertStride"))


def unknown_members(support: Any, revision: Revision) -> list[Any]:
    known = revision.support_defaults.keys() | wire_fields("support").keys()
    return [name for name in support if name not in known] if isinstance(support, dict) else []


def is_internal(key: Any) -> bool:
    """Upstream's derivation starts the names of its own notes with an underscore."""
    return isinstance(key, str) and key.startswith("_") and not key.endswith("Multiple")


def unloadable_parts(revision: Revision, key: Any, value: Any) -> list[tuple[tuple[Any, ...], str, Any]]:
    """(path below the key, C++ type, value) for each part that the `.dat` reader would throw on."""
    if key == "InternalSupportParams" and isinstance(value, dict):
        fields = revision.build.wire_fields("support")
        # A false-like UseSFC is replaced by a real bool on its way out.
        written = {name: item for name, item in value.items() if name in fields and (item or name != "UseSFC")}
        return [((name,), fields[name], item) for name, item in written.items() if not loads_as(fields[name], item)]
    if isinstance(value, dict) and is_size_assertion(key):
        bounds = [(index, bound) for index, bound in value.items() if bound != -1]  # -1 is not written
        return [((pair[0],), "size_t", part) for pair in bounds for part in pair if not loads_as("size_t", part)]
    cpp_type = revision.build.wire_fields("solution").get(key)
    if cpp_type is None or loads_as(cpp_type, value) or _left_out(key, value):
        return []
    if isinstance(value, list) and "[" in cpp_type:
        item_type = cpp_type.partition("[")[0]
        return [((at,), item_type, item) for at, item in enumerate(value) if not loads_as(item_type, item)][:1]
    return [((), cpp_type, value)]


def _left_out(key: str, value: Any) -> bool:
    """A predicate that every size passes is not written."""
    if key.startswith("AssertAI"):
        return isinstance(value, int | float) and value <= 0
    return key.endswith("ElementMultiple") and bool(value == 1)


def repeated_in(value: Any, path: tuple[Any, ...] = ()) -> Iterable[tuple[tuple[Any, ...], RepeatedKeys]]:
    """The mappings at or below `value` that have a key twice."""
    if isinstance(value, RepeatedKeys):
        yield path, value
    if isinstance(value, _NESTED):
        for step, item in value.items() if isinstance(value, dict) else enumerate(value):
            if isinstance(item, _NESTED):
                yield from repeated_in(item, (*path, step))
