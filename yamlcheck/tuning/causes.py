"""The fewest values that explain a reject: combinations with which it occurs, and no candidate survives.

A set of points is an integer with a bit for each, so that leaving out a dimension is a few shifts.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import reduce
from itertools import islice
from operator import or_

from .space import Block, Dimension, Option

MOST_COMBINATIONS = 2_000  # of one reject, before they are merged
_MOST_WIDENED = 60  # it takes a time that grows with their square
_DIGITS = bytes.maketrans(b"\0\1", b"01")

# For each dimension that matters, by its key and position, the options with which the reject occurs.
Cause = dict[tuple[str, int], frozenset[Option]]


def _bits(block: Block, flags: Sequence[int]) -> int:
    own = flags[block.start : block.start + block.size]
    return int(bytes(map(bool, own))[::-1].translate(_DIGITS) or b"0", 2)


def causes_in(block: Block, lost: Sequence[int], alive: Sequence[int], blamed: Collection[str]) -> Iterator[Cause]:
    """A dimension that the reject itself blames is given up last, and only if every option of it is affected."""
    rejected, surviving = _bits(block, lost), _bits(block, alive)
    if not rejected:
        return
    dimensions, needed = block.dimensions, []
    is_blamed = [any(key in blamed for option in each.options for key in option.settings) for each in dimensions]
    for at in sorted(range(len(dimensions)), key=lambda at: (is_blamed[at], -at)):
        first, shifts = _first_option(block, at)
        slices = [rejected >> shift & first for shift in shifts]
        fewer_rejected = reduce(or_, slices)
        fewer_surviving = reduce(or_, (surviving >> shift & first for shift in shifts))
        if fewer_rejected & fewer_surviving or (not all(slices) and (is_blamed[at] or not (blamed or surviving))):
            needed.append(at)
        else:
            rejected, surviving = fewer_rejected, fewer_surviving
    points = (at for at, digit in enumerate(reversed(f"{rejected:b}")) if digit == "1")
    for point in islice(points, MOST_COMBINATIONS):
        options = block.options_at(point)
        yield {
            each[:2]: frozenset([options[at]] if at in needed else each.options) for at, each in enumerate(dimensions)
        }


def _first_option(block: Block, at: int) -> tuple[int, range]:
    """The points that have a dimension's first option, and how far those of each option are from them."""
    stride = block.stride(at)
    period = stride * len(block.dimensions[at].options)
    return int(("0" * (period - stride) + "1" * stride) * (block.size // period), 2), range(0, period, stride)


def merged(causes: Iterable[Cause], dimensions: Sequence[Dimension]) -> list[Cause]:
    """Causes that differ in one dimension become one, and a dimension with all of its options is left out."""
    rows = [{each[:2]: cause.get(each[:2], frozenset(each.options)) for each in dimensions} for cause in causes]
    for each in dimensions:
        alike: dict[tuple[frozenset[Option], ...], list[Cause]] = defaultdict(list)
        for row in rows:
            alike[tuple(options for name, options in row.items() if name != each[:2])].append(row)
        rows = [
            {**same[0], each[:2]: frozenset[Option]().union(*(row[each[:2]] for row in same))}
            for same in alike.values()
        ]
    if len(rows) <= _MOST_WIDENED:
        rows = _widened(rows)
    sizes = {each[:2]: len(each.options) for each in dimensions}
    return [{name: options for name, options in row.items() if len(options) < sizes[name]} for row in rows]


def _widened(rows: list[Cause]) -> list[Cause]:
    """Causes may overlap, so `A, or B without A` becomes `A, or B`. One that another holds is dropped."""

    def holds(wide: Cause, row: Cause, but: object = None) -> bool:
        return all(name == but or options <= wide[name] for name, options in row.items())

    for row in rows:
        for name in row:
            row[name] = row[name].union(*(other[name] for other in rows if holds(other, row, but=name)))
    kept: list[Cause] = []
    for row in rows:
        if not any(holds(other, row) for other in kept):
            kept = [*(other for other in kept if not holds(row, other)), row]
    return kept
