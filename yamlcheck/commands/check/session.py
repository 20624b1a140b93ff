"""One run, from paths to a Report."""

import contextlib
import os
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import partial
from typing import TYPE_CHECKING

from ...findings import UsageError
from ...results import FileReport, FileResult, Report
from ...workspace.account import revision_account
from ...workspace.history import History
from ...workspace.outputs import guard_output
from ...workspace.selection import shard_of
from ...workspace.settings import Job, Settings, StrPath
from ...workspace.settings_file import check_ids
from ...workspace.workers import Failed, Progress
from ...workspace.workspace import Workspace
from .across_files import defects_across_files
from .locations import FindingLocator
from .scheduler import check_all, internal_error
from .waivers.finding_filter import FindingFilter, finding_count, folded, with_repeats_folded

if TYPE_CHECKING:
    from .since.comparison import Comparison


class Session:
    def __init__(self, paths: Iterable[StrPath], settings: Settings, progress: Progress | None = None) -> None:
        check_ids((*settings.select, *settings.ignore))
        self.settings = settings
        self.workspace = Workspace(settings)
        self.diffs: list[str] = []
        self._progress = progress
        self._names = [os.fspath(path) for path in paths]
        self._tallies: Counter[str] = Counter()
        self._history: History | None = None
        self._comparison: Comparison | None = None
        self._notices: list[str] = []
        self.jobs = self._choose_files()
        self.is_partial = len(self.jobs) < len(self.selection.jobs)  # --changed-since, --new-since or --shard
        if self.is_partial and not self._comparison:
            self._notices.append("joined tables and SolutionUIDs were compared only among the selected files")
        self._notices += self.selection.notices
        self._filter = FindingFilter(
            self.selection.jobs if self._comparison else self.jobs, settings, self.workspace.configs
        )
        if (path := settings.write_baseline) and os.path.isfile(path) and not os.path.getsize(path):
            inputs = [*(job.path for job in self.jobs), settings.config, settings.known_bugs]
            guard_output("--write-baseline", path, inputs)

    def _choose_files(self) -> list[Job]:
        settings = self.settings
        is_of_a_change = settings.new_since is not None or (settings.hook and settings.changed_since is None)
        is_a_part = settings.changed_since is not None or settings.shard
        if is_of_a_change and is_a_part:
            raise UsageError(
                "--new-since or --hook chooses the files itself, so it excludes --changed-since and --shard"
            )
        if (is_of_a_change or is_a_part) and (settings.write_baseline is not None or settings.prune_baseline):
            raise UsageError("a baseline cannot be written or pruned with --changed-since, --new-since or --shard")
        if is_of_a_change:
            from .since.comparison import Comparison

            self._comparison = Comparison(self._names, self.workspace)
            scope = self._comparison.scope
            self.selection, self._history, self._notices = scope.selection, scope.history, scope.notices
            return self._comparison.jobs
        self.selection = self.workspace.files(self._names)
        jobs = self.selection.jobs
        if settings.changed_since is not None:
            from .since.scope import Change

            self._history = History(self._names, settings.changed_since, "--changed-since")
            change = Change(self._history, self.workspace, jobs)
            jobs = [job for job in jobs if change.judges_otherwise(job) or self._history.has_changed(job.path)]
        return shard_of(jobs, *settings.shard) if settings.shard else jobs

    def run(self, *, diff: bool = False, generating: Progress | None = None) -> Report:
        """With `diff`, repairs are collected in `diffs` and no file is changed."""
        with self.workspace, self._history or contextlib.nullcontext():
            return self._run(generating, diff=diff)

    def _run(self, generating: Progress | None, *, diff: bool) -> Report:
        comparison, tallies = self._comparison, self._tallies
        for job in self.jobs[:1] if self.settings.generate else ():
            self.workspace.generation(job)  # to say what is missing before the work begins
        results = check_all(self.workspace, self.jobs, self._progress)
        tallies["skipped"] = sum(result.kind == "other" for result in results.values())
        has_folder = any(map(os.path.isdir, self._names))
        if has_folder and tallies["skipped"] == len(self.selection.found) and not self.settings.hook:
            raise UsageError("no logic file was found")
        if diff or self.settings.fix:
            edited = [job for job in results if not comparison or comparison.scope.is_edited(job)]
            self._fix(edited, results, write=not diff)
        if any(result.kind == "config" and not job.gpus for job, result in results.items()):
            self._notices.append("the candidates of tuning configs were not derived: name the GPU with --architecture")
        if comparison:
            across, affected = comparison.across_files(results)
            results |= check_all(self.workspace, affected, self._progress)
        else:
            across = defects_across_files(results, self.workspace)
        if self.settings.generate:
            results = self._generated(results, generating)
        tallies["excluded"] = len(self.selection.found) - len(results)
        shown = self._filter.shown(results, across, is_whole=not (comparison or tallies["excluded"]))
        stale, tallies["waived"] = list(self._filter.waiver_reports()), self._filter.waived
        if comparison:
            new, stale = comparison.without_old(results, shown, stale, self._progress)
            tallies["waived"] += sum(max(finding_count(shown[job]) - finding_count(new[job]), 0) for job in results)
            shown = new
        files = [FileReport(job.path, result, folded(shown[job])) for job, result in results.items()]
        if is_new_only := comparison is not None and self.settings.hook != "all":
            files = [file._replace(defects=with_repeats_folded(file.defects)) for file in files]
        if self._history and any(map(self._history.changes_in, {job.package for job in results if job.package})):
            from .derivation_changes import derivation_changes

            files += derivation_changes(results, self._history, self.workspace, self._filter)
        revisions, remarks = revision_account(results, self.workspace)
        return Report(
            [*files, *stale],
            FindingLocator(self.workspace, list(results)),
            strict=self.settings.strict,
            of_a_change=is_new_only,
            tallies=tallies,
            revisions=revisions,
            notices=[*remarks, *self._notices, *self._filter.notices],
        )

    def _generated(self, results: dict[Job, FileResult], progress: Progress | None) -> dict[Job, FileResult]:
        from .generation import Earlier, with_generation

        earlier = Earlier(*self._comparison.earlier(results)) if self._comparison and results else None
        results, told = with_generation(results, self.workspace, earlier, progress)
        self._notices.insert(0, told)
        return results

    def _fix(self, jobs: Sequence[Job], results: dict[Job, FileResult], *, write: bool) -> None:
        from .fix import fix_file

        choices = {job: self._filter.choice(job.path) for job in jobs}
        jobs = [job for job in jobs if any(d.fix and choices[job].wants(d.rule) for d in results[job].defects)]
        work = partial(fix_file, self.workspace, choices, write=write)
        outcomes = dict(self.workspace.map(work, jobs, sum(job.size for job in jobs)))
        if write:
            results.update(check_all(self.workspace, jobs, self._progress))
        for job in jobs:
            fixed = outcomes[job]
            if isinstance(fixed, Failed):
                results[job] = results[job]._replace(defects=[internal_error(fixed.cause), *results[job].defects])
            elif fixed.refusal:
                self._notices.append(f"not repaired: {job.path}: {fixed.refusal}")
            elif write:
                self._tallies["fixed"] += fixed.repairs
            else:
                self.diffs.append(fixed.diff)
