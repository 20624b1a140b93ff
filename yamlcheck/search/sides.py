"""A library before and after a change: two folders, or the work tree and a git revision."""

import filecmp
import os
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

from ..analysis.renames import renames
from ..files import read_bytes
from ..logic.discovery import discover, is_built
from ..logic.kernels import KernelFolder
from ..lookup.hardware import Device
from ..workspace.git_changes import is_within
from ..workspace.history import History
from ..workspace.workspace import Workspace
from ..yaml.text import read_source
from .catalogue import Catalogue, all_files
from .files import Reader, Version
from .library import Library


class Pair(NamedTuple):
    """A file that differs. One side may be absent."""

    old: Version | None
    new: Version | None
    renamed: bool = False

    @property
    def versions(self) -> list[Version]:
        return list(filter(None, (self.old, self.new)))

    @property
    def newest(self) -> Version:
        return self.versions[-1]


class Sides:
    """`before` and `after` have the files that a build reads. One that has not changed is the same in both."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._edited: dict[tuple[str | None, ...], frozenset[str]] = {}
        self.pairs: list[Pair] = []
        self.before: set[Version] = set()
        self.after: set[Version] = set()

    def add(self, old: Version | None, new: Version | None, *, renamed: bool = False, is_same: bool = False) -> None:
        """A file with the same bytes still differs if a hand-written kernel that it names does."""
        if old and new:
            # A copy outside any checkout has the other side's kernels.
            old = old._replace(job=old.job._replace(kernels=old.job.kernels or new.job.kernels))
            new = new._replace(job=new.job._replace(kernels=new.job.kernels or old.job.kernels))
            if (folders := (old.job.kernels, new.job.kernels)) not in self._edited:
                self._edited[folders] = _edited_kernels(*folders)
            edited = self._edited[folders]
            is_same = is_same and not _names_one(new.job.path, edited)
            new = new if is_same else new._replace(edited_kernels=edited)
            old = new if is_same else old._replace(edited_kernels=edited, later=new)
        if old is not new:
            self.pairs.append(Pair(old, new, renamed))
        for side, version in (self.before, old), (self.after, new):
            side.update([version] if version and version.is_built else ())

    @cached_property
    def catalogue(self) -> Catalogue:
        return Catalogue(sorted(self.before | self.after, key=lambda version: version.path), self._workspace)

    def libraries(self, device: Device, reader: Reader) -> tuple[Library, Library]:
        return self.catalogue.library(device, reader, self.before), self.catalogue.library(device, reader, self.after)


def _edited_kernels(old: str | None, new: str | None) -> frozenset[str]:
    if not old or not new or old == new:
        return frozenset()
    before, after = KernelFolder(old), KernelFolder(new)
    return frozenset(name for name in {*before.names(), *after.names()} if before.digest(name) != after.digest(name))


def _names_one(path: str, kernels: frozenset[str]) -> bool:
    try:
        content = read_bytes(path) if kernels else b""
    except OSError:
        return True  # which the comparison reports
    return any(os.fsencode(name) in content for name in kernels)


def sides_of_folders(old: str, new: str, workspace: Workspace) -> Sides:
    olds, news = (
        {os.path.relpath(version.path, top): version for version in all_files([top], workspace)} for top in (old, new)
    )
    gone = olds.keys() - news
    moves = renames(
        gone, lambda name: read_source(olds[name].path), news.keys() - olds, lambda name: read_source(news[name].path)
    )
    equal, _, _ = filecmp.cmpfiles(old, new, olds.keys() & news, shallow=False)
    sides, same = Sides(workspace), set(equal)
    for name, version in news.items():
        sides.add(olds.get(moves.get(name, name)), version, renamed=name in moves, is_same=name in same)
    for name in sorted(gone.difference(moves.values())):
        sides.add(olds[name], None)
    return sides


def sides_since(history: History, paths: Sequence[str], files: Sequence[Version], workspace: Workspace) -> Sides:
    """`files` are the present ones under `paths`, some of which the change may have deleted."""
    present = {history.spelt(version.path): version for version in files}
    # A file that is still there, and not among `files`, is left out on both sides.
    olds = [
        found.path
        for found in discover(history.restore(paths))
        if (path := history.now(found.path)) in present or not os.path.lexists(path)
    ]

    def spelt(path: str) -> str:
        """As the user would, going by the argument that holds it."""
        argument = next((each for each in paths if is_within(path, history.spelt(each))), paths[0])
        return os.path.normpath(os.path.join(argument, os.path.relpath(path, history.spelt(argument))))

    def version_at(path: str) -> Version:
        return present.get(path) or Version(workspace.job(spelt(path)), is_built(path))

    sides = Sides(workspace)
    for old_path, new_path in history.pairs(olds, (version.path for version in files)):
        was, now = old_path and history.now(old_path), new_path and history.spelt(new_path)
        new = version_at(now) if now else None
        old = None
        if old_path and was:
            old = version_at(was)
            kernels = old.job.kernels and history.runnable(history.then(old.job.kernels))
            job = old.job._replace(path=old_path, kernels=kernels)
            old = old._replace(job=job, spelt=old.path, commit=history.commit_of(was) or "")
        is_same = bool(now and was == now and not history.has_changed(now))
        sides.add(old, new, renamed=bool(was and now and was != now), is_same=is_same)
    return sides
