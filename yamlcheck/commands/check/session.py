"""One run, from paths to a Report."""

import os
from collections import Counter
from collections.abc import Iterable

from ...findings import RuleInfo, UsageError
from ...results import FileReport, FileResult, Report
from ...rules import RULES
from ...workspace.account import revision_account
from ...workspace.job import Job
from ...workspace.settings import Settings, StrPath
from ...workspace.settings_file import check_ids
from ...workspace.workers import Failed, Progress
from ...workspace.workspace import Workspace
from .across_files import defects_across_files
from .checker import internal_error
from .locations import FindingLocator
from .scheduler import Scheduler
from .waivers.finding_filter import Defects, FindingFilter
from .waivers.ledger import Ledger


def check(paths: StrPath | Iterable[StrPath], settings: Settings | None = None) -> Report:
    """Check files and folders. Raises UsageError where the command line would exit with 2."""
    return Session([paths] if isinstance(paths, str | os.PathLike) else paths, settings or Settings()).run()


def rule_infos() -> dict[str, RuleInfo]:
    return {id: rule.info for id, rule in RULES.items()}


class Session:
    def __init__(self, paths: Iterable[StrPath], settings: Settings, progress: Progress | None = None) -> None:
        check_ids((*settings.select, *settings.ignore))
        self.settings = settings
        self.workspace = Workspace(settings)
        self.selection = self.workspace.files(paths)
        self.diffs: list[str] = []
        self._progress = progress
        self._filter = FindingFilter(self.selection, settings, self.workspace.configs)
        self._scheduler = Scheduler(self.workspace)
        self._notices = list(self.selection.notices)
        self._tallies: Counter[str] = Counter(excluded=self.selection.excluded)

    def run(self, *, diff: bool = False) -> Report:
        """With `diff`, repairs are collected in `diffs` and no file is changed."""
        with self.workspace:
            return self._run(diff=diff)

    def _run(self, *, diff: bool) -> Report:
        results = self._scheduler.check_all(self.selection.jobs, self._progress)
        self._tallies["skipped"] = sum(result.kind == "other" for result in results.values())
        if self.selection.has_folder and self._tallies["skipped"] == len(results) and not self.selection.excluded:
            raise UsageError("no logic file was found")
        if diff or self.settings.fix:
            self._fix(results, write=not diff)
        if any(result.kind == "config" and not job.gpus for job, result in results.items()):
            self._notices.append("the candidates of tuning configs were not derived: name the GPU with --architecture")
        across = defects_across_files(results, self._scheduler, require_overlay=self.settings.require_overlay)
        found: Defects = {job: [*result.defects, *across.get(job.path, ())] for job, result in results.items()}
        files = self._filter.reports(results, found, self._earlier(results, found))
        self._tallies["waived"] = self._filter.waived
        revisions, remarks = revision_account(results, self.workspace)
        return Report(
            [*files, *self._derivation_changes(), *self._filter.waiver_reports()],
            FindingLocator(self.workspace, self.selection.jobs, files),
            rule_infos,
            strict=self.settings.strict,
            of_a_change=self.settings.new_since is not None,
            tallies=self._tallies,
            revisions=revisions,
            notices=[*remarks, *self._notices, *self._filter.notices],
        )

    def _derivation_changes(self) -> list[FileReport]:
        reference, jobs = self.settings.changed_since or self.settings.new_since, self.selection.jobs
        if not reference or self.settings.engine != "builtin" or not any(job.package for job in jobs):
            return []
        from .derivation_changes import derivation_changes

        return derivation_changes(jobs, reference, self._filter)

    def _earlier(self, results: dict[Job, FileResult], found: Defects) -> dict[Job, Ledger] | None:
        if (old_side := self.selection.old_side) is None:
            return None
        from .since.earlier import earlier_ledgers

        try:
            return earlier_ledgers(results, found, old_side, self._scheduler, self._progress)
        finally:
            old_side.tree.remove()

    def _fix(self, results: dict[Job, FileResult], *, write: bool) -> None:
        from .fix import Fixer

        tasks = [
            (job, choice)
            for job, result in results.items()
            if (choice := self._filter.choice(job.path)) and any(d.fix and choice.wants(d.rule) for d in result.defects)
        ]
        jobs = [job for job, _ in tasks]
        outcomes = dict(self.workspace.map(Fixer(self.workspace, write=write), tasks, sum(job.size for job in jobs)))
        if write:
            results.update(self._scheduler.check_all(jobs, self._progress))
        for task in tasks:
            job, fixed = task[0], outcomes[task]
            if isinstance(fixed, Failed):
                results[job] = results[job]._replace(defects=[internal_error(fixed.cause), *results[job].defects])
            elif fixed.refusal:
                self._notices.append(f"not repaired: {job.path}: {fixed.refusal}")
            elif write:
                self._tallies["fixed"] += fixed.repairs
            else:
                self.diffs.append(fixed.diff)
