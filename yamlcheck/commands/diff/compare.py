"""What differs between two versions of a logic file, and what tuning is lost on the way."""

import os
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from typing import Any

from ...analysis.differences import Difference, chosen_differences, differences, parts_of
from ...analysis.identity import Kernel, default_settings
from ...logic.discovery import is_experimental
from ...logic.table import Size
from ...search.sides import Pair
from .changes import Comparison, FileChange, KernelEdit, Losses, Problem, SizeChange, Solution, Status, Twins
from .contents import Contents

MOST_DIFFERENCES = 5  # between twins


def compare(pair: Pair, old: Contents | None, new: Contents | None) -> FileChange:
    """One side may be absent. A file that a build stops reading counts as removed, and the reverse as added."""
    old_path, new_path = (version.path if version else None for version in (pair.old, pair.new))
    was_built, is_built = (bool(version and version.is_built) for version in (pair.old, pair.new))
    header = differences(old.header, new.header, {}) if old and new else []
    if pair.renamed:
        header += differences(_standing(old_path or ""), _standing(new_path or ""), {})
    if old and new and was_built != is_built:
        old, new = (old, None) if was_built else (None, new)
    status: Status = "added" if old is None else "removed" if new is None else "renamed" if pair.renamed else "changed"
    added = [SizeChange(size, None, new.row(size)) for size in _own_sizes(new, old)] if new else []
    removed = [SizeChange(size, old.row(size), None) for size in _own_sizes(old, new)] if old else []
    moved, retimed = _shared_sizes(old, new) if old and new else ([], [])
    replaced_by = new.library_type if old and new and old.library_type == "Equality" != new.library_type else None
    return FileChange(
        old_path if old else None,
        new_path if new else None,
        status,
        tables=(old.joined_table if old and was_built else None, new.joined_table if new and is_built else None),
        library_type=next(side.library_type for side in (new, old) if side),
        header=header,
        problem_type=differences(old.problem_type, new.problem_type, {}) if old and new else (),
        added_kernels=_own_solutions(new, old) if new else (),
        removed_kernels=_own_solutions(old, new) if old else (),
        twins=[*_twins(old, new, moved), *_flagged(old, new)] if old and new else (),
        moves=_moves(old, new, moved) if old and new else (),
        kernel_edits=list(_kernel_edits(old, new, pair.newest.edited_kernels)) if old and new else (),
        added_sizes=added,
        removed_sizes=removed,
        moved_sizes=moved,
        retimed_sizes=retimed,
        lost=Losses(replaced_by, removed, _slower((*moved, *retimed))) if was_built else Losses(),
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


def _moves(old: Contents, new: Contents, moved: Sequence[SizeChange]) -> list[Twins]:
    """The pair of kernels with most sizes comes first."""
    sizes = defaultdict(list)
    for change in moved:
        sizes[old.kernel(change.size), new.kernel(change.size)].append(change.size)
    defaults = default_settings(new.file.revision)
    return [
        Twins(
            old.solution(old.positions[before]),
            new.solution(new.positions[after]),
            tuple(chosen_differences(before, after, defaults)),
            own,
        )
        for (before, after), own in sorted(sizes.items(), key=lambda item: -len(item[1]))
        if before is not None and after is not None
    ]


def _kernel_edits(old: Contents, new: Contents, edited: frozenset[str]) -> Iterator[KernelEdit]:
    names = new.file.kernel_names if edited else {}
    for name in sorted(edited.intersection(names.values())):
        (old_config, old_code), (config, code) = (parts_of(side.file.kernels, name) for side in (old, new))
        if (old_config, old_code) != (config, code):
            sizes = sorted(size for size, (_, at, _) in new.rows.items() if names.get(at) == name)
            state = "unchanged" if code == old_code else "removed" if not code else "changed" if old_code else "added"
            yield KernelEdit(name, differences(old_config, config, {}) if code and old_code else (), state, sizes)


def _flagged(old: Contents, new: Contents) -> Iterator[Twins]:
    """A build resets `Valid`, so the kernel stays the same. But upstream's gate reads it."""
    for kernel, position in new.positions.items():
        if (earlier := old.positions.get(kernel)) is not None:
            before, after = (side.file.value(at, "Valid") != 0 for side, at in ((old, earlier), (new, position)))
            if before != after:
                yield Twins(old.solution(earlier), new.solution(position), (Difference("Valid", before, after),))


def _twins(old: Contents, new: Contents, moved: Sequence[SizeChange]) -> list[Twins]:
    defaults = default_settings(new.file.revision)
    successions = ((old.kernel(change.size), new.kernel(change.size)) for change in moved)
    pairs = _pair_twins(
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


def _pair_twins(
    removed: Iterable[Kernel], added: Iterable[Kernel], successions: Iterable[tuple[Kernel, Kernel]]
) -> list[tuple[Kernel, Kernel]]:
    """Each kernel is in one pair at most. A kernel that took over a size from another is that one's first choice."""
    bits: dict[object, int] = {}

    def as_number(kernel: Kernel) -> int:
        """A bit for each setting, which makes comparing everything with everything cheap."""
        return sum(1 << bits.setdefault(setting, len(bits)) for setting in kernel)

    olds = {kernel: as_number(kernel) for kernel in removed}
    news = {kernel: as_number(kernel) for kernel in added}
    pairs = []

    def take(candidates: Iterable[tuple[Kernel, Kernel]]) -> None:
        distances = ((_distance(old, new), old, new) for old, new in candidates if old in olds and new in news)
        for distance, old, new in sorted(distances, key=lambda candidate: candidate[0]):
            if distance <= MOST_DIFFERENCES and old in olds and new in news:
                pairs.append((old, new))
                del olds[old], news[new]

    take(dict.fromkeys(successions))
    # The second round is for those whose nearest kernel went to a nearer one.
    for _ in range(2):
        if olds:
            kernels, numbers = list(olds), list(olds.values())
            take([(kernels[_nearest(number, numbers)], new) for new, number in news.items()])
    return pairs


def _nearest(number: int, others: list[int]) -> int:
    distances = list(map(int.bit_count, map(number.__xor__, others)))
    return distances.index(min(distances))


def _distance(old: Kernel, new: Kernel) -> int:
    return len({key for key, _ in old ^ new})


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
