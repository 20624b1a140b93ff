"""Writes a baseline again, and keeps all of it that the run did not look at."""

import os
from collections.abc import Collection, Iterator, Mapping, Sequence

from ....files import is_stream
from ....findings import Defect, UsageError
from ....logic.place import surroundings_of
from ....workspace.job import Job
from ....workspace.outputs import CONFIG, LOGIC, guard_output, kind_of, refusal
from ....workspace.patterns import portable_path
from .baseline import Account, Baseline
from .baseline_file import Entry, write_entries
from .ledger import findings_of, record_of, rule_of, still_there

FLAG = "--write-baseline"


def baseline_to_replace(path: str, inputs: Sequence[str]) -> Baseline | None:
    """None if nothing is there yet. Raises UsageError if something else is."""
    if is_stream(path) or not os.path.exists(path):
        return None
    if (kind := kind_of(path)) in (LOGIC, CONFIG):  # these may be too large to parse as plain YAML
        raise refusal(FLAG, path, str(kind))
    try:
        return Baseline(path)
    except UsageError as error:
        if os.path.getsize(path):
            raise refusal(FLAG, path, f"not a baseline that can be read ({error})") from None
    guard_output(FLAG, path, inputs)
    return None


class BaselineWriter:
    def __init__(self, path: str, old: Baseline | None, accounts: Mapping[Job, Account]) -> None:
        self.path = path
        self._home = os.path.dirname(os.path.abspath(path))
        self._accounts = accounts
        self._top = _top(list(accounts), self._home)
        self._old = old
        self.deleted = list(self._deleted())
        replaced = {account.name for account in accounts.values()}.union(self.deleted)
        self.dropped = sum(old.entries[name].size for name in self.deleted) if old else 0
        self._entries = {name: entry for name, entry in old.entries.items() if name not in replaced} if old else {}
        self.kept = len(self._entries)  # files that were not checked

    def add(self, job: Job, accepted: Sequence[Defect], unjudged: Collection[str]) -> None:
        """Record what the old entry has waived and what is newly `accepted`."""
        account = self._accounts[job]
        name = portable_path(job.path, self._top) if account.moved or not account.name else account.name
        self.dropped += sum(account.stale(unjudged).values())
        self._entries[name] = _entry(account, accepted, unjudged)

    def write(self) -> None:
        write_entries(self.path, self._entries)

    def _deleted(self) -> Iterator[str]:
        """The names of the files that would have been checked if they were still there."""
        folders = {os.path.abspath(job.folder) for job in self._accounts if job.folder}
        starts = {
            os.path.abspath(job.path)[: -len(account.name)]
            for job, account in self._accounts.items()
            if account.name and not account.moved
        }
        inside = tuple(os.path.join(folder, "") for folder in folders)
        for name in self._old.missing(folders) if self._old else ():
            if any(os.path.normpath(os.path.join(start, name)).startswith(inside) for start in starts or [self._home]):
                yield name


def _entry(account: Account, accepted: Sequence[Defect], unjudged: Collection[str]) -> Entry:
    file, old = account.file, account.entry
    is_current = old.record.digest == file.digest and not (account.moved or old.format_1)
    if is_current and not accepted and not account.stale(unjudged):
        return old
    findings = findings_of([*account.waived, *accepted], file)
    is_broken = not file.is_judged  # what it has once it can be read again is still accepted
    format_1 = [
        {"findings": [finding], **({"solutions": holder} if holder else {})}
        for finding, holders in account.format_1.unused()
        if is_broken or finding.split(" ")[0] in unjudged
        for holder in holders
    ]
    if is_broken and old.record.marks:
        return Entry(old.record._replace(findings={**old.record.findings, **findings}), format_1)
    for finding, positions in account.ledger.unused().items():
        if rule_of(finding) in unjudged:
            findings[finding] += still_there(positions)
    return Entry(record_of(file, findings), format_1)


def _top(jobs: Sequence[Job], home: str) -> str:
    """Where names start: at the baseline's folder if all files are below it, else at the top of their trees."""
    if not any(portable_path(job.path, home).startswith("../") for job in jobs):
        return home
    families = [os.path.dirname(family) for job in jobs if (family := surroundings_of(job.path).family)]
    return os.path.commonpath([*families, *(os.path.abspath(job.folder or os.path.dirname(job.path)) for job in jobs)])
