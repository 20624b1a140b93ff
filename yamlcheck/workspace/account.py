"""The report's account of which TensileLite the files were held against, and why."""

import os
from collections import Counter
from collections.abc import Iterator, Mapping

from ..analysis.judge import STOOD_IN
from ..findings import counted
from ..results import FileResult
from ..upstream.finding import copied_commit, pin_of
from .patterns import portable_path
from .settings import Job
from .workspace import Workspace


def revision_account(results: Mapping[Job, FileResult], workspace: Workspace) -> tuple[list[str], list[str]]:
    """A short line for each revision in use, and the notices that a user needs to weigh the verdict."""
    used = Counter(
        (result.revision, job.revision == "auto", job.package, workspace.pinning_project(job))
        for job, result in results.items()
        if result.revision
    )
    has_several_sources = len({package or project for _, _, package, project in used}) > 1
    lines = []
    notices: list[str] = []
    for (name, is_auto, package, project), count in sorted(used.items(), key=str):
        files = f" for {counted(count, 'file')}" if len(used) > 1 else ""
        lines.append(f"{name}{files}, {_origin(package, project) if is_auto else 'as asked'}")
        remarks = list(_remarks(package, project, workspace)) if is_auto else []
        notices += (f"{_shown(str(package or project))}: {each}" if has_several_sources else each for each in remarks)
    return lines, list(dict.fromkeys([*notices, *_on_judges(results, workspace)]))


def _on_judges(results: Mapping[Job, FileResult], workspace: Workspace) -> Iterator[str]:
    """One line for all the solutions that the model has judged in place of a checkout's own code."""
    excuses: Counter[str] = Counter()
    for job, result in results.items():
        if result.revision:
            judge = workspace.judge(job)
            yield from judge.remarks()
            excuses.update({judge.excuse: result.solutions} if judge.excuse else dict(result.excuses))
    if excuses:
        (commonest, _), *others = sorted(excuses.items(), key=lambda item: (-item[1], item[0]))
        more = f" (and {counted(len(others), 'other cause')})" if others else ""
        yield f"{STOOD_IN} {commonest}{more}"


def _origin(package: str | None, project: str | None) -> str:
    if package and (commit := copied_commit(package)):
        return f"from hipBLASLt {commit[:12]}, which hipSPARSELt pins"
    if package:
        return f"from the checkout at {_shown(package)}"
    if project:
        pin = str(pin_of(project))[:12]
        return f"since the hipSPARSELt at {_shown(project)} builds with hipBLASLt {pin}, which was not found"
    return "going by the keys in use (no checkout found)"


def _remarks(package: str | None, project: str | None, workspace: Workspace) -> Iterator[str]:
    if package:
        yield from workspace.checkout(package).remarks()
    elif project:
        yield "the build is taken to have no type check and no gate, and no reject can be confirmed"
        yield "clone hipBLASLt beside hipSPARSELt, or pass --tensile-root"


def _shown(folder: str) -> str:
    return portable_path(folder, os.curdir)
