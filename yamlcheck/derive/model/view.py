"""A state as others read it: a mapping with upstream's keys and plain values."""

from collections.abc import Iterator, Mapping, Sequence
from operator import attrgetter
from typing import Any, Final

from .places import FLAGS, LISTS, NUMBERS, PLACES, TENSOR_FLAGS, TENSOR_NUMBERS
from .state import State
from .tensor import ALWAYS_READ
from .values import ABSENT, as_written, is_stored

_OF_A_MATRIX: Final = [name for name, _ in TENSOR_NUMBERS[0] + TENSOR_FLAGS[0]]
_ALWAYS_FILLED: Final = attrgetter(
    *[name for name, _ in NUMBERS + LISTS + FLAGS],
    *[f"{tensor}.{name}" for tensor in ("a", "b") for name in _OF_A_MATRIX],
    *[f"{tensor}.{name}" for tensor in ("mxsa", "mxsb", "metadata") for name in ALWAYS_READ],
)


class StateView(Mapping[str, Any]):
    def __init__(self, state: State) -> None:
        self.typed = state

    def get(self, key: Any, default: Any = None) -> Any:
        value = self.typed.value(key)
        kind = type(value)
        if kind is int or kind is bool:
            return value
        return as_written(value) if is_stored(value) and key != "ProblemType" else default

    def __getitem__(self, key: Any) -> Any:
        value = self.get(key, ABSENT)
        if value is ABSENT:
            raise KeyError(key)
        return value

    def __contains__(self, key: Any) -> bool:
        return self.get(key, ABSENT) is not ABSENT

    def __iter__(self) -> Iterator[Any]:
        s = self.typed
        return iter([key for key in s.inherited | s.own | s.others | PLACES if key in self])

    def __len__(self) -> int:
        return sum(1 for _ in self)


def type_signature(state: Mapping[str, Any], keys: Sequence[str]) -> tuple[object, ...]:
    """Two states with one signature agree in the types that the derivation has given to these keys."""
    if not isinstance(state, StateView):
        return tuple(map(type, map(state.get, keys)))
    others = state.typed.others
    return (*map(type, _ALWAYS_FILLED(state.typed)), *others, *map(type, others.values()))


def rederived(state: Mapping[str, Any], solution: dict[str, Any], keys: tuple[str, ...]) -> dict[str, Any]:
    """The derived value of each of these keys that the solution stores with another value."""
    found = {}
    for key in keys:
        stored = solution.get(key, ABSENT)
        if stored is not ABSENT:
            if isinstance(state, StateView) and state.typed.value(key) is stored:
                continue  # the common case, and the quickest to tell
            if (value := state.get(key, stored)) != stored:
                found[key] = value
    return found


def plain_state(state: Mapping[Any, Any]) -> dict[str, Any]:
    """The state as JSON can hold it. A custom kernel's config is ordinary YAML, which may bring dates and sets."""
    return {str(key): _for_json(value) for key, value in state.items() if not str(key).startswith("~")}


def _for_json(value: Any) -> Any:
    match value:
        case dict():
            return {str(key): _for_json(value[key]) for key in value}
        case list() | tuple():
            return list(map(_for_json, value))
        case None | int() | float() | str():
            return value
    return str(value)
