"""How a command declares its flags, and a short cut past typer for command lines that need no judging.

Importing typer and building its commands takes longer than checking a file. So typer gets what is
in doubt: help, mistakes and unusual spellings.
"""

from collections.abc import Callable, Sequence
from enum import Enum
from typing import Any, get_args, get_origin

Command = Callable[..., int | None]


class Option:
    """The `Annotated` metadata of a flag. Without spellings, it is named after its parameter."""

    def __init__(self, *spellings: str, help: str, metavar: str | None = None) -> None:
        self.spellings = spellings
        self.help = help
        self.metavar = metavar


class Argument(Option):
    """The same for a positional argument."""


def flags_of(command: Command) -> dict[str, tuple[Any, Option]]:
    return {name: get_args(hint) for name, hint in command.__annotations__.items() if name != "return"}


def parse_plainly(command: Command, arguments: Sequence[str]) -> dict[str, Any] | None:
    """The keyword arguments of a command that takes `paths`, or None if typer must decide."""
    by_spelling = {
        spelling: (name, next(iter(get_args(kind)), kind))
        for name, (kind, flag) in flags_of(command).items()
        if not isinstance(flag, Argument)
        for spelling in flag.spellings or (f"--{name.replace('_', '-')}",)
    }
    values: dict[str, Any] = {}
    rest = iter(arguments)
    for argument in rest:
        if not argument.startswith("-"):
            values.setdefault("paths", []).append(argument)
            continue
        if argument not in by_spelling:
            return None
        name, kind = by_spelling[argument]
        try:
            values[name] = _value(kind, rest, values.get(name, []))
        except (ValueError, StopIteration):
            return None
    return values if "paths" in values else None


def _value(kind: Any, rest: Any, earlier: Any) -> Any:
    if kind is bool:
        return True
    text = next(rest)
    if get_origin(kind) is list:
        return [*earlier, text]
    if kind is int and not (text.isascii() and text.isdigit()):
        raise ValueError(text)
    return kind(text) if kind is int or issubclass(kind, Enum) else text
