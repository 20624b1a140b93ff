"""From what the rules found to what is reported: choices, waivers and folding."""

import os
from collections.abc import Iterator, Sequence

from ...findings import ERROR, Defect, UsageError
from ...results import FileReport, FileResult
from ..config.file import Configs, RuleChoice
from ..config.options import Settings
from ..execute.across_files import WHOLE_TREE_RULES, sees_its_whole_tree
from ..job import Job
from ..select.files import Selection
from .baseline import Baseline
from .known_bugs import KnownBugs, bundled_known_bugs
from .waivers import STALE_WAIVER, WaiverFile

MOST_FOLDED_LINES = 100


class FindingFilter:
    """Reads the waiver files at once, so that a fault in one stops the run before it has taken time."""

    def __init__(self, selection: Selection, settings: Settings, configs: Configs) -> None:
        self.waived = 0
        self._selection = selection
        self._settings = settings
        self._configs = configs
        self._flags = {"select": settings.select, "ignore": settings.ignore}
        self._known_bugs_path = {job: self._find_known_bugs(job) for job in selection.jobs}
        self._baseline_path = {job: self._find_baseline(job) for job in selection.jobs}
        self._known_bugs = {path: KnownBugs(path) for path in dict.fromkeys(self._known_bugs_path.values()) if path}
        self._baselines = {path: Baseline(path) for path in dict.fromkeys(self._baseline_path.values()) if path}

    @property
    def notices(self) -> list[str]:
        in_vain = self._settings.bundled_known_bugs and not self._known_bugs
        return ["no checkout with a known_bugs.yaml was found, so it waives nothing"] if in_vain else []

    def _find_known_bugs(self, job: Job) -> str | None:
        if self._settings.known_bugs is not None:
            if self._settings.bundled_known_bugs:
                raise UsageError("--known-bugs and --use-bundled-known-bugs exclude each other")
            return os.fspath(self._settings.known_bugs)
        bundled = bundled_known_bugs(job.package) if self._settings.bundled_known_bugs else None
        return bundled or self._configs.of(job.path).path("known-bugs")

    def _find_baseline(self, job: Job) -> str | None:
        if self._settings.write_baseline is not None:
            return None
        named = self._settings.baseline
        return os.fspath(named) if named is not None else self._configs.of(job.path).path("baseline")

    def choice(self, path: str) -> RuleChoice:
        return self._configs.of(path).choice(path).under(self._flags)

    def reported(self, job: Job, result: FileResult, from_other_files: Sequence[Defect]) -> Sequence[Defect]:
        choice = self.choice(job.path)
        if result.kind == "broken":  # no selected rule has seen the file, so it must not pass
            choice = choice._replace(select=frozenset())
        defects: Sequence[Defect] = [*result.defects, *from_other_files]
        if choice.severities:
            defects = list(map(choice.graded, defects))
        if any(defect.follows for defect in defects):
            # A consequence is reported after all when its cause is switched off.
            causes = {
                defect.rule
                for defect in defects
                if defect.severity == ERROR and choice.wants(defect.rule, defect.reject)
            }
            defects = [defect for defect in defects if causes.isdisjoint(defect.follows)]
        before = self._chosen(defects, choice, result)
        known_bugs, baseline = self._known_bugs_path[job], self._baseline_path[job]
        if not known_bugs and not baseline:
            return before
        if known_bugs:
            defects = self._known_bugs[known_bugs].waive(job.path, result, defects)
        if baseline:
            saw_the_tree = sees_its_whole_tree(job) and not self._selection.excluded
            defects = self._baselines[baseline].waive(
                job.path, result, defects, () if saw_the_tree else WHOLE_TREE_RULES
            )
        after = self._chosen(defects, choice, result)
        self.waived += finding_count(before) - finding_count(after)
        return after

    def _chosen(self, defects: Sequence[Defect], choice: RuleChoice, result: FileResult) -> Sequence[Defect]:
        if choice.select or choice.ignore:
            defects = [defect for defect in defects if choice.wants(defect.rule, defect.reject)]
        if self._settings.only_custom_kernels and result.kind == "logic":
            narrowed = (
                (defect, tuple(at for at in defect.solutions if at in result.hand_written)) for defect in defects
            )
            defects = [defect._replace(solutions=solutions) for defect, solutions in narrowed if solutions]
        return defects

    def waiver_reports(self) -> Iterator[FileReport]:
        folders = sorted({job.folder for job in self._selection.jobs if job.folder})
        waivers: list[WaiverFile] = [*self._known_bugs.values(), *self._baselines.values()]
        for waiver in waivers:
            if folders:
                waiver.report_missing_files(folders)
            choice = self.choice(waiver.file.path)
            if self._settings.strict_known_bugs:
                stale = [defect._replace(severity=ERROR) for defect in waiver.stale]
            else:
                stale = list(map(choice.graded, waiver.stale)) if choice.wants(STALE_WAIVER) else []
            if stale:
                yield FileReport(waiver.file.path, FileResult("other"), stale)


def finding_count(defects: Sequence[Defect]) -> int:
    return sum(defect.finding_count for defect in folded(defects))


def folded(defects: Sequence[Defect]) -> Sequence[Defect]:
    """Rows that one mistake spoils become one finding. This comes after waivers, which go row by row."""
    if all(defect.fold is None for defect in defects):
        return defects
    groups: dict[object, list[Defect]] = {}
    for at, defect in enumerate(defects):
        groups.setdefault(at if defect.fold is None else (defect.rule, defect.severity, defect.fold), []).append(defect)
    return [_as_one(first, others) if others else first for first, *others in groups.values()]


def _as_one(first: Defect, others: list[Defect]) -> Defect:
    spots = [
        other.at.for_solution(other.solutions[0] if other.solutions else None)._replace(label="likewise")
        for other in others[:MOST_FOLDED_LINES]
    ]
    return first._replace(
        message=f"{first.message} (and {len(others):,} more like it)", related=(*first.related, *spots)
    )
