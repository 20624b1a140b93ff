"""`yamlcheck drop` on one file."""

import contextlib
import os
from collections.abc import Collection
from typing import NamedTuple

from ...files import rewrite
from ...findings import UsageError
from ...rules import check_file
from ...workspace.known_bugs import KnownBugs, bundled_known_bugs
from ...workspace.patterns import portable_path
from ...workspace.settings import Settings
from ...workspace.workspace import Workspace
from ...yaml.patch import unified_diff
from ...yaml.text import read_source
from .known_bugs import follow_drop
from .plan import Plan, apply_drop, plan_drop


class Dropped(NamedTuple):
    plan: Plan
    library_type: str
    diff: str = ""
    known_bugs: tuple[str, ...] = ()  # the files that have to change with it
    refusals: tuple[str, ...] = ()  # why a redirected row's new solution does not take its size


def drop_from(
    path: str, positions: Collection[int], *, unused: bool, rows_to: int | None, known_bugs: str | None, write: bool
) -> Dropped:
    """Raises UsageError, and ReadError."""
    if os.path.isdir(path):
        raise UsageError(f"drop takes one file, and {path} is a folder")
    workspace = Workspace(
        Settings(
            engine="builtin",
        )
    )
    job, original = workspace.job(path), read_source(path)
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
    changes = {path: (original, edited, removed_lines)}
    lists = (known_bugs, workspace.configs.of(path).path("known-bugs"), bundled_known_bugs(job.package))
    for name in {os.path.realpath(name): name for name in lists if name}.values():
        bugs, source = KnownBugs(name), read_source(name)
        if (followed := follow_drop(bugs, source, path, file.logic, plan))[0] != source:
            changes[portable_path(name, os.curdir)] = (source, *followed)
    dropped = dropped._replace(known_bugs=tuple(changes)[1:])
    if not write:
        diffs = (unified_diff(portable_path(name, os.curdir), *change) for name, change in changes.items())
        return dropped._replace(diff="".join(diffs))
    with contextlib.ExitStack() as undo:
        for name, (before, new, _) in changes.items():
            try:
                rewrite(name, before, new)
            except OSError as error:
                raise UsageError(f"cannot change {name}: {error.strerror}") from None
            undo.callback(rewrite, name, new, before)
        undo.pop_all()
    return dropped
