"""Whether the C++ reader of a `.dat` file can take a value."""

import re
from collections.abc import Mapping
from typing import Any

from .tables import table

# msgpack's first byte says what a value is on the wire, and that is all the reader goes by.
_WIRE_KINDS = (
    ("bool", (0xC2, 0xC3)),
    ("float", (0xCA, 0xCB)),
    ("int", (*range(0x80), *range(0xCC, 0xD4), *range(0xE0, 0x100))),
    ("str", (*range(0xA0, 0xC0), 0xD9, 0xDA, 0xDB)),
)


def wire_fields(scope: str) -> Mapping[str, str]:
    """Key -> C++ type, for keys of "solution", "support" or "problem_type" that are written unconverted."""
    fields: Mapping[str, str] = table("wire_types")[scope]
    return fields


def loads_as(cpp_type: str, value: Any) -> bool:
    """False if reading the packed value into `cpp_type` throws std::bad_cast."""
    array = re.fullmatch(r"(\w+)\[\d*\]", cpp_type)
    if array:
        return isinstance(value, list) and all(loads_as(array[1], item) for item in value)
    import msgpack

    try:
        first_byte = msgpack.packb(value)[0]
    except OverflowError:
        return False
    kind = next((kind for kind, first_bytes in _WIRE_KINDS if first_byte in first_bytes), None)
    accepted = table("wire_types")["accepts"][cpp_type]
    return kind in accepted["types"] and ("min" not in accepted or accepted["min"] <= value <= accepted["max"])
