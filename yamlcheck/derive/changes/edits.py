"""How a change says what it does to the passes of July 2026."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, Literal, NamedTuple

from ...schema.gpus import Gpu
from ..problem import Problem
from ..state import Pass, State

Condition = Callable[[State, Problem, Gpu], object]


class Edit(NamedTuple):
    """`anchor` is always a July pass, and names its place even where another change has replaced it."""

    anchor: Pass
    place: Literal["before", "instead", "after", "unless"]
    passes: tuple[Pass, ...] = ()
    condition: Condition | None = None


def before(anchor: Pass, *passes: Pass) -> Edit:
    return Edit(anchor, "before", passes)


def after(anchor: Pass, *passes: Pass) -> Edit:
    return Edit(anchor, "after", passes)


def instead_of(anchor: Pass, *passes: Pass) -> Edit:
    """Of two changes that replace one pass, the later in `changes.json` wins."""
    return Edit(anchor, "instead", passes)


def remove(anchor: Pass) -> Edit:
    return instead_of(anchor)


def waive(anchor: Pass, *, when: Condition) -> Edit:
    """Skip the pass, or what has replaced it, for some solutions."""
    return Edit(anchor, "unless", condition=when)


def edited(passes: Iterable[Pass], edits: Sequence[Edit]) -> tuple[Pass, ...]:
    by_anchor: dict[Pass, list[Edit]] = {}
    for edit in edits:
        by_anchor.setdefault(edit.anchor, []).append(edit)
    return tuple(new for old in passes for new in _in_place_of(old, by_anchor.get(old, [])))


def _in_place_of(anchor: Pass, edits: list[Edit]) -> list[Pass]:
    ahead: list[Pass] = []
    body = [anchor]
    behind: list[Pass] = []
    for edit in edits:
        if edit.place == "instead":
            body = list(edit.passes)
        else:
            side = ahead if edit.place == "before" else behind
            side += [step for step in edit.passes if step not in side]
    for edit in edits:
        if edit.condition:
            body = [_skipped(step, edit.condition) for step in body]
    return ahead + body + behind


def _skipped(step: Pass, condition: Condition) -> Pass:
    def guarded(s: State, p: Problem, gpu: Gpu) -> None:
        if not condition(s, p, gpu):
            step(s, p, gpu)

    return guarded


def first_set(values: Mapping[str, Any], *keys: str) -> str | None:
    """The first of the keys that is there and turned on."""
    for key in keys:
        if values.get(key):
            return key
    return None
