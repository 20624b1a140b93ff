"""The kinds of value in a state, and the rounding of its numbers."""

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


def round_up(value: Number, multiple: int) -> int:
    """The next multiple. As in a build, a negative value or a multiple below 1 gives 0."""
    if value < 0 or multiple <= 0:
        return 0
    return (value + multiple - 1) // multiple * multiple


def is_power_of_two(value: Number) -> bool:
    return value > 0 and not value & (value - 1)


def next_power_of_two(value: int) -> int:
    """The least power of two that holds `value`; 0 if there is nothing to hold."""
    return 1 << (value - 1).bit_length() if value > 0 else 0
