"""A result for every job: from the cache where it can be, else from the workers."""

import contextlib
import os
from collections.abc import Sequence
from typing import Any

from ...files import read_bytes
from ...logic.document import table_beside
from ...logic.place import surroundings_of
from ...results import FileResult
from ...workspace.cache import Restorer
from ...workspace.job import Job
from ...workspace.workers import Failed, Progress
from ...workspace.workspace import Workspace, digest_of
from .checker import check_job, internal_error


class Scheduler:
    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        self.cache = workspace.cache

    def check_all(self, jobs: Sequence[Job], progress: Progress | None = None) -> dict[Job, FileResult]:
        for job in jobs:
            self.workspace.judge(job)  # with its revision: once here, and not again in every worker
        restorer = Restorer()
        results = {}
        if self.cache and not self.cache.is_empty():
            results = {job: cached for job in jobs if (cached := self._cached(job, restorer))}
        missing = sorted((job for job in jobs if job not in results), key=lambda job: -job.size)
        done, total = 0, sum(job.size for job in missing)
        for job, result in self.workspace.map(self._check_and_store, missing, total):
            if isinstance(result, Failed):
                results[job] = FileResult("broken", [internal_error(result.cause)])
            else:
                results[job] = restorer.result(result)
            done += job.size
            if progress:
                progress(done, total)
        if self.cache and missing:
            self.cache.prune()
        return {job: results[job] for job in jobs}

    def _key(self, job: Job, digest: str) -> tuple[Any, ...]:
        """Rule choices and waivers are not here: they are applied to results afterwards."""
        place = *surroundings_of(job.path).place, table_beside(job.path)
        derivation = self.workspace.revision_key(job), self.workspace.judge(job).key, self.workspace.settings.generate
        return digest, os.path.basename(job.path), place, derivation, job.kernels is not None

    def _cached(self, job: Job, restorer: Restorer) -> FileResult | None:
        stored = None
        with contextlib.suppress(OSError):
            stored = self.cache.get(self._key(job, digest_of(read_bytes(job.path)))) if self.cache else None
        if stored is None:
            return None
        result, kernels = restorer.result(stored), self.workspace.kernels(job)
        if job.may_be_config and result.kind != "logic":  # an earlier run may have passed over a config
            return None
        if result.sources is None or not self.workspace.judge(job).still_has(result.sources):
            return None
        return result if all(kernels and kernels.digest(name) == digest for name, digest in result.kernels) else None

    def _check_and_store(self, job: Job) -> FileResult:
        result = check_job(self.workspace, job)
        if self.cache and result.digest and (result.kind == "logic" or not job.may_be_config):
            self.cache.put(self._key(job, result.digest), result)
        return result
