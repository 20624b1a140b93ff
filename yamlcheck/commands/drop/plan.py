"""Which solutions a drop takes out of a logic file, and the new numbers of what points at the others."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from ...findings import UsageError, counted, shown
from ...logic.document import LogicFile
from ...logic.table import table_faults, table_of


class Plan(NamedTuple):
    """All positions are those before the drop, but for the values of `rows`."""

    dropped: list[int]
    kept: list[int]
    rows: dict[int, int]  # row -> the new position of its solution, where the number changes
    redirected: list[int]  # the rows that get another kernel
    first_ranked: int | None  # the new start of an MLPClassification table


def plan_drop(logic: LogicFile, positions: Collection[int], *, unused: bool, rows_to: int | None) -> Plan:
    """Raises UsageError for a drop that would harm the file."""
    count = len(logic.solutions)
    for position in (*positions, *(() if rows_to is None else (rows_to,))):
        if not 0 <= position < count:
            raise UsageError(f"there is no solution {position} among {counted(count, 'solution')}; they count from 0")
    if rows_to in positions:
        raise UsageError(f"--rows-to {rows_to} names a solution that is being dropped")
    written = _written_rows(logic)
    users = {row: solution % count for row, solution in written.items()}
    redirected = [row for row, solution in users.items() if solution in positions]
    if redirected and rows_to is None:
        raise UsageError(_orphaning(logic, redirected, users))
    users.update(dict.fromkeys(redirected, rows_to or 0))
    ranked = _ranked(logic)
    if ranked and any(position in ranked for position in positions):
        raise UsageError("the network of an MLPClassification library has an output for each of its solutions")
    in_use = set(users.values()) if table_of(logic).kind else ranked or range(count)
    dropped = {*positions, *(position for position in range(count) if unused and position not in in_use)}
    kept = [position for position in range(count) if position not in dropped]
    if dropped and not kept:
        raise UsageError("that would leave no solution; delete the file instead")
    renumbered = {old: new for new, old in enumerate(kept)}
    rows = {row: renumbered[solution] for row, solution in users.items() if renumbered[solution] != written[row]}
    return Plan(sorted(dropped), kept, rows, redirected, renumbered[ranked[0]] if ranked else None)


def _written_rows(logic: LogicFile) -> dict[int, int]:
    """Row -> solution. Nobody can say what a broken row was meant to select, so none may be there."""
    table, count = table_of(logic), len(logic.solutions)
    faults = table_faults(logic)
    rows = dict(zip(table.positions, table.solutions, strict=True))
    faults += [f"row {row} points at solution {at}" for row, at in rows.items() if not -count <= at < count]
    indices = (solution.get("SolutionIndex", at) for at, solution in enumerate(logic.solutions))
    faults += [
        f"solution {at} has the SolutionIndex {shown(index)}, so the rows may not select what they were meant to"
        for at, index in enumerate(indices)
        if index != at and (rows or _ranked(logic))
    ]
    if faults:
        raise UsageError(f"mend the file first, with the help of `yamlcheck check`: {faults[0]}")
    return rows


def _ranked(logic: LogicFile) -> range | None:
    """The solutions that the network of an MLPClassification library chooses among."""
    if logic.library_type != "MLPClassification":
        return None
    match logic.sections.get("Library"):
        case {"table": [int(start), int(length)]} if 0 <= start < start + length <= len(logic.solutions):
            return range(start, start + length)
    return None


def _orphaning(logic: LogicFile, rows: Sequence[int], users: dict[int, int]) -> str:
    size = shown(logic.sections["ExactLogic"][rows[0]][0])
    others = f", and {counted(len(rows) - 1, 'more row')} would lose a solution too" if len(rows) > 1 else ""
    return (
        f"solution {users[rows[0]]} serves the size {size} in row {rows[0]}{others}; "
        "add --rows-to N to give such rows to solution N"
    )
