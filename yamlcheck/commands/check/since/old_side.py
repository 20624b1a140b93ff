"""A run as it would have been at a git revision: its files, settings, waivers, kernels and TensileLite."""

import contextlib
import copy
import os
from collections.abc import Collection, Mapping, Sequence

from ....findings import UsageError
from ....logic.discovery import Found, discover
from ....results import FileResult
from ....workspace.architectures import is_for
from ....workspace.job import Job
from ....workspace.patterns import matches_any
from ....workspace.selection import is_left_out, jobs_for
from ....workspace.settings_file import Config, Configs
from ....workspace.workers import Progress
from ....workspace.workspace import Workspace
from ..across_files import Library
from ..scheduler import Scheduler
from .change import Change


class OldSide(Library):
    """`pairs` has the old and the present path of each file, and None for one that it lacks."""

    def __init__(self, paths: Sequence[str], files: Collection[str], change: Change, present: Workspace) -> None:
        self._history = history = change.history
        history.restore(change.waivers)
        old_paths, settings = history.before(paths, present.settings)
        self.workspace = copy.copy(present)  # a checkout that is unchanged need not be read and started again
        self.workspace.settings, self.workspace.configs = settings, _OldConfigs(settings.config)
        found = {file.path: file for file in discover(old_paths)}
        self.pairs = history.pairs(found, files)
        self.paths = {new: old for old, new in self.pairs if old and new}
        olds = [found.get(old) or Found(old, os.path.dirname(old)) for old, _ in self.pairs if old]
        self._results: dict[Job, FileResult] = {}
        self._exclude = present.settings.exclude
        super().__init__(jobs_for(olds, old_paths, settings, self.workspace.configs), self.workspace)

    def job(self, path: str) -> Job:
        job, runnable = self.jobs[path], self._history.runnable
        return job._replace(
            package=job.package and runnable(job.package), kernels=job.kernels and runnable(job.kernels)
        )

    def is_selected(self, path: str) -> bool:
        job = self.jobs[path]
        return (
            not is_left_out(Found(path, job.folder), self.workspace.settings, self.workspace.configs)
            and not matches_any(self._history.now(path), os.curdir, self._exclude)
            and (not job.gpus or is_for(job, job.gpus))
        )

    def job_for(self, present: Job) -> Job | None:
        """None if the run would not have checked the file."""
        path = self.paths.get(present.path)
        return self.job(path) if path and self.is_selected(path) else None

    def results(
        self, olds: Mapping[Job, Job], present: Mapping[Job, FileResult], progress: Progress | None
    ) -> dict[Job, FileResult]:
        """Of the values of `olds`, whose keys are the present jobs. Raises UsageError."""
        known = self._results
        for job, old in olds.items():
            if not self._history.has_changed(job.path) and old._replace(path=job.path, folder=job.folder) == job:
                known[old] = present[job]
        try:
            known |= Scheduler(self.workspace).check_all([old for old in olds.values() if old not in known], progress)
        except UsageError as error:
            raise UsageError(f"the code as of {self._history.reference} cannot be run: {error}") from None
        return {old: known[old] for old in olds.values()}


class _OldConfigs(Configs):
    """The change may be the very one that mends the settings."""

    def __init__(self, fixed: str | os.PathLike[str] | None) -> None:
        super().__init__(None)
        with contextlib.suppress(UsageError):
            super().__init__(fixed)

    def of(self, file: str) -> Config:
        with contextlib.suppress(UsageError):
            return super().of(file)
        return Config()
