"""The values of a config that add nothing: no survivor has them, or other values give the same solutions."""

from array import array
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from functools import partial
from itertools import compress, count, islice
from typing import NamedTuple

from .parameters import Choice
from .space import Option, Space
from .verdicts import OVERFLOW, Solutions, Verdicts


class Waste(NamedTuple):
    key: str  # a parameter, Groups or CustomKernels
    choice: Choice
    reasons: tuple[str, ...] = ()  # the rejects of its candidates, or OVERFLOW; none if others give its solutions


def wasted(space: Space, verdicts: Verdicts, solutions: Solutions) -> Iterator[Waste]:
    """All that is yielded can be removed together. Of values that give the same solutions, the first stays."""
    places, givers, numbers = defaultdict(list), solutions.givers[:], solutions.numbers[:]
    for block in space.blocks:
        for at, dimension in enumerate(block.dimensions):
            for digit, option in enumerate(dimension.options):
                places[option].append((block, at, digit))

    def points(option: Option) -> Iterator[int]:
        return (point for block, at, digit in places[option] for point in block.points_with(at, digit))

    totals = Counter(verdicts.reasons)
    staying = [(dimension.key, dict.fromkeys(dimension.options)) for dimension in space.dimensions]
    for key, left in staying:
        for option in filter(places.__contains__, list(reversed(left))):
            is_dead = not any(verdicts.names[point] for point in points(option))
            if is_dead or (len(left) > 1 and _give_up(partial(points, option), numbers, givers)):
                del left[option]
                rejects = Counter(map(verdicts.reasons.__getitem__, points(option) if is_dead else ()))
                # First the reject that is most particular to this option.
                reasons = tuple(sorted(rejects, key=lambda each: (-rejects[each] / totals[each], -rejects[each])))
                yield from (Waste(key, choice, reasons) for choice in option.choices)
            else:
                yield from (Waste(key, choice) for choice in _repeats(option, key in verdicts.kept))
    if not 0 < solutions.register_overflows < solutions.distinct:
        return
    # What can be given up once the overflowing solutions count for nothing was kept only for them.
    for point in compress(count(), verdicts.overflows):
        numbers[point] = 0
    for key, left in staying:
        for option in filter(places.__contains__, list(reversed(left))):
            if len(left) > 1 and _give_up(partial(points, option), numbers, givers):
                del left[option]
                yield from (Waste(key, choice, (OVERFLOW,)) for choice in option.choices)


def _give_up(points: Callable[[], Iterator[int]], numbers: "array[int]", givers: "array[int]") -> bool:
    """Strikes out the points, by clearing their solutions' numbers, if others give all of those solutions."""
    for taken, number in enumerate(numbers[point] for point in points() if numbers[point]):
        if givers[number] == 1:
            for earlier in islice((numbers[point] for point in points() if numbers[point]), taken):
                givers[earlier] += 1
            return False
        givers[number] -= 1
    for point in points():
        numbers[point] = 0
    return True


def _repeats(option: Option, is_kept: bool) -> Iterator[Choice]:
    """Of alike values that the derivation always overwrites, all but the first. Else those written twice."""
    seen = set()
    for choice in option.choices:
        value = repr(choice.settings) if is_kept else ""
        if value in seen:
            yield choice
        seen.add(value)
