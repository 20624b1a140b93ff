"""What differs from a git revision, and the files as they were then. The work tree is never touched."""

import contextlib
import os
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache, cached_property
from pathlib import Path

from ..analysis.renames import renames
from ..findings import UsageError
from ..git import GitError, Repository
from ..logic.discovery import is_built, is_yaml, library_of
from ..upstream.finding import package_around, package_in
from ..yaml.text import read_source
from .old_tree import NEVER_IMPORTED, OldTree
from .patterns import portable_path
from .settings import Settings

_LINK, _SUBMODULE = "120000", "160000"
_PATH_SETTINGS = ("config", "tensile_root", "custom_kernels", "known_bugs", "baseline")


class History:
    """For the repositories around some paths, which need not exist. Its methods raise UsageError, naming `flag`.

    The present is compared with the commit where HEAD left `reference`, or with `reference` itself if `exactly`.
    If `reference` is None, everything is new. Use it in a `with` block, at whose end the old files are removed.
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
        self.runnable = cache(self._runnable)
        self._real = cache(os.path.realpath)
        self._spelt = cache(self._entering_a_repository)
        self._differs = cache(self._differs_on_the_way)
        self._absolute = cache(os.path.abspath)
        self._paths = set(map(os.path.realpath, paths))
        known: dict[str, str | None] = {}
        self._packages = {package for path in self._paths if (package := package_around(path, known))}
        with self._asking():
            for top in sorted(set(map(_ask_for_top, set(map(_nearest_with_git, self._paths))))):
                if top not in self.bases:
                    repository = Repository(top)
                    self._add(repository, None if reference is None else _base(repository, reference, exactly))

    def __enter__(self) -> "History":
        return self

    def __exit__(self, *exception: object) -> None:
        if "_tree" in vars(self):
            self._tree.remove()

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

    @cached_property
    def _tree(self) -> OldTree:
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
        # Settings and pins lie above. Logic that does is a neighbour, and can be large.
        above = {str(folder) for path in reached for folder in Path(path).parents}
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

    def before(self, paths: Sequence[str], settings: Settings) -> tuple[list[str], Settings]:
        """The paths and settings of the same run as of the revision. `exclude` is left to the caller."""
        named = {name: os.fspath(path) for name in _PATH_SETTINGS if (path := getattr(settings, name))}
        packages = [*self._packages, settings.tensile_root and package_in(named["tensile_root"], named_by_user=True)]
        # A package may have had another name, and some of what it reads lies beside it.
        self.restore([*named.values(), *(os.path.dirname(package) for package in packages if package)])
        olds = {name: old if os.path.exists(old := self.then(path)) else None for name, path in named.items()}
        return self.restore(paths), replace(settings, **olds, exclude=())  # type: ignore[arg-type]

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

    def library_of(self, path: str) -> str | None:
        return library_of(path, self.top_of(path))

    def _stays(self, old: str, new: str) -> bool:
        left, entered = self.library_of(old), self.library_of(new)
        is_moved_whole = left and entered and not os.path.exists(left) and not os.path.exists(self.then(entered))
        return bool(left == entered or is_moved_whole) and (is_built(old) or not is_built(new))


def is_within(path: str, folder: str) -> bool:
    return path == folder or path.startswith(os.path.join(folder, ""))


def tracked_around(paths: Iterable[str]) -> dict[str, bool]:
    """Each file of the repositories around some absolute paths, and whether a sparse checkout leaves it out."""
    files = {}
    for top in set(map(_nearest_with_git, set(map(os.path.dirname, paths)))):
        with contextlib.suppress(GitError):
            for row in Repository(top).names("ls-files", "-t") if os.path.lexists(f"{top}/.git") else ():
                files[os.path.normpath(os.path.join(top, row[2:]))] = row[0] == "S"
    return files


def gone_among(paths: Iterable[str]) -> set[str]:
    """The absolute paths at which there is no file, even outside a sparse checkout."""
    missing = {path for path in paths if not os.path.lexists(path)}
    return missing.difference(path for path, is_left_out in tracked_around(missing).items() if is_left_out)


def _nearest_with_git(path: str) -> str:
    """A hook names hundreds of files, and git is slow to ask about each."""
    folders = [folder for folder in Path(path, "_").parents if folder.is_dir()]
    return str(next((folder for folder in folders if os.path.lexists(folder / ".git")), folders[0]))


def _ask_for_top(folder: str) -> str:
    is_top = os.path.lexists(os.path.join(folder, ".git"))
    return folder if is_top else os.path.realpath(Repository(folder).line("rev-parse", "--show-toplevel"))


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
