"""The candidates of a size group, as products that can be counted and indexed without being listed."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from typing import Any, NamedTuple

from . import custom_kernels
from .config import SizeGroup
from .parameters import GROUPS, Axis, Choice

# Today's tuner reads these before a solution gets its defaults, so with an empty list every candidate is dropped.
_READ_FIRST = ("MatrixInstruction", "WorkGroup", "WavefrontSize")
_MOST_PATTERNS = 50_000  # of replaced axes; a real config has a handful

IsAlike = Callable[[Any], bool]


@dataclass(eq=False)
class Option:
    """Choices that derive alike. `settings` are derived in place of them all."""

    choices: list[Choice]
    settings: dict[str, Any]
    variety: int  # how many of the choices differ


class Dimension(NamedTuple):
    key: str  # a parameter, Groups or CustomKernels
    position: int  # tells one group from another
    options: tuple[Option, ...]


class Block(NamedTuple):
    """A plain product. A point is one option of each dimension, and the first dimension varies fastest."""

    constants: dict[str, Any]
    dimensions: tuple[Dimension, ...]
    start: int  # how many points the size group has before it

    @property
    def size(self) -> int:
        return math.prod(len(dimension.options) for dimension in self.dimensions)

    def stride(self, at: int) -> int:
        return math.prod(len(dimension.options) for dimension in self.dimensions[:at])

    def options_at(self, point: int) -> list[Option]:
        chosen = []
        for dimension in self.dimensions:
            point, digit = divmod(point, len(dimension.options))
            chosen.append(dimension.options[digit])
        return chosen

    def points_with(self, at: int, digit: int) -> Iterator[int]:
        """Counted from the start of the size group."""
        stride = self.stride(at)
        for start in range(digit * stride, self.size, stride * len(self.dimensions[at].options)):
            yield from range(self.start + start, self.start + start + stride)


class Space:
    """Where an entry of a group takes the place of an axis, the candidates are several blocks and not one."""

    def __init__(self, group: SizeGroup, alike: Mapping[str, IsAlike], *, entries_replace_axes: bool) -> None:
        lists, groups = group.parameters
        self.constants = {
            name: axis.choices[0].settings[name] for name, axis in lists.items() if len(axis.choices) == 1
        }
        if entries_replace_axes:
            self.constants |= {name: None for name in _READ_FIRST if name in lists and not lists[name].choices}
        self.axes = [_axis(name, axis, alike.get(name)) for name, axis in lists.items() if len(axis.choices) > 1]
        self.groups = [Dimension(GROUPS, at, _options(axis.choices)) for at, axis in enumerate(groups)]
        self.kernels = Dimension(custom_kernels.SECTION, 0, _options(group.kernels or ()))
        self.dimensions = (*self.axes, *self.groups, self.kernels)
        self._forks = group.forks
        self._replaceable = frozenset(axis.key for axis in self.axes if entries_replace_axes)

    def _parts(self, group: Dimension) -> dict[frozenset[str], Dimension]:
        """The group's entries, by the axes that they replace."""
        parts = defaultdict(list)
        for option in group.options:
            parts[self._replaceable.intersection(option.settings)].append(option)
        return {replaced: group._replace(options=tuple(options)) for replaced, options in parts.items()}

    def count(self, weight: Callable[[Option], int], limit: int) -> int:
        """The sum over all points of their options' weights, multiplied. Past `limit` it may be too low."""
        custom = sum(map(weight, self.kernels.options))
        if not self._forks or not all(group.options for group in self.groups):
            return custom
        lengths = {axis.key: sum(map(weight, axis.options)) for axis in self.axes}
        groups = list(map(self._parts, self.groups))
        last_group = {key: at for at, parts in enumerate(groups) for replaced in parts for key in replaced}
        # The ways to choose entries, by the axes that they replace and that a later group may replace too.
        ways = Counter({frozenset[str](): math.prod(lengths[key] for key in lengths.keys() - last_group.keys())})
        for at, parts in enumerate(groups):
            if ways.total() > limit or len(ways) * len(parts) > _MOST_PATTERNS:
                return max(ways.total(), limit + 1)
            settled = {key for key, last in last_group.items() if last == at}
            earlier, ways = ways, Counter()
            for replaced, part in parts.items():
                entries = sum(map(weight, part.options))
                for before, count in earlier.items():
                    free = math.prod(lengths[key] for key in settled - before - replaced)
                    ways[(before | replaced) - settled] += count * entries * free
        return custom + ways.total()

    @cached_property
    def blocks(self) -> list[Block]:
        blocks, start = [], 0
        for parts in product(*(self._parts(group).items() for group in self.groups)) if self._forks else ():
            kept = [axis for axis in self.axes if not any(axis.key in replaced for replaced, _ in parts)]
            blocks.append(Block(self.constants, (*kept, *(part for _, part in parts)), start))
            start += blocks[-1].size
        return [*blocks, Block({}, (self.kernels,), start)] if self.kernels.options else blocks


def _options(choices: Iterable[Choice]) -> tuple[Option, ...]:
    equal = defaultdict(list)
    for choice in choices:
        equal[repr(choice.settings)].append(choice)
    return tuple(Option(each, each[0].settings, 1) for each in equal.values())


def _axis(name: str, axis: Axis, is_alike: IsAlike | None) -> Dimension:
    alike = [choice for choice in axis.choices if is_alike and is_alike(choice.settings[name])]
    options = list(_options(choice for choice in axis.choices if not (is_alike and is_alike(choice.settings[name]))))
    if alike:
        values = {choice.settings[name] for choice in alike}
        options.append(Option(alike, {name: max(values)}, len(values)))
        options.sort(key=lambda option: option.choices[0].nodes[0].start)
    return Dimension(name, 0, tuple(options))
