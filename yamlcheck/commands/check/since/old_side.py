"""The jobs of a run as they would have been before a change: its files, its kernels and its TensileLite."""

import os
from collections.abc import Iterator, Sequence
from functools import partial

from ....files import read_bytes
from ....logic.discovery import SUFFIXES, is_experimental
from ....upstream.finding import package_around, package_in
from ....workspace.job import Job
from ....workspace.judges import BUILTIN
from .change import Change, starts_of
from .changed import NOT_CODE, below
from .old_tree import OldTree, Reader


class OldSide:
    def __init__(self, change: Change, jobs: Sequence[Job]) -> None:
        self.change = change
        self._packages: dict[str, str | None] = {}
        self._runs_checkouts = change.settings.engine != BUILTIN
        self._old_kernels = set(filter(change.changed_kernels, {job.kernels for job in jobs}))
        history = change.history
        differing: dict[str, Reader | None] = {}
        for package in {job.package for job in jobs if self._runs_checkouts and self._needs_old_package(job)}:
            differing.update((path, partial(read_bytes, path)) for path in _modules(package))
        projects = set(map(change.pinning_project, jobs))
        for path in self._changed_inputs(jobs, projects):
            if not os.path.isdir(path):
                differing[path] = old.read if (old := history.tracked.get(path)) else None
        for job in jobs:  # or a link to a changed file would lead out of the old tree, to the new content
            if change.has_changed(job.path) and (old := history.tracked.get(change.real(job.path))):
                differing[self._place(job)] = old.read
        # A hipSPARSELt takes its TensileLite from a clone beside it.
        self.tree = OldTree(differing, [os.path.dirname(top) if top in projects else top for top in history.bases])

    def _changed_inputs(self, jobs: Sequence[Job], projects: set[str | None]) -> Iterator[str]:
        change, history = self.change, self.change.history
        trees = starts_of(change.trees)
        # A package's own folder may have had another name, and some of what it reads lies beside it.
        packages = [os.path.realpath(package) for package in {job.package for job in jobs} if package]
        tools = starts_of([*map(os.path.dirname, packages), *filter(None, self._old_kernels)])
        tests = starts_of(os.path.join(package, "Tests") for package in packages)
        for path in history.changed:
            is_logic = path.lower().endswith(SUFFIXES) and (path.startswith(trees) or change.is_named(path))
            is_tool = path.startswith(tools) and not path.startswith(tests)
            if is_logic or is_tool or os.path.dirname(path) in projects:
                yield path
        yield from (old.path for job in jobs if change.has_changed(job.path) and (old := history.earlier(job.path)))

    def job(self, job: Job) -> Job | None:
        """None for a new file."""
        change = self.change
        real, folder = change.real(job.path), job.folder and os.path.realpath(job.folder)
        path = self._place(job)
        if change.has_changed(job.path):
            old = change.history.earlier(job.path)
            if old is None or (is_experimental(old.path) and not change.settings.experimental):
                return None
            path = path if old.path == real else old.path
        path = self.tree.path(path) if change.is_in_a_repository(job.path) else job.path
        old_job = self._with_old_code(job)._replace(path=path, folder=folder and self.tree.path(folder))
        return old_job if os.path.lexists(path) else None

    def _place(self, job: Job) -> str:
        """A file keeps the place that a link within its tree gives it."""
        if not job.folder:
            return self.change.real(job.path)
        return os.path.join(os.path.realpath(job.folder), os.path.relpath(job.path, job.folder))

    def _needs_old_package(self, job: Job) -> bool:
        """A checkout's own code looks for kernels in its own folder."""
        return self.change.has_other_code(job) or (self._runs_checkouts and job.kernels in self._old_kernels)

    def _with_old_code(self, job: Job) -> Job:
        settings, package, kernels = self.change.settings, job.package, job.kernels
        if self._needs_old_package(job):
            if settings.tensile_root is None:
                package = package_around(self.tree.path(os.path.dirname(self.change.real(job.path))), self._packages)
            elif self.change.is_in_a_repository(root := os.path.realpath(settings.tensile_root)):
                package = package_in(self.tree.path(root), named_by_user=True)
        if kernels and kernels in self._old_kernels:
            kernels = self.tree.path(os.path.realpath(kernels))
            if settings.custom_kernels is None and package and package != job.package:
                kernels = os.path.join(package, os.path.basename(kernels))
        return job._replace(package=package, kernels=kernels)


def _modules(package: str | None) -> Iterator[str]:
    """These are copied and not linked, since Python code that looks for its own folder would follow a link."""
    for folder, _, names in os.walk(os.path.realpath(package)) if package else ():
        paths = [os.path.join(folder, name) for name in names if name.endswith(".py")]
        yield from (
            path for path, name in zip(paths, below(str(package), paths), strict=True) if not name.startswith(NOT_CODE)
        )
