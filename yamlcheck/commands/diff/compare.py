"""What differs between two versions of a logic file, and what tuning is lost on the way."""

import os
from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping, Sequence
from typing import Any

from ...logic.discovery import is_experimental
from ...logic.table import Size
from .changes import Comparison, FileChange, Losses, Problem, SizeChange, Solution, Status, Twins
from .contents import Contents
from .twins import differences, pair_twins


def compare(
    old_path: str | None,
    old: Contents | None,
    new_path: str | None,
    new: Contents | None,
    renamed: bool,
    defaults: Mapping[str, Any],
) -> FileChange:
    """One side may be absent. `defaults` are those of the settings that a kernel leaves out."""
    status: Status = "added" if old is None else "removed" if new is None else "renamed" if renamed else "changed"
    added = [SizeChange(size, None, new.row(size)) for size in _own_sizes(new, old)] if new else []
    removed = [SizeChange(size, old.row(size), None) for size in _own_sizes(old, new)] if old else []
    moved, retimed = _shared_sizes(old, new) if old and new else ([], [])
    replaced_by = new.library_type if old and new and old.library_type == "Equality" != new.library_type else None
    header = differences(old.header, new.header, {}) if old and new else []
    if renamed:
        header += differences(_standing(old_path or ""), _standing(new_path or ""), {})
    return FileChange(
        old_path if old else None,
        new_path if new else None,
        status,
        tables=(old and old.joined_table, new and new.joined_table),
        library_type=next(side.library_type for side in (new, old) if side),
        header=header,
        problem_type=differences(old.problem_type, new.problem_type, {}) if old and new else (),
        added_kernels=_own_solutions(new, old) if new else (),
        removed_kernels=_own_solutions(old, new) if old else (),
        twins=_twins(old, new, moved, defaults) if old and new else (),
        added_sizes=added,
        removed_sizes=removed,
        moved_sizes=moved,
        retimed_sizes=retimed,
        lost=Losses(replaced_by, removed, _slower((*moved, *retimed))),
    )


def _standing(path: str) -> dict[str, Any]:
    """What of a file's path decides whether a build reads it."""
    return {"Experimental": is_experimental(path), "extension": os.path.splitext(path)[1]}


def _own_sizes(side: Contents, other: Contents | None) -> list[Size]:
    return sorted(side.rows.keys() - (other.rows if other else ()))


def _own_solutions(side: Contents, other: Contents | None) -> list[Solution]:
    others = other.positions if other else {}
    return [side.solution(position) for kernel, position in side.positions.items() if kernel not in others]


def _shared_sizes(old: Contents, new: Contents) -> tuple[list[SizeChange], list[SizeChange]]:
    """Those with another kernel, and those with only another speed."""
    moved: list[SizeChange] = []
    retimed: list[SizeChange] = []
    same_kernel: dict[tuple[int, int], bool] = {}
    for size, (_, solution, speed) in new.rows.items():
        if before := old.rows.get(size):
            if (pair := (before[1], solution)) not in same_kernel:
                same_kernel[pair] = old.kernel(size) == new.kernel(size)
            if not same_kernel[pair] or (before[2] or 0) != (speed or 0):
                (retimed if same_kernel[pair] else moved).append(SizeChange(size, old.row(size), new.row(size)))
    return sorted(moved), sorted(retimed)


def _twins(old: Contents, new: Contents, moved: Sequence[SizeChange], defaults: Mapping[str, Any]) -> list[Twins]:
    successions = ((old.kernel(change.size), new.kernel(change.size)) for change in moved)
    pairs = pair_twins(
        (kernel for kernel in old.positions if kernel not in new.positions),
        (kernel for kernel in new.positions if kernel not in old.positions),
        ((before, after) for before, after in successions if before is not None and after is not None),
    )
    return [
        Twins(
            old.solution(old.positions[before]),
            new.solution(new.positions[after]),
            tuple(differences(dict(before - after), dict(after - before), defaults)),
        )
        for before, after in sorted(pairs, key=lambda pair: new.positions[pair[1]])
    ]


def gathered(files: Iterable[FileChange], problems: Iterable[Problem]) -> Comparison:
    """A size that left one file for another of the same table is not lost, unless it became slower."""
    files = sorted(files, key=lambda file: file.path)
    arrivals: dict[Hashable, dict[Size, SizeChange]] = defaultdict(dict)
    losing = {file.tables[0] for file in files if file.lost.sizes}
    for file in files:
        if file.tables[1] in losing:
            arrivals[file.tables[1]].update((change.size, change) for change in file.added_sizes)
    files = [file._replace(lost=_really_lost(file.lost, arrivals[file.tables[0]])) for file in files]
    differing = [file for file in files if file.differs]
    return Comparison(differing, [file for file in files if not file.differs], sorted(problems))


def _really_lost(lost: Losses, arrivals: Mapping[Size, SizeChange]) -> Losses:
    followed = (change._replace(after=arrivals[change.size].after) for change in lost.sizes if change.size in arrivals)
    return lost._replace(
        sizes=[change for change in lost.sizes if change.size not in arrivals],
        slower=_slower((*lost.slower, *followed)),
    )


def _slower(changes: Iterable[SizeChange]) -> list[SizeChange]:
    return sorted((change for change in changes if change.gain < 0), key=lambda change: change.gain)
