"""Which files can have other findings of their own than at a git revision: those of which any input differs."""

import contextlib
import os
from collections.abc import Sequence
from functools import cache

from ....files import read_bytes
from ....upstream.finding import pinning_project_around
from ....upstream.sources import TABLE_FILES, source_names
from ....workspace.history import History
from ....workspace.job import Job
from ....workspace.old_tree import NEVER_IMPORTED
from ....workspace.outputs import waiver_files
from ....workspace.settings_file import FILE_NAME
from ....workspace.workspace import Workspace


class Change:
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
        if words := self.changed_kernels(job):
            with contextlib.suppress(OSError):
                return any(map(read_bytes(job.path).__contains__, words))
        return False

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
