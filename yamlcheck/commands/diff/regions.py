"""The regions of sizes that a change can reach, each cut down until one size speaks for all of it.

A region starts as the sizes that are rounded to a changed row. One of them is looked up on both sides, and the
region is cut wherever either search made a decision. The parts that were cut off are tried in their turn.
"""

import math
from collections.abc import Collection, Iterable, Iterator, Mapping
from functools import lru_cache
from itertools import chain, filterfalse, groupby, product, starmap
from typing import NamedTuple

from ...analysis.identity import Kernel
from ...logic.table import Size
from ...lookup.predicates import Demand
from ...search.calls import Call
from ...search.library import Answer, Library, Table
from ...search.tables import JoinedTable, Row

_USUAL = (8192, 8192, 8, 8192)  # how far a size goes into an open end


class Span(NamedTuple):
    """The lengths above `floor` and up to `top` that are multiples of `step`, but not of `not_step`."""

    floor: int = 0
    top: int = 0  # 0 is an open end, and for `not_step` it is none
    step: int = 1
    not_step: int = 0

    def split(self, demand: Demand) -> tuple["Span", "Span"]:
        """The lengths that meet a demand, and those that do not."""
        floor, top, step, not_step = self
        number = demand.number
        if demand.relation == "%":
            return self._replace(step=math.lcm(step, number)), self._replace(not_step=math.gcd(not_step, number))
        halves = Span(max(floor, number), top, step, not_step), Span(floor, min(top or number, number), step, not_step)
        return halves if demand.relation == ">" else halves[::-1]


Region = tuple[Span, ...]
_ANY, _UNBATCHED, _BATCHED = Span(), Span(0, 1), Span(1)


@lru_cache(maxsize=1 << 16)
def _example(span: Span, usual: int) -> int | None:
    """The roundest length, and so one that most kernels take. The top comes last, as a row is likely to have it."""
    floor, top, step, not_step = span
    for highest in (top - 1, top) if top else (max(2 * floor + 2 * step, usual),):
        for power in reversed(range(highest.bit_length())):
            unit = math.lcm(1 << power, step)
            for length in highest // unit * unit, highest // unit * unit - unit:
                if length > floor and (not not_step or length % not_step):
                    return length
    return None


def explore(
    old: Library, new: Library, call: Call, regions: Iterable[Region]
) -> Iterator[tuple[int, Region, Answer, Answer]]:
    """Each part of each region, with the region's number and the two answers for an example without a row."""
    waiting, tried = list(regions)[::-1], set()
    count = unbegun = len(waiting)
    olds, news = (set(side.tables(call) if waiting else ()) for side in (old, new))
    listing = (
        (new if each in news else old).joined(each)
        for each in olds | news
        if each[0].library_type == "Equality" or each not in olds & news
    )
    rows = {size for table in listing if isinstance(table, JoinedTable) for size in table.sizes}
    has_ranges = any(table[0].library_type == "Range" for table in olds | news)
    hopeless: list[list[Demand]] = []  # every solution refuses a size that meets none of a list
    while waiting:
        region = waiting.pop()
        unbegun = min(unbegun, len(waiting))
        size = next(filterfalse(rows.__contains__, _examples(region)), None) or next(_examples(region), None)
        if size is None:
            continue
        if unmet := next((each for each in hopeless if not any(demand.holds(size) for demand in each)), None):
            _cut(region, size, unmet, waiting)
            continue
        before, after = old.ask(sized := call._replace(size=size)), new.ask(sized)
        reasons = [_unmet(row, size) for row in _refusing(before) + _refusing(after)]
        unmet = list(dict.fromkeys(filter(None, reasons)))
        if before.outcome == after.outcome == "nothing" and unmet and all(reasons) and not has_ranges:
            hopeless.append(unmet)
        # The other tests limit a product of lengths, so a smaller size may pass.
        halves = [] if all(reasons) else [Demand(axis, "<=", size[axis] // 2) for axis in (0, 1) if size[axis] > 512]
        cuts = (Demand(axis, "<=", bound) for step in before.steps + after.steps for axis, bound in step.cuts)
        met = (demand for row in before.winners + after.winners for demand in row.served_by.demands)
        region = _cut(region, size, chain(cuts, unmet, met, halves), waiting)
        if size not in tried:  # the regions of an old and a new row overlap
            tried.add(size)
            yield count - unbegun - 1, region, before, after


def _examples(region: Region) -> Iterator[Size]:
    """The roundest size, and then some that differ from it in one length."""
    size = tuple(_example(span, usual) or 0 for span, usual in zip(region, _USUAL, strict=True))
    if all(size):
        yield size
        for axis in 3, 1, 0:
            for demand in Demand(axis, ">", size[axis]), Demand(axis, "<=", size[axis] - 1):
                if demand.number and (length := _example(region[axis].split(demand)[0], _USUAL[axis])):
                    yield *size[:axis], length, *size[axis + 1 :]


def _cut(region: Region, size: Size, demands: Iterable[Demand], rests: list[Region]) -> Region:
    """The part of a region that meets the same demands as `size`. The other parts are added to `rests`."""
    for demand in demands:
        axis, span = demand.axis, region[demand.axis]
        if demand.relation == "%" or span.floor < demand.number < (span.top or math.inf):
            own, rest = span.split(demand)[:: 1 if demand.holds(size) else -1]
            if _example(rest, _USUAL[axis]):
                rests.append((*region[:axis], rest, *region[axis + 1 :]))
                region = *region[:axis], own, *region[axis + 1 :]
    return region


def _refusing(answer: Answer) -> list[Row]:
    """One row for each solution that was passed over."""
    return list({(row.file, row.solution): row for row, _ in answer.passed_over}.values())


def _unmet(row: Row, size: Size) -> Demand | None:
    return next((demand for demand in row.served_by.demands if not demand.holds(size)), None)


def changed_regions(old: Library, new: Library, call: Call) -> tuple[list[Region], list[Region]]:
    """Those in which a search may take another way, and those in which a kernel is only replaced like for like."""
    needed: dict[Region, None] = {}
    others: dict[Region, None] = {}
    for side, other in (new, old), (old, new):
        counterparts = {_place(table): table for table in other.tables(call)}
        for entries in side.tables(call):
            counterpart = counterparts.get(_place(entries))
            if entries == counterpart or entries[0].library_type == "FreeSize":
                continue
            table, rival = side.joined(entries), counterpart and other.joined(counterpart)
            rivals = rival.kernels if isinstance(rival, JoinedTable) else {}
            if not isinstance(table, JoinedTable) or table.kind is None:  # it is broken, or has no rows to go by
                needed[_ANY, _ANY, _UNBATCHED, _ANY] = None
            elif table.kind != "exact":
                changed = {
                    size: rows for size, rows in table.kernels.items() if rows.keys() != rivals.get(size, {}).keys()
                }
                unlike = [size for size, rows in changed.items() if _limits(rows) != _limits(rivals.get(size, {}))]
                needed |= dict.fromkeys(_regions_of(table, unlike))
                others |= dict.fromkeys(_regions_of(table, changed))
            # Without a table to fall back on, a lost size says nothing new.
            elif side is old and any(each[0].library_type != "Equality" for each in counterparts.values()):
                lost = (size for size in table.sizes if size not in rivals and all(size))
                needed |= dict.fromkeys(tuple(Span(length - 1, length) for length in size) for size in lost)
    return list(needed), [region for region in others if region not in needed]


def _place(table: Table) -> tuple[object, ...]:
    return table[0].hardware, table[0].shard, table[0].library_type, frozenset(entry.gemm for entry in table)


def _limits(rows: Mapping[Kernel, Row]) -> list[str]:
    return [row.served_by.limits for row in rows.values()]


def _regions_of(table: JoinedTable, changed: Collection[Size]) -> Iterable[Region]:
    if table.kind == "grid":
        return _of_a_grid(table, changed) if changed else ()
    if table.kind == "ranges":
        pairs = (zip(size[::2], size[1::2], strict=True) for size in changed)
        return (tuple(Span(max(low - 1, 0), max(high, 0)) for low, high in each) for each in pairs)
    # A distance has no borders that are worth following, so only the size beside the point is tried.
    return ((*(Span(length - 1, length) for length in size[:3]), Span(size[3], size[3] + 1)) for size in changed)


def _of_a_grid(table: JoinedTable, changed: Iterable[Size]) -> Iterator[Region]:
    """The cells with a changed row, and those from which a search can walk on to one.

    A batched call on a grid without batches is folded, and so ends where a plain call of another size does.
    """
    cells, sizes = {size[:2] for size in changed}, table.sizes
    batches = (_UNBATCHED, _BATCHED) if any(size[2] != 1 for size in sizes) else (_UNBATCHED,)
    next_column_leads_on = True  # from the end of the table, the search walks back over all of it
    for _, column in groupby(reversed(range(len(sizes))), lambda at: sizes[at][0]):
        leads_on, next_column_leads_on = next_column_leads_on, False
        for cell, places in groupby(column, lambda at: sizes[at][:2]):
            if leads_on or cell in cells:
                rows = list(places)
                spans = list(starmap(Span, table.borders.coarse.reach(sizes[rows[0]])))
                if leads_on := cell in cells or _may_all_refuse(list(map(table.row, rows)), spans):
                    next_column_leads_on = True
                    yield from product(spans[:1], spans[1:2], batches, [_ANY])


def _may_all_refuse(rows: list[Row], spans: list[Span]) -> bool:
    """Whether the rows of a cell with one batch all refuse its smallest size with odd lengths."""
    awkward = spans[0].floor + 1 | 1, spans[1].floor + 1 | 1, 1, 1
    smallest = spans[0].floor + 1, spans[1].floor + 1, 1, 1
    return any(
        all(not all(each.holds(awkward) and each.holds(smallest) for each in row.served_by.demands) for row in group)
        for _, group in groupby(rows, lambda row: row.size[2])
    )
