"""A result for each file: from the cache where it can be, else checked in a worker."""

import os
from collections import Counter
from collections.abc import Sequence
from functools import partial
from typing import Any

from ...analysis.checked_file import CheckedFile
from ...analysis.identity import fingerprint
from ...analysis.member import facts_of
from ...files import read_or_empty
from ...findings import Defect, Spot, WorkerLost
from ...logic.document import table_beside
from ...logic.place import surroundings_of
from ...results import INTERNAL_ERROR, FileResult
from ...rules import check_file
from ...tuning.recognise import resembles_config
from ...workspace.cache import Cache, Restorer
from ...workspace.settings import Job
from ...workspace.workers import Failed, Progress
from ...workspace.workspace import Workspace, digest_of
from ...yaml.errors import ReadError
from ...yaml.text import read_source


def check_all(workspace: Workspace, jobs: Sequence[Job], progress: Progress | None) -> dict[Job, FileResult]:
    for job in jobs:
        workspace.judge(job)  # with its revision: once here, and not again in every worker
    cache, restorer, results = workspace.cache, Restorer(), {}
    if cache and not cache.is_empty():
        results = {job: cached for job in jobs if (cached := _cached(workspace, cache, job, restorer))}
    missing = sorted((job for job in jobs if job not in results), key=lambda job: -job.size)
    done, total = 0, sum(job.size for job in missing)
    for job, result in workspace.map(partial(_check_and_store, workspace), missing, total):
        if isinstance(result, Failed):
            result = FileResult("broken", [internal_error(result.cause)])
        results[job] = restorer.result(result)
        done += job.size
        if progress:
            progress(done, total)
    if cache and missing:
        cache.prune()
    return {job: results[job] for job in jobs}


def _key(workspace: Workspace, job: Job, digest: str) -> tuple[Any, ...]:
    """Rule choices and waivers are not here: they are applied to results afterwards."""
    place = *surroundings_of(job.path).place, table_beside(job.path)
    derivation = workspace.revision_key(job), workspace.judge(job).key, workspace.settings.generate
    return digest, os.path.basename(job.path), place, derivation, job.kernels is not None


def _cached(workspace: Workspace, cache: Cache, job: Job, restorer: Restorer) -> FileResult | None:
    source = read_or_empty(job.path)
    if not source or (stored := cache.get(_key(workspace, job, digest_of(source)))) is None:
        return None
    result, kernels = restorer.result(stored), workspace.kernels(job)
    if job.may_be_config and result.kind != "logic":  # an earlier run may have passed over a config
        return None
    if result.sources is None or not workspace.judge(job).still_has(result.sources):
        return None
    return result if all(kernels and kernels.digest(name) == digest for name, digest in result.kernels) else None


def _check_and_store(workspace: Workspace, job: Job) -> FileResult:
    result = check_job(workspace, job)
    if workspace.cache and result.digest and (result.kind == "logic" or not job.may_be_config):
        workspace.cache.put(_key(workspace, job, result.digest), result)
    return result


def check_job(workspace: Workspace, job: Job) -> FileResult:
    digest = ""
    try:
        source = read_source(job.path)
        digest = digest_of(source)
        file = _open_or_check_config(workspace, job, source)
        del source  # as large as the text, and the derivation is yet to take its share
    except ReadError as error:
        # A baseline knows it by its bytes, so that it does not stay unchecked whatever is done to it.
        defect = Defect(error.message, error.at, error.help, subject=digest[:12], rule=error.fault)
        return FileResult("broken", [defect], digest=digest)
    except MemoryError:
        message = f"the file's size, {job.size:,} bytes, passes the limit of the memory at hand"
        return FileResult("broken", [Defect(message, Spot(line=1), rule="limit-exceeded")])
    if not isinstance(file, CheckedFile):
        return file or FileResult("other", digest=digest)
    try:
        defects = check_file(file)
    except WorkerLost as lost:
        return FileResult("broken", [_unfinished(lost)])  # without a digest, it is not cached
    keys: tuple[str, ...] = ()
    if workspace.settings.generate:
        from ...analysis.generated import kernel_key

        keys = tuple(kernel_key(file, position) for position in range(len(file.derived)))
    kernels, names = file.kernels, sorted(set(file.kernel_names.values()))
    return FileResult(
        "logic",
        defects=defects,
        identities=b"".join(map(fingerprint, file.logic.solutions)),
        unconfirmed=sum(derived.outcome == "unconfirmed" for derived in file.derived),
        hand_written=tuple(file.kernel_names),
        facts=facts_of(file),
        is_shaped=file.logic.is_shaped,
        revision=file.revision.name,
        kernels=tuple((name, kernels.digest(name)) for name in names) if kernels else (),
        digest=digest,
        by_checkout=sum(derived.by_checkout for derived in file.derived),
        excuses=tuple(Counter(derived.excuse for derived in file.derived if derived.excuse).items()),
        sources=file.judge.sources(),
        kernel_keys=keys,
    )


def _open_or_check_config(workspace: Workspace, job: Job, source: bytes) -> CheckedFile | FileResult | None:
    """Logic is tried first, so that it pays nothing for this."""
    try:
        return workspace.open(job, source) or _check_config(workspace, job, source)
    except ReadError:
        if result := _check_config(workspace, job, source):  # which may use aliases, or be named like logic
            return result
        raise


def _check_config(workspace: Workspace, job: Job, source: bytes) -> FileResult | None:
    if not (job.may_be_config and resembles_config(source)):
        return None
    from .configs import check_config

    return check_config(workspace, job, source)


def _unfinished(lost: WorkerLost) -> Defect:
    help = "look at the checkout's code there" + "; if it is only slow, raise --engine-timeout" * lost.timed_out
    message = f"the file is unchecked, since the checkout's code did not finish it: it {lost}"
    return Defect(message, Spot(line=1), help, rule=INTERNAL_ERROR)


def internal_error(cause: str) -> Defect:
    help = "the file is unchecked; if this happens again, please report it with the file"
    return Defect(f"yamlcheck failed on this file: {cause}", Spot(line=1), help, rule=INTERNAL_ERROR)
