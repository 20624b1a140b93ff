"""The values of a config that add nothing: no survivor has them, or other values give the same solutions."""

from array import array
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from copy import copy
from functools import partial
from itertools import compress, count, islice
from typing import NamedTuple

from .parameters import Choice
from .space import Block, Dimension, Option
from .verdicts import OVERFLOW, Solutions, Verdicts


class Waste(NamedTuple):
    key: str  # a parameter, Groups or CustomKernels
    choice: Choice
    reasons: tuple[str, ...] = ()  # the rejects of its candidates, or OVERFLOW; none if others give its solutions


class _Place(NamedTuple):
    """Where an option stands in one block."""

    points: Callable[[], Iterator[int]]
    verdicts: Verdicts
    numbers: "array[int]"  # of the points' solutions; a point is struck out once one of its values is given up


def wasted(
    dimensions: Sequence[Dimension], blocks: Sequence[tuple[Block, Verdicts]], solutions: Solutions
) -> Iterator[Waste]:
    """All that is yielded can be removed together. Of values that give the same solutions, the first stays."""
    places, givers, numbered = defaultdict(list), solutions.givers[:], list(map(copy, solutions.numbers))
    for (block, verdicts), numbers in zip(blocks, numbered, strict=True):
        for at, dimension in enumerate(block.dimensions):
            for digit, option in enumerate(dimension.options):
                places[option].append(_Place(partial(block.points_with, at, digit), verdicts, numbers))
    kept = {key for _, verdicts in blocks for key in verdicts.kept}
    totals = Counter(reason for _, verdicts in blocks for reason in verdicts.reasons)
    staying = [dict.fromkeys(dimension.options) for dimension in dimensions]
    for dimension, left in zip(dimensions, staying, strict=True):
        for option in filter(places.__contains__, list(reversed(left))):
            reasons = _rejects_if_dead(places[option], totals)
            if reasons or (len(left) > 1 and _give_up(places[option], givers)):
                del left[option]
                yield from (Waste(dimension.key, choice, reasons) for choice in option.choices)
            else:
                yield from (Waste(dimension.key, choice) for choice in _repeats(option, dimension.key in kept))
    if not 0 < solutions.register_overflows < solutions.distinct:
        return
    # What can be given up once the overflowing solutions count for nothing was kept only for them.
    for (_, verdicts), numbers in zip(blocks, numbered, strict=True):
        for point in compress(count(), verdicts.overflows):
            numbers[point] = 0
    for dimension, left in zip(dimensions, staying, strict=True):
        for option in filter(places.__contains__, list(reversed(left))):
            if len(left) > 1 and _give_up(places[option], givers):
                del left[option]
                yield from (Waste(dimension.key, choice, (OVERFLOW,)) for choice in option.choices)


def _rejects_if_dead(places: Sequence[_Place], totals: Counter[str]) -> tuple[str, ...]:
    """First the reject that is most particular to this option."""
    if any(verdicts.names[point] for points, verdicts, _ in places for point in points()):
        return ()
    reasons = Counter(verdicts.reasons[point] for points, verdicts, _ in places for point in points())
    return tuple(sorted(reasons, key=lambda reason: (-reasons[reason] / totals[reason], -reasons[reason])))


def _give_up(places: Sequence[_Place], givers: "array[int]") -> bool:
    """Strikes out the option's points, if others give all of their solutions."""

    def numbers() -> Iterator[int]:
        return (place.numbers[point] for place in places for point in place.points() if place.numbers[point])

    for taken, number in enumerate(numbers()):
        if givers[number] == 1:
            for earlier in islice(numbers(), taken):
                givers[earlier] += 1
            return False
        givers[number] -= 1
    for place in places:
        for point in place.points():
            place.numbers[point] = 0
    return True


def _repeats(option: Option, is_kept: bool) -> Iterator[Choice]:
    """Of alike values that the derivation always overwrites, all but the first. Else those written twice."""
    seen = set()
    for choice in option.choices:
        value = repr(choice.settings) if is_kept else ""
        if value in seen:
            yield choice
        seen.add(value)
