"""A state as others read it: a mapping with upstream's keys and plain values."""

from collections.abc import Iterator, Mapping
from typing import Any

from .places import PLACES
from .state import State
from .values import as_written, is_stored


class StateView(Mapping[str, Any]):
    def __init__(self, state: State) -> None:
        self._state = state

    def get(self, key: str, default: Any = None) -> Any:
        value = self._state.value(key)
        if type(value) is int or type(value) is bool:
            return value
        return as_written(value) if is_stored(value) else default

    def __getitem__(self, key: str) -> Any:
        value = self.get(key, self)
        if value is self:
            raise KeyError(key)
        return value

    def __iter__(self) -> Iterator[str]:
        state = self._state
        return iter([key for key in state.written | PLACES if is_stored(state.value(key))])

    def __len__(self) -> int:
        return sum(1 for _ in self)


def plain_state(state: Mapping[str, Any]) -> dict[str, Any]:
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
