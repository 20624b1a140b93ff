"""What differs from a git revision, as far as it can concern the paths that were named."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from functools import partial

from ...files import read_bytes
from ...findings import UsageError
from ...logic.discovery import SUFFIXES, is_experimental
from ...logic.place import surroundings_of
from ...upstream.finding import package_around, package_in, pinning_project_around
from ..config.options import Settings
from ..history import History
from ..job import Job
from ..select.changes import NOT_CODE, below, code_has_changed
from .old_tree import OldTree, Reader

FLAG = "--new-since"
# Where the hooks look for logic too. blas3 is rocBLAS, whose logic is classic Tensile's.
_LOGIC = re.compile(r"^(?!.*/blas3/Tensile/).*/(Tensile/Logic|library)/.*\.yaml$")


class Change:
    """Raises UsageError."""

    def __init__(self, names: Sequence[str], reference: str, settings: Settings) -> None:
        if missing := next((name for name in names if not os.path.lexists(name)), None):
            raise UsageError(f"no such file or folder: {missing}")
        folders = (name if os.path.isdir(name) else os.path.dirname(name) for name in names)
        self.reference = reference
        self.history = History(folders, reference, FLAG)
        self.old = OldTree()
        self._settings = settings
        self._packages: dict[str, str | None] = {}
        self._projects: dict[str, str | None] = {}
        self._other_code: dict[tuple[str | None, str | None], bool] = {}
        # A hook names whatever was edited. A part of TensileLite stands for all the logic of its repository.
        self.names = [name for name in names if not self._is_code(name)]
        if len(self.names) < len(names):
            self.names += map(os.path.relpath, self._tracked_logic())
        self._named = tuple(os.path.join(real, "") for real in {os.path.realpath(name) for name in self.names})
        self.trees = self._trees_of(os.path.join(name, "_") if os.path.isdir(name) else name for name in self.names)

    def _is_code(self, name: str) -> bool:
        if not os.path.isfile(name) or name.lower().endswith(SUFFIXES):
            return False
        package = package_around(os.path.dirname(os.path.abspath(name)), self._packages)
        return bool(package and below(package, [os.path.realpath(name)]))

    def _tracked_logic(self) -> Iterator[str]:
        for path in self.history.tracked:
            if _LOGIC.search(path.replace(os.sep, "/")) and os.path.exists(path):
                package = package_around(os.path.dirname(path), self._packages)
                if package and not below(package, [path]):
                    yield path

    def _trees_of(self, files: Iterable[str]) -> list[str]:
        """The folders that hold these files' families, within the repositories."""
        places = set(map(surroundings_of, files))
        trees = {os.path.dirname(family) for place, family in places if family and place.hardware_folders}
        return sorted(os.path.relpath(tree) for tree in trees if self.is_tracked(tree))

    def is_tracked(self, path: str) -> bool:
        return os.path.join(os.path.realpath(path), "").startswith(
            tuple(os.path.join(top, "") for top in self.history.bases)
        )

    def is_named(self, path: str) -> bool:
        return os.path.join(os.path.realpath(path), "").startswith(self._named)

    def has_changed(self, path: str) -> bool:
        return os.path.realpath(path) in self.history.changed

    def changed_kernels(self, folder: str | None) -> list[str]:
        names = below(folder, self.history.changed) if folder else ()
        return [os.path.splitext(os.path.basename(name))[0] for name in names]

    def has_other_code(self, job: Job) -> bool:
        """Whether the TensileLite that judges a job may be another than before."""
        project = pinning_project_around(os.path.dirname(os.path.realpath(job.path)), self._projects)
        key, changed = (job.package, project), self.history.changed
        if key not in self._other_code:
            is_repinned = any(os.path.dirname(path) == project for path in changed)
            is_edited = bool(job.package and code_has_changed(job.package, changed, self._settings))
            self._other_code[key] = is_repinned or is_edited
        return self._other_code[key]

    def restore(self, jobs: Sequence[Job]) -> None:
        """Fill `old` with all that can bear on these jobs: logic files, kernels and code."""
        history = self.history
        recoded = {job.package for job in jobs if self.has_other_code(job)}
        paths = {path for path in history.changed if path.lower().endswith(SUFFIXES)}
        trees = tuple(os.path.join(os.path.realpath(tree), "") for tree in self.trees)
        paths = {path for path in paths if path.startswith(trees) or self.is_named(path)}
        paths.update(old.path for job in jobs if self.has_changed(job.path) and (old := history.earlier(job.path)))
        paths.update(path for path in history.changed if os.path.dirname(path) in self._projects.values())
        for folder in {
            folder for job in jobs for folder in (job.kernels, job.package and os.path.dirname(job.package))
        }:
            names = below(folder, history.changed) if folder else ()
            paths.update(
                os.path.join(os.path.realpath(str(folder)), *name.split("/")) for name in names if "Tests/" not in name
            )
        differing: dict[str, Reader | None] = {}
        if getattr(self._settings, "engine", "builtin") != "builtin":
            for package in filter(None, recoded):
                differing.update((path, partial(read_bytes, path)) for path in _modules(package))
        for path in paths:
            if not os.path.isdir(path):
                differing[path] = old.read if (old := history.tracked.get(path)) else None
        # A hipSPARSELt takes its TensileLite from a clone beside it.
        tops = [os.path.dirname(top) if top in self._projects.values() else top for top in history.bases]
        self.old.fill(differing, tops)

    def earlier_job(self, job: Job) -> Job | None:
        """The job as it would have been run before the change. None for a new file."""
        real = os.path.realpath(job.path)
        old = self.history.earlier(job.path) if real in self.history.changed else None
        if not self.is_tracked(real) or (real in self.history.changed and old is None):
            return None
        if old and is_experimental(old.path) and not self._settings.experimental:
            return None  # no build has seen it
        folder = job.folder and os.path.realpath(job.folder)
        path = old.path if old and old.path != real else _spelt_below(job, folder)
        job = self._with_old_code(job)._replace(path=self.old.path(path), folder=folder and self.old.path(folder))
        return job if os.path.lexists(job.path) else None

    def _with_old_code(self, job: Job) -> Job:
        package, kernels = job.package, job.kernels
        if self.has_other_code(job):
            if (root := self._settings.tensile_root) is not None:
                package = package_in(self.old.path(os.path.realpath(root)), named_by_user=True)
            else:
                package = package_around(self.old.path(os.path.dirname(os.path.realpath(job.path))), self._packages)
        if kernels and self.changed_kernels(kernels):
            is_own = self._settings.custom_kernels is None and package and package != job.package
            kernels = (
                os.path.join(str(package), "CustomKernels") if is_own else self.old.path(os.path.realpath(kernels))
            )
        return job._replace(package=package, kernels=kernels)


def _spelt_below(job: Job, real_folder: str | None) -> str:
    """A file keeps the place that a link within its tree gives it."""
    if job.folder and real_folder:
        return os.path.join(real_folder, os.path.relpath(job.path, job.folder))
    return os.path.realpath(job.path)


def _modules(package: str) -> Iterator[str]:
    """These are copied and not linked, since Python code that looks for its own folder would follow a link."""
    for folder, _, names in os.walk(os.path.realpath(package)):
        paths = [os.path.join(folder, name) for name in names if name.endswith(".py")]
        yield from (path for path in paths if not below(package, [path])[0].startswith(NOT_CODE))
