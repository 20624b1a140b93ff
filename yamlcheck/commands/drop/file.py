"""`yamlcheck drop` on one file."""

import contextlib
import os
from collections.abc import Collection, Iterator
from typing import NamedTuple

from ...files import rewrite
from ...findings import UsageError, counted
from ...rules import check_file
from ...schema.tables import LIBRARY_TYPES
from ...workspace.patterns import portable_path
from ...workspace.settings import Settings
from ...workspace.user_files import KnownBugs, bundled_known_bugs
from ...workspace.workspace import Workspace
from ...yaml.patch import unified_diff
from ...yaml.text import read_source
from .edits import apply_drop, follow_drop
from .plan import Plan, plan_drop

MOST_LISTED = 12


class Dropped(NamedTuple):
    account: list[str]
    patch: str = ""
    warning: str = ""


def drop_from(
    path: str, positions: Collection[int], *, unused: bool, rows_to: int | None, known_bugs: str | None, write: bool
) -> Dropped:
    """Raises UsageError, and ReadError."""
    if os.path.isdir(path):
        raise UsageError(f"drop takes one file, and {path} is a folder")
    workspace = Workspace(Settings(engine="builtin"))
    job, original = workspace.job(path), read_source(path)
    file = workspace.open(job, original)
    if file is None:
        raise UsageError(f"{path} is not a logic file")
    plan = plan_drop(file.logic, positions, unused=unused, rows_to=rows_to)
    library_type, warning = file.logic.library_type, ""
    has_rows = LIBRARY_TYPES.get(library_type)
    if not plan.dropped:
        why = "a row selects every solution" if has_rows else f"a {library_type} library uses every solution"
        return Dropped([f"Nothing to drop: {why}."])
    edited, removed_lines = apply_drop(original, file.logic, plan, path)
    if plan.redirected and (after := workspace.open(job, edited)):
        rows = {("ExactLogic", row) for row in plan.redirected}
        if dead := [each for each in check_file(after) if each.rule == "dead-row" and each.at.path[:2] in rows]:
            warning = dead[0].message + f" ({counted(len(dead) - 1, 'more row')} too)" * (len(dead) > 1)
    changes = {path: (original, edited, removed_lines)}
    lists = (known_bugs, workspace.configs.of(path).path("known-bugs"), bundled_known_bugs(job.package))
    for name in {os.path.realpath(name): name for name in lists if name}.values():
        bugs, source = KnownBugs(name), read_source(name)
        if (followed := follow_drop(bugs, source, path, file.logic, plan))[0] != source:
            changes[portable_path(name, os.curdir)] = (source, *followed)
    account = list(_account(plan, rows_to, list(changes)[1:], is_preview=not write))
    account += [f"Every {'other ' * bool(plan.redirected)}size keeps its kernel."] if has_rows else []
    if not write:
        diffs = (unified_diff(portable_path(name, os.curdir), *change) for name, change in changes.items())
        return Dropped(account, "".join(diffs), warning)
    with contextlib.ExitStack() as undo:
        for name, (before, new, _) in changes.items():
            try:
                rewrite(name, before, new)
            except OSError as error:
                raise UsageError(f"cannot change {name}: {error.strerror}") from None
            undo.callback(rewrite, name, new, before)
        undo.pop_all()
    return Dropped(account, warning=warning)


def _account(plan: Plan, rows_to: int | None, updated: list[str], *, is_preview: bool) -> Iterator[str]:
    listed = ", ".join(map(str, plan.dropped[:MOST_LISTED])) + ", ..." * (len(plan.dropped) > MOST_LISTED)
    drops, keeps, gives = ("Would drop", "keep", "Would give") if is_preview else ("Dropped", "kept", "Gave")
    yield f"{drops} {counted(len(plan.dropped), 'solution')} ({listed}) and {keeps} {len(plan.kept):,}."
    if plan.redirected and rows_to is not None:
        target = f"solution {rows_to}, whose new position is {plan.kept.index(rows_to)}"
        yield f"{gives} {counted(len(plan.redirected), 'row')} to {target}."
    yield from (f"{'Would update' if is_preview else 'Updated'} {path}." for path in updated)
