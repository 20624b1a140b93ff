"""Scalars and mappings as create-library builds them, which is not as YAML says."""

from collections.abc import Sequence
from typing import Any

MAX_DEPTH = 32
MAX_ITEMS = 400_000  # of one list or mapping, not counting the rows of a table
MAX_SCALAR_LENGTH = 65_536
MAX_INTEGER = 2**64 - 1  # the most that msgpack can write

Entry = tuple[Any, Any]


class BeyondLimit(ValueError):
    """A scalar that is too long or a number that is too large."""


class RepeatedKeys(dict[Any, Any]):
    """A mapping in which some key stands twice. The last entry counts; `entries` has them all."""

    def __init__(self, entries: Sequence[Entry]) -> None:
        super().__init__(entries)
        self.entries = entries


def mapping(entries: Sequence[Entry]) -> dict[Any, Any]:
    built = dict(entries)
    return built if len(built) == len(entries) else RepeatedKeys(entries)


def is_row(value: object) -> bool:
    return isinstance(value, list) and len(value) == 2 and isinstance(value[0], list)


def kind_of(value: object) -> type:
    return dict if isinstance(value, dict) else type(value)


def scalar(text: str, quoted: bool = False) -> Any:
    """Quotes matter only to the spellings of null. Raises ValueError where a build does."""
    if len(text) > MAX_SCALAR_LENGTH:
        raise BeyondLimit(f"a scalar of {len(text):,} characters passes the length limit of {MAX_SCALAR_LENGTH:,}")
    if "Cijk" in text:  # a kernel name: the commonest scalar that is new to the reader
        return text
    lowered = text.lower()
    if lowered in _WORDS:
        meaning = _WORDS[lowered]
        return text if quoted and meaning is None else meaning
    digits = text.lstrip("+-")
    if digits.isnumeric():
        if len(digits) > 100 or abs(int(text)) > MAX_INTEGER:
            raise BeyondLimit(f"a number of {len(digits):,} digits is too large: the limit is 64 bits")
        return int(text)
    try:
        return float(text)
    except ValueError:
        return text


_WORDS = {"": None, "~": None, "null": None, "true": True, "false": False}
