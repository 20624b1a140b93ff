"""The solutions of a file, grouped by what they write for some keys.

Values are told apart by identity, which is quick and keeps `1` from `true`. The reader makes one object of one text.
"""

from collections.abc import Hashable, Iterable
from typing import Any, Final

ABSENT: Final = object()

Positions = tuple[int, ...]


def positions_by(labels: Iterable[Hashable]) -> dict[Any, list[int]]:
    """Where each label stands, in the order in which the labels first appear."""
    groups: dict[Any, list[int]] = {}
    for position, label in enumerate(labels):
        if label in groups:
            groups[label].append(position)
        else:
            groups[label] = [position]
    return groups


class Columns:
    def __init__(self, solutions: list[dict[Any, Any]], varying: set[Any] | None) -> None:
        self._varying = varying
        self._solutions = solutions
        self._everyone = tuple(range(len(solutions)))
        self._ids: dict[Any, list[int]] = {}
        self._holders: dict[Any, dict[int, list[int]]] = {}

    def values(self, key: Any, default: Any = ABSENT) -> list[Any]:
        if self._solutions and not self._may_vary(key):
            return [self._solutions[0].get(key, default)] * len(self._solutions)
        return [solution.get(key, default) for solution in self._solutions]

    def is_everywhere(self, key: Any) -> bool:
        return all(key in each for each in (self._solutions if self._may_vary(key) else self._solutions[:1]))

    def _may_vary(self, key: Any) -> bool:
        return self._varying is None or key in self._varying

    def _varying_ids(self, key: Any) -> list[int]:
        """Empty if all solutions are known to agree, as they do in most keys."""
        if key not in self._ids:
            self._ids[key] = list(map(id, self.values(key))) if self._may_vary(key) else []
        return self._ids[key]

    def holders(self, key: Any, value: Any) -> Positions:
        """The solutions that have this very value, or that lack the key if it is ABSENT."""
        ids = self._varying_ids(key)
        if not ids:
            return self._everyone if self._solutions and self._solutions[0].get(key, ABSENT) is value else ()
        if key not in self._holders:
            self._holders[key] = positions_by(ids)
        return tuple(self._holders[key].get(id(value), ()))

    def groups(self, keys: Iterable[Any]) -> list[Positions]:
        varying = [ids for key in keys if (ids := self._varying_ids(key))]
        if not varying:
            return [self._everyone] if self._everyone else []
        return [tuple(positions) for positions in positions_by(zip(*varying, strict=True)).values()]

    def equal_groups(self, keys: Iterable[Any], defaults: dict[Any, Any]) -> list[list[int]]:
        """The groups of two or more solutions that have equal values for the keys, written or inherited."""
        groups = [list(self._everyone)] if len(self._everyone) > 1 else []
        for key in filter(self._may_vary, keys):
            default = defaults.get(key)
            groups = [part for group in groups for part in self._parts(group, key, default) if len(part) > 1]
        return groups

    def _parts(self, group: list[int], key: Any, default: Any) -> list[list[int]]:
        parts: dict[Any, list[int]] = {}
        for position in group:
            value = self._solutions[position].get(key, default)
            label = None if isinstance(value, (list, dict)) else value
            if (part := parts.get(label)) is None:
                parts[label] = [position]
            else:
                part.append(position)
        return list(parts.values())
