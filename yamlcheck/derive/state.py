"""What a pass is, what it works on, and how it stops the derivation."""

from collections.abc import Callable
from typing import Any

from ..schema.gpus import Gpu
from .operands import Operand
from .problem import Problem

# A solution under upstream's key names. A key that starts with WORKING carries a value from
# one pass to a later one and is not part of the result. Lists and mappings in it are shared
# with other solutions, so a pass replaces them and never changes them in place.
State = dict[str, Any]
WORKING = "~"

Pass = Callable[[State, Problem, Gpu], None]


def plain_state(state: State) -> dict[str, Any]:
    """The state as JSON values, without its working keys."""
    return {str(key): _plain(value) for key, value in state.items() if not str(key).startswith(WORKING)}


def _plain(value: Any) -> Any:
    if value is None or isinstance(value, int | float):
        return value
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    if isinstance(value, dict):
        return {str(key): _plain(item) for key, item in value.items()}
    return str(value)


class Stop(Exception):
    """Ends the derivation for the reason that `rejects/*.json` lists under `reason`.

    `numbers` fill the fields of the message that are not state or ProblemType keys. Those called
    `key` and `other_key` name keys, which are blamed before the ones that the catalogue lists.
    """

    def __init__(self, reason: str, operand: Operand | None = None, **numbers: object) -> None:
        super().__init__(reason)
        self.reason = reason
        self.operand = operand
        self.numbers = numbers


class Rejected(Stop):
    """A build refuses the solution."""


class Crashed(Stop):
    """A build dies of an exception, or never finishes."""


class Unconfirmed(Stop):
    """What a build does from here on is not modelled."""


class Described(Exception):
    """The solution is accepted as it stands: its kernel is written by hand, and there is nothing to derive."""
