"""What `yamlcheck diff` compares: two files, two trees, the work tree and a git revision, or a file and its merge."""

import os
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from ...analysis.differences import differences, listed
from ...findings import UsageError, counted
from ...logic.discovery import is_yaml, tree_of, yaml_files
from ...logic.document import LogicFile
from ...logic.outline import read_header
from ...schema.tables import table
from ...search.calls import chosen_device
from ...search.catalogue import Catalogue, all_files
from ...search.files import Reader, Version
from ...search.logs import logged_calls
from ...search.sides import Pair, Sides, sides_of_folders, sides_since
from ...workspace.git_changes import GitChanges, is_within
from ...workspace.history import History
from ...workspace.selection import is_kernel_source, kernel_folder, logic_naming
from ...workspace.workers import Failed
from ...workspace.workspace import Workspace
from ...yaml.errors import ReadError
from .changes import Comparison, FileChange, Problem, Search
from .compare import compare, gathered
from .contents import Contents
from .search import joined, search_log, search_regions, touched


class Request(NamedTuple):
    """Which sizes to look up: those of a log on one GPU, or else those that the change can reach."""

    workspace: Workspace
    log: str | None
    gpu: tuple[str | None, int | None, str | None]  # --architecture, --cu-count and --chip-id
    everything: bool
    tell: Callable[[str], None]


def diff_paths(old: str, new: str, request: Request, *, merging: bool) -> Comparison:
    workspace = request.workspace
    for path in old, new:
        if not os.path.lexists(path):
            raise UsageError(f"no such file or folder: {path}")
    if os.path.isdir(old) != os.path.isdir(new) or old == new == os.devnull:
        raise UsageError(f"give two files or two folders to compare, not {old} and {new}")
    if os.path.isdir(old):
        if merging:
            raise UsageError("--merging takes two files: the library's, and then the tuner's")
        sides = sides_of_folders(old, new, workspace)
        return _Comparer(sides, request).run(sides.pairs, [old, new])
    # git difftool names the null device for an absent side.
    before, after = (None if path == os.devnull else Version(workspace.job(path)) for path in (old, new))
    sides = Sides(workspace)
    sides.add(before, _merged(before, after, workspace) if merging and before and after else after)
    return _Comparer(sides, request, named=True).run(sides.pairs, [])._replace(is_merge=merging)


def diff_since(reference: str, paths: Sequence[str], request: Request) -> Comparison:
    """A path may be one that the change has deleted. The search goes through the whole tree around it."""
    paths, request = _with_kernel_users(reference, paths, request)
    if not paths:
        return Comparison([], [], [])
    trees = [tree for path in paths if (tree := tree_of(path if os.path.isfile(path) else os.path.join(path, "_")))]
    scope = [*paths, *(tree if os.path.isabs(paths[0]) else os.path.relpath(tree) for tree in trees)]
    with History(scope, reference, "--since") as history:
        files = all_files(filter(os.path.lexists, scope), request.workspace)
        files = [each._replace(spelt=os.path.normpath(each.path)) for each in files]
        sides = sides_since(history, scope, files, request.workspace)
        # A repository's other YAML is not searched, and can take long to read.
        changed = (history.spelt(each.path) for pair in sides.pairs for each in pair.versions)
        if libraries := set(map(history.library_of, changed)):
            for side in sides.before, sides.after:
                side -= {each for each in side if history.library_of(history.spelt(each.path)) not in libraries}
        for path in paths:
            if not (os.path.lexists(path) or os.path.lexists(history.then(path))):
                raise UsageError(f"no such file or folder, now or at {reference}: {path}")
        named = list(map(history.spelt, paths))
        if unseen := sum(is_yaml(path) and any(is_within(path, top) for top in named) for path in history.unseen):
            request.tell(f"left out {counted(unseen, 'changed file')} outside the sparse checkout")
        arrivals = {Path(pair.new.path).stem for pair in sides.pairs if pair.new and not pair.old}
        pairs = [
            pair
            for pair in sides.pairs
            if any(is_within(history.spelt(each.path), top) for each in pair.versions for top in named)
            # A file that came into the build is added, and leaves nothing behind.
            if pair.new or pair.newest.is_built or Path(pair.newest.path).stem not in arrivals
        ]
        return _Comparer(sides, request).run(pairs, list(filter(os.path.isdir, paths)))


def _with_kernel_users(reference: str, paths: Sequence[str], request: Request) -> tuple[Sequence[str], Request]:
    """A hand-written kernel, or a folder of them, stands for the logic that names the changed ones."""
    tops = [path for path in paths if is_kernel_source(path) or _is_kernel_folder(path)]
    if not tops:
        return paths, request
    git, settings = GitChanges(tops, reference, "--since"), request.workspace.settings
    changed = (path for path in git.changed | git.untracked if any(is_within(path, git.spelt(top)) for top in tops))
    users: list[str] = []
    if sources := sorted(os.path.relpath(path) for path in changed if path.endswith(".s")):
        settings = replace(settings, custom_kernels=kernel_folder(sources, os.fspath(settings.custom_kernels or "")))
        users, unused = logic_naming(sources)
        for notice in unused:
            request.tell(notice)
    return [*(path for path in paths if path not in tops), *users], request._replace(workspace=Workspace(settings))


def _is_kernel_folder(path: str) -> bool:
    return not any(yaml_files(path)) and any(Path(path).rglob("*.s"))


def _merged(library: Version, tuned: Version, workspace: Workspace) -> Version:
    """As by upstream's script: the tuner's row wins even if it is slower, and kernels without a row are dropped."""
    reader = Reader(workspace)
    try:
        sides = [_contents(version, reader, must_be_logic=True) for version in (library._replace(later=tuned), tuned)]
    except _Unreadable as error:
        raise UsageError(": ".join(("--merging", *error.args))) from None
    base, added = filter(None, sides)
    keys = "ArchitectureName", "LibraryType"
    kinds = ({**side.problem_type, **{key: side.header[key] for key in keys}} for side in (base, added))
    if fault := listed(differences(next(kinds), next(kinds), {}), 3) or next(iter(base.faults + added.faults), None):
        raise UsageError(f"--merging: {tuned.path} cannot be merged into {library.path}: {fault}")
    rows = {size: (side, side.row(size)) for side in (base, added) for size in side.rows}
    if not rows or not all(row.solution for _, row in rows.values()):
        raise UsageError("--merging needs tables of sizes in which every row points at a solution")
    picks = {size: (side is added, row.solution.position) for size, (side, row) in rows.items() if row.solution}
    positions = {pick: position for position, pick in enumerate(sorted(set(picks.values())))}
    logics = base.file.logic, added.file.logic
    sections = {
        **logics[0].sections,
        "DefaultSolution": None,
        "Solutions": [logics[side].defaults | logics[side].solutions[at] for side, at in positions],
        "IndexOrder": list(range(8)) if base.library_type == "Range" else table("library")["index_order"],
        "ExactLogic": [[list(size), [positions[picks[size]], row.speed or 0]] for size, (_, row) in rows.items()],
    }
    return library._replace(logic=LogicFile("", sections, None, has_byte_order_mark=False))


_Outcome = tuple[list[FileChange], list[Problem], dict[Hashable, Search]]


@dataclass
class _Comparer:
    """Files that one call can reach are compared in one process, which then searches them without reading again."""

    sides: Sides
    request: Request
    named: bool = False  # by the user, so both must be logic

    def run(self, pairs: Sequence[Pair], folders: Sequence[str]) -> Comparison:
        workspace, log, gpu, _, tell = self.request
        changed, groups = Catalogue((pair.newest for pair in pairs), workspace), defaultdict(list)
        for pair in pairs:
            entry = changed.entry(pair.newest)
            groups[(entry.hardware.architecture, entry.gemm.as_plain_call()) if entry else pair].append(pair)
        tasks = sorted(groups.values(), key=lambda group: -sum(pair.newest.job.size for pair in group))
        files, problems, searches = [], [], dict[Hashable, Search]()
        for group, outcome in workspace.map(self, tasks, sum(pair.newest.job.size for pair in pairs)):
            if isinstance(outcome, Failed):
                message = f"yamlcheck failed on this file: {outcome.cause}"
                problems += [Problem(pair.newest.path, message, is_our_fault=True) for pair in group]
            else:
                files += outcome[0]
                problems += outcome[1]
                searches |= outcome[2]
        if folders and not files and not problems and not any(map(_holds_logic, folders)):
            raise UsageError(f"no logic file was found in {' or '.join(folders)}")
        comparison = gathered(files, problems)
        if log is None:
            return comparison._replace(search=joined(searches.values()))
        candidates = changed if changed.hardware and not gpu[0] else self.sides.catalogue
        device = chosen_device(candidates.hardware.values(), None, *gpu)
        calls = logged_calls(log, device, tell)
        search = search_log(*self.sides.libraries(device, Reader(workspace)), calls)
        return comparison._replace(search=joined([search]), calls=sum(count for _, count in calls))

    def __call__(self, pairs: list[Pair]) -> _Outcome:
        reader, files, problems, searched = Reader(self.request.workspace), [], [], []
        for pair in pairs:
            try:
                old, new = (_contents(version, reader, must_be_logic=self.named) for version in pair[:2])
            except _Unreadable as error:
                problems.append(Problem(*error.args))
                continue
            if old or new:
                files.append(change := compare(pair, old, new))
                problems += *_skipped(pair.old, old), *_skipped(pair.new, new)
                # An Equality row that comes or changes affects no other size.
                if change.library_type != "Equality" or change.removed_sizes or change.header or change.problem_type:
                    searched.append(pair)
        searches: dict[Hashable, Search] = {}
        if searched and not self.request.log:
            versions = zip(*(pair[:2] for pair in searched), strict=True)
            olds, news = (list(filter(None, map(self.sides.catalogue.entry, filter(None, side)))) for side in versions)
            for device, call in touched(olds, news):
                libraries = self.sides.libraries(device, reader)
                # Calls that take the same way on both sides are told of once.
                way = device, *(tuple(each.path for table in side.tables(call) for each in table) for side in libraries)
                if way not in searches:
                    searches[way] = search_regions(*libraries, call, everything=self.request.everything)
        return files, problems, searches


def _holds_logic(folder: str) -> bool:
    try:
        return any(map(read_header, yaml_files(folder)))
    except ReadError:
        return True


class _Unreadable(Exception):
    """With a file's label and the reason."""


def _contents(version: Version | None, reader: Reader, *, must_be_logic: bool) -> Contents | None:
    if version is None:
        return None
    try:
        file = reader.file(version)
    except ReadError as error:
        raise _Unreadable(version.label, f"line {error.at.line or 1}: {error.message}") from None
    if file is None and must_be_logic:
        raise _Unreadable(version.label, "it is not a logic file")
    return Contents(version.path, file, reader.kernels(version)) if file else None


def _skipped(version: Version | None, contents: Contents | None) -> Iterator[Problem]:
    if version and contents and contents.faults:
        first, *others = contents.faults
        yield Problem(version.label, first + f" (and {counted(len(others), 'more error')} in its table)" * bool(others))
