"""Warns where a checkout's derivation was edited since a git revision, which the built-in engine cannot follow."""

import os
from collections.abc import Sequence

from ...findings import Defect, Spot, UsageError
from ...git import GitError, files_at
from ...results import FileReport, FileResult
from ...rules import signed
from ...upstream.checkout import listed
from ...upstream.edits import Edit, edits_between
from ...upstream.finding import PACKAGE_NAMES
from ...upstream.sources import SHARED_HELPERS, SOLUTION_FILES, is_derivation, read_sources, text_of
from ...workspace.git_changes import Bases, bases_of
from ...workspace.job import Job
from ...workspace.patterns import portable_path
from .waivers.finding_filter import FindingFilter

DERIVATION_CHANGED = "derivation-changed"


def derivation_changes(jobs: Sequence[Job], reference: str, filter: FindingFilter) -> list[FileReport]:
    """A report for each source file whose edit can change a verdict."""
    packages = sorted(map(os.path.realpath, {job.package for job in jobs if job.package}))
    try:
        bases = bases_of({job.folder or os.path.dirname(job.path) or os.curdir for job in jobs}, reference)
        earlier = {package: _sources_at_base(package, bases) for package in packages}
    except GitError as error:
        raise UsageError(f"cannot compare the checkout with {reference}: {error}") from None
    reports = []
    for package, before in earlier.items():
        for edit in edits_between(before, dict(read_sources(package))) if before else ():
            path = portable_path(os.path.join(package, edit.file), os.curdir)
            choice = filter.choice(path)
            if choice.wants(DERIVATION_CHANGED):
                defect = choice.graded(signed(DERIVATION_CHANGED, _defect(edit, reference)))
                reports.append(FileReport(path, FileResult("other"), [defect]))
    return reports


def _sources_at_base(package: str, bases: Bases) -> dict[str, str]:
    """Empty for a package that the repositories did not hold."""
    top = max((top for top in bases if package.startswith(os.path.join(top, ""))), key=len, default=None)
    commit = bases[top] if top else None
    if top and commit:
        parent, own_name = os.path.split(package)
        for name in dict.fromkeys((own_name, *PACKAGE_NAMES)):  # it may have been renamed since
            below = os.path.relpath(os.path.join(parent, name), top).replace(os.sep, "/")
            files = files_at(top, commit, below, lambda file: is_derivation(file) or file in SHARED_HELPERS)
            if not files.keys().isdisjoint(SOLUTION_FILES):
                return {file: text_of(source) for file, source in files.items()}
    return {}


def _defect(edit: Edit, reference: str) -> Defect:
    where = f"in {listed(edit.names)}" if edit.names else "in a file that Python cannot parse, now or then"
    return Defect(
        f"the derivation has changed since {reference}, {where}; the built-in engine cannot see that change",
        Spot(line=edit.line),
        "pass --engine checkout to derive with this checkout's own code",
        subject=" ".join(edit.names),
    )
