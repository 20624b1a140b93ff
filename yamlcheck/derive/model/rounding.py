"""Rounding to multiples and to powers of two."""

from .values import Number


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
