"""`yamlcheck drop` on one file."""

import os
from collections.abc import Collection
from typing import NamedTuple

from ...files import rewrite
from ...findings import UsageError
from ...rules import check_file
from ...workspace.job import Job
from ...workspace.patterns import portable_path
from ...workspace.settings import Settings
from ...workspace.workspace import Workspace
from ...yaml.patch import unified_diff
from ...yaml.text import read_source
from .plan import Plan, apply_drop, plan_drop


class Dropped(NamedTuple):
    plan: Plan
    library_type: str
    diff: str = ""
    refusals: tuple[str, ...] = ()  # why a redirected row's new solution does not take its size


def drop_from(path: str, positions: Collection[int], *, unused: bool, rows_to: int | None, write: bool) -> Dropped:
    """Raises UsageError, and ReadError."""
    if os.path.isdir(path):
        raise UsageError(f"drop takes one file, and {path} is a folder")
    workspace = Workspace(Settings(experimental=True))
    job, original = next(iter(workspace.files([path]).jobs), Job(path, 0)), read_source(path)
    file = workspace.open(job, original)
    if file is None:
        raise UsageError(f"{path} is not a logic file")
    plan = plan_drop(file.logic, positions, unused=unused, rows_to=rows_to)
    dropped = Dropped(plan, file.logic.library_type)
    if not plan.dropped:
        return dropped
    edited, removed_lines = apply_drop(original, file.logic, plan, path)
    if plan.redirected and (after := workspace.open(job, edited)):
        rows = {("ExactLogic", row) for row in plan.redirected}
        dead = (defect for defect in check_file(after) if defect.rule == "dead-row" and defect.at.path[:2] in rows)
        dropped = dropped._replace(refusals=tuple(defect.message for defect in dead))
    if not write:
        return dropped._replace(diff=unified_diff(portable_path(path, os.curdir), original, edited, removed_lines))
    try:
        rewrite(path, original, edited)
    except OSError as error:
        raise UsageError(f"cannot change {path}: {error.strerror}") from None
    return dropped
