"""What differs between two versions of a logic file, and what tuning is lost on the way."""

import os
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Mapping
from typing import Any

from ...analysis.differences import Difference, chosen_differences, differences, parts_of
from ...analysis.identity import Kernel, default_settings
from ...logic.discovery import is_experimental
from ...logic.table import Size
from ...search.sides import Pair
from .changes import Comparison, FileChange, KernelEdit, Losses, Problem, Row, SizeChange, Solution, Twins
from .contents import Contents

MOST_DIFFERENCES = 5  # between twins

Successions = dict[tuple[Kernel, Kernel], list[Size]]  # the sizes that went from one kernel to another


def compare(pair: Pair, old: Contents | None, new: Contents | None) -> FileChange:
    """One side may be absent. A file that a build stops reading counts as removed, and the reverse as added."""
    was_built, is_built = (bool(version and version.is_built) for version in (pair.old, pair.new))
    header = differences(old.header, new.header, {}) if old and new else []
    if pair.renamed:
        header += differences(_standing(pair.versions[0].path), _standing(pair.newest.path), {})
    if old and new and was_built != is_built:
        old, new = (old, None) if was_built else (None, new)
    newest = next(filter(None, (new, old)))
    change = FileChange(
        newest.path,
        old.path if old else None,
        "added" if old is None else "removed" if new is None else "renamed" if pair.renamed else "changed",
        newest.library_type,
        tables=(old.joined_table if old and was_built else None, new.joined_table if new and is_built else None),
        header=header,
        added_kernels=_own_solutions(new, old),
        removed_kernels=_own_solutions(old, new),
        added_sizes=[SizeChange(size, None, row) for size, row in _own_rows(new, old)],
        removed_sizes=[SizeChange(size, row, None) for size, row in _own_rows(old, new)],
    )
    if not (old and new):
        return change
    moved, retimed = _shared_sizes(old, new)
    successions: Successions = defaultdict(list)
    for size, _, _ in moved:
        if (before := old.kernel(size)) is not None and (after := new.kernel(size)) is not None:
            successions[before, after].append(size)
    return change._replace(
        problem_type=differences(old.problem_type, new.problem_type, {}),
        twins=list(_twins(old, new, successions)),
        moves=list(_moves(old, new, successions)),
        custom_kernels=list(_kernel_edits(old, new, pair.newest.edited_kernels)),
        moved_sizes=moved,
        retimed_sizes=retimed,
        lost=Losses(new.library_type if was_built and old.library_type == "Equality" != new.library_type else None),
    )


def _standing(path: str) -> dict[str, Any]:
    """What of a file's path decides whether a build reads it."""
    return {"Experimental": is_experimental(path), "extension": os.path.splitext(path)[1]}


def _own_rows(side: Contents | None, other: Contents | None) -> list[tuple[Size, Row]]:
    return [(size, side.row(size)) for size in sorted(side.rows.keys() - (other.rows if other else ()))] if side else []


def _own_solutions(side: Contents | None, other: Contents | None) -> list[Solution]:
    others = other.positions if other else {}
    return [side.solution(kernel) for kernel in side.positions if kernel not in others] if side else []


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


def _moves(old: Contents, new: Contents, successions: Successions) -> Iterator[Twins]:
    """The pair of kernels with most sizes comes first."""
    defaults = default_settings(new.file.revision)
    for (before, after), sizes in sorted(successions.items(), key=lambda item: -len(item[1])):
        yield Twins(old.solution(before), new.solution(after), chosen_differences(before, after, defaults), sizes)


def _kernel_edits(old: Contents, new: Contents, edited: frozenset[str]) -> Iterator[KernelEdit]:
    names = new.file.kernel_names if edited else {}
    for name in sorted(edited.intersection(names.values())):
        (old_config, old_code), (config, code) = (parts_of(side.file.kernels, name) for side in (old, new))
        if (old_config, old_code) != (config, code):
            sizes = sorted(size for size, (_, at, _) in new.rows.items() if names.get(at) == name)
            state = "unchanged" if code == old_code else "removed" if not code else "changed" if old_code else "added"
            yield KernelEdit(name, differences(old_config, config, {}) if code and old_code else (), state, sizes)


def _twins(old: Contents, new: Contents, successions: Successions) -> Iterator[Twins]:
    defaults = default_settings(new.file.revision)
    for before, after in sorted(_pair_twins(old, new, successions), key=lambda pair: new.positions[pair[1]]):
        found = differences(dict(before - after), dict(after - before), defaults)
        yield Twins(old.solution(before), new.solution(after), found)
    # A build resets `Valid`, so the kernel stays the same. But upstream's gate reads it.
    for kernel in filter(old.positions.__contains__, new.positions):
        was_valid, is_valid = (side.file.value(side.positions[kernel], "Valid") != 0 for side in (old, new))
        if was_valid != is_valid:
            yield Twins(old.solution(kernel), new.solution(kernel), [Difference("Valid", was_valid, is_valid)])


def _pair_twins(before: Contents, after: Contents, successions: Successions) -> list[tuple[Kernel, Kernel]]:
    """Each kernel is in one pair at most. A kernel that took over a size from another is that one's first choice."""
    bits: dict[object, int] = {}

    def as_number(kernel: Kernel) -> int:
        """A bit for each setting, which makes comparing everything with everything cheap."""
        return sum(1 << bits.setdefault(setting, len(bits)) for setting in kernel)

    olds = {kernel: as_number(kernel) for kernel in before.positions if kernel not in after.positions}
    news = {kernel: as_number(kernel) for kernel in after.positions if kernel not in before.positions}
    pairs = []

    def take(candidates: Iterable[tuple[Kernel, Kernel]]) -> None:
        distances = ((_distance(old, new), old, new) for old, new in candidates if old in olds and new in news)
        for distance, old, new in sorted(distances, key=lambda candidate: candidate[0]):
            if distance <= MOST_DIFFERENCES and old in olds and new in news:
                pairs.append((old, new))
                del olds[old], news[new]

    take(successions)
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
    losing = {file.tables[0] for file in files if file.removed_sizes}
    for file in files:
        if file.tables[1] in losing:
            arrivals[file.tables[1]].update((change.size, change) for change in file.added_sizes)
    files = [_with_losses(file, arrivals[file.tables[0]]) if file.tables[0] else file for file in files]
    differing = [file for file in files if file.differs]
    return Comparison(differing, [file for file in files if not file.differs], sorted(problems))


def _with_losses(file: FileChange, arrivals: Mapping[Size, SizeChange]) -> FileChange:
    gone = [change for change in file.removed_sizes if change.size not in arrivals]
    gone += [change for change in file.moved_sizes if change.after and not change.after.solution]
    followed = (each._replace(after=arrivals[each.size].after) for each in file.removed_sizes if each.size in arrivals)
    slower = [change for change in (*file.moved_sizes, *file.retimed_sizes, *followed) if change.gain < 0]
    return file._replace(lost=file.lost._replace(sizes=gone, slower=sorted(slower, key=lambda change: change.gain)))
