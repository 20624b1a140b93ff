"""Rounding to multiples and to powers of two."""


def round_up(value: float, multiple: int) -> int:
    """The next multiple. As in a build, a negative value or a multiple below 1 gives 0."""
    if value < 0 or multiple <= 0:
        return 0
    return int((value + multiple - 1) // multiple) * multiple


def is_power_of_two(value: int) -> bool:
    return value > 0 and not value & (value - 1)


def next_power_of_two(value: int) -> int:
    """The least power of two that holds `value`; 0 if there is nothing to hold."""
    return 1 << (value - 1).bit_length() if value > 0 else 0
