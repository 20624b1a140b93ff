"""What an entry of upstream's `known_bugs.yaml` waives."""

import os
from collections.abc import Collection, Iterable, Iterator, Sequence
from pathlib import Path

from ....findings import Defect, shown
from ....workspace.git_changes import gone_among
from ....workspace.known_bugs import KnownBugs
from .examined import ExaminedFile, parsed
from .ledger import split

# What the gate tests for each solution, and so what an entry waives there.
WAIVED_RULES = (
    "matrix-instruction",
    "missing-gate-key",
    "solution-isa",
    "stored-invalid",
    "workgroup-size",
    "xcc-mapping",
)


class KnownBugWaivers(KnownBugs):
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
