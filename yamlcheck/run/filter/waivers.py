"""What the two kinds of waiver file have in common."""

import os
from collections.abc import Iterable, Iterator, Sequence

from ...findings import WARNING, Defect, Spot
from ...logic.errors import spot_at
from ..config.user_files import UserFile

STALE_WAIVER = "stale-waiver"


class WaiverFile:
    """Entries name files by a relative path. It is matched against the end of a file's own, wherever the run starts."""

    def __init__(self, file: UserFile, names: Iterable[str]) -> None:
        self.file = file
        self.stale: list[Defect] = []
        self._unseen = dict.fromkeys(names)
        self._names = frozenset(self._unseen)

    def name_of(self, path: str) -> str | None:
        parts = os.path.abspath(path).split(os.sep)
        name = next((name for at in range(len(parts)) if (name := "/".join(parts[at:])) in self._names), None)
        self._unseen.pop(name or "", None)
        return name

    def report(self, message: str, *landmarks: str) -> None:
        """`landmarks` are texts that lead, one after another, to the entry's line."""
        offset = 0
        for landmark in landmarks:
            offset = max(self.file.text.find(landmark, offset), offset)
        at = Spot(line=spot_at(self.file.text, offset).line)
        self.stale.append(Defect(message, at, "remove the entry", rule=STALE_WAIVER, severity=WARNING))

    def report_missing_files(self, folders: Sequence[str]) -> None:
        """A file that exists but was not part of this run is no fault of its entry."""
        bases = {base for folder in (*folders, os.path.dirname(self.file.path)) for base in _ancestors(folder)}
        for name in self._unseen:
            if not any(os.path.exists(os.path.join(base, name)) for base in bases):
                self.report(f"the waiver for {name} matches no file", name)


def _ancestors(folder: str) -> Iterator[str]:
    folder = os.path.abspath(folder)
    yield folder
    while (parent := os.path.dirname(folder)) != folder:
        yield (folder := parent)


def without(defect: Defect, waived: set[int]) -> Defect | None:
    """The defect for its other solutions, if it has any."""
    left = tuple(position for position in defect.solutions if position not in waived)
    return defect._replace(solutions=left) if left else None
