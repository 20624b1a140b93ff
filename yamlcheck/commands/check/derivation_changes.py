"""Reports where a checkout's derivation was edited since a git revision, and its code has not judged."""

import os
from collections.abc import Mapping

from ...findings import ERROR, WARNING, Defect, Spot
from ...results import FileReport, FileResult
from ...rules import signed
from ...upstream.finding import package_in
from ...upstream.imports import edited_code
from ...workspace.history import History
from ...workspace.patterns import portable_path
from ...workspace.settings import Job
from ...workspace.workspace import Workspace
from .waivers.finding_filter import FindingFilter

DERIVATION_CHANGED = "derivation-changed"


def derivation_changes(
    results: Mapping[Job, FileResult], history: History, workspace: Workspace, filter: FindingFilter
) -> list[FileReport]:
    """A report for each source file whose edit can change a verdict."""
    unrun: dict[str, bool] = {}  # by package: whether its code was to be run
    for job, result in results.items():
        judge = workspace.judge(job)
        if job.package and (judge.excuse or result.excuses):
            package = os.path.realpath(job.package)
            unrun[package] = unrun.get(package) or judge.has_failed or bool(result.excuses)
    reports, reference = [], str(history.reference)
    for package in sorted(package for package in unrun if history.changes_in(package)):
        # It may have been renamed since.
        olds = (package_in(parent, named_by_user=True) for parent in history.restore([os.path.dirname(package)]))
        for file in (file for old in olds if old for file in edited_code(old, package)):
            path = portable_path(os.path.join(package, file), os.curdir)
            choice = filter.choice(path)
            if choice.wants(DERIVATION_CHANGED):
                defect = signed(DERIVATION_CHANGED, _defect(file, reference, has_failed=unrun[package]))
                reports.append(FileReport(path, FileResult("other"), [choice.graded(defect)]))
    return reports


def _defect(file: str, reference: str, *, has_failed: bool) -> Defect:
    return Defect(
        f"the derivation imports this file, which has changed since {reference}; the built-in model cannot see that",
        Spot(line=1),
        "let the checkout's own code judge; the report's last lines say how",
        subject=file,
        severity=ERROR if has_failed else WARNING,
    )
