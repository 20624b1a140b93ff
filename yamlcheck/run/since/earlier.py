"""Checks the same files as they were before the change, so that what they had then can be left out."""

from collections.abc import Mapping

from ...findings import UsageError
from ...results import INTERNAL_ERROR, FileResult
from ..execute.across_files import defects_across_files
from ..execute.scheduler import Progress, Scheduler
from ..filter.examined import ExaminedFile
from ..filter.ledger import Ledger, ledger_between
from ..job import Job
from .change import FLAG, Change


def earlier_ledgers(
    results: Mapping[Job, FileResult],
    change: Change,
    scheduler: Scheduler,
    progress: Progress | None,
    *,
    require_overlay: bool,
) -> dict[Job, Ledger]:
    """For each job, what its file had before."""
    olds = {job: old for job in results if (old := change.earlier_job(job))}
    same = {
        old: results[job]
        for job, old in olds.items()
        if not change.has_changed(job.path) and (old.package, old.kernels) == (job.package, job.kernels)
    }
    others = [old for old in olds.values() if old not in same]
    try:
        before = same | scheduler.check_all(others, progress)
    except UsageError as error:
        raise UsageError(f"{FLAG}: the code of {change.reference} cannot be run: {error}") from None
    across = defects_across_files(before, scheduler, require_overlay=require_overlay)
    ledgers = {}
    for job, old in olds.items():
        defects = [*before[old].defects, *across.get(old.path, ())]
        if fault := next((defect for defect in defects if defect.rule == INTERNAL_ERROR), None):
            raise RuntimeError(f"{job.path} as of {change.reference}: {fault.message}")
        then, now = ExaminedFile(old.path, before[old]), ExaminedFile(job.path, results[job])
        ledgers[job] = ledger_between(then, defects, now)
    change.old.remove()
    return ledgers
