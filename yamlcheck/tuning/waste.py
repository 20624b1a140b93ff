"""The values of a config that add nothing: no survivor has them, or other values give the same solutions."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from .parameters import Choice
from .space import Block, Dimension, Option
from .verdicts import Verdicts


class Waste(NamedTuple):
    key: str  # a parameter, Groups or CustomKernels
    choice: Choice
    reasons: tuple[str, ...] = ()  # the rejects of its candidates, the commonest first; none if it has survivors


def wasted(dimensions: Sequence[Dimension], blocks: Sequence[tuple[Block, Verdicts]]) -> Iterator[Waste]:
    """All that is yielded can be removed together. Of values that give the same solutions, the first stays."""
    places = defaultdict(list)
    for block, verdicts in blocks:
        names = verdicts.names[:]  # a point is struck out here once one of its values is given up
        for at, dimension in enumerate(block.dimensions):
            for digit, option in enumerate(dimension.options):
                places[option].append((block, at, digit, verdicts, names))
    givers: Counter[int] = Counter()  # how many points give each solution
    for _, verdicts in blocks:
        givers.update(filter(None, verdicts.names))
    kept = {key for _, verdicts in blocks for key in verdicts.kept}
    for dimension in dimensions:
        left = len(dimension.options)
        for option in filter(places.__contains__, reversed(dimension.options)):
            own: Counter[int] = Counter()
            for block, at, digit, _, names in places[option]:
                own.update(filter(None, map(names.__getitem__, block.points_with(at, digit))))
            if (left == 1 and own) or any(count == givers[name] for name, count in own.items()):
                yield from (Waste(dimension.key, choice) for choice in _repeats(option, dimension.key in kept))
                continue
            left -= 1
            givers.subtract(own)
            reasons: Counter[str] = Counter()
            has_survivors = False
            for block, at, digit, verdicts, names in places[option]:
                for point in block.points_with(at, digit):
                    names[point] = 0
                    has_survivors = has_survivors or bool(verdicts.names[point])
                    reasons[verdicts.reasons[point]] += 1
            ranked = () if has_survivors else tuple(reason for reason, _ in reasons.most_common())
            yield from (Waste(dimension.key, choice, ranked) for choice in option.choices)


def _repeats(option: Option, is_kept: bool) -> Iterator[Choice]:
    """Of alike values that the derivation always overwrites, all but the first. Else those written twice."""
    seen = set()
    for choice in option.choices:
        value = repr(choice.settings) if is_kept else ""
        if value in seen:
            yield choice
        seen.add(value)
