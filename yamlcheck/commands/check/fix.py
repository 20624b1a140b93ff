"""Repairs one file, and keeps only what leaves every kernel as it was, but for the very value that was wrong."""

import os
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from typing import Any, NamedTuple

from ...analysis.checked_file import CheckedFile
from ...derive import Derived
from ...files import rewrite
from ...findings import DELETE_ENTRY, Defect
from ...rules import check_file
from ...rules.file.hardware import renumbered_types
from ...tuning.recognise import resembles_config
from ...workspace.patterns import portable_path
from ...workspace.settings import Job
from ...workspace.settings_file import RuleChoice
from ...workspace.workspace import Workspace
from ...yaml.edits import Repair, apply_repairs
from ...yaml.errors import ReadError
from ...yaml.patch import unified_diff
from ...yaml.text import read_source

# Removing a repeated key uncovers its twin, and retyping a value can make two entries equal.
MOST_ROUNDS = 8
# The other repairs only spell a value differently.
_NEW_VALUES = {"stale-argument-layout": "InternalSupportParams", "gpu-capability": "ProblemType", "solution-isa": "ISA"}

_OwnedRepair = tuple[int | None, Repair]  # with the solution that it is in


class _Kernel(NamedTuple):
    """What a derivation came to, in a fraction of the memory."""

    outcome: str
    reason: str | None
    keys: tuple[str, ...]
    values: tuple[Any, ...]

    def is_kept_by(self, after: Derived, but: set[Any]) -> bool:
        """`false` and 0 are equal here, as they are to the generator. After a crash there was no kernel to keep."""
        if self.outcome == "crashed":
            return True
        if (self.outcome, self.reason) != (after.outcome, _reason(after)):
            return False
        kept = (
            after.state.get(key) == value for key, value in zip(self.keys, self.values, strict=True) if key not in but
        )
        return set(after.state) - but == set(self.keys) - but and all(kept)


class _Plan(NamedTuple):
    """All that a round needs of an open file, so that only one version of it is open at a time."""

    repairs: list[_OwnedRepair]
    kernels: list[_Kernel]
    is_shaped: bool
    changing: set[Any]  # the keys of a state that the repairs are meant to change or remove


class Fixed(NamedTuple):
    repairs: int = 0
    diff: str = ""
    refusal: str = ""


def fix_file(workspace: Workspace, choices: Mapping[Job, RuleChoice], job: Job, *, write: bool) -> Fixed:
    try:
        original = read_source(job.path)
        source, count = _repaired(workspace, job, original, choices[job])
    except ReadError as error:
        return Fixed(refusal=error.message)
    if not count:
        return Fixed(refusal="no repair could be shown to leave its kernels as they are")
    if not write:
        return Fixed(count, unified_diff(portable_path(job.path, os.curdir), original, source))
    try:
        rewrite(job.path, original, source)
    except OSError as error:
        return Fixed(refusal=str(error.strerror))
    return Fixed(count)


def _repaired(workspace: Workspace, job: Job, source: bytes, choice: RuleChoice) -> tuple[bytes, int]:
    if job.may_be_config and resembles_config(source):
        from .configs import repair_config

        if repaired := repair_config(workspace, job, source, lambda defect: choice.wants(defect.rule)):
            return repaired
    plan, total = _plan(workspace.open(job, source), choice), 0
    for _ in range(MOST_ROUNDS):
        if plan is None or (step := _verified(partial(workspace.open, job), source, plan, choice)) is None:
            break
        source, plan, count = step
        total += count
    return source, total


def _verified(
    open: Callable[[bytes], CheckedFile | None], source: bytes, plan: _Plan, choice: RuleChoice
) -> tuple[bytes, _Plan | None, int] | None:
    """Where a kernel changes, try without that solution's repairs, and then without the shared ones."""
    repairs, kernels, is_shaped, changing = plan
    while repairs:
        repaired, count = apply_repairs(source, is_shaped, [repair for _, repair in repairs])
        try:
            after = open(repaired) if count else None
        except ReadError:
            return None
        if after is None or len(after.derived) != len(kernels):
            return None
        changed = {at for at, derived in enumerate(after.derived) if not kernels[at].is_kept_by(derived, changing)}
        if not changed:
            return repaired, _plan(after, choice), count
        del after
        fewer = [(owner, repair) for owner, repair in repairs if owner not in changed]
        own_only: list[_OwnedRepair] = [(owner, repair) for owner, repair in repairs if owner is not None]
        repairs = next((rest for rest in (fewer, own_only) if len(rest) < len(repairs)), [])
    return None


def _plan(file: CheckedFile | None, choice: RuleChoice) -> _Plan | None:
    if file is None:
        return None
    defects = [defect for defect in check_file(file) if defect.fix and choice.wants(defect.rule)]
    changing = {_NEW_VALUES[defect.rule] for defect in defects if defect.rule in _NEW_VALUES}
    for at in (defect.at for defect in defects if defect.fix == DELETE_ENTRY and defect.rule != "duplicate-key"):
        changing.add(at.path[{"Solutions": 2, "DefaultSolution": 1}.get(at.path[0], 0)])
    return _Plan(_repairs(file, defects), _kernels(file.derived), file.logic.is_shaped, changing) if defects else None


def _repairs(file: CheckedFile, defects: Iterable[Defect]) -> list[_OwnedRepair]:
    return [
        (position, Repair(at.for_solution(position), str(text)))
        for defect in defects
        for at, text in (renumbered_types(file) if defect.rule == "gpu-capability" else {defect.at: defect.fix}).items()
        for position in (defect.solutions if at.path[0] == "Solutions" and defect.solutions else (None,))
    ]


def _kernels(all_derived: Iterable[Derived]) -> list[_Kernel]:
    shared_keys: dict[tuple[str, ...], tuple[str, ...]] = {}
    kernels = []
    for derived in all_derived:
        keys = tuple(derived.state)
        values = tuple(map(derived.state.get, keys))
        kernels.append(_Kernel(derived.outcome, _reason(derived), shared_keys.setdefault(keys, keys), values))
    return kernels


def _reason(derived: Derived) -> str | None:
    return derived.failure.reason if derived.failure else None
