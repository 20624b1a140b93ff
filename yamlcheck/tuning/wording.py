"""How values, combinations and wasted choices are put into words and into JSON."""

from collections.abc import Sequence
from typing import Any

from ..findings import shown
from . import custom_kernels
from .funnel import Combination, Reject
from .parameters import GROUPS, Choice

_LONGEST_LIST = 70  # characters


def value_of(key: str, choice: Choice) -> Any:
    """An entry of a group is a mapping."""
    if key == custom_kernels.SECTION:
        return choice.settings["CustomKernelName"]
    return choice.settings if key == GROUPS else choice.settings[key]


def spelt(key: str, choice: Choice) -> str:
    if key == GROUPS:
        return "{" + ", ".join(f"{name}: {shown(value)}" for name, value in choice.settings.items()) + "}"
    return shown(value_of(key, choice), 200)


def setting(key: str, choices: Sequence[Choice], *, in_full: bool = True) -> str:
    """Such as `DepthU: 32 or 64`."""
    values = list(dict.fromkeys(spelt(key, choice) for choice in choices))
    listed = " or ".join(values)
    if len(values) > 1 and len(listed) > _LONGEST_LIST and not in_full:
        return f"one of {len(values):,} " + ("entries of a group" if key == GROUPS else f"values of {key}")
    return f"the entry {listed}" if key == GROUPS else f"{key}: {listed}"


def cause(reject: Reject, combination: Combination, *, in_full: bool = False) -> str:
    parts = [setting(key, choices, in_full=in_full) for key, choices in combination]
    parts += [f"{key}: {shown(value)}" for key, value in reject.constants.items()]
    return " and ".join(filter(None, (", ".join(parts[:-1]), *parts[-1:])))
