"""Nearby values that the derivation is known to accept."""

from collections.abc import Iterator
from typing import Any

from ..schema.revisions import base_revision
from .checked_file import CheckedFile
from .registers import overflow

BUDGET = 80  # derivations for one solution
TRIES_A_KEY = 10
OFFERS_A_KEY = 2
MOST_KEYS = 3
# Changing one of these alone would hide the reject, or contradict the keys that describe the instruction.
_NEVER = ("NoReject", "WavefrontSize", "KernelLanguage", "MaxLDS", "WorkGroupMappingXCC")


def suggestions(file: CheckedFile, position: int) -> tuple[tuple[str, Any], ...]:
    """(key, value) pairs, each of which alone gets the solution accepted."""
    failure = file.derive_with(position, {}).failure
    keys = [culprit.key for culprit in failure.culprits if not culprit.in_problem] if failure else []
    offers: dict[str, list[Any]] = {}
    budget = BUDGET
    for key in keys:
        for value in _candidates(file, position, key):
            if budget == 0 or len(offers.get(key, ())) == OFFERS_A_KEY:
                break
            budget -= 1
            derived = file.derive_with(position, {key: value})
            if derived.outcome == "accepted" and (derived.hand_written or not overflow(derived.state, file.deriver)):
                offers.setdefault(key, []).append(value)
        if len(offers) == MOST_KEYS:
            break
    return tuple((key, value) for key, values in offers.items() for value in sorted(values))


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
