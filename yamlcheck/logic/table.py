"""A file's size table, taken apart once for all who read it."""

import math
from collections.abc import Iterator, Sequence
from operator import itemgetter
from typing import Any, Final, NamedTuple
from weakref import WeakKeyDictionary

from ..findings import ERROR, WARNING, Defect, Spot, shown
from ..schema.tables import LIBRARY_TYPES, table
from .document import LogicFile

SIZE_NAMES = ("M", "N", "batch", "K")
RANGE_LENGTH = 8
LEADING_DIMENSIONS = 4
ALL_TO_ALL_NUMBERS = 2
_FIRST: Final = itemgetter(0)
_PLAIN_LIMIT: Final = 2**30

Size = tuple[int, ...]


class Table(NamedTuple):
    """The well-formed rows, as three columns. A size is (M, N, batch, K), or a range's eight bounds."""

    kind: str | None
    positions: Sequence[int]
    sizes: list[Size]
    solutions: list[int]
    malformed: list[Defect]


def size_spot(row: int, label: str = "") -> Spot:
    return Spot(("ExactLogic", row, 0), label)


def solution_spot(row: int, label: str = "") -> Spot:
    return Spot(("ExactLogic", row, 1, 0), label)


def bounds_of(size: Size) -> list[tuple[int, float]]:
    """A range's lowest and highest M, N, batch and K."""
    return [(max(low, 1), math.inf if high == -1 else high) for low, high in zip(size[::2], size[1::2], strict=True)]


_TABLES: Final = WeakKeyDictionary[LogicFile, Table]()


def table_of(logic: LogicFile) -> Table:
    found = _TABLES.get(logic)
    if found is None:
        found = _TABLES[logic] = _take_apart(logic)
    return found


def _take_apart(logic: LogicFile) -> Table:
    kind, rows, order = (
        LIBRARY_TYPES.get(logic.library_type),
        logic.sections.get("ExactLogic"),
        logic.sections.get("IndexOrder"),
    )
    if kind is None or logic.table_file:
        return Table(None, [], [], [], [])
    faults = list(_section_faults(logic, kind, rows, order))
    if not isinstance(rows, list) or any(fault.severity == ERROR for fault in faults):
        return Table(None, [], [], [], faults)
    assert isinstance(order, list)
    positions: Sequence[int] = range(len(rows))
    lengths = _size_lengths(logic, len(order))
    if odd := [at for at, row in enumerate(rows) if not _is_plain(row, lengths)]:
        row_faults = {at: fault for at in odd if (fault := _row_fault(at, rows[at], lengths, kind))}
        positions = [at for at in positions if at not in row_faults or row_faults[at].severity != ERROR]
        rows = [rows[at] for at in positions]
        faults += row_faults.values()
    return Table(kind, positions, _sizes(rows, order, kind), [row[1][0] for row in rows], faults)


def _size_lengths(logic: LogicFile, length: int) -> set[int]:
    """How many numbers a size may have. A build reads only the first `length`."""
    lengths = {length, length + LEADING_DIMENSIONS}
    problem = logic.problem_type
    is_fused = problem.get("FusedGemmA2A") or problem.get("FusedA2A", "Disabled") != "Disabled"
    return lengths | {each + ALL_TO_ALL_NUMBERS for each in lengths} if is_fused else lengths


def _usual_order(kind: str) -> list[int]:
    return list(range(RANGE_LENGTH)) if kind == "ranges" else table("library")["index_order"]


def _sizes(rows: list[Any], order: list[int], kind: str) -> list[Size]:
    usual = _usual_order(kind)
    if order == usual:
        return list(map(itemgetter(*range(len(usual))), map(_FIRST, rows)))
    columns = [order.index(meaning) if meaning in order else None for meaning in usual]
    return [tuple(1 if column is None else row[0][column] for column in columns) for row in rows]


def _section_faults(logic: LogicFile, kind: str, rows: Any, order: Any) -> Iterator[Defect]:
    if not isinstance(rows, list):
        message = f"the library type {logic.library_type} needs a list of rows, not {shown(rows, 20)}"
        yield Defect(message, Spot(("ExactLogic",)), "write [] for an empty table", "ExactLogic")
    usual = _usual_order(kind)
    at, help = Spot(("IndexOrder",)), f"write {shown(usual)}"
    if not isinstance(order, list) or not order or not all(type(index) is int and index in usual for index in order):
        yield Defect(f"IndexOrder is {shown(order)}, so a build cannot read the sizes", at, help, "IndexOrder")
    elif order != usual:
        message = f"IndexOrder is {shown(order)}, so sizes do not mean what they do in other files"
        yield Defect(message, at, help, "IndexOrder", severity=WARNING)


def _is_plain(row: object, lengths: set[int]) -> bool:
    """The common case, which needs no closer look."""
    if type(row) is not list or len(row) != 2:
        return False
    size, choice = row[0], row[1]
    if type(size) is not list or type(choice) is not list or len(size) not in lengths or len(choice) != 2:
        return False
    for number in size:
        if type(number) is not int or not 0 <= number < _PLAIN_LIMIT:
            return False
    return type(choice[0]) is int and (type(choice[1]) is float or type(choice[1]) is int)


def _row_fault(at: int, row: Any, lengths: set[int], kind: str) -> Defect | None:
    def fault(message: str, spot: Spot, help: str = "write [size, [solution, speed]]") -> Defect:
        return Defect(message, spot, help, subject=shown(row, 100), fold=help)

    if not (isinstance(row, list) and len(row) == 2 and all(isinstance(half, list) and half for half in row)):
        return fault(f"the row {shown(row)} is not a size and a solution", Spot(("ExactLogic", at)))
    size, (solution, *speed) = row
    layout = "write eight bounds" if kind == "ranges" else "write [M, N, batch, K]"
    length, lowest = min(lengths), -1 if kind == "ranges" else 0
    if len(size) < length or not all(type(number) is int and lowest <= number < 2**63 for number in size[:length]):
        return fault(f"the size {shown(size)} is not {length} whole numbers from {lowest} up", size_spot(at), layout)
    if type(solution) is not int:
        return fault(f"the row names solution {shown(solution)}, which is no position", solution_spot(at))
    if kind != "grid" and (not speed or type(speed[0]) not in (int, float)):
        return fault(f"the row's speed in {shown(row[1])} is not a number", Spot(("ExactLogic", at, 1)))
    if len(size) not in lengths:
        message = f"the size {shown(size)} has {len(size)} numbers, of which a build reads the first {length}"
        return fault(message, size_spot(at), layout)._replace(severity=WARNING, fold="surplus")
    return None


def table_faults(logic: LogicFile) -> list[str]:
    """Why the table, or some of its rows, cannot be read."""
    if logic.library_type not in LIBRARY_TYPES:
        return [f"{shown(logic.library_type)} is no library type that yamlcheck can read"]
    if logic.table_file:
        return [f"its table is kept in {logic.table_file}, which yamlcheck cannot read"]
    return [fault.message for fault in table_of(logic).malformed if fault.severity == ERROR]
