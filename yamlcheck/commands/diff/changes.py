"""The result of a comparison. It holds plain values only, which a worker can send, under the names of the JSON."""

from collections import Counter
from collections.abc import Hashable, Mapping, Sequence
from typing import Literal, NamedTuple

from ...analysis.differences import Difference
from ...logic.table import Size
from ...search.shifts import Cause

Status = Literal["added", "removed", "renamed", "changed"]


class Solution(NamedTuple):
    position: int
    name: str | None
    tile: tuple[int, int] | None
    depth_u: int | None


class Twins(NamedTuple):
    """A kernel, and the one that it was edited into or that took over its sizes."""

    before: Solution
    after: Solution
    differences: Sequence[Difference]
    sizes: Sequence[Size] = ()


class KernelEdit(NamedTuple):
    """Of a hand-written kernel's .s file."""

    name: str
    config: Sequence[Difference]
    code: str  # added, removed, changed or unchanged
    sizes: Sequence[Size]  # whose rows it serves


class Row(NamedTuple):
    row: int
    solution: Solution | None  # None if the row points past the list
    speed: float | None


class SizeChange(NamedTuple):
    size: Size
    before: Row | None
    after: Row | None

    @property
    def gain(self) -> float:
        """-0.25 for a speed that fell by a quarter. A stored 0 means that nothing was measured."""
        before, after = (row.speed if row else None for row in (self.before, self.after))
        return after / before - 1 if before and after and before > 0 else 0.0


class Losses(NamedTuple):
    """Tuning that the old version had and the new one lacks."""

    equality_replaced_by: str | None = None  # the library type that took the place of an Equality table
    sizes: Sequence[SizeChange] = ()  # removed and not taken over by another file, or left without a solution
    slower: Sequence[SizeChange] = ()  # the greatest fall first


class FileChange(NamedTuple):
    path: str
    old_path: str | None
    status: Status
    library_type: str
    tables: tuple[Hashable, Hashable]  # before and after, if it is built; a build joins the tables that have one value
    header: Sequence[Difference]
    added_kernels: Sequence[Solution]
    removed_kernels: Sequence[Solution]
    added_sizes: Sequence[SizeChange]
    removed_sizes: Sequence[SizeChange]
    problem_type: Sequence[Difference] = ()
    twins: Sequence[Twins] = ()
    moves: Sequence[Twins] = ()  # the moved sizes, by pair of kernels
    custom_kernels: Sequence[KernelEdit] = ()
    moved_sizes: Sequence[SizeChange] = ()
    retimed_sizes: Sequence[SizeChange] = ()  # the same kernel, with another stored speed
    lost: Losses = Losses()

    @property
    def counts(self) -> list[int]:
        return [count for counts in counts_of([self]).values() for count in counts.values()]

    @property
    def differs(self) -> bool:
        others = self.header or self.problem_type or self.retimed_sizes or self.twins
        return bool(self.status in ("added", "removed") or any(self.counts) or others)


def counts_of(files: Sequence[FileChange]) -> dict[str, dict[str, int]]:
    return {
        noun: {verb: sum(len(getattr(file, f"{verb}_{noun}")) for file in files) for verb in verbs}
        for noun, verbs in (("kernels", ("added", "removed")), ("sizes", ("added", "removed", "moved")))
    }


class Served(NamedTuple):
    """What `which` answers. Only `outcome` is set unless it names one kernel."""

    outcome: str
    path: str | None = None
    row: int | None = None
    solution: Solution | None = None


class Place(NamedTuple):
    size: Size
    bounds: Size  # those of a range that holds the sizes for which `size` speaks
    calls: int = 1


# The worst first.
ALARMS = ("no kernel", "undefined", "much smaller tile", "another kernel", "first kernel")


class Shift(NamedTuple):
    """The sizes that go from one kernel to another. All else is told of the first of `places`."""

    alarm: str
    problem: str
    gpu: str
    before: Served
    after: Served
    differences: Sequence[Difference]
    causes: Sequence[Cause]
    places: Sequence[Place]

    @property
    def calls(self) -> int:
        return sum(place.calls for place in self.places)


class Search(NamedTuple):
    """The sizes that were looked up on both sides. Those with a row of their own are not counted."""

    tried: int = 0
    moved: int = 0
    undecided: Mapping[str, int] = {}  # for each reason, the sizes whose kernel is known on neither side
    shifts: Sequence[Shift] = ()
    untried: int = 0  # regions in which a kernel is replaced like for like


class Problem(NamedTuple):
    """Why a file, or a part of it, was not compared."""

    path: str
    message: str
    is_our_fault: bool = False


class Comparison(NamedTuple):
    files: Sequence[FileChange]
    equivalent: Sequence[FileChange]  # renamed or rewritten, with no change in meaning
    problems: Sequence[Problem]
    search: Search = Search()
    calls: int | None = None  # those of a log, if the search was for them
    is_merge: bool = False

    @property
    def merging(self) -> dict[str, int]:
        """The new sizes, and the moved ones by what their stored speeds say of the new kernel."""
        signs = Counter((each.gain > 0) - (each.gain < 0) for file in self.files for each in file.moved_sizes)
        gained = sum(len(file.added_sizes) for file in self.files)
        return {"gained": gained, "faster": signs[1], "slower": signs[-1], "undetermined": signs[0]}
