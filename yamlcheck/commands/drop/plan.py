"""Takes solutions out of a logic file, and renumbers what points at the others."""

from collections.abc import Collection, Iterator, Sequence
from typing import Any, NamedTuple

from ...findings import UsageError, counted, shown
from ...logic.document import LogicFile, parse_logic
from ...logic.table import table_faults, table_of
from ...yaml.edits import Edit, splice
from ...yaml.locate import Locator
from .layout_edits import index_spans, removals, row_solution_span, value_span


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


def apply_drop(source: bytes, logic: LogicFile, plan: Plan, path: str) -> tuple[bytes, set[int]]:
    """The new bytes, and the lines (from 0) that are gone. Raises RuntimeError unless the result is as planned."""
    locator = Locator(path, logic.text, logic.is_shaped)
    edits = sorted(
        (*removals(locator, "Solutions", plan.dropped, len(logic.solutions)), *_renumbering(locator, logic, plan))
    )
    edited, _ = splice(source, edits)
    after = parse_logic(edited, path)
    # Compared as text, in which `true` is not 1 and NaN equals itself.
    if after is None or repr(after.sections) != repr(_expected(logic, plan)):
        raise RuntimeError(f"dropping from {path} would change more than was asked, so it is left as it was")
    return edited, lines_removed(logic.text, edits)


def _renumbering(locator: Locator, logic: LogicFile, plan: Plan) -> Iterator[Edit]:
    for new, old in enumerate(plan.kept):
        if logic.solutions[old].get("SolutionIndex", new) != new:
            for start, end in index_spans(locator, old):
                yield (start, end), f"{' ' * (start == end)}{new}"
    for row, solution in plan.rows.items():
        yield row_solution_span(locator, row), str(solution)
    if plan.first_ranked is not None:
        yield value_span(locator, "Library", "table", 0), str(plan.first_ranked)


def _expected(logic: LogicFile, plan: Plan) -> dict[str, Any]:
    sections = dict(logic.sections)
    solutions = (logic.solutions[position] for position in plan.kept)
    sections["Solutions"] = [
        solution if solution.get("SolutionIndex", at) == at else {**solution, "SolutionIndex": at}
        for at, solution in enumerate(solutions)
    ]
    if plan.rows:
        sections["ExactLogic"] = [
            [row[0], [plan.rows[at], *row[1][1:]]] if at in plan.rows else row
            for at, row in enumerate(sections["ExactLogic"])
        ]
    if plan.first_ranked is not None:
        sections["Library"] = {**sections["Library"], "table": [plan.first_ranked, sections["Library"]["table"][1]]}
    return sections


def lines_removed(text: str, edits: Sequence[Edit]) -> set[int]:
    lines: set[int] = set()
    line = counted_to = 0
    for (start, end), _ in edits:
        line += text.count("\n", counted_to, start)
        counted_to = start
        is_open_ended = end == len(text) and text[start - 1] == "\n" != text[-1]
        lines.update(range(line, line + text.count("\n", start, end) + is_open_ended))
    return lines
