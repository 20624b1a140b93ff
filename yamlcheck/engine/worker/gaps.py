"""Questions that only ROCm could answer. Asking one ends a derivation, since any guess might be a silent pass."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any


class Unanswerable(BaseException):
    """Not an Exception, so that the checkout's own handlers let it through."""


class Questions:
    """While the checkout is being imported, nothing depends on an answer yet."""

    matter = False
    unanswered: str | None = None  # kept in case the checkout catches everything

    @classmethod
    def give_up(cls, what: str) -> None:
        if cls.matter:
            cls.unanswered = cls.unanswered or what
            raise Unanswerable(what)


class Capabilities(dict):  # type: ignore[type-arg]
    """One of a GPU's tables. The checkout reads several keys with a fallback, which would hide that ours lacks them.

    `probed` gives the table as the checkout's own probe finds it, or None if that cannot run.
    """

    def __init__(self, title: str, values: dict[str, Any], probed: Callable[[], dict[str, Any] | None]) -> None:
        super().__init__(values)
        self._title = title
        self._probed = probed

    def __missing__(self, key: Any) -> Any:
        found = self._probed()
        if found is None:
            Questions.give_up(f"{key} in {self._title}")
        return (found or {})[key]

    def get(self, key: Any, default: Any = None) -> Any:
        try:
            return self[key]
        except KeyError:
            return default

    def __contains__(self, key: Any) -> bool:
        return self.get(key) is not None
