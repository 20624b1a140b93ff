"""The regions of sizes that a change can reach, each cut down until one size speaks for all of it.

A region starts as the sizes that are rounded to a changed row. One of them is looked up on both sides, and the
region is cut wherever either search made a decision. The parts that were cut off are tried in their turn.
"""

import contextlib
import math
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import groupby, product
from typing import NamedTuple

from ...logic.table import Size
from ...lookup.calls import Answer, Call, Row
from ...lookup.files import Kernel
from ...lookup.library import Library, Table
from ...lookup.predicates import UNTESTABLE, Demand
from ...lookup.tables import JoinedTable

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
            return Span(floor, top, math.lcm(step, number), not_step), Span(
                floor, top, step, math.gcd(not_step, number)
            )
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


def explore(old: Library, new: Library, call: Call) -> Iterator[tuple[Region, Answer, Answer]]:
    """Each region with the two answers for its example."""
    waiting, tried = list(dict.fromkeys(_changed_regions(old, new, call)))[::-1], set()
    while waiting:
        region = list(waiting.pop())
        size = tuple(_example(span, usual) or 0 for span, usual in zip(region, _USUAL, strict=True))
        if not all(size):
            continue
        before, after = (side.ask(call._replace(size=size)) for side in (old, new))
        for demand in dict.fromkeys((*_decisions(before), *_decisions(after))):
            axis, span = demand.axis, region[demand.axis]
            if demand.relation == "%" or span.floor < demand.number < (span.top or math.inf):
                own, rest = span.split(demand)[:: 1 if demand.holds(size) else -1]
                if _example(rest, _USUAL[axis]):
                    waiting.append((*region[:axis], rest, *region[axis + 1 :]))
                    region[axis] = own
        if size not in tried:  # the regions of an old and a new row overlap
            tried.add(size)
            yield tuple(region), before, after


def _decisions(answer: Answer) -> Iterator[Demand]:
    size = answer.call.size
    yield from (Demand(axis, "<=", bound) for step in answer.steps for axis, bound in step.cuts)
    for row in answer.winners:
        yield from _demands(row)
        if row.size == size:  # which speaks for no other size
            yield from (Demand(3, "<=", size[3] - 1), Demand(3, "<=", size[3]))
    for row in {(row.file, row.solution): row for row, _ in answer.passed_over}.values():
        unmet = [demand for demand in _demands(row) if not demand.holds(size)]
        # The other tests of a size limit a product of lengths, so a smaller one may pass.
        yield from unmet[:1] or (Demand(axis, "<=", size[axis] // 2) for axis in range(2) if size[axis] > 512)


def _demands(row: Row) -> list[Demand]:
    with contextlib.suppress(*UNTESTABLE):
        return row.file.solution(row.solution).predicates.demands
    return []


def _changed_regions(old: Library, new: Library, call: Call) -> Iterator[Region]:
    for side, other in (new, old), (old, new):
        others = {_place(table): table for table in other.tables(call)}
        for entries in side.tables(call):
            counterpart = others.get(_place(entries))
            if entries == counterpart or entries[0].library_type == "FreeSize":
                continue
            table, rival = side.joined(entries), counterpart and other.joined(counterpart)
            if not isinstance(table, JoinedTable) or table.kind is None:  # it is broken, or has no rows to go by
                yield _ANY, _ANY, _UNBATCHED, _ANY
                continue
            same = rival if isinstance(rival, JoinedTable) else None
            if table.kind == "exact":
                # Without a table to fall back on, a lost size says nothing new.
                if side is old and any(each[0].library_type != "Equality" for each in others.values()):
                    lost = sorted(set(table.sizes).difference(same.sizes if same else ()))
                    yield from (tuple(Span(length - 1, length) for length in size) for size in lost if all(size))
                continue
            changed = sorted({size for size, _ in _contents(table) - (_contents(same) if same else set())})
            if table.kind == "grid":
                yield from _of_a_grid(table, changed, is_batched=any(size[2] != 1 for size in table.sizes))
            elif table.kind == "ranges":
                pairs = (zip(size[::2], size[1::2], strict=True) for size in changed)
                yield from (tuple(Span(max(low - 1, 0), max(high, 0)) for low, high in each) for each in pairs)
            else:  # the nearest point wins
                yield from ((*(Span(x - 1, x) for x in size[:3]), Span(size[3], size[3] + 1)) for size in changed)


def _place(table: Table) -> tuple[object, ...]:
    return table[0].hardware, table[0].shard, table[0].library_type, frozenset(entry.gemm for entry in table)


def _contents(table: JoinedTable) -> set[tuple[Size, Kernel]]:
    return {(row.size, row.kernel) for row in map(table.row, range(len(table.sizes)))}


def _of_a_grid(table: JoinedTable, changed: Iterable[Size], *, is_batched: bool) -> Iterator[Region]:
    """The cells with a changed row, and those from which a search can walk on to one.

    A batched call on a grid without batches is folded, and so ends where a plain call of another size does.
    """
    cells, sizes = {size[:2] for size in changed}, table.sizes
    next_column_leads_on = True  # from the end of the table, the search walks back over all of it
    for _, column in groupby(reversed(range(len(sizes))), lambda at: sizes[at][0]):
        leads_on, next_column_leads_on = next_column_leads_on, False
        for cell, places in groupby(column, lambda at: sizes[at][:2]):
            if leads_on or cell in cells:
                rows = list(places)
                spans = [Span(*table.grid.reach(rows[0], axis)) for axis in range(2)]
                if leads_on := cell in cells or _may_all_refuse(list(map(table.row, rows)), spans):
                    next_column_leads_on = True
                    yield from product(spans[:1], spans[1:], (_UNBATCHED, _BATCHED)[: 1 + is_batched], [_ANY])


def _may_all_refuse(rows: list[Row], spans: list[Span]) -> bool:
    """Whether the rows of a cell with one batch all refuse its smallest size with odd lengths."""
    awkward = spans[0].floor + 1 | 1, spans[1].floor + 1 | 1, 1, 1
    smallest = spans[0].floor + 1, spans[1].floor + 1, 1, 1
    return any(
        all(not all(each.holds(awkward) and each.holds(smallest) for each in _demands(row)) for row in group)
        for _, group in groupby(rows, lambda row: row.size[2])
    )
