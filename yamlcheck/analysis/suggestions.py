"""Nearby values that the derivation is known to accept, and what stands in the way of the obvious ones."""

import re
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from ..derive import Derived, Failure
from ..findings import both, either, shown
from ..schema.revisions import base_revision
from .checked_file import CheckedFile
from .registers import overflow

BUDGET = 80  # derivations for one solution's suggestions
TRIES_A_KEY = 10
OFFERS_A_KEY = 2
MOST_KEYS = 3
MOST_OBVIOUS_EDITS = 5
# Changing one of these alone would hide the reject, or contradict the keys that describe the instruction.
_NEVER = ("NoReject", "WavefrontSize", "KernelLanguage", "MaxLDS", "WorkGroupMappingXCC")


class Advice(NamedTuple):
    suggestions: tuple[tuple[str, Any], ...]  # (key, value) pairs, each of which alone gets the solution accepted
    sentences: tuple[str, ...]  # to follow the reject's own help


def advice_for(file: CheckedFile, position: int) -> Advice:
    rejected = file.derive_with(position, {})
    offers = _offers(file, position, rejected)
    accepted = [f"accepted with {key}: {either(values)}" for key, values in offers.items()]
    suggestions = tuple((key, value) for key, values in offers.items() for value in values)
    return Advice(suggestions, (*_after_the_obvious_edit(file, position, rejected, offers), *accepted))


def _obstacle(file: CheckedFile, derived: Derived) -> str | None:
    """What keeps a build from making a kernel of it, if anything is known to."""
    found = derived.failure or (None if derived.hand_written else overflow(derived.state, file.deriver))
    return found.message if found else None


def _keys(failure: Failure | None) -> list[str]:
    return [culprit.key for culprit in failure.culprits if not culprit.in_problem] if failure else []


def _named_in_help(failure: Failure) -> list[str]:
    return [word for word in dict.fromkeys(re.findall(r"\w+", failure.help)) if word in _keys(failure)]


def _offers(file: CheckedFile, position: int, rejected: Derived) -> dict[str, list[Any]]:
    offers: dict[str, list[Any]] = {}
    budget = BUDGET
    overflowing = None if rejected.failure or rejected.hand_written else overflow(rejected.state, file.deriver)
    for key in overflowing.keys if overflowing else _keys(rejected.failure):
        for value in _candidates(file, position, key):
            if budget == 0 or len(offers.get(key, ())) == OFFERS_A_KEY:
                break
            budget -= 1
            if _obstacle(file, file.derive_with(position, {key: value})) is None:
                offers.setdefault(key, []).append(value)
        if len(offers) == MOST_KEYS:
            break
    return {key: sorted(values) for key, values in offers.items()}


def _after_the_obvious_edit(
    file: CheckedFile, position: int, rejected: Derived, offers: Mapping[str, Any]
) -> Iterator[str]:
    """Does what the reject's help says, for A and then for B if need be, and tells what comes of it.

    If some key alone would do, it also follows the help of later rejects, up to the one that this key is the cure for.
    """
    edits: dict[str, Any] = {}
    derived, first = rejected, rejected.failure
    for _ in range(MOST_OBVIOUS_EDITS):
        if first is None or derived.failure is None:
            break
        is_another = derived.failure.reason != first.reason
        if is_another and (not offers or offers.keys() & _named_in_help(derived.failure)[:1]):
            break
        step = _obvious_edit(file, position, edits, derived.failure)
        if step is None:
            break
        edits, derived = step
    if not edits or derived.outcome == "unconfirmed" or edits.keys() & offers.keys():
        return
    written = both([f"{key}: {shown(value)}" for key, value in edits.items()])
    obstacle = _obstacle(file, derived)
    yield f"but even with {written}, {obstacle}" if obstacle else f"accepted with {written}"


def _obvious_edit(
    file: CheckedFile, position: int, edits: dict[str, Any], failure: Failure
) -> tuple[dict[str, Any], Derived] | None:
    """A value that gets past the reject, for a key that its help names: one that it names too, else the nearest."""
    words = re.findall(r"-?\w+", failure.help)
    for key in _named_in_help(failure)[:2]:
        following = words[words.index(key) :]
        for value in sorted(_candidates(file, position, key), key=lambda value: shown(value) not in following):
            tried = {**edits, key: value}
            derived = file.derive_with(position, tried)
            after = derived.failure
            # A failure that blames this key again has only been exchanged for another of its own.
            if after is None or (derived.outcome != "crashed" and not _is_about(after, key, failure)):
                return tried, derived
    return None


def _is_about(after: Failure, key: str, before: Failure) -> bool:
    blamed = [culprit.key for culprit in after.culprits]
    return key in (blamed if after.reason == before.reason else blamed[:1])


def _candidates(file: CheckedFile, position: int, key: str) -> Iterator[Any]:
    # Where the revision is only a guess, offer nothing that needs a newer one.
    revision = base_revision() if file.revision.guessed else file.revision
    parameter, current = revision.parameters.get(key), file.value(position, key)
    if parameter is None or key in _NEVER or key in file.configs.get(position, ()):
        return
    choices = [value for value in parameter.choices() if type(value) in parameter.types and value != current]
    if len(choices) > 2 * TRIES_A_KEY:
        choices = [value for value in choices if isinstance(value, int) and (value <= 4 or value & (value - 1) == 0)]
    if isinstance(current, int | float) and all(isinstance(value, int | float) for value in choices):
        # The automatic -1 comes last but one, so that it is tried even where there are many sizes.
        sizes = sorted((value for value in choices if value >= 0), key=lambda value: _distance(value, current))
        choices = [*sizes[: TRIES_A_KEY - 1], *(value for value in choices if value == -1)]
    yield from choices[:TRIES_A_KEY]


def _distance(value: float, current: float) -> float:
    low, high = sorted((value + 1, max(current, 0) + 1))
    return high / low
