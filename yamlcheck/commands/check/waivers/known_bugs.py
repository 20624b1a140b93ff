"""Upstream's `known_bugs.yaml`, in both of its forms."""

import os
import posixpath
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from ....findings import Defect, shown
from ....logic.document import parse_logic
from ....results import FileResult
from ....workspace.user_files import UserFile
from ....yaml.errors import ReadError
from ....yaml.text import read_source
from .waiver_file import WaiverFile, split

# What the gate tests for each solution, and so what an entry waives there.
WAIVED_RULES = (
    "matrix-instruction",
    "missing-gate-key",
    "solution-isa",
    "stored-invalid",
    "workgroup-size",
    "xcc-mapping",
)
_IN_A_PACKAGE = ("TensileLogic/known_bugs.yaml", "tensilelite_logic/known_bugs.yaml", "logic/known_bugs.yaml")


def bundled_known_bugs(package: str | None) -> str | None:
    candidates = (os.path.normpath(os.path.join(package, name)) for name in _IN_A_PACKAGE if package)
    return next(filter(os.path.isfile, candidates), None)


class KnownBugs(WaiverFile):
    def __init__(self, path: str) -> None:
        file = UserFile(path, "known_bugs.schema")
        self._entries = defaultdict(list)
        for entry in file.content.get("skips") or ():
            self._entries[posixpath.normpath(entry["path"].replace("\\", "/"))].append(entry)
        super().__init__(file, self._entries, "remove the entry")

    def waive(self, path: str, result: FileResult, defects: Sequence[Defect]) -> Sequence[Defect]:
        name = self.name_of(path)
        if name is None or result.kind != "logic":
            return defects
        failing = {at for defect in result.defects if defect.rule in WAIVED_RULES for at in defect.solutions}
        solutions = _solutions(path)
        waived: set[int] = set()
        for entry in self._entries[name]:
            field, key = (
                ("solution_name", "SolutionNameMin")
                if "solution_name" in entry
                else ("solution_index", "SolutionIndex")
            )
            wanted = str(entry[field]).strip()
            named = {at for at, solution in enumerate(solutions) if str(solution.get(key, at)) == wanted}
            waived |= named
            if named.isdisjoint(failing):
                verdict = "is stale: the solution passes" if named else "matches no solution"
                self.report(f"the waiver for {shown(wanted)} in {name} {verdict}", entry["path"], wanted)
        holders = (waived.intersection(defect.solutions) if defect.rule in WAIVED_RULES else () for defect in defects)
        return split(defects, holders)[1]


def _solutions(path: str) -> list[dict[Any, Any]]:
    try:
        logic = parse_logic(read_source(path), path)
    except ReadError:
        return []
    return logic.solutions if logic else []
