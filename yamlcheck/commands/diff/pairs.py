"""Which files `yamlcheck diff` compares: two files, two trees, or the work tree and a git revision."""

import os
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ...analysis.checked_file import CheckedFile
from ...analysis.identity import default_settings
from ...analysis.renames import renames
from ...findings import UsageError, counted
from ...logic.discovery import discover, yaml_files
from ...logic.document import LogicFile, parse_logic
from ...logic.header import read_header
from ...logic.place import Place
from ...workspace.history import History, is_within
from ...workspace.job import Job
from ...workspace.settings import Settings
from ...workspace.workers import Failed
from ...workspace.workspace import Workspace
from ...yaml.errors import ReadError
from ...yaml.text import read_source
from .changes import Comparison, FileChange, Problem
from .compare import compare, gathered
from .contents import Contents


class _Version(NamedTuple):
    path: str  # as the user would spell it
    earlier: str | None = None  # where it is read from, if it comes from git
    commit: str | None = None

    @property
    def label(self) -> str:
        return f"{self.path} at {self.commit[:10]}" if self.commit else self.path


class _Pair(NamedTuple):
    old: _Version | None
    new: _Version | None
    renamed: bool = False
    named: bool = False  # by the user, so both must be logic

    @property
    def path(self) -> str:
        return next(version.path for version in (self.new, self.old) if version)


def diff_paths(old: str, new: str, settings: Settings) -> Comparison:
    for path in old, new:
        if not os.path.lexists(path):
            raise UsageError(f"no such file or folder: {path}")
    if os.path.isdir(old) != os.path.isdir(new) or old == new == os.devnull:
        raise UsageError(f"give two files or two folders to compare, not {old} and {new}")
    if os.path.isdir(old):
        return _compare_all(list(_tree_pairs(old, new)), [old, new], settings)
    before, after = (None if path == os.devnull else _Version(path) for path in (old, new))  # as git difftool calls
    return _compare_all([_Pair(before, after, named=True)], [], settings)


def _tree_pairs(old: str, new: str) -> Iterator[_Pair]:
    olds, news = ({os.path.relpath(path, top): path for path in yaml_files(top)} for top in (old, new))
    gone = olds.keys() - news
    moves = renames(
        gone, lambda name: read_source(olds[name]), news.keys() - olds, lambda name: read_source(news[name])
    )
    for name, path in news.items():
        before = olds.get(moves.get(name, name))
        yield _Pair(_Version(before) if before else None, _Version(path), name in moves)
    yield from (_Pair(_Version(olds[name]), None) for name in gone.difference(moves.values()))


def diff_since(reference: str, paths: Sequence[str], settings: Settings) -> Comparison:
    """A path may be one that the change has deleted."""
    with History(paths, reference, "--since") as history:
        olds, news = history.restore(paths), list(filter(os.path.lexists, paths))
        if missing := next((path for path in paths if path not in news and history.then(path) not in olds), None):
            raise UsageError(f"no such file or folder, now or at {reference}: {missing}")

        def version(old: str) -> _Version:
            now = history.now(old)
            argument = next((path for path in paths if is_within(now, history.spelt(path))), os.curdir)
            spelt = os.path.normpath(os.path.join(argument, os.path.relpath(now, history.spelt(argument))))
            return _Version(spelt, old, history.commit_of(now))

        pairs = [
            _Pair(
                version(old) if old else None,
                _Version(new) if new else None,
                bool(old and new and old != history.then(new)),
            )
            for old, new in history.pairs(*([file.path for file in discover(side)] for side in (olds, news)))
            if not (old and new) or history.has_changed(new)
        ]
        return _compare_all(pairs, list(filter(os.path.isdir, paths)), settings)


def _compare_all(pairs: Sequence[_Pair], folders: Sequence[str], settings: Settings) -> Comparison:
    present = [pair.new.path for pair in pairs if pair.new]
    workspace = Workspace(settings)
    jobs = {job.path: job for job in workspace.files(present).jobs}
    tasks = sorted(((pair, jobs.get(pair.path, Job(pair.path, 0))) for pair in pairs), key=lambda task: -task[1].size)
    files, problems = [], []
    for (pair, _), outcome in workspace.map(_Comparer(workspace), tasks, sum(job.size for job in jobs.values())):
        if isinstance(outcome, Failed):
            problems.append(Problem(pair.path, f"yamlcheck failed on this file: {outcome.cause}", is_our_fault=True))
        else:
            files += outcome[0]
            problems += outcome[1]
    if folders and not files and not problems and not any(map(_holds_logic, folders)):
        raise UsageError(f"no logic file was found in {' or '.join(folders)}")
    return gathered(files, problems)


def _holds_logic(folder: str) -> bool:
    try:
        return any(map(read_header, yaml_files(folder)))
    except ReadError:
        return True


class _Comparer:
    """Compares one pair, in whichever process."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace

    def __call__(self, task: tuple[_Pair, Job]) -> tuple[list[FileChange], list[Problem]]:
        pair, job = task
        try:
            sources = [_read(version) for version in (pair.old, pair.new)]
            if sources[0] == sources[1] and not (pair.renamed or pair.named):
                return [], []
            old, new = (_parse(*side, pair.named) for side in zip((pair.old, pair.new), sources, strict=True))
        except _Unreadable as error:
            return [], [error.problem]
        newest = new or old
        if newest is None:
            return [], []
        kernels = self._workspace.kernels(job)
        # Both sides get the defaults of one revision, or leaving a key out would look like a change.
        revision = CheckedFile(newest, "", Place(), self._workspace.revision(job), kernels).revision
        before, after = (
            Contents(CheckedFile(logic, "", Place(), revision, kernels)) if logic else None for logic in (old, new)
        )
        paths = [version and version.path for version in (pair.old, pair.new)]
        change = compare(paths[0], before, paths[1], after, pair.renamed, default_settings(revision))
        is_untouched = sources[0] == sources[1] and not pair.renamed
        return [] if is_untouched else [change], [*_skipped(pair.old, before), *_skipped(pair.new, after)]


class _Unreadable(Exception):
    def __init__(self, version: _Version, message: str) -> None:
        self.problem = Problem(version.label, message)


def _read(version: _Version | None) -> bytes:
    if version is None:
        return b""
    try:
        return read_source(version.earlier or version.path)
    except ReadError as error:
        raise _Unreadable(version, str(error)) from None


def _parse(version: _Version | None, source: bytes, must_be_logic: bool) -> LogicFile | None:
    if version is None:
        return None
    try:
        logic = parse_logic(source, version.path)
    except ReadError as error:
        raise _Unreadable(version, f"line {error.at.line or 1}: {error.message}") from None
    if logic is None and must_be_logic:
        raise _Unreadable(version, "it is not a logic file")
    return logic


def _skipped(version: _Version | None, contents: Contents | None) -> Iterator[Problem]:
    if version and contents and contents.faults:
        first, *others = contents.faults
        yield Problem(version.label, first + f" (and {counted(len(others), 'more error')} in its table)" * bool(others))
