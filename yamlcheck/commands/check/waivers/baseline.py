"""Baselines: the findings that a team has accepted, known by what they are and not by their lines."""

import json
import os
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from functools import partial
from itertools import groupby
from pathlib import Path
from typing import Any

from ....analysis.identity import Marks
from ....analysis.renames import Traits, paired
from ....files import read_or_empty, writing_output
from ....findings import ERROR, WARNING, WHOLE_FILE, Defect, counted
from ....logic.discovery import placed_identity
from ....logic.packed_rows import each_row
from ....rules import RULES
from ....workspace.git_changes import gone_among, is_within, tracked_around
from ....workspace.patterns import portable_path
from ....workspace.settings import Job
from ....workspace.user_files import UserFile
from ....workspace.workspace import digest_of
from .ledger import GONE, LOOSE, ExaminedFile, Findings, Record, findings_of, ledger_of, loosely

_PRUNE = "--prune-baseline drops what is stale, and nothing else"
_ANYWHERE = "**/"  # starts the name of an entry of format 1 or 2 whose file is not known yet
VERSION = 3


class Account:
    """One checked file, and what a baseline accepts in it. `could_find` is asked about a finding's name."""

    def __init__(
        self, record: Record, file: ExaminedFile, could_find: Callable[[Record, str], bool], *, moved: bool
    ) -> None:
        self.record = record
        self.file = file
        self.ledger = ledger_of(record, file, moved=moved)
        self.waived: list[Defect] = []
        self._could_find = partial(could_find, record)
        self._is_current = record.digest == file.digest and not moved

    def stale(self) -> Findings:
        unused = self.ledger.unused().items() if self.file.is_judged else ()
        return {finding: holders for finding, holders in unused if self._could_find(finding.partition(" ")[2])}

    def renewed(self, accepted: Sequence[Defect], gpus: Collection[str]) -> Record:
        """What the record has waived, what is newly `accepted`, and what the run could not have found."""
        old, file, stale = self.record, self.file, self.stale()
        if self._is_current and not (accepted or stale or any(name.startswith(LOOSE) for name in old.findings)):
            return old
        findings = findings_of([*self.waived, *accepted], file)
        if not file.is_judged:  # what it has once it can be read again is still accepted
            kept = {name: each for name, each in old.findings.items() if not _is_of_reading(name)}
            return old._replace(findings={**kept, **findings}) if kept else Record(file.digest, (), findings)
        for finding, holders in self.ledger.unused().items():
            findings[finding] += [holder for holder in holders if holder != GONE and finding not in stale]
        purpose = " ".join(sorted({*old.purpose.split(), *gpus})) if file.result.kind == "config" else file.purpose
        return Record(file.digest, file.marks, findings, purpose) if any(findings.values()) else Record()


class Baseline:
    """An entry names its file by the path from the baseline's folder. Raises UsageError."""

    def __init__(self, path: str, *, is_new: bool = False) -> None:
        self.path = path
        self.accounts: dict[Job, Account] = {}
        self._home = os.path.dirname(os.path.abspath(path))
        self._file = None if is_new else UserFile(path, "baseline.schema")
        content: dict[str, Any] = self._file.content if self._file else {"version": VERSION, "files": {}}
        self._records = {name: read_record(stored, content["version"]) for name, stored in content["files"].items()}
        self._has_one_root = content["version"] == VERSION
        self._names: dict[Job, str] = {}
        self._paths: dict[str, str] = {}  # of the entries whose files are known
        self._gone: set[str] = set()

    def waive(
        self,
        files: Mapping[Job, ExaminedFile],
        defects: dict[Job, Sequence[Defect]],
        could_find: Callable[[Job, Record, str], bool],
    ) -> None:
        """Takes out of `defects` what is accepted."""
        self._locate(files)
        by_identity = {placed_identity(path): name for name, path in self._paths.items()}
        for job in files:
            if name := by_identity.pop(placed_identity(job.path), None):
                self._names[job] = name
        strangers = {job.path: job for job in files if job not in self._names and defects[job]}
        gone = gone_among(self._paths.values())
        self._gone = {name for name in self._records if name not in self._paths or self._paths[name] in gone}
        moves = paired(
            {name: self._records[name].digest or name for name in sorted(self._gone)},
            lambda name: _traits(self._records[name]),
            {path: files[job].digest for path, job in strangers.items()},
            lambda path: _traits(files[strangers[path]]),
        )
        self._names |= {strangers[path]: name for path, name in moves.items()}
        self._gone -= set(moves.values())
        for job, file in files.items():
            record = self._records[self._names[job]] if job in self._names else Record()
            self.accounts[job] = Account(record, file, partial(could_find, job), moved=job.path in moves)
        ledgers = {job.path: account.ledger for job, account in self.accounts.items()}
        for job, account in self.accounts.items():
            account.waived, defects[job] = account.ledger.split(list(each_row(defects[job])), ledgers)

    def _locate(self, files: Collection[Job]) -> None:
        """In formats 1 and 2, a name starts at the baseline's folder, or else at the top of the trees of some run."""
        homes = [os.path.normpath(self._home), os.path.realpath(self._home)]
        for name in self._records:
            if not name.startswith(_ANYWHERE):
                starts = homes if self._has_one_root else [*homes, *map(str, Path(self._home).parents)]
                paths = [os.path.normpath(os.path.join(start, name)) for start in starts]
                if path := next(filter(os.path.lexists, paths), paths[0] if self._has_one_root else None):
                    self._paths[name] = path
        if not (names := [name for name in self._records if name not in self._paths]):
            return
        by_base_name = defaultdict(list)
        for path in dict.fromkeys(
            [*(os.path.abspath(job.path) for job in files), *tracked_around([f"{self._home}/_"])]
        ):
            by_base_name[os.path.basename(path)].append(path)
        taken = set(self._paths.values())
        for name in sorted(names, key=len, reverse=True):
            end = os.sep + os.path.normpath(name.removeprefix(_ANYWHERE))
            paths = [path for path in by_base_name[os.path.basename(name)] if path.endswith(end) and path not in taken]
            if paths[1:]:
                paths.sort(key=lambda path: not digest_of(read_or_empty(path)).startswith(self._records[name].digest))
            if paths or os.path.exists(os.path.join(self._home, name.partition("/")[0])):
                self._paths[name] = paths[0] if paths else self._home + end
                taken.add(self._paths[name])

    def deleted(self, folders: Collection[str]) -> list[str]:
        """The names of the files that would have been checked if they were still there."""
        starts = {spelt(folder) for folder in folders for spelt in (os.path.abspath, os.path.realpath)}
        return sorted(name for name in self._gone if any(is_within(self._paths.get(name, ""), at) for at in starts))

    def stale(self, folders: Collection[str]) -> Iterator[Defect]:
        if self._file is None:
            return
        for job, name in self._names.items():
            if stale := self.accounts[job].stale():
                example = next(iter(stale)).removeprefix(f"{LOOSE} ")
                listed = counted(sum(map(len, stale.values())), "finding")
                message = f"the baseline lists {listed} that {name} no longer has, such as `{example}`"
                yield self._file.defect(message, _PRUNE, name, example)
        for name in self.deleted(folders):
            yield self._file.defect(f"the waiver for {name} matches no file", _PRUNE, name)

    def write(self, accepted: Mapping[Job, Sequence[Defect]], folders: Collection[str]) -> tuple[int, int]:
        """Keeps all that the run did not look at. Returns how many findings it dropped and how many files it kept."""
        deleted = self.deleted(folders)
        dropped = [self._records[name].findings for name in deleted] + [each.stale() for each in self.accounts.values()]
        unchecked = self._records.keys() - {*self._names.values(), *deleted}
        records = {self._name_of_entry(name): self._records[name] for name in unchecked}
        for job, account in self.accounts.items():
            records[self._name(job.path, job.folder)] = account.renewed(accepted[job], job.gpus)
        write_records(self.path, records)
        self._file = None  # nothing in it is stale now
        return sum(len(holders) for findings in dropped for holders in findings.values()), len(unchecked)

    def _name_of_entry(self, name: str) -> str:
        if name not in self._paths:
            return _ANYWHERE + name.removeprefix(_ANYWHERE)
        return name if self._has_one_root and not name.startswith(_ANYWHERE) else self._name(self._paths[name], None)

    def _name(self, path: str, folder: str | None) -> str:
        """The path and the baseline may be named through different links."""
        if is_within(os.path.abspath(path), self._home):
            return portable_path(path, self._home)
        folder = folder or os.path.dirname(path) or os.curdir
        real = os.path.join(os.path.realpath(folder), os.path.relpath(path, folder))
        return portable_path(real, os.path.realpath(self._home))


def _is_of_reading(finding: str) -> bool:
    rule = RULES.get(finding.split(" ")[1])
    return rule is not None and rule.stage == "run"


def _traits(file: Record | ExaminedFile) -> Traits:
    names, kernels = (frozenset(marks[at] for marks in file.marks) - {""} for at in (0, 2))
    return Traits(file.purpose, (names, kernels))


def read_record(stored: Any, version: int) -> Record:
    """Of any format."""
    stored = stored if isinstance(stored, Mapping) else {"format-1": stored}
    marks = [Marks(*text.split(".")) for text in stored.get("solutions", "").split()]
    findings: Findings = defaultdict(list)
    for group in stored.get("accepted", ()):
        holders = [*_positions(group.get("in", ""), len(marks)), *group.get("of", "").split()]
        for finding in group["findings"]:
            if version < VERSION and _may_be_graver_now(finding, stored.get("for", "")):
                finding = finding.replace("warning", "error", 1)
            findings[finding] += holders if group.keys() & {"in", "of"} else [WHOLE_FILE]
    for group in stored.get("format-1", ()):
        for finding in group["findings"]:
            findings[loosely(finding)] += group.get("solutions", "").split() or [WHOLE_FILE]
    return Record(stored.get("digest", ""), marks, findings, stored.get("for", ""))


def _may_be_graver_now(finding: str, purpose: str) -> bool:
    """Many warnings of format 2's time are errors now. Only for a repeated size can an edit of the file do that."""
    severity, id, *_ = f"{finding} ".split(" ")
    is_exact_size = id == "duplicate-size" and not purpose.endswith("Range")
    return severity == WARNING and id in RULES and RULES[id].severity == ERROR and not is_exact_size


def write_records(path: str, records: Mapping[str, Record]) -> None:
    files = {name: _stored(record) for name, record in sorted(records.items()) if any(record.findings.values())}
    with writing_output(path) as file:
        file.write(json.dumps({"version": VERSION, "files": files}, indent=1).encode() + b"\n")


def _stored(record: Record) -> dict[str, Any]:
    """Findings that the same solutions share are written once, which keeps a million to a few megabytes."""
    groups: dict[tuple[str, str], list[str]] = defaultdict(list)
    for finding, holders in sorted(record.findings.items()):
        left = Counter(holders)
        groups["", ""] += [finding] * left.pop(WHOLE_FILE, 0)
        for times in range(max(left.values(), default=0)):
            own = [holder for holder, count in left.items() if count > times]
            positions = sorted(at for at in own if isinstance(at, int))
            groups[("in", _ranges(positions)) if positions else ("of", " ".join(map(str, own)))].append(finding)
    accepted = [
        {"findings": names, **({key: at} if key else {})} for (key, at), names in sorted(groups.items()) if names
    ]
    solutions = " ".join(map(".".join, record.marks))
    return {"accepted": accepted, "for": record.purpose, "digest": record.digest, "solutions": solutions}


def _ranges(positions: Sequence[int]) -> str:
    """`0-2 7`."""
    runs = ([at for _, at in run] for _, run in groupby(enumerate(positions), lambda pair: pair[1] - pair[0]))
    return " ".join(f"{run[0]}-{run[-1]}" if run[1:] else str(run[0]) for run in runs)


def _positions(ranges: str, count: int) -> Iterator[int]:
    for run in ranges.split():
        first, _, last = run.partition("-")
        yield from range(int(first), min(int(last or first) + 1, count))
