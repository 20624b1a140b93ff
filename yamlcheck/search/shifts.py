"""One call before and after a change to the library."""

from collections.abc import Hashable, Iterator
from typing import Literal, NamedTuple

from ..analysis.differences import Difference, chosen_differences
from ..analysis.identity import default_settings
from ..findings import shown
from ..logic.table import Size
from .library import Answer, Library
from .tables import JoinedTable

_OF_A_FILE = {"added": "is new to this search", "removed": "is no longer searched", "changed": "was changed"}
_OF_A_ROW = {"added": "is new", "removed": "is gone", "changed": "has another kernel"}


class Cause(NamedTuple):
    """A row, or else a whole file, whose change gives a call another kernel."""

    path: str
    change: Literal["added", "removed", "changed"]
    row: int | None = None  # in the old file, if it was removed
    size: Size | None = None

    def __str__(self) -> str:
        if self.row is None:
            return f"{self.path} {_OF_A_FILE[self.change]}"
        return f"row {self.row}, {shown(self.size)}, of {self.path} {_OF_A_ROW[self.change]}"


def has_moved(before: Answer, after: Answer) -> bool:
    is_same = (before.winners, before.outcome) == (after.winners, after.outcome)  # which needs no kernel
    return not is_same and result_of(before) != result_of(after)


def result_of(answer: Answer) -> Hashable:
    """Equal for two answers with the same kernels, wherever those stand."""
    return frozenset(row.kernel for row in answer.winners) if answer.winners and answer.has_kernel else answer.outcome


def between_answers(before: Answer, after: Answer) -> list[Difference]:
    old, new = before.chosen, after.chosen
    return chosen_differences(old.kernel, new.kernel, default_settings(new.file.revision)) if old and new else []


def causes_of(before: Answer, after: Answer) -> list[Cause]:
    """The first change that each of the two searches met."""
    old, new = before.library, after.library
    met = next(_changes_met(after, old, "added"), None), next(_changes_met(before, new, "removed"), None)
    causes = [cause for cause in met if cause]
    if len(causes) == 2 and causes[1].change == "changed" and causes[0].size == causes[1].size:
        return causes[:1]
    olds, news = ({entry for table in side.tables(after.call) for entry in table} for side in (old, new))
    return causes or [Cause(path, "changed") for path in sorted({entry.path for entry in olds ^ news})]


def _changes_met(answer: Answer, other: Library, missing: Literal["added", "removed"]) -> Iterator[Cause]:
    tables = {(table[0].hardware, table[0].shard, table[0].library_type): table for table in other.tables(answer.call)}
    for row in *answer.winners, *(row for row, _ in answer.passed_over):
        entry = row.file.entry
        table = tables.get((entry.hardware, entry.shard, entry.library_type))
        if table is None:
            yield Cause(entry.path, missing)
        elif entry not in table and isinstance(joined := other.joined(table), JoinedTable):
            rivals = joined.kernels.get(row.size, ())
            if row.kernel not in rivals:
                yield Cause(entry.path, "changed" if rivals else missing, row.position, row.size)
