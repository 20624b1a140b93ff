"""Size tables, and the numbering of the solutions that they point at."""

from collections.abc import Iterator

from ...analysis.checked_file import Alike, CheckedFile
from ...analysis.columns import ABSENT
from ...findings import EACH, ERROR, NOTE, WARNING, Defect, Severity, Spot, counted, shown
from ...logic.table import SIZE_NAMES, bounds_of, size_spot, solution_spot, table_of
from ...schema.keys import is_uid
from ...schema.tables import LIBRARY_TYPES
from ..registry import rule

_INDEX = Spot(("Solutions", EACH, "SolutionIndex"))
_EITHER_WINS = "; a grid tries both, and chance decides which wins"


@rule("malformed-row", ERROR)
def malformed_row(file: CheckedFile) -> Iterator[Defect]:
    """A table row is not `[size, [solution, speed]]`, or the table or its IndexOrder is missing.

    The build fails with a TypeError or an IndexError that names no file, or the library does not load.

    Bad:  [1024, 1024, 1]
    Good: [1024, 1024, 1, 1024]
    """
    yield from table_of(file.logic).malformed


@rule("row-out-of-range", ERROR)
def row_out_of_range(file: CheckedFile) -> Iterator[Defect]:
    """A row of the size table points at a solution that does not exist.

    A row names its solution by position in the list, counting from 0, and not by SolutionIndex. If the position is
    past the end, the build fails. If it is negative, the build silently counts from the end, and picks a kernel
    that nobody chose.

    Bad:  [2, 410.5]
    Good: [1, 410.5]
    """
    table, count = table_of(file.logic), len(file.logic.solutions)
    if table.solutions and not 0 <= min(table.solutions) <= max(table.solutions) < count:
        for row, size, solution in zip(table.positions, table.sizes, table.solutions, strict=True):
            if not 0 <= solution < count:
                message = f"the row points at position {solution}, but the file has {counted(count, 'solution')}"
                help = f"use a position from 0 to {count - 1}" if count else "remove the row"
                yield Defect(message, solution_spot(row), help, subject=shown(size), fold=str(solution))


@rule("solution-index", ERROR)
def solution_index(file: CheckedFile) -> Iterator[Defect]:
    """A SolutionIndex is used twice, differs from the solution's position, or is not an integer.

    The rows of the size table go by position, and a build silently renumbers the solutions. Rows that were written
    with the indices in mind then pick other kernels. This is a warning, or a note if the library has no size table.
    An index that is not an integer fails the build, and is an error.

    Bad:  SolutionIndex: 0
    Good: SolutionIndex: 1
    """
    indices = [solution.get("SolutionIndex", position) for position, solution in enumerate(file.logic.solutions)]
    if indices == list(range(len(indices))) and set(map(type, indices)) <= {int}:
        return
    has_table = LIBRARY_TYPES.get(file.logic.library_type) is not None
    first_with: dict[int, int] = {}
    for position, (index, solution) in enumerate(zip(indices, file.logic.solutions, strict=True)):
        defect = Defect("", _INDEX, f"write {position}, and check the rows", "SolutionIndex", (position,))
        if type(index) is not int:
            yield defect._replace(message=f"SolutionIndex is {shown(index)}, which a build cannot read as an integer")
        elif "SolutionIndex" in solution and first_with.setdefault(index, position) != position:
            other = Spot(("Solutions", first_with[index], "SolutionIndex"), "first used here")
            message = f"SolutionIndex {index} is used twice; this solution is at position {position}"
            yield defect._replace(message=message, related=(other,), severity=WARNING, fold="repeated")
        elif index != position:
            message = f"SolutionIndex is {index}, but the solution is at position {position}, which is what rows go by"
            yield defect._replace(message=message, severity=WARNING if has_table else NOTE, fold="shifted")


@rule("malformed-uid", ERROR)
def malformed_uid(file: CheckedFile) -> Iterator[Defect]:
    """A SolutionUID is not `0u` and then a 64-bit number in base 62, without leading zeros.

    A build stops when it decodes the id.

    Bad:  SolutionUID: 0uDemo-Second
    Good: SolutionUID: 0uDemoSecond
    """
    for position, uid in enumerate(file.columns.values("SolutionUID", file.logic.defaults.get("SolutionUID", ABSENT))):
        if uid is not ABSENT and not is_uid(uid):
            message = f"SolutionUID {shown(uid)} is not 0u and then a 64-bit number in base 62 without leading zeros"
            yield Alike(file, (position,)).defect("SolutionUID", message, "give it a new id", subject=shown(uid))


@rule("duplicate-size", ERROR)
def duplicate_size(file: CheckedFile) -> Iterator[Defect]:
    """A table has the same size twice.

    An Equality or Range table tries only one of the two rows. If they name different solutions, one of the tuning
    results is never used, and that is an error. Every other case is a warning. A GridBased table tries both rows.

    Bad:  [4096, 4096, 1, 4096]
    Good: [1024, 1024, 1, 1024]
    """
    table = table_of(file.logic)
    if len(set(table.sizes)) == len(table.sizes):
        return
    first_with: dict[tuple[int, ...], tuple[int, int]] = {}
    for row, size, solution in zip(table.positions, table.sizes, table.solutions, strict=True):
        first_row, first_solution = first_with.setdefault(size, (row, solution))
        if first_row != row:
            differs = first_solution != solution
            told = (
                f"with solutions {first_solution} and {solution}" if differs else f"both times with solution {solution}"
            )
            yield Defect(
                f"the size {shown(size)} stands twice, {told}",
                size_spot(row),
                "keep one of the rows" + (_EITHER_WINS if differs and table.kind == "grid" else ""),
                related=(size_spot(first_row, "first here"),),
                subject=shown(size),
                severity=ERROR if differs and table.kind in ("exact", "ranges") else WARNING,
                fold=str(differs),
            )


@rule("unreachable-range", ERROR)
def unreachable_range(file: CheckedFile) -> Iterator[Defect]:
    """A range is empty, or lies within another that the runtime tries first.

    The runtime sorts the ranges by their bounds, takes the first one that holds the size, and tries no other.

    Bad:  [512, 256, 1, 64, 1, 1, 64, 4096]
    Good: [257, 512, 1, 64, 1, 1, 64, 4096]
    """
    table = table_of(file.logic)
    if table.kind != "ranges":
        return
    solution_at = dict(zip(table.positions, table.solutions, strict=True))
    earlier: list[tuple[int, tuple[int, ...], list[tuple[int, float]]]] = []
    for size, row in sorted(zip(table.sizes, table.positions, strict=True)):
        bounds = bounds_of(size)
        empty = [
            f"{name} runs from {low} to {high}"
            for name, (low, high) in zip(SIZE_NAMES, bounds, strict=True)
            if low > high
        ]
        if empty:
            yield Defect(f"the range is empty: {empty[0]}", size_spot(row), "swap the bounds", subject=shown(size))
            continue
        earlier = [other for other in earlier if other[2][0][1] >= bounds[0][0]]
        cover = next((other for other in earlier if _within(bounds, other[2])), None)
        if cover is None:
            earlier.append((row, size, bounds))
        elif cover[1] != size:
            message = f"the range lies within {shown(cover[1])}, which sorts first, so it is never used"
            related = (size_spot(cover[0], "holds every size of it"),)
            # Nothing is lost if the wider range has the same solution.
            severity: Severity = WARNING if solution_at[cover[0]] == solution_at[row] else ERROR
            help = "split the wider range"
            yield Defect(message, size_spot(row), help, related=related, subject=shown(size), severity=severity)


def _within(inner: list[tuple[int, float]], outer: list[tuple[int, float]]) -> bool:
    return all(low <= a and b <= high for (a, b), (low, high) in zip(inner, outer, strict=True))


@rule("unused-solution", NOTE)
def unused_solution(file: CheckedFile) -> Iterator[Defect]:
    """A solution is not used by any row of the size table.

    A row ends with `[solution, speed]`, and no row has this solution's position there. The solution is still compiled
    and shipped, which costs build time and library size. `yamlcheck drop FILE --unused` removes it.

    Bad:  [0, 410.5]
    Good: [1, 410.5]
    """
    table = table_of(file.logic)
    count = len(file.logic.solutions)
    unused = sorted(set(range(count)).difference(table.solutions))
    # A row that is broken, or points past the list, may well have meant one of them.
    if table.kind and unused and not table.malformed and max(table.solutions, default=0) < count:
        help = "remove it with `yamlcheck drop FILE --unused`"
        yield Defect("no row uses this solution", _INDEX, help, solutions=tuple(unused))
