"""Checks the same files as they were before the change, so that what they had then can be left out."""

from collections.abc import Mapping, Sequence

from ....findings import Defect, UsageError
from ....logic.packed_rows import each_row
from ....results import INTERNAL_ERROR, FileResult
from ....workspace.job import Job
from ....workspace.workers import Progress
from ..across_files import defects_across_files
from ..scheduler import Scheduler
from ..waivers.examined import ExaminedFile
from ..waivers.ledger import Ledger, ledger_between
from .change import FLAG
from .old_side import OldSide


def earlier_ledgers(
    results: Mapping[Job, FileResult],
    found: Mapping[Job, Sequence[Defect]],
    old_side: OldSide,
    scheduler: Scheduler,
    progress: Progress | None,
) -> dict[Job, Ledger]:
    """For each job, what its file had before. `found` has the present defects, those across files too."""
    change = old_side.change
    needs_all = any(len(found[job]) > len(result.defects) for job, result in results.items())
    olds = {job: old for job in results if (needs_all or found[job]) and (old := old_side.job(job))}
    before = {
        old: results[job]
        for job, old in olds.items()
        if not change.has_changed(job.path) and (old.package, old.kernels) == (job.package, job.kernels)
    }
    try:
        before |= scheduler.check_all([old for old in olds.values() if old not in before], progress)
    except UsageError as error:
        raise UsageError(f"{FLAG}: the code of {change.reference} cannot be run: {error}") from None
    overlay = change.settings.require_overlay
    across = defects_across_files(before, scheduler, require_overlay=overlay) if needs_all else {}
    ledgers = {}
    for job, old in olds.items():
        defects = [*each_row(before[old].defects), *across.get(old.path, ())]
        if fault := next((defect for defect in defects if defect.rule == INTERNAL_ERROR), None):
            raise RuntimeError(f"{job.path} as of {change.reference}: {fault.message}")
        then, now = ExaminedFile(old.path, before[old]), ExaminedFile(job.path, results[job])
        ledgers[job] = ledger_between(then, defects, now)
    return ledgers
