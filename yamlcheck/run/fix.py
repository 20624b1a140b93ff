"""Repairs one file, and keeps only what leaves every kernel as it was."""

import os
from collections.abc import Sequence
from typing import NamedTuple

from ..derive import Derived
from ..files import rewrite
from ..findings import Defect
from ..fix.diff import unified_diff
from ..fix.edits import Repair, apply_repairs
from ..logic.errors import ReadError
from ..logic.text import read_source
from ..rules import CheckedFile, check_file
from ..tuning.recognise import resembles_config
from .config.file import RuleChoice
from .execute.file_checker import FileChecker
from .job import Job
from .select.patterns import portable_path

# Removing a repeated key uncovers its twin, and retyping a value can make two entries equal.
MOST_ROUNDS = 6


class Fixed(NamedTuple):
    repairs: int = 0
    diff: str = ""
    refusal: str = ""


class Fixer:
    def __init__(self, checker: FileChecker, *, write: bool) -> None:
        self._checker = checker
        self._write = write

    def __call__(self, task: tuple[Job, RuleChoice]) -> Fixed:
        job, choice = task
        try:
            original = read_source(job.path)
            source, count = self._repaired_config(job, original, choice) or self._repaired(job, original, choice)
        except ReadError as error:
            return Fixed(refusal=error.message)
        if not count:
            return Fixed(refusal="no repair could be shown to leave its kernels as they are")
        if not self._write:
            return Fixed(count, unified_diff(portable_path(job.path, os.curdir), original, source))
        try:
            rewrite(job.path, original, source)
        except OSError as error:
            return Fixed(refusal=str(error.strerror))
        return Fixed(count)

    def _repaired_config(self, job: Job, source: bytes, choice: RuleChoice) -> tuple[bytes, int] | None:
        if not (job.may_be_config and resembles_config(source)):
            return None
        from .tuning.check import repair_config

        return repair_config(self._checker, job, source, lambda defect: choice.wants(defect.rule))

    def _repaired(self, job: Job, source: bytes, choice: RuleChoice) -> tuple[bytes, int]:
        file, total = self._checker.open(job, source), 0
        for _ in range(MOST_ROUNDS):
            defects = (
                [defect for defect in check_file(file) if defect.fix and choice.wants(defect.rule)] if file else []
            )
            step = self._verified(job, source, file, _repairs(defects)) if file and defects else None
            if step is None:
                break
            source, file, count = step
            total += count
        return source, total

    def _verified(
        self, job: Job, source: bytes, before: CheckedFile, repairs: list[tuple[int | None, Repair]]
    ) -> tuple[bytes, CheckedFile, int] | None:
        """Where a kernel changes, try without that solution's repairs, and then without the shared ones."""
        while repairs:
            repaired, count = apply_repairs(source, before.logic, [repair for _, repair in repairs])
            try:
                after = self._checker.open(job, repaired) if count else None
            except ReadError:
                return None
            if after is None or len(after.derived) != len(before.derived):
                return None
            changed = {
                at for at, pair in enumerate(zip(before.derived, after.derived, strict=True)) if not _same_kernel(*pair)
            }
            if not changed:
                return repaired, after, count
            fewer = [(owner, repair) for owner, repair in repairs if owner not in changed]
            own_only: list[tuple[int | None, Repair]] = [
                (owner, repair) for owner, repair in repairs if owner is not None
            ]
            repairs = next((rest for rest in (fewer, own_only) if len(rest) < len(repairs)), [])
        return None


def _repairs(defects: Sequence[Defect]) -> list[tuple[int | None, Repair]]:
    """Each with the solution that it is in."""
    return [
        (position, Repair(defect.at.for_solution(position), str(defect.fix)))
        for defect in defects
        for position in (defect.solutions if defect.at.path[0] == "Solutions" and defect.solutions else (None,))
    ]


def _same_kernel(before: Derived, after: Derived) -> bool:
    """`false` and 0 are equal here, as they are to the generator. After a crash there was no kernel to keep."""
    if before.outcome == "crashed":
        return True
    reasons = [derived.failure and derived.failure.reason for derived in (before, after)]
    return before.outcome == after.outcome and reasons[0] == reasons[1] and before.state == after.state
