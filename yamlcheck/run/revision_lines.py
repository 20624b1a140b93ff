"""The report's account of which TensileLite the files were held against, and why."""

import os
from collections import Counter
from collections.abc import Iterator, Mapping

from ..findings import counted
from ..results import FileResult
from ..upstream.finding import copied_commit, pin_of
from .execute.file_checker import FileChecker
from .job import Job
from .select.patterns import portable_path


def revision_lines(results: Mapping[Job, FileResult], checker: FileChecker) -> Iterator[str]:
    used = Counter(
        (result.revision, job.revision, job.package, checker.pinning_project(job))
        for job, result in results.items()
        if result.revision
    )
    for (name, requested, package, project), count in sorted(used.items(), key=str):
        files = f" for {counted(count, 'file')}" if len(used) > 1 else ""
        line = f"{name}{files}, {_origin(package, project, checker) if requested == 'auto' else 'as asked'}"
        yield f"{line}; {checker.engines.account(package)}" if package and checker.engines.runs_checkouts else line


def _origin(package: str | None, project: str | None, checker: FileChecker) -> str:
    if package:
        remarks = checker.checkout(package).remarks()
        if checker.engines.runs_checkouts:  # the advice to do so has been taken
            remarks = (remark for remark in remarks if "--engine" not in remark)
        commit = copied_commit(package)
        source = f"hipBLASLt {commit[:12]}, which hipSPARSELt pins" if commit else f"the checkout at {_shown(package)}"
        return "; ".join((f"from {source}", *remarks))
    if project:
        return (
            f"since the hipSPARSELt at {_shown(project)} builds with hipBLASLt {str(pin_of(project))[:12]}, which was "
            "not found; its build is taken to have no type check and no gate, and no reject can be confirmed; "
            "clone hipBLASLt beside it, or pass --tensile-root"
        )
    return "going by the keys in use (no checkout found)"


def _shown(folder: str) -> str:
    return portable_path(folder, os.curdir)
