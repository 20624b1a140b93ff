"""From what the rules found to what is reported: choices, waivers and folding."""

import os
import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from itertools import islice
from pathlib import Path

from ....analysis.consequences import without_consequences
from ....findings import ERROR, NOTE, Defect, UsageError, counted, shown
from ....logic.discovery import tree_of
from ....logic.packed_rows import each_row, row_count
from ....results import INTERNAL_ERROR, FileReport, FileResult
from ....rules import signed
from ....upstream.checkout import listed
from ....workspace.git_changes import gone_among, is_within
from ....workspace.outputs import holds_a_baseline
from ....workspace.settings import Job, Settings
from ....workspace.settings_file import Configs, RuleChoice
from ....workspace.user_files import KnownBugs, bundled_known_bugs
from .baseline import Baseline
from .ledger import ExaminedFile, Record, parsed, split

Defects = dict[Job, Sequence[Defect]]
STALE_WAIVER = "stale-waiver"
_OF_THE_DERIVATION = ("rejected-solution", "derivation-crash", "register-overflow", "dead-row", "launch-size")
# What the gate tests for each solution, and so what an entry waives there.
WAIVED_RULES = (
    "matrix-instruction",
    "missing-gate-key",
    "solution-isa",
    "stored-invalid",
    "workgroup-size",
    "xcc-mapping",
)
MOST_FOLDED_LINES = 100
MOST_UNFOLDED = 5  # solutions with one mistake that --new-since still lists one by one


class FindingFilter:
    """Reads the waiver files at once, so that a fault in one stops the run before it has taken time."""

    def __init__(self, jobs: Collection[Job], settings: Settings, configs: Configs) -> None:
        self.waived = 0
        self._jobs = jobs
        self._folders = {job.folder for job in jobs if job.folder}
        self._settings = settings
        self._configs = configs
        self._flags = {"select": settings.select, "ignore": settings.ignore}
        self._known_bugs_path = {job: self._find_known_bugs(job) for job in jobs}
        self._known_bugs = {
            path: KnownBugWaivers(path) for path in dict.fromkeys(self._known_bugs_path.values()) if path
        }
        self._baseline_path = {job: self._find_baseline(job) for job in jobs}
        self._baselines = self._open_baselines()
        in_vain = settings.bundled_known_bugs and jobs and not self._known_bugs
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

    def _open_baselines(self) -> list[Baseline]:
        if self._settings.write_baseline is not None:
            path = os.fspath(self._settings.write_baseline)
            return [Baseline(path, is_new=not holds_a_baseline("--write-baseline", path))]
        paths = list(filter(None, dict.fromkeys(self._baseline_path.values())))
        if self._settings.prune_baseline and self._jobs and not paths:
            raise UsageError("--prune-baseline needs a baseline: name it with --baseline, or in the settings")
        return list(map(Baseline, paths))

    def choice(self, path: str) -> RuleChoice:
        return self._configs.of(path).choice(path).under(self._flags)

    def shown(
        self, results: Mapping[Job, FileResult], across: Mapping[str, Sequence[Defect]], *, is_whole: bool = False
    ) -> Defects:
        """What is to be reported, before folding. `is_whole` says that the run has left no file out."""
        found: Defects = {
            job: [*result.defects, *(across.get(job.path, ()) if result.facts else ())]
            for job, result in results.items()
        }
        files = {job: ExaminedFile(job.path, result) for job, result in results.items()}
        is_whole = is_whole and all(result.kind != "broken" for result in results.values())
        unwaived = dict(found)
        for job, file in files.items():
            if path := self._known_bugs_path.get(job):
                unwaived[job] = self._known_bugs[path].waive(file, found[job])

        def could_find(job: Job, record: Record, name: str) -> bool:
            return self._could_find(job, results[job], record, name, is_whole=is_whole)

        for baseline in self._baselines:
            covered = {job: file for job, file in files.items() if self._baseline_path[job] == baseline.path}
            baseline.waive(covered, unwaived, could_find)
            if self._settings.write_baseline is not None or self._settings.prune_baseline:
                self._write(baseline, unwaived)
        for job, result in results.items():
            if unwaived[job] is not found[job]:
                before, after = (finding_count(self._shown(job, result, each[job])) for each in (found, unwaived))
                self.waived += max(before - after, 0)
        return {job: self._shown(job, result, unwaived[job], found[job]) for job, result in results.items()}

    def _could_find(self, job: Job, result: FileResult, record: Record, name: str, *, is_whole: bool) -> bool:
        """Whether this run would have come upon a finding that a baseline lists, if the file still had it."""
        settings, id = self._settings, name.partition(" ")[0]
        if result.kind == "config":  # for which a record lists the GPUs of the runs that wrote it
            if gpu := re.search(r" (gfx\S+)$", name):
                return gpu[1] in job.gpus
            return id != "config-unserved-size" or bool(job.gpus and set(record.purpose.split()).issubset(job.gpus))
        if id in ("joined-duplicate-size", "duplicate-uid", "no-fallback"):
            tree = tree_of(job.path) or os.path.abspath(job.path)
            return bool(is_whole and job.folder and is_within(tree, os.path.abspath(job.folder)))
        if id in _OF_THE_DERIVATION:
            return not result.unconfirmed and not (job.engine == "builtin" and "checkout-" in name)
        return {
            "engine-disagreement": settings.engine == "both",
            "generation-failed": settings.generate,
            "folder-architecture": name != id or (settings.require_overlay and is_whole),
        }.get(id, job.kernels is not None or not id.startswith("custom-kernel"))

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

    def _write(self, baseline: Baseline, defects: Defects) -> None:
        """Takes out of `defects` what it newly accepts."""
        is_pruning = self._settings.write_baseline is None
        accepted: Defects = {}
        written = 0
        for job, account in baseline.accounts.items():
            result, choice = account.file.result, self.choice(job.path)
            wanted = () if is_pruning else self._wanted(choice, result, defects[job])
            accepted[job] = [d for d in wanted if choice.graded(d).severity != NOTE and d.rule != INTERNAL_ERROR]
            written += finding_count(self._shown(job, result, [*account.waived, *accepted[job]]))
            if recorded := set(map(id, accepted[job])):
                defects[job] = [defect for defect in wanted if id(defect) not in recorded]
        dropped, kept = baseline.write(accepted, self._folders)
        stale, findings = counted(dropped, "stale finding"), counted(written, "finding")
        done = f"dropped {stale} from" if is_pruning else f"wrote {findings} to"
        others = f", and kept the entries of {counted(kept, 'unchecked file')}" if kept else ""
        self.notices.append(f"{done} {baseline.path}{others}")
        if deleted := baseline.deleted(self._folders):
            self.notices.append(f"dropped the entries of files that were not found: {listed(deleted, 3)}")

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
        files = [job.path for job in self._jobs]
        found = {path: each.stale(self._folders, files) for path, each in self._known_bugs.items()}
        for path, defects in (found | {each.path: each.stale(self._folders) for each in self._baselines}).items():
            choice, stale = self.choice(path), [signed(STALE_WAIVER, defect) for defect in defects]
            if self._settings.strict_known_bugs:
                stale = [defect._replace(severity=ERROR) for defect in stale]
            else:
                stale = list(map(choice.graded, stale)) if choice.wants(STALE_WAIVER) else []
            if stale:
                yield FileReport(path, FileResult("other"), stale)


class KnownBugWaivers(KnownBugs):
    """What the entries of upstream's `known_bugs.yaml` waive."""

    def __init__(self, path: str) -> None:
        super().__init__(path)
        self._stale: list[Defect] = []

    def waive(self, file: ExaminedFile, defects: Sequence[Defect]) -> Sequence[Defect]:
        name = self.name_of(file.path)
        if name is None or (logic := parsed(file)) is None:
            return defects
        failing = {at for defect in file.result.defects if defect.rule in WAIVED_RULES for at in defect.solutions}
        waived: set[int] = set()
        for skip in self.skips[name]:
            waived |= (named := skip.among(logic.solutions))
            if named.isdisjoint(failing):
                verdict = "is stale: the solution passes" if named else "matches no solution"
                message = f"the waiver for {shown(skip.wanted)} in {name} {verdict}"
                self._stale.append(self.defect(message, "remove the entry", skip.path, skip.wanted))
        holders = (waived.intersection(defect.solutions) if defect.rule in WAIVED_RULES else () for defect in defects)
        return split(defects, holders)[1]

    def stale(self, folders: Collection[str], files: Iterable[str]) -> Iterator[Defect]:
        """A file that exists but was not checked is no fault of its entry."""
        yield from self._stale
        starts = {above for each in (*folders, self.path) for above in Path(os.path.abspath(each), "_").parents}
        names = set(self.skips).difference(map(self.name_of, files)) if folders else ()
        places = {name: {os.path.normpath(start / name) for start in starts} for name in self.skips if name in names}
        gone = gone_among(path for paths in places.values() for path in paths)
        for name in (name for name, paths in places.items() if paths <= gone):
            yield self.defect(f"the waiver for {name} matches no file", "remove the entry", name)


def finding_count(defects: Sequence[Defect]) -> int:
    return sum(defect.finding_count for defect in folded(defects))


def folded(defects: Sequence[Defect]) -> Sequence[Defect]:
    """Rows that one mistake spoils become one finding. This comes after waivers, which go row by row."""
    if all(defect.fold is None for defect in defects):
        return defects
    groups: dict[object, list[Defect]] = {}
    for at, defect in enumerate(defects):
        groups.setdefault(at if defect.fold is None else (defect.rule, defect.severity, defect.fold), []).append(defect)
    return [_as_one(group) if row_count(group) > 1 else group[0] for group in groups.values()]


def with_repeats_folded(defects: Sequence[Defect]) -> list[Defect]:
    """A tuning run writes the same mistake into every solution that it adds. Rejects stay apart: each is a kernel."""
    return [_for_all(each) if each.finding_count > MOST_UNFOLDED and not each.reject else each for each in defects]


def _for_all(defect: Defect) -> Defect:
    others = defect.solutions[1:]
    spots = [defect.at.for_solution(at)._replace(label="likewise") for at in others[:MOST_FOLDED_LINES]]
    message = f"{defect.message} (and likewise in {len(others):,} more solutions)"
    return defect._replace(message=message, once=True, related=(*defect.related, *spots))


def _as_one(group: list[Defect]) -> Defect:
    first, *others = islice(each_row(group), MOST_FOLDED_LINES + 1)
    spots = [
        other.at.for_solution(other.solutions[0] if other.solutions else None)._replace(label="likewise")
        for other in others
    ]
    return first._replace(
        message=f"{first.message} (and {row_count(group) - 1:,} more like it)", related=(*first.related, *spots)
    )
