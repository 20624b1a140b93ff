"""Warns where a checkout's derivation was edited since a git revision, which the built-in engine cannot follow."""

import os
from collections.abc import Collection

from ...findings import Defect, Spot
from ...results import FileReport, FileResult
from ...rules import signed
from ...upstream.checkout import listed
from ...upstream.edits import Edit, edits_between
from ...upstream.finding import package_in
from ...upstream.sources import read_sources
from ...workspace.history import History
from ...workspace.patterns import portable_path
from .waivers.finding_filter import FindingFilter

DERIVATION_CHANGED = "derivation-changed"


def derivation_changes(packages: Collection[str], history: History, filter: FindingFilter) -> list[FileReport]:
    """A report for each source file whose edit can change a verdict."""
    reports = []
    for package in sorted(packages):
        # It may have been renamed since.
        olds = (package_in(parent, named_by_user=True) for parent in history.restore([os.path.dirname(package)]))
        before = {name: text for old in olds if old for name, text in read_sources(old)}
        for edit in edits_between(before, dict(read_sources(package))) if before else ():
            path = portable_path(os.path.join(package, edit.file), os.curdir)
            choice = filter.choice(path)
            if choice.wants(DERIVATION_CHANGED):
                defect = choice.graded(signed(DERIVATION_CHANGED, _defect(edit, str(history.reference))))
                reports.append(FileReport(path, FileResult("other"), [defect]))
    return reports


def _defect(edit: Edit, reference: str) -> Defect:
    where = f"in {listed(edit.names)}" if edit.names else "in a file that Python cannot parse, now or then"
    return Defect(
        f"the derivation has changed since {reference}, {where}; the built-in engine cannot see that change",
        Spot(line=edit.line),
        "pass --engine checkout to derive with this checkout's own code",
        subject=" ".join(edit.names),
    )
