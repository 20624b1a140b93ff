"""`--new-since` and the hooks: what a full check finds now, and a full check of a git revision does not.

Only those files are checked, on either side, whose findings can differ.
"""

import contextlib
import copy
import os
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from functools import cached_property

from ....analysis.member import Member
from ....findings import Defect, UsageError
from ....logic.discovery import Found, discover
from ....logic.packed_rows import each_row
from ....results import INTERNAL_ERROR, FileReport, FileResult
from ....rules.registry import Grouping
from ....workspace.patterns import matches_any
from ....workspace.selection import is_for, is_left_out, jobs_for
from ....workspace.settings import Job
from ....workspace.settings_file import Config, Configs
from ....workspace.workers import Progress
from ....workspace.workspace import Workspace
from ..across_files import TREE_RULES, Across, Library, by_folder
from ..scheduler import check_all
from ..waivers.finding_filter import Defects, FindingFilter
from ..waivers.ledger import ExaminedFile, ledger_between
from .scope import Change, Scope


class Comparison:
    """`jobs` are to be checked first. Raises UsageError."""

    def __init__(self, names: Sequence[str], workspace: Workspace) -> None:
        self._workspace = workspace
        self.scope = scope = Scope(names, workspace)
        self.history = scope.history
        self._change = Change(self.history, workspace, scope.jobs)
        self.jobs = [
            job for job in scope.jobs if (self._change.touches(job) or scope.is_whole(job)) and scope.is_named(job.path)
        ]
        self._old_across: Across = {}

    @cached_property
    def _old(self) -> "OldSide":
        return OldSide(self.scope.paths, self.scope.files, self._change, self._workspace)

    def across_files(self, results: Mapping[Job, FileResult]) -> tuple[Across, list[Job]]:
        """The defects in the groups that the change concerns, and the unchecked files in which those differ."""
        if not results and not self.history.concerns_yaml(self.scope.paths):
            return {}, []
        self.scope.refuse_uncommitted_kernels(results)
        library, old = Library(self.scope.jobs, self._workspace, self.history.uncommitted), self._old
        library.learn(results)
        # These will be needed anyway, and their facts come with them.
        edited = {
            job: result for job, result in results.items() if result.defects and self.history.has_changed(job.path)
        }
        old.learn(self.earlier(edited)[2])
        folders = dict(self.scope.selection.found)
        moved = [
            (old.member(then) if then else None, library.member(now, folders.get(now)) if now else None)
            for then, now in old.pairs
            if not (then and now) or self._may_differ(then, now, library)
        ]
        found: Across = {}
        reported: set[str] = set()
        for rule, grouping in TREE_RULES:
            probes = self._probes(grouping, moved, library)
            groups = list(library.groups(grouping, self._by_present_folder(grouping, probes)))
            named = [probe for probe in probes if self.scope.is_named(self.history.now(probe.path))]
            near = groups if named == probes else library.groups(grouping, self._by_present_folder(grouping, named))
            reported.update(member.path for group in near for member in group)
            members = {member for group in groups for member in group}
            if not grouping.on_disk:  # a file may be at odds with itself
                alone = [member for member in library.selected if member.is_checked and member not in members]
                groups += _regrouped(grouping, alone)
                members.update(alone)
            count = sum(map(len, found.values()))
            library.run(rule, groups, found)
            if sum(map(len, found.values())) > count:
                olds = {old.paths.get(member.path) for member in members}.union(probe.path for probe in probes)
                paths = [path for path in old.jobs if path in olds and (grouping.on_disk or old.is_selected(path))]
                old.run(rule, _regrouped(grouping, list(map(old.member, paths))), self._old_across)
        library.require_overlay(found)
        old.require_overlay(self._old_across)
        return found, [
            job
            for job in self.scope.jobs
            if job not in results
            and _names(found.get(job.path, ())) != _names(self._old_across.get(old.paths.get(job.path, ""), ()))
            and (job.path in reported or self.scope.is_named(job.path))
        ]

    def _may_differ(self, then: str, now: str, library: Library) -> bool:
        """Whether a file can be something else to other files than it was."""
        job, old = library.jobs.get(now), self._old
        if self._change.has_other_settings or self.history.has_changed(now):
            return True
        if job is None or not self._change.has_other_code(job):
            return False
        return self._workspace.revision_key(job) != old.workspace.revision_key(old.job(then))

    def _probes(
        self, grouping: Grouping, moved: Iterable[tuple[Member | None, Member | None]], library: Library
    ) -> list[Member]:
        """The old and the present versions of the files around which a rule has to run."""
        probes = [] if grouping.reads else [member for member in library.selected if member.is_checked]
        for then, now in moved:
            reads = None if self._change.has_other_settings else grouping.reads
            if not (then and now and reads and self.history.then(now.path) == then.path and reads(then) == reads(now)):
                probes += filter(None, (then, now))
        return list(dict.fromkeys(probes))

    def _by_present_folder(self, grouping: Grouping, probes: Iterable[Member]) -> dict[str, list[Member]]:
        folders: dict[str, list[Member]] = {}
        for folder, members in by_folder(grouping, probes).items():
            folders.setdefault(self.scope.as_named(self.history.now(folder)), []).extend(members)
        return folders

    def earlier(self, results: Mapping[Job, FileResult]) -> tuple[Workspace, dict[Job, Job], dict[Job, FileResult]]:
        """The old side's workspace, the old job of each file whose old findings do not count, and their results."""
        olds = {job: then for job in results if not self.scope.is_whole(job) and (then := self._old.job_for(job))}
        return self._old.workspace, olds, self._old.results(olds, results, None)

    def without_old(
        self, results: Mapping[Job, FileResult], shown: Defects, stale: list[FileReport], progress: Progress | None
    ) -> tuple[Defects, list[FileReport]]:
        """Those of the defects, and of the reports on waiver files, that the old side does not show."""
        wanted = [job for job in results if not self.scope.is_whole(job) and (shown[job] or stale or self._old_across)]
        if not (wanted or stale):
            return shown, stale
        old, since = self._old, f"as of {self.scope.reference}"
        olds = {job: then for job in wanted if (then := old.job_for(job))}
        before = old.results(olds, results, progress)
        settings, configs = old.workspace.settings, old.workspace.configs
        jobs = list(old.jobs.values()) if stale else []
        try:
            filter = FindingFilter([*before, *jobs], settings, configs)
        except UsageError:  # a waiver file that the change adds or mends
            filter = FindingFilter([], settings, configs)
        was_shown = filter.shown(before, self._old_across)
        ledgers = {}
        for job, then in olds.items():
            if fault := next((defect for defect in was_shown[then] if defect.rule == INTERNAL_ERROR), None):
                raise RuntimeError(f"{job.path} {since}: {fault.message}")
            files = ExaminedFile(then.path, before[then]), ExaminedFile(job.path, results[job])
            ledgers[job.path] = ledger_between(files[0], list(each_row(was_shown[then])), files[1])
        new = dict(shown)
        for job in olds:
            new[job] = ledgers[job.path].split(list(each_row(shown[job])), ledgers)[1]
        was_stale = {defect.message for report in filter.waiver_reports() for defect in report.defects}
        reports = (each._replace(defects=[d for d in each.defects if d.message not in was_stale]) for each in stale)
        return new, [report for report in reports if report.defects]


def _regrouped(grouping: Grouping, members: Sequence[Member]) -> Iterator[list[Member]]:
    return (group for near in by_folder(grouping, members).values() for group in grouping.split(near, near))


def _names(defects: Iterable[Defect]) -> Counter[tuple[str, str]]:
    return Counter((defect.rule, defect.subject) for defect in defects)


class OldSide(Library):
    """The run as it would have been at the revision: its files, settings, waivers, kernels and TensileLite.

    `pairs` has the old and the present path of each file, and None for one that it lacks.
    """

    def __init__(self, paths: Sequence[str], files: Collection[str], change: Change, present: Workspace) -> None:
        self._history = history = change.history
        history.restore(change.waivers)
        old_paths, settings = history.before(paths, present.settings)
        self.workspace = copy.copy(present)  # a checkout that is unchanged need not be read and started again
        self.workspace.settings, self.workspace.configs = settings, _OldConfigs(settings.config)
        found = {file.path: file for file in discover(old_paths)}
        self.pairs = history.pairs(found, files)
        self.paths = {new: old for old, new in self.pairs if old and new}
        olds = [found.get(old) or Found(old, os.path.dirname(old)) for old, _ in self.pairs if old]
        self._results: dict[Job, FileResult] = {}
        self._exclude = present.settings.exclude
        super().__init__(jobs_for(olds, old_paths, settings, self.workspace.configs), self.workspace)

    def job(self, path: str) -> Job:
        job, runnable = self.jobs[path], self._history.runnable
        return job._replace(
            package=job.package and runnable(job.package), kernels=job.kernels and runnable(job.kernels)
        )

    def is_selected(self, path: str) -> bool:
        job = self.jobs[path]
        return (
            not is_left_out(Found(path, job.folder), self.workspace.settings, self.workspace.configs)
            and not matches_any(self._history.now(path), os.curdir, self._exclude)
            and (not job.gpus or is_for(job, job.gpus))
        )

    def job_for(self, present: Job) -> Job | None:
        """None if the run would not have checked the file."""
        path = self.paths.get(present.path)
        return self.job(path) if path and self.is_selected(path) else None

    def results(
        self, olds: Mapping[Job, Job], present: Mapping[Job, FileResult], progress: Progress | None
    ) -> dict[Job, FileResult]:
        """Of the values of `olds`, whose keys are the present jobs. Raises UsageError."""
        known = self._results
        for job, old in olds.items():
            if not self._history.has_changed(job.path) and old._replace(path=job.path, folder=job.folder) == job:
                known[old] = present[job]
        try:
            known |= check_all(self.workspace, [old for old in olds.values() if old not in known], progress)
        except UsageError as error:
            raise UsageError(f"the code as of {self._history.reference} cannot be run: {error}") from None
        return {old: known[old] for old in olds.values()}


class _OldConfigs(Configs):
    """The change may be the very one that mends the settings."""

    def __init__(self, fixed: str | os.PathLike[str] | None) -> None:
        super().__init__(None)
        with contextlib.suppress(UsageError):
            super().__init__(fixed)

    def of(self, file: str) -> Config:
        with contextlib.suppress(UsageError):
            return super().of(file)
        return Config()
