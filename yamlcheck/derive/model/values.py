"""The kinds of value in a state."""

from functools import cache
from typing import Any, Final

from .stand_ins import Decimal, Missing, Unusable

# A key that is not there, and that a build then takes for off. It is false, and no file can hold its like.
ABSENT: Final[object] = range(0)

Number = int | Unusable
Numbers = list[Number] | Unusable
Flag = object  # only ever tested, or compared for equality, which any value allows


def is_stored(value: object) -> bool:
    return value is not ABSENT and not isinstance(value, Missing)


def is_blank(value: Number) -> bool:
    """Whether a key is left out or null."""
    return isinstance(value, Unusable) and value.value is None


def as_written(value: object) -> Any:
    """The value without its stand-ins."""
    if isinstance(value, Unusable):
        return value.value
    if isinstance(value, list) and any(isinstance(item, Unusable) for item in value):
        return list(map(as_written, value))
    return value


def number(key: str, value: Any) -> Number:
    kind = type(value)
    if kind is int or kind is bool or isinstance(value, Unusable):
        sound: Number = value
        return sound
    if value is ABSENT:
        return _missing(key)
    return Decimal(key, value) if isinstance(value, float) else Unusable(key, value)


def numbers(key: str, value: Any, least: int) -> Numbers:
    """A list of at least so many numbers. One bad item spoils only the places that compute with it."""
    if isinstance(value, Unusable):
        return value
    if value is ABSENT:
        return _missing(key)
    if not isinstance(value, list) or len(value) < least:
        return Unusable(key, value)
    return [number(key, item) for item in value]


@cache
def _missing(key: str) -> Missing:
    return Missing(key, None)


def required(value: Number) -> Number:
    """For a key that a build copies, and so must find."""
    if isinstance(value, Missing):
        value.crash()
    return value
