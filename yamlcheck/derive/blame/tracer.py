"""Traces the keys that a rule reads back to the inputs that someone wrote, by the sources that the passes declare."""

import json
from collections import ChainMap, deque
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from ...schema.gpus import Gpu
from ...schema.parameters import Parameter
from ...schema.revisions import Revision
from ..model import Problem
from ..model.fields import LIST_LENGTHS
from ..model.outcome import Culprit
from ..model.sources import DERIVED, OVERRIDDEN, TERM, Source

MOST_CULPRITS = 10
_MOST_SUMS = 4
_LONGEST_TEXT = 160
_ABSENT = object()
# Inputs that no parameter table describes.
_STORED_NUMBERS = ("MIInputPerThread", "EnableMatrixInstruction", "LSC", "LSP", "NumLoads", "GlobalReadVectorWidth")


def spell(value: object) -> str:
    """A value as a logic file would have it."""
    if value is None or isinstance(value, bool):
        return json.dumps(value)
    text = str(value) or '""'
    return text if len(text) <= _LONGEST_TEXT else text[:_LONGEST_TEXT] + "..."


class Tracer:
    """One stopped derivation: the state that it began with and the state that it had reached."""

    def __init__(
        self, start: Mapping[str, Any], state: Mapping[str, Any], problem: Problem, gpu: Gpu, revision: Revision
    ) -> None:
        self.start = start
        self.state = state
        any_state: Any = state  # a ChainMap only reads its later mappings
        self.values = ChainMap({"gpu": gpu.name}, problem.values, any_state)
        self.problem = problem
        self._revision = revision
        self._derived = DERIVED["matrix" if state.get("EnableMatrixInstruction", "MIBlock" in state) else "mac"]

    def trace(self, keys: Iterable[str]) -> tuple[tuple[Culprit, ...], tuple[str, ...]]:
        """The inputs behind these keys, the likeliest culprit first, and the sums that lead from them."""
        keys = list(dict.fromkeys(keys))
        found = self._walk(keys)
        # An impossible value is the best suspect. After it comes one that disagrees with a stored result.
        moved = self._walk([key for key in keys if self._has_moved(key)])
        still = self._walk([key for key in keys if self._has_stayed(key)]).keys() - moved.keys() - {*keys}
        ranked = sorted(found, key=lambda key: (not self.is_unlisted(key), key in still))[:MOST_CULPRITS]
        culprits = (Culprit(key, self._in_problem(key), self._label(key, found[key])) for key in ranked)
        return tuple(culprits), tuple(self._sums(keys))[:_MOST_SUMS]

    def knows(self, key: str) -> bool:
        """A rule for any operand may name a twin that does not exist, such as TransposeMetadata."""
        return key in self.values or key in self._derived

    def inputs_behind(self, keys: Iterable[str]) -> list[str]:
        return list(self._walk(list(keys)))

    def input(self, key: str) -> Any:
        return (self.problem.values if self._in_problem(key) else self.start).get(key, _ABSENT)

    def is_malformed(self, key: str) -> bool:
        """Whether an input is not even the right kind of thing, such as text for a number or too short a list."""
        value = self.input(key)
        if value is _ABSENT:
            return False
        if key in LIST_LENGTHS:
            numbers = isinstance(value, list) and all(isinstance(item, int) for item in value)
            return not numbers or len(value) < LIST_LENGTHS[key]
        kinds = self._parameter(key).types or ((int,) if key.startswith(_STORED_NUMBERS) else ())
        return bool(kinds) and not isinstance(value, (*kinds, int) if {bool, float} & {*kinds} else kinds)

    def is_unlisted(self, key: str) -> bool:
        """Whether an input has a value that upstream's tuning would never give it."""
        value = self.input(key)
        if value is _ABSENT:
            return False
        if self.is_malformed(key):
            return True
        if key.startswith("MI") and key not in self._revision.parameters:
            return any(isinstance(n, int) and n < 1 for n in (value if isinstance(value, list) else [value]))
        return not self._parameter(key).allows(value)

    def _parameter(self, key: str) -> Parameter:
        revision = self._revision
        return (revision.problem_parameters if self._in_problem(key) else revision.parameters).get(key, Parameter())

    def _in_problem(self, key: str) -> bool:
        return key in self.problem.values

    def _has_stayed(self, key: str) -> bool:
        """Whether a derived key comes out as the solution stores it, so that its inputs were hardly edited."""
        return key in self._derived and key in self.start and self.start[key] == self.state.get(key)

    def _has_moved(self, key: str) -> bool:
        return self._source(key) is not None and not self._has_stayed(key)

    def _source(self, key: str) -> Source | None:
        if key in self._derived:
            return self._derived[key]
        if self.start.get(key, _ABSENT) != self.state.get(key, _ABSENT):
            return OVERRIDDEN.get(key)
        return None

    def _walk(self, keys: list[str]) -> dict[str, str]:
        """Each input behind the keys, the nearest first, with the key that it was reached from."""
        found: dict[str, str] = {}
        seen = set(keys)
        queue = deque((key, key) for key in keys)
        while queue:
            key, origin = queue.popleft()
            if key not in self._derived:
                found[key] = origin
            source = self._source(key)
            fresh = [term for term in dict.fromkeys(source.keys if source else ()) if term not in seen]
            seen.update(fresh)
            # A plain formula does not make its terms any less direct a cause.
            if source and source.formula:
                queue.extendleft((term, origin) for term in reversed(fresh))
            else:
                queue.extend((term, origin) for term in fresh)
        return found

    def _label(self, key: str, origin: str) -> str:
        if origin != key:
            return f"gives {origin.lstrip('_')} = {spell(self.values[origin])}" if origin in self.values else ""
        if not self._in_problem(key) and key in self.start and self.start[key] != self.state.get(key):
            return f"becomes {spell(self.state.get(key))}"
        return ""

    def _sums(self, keys: list[str]) -> Iterator[str]:
        pending = list(keys)
        for key in pending:
            source = self._derived.get(key)
            if not (source and source.formula):
                continue
            pending += [term for term in source.keys if term not in pending]
            if not TERM.fullmatch(source.formula) and (numbers := self._worked(key, source.formula)):
                yield f"{key} = {source.formula} = {numbers} = {self.state[key]}"

    def _worked(self, key: str, formula: str) -> str | None:
        """The formula with its numbers in, if they do come to the key's value. A stored copy or a variant may not."""
        try:
            worked = TERM.sub(lambda term: f"{_item(self.values[term[1]], term[2]):d}", formula)
            first, *rest = worked.split()
            total = int(first)
            for sign, number in zip(rest[::2], rest[1::2], strict=True):
                total = total * int(number) if sign == "*" else total // int(number)
        except (LookupError, TypeError, ValueError, ZeroDivisionError):
            return None
        return worked if total == self.state.get(key) else None


def _item(value: Any, index: str | None) -> Any:
    return value if index is None else value[int(index)]
