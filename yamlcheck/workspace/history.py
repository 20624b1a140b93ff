"""The files as they were at a git revision. The work tree is never touched."""

import contextlib
import os
import shutil
import tempfile
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import replace
from functools import cache, cached_property
from pathlib import Path

from ..analysis.renames import renames
from ..logic.discovery import is_built, is_yaml
from ..upstream.finding import package_in
from ..upstream.sources import NEVER_IMPORTED
from ..yaml.text import read_source
from .git_changes import GitChanges, is_within
from .patterns import portable_path
from .settings import Settings

_PATH_SETTINGS = ("config", "tensile_root", "custom_kernels", "known_bugs", "baseline")


class History(GitChanges):
    """Use it in a `with` block, at whose end the old files are removed."""

    def __enter__(self) -> "History":
        return self

    def __exit__(self, *exception: object) -> None:
        if "_tree" in vars(self):
            self._tree.scratch.cleanup()

    @cached_property
    def _tree(self) -> "OldTree":
        # A link has to lead to the old file, and that must not look like another link.
        targets = {link: os.readlink(link) for link in self._links - self.changed if os.path.islink(link)}
        targets |= {link: os.fsdecode(target) for link, target in self._read(self._old_links)}
        linked = {os.path.realpath(os.path.join(os.path.dirname(at), to)) for at, to in targets.items() if is_yaml(at)}
        differing = self.changed | self.untracked | self.uncommitted
        linked = {path for path in linked - differing if self.top_of(path) and os.path.isfile(path)}
        tree = OldTree(differing.union(targets, linked))
        for link, target in targets.items():
            tree.link(link, tree.path(self.spelt(target)) if os.path.isabs(target) else target)
        for path in linked:
            tree.write(path, Path(path).read_bytes())
        return tree

    def then(self, path: str) -> str:
        """Where a present path stands in the old tree. What has changed is there only once it is restored."""
        return self._tree.path(self.spelt(path))

    def now(self, old_path: str) -> str:
        """The reverse of `then`, as an absolute path."""
        return old_path.removeprefix(self._tree.root)

    def restore(self, paths: Iterable[str]) -> list[str]:
        """Writes the old files at, below and directly above some paths. Returns `then` of those that existed."""
        olds = list(map(self.then, paths))
        reached = {self.now(os.path.realpath(old)) for old in olds}
        links = {*self._links, *self._old_links}
        while inside := {link for link in links if any(is_within(link, path) for path in reached)}:
            links -= inside
            reached.update(self.now(os.path.realpath(self.then(link))) for link in inside)
        above = {str(folder) for path in reached for folder in Path(path).parents}  # settings and pins lie there
        starts = tuple(os.path.join(path, "") for path in reached)
        wanted = {
            path: blob
            for path, blob in self._blobs.items()
            if path in reached or path.startswith(starts) or os.path.dirname(path) in above
        }
        for path, content in self._read(wanted):
            self._tree.write(path, content)
            del self._blobs[path]
        return list(filter(os.path.lexists, olds))

    def before(self, paths: Sequence[str], settings: Settings) -> tuple[list[str], Settings]:
        """The paths and settings of the same run as of the revision. `exclude` is left to the caller."""
        named = {name: os.fspath(path) for name in _PATH_SETTINGS if (path := getattr(settings, name))}
        packages = [*self._packages, settings.tensile_root and package_in(named["tensile_root"], named_by_user=True)]
        # A package may have had another name, and some of what it reads lies beside it.
        self.restore([*named.values(), *(os.path.dirname(package) for package in packages if package)])
        olds = {name: old if os.path.exists(old := self.then(path)) else None for name, path in named.items()}
        return self.restore(paths), replace(settings, **olds, exclude=())  # type: ignore[arg-type]

    @cached_property
    def runnable(self) -> Callable[[str], str]:
        return cache(self._runnable)

    def _runnable(self, old_folder: str) -> str:
        """A package or a folder of kernels of the old tree, without links. The present one if nothing in it differs."""
        folder = self.now(os.path.realpath(old_folder))
        names = (*self.changes_in(folder), *self.changes_in(os.path.join(folder, os.pardir, "include")))
        if all(name.partition("/")[0] in NEVER_IMPORTED for name in names):
            return folder
        self.restore([folder])
        self._tree.copy(folder)
        return self.then(folder)

    def pairs(self, old_files: Iterable[str], files: Iterable[str]) -> list[tuple[str | None, str | None]]:
        """Each of these old and present files beside its other version, or None. That may be none of those given.

        A renamed file is the same file, unless the move is what brings it into a build.
        """
        olds, news = {self.now(path): path for path in old_files}, {self.spelt(path): path for path in files}
        gone, added = olds.keys() - news, news.keys() - olds
        moves = {}
        if gone or added:
            others = [path for path in self.changed | self.untracked if is_yaml(path) and self.library_of(path)]
            there = {path for path in others if path in self._blobs or os.path.lexists(self.then(path))}
            all_gone = gone.union(path for path in there if not os.path.lexists(path))
            all_added = added.union(path for path in others if path not in there and os.path.lexists(path))
            self.restore(all_gone if all_added else ())
            found = renames(all_gone, lambda path: read_source(self.then(path)), all_added, read_source)
            moves = {new: old for new, old in found.items() if (new in added or old in gone) and self._stays(old, new)}
        return [
            *((olds[path], news[path]) for path in news if path in olds),
            *((self.then(old), news.get(new) or portable_path(new, os.curdir)) for new, old in moves.items()),
            *((None, news[path]) for path in sorted(added - moves.keys())),
            *((olds[path], None) for path in sorted(gone.difference(moves.values()))),
        ]

    def _stays(self, old: str, new: str) -> bool:
        left, entered = self.library_of(old), self.library_of(new)
        is_moved_whole = left and entered and not os.path.exists(left) and not os.path.exists(self.then(entered))
        return bool(left == entered or is_moved_whole) and (is_built(old) or not is_built(new))


class OldTree:
    """The file system without some paths that differ, in a scratch folder.

    All beside them is a link to the present, so it costs little.
    Every path that its methods take is absolute, and has no link among its folders.
    """

    def __init__(self, differing: Collection[str]) -> None:
        self.scratch = tempfile.TemporaryDirectory(prefix="yamlcheck-", ignore_cleanup_errors=True)
        self.root = os.path.realpath(self.scratch.name)
        folders = {str(folder) for path in {*map(os.path.dirname, differing)} for folder in Path(path, "_").parents}
        for folder in folders.difference(differing) or {Path(self.root).anchor}:
            with contextlib.suppress(OSError):  # it is gone, or is not ours to list
                for name in os.listdir(folder) if os.path.realpath(folder) == folder else ():
                    path = os.path.join(folder, name)
                    # Bytecode of the new code must not stand in for the old.
                    if path not in folders and path not in differing and name != "__pycache__":
                        self.link(path, path)

    def path(self, present: str) -> str:
        return self.root + os.path.splitdrive(present)[1]

    def link(self, path: str, target: str) -> None:
        os.symlink(target, self._vacant(path))

    def write(self, path: str, content: bytes) -> None:
        with open(self._vacant(path), "xb") as file:
            file.write(content)

    def _vacant(self, path: str) -> str:
        folder = os.path.dirname(self.path(path))
        if os.path.realpath(folder) != folder.rstrip(os.sep):  # writing there would change the user's files
            raise OSError(f"{path} lies behind a link")
        os.makedirs(folder, exist_ok=True)
        return self.path(path)

    def copy(self, folder: str) -> None:
        """Gives a folder files of its own in place of links, which confined code may not follow."""
        old = self._vacant(folder)
        ignore = shutil.ignore_patterns("__pycache__", *NEVER_IMPORTED)
        shutil.copytree(old, f"{old}.copy", ignore=ignore, ignore_dangling_symlinks=True)
        for name in set(os.listdir(old)).intersection(NEVER_IMPORTED):
            if os.path.islink(old):
                os.symlink(os.path.join(folder, name), os.path.join(f"{old}.copy", name))
            else:
                os.rename(os.path.join(old, name), os.path.join(f"{old}.copy", name))
        os.rename(old, f"{old}.links")
        os.rename(f"{old}.copy", old)
