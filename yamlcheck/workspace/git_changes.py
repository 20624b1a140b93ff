"""What git says differs from a revision."""

import contextlib
import os
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path

from ..findings import UsageError
from ..git import GitError, Repository, top_around
from ..logic.discovery import is_yaml, library_of
from ..upstream.finding import package_around
from .patterns import portable_path

_LINK, _SUBMODULE = "120000", "160000"


class GitChanges:
    """For the repositories around some paths, which need not exist. Its methods raise UsageError, naming `flag`.

    The present is compared with the commit where HEAD left `reference`, or with `reference` itself if `exactly`.
    If `reference` is None, everything is new.
    """

    def __init__(self, paths: Iterable[str], reference: str | None, flag: str, *, exactly: bool = False) -> None:
        self.bases: dict[str, str | None] = {}  # the top of each repository -> the commit that it is compared with
        self.changed: set[str] = set()  # the edited, added and deleted files that git tracks or tracked
        self.untracked: set[str] = set()  # with those that git ignores, if they are YAML below `paths`
        self.uncommitted: set[str] = set()  # untracked files that count on neither side
        self.unseen: set[str] = set()  # changed, but outside a sparse checkout
        self.reference = reference
        self._flag = flag
        self._blobs: dict[str, tuple[Repository, str]] = {}  # old files that are still to be written
        self._old_links: dict[str, tuple[Repository, str]] = {}
        self._links: set[str] = set()
        self._real = cache(os.path.realpath)
        self._spelt = cache(self._entering_a_repository)
        self._differs = cache(self._differs_on_the_way)
        self._absolute = cache(os.path.abspath)
        self._paths = set(map(os.path.realpath, paths))
        known: dict[str, str | None] = {}
        self._packages = {package for path in self._paths if (package := package_around(path, known))}
        with self._asking():
            for top in sorted(set(map(_top_of, self._paths))):
                if top not in self.bases:
                    repository = Repository(top)
                    self._add(repository, None if reference is None else _base(repository, reference, exactly))

    @contextlib.contextmanager
    def _asking(self) -> Iterator[None]:
        try:
            yield
        except GitError as error:
            # git names a file that it cannot read by its hash alone.
            lacking = (_lacking(path) for path, blob in self._hashes() if blob in str(error))
            raise UsageError(f"{self._flag}: {next(lacking, error)}") from None

    def _hashes(self) -> Iterator[tuple[str, str]]:
        for top, base in self.bases.items():
            with contextlib.suppress(GitError):
                rows = (row.partition("\t") for row in Repository(top).names("ls-tree", "-r", base or "HEAD"))
                yield from ((os.path.join(top, name), fields.split()[2]) for fields, _, name in rows)

    def _add(self, repository: Repository, base: str | None) -> None:
        top = repository.folder
        self.bases[top] = base

        def path_of(name: str) -> str:
            return os.path.normpath(os.path.join(top, name))

        nested: dict[str, str | None] = {}
        outside = set()
        for row in repository.names("ls-files", "--stage", "-t"):
            if not row.startswith("H 100"):
                fields, _, name = row.partition("\t")
                tag, mode, blob, _ = fields.split()
                if tag == "S" and not os.path.lexists(path_of(name)):
                    outside.add(path_of(name))
                elif mode == _SUBMODULE:
                    nested[path_of(name)] = blob
                elif mode == _LINK:
                    self._links.add(path_of(name))
        options = ("--raw", "--no-abbrev", "--no-renames", "--no-ext-diff", "--ignore-submodules=dirty")
        rows = repository.names("diff", *options, base or repository.line("hash-object", "-t", "tree", "--stdin"), "--")
        for fields, path in zip(rows[::2], map(path_of, rows[1::2]), strict=True):
            mode, _, blob, *_ = fields[1:].split()
            if path in nested:
                nested[path] = blob if mode == _SUBMODULE else None
            elif path in outside:
                self.unseen.add(path)
            else:
                self.changed.add(path)
                if mode == _LINK or mode.startswith("100"):
                    (self._old_links if mode == _LINK else self._blobs)[path] = repository, blob
        for name in repository.names("ls-files", "--others", "--exclude-standard"):
            nested.setdefault(path_of(name)) if name.endswith("/") else self.untracked.add(path_of(name))
        if named := [os.path.relpath(path, top) for path in self._paths if is_within(path, top)]:
            self.untracked.update(map(path_of, filter(is_yaml, repository.names("ls-files", "--others", "--", *named))))
        for inner, commit in nested.items():
            is_needed = any(is_within(path, inner) or is_within(inner, path) for path in self._paths | self._packages)
            if is_needed and os.path.lexists(os.path.join(inner, ".git")) and not os.path.islink(inner):
                self._add(Repository(inner), commit)

    def commit_of(self, path: str) -> str | None:
        """What the repository of a path is compared with."""
        return self.bases.get(self.top_of(self.spelt(path)))

    def top_of(self, path: str) -> str:
        """The repository of an absolute path. Empty if it is in none of those that were asked."""
        return max((top for top in self.bases if is_within(path, top)), key=len, default="")

    def spelt(self, path: str) -> str:
        """Absolute, and through no link that lies outside the repositories."""
        return self._spelt(self._absolute(path))

    def _entering_a_repository(self, path: str) -> str:
        folder, name = os.path.split(path)
        path = os.path.join(self._spelt(folder), name) if name else path
        return path if self.top_of(path) or not self.top_of(self._real(path)) else self._real(path)

    def has_changed(self, path: str) -> bool:
        """Whether a file differs, or any link on the way to it."""
        return self._differs(self._absolute(path))

    def _differs_on_the_way(self, path: str) -> bool:
        folder, name = os.path.split(path)
        own = os.path.join(self._real(folder), name)
        if own in self.changed or own in self.untracked or (name and self._differs(folder)):
            return True
        if not os.path.islink(own):
            return False
        target = os.path.normpath(os.path.join(self._real(folder), os.readlink(own)))
        # The way along a link to nothing may be a circle.
        return self._differs(target) if os.path.exists(own) else os.path.realpath(own) in self.changed

    def concerns_yaml(self, folders: Iterable[str]) -> bool:
        """Whether some folders may hold other YAML files than they did."""
        starts = tuple(os.path.join(self._real(folder), "") for folder in folders)
        if any(link.startswith(starts) for link in self._links):  # which may lead anywhere
            starts = ("",)
        paths = (path for path in self.changed | self.untracked if os.path.join(path, "").startswith(starts))
        return any(is_yaml(path) or path in self._old_links or os.path.islink(path) for path in paths)

    def changes_in(self, folder: str) -> list[str]:
        """The files that differ below a folder, by their names from there."""
        start = os.path.join(self._real(folder), "")
        links = {link for link in self._links if link.startswith(start) and self.has_changed(link)}
        paths = (path for path in (*self.changed, *self.untracked, *links) if path.startswith(start))
        return [path.removeprefix(start).replace(os.sep, "/") for path in paths]

    def _read(self, blobs: dict[str, tuple[Repository, str]]) -> Iterator[tuple[str, bytes]]:
        by_repository: dict[Repository, dict[str, str]] = defaultdict(dict)
        for path, (repository, blob) in blobs.items():
            by_repository[repository][path] = blob
        with self._asking():
            for repository, own in by_repository.items():
                for path, content in zip(own, repository.contents(own.values()), strict=True):
                    if content is None:
                        raise GitError(_lacking(path))
                    yield path, content

    def library_of(self, path: str) -> str | None:
        return library_of(path, self.top_of(path))


def is_within(path: str, folder: str) -> bool:
    return path == folder or path.startswith(os.path.join(folder, ""))


def tracked_around(paths: Iterable[str]) -> dict[str, bool]:
    """Each file of the repositories around some absolute paths, and whether a sparse checkout leaves it out."""
    files = {}
    for top in filter(None, set(map(top_around, set(map(os.path.dirname, paths))))):
        with contextlib.suppress(GitError):
            for row in Repository(top).names("ls-files", "-t"):
                files[os.path.normpath(os.path.join(top, row[2:]))] = row[0] == "S"
    return files


def gone_among(paths: Iterable[str]) -> set[str]:
    """The absolute paths at which there is no file, even outside a sparse checkout."""
    missing = {path for path in paths if not os.path.lexists(path)}
    return missing.difference(path for path, is_left_out in tracked_around(missing).items() if is_left_out)


def _top_of(path: str) -> str:
    """Where no `.git` tells, git does, or else it says why it cannot."""
    if top := top_around(path):
        return top
    folder = next(folder for folder in Path(path, "_").parents if folder.is_dir())
    return os.path.realpath(Repository(str(folder)).line("rev-parse", "--show-toplevel"))


def _base(repository: Repository, reference: str, exactly: bool) -> str | None:
    """None for HEAD before the first commit."""
    commit = repository.commit(reference)
    deepen = "a shallow clone needs more history, as from `git fetch --unshallow` or `fetch-depth: 0`"
    if commit is None and reference != "HEAD":
        raise GitError(f"git knows no commit {reference}, so there is nothing to compare with; {deepen}")
    if exactly or reference == "HEAD":
        return commit
    try:
        return repository.line("merge-base", str(commit), "HEAD")
    except GitError:
        if commit in repository.parents():  # a pull request's merge commit, cloned alone
            return commit
        raise GitError(f"git knows no common ancestor of {reference} and HEAD to compare with; {deepen}") from None


def _lacking(path: str) -> str:
    help = "in a partial clone it must be able to fetch that, or else clone without --filter"
    return f"git does not have the content of {portable_path(path, os.curdir)} as it was; {help}"
