"""Baselines: the findings that a team has accepted, known by what they are and not by their lines."""

import os
from collections.abc import Collection, Iterator, Mapping, Sequence
from operator import attrgetter

from ....findings import Defect, counted
from ....results import FileResult
from ....workspace.job import Job
from ....workspace.user_files import UserFile
from .baseline_file import Entry, read_entry
from .examined import ExaminedFile
from .format_1 import Format1Ledger, holders_of
from .ledger import Ledger, ledger_of, rule_of
from .waiver_file import WaiverFile, split

PRUNE = "--prune-baseline drops what is stale, and nothing else"


class Account:
    """One checked file, and what a baseline accepts in it."""

    def __init__(self, name: str | None, entry: Entry, file: ExaminedFile, *, moved: bool = False) -> None:
        self.name = name
        self.entry = entry
        self.file = file
        self.moved = moved
        self.ledger = ledger_of(entry.record, file, moved=moved)
        self.format_1 = Format1Ledger(entry.format_1, file.result)
        self.waived: list[Defect] = []

    def waive(self, defects: Sequence[Defect], ledgers: Mapping[str, Ledger]) -> Sequence[Defect]:
        waived, left = split(defects, [self.ledger.waived(defect, ledgers) for defect in defects])
        if self.entry.format_1:
            more, left = split(left, self.format_1.waived(left))
            waived += more
        self.waived = waived
        return left

    def stale(self, unjudged: Collection[str]) -> dict[str, int]:
        """Entries for the `unjudged` rules, which this run did not apply in full, are never stale."""
        if not self.file.is_judged:
            return {}
        unused = [(rule_of(finding), finding, len(holders)) for finding, holders in self.ledger.unused().items()]
        unused += [(finding.split(" ")[0], finding, len(holders)) for finding, holders in self.format_1.unused()]
        return {finding: count for rule, finding, count in unused if rule not in unjudged}


class Baseline(WaiverFile):
    def __init__(self, path: str) -> None:
        file = UserFile(path, "baseline.schema")
        self.entries = {name: read_entry(stored) for name, stored in file.content["files"].items()}
        self.home = os.path.dirname(os.path.abspath(path))
        super().__init__(file, self.entries, PRUNE)

    def accounts(self, files: Mapping[Job, ExaminedFile]) -> dict[Job, Account]:
        names = {job: self.name_of(job.path) for job in files}
        strangers = {job: file for job, file in files.items() if names[job] is None and file.result.kind != "other"}
        folders = {job.folder or os.path.dirname(job.path) for job in strangers}
        moved = dict(self._renamed(strangers, self.missing(folders))) if strangers else {}
        for job, name in moved.items():
            names[job] = name
            self.seen(name)
        return {
            job: Account(name, self.entries[name] if name else Entry(), files[job], moved=job in moved)
            for job, name in names.items()
        }

    def is_for(self, name: str, path: str) -> bool:
        """`Equality/a.yaml` beside the baseline does not stand for every `Equality/a.yaml` further down."""
        own = os.path.normpath(os.path.join(self.home, name))
        is_other_file = path.startswith(os.path.join(self.home, "")) and path != own and os.path.exists(own)
        return not is_other_file or not self.entries[name].record.findings

    def _renamed(self, files: Mapping[Job, ExaminedFile], gone: Sequence[str]) -> Iterator[tuple[Job, str]]:
        """An entry whose file is gone passes to a file without one that has most of its solutions."""
        candidates = sorted(
            (-likeness, name, job.path, job)
            for job, file in files.items()
            for name in gone
            if (likeness := _likeness(name, self.entries[name], file)) >= 0.5
        )
        taken: set[object] = set()
        for _, name, _, job in candidates:
            if taken.isdisjoint((name, job)):
                taken.update((name, job))
                yield job, name

    def report_stale(self, account: Account, unjudged: Collection[str]) -> None:
        if stale := account.stale(unjudged):
            name, example = str(account.name), next(iter(stale))
            listed = counted(sum(stale.values()), "finding")
            self.report(f"the baseline lists {listed} that {name} no longer has, such as `{example}`", name, example)


def accounts_of(results: Mapping[Job, FileResult], baseline: Baseline | None) -> dict[Job, Account]:
    files = {job: ExaminedFile(job.path, result) for job, result in results.items()}
    return baseline.accounts(files) if baseline else {job: Account(None, Entry(), file) for job, file in files.items()}


def _likeness(name: str, entry: Entry, file: ExaminedFile) -> float:
    """The share of solutions in common. Among equals, the file whose path is more alike comes first."""
    result, record = file.result, entry.record
    share = 0.0
    if record.findings and record.digest == file.digest:
        share = 2.0
    elif record.findings and record.purpose == file.purpose:
        for mark in (attrgetter("name"), attrgetter("kernel")):
            then, now = (set(map(mark, side)) - {""} for side in (record.marks, file.marks))
            share = max(share, len(then & now) / max(len(then), len(now), 1))
    elif entry.format_1 and os.path.abspath(os.path.dirname(file.path)).endswith(os.path.dirname(name) or os.sep):
        listed = {identity for group in entry.format_1 for identity in holders_of(group)} - {""}
        share = float(bool(listed) and listed.issubset(map(result.identity, range(result.solutions))))
    return share + len(set(name.split("/")).intersection(os.path.abspath(file.path).split(os.sep))) / 1000
