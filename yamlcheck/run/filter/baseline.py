"""Baselines: the findings that a team has accepted, known by what they are and not by their lines."""

import json
import os
from collections import Counter, defaultdict
from collections.abc import Collection, Sequence

from ...files import writing_output
from ...findings import NOTE, Defect, counted
from ...logic.place import surroundings_of
from ...results import INTERNAL_ERROR, FileResult
from ..config.user_files import UserFile
from ..job import Job
from ..select.patterns import portable_path
from .waivers import WaiverFile, without

VERSION = 1
_WHOLE_FILE = ""


def what_it_is(defect: Defect) -> str:
    return " ".join(filter(None, (defect.rule, defect.key, defect.subject)))


def _holders(result: FileResult, defect: Defect) -> list[str]:
    if defect.once or not defect.solutions:
        return [_WHOLE_FILE]
    return list(map(result.identity, defect.solutions))


class Baseline(WaiverFile):
    def __init__(self, path: str) -> None:
        file = UserFile(path, "baseline.schema")
        super().__init__(file, file.content["files"])

    def waive(
        self, path: str, result: FileResult, defects: Sequence[Defect], unjudged: Collection[str]
    ) -> Sequence[Defect]:
        """Entries for the `unjudged` rules, which this run did not apply in full, are never stale."""
        name = self.name_of(path)
        if name is None:
            return defects
        accepted: dict[str, Counter[str]] = defaultdict(Counter)
        for group in self.file.content["files"][name]:
            for finding in group["findings"]:
                accepted[finding].update(group.get("solutions", "").split() or [_WHOLE_FILE])
        kept = [rest for defect in defects if (rest := _unaccepted(result, defect, accepted[what_it_is(defect)]))]
        gone = {finding: left.total() for finding, left in accepted.items() if finding.split(" ")[0] not in unjudged}
        if result.kind == "logic" and any(gone.values()):
            example = next(finding for finding, count in gone.items() if count)
            listed = counted(sum(gone.values()), "finding")
            self.report(f"the baseline lists {listed} that {name} no longer has, such as `{example}`", name, example)
        return kept


def _unaccepted(result: FileResult, defect: Defect, accepted: Counter[str]) -> Defect | None:
    if not accepted or defect.rule == INTERNAL_ERROR:
        return defect
    waived = set()
    for position, holder in zip(defect.solutions or (0,), _holders(result, defect), strict=False):
        if accepted[holder]:
            accepted[holder] -= 1
            if holder == _WHOLE_FILE:
                return None
            waived.add(position)
    return without(defect, waived) if waived else defect


def is_recorded(defect: Defect) -> bool:
    return defect.severity != NOTE and defect.rule != INTERNAL_ERROR


def write_baseline(path: str, files: Sequence[tuple[Job, FileResult, Sequence[Defect]]]) -> None:
    """Findings that the same solutions share are written once, which keeps a million to a few megabytes."""
    blocks = {}
    top = _top([job for job, _, _ in files], path)
    for job, result, defects in files:
        holders: dict[str, list[str]] = defaultdict(list)
        for defect in filter(is_recorded, defects):
            holders[what_it_is(defect)] += _holders(result, defect)
        groups: dict[str, list[str]] = defaultdict(list)
        for finding, ids in sorted(holders.items()):
            groups[""] += [finding] * ids.count(_WHOLE_FILE)
            groups[" ".join(sorted(filter(None, ids)))] += [finding] if any(ids) else []
        blocks[portable_path(job.path, top)] = [
            {"findings": findings, **({"solutions": ids} if ids else {})}
            for ids, findings in sorted(groups.items())
            if findings
        ]
    content = {"version": VERSION, "files": {name: blocks[name] for name in sorted(blocks) if blocks[name]}}
    with writing_output(path) as file:
        file.write(json.dumps(content, indent=1).encode() + b"\n")


def _top(jobs: Sequence[Job], baseline: str) -> str:
    """Where names start: at the baseline's folder if all files are below it, else at the top of their trees."""
    home = os.path.dirname(os.path.abspath(baseline))
    if not any(portable_path(job.path, home).startswith("../") for job in jobs):
        return home
    families = [os.path.dirname(family) for job in jobs if (family := surroundings_of(job.path).family)]
    return os.path.commonpath([*families, *(os.path.abspath(job.folder or os.path.dirname(job.path)) for job in jobs)])
