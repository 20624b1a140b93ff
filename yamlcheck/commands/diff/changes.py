"""The result of a comparison. It holds plain values only, so that a worker can send it."""

from collections.abc import Hashable, Sequence
from typing import Any, Literal, NamedTuple

from ...logic.table import Size

Status = Literal["added", "removed", "renamed", "changed"]


class Difference(NamedTuple):
    key: str
    before: Any  # None where the key is absent and has no default
    after: Any


class Solution(NamedTuple):
    position: int
    name: str | None
    tile: tuple[int, int] | None
    depth_u: int | None


class Twins(NamedTuple):
    """A removed kernel, and an added one that is nearly the same."""

    before: Solution
    after: Solution
    differences: tuple[Difference, ...]


class Row(NamedTuple):
    position: int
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


class Counts(NamedTuple):
    kernels_added: int = 0
    kernels_removed: int = 0
    sizes_added: int = 0
    sizes_removed: int = 0
    sizes_moved: int = 0


class Losses(NamedTuple):
    """Tuning that the old version had and the new one lacks."""

    replaced_by: str | None = None  # the library type that took the place of an Equality table
    sizes: Sequence[SizeChange] = ()  # removed, and not taken over by another file
    slower: Sequence[SizeChange] = ()  # the greatest fall first


class FileChange(NamedTuple):
    old_path: str | None
    new_path: str | None
    status: Status
    tables: tuple[Hashable, Hashable]  # before and after; a build joins the tables for which this is equal
    library_type: str
    header: Sequence[Difference]
    problem_type: Sequence[Difference]
    added_kernels: Sequence[Solution]
    removed_kernels: Sequence[Solution]
    twins: Sequence[Twins]
    added_sizes: Sequence[SizeChange]
    removed_sizes: Sequence[SizeChange]
    moved_sizes: Sequence[SizeChange]
    retimed_sizes: Sequence[SizeChange]  # the same kernel, with another stored speed
    lost: Losses

    @property
    def path(self) -> str:
        return self.new_path or self.old_path or ""

    @property
    def counts(self) -> Counts:
        listed = self.added_kernels, self.removed_kernels, self.added_sizes, self.removed_sizes, self.moved_sizes
        return Counts(*map(len, listed))

    @property
    def differs(self) -> bool:
        others = self.header or self.problem_type or self.retimed_sizes
        return bool(self.status in ("added", "removed") or any(self.counts) or others)


class Problem(NamedTuple):
    """Why a file, or a part of it, was not compared."""

    path: str
    message: str
    is_our_fault: bool = False


class Comparison(NamedTuple):
    files: Sequence[FileChange]
    equivalent: Sequence[FileChange]  # renamed or rewritten, with no change in meaning
    problems: Sequence[Problem]

    @property
    def counts(self) -> Counts:
        return Counts(*map(sum, zip(*(file.counts for file in self.files), strict=True)))
