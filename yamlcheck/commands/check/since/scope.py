"""Which files a comparison is about, which revision it goes back to, and what differs since.

A hook asks git, since pre-commit names neither deleted files nor those that it excludes.
"""

import os
import re
from collections.abc import Mapping, Sequence
from functools import cache, partial

from ....files import read_or_empty
from ....findings import UsageError, counted
from ....git import GitError, Repository
from ....logic.discovery import LIBRARY, Found, is_yaml, tree_of
from ....logic.place import surroundings_of
from ....results import FileResult
from ....upstream.finding import package_around, pinning_project_around
from ....upstream.sources import NEVER_IMPORTED, TABLE_FILES, source_names
from ....workspace.git_changes import is_within
from ....workspace.history import History
from ....workspace.outputs import waiver_files
from ....workspace.patterns import portable_path
from ....workspace.selection import jobs_for
from ....workspace.settings import Job
from ....workspace.settings_file import FILE_NAME
from ....workspace.workspace import Workspace

# blas3 is rocBLAS, whose logic is classic Tensile's.
_NOT_OURS = re.compile(r"/(?:blas3/Tensile|(?:Tensile|tensilelite)/Tests)/")


class Scope:
    """`paths` are the named ones and the trees around them, where their neighbours are. Raises UsageError."""

    def __init__(self, names: Sequence[str], workspace: Workspace) -> None:
        self._hook, self.reference = workspace.settings.hook, workspace.settings.new_since
        self.flag = "--hook" if self._hook else "--new-since"
        if missing := next((name for name in names if not os.path.lexists(name)), None):
            raise UsageError(f"no such file or folder: {missing}")
        # A source file of TensileLite stands for all the logic of its repository.
        self._code = list(filter(_is_code, names))
        named = [name for name in names if name not in self._code]
        self._files = set(map(os.path.abspath, named))
        samples: list[Found] = []
        if self._hook or self._code:
            try:
                repository = Repository(os.getcwd() if self._hook else os.path.dirname(os.path.abspath(self._code[0])))
                libraries, samples = _libraries_in(repository)
                named = [*libraries, *named]
                if self.reference is None:
                    self.reference = _reference_of_hook(repository, needs_one=self._hook == "new")
            except GitError as error:
                raise UsageError(f"{self.flag}: {error}") from None
        self.history = history = History([*named, *self._code] or [os.curdir], self.reference, self.flag)
        if self._hook:  # what is not added to git is no part of a commit
            history.uncommitted, history.untracked = history.untracked - self._files, history.untracked & self._files
        if not names:  # most commits have nothing to do with logic, and need not wait for it to be listed
            jobs = jobs_for(samples, (), workspace.settings, workspace.configs)
            change = Change(history, workspace, jobs)
            if not (history.concerns_yaml(named) or any(map(change.judges_otherwise, jobs))):
                named = []
        spellings = (os.path.abspath, history.spelt, os.path.realpath)
        self._named = tuple({os.path.join(spelt(name), "") for name in named for spelt in spellings})
        trees = {tree for name in named if (tree := self._tree_around(name)) and not self.is_named(tree)}
        self.paths = [*named, *sorted(map(os.path.relpath, trees))]
        self.selection = workspace.files(self.paths)
        self.files = [file.path for file in self.selection.found if not self._is_uncommitted(file.path)]
        self.jobs = [job for job in self.selection.jobs if not self._is_uncommitted(job.path)]

    def _tree_around(self, name: str) -> str | None:
        file = os.path.join(name, "_") if os.path.isdir(name) else name
        folders = filter(None, (tree_of(file), surroundings_of(file).family))
        return next((folder for folder in folders if self.history.top_of(self.history.spelt(folder))), None)

    def _is_uncommitted(self, path: str) -> bool:
        return bool(self.history.uncommitted) and os.path.abspath(path) in self.history.uncommitted

    def is_named(self, path: str) -> bool:
        return os.path.join(os.path.abspath(path), "").startswith(self._named)

    def as_named(self, path: str) -> str:
        """An absolute path as the run spells it, which may be through a link from outside the repository."""
        for name in map(os.path.abspath, self.paths):
            if is_within(path, spelt := self.history.spelt(name)):
                return name + path.removeprefix(spelt)
        return path

    def is_edited(self, job: Job) -> bool:
        return os.path.abspath(job.path) in self._files or self.history.has_changed(job.path)

    def is_whole(self, job: Job) -> bool:
        """Whether a file's old findings are reported too."""
        return bool(self._hook and self._code) or (self._hook == "all" and self.is_edited(job))

    def refuse_uncommitted_kernels(self, results: Mapping[Job, FileResult]) -> None:
        sources = {os.path.basename(path): path for path in self.history.uncommitted}
        for job, result in results.items():
            for path in filter(None, (sources.get(f"{name}.s") for name, _ in result.kernels)):
                if job.kernels and is_within(path, os.path.realpath(job.kernels)):
                    raise UsageError(f"{job.path} needs {portable_path(path, os.curdir)}, which is not added to git")

    @property
    def notices(self) -> list[str]:
        but = ", but in the files that you commit" * (self._hook == "all")
        told = f"only what is new since {self.reference} is reported{but}; older findings count as waived"
        unseen = sum(is_yaml(path) and bool(self.history.library_of(path)) for path in self.history.unseen)
        return [
            told if self.reference else "git has no earlier commit to compare with, so every finding counts as new",
            *[f"the sparse checkout lacks {counted(unseen, 'changed file')}, which went unchecked"] * bool(unseen),
        ]


def _is_code(name: str) -> bool:
    if is_yaml(name) or not os.path.isfile(name):
        return False
    package = package_around(os.path.dirname(os.path.abspath(name)), {})
    return bool(package and is_within(os.path.realpath(name), os.path.realpath(package)))


def _libraries_in(repository: Repository) -> tuple[list[str], list[Found]]:
    """The folders of logic that git tracks and has checked out, and one file of each folder in them."""
    top = repository.line("rev-parse", "--show-toplevel")
    rows = (row.partition("\t") for row in repository.names("ls-files", "--stage", "--full-name", "--", top))
    # A link or a submodule may hold logic too.
    names = {name.rpartition("/")[0]: name for fields, _, name in rows if is_yaml(name) or not fields.startswith("100")}
    found = ((LIBRARY.match(f"/{name}/"), name) for name in names.values() if not _NOT_OURS.search(f"/{name}"))
    files = [Found(f"{top}/{name}", top + at[0]) for at, name in found if at and os.path.isdir(top + at[0])]
    return sorted({os.path.relpath(str(file.folder)) for file in files}, reverse=True), files


def _reference_of_hook(repository: Repository, *, needs_one: bool) -> str | None:
    """None if there is nothing to compare with, so that everything counts as new."""
    if start := os.environ.get("PRE_COMMIT_FROM_REF"):
        end = os.environ.get("PRE_COMMIT_TO_REF") or "HEAD"
        try:
            repository.run("merge-base", "--is-ancestor", "--end-of-options", end, "HEAD")
        except GitError:
            raise GitError(f"the work tree is what gets checked, and it is not at {end}; check that out") from None
        return start
    differing = partial(repository.names, "diff", "--name-only", "--no-renames", "--ignore-submodules=dirty")
    if not repository.commit("HEAD") or differing("--cached") or differing():
        return "HEAD"
    # On a clean tree, as in CI, the last commit is the change.
    parents = repository.parents()
    return "HEAD^" if parents and (needs_one or repository.commit(parents[0])) else None


class Change:
    """Which files can have other findings of their own than at the revision: those of which any input differs."""

    def __init__(self, history: History, workspace: Workspace, jobs: Sequence[Job]) -> None:
        self.history = history
        self._projects: dict[str, str | None] = {}
        self._differs = cache(self._code_differs)
        self._kernel_words = cache(self._words_for_changed_kernels)
        self.waivers = waiver_files(jobs, workspace.settings, workspace.configs)
        paths = history.changed | history.untracked
        self.has_other_settings = any(map(history.has_changed, self.waivers)) or any(
            os.path.basename(path) == FILE_NAME for path in paths
        )
        # No job names a package that the change has taken away.
        self._has_lost_package = any(path.endswith(TABLE_FILES) and not os.path.exists(path) for path in paths)
        self._repinned = {os.path.dirname(path) for path in paths if path.endswith(".txt")}

    def judges_otherwise(self, job: Job) -> bool:
        """Whether anything that a job's file may be held against differs."""
        return self.has_other_settings or self.has_other_code(job) or bool(self.changed_kernels(job))

    def touches(self, job: Job) -> bool:
        if self.has_other_settings or self.history.has_changed(job.path) or self.has_other_code(job):
            return True
        words = self.changed_kernels(job)
        return bool(words) and any(map(read_or_empty(job.path).__contains__, words))

    def has_other_code(self, job: Job) -> bool:
        """Whether the TensileLite that judges a job may be another than before."""
        folder = os.path.dirname(self.history.spelt(job.path)) if self._repinned else None
        is_repinned = folder and pinning_project_around(folder, self._projects) in self._repinned
        return bool(is_repinned or self._has_lost_package or (job.package and self._differs(job.package)))

    def _code_differs(self, package: str) -> bool:
        if any(name.partition("/")[0] not in (*NEVER_IMPORTED, "Source") for name in self.history.changes_in(package)):
            return True
        return any(self.history.has_changed(os.path.join(package, name)) for name in source_names(package))

    def changed_kernels(self, job: Job) -> list[bytes]:
        """Words of which a file has one if its kernels differ."""
        return self._kernel_words(job.kernels or (job.package and os.path.join(job.package, "CustomKernels")))

    def _words_for_changed_kernels(self, folder: str | None) -> list[bytes]:
        names = self.history.changes_in(folder) if folder else []
        if not folder or not (names or self.history.has_changed(folder)):
            return []
        if not (os.path.isdir(folder) and self.history.restore([folder]) and all(n.endswith(".s") for n in names)):
            return [b"CustomKernel"]  # more than some sources differs: the folder itself, or what they include
        return [os.fsencode(os.path.basename(name).removesuffix(".s")) for name in names]
