"""Which files `yamlcheck diff` compares: two files, two trees, or the work tree and a git revision."""

import os
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ...analysis.checked_file import CheckedFile
from ...analysis.identity import default_settings
from ...analysis.renames import renames
from ...findings import UsageError, counted
from ...logic.discovery import SUFFIXES, yaml_files
from ...logic.document import LogicFile, parse_logic
from ...logic.header import read_header
from ...logic.place import Place
from ...workspace.history import Earlier, History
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
    earlier: Earlier | None = None  # set if it is read from git

    @property
    def label(self) -> str:
        return f"{self.path} at {self.earlier.commit[:10]}" if self.earlier else self.path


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
    history = History(map(_existing_folder, paths), reference, "--since")
    present = (path for path in history.changed if path.lower().endswith(SUFFIXES) and os.path.lexists(path))
    changes: list[tuple[str | None, Earlier | None]] = [(path, history.earlier(path)) for path in present]
    changes += [(None, earlier) for earlier in history.deleted]
    pairs: dict[tuple[str | None, Earlier | None], _Pair] = {}
    for path in paths:
        real = os.path.realpath(path)
        found = [
            (now, earlier)
            for now, earlier in ([(real, history.earlier(real))] if os.path.isfile(path) else changes)
            if any(name and _is_within(name, real) for name in (now, earlier and earlier.path))
        ]
        if not found and not os.path.lexists(path):
            raise UsageError(f"no such file or folder, now or at {reference}: {path}")
        for now, earlier in found:
            old = _Version(_spelt(earlier.path, path, real), earlier) if earlier else None
            new = _Version(_spelt(now, path, real)) if now else None
            pairs.setdefault((now, earlier), _Pair(old, new, bool(now and earlier and now != earlier.path)))
    # Of a file that was named and has not changed, git need not have the content.
    changed = [pair for (now, earlier), pair in pairs.items() if now in history.changed or not (now and earlier)]
    return _compare_all(changed, list(filter(os.path.isdir, paths)), settings)


def _existing_folder(path: str) -> str:
    folder = os.path.realpath(path)
    while not os.path.isdir(folder):
        folder = os.path.dirname(folder)
    return folder


def _is_within(path: str, top: str) -> bool:
    return path == top or path.startswith(os.path.join(top, ""))


def _spelt(path: str, argument: str, real_argument: str) -> str:
    return os.path.normpath(os.path.join(argument, os.path.relpath(path, real_argument)))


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
        return version.earlier.read() if version.earlier else read_source(version.path)
    except (ReadError, UsageError) as error:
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
