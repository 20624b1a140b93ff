"""From what the rules found to what is reported: choices, waivers and folding."""

import os
from collections.abc import Collection, Iterator, Mapping, Sequence

from ....analysis.consequences import without_consequences
from ....findings import ERROR, NOTE, Defect, UsageError, counted
from ....logic.packed_rows import each_row
from ....results import INTERNAL_ERROR, FileReport, FileResult
from ....upstream.checkout import listed
from ....workspace.job import Job
from ....workspace.selection import Selection
from ....workspace.settings import Settings
from ....workspace.settings_file import Configs, RuleChoice
from ..across_files import WHOLE_TREE_RULES, sees_its_whole_tree
from .baseline import Account, Baseline, accounts_of
from .baseline_writer import BaselineWriter, baseline_to_replace
from .folding import finding_count, folded, with_repeats_folded
from .known_bugs import KnownBugs, bundled_known_bugs
from .ledger import Ledger
from .waiver_file import STALE_WAIVER, WaiverFile, split

Defects = dict[Job, Sequence[Defect]]


class FindingFilter:
    """Reads the waiver files at once, so that a fault in one stops the run before it has taken time."""

    def __init__(self, selection: Selection, settings: Settings, configs: Configs) -> None:
        self.waived = 0
        self._selection = selection
        self._settings = settings
        self._configs = configs
        self._flags = {"select": settings.select, "ignore": settings.ignore}
        self._known_bugs_path = {job: self._find_known_bugs(job) for job in selection.jobs}
        self._known_bugs = {path: KnownBugs(path) for path in dict.fromkeys(self._known_bugs_path.values()) if path}
        self._baseline_path = {job: self._find_baseline(job) for job in selection.jobs}
        self._baselines = self._open_baselines()
        in_vain = settings.bundled_known_bugs and not self._known_bugs
        self.notices = ["no checkout with a known_bugs.yaml was found, so it waives nothing"] if in_vain else []

    def _find_known_bugs(self, job: Job) -> str | None:
        if self._settings.known_bugs is not None:
            if self._settings.bundled_known_bugs:
                raise UsageError("--known-bugs and --use-bundled-known-bugs exclude each other")
            return os.fspath(self._settings.known_bugs)
        bundled = bundled_known_bugs(job.package) if self._settings.bundled_known_bugs else None
        return bundled or self._configs.of(job.path).path("known-bugs")

    def _find_baseline(self, job: Job) -> str | None:
        for named in (self._settings.write_baseline, self._settings.baseline):
            if named is not None:
                return os.fspath(named)
        return self._configs.of(job.path).path("baseline")

    def _open_baselines(self) -> dict[str, Baseline | None]:
        """None for one that is still to be written."""
        settings = self._settings
        if (settings.write_baseline is not None or settings.prune_baseline) and (
            settings.changed_since is not None or settings.new_since is not None or settings.shard
        ):
            raise UsageError("a baseline cannot be written or pruned with --changed-since, --new-since or --shard")
        if settings.write_baseline is not None:
            path = os.fspath(settings.write_baseline)
            return {path: baseline_to_replace(path, [job.path for job in self._selection.jobs])}
        paths = list(filter(None, dict.fromkeys(self._baseline_path.values())))
        if settings.prune_baseline and self._selection.jobs and not paths:
            raise UsageError("--prune-baseline needs a baseline: name it with --baseline, or in the settings")
        return {path: Baseline(path) for path in paths}

    def choice(self, path: str) -> RuleChoice:
        return self._configs.of(path).choice(path).under(self._flags)

    def reports(
        self, results: Mapping[Job, FileResult], found: Defects, earlier: Mapping[Job, Ledger] | None = None
    ) -> list[FileReport]:
        """With `earlier`, what the files had before a change is waived too."""
        unwaived = dict(found)
        for job, path in self._known_bugs_path.items():
            if path:
                unwaived[job] = self._known_bugs[path].waive(job.path, results[job], found[job])
        for path, baseline in self._baselines.items():
            covered = {job: result for job, result in results.items() if self._baseline_path[job] == path}
            self._apply_baseline(path, baseline, accounts_of(covered, baseline), unwaived)
        ledgers = {job.path: ledger for job, ledger in (earlier or {}).items()}
        for job, ledger in (earlier or {}).items():
            rows = list(each_row(unwaived[job]))
            unwaived[job] = split(rows, [ledger.waived(defect, ledgers) for defect in rows])[1]
        reports = []
        for job, result in results.items():
            if unwaived[job] is not found[job]:
                before, after = (finding_count(self._shown(job, result, each[job])) for each in (found, unwaived))
                self.waived += max(before - after, 0)
            defects = folded(self._shown(job, result, unwaived[job], found[job]))
            reports.append(FileReport(job.path, result, defects if earlier is None else with_repeats_folded(defects)))
        return reports

    def _shown(
        self, job: Job, result: FileResult, defects: Sequence[Defect], found: Sequence[Defect] | None = None
    ) -> Sequence[Defect]:
        """Graded and chosen. A consequence is reported after all when its cause is switched off or waived."""
        chosen = self._chosen(job, result, defects)
        is_whole = found is None or found is defects
        return without_consequences(chosen, chosen if is_whole else self._chosen(job, result, found or ()))

    def _chosen(self, job: Job, result: FileResult, defects: Sequence[Defect]) -> Sequence[Defect]:
        choice = self.choice(job.path)
        defects = self._wanted(choice, result, defects)
        return list(map(choice.graded, defects)) if choice.severities else defects

    def _apply_baseline(
        self, path: str, baseline: Baseline | None, accounts: Mapping[Job, Account], defects: Defects
    ) -> None:
        """Takes out of `defects` what the baseline waives, and what it is to accept in this run."""
        ledgers = {job.path: account.ledger for job, account in accounts.items()}
        for job, account in accounts.items():
            defects[job] = account.waive(list(each_row(defects[job])), ledgers)
        if self._settings.write_baseline is not None or self._settings.prune_baseline:
            self._write_baseline(BaselineWriter(path, baseline, accounts), accounts, defects)
            self._baselines[path] = None  # nothing in it is stale now
        elif baseline:
            for job, account in accounts.items():
                baseline.report_stale(account, self._unjudged(job))
            if any(account.entry.format_1 and account.waived for account in accounts.values()):
                self.notices.append(f"{path} is in format 1, which can waive too much; --prune-baseline converts it")

    def _write_baseline(self, writer: BaselineWriter, accounts: Mapping[Job, Account], defects: Defects) -> None:
        is_pruning = self._settings.write_baseline is None
        written = 0
        for job, account in accounts.items():
            result, choice = account.file.result, self.choice(job.path)
            wanted = () if is_pruning else self._wanted(choice, result, defects[job])
            accepted = [d for d in wanted if choice.graded(d).severity != NOTE and d.rule != INTERNAL_ERROR]
            writer.add(job, accepted, self._unjudged(job))
            written += finding_count(self._shown(job, result, [*account.waived, *accepted]))
            if accepted:
                recorded = set(map(id, accepted))
                defects[job] = [defect for defect in wanted if id(defect) not in recorded]
        writer.write()
        dropped = f"dropped {counted(writer.dropped, 'stale finding')}"
        done = f"{dropped} from" if is_pruning else f"wrote {counted(written, 'finding')} to"
        kept = f", and kept the entries of {counted(writer.kept, 'unchecked file')}" if writer.kept else ""
        self.notices.append(f"{done} {writer.path}{kept}")
        if writer.deleted:  # in a sparse checkout they may only be absent
            self.notices.append(f"dropped the entries of files that were not found: {listed(writer.deleted, 3)}")

    def _unjudged(self, job: Job) -> Collection[str]:
        return () if sees_its_whole_tree(job) and not self._selection.excluded else WHOLE_TREE_RULES

    def _wanted(self, choice: RuleChoice, result: FileResult, defects: Sequence[Defect]) -> Sequence[Defect]:
        if result.kind == "broken":  # no selected rule has seen the file, so it must not pass
            choice = choice._replace(select=frozenset())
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
        waivers: list[WaiverFile] = [*self._known_bugs.values(), *filter(None, self._baselines.values())]
        for waiver in waivers:
            if folders:
                waiver.report_missing_files(folders)
            choice = self.choice(waiver.file.path)
            if self._settings.strict_known_bugs:
                stale = [defect._replace(severity=ERROR) for defect in waiver.stale]
            elif choice.wants(STALE_WAIVER) and self._settings.new_since is None:
                stale = list(map(choice.graded, waiver.stale))
            else:
                stale = []
            if stale:
                yield FileReport(waiver.file.path, FileResult("other"), stale)
