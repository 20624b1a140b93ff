"""`yamlcheck drop` on one file."""

import os
from collections.abc import Collection
from typing import NamedTuple

from ..files import rewrite
from ..findings import UsageError
from ..fix.diff import unified_diff
from ..logic.text import read_source
from ..review.drop import Plan, apply_drop, plan_drop
from ..rules import check_file
from .config.file import Configs
from .config.options import Settings
from .execute.cache import cache_for
from .execute.file_checker import FileChecker
from .job import Job
from .select.files import select
from .select.patterns import portable_path


class Dropped(NamedTuple):
    plan: Plan
    library_type: str
    diff: str = ""
    refusals: tuple[str, ...] = ()  # why a redirected row's new solution does not take its size


def drop_from(path: str, positions: Collection[int], *, unused: bool, rows_to: int | None, write: bool) -> Dropped:
    """Raises UsageError, and ReadError."""
    if os.path.isdir(path):
        raise UsageError(f"drop takes one file, and {path} is a folder")
    settings = Settings(experimental=True)
    job = next(iter(select([path], settings, Configs(None)).jobs), Job(path, 0))
    checker, original = FileChecker(cache_for(settings)), read_source(path)
    file = checker.open(job, original)
    if file is None:
        raise UsageError(f"{path} is not a logic file")
    plan = plan_drop(file.logic, positions, unused=unused, rows_to=rows_to)
    dropped = Dropped(plan, file.logic.library_type)
    if not plan.dropped:
        return dropped
    edited, removed_lines = apply_drop(original, file.logic, plan, path)
    if plan.redirected and (after := checker.open(job, edited)):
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
