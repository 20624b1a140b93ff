"""What the two kinds of waiver file have in common."""

import os
from collections.abc import Collection, Iterable, Iterator, Sequence

from ....analysis.consequences import only
from ....findings import WARNING, Defect, Spot
from ....workspace.user_files import UserFile
from ....yaml.errors import spot_at

STALE_WAIVER = "stale-waiver"


class WaiverFile:
    """Entries name files by a relative path. It is matched against the end of a file's own, wherever the run starts."""

    def __init__(self, file: UserFile, names: Iterable[str], help: str) -> None:
        self.file = file
        self._help = help
        self.stale: list[Defect] = []
        self._unseen = dict.fromkeys(names)
        self._names = frozenset(self._unseen)

    def name_of(self, path: str) -> str | None:
        path = os.path.abspath(path)
        parts = path.split(os.sep)
        ends = ("/".join(parts[at:]) for at in range(len(parts)))
        name = next((name for name in ends if name in self._names and self.is_for(name, path)), None)
        self.seen(name or "")
        return name

    def is_for(self, name: str, path: str) -> bool:
        """Whether an entry applies to a file whose path ends in its name."""
        return True

    def seen(self, name: str) -> None:
        self._unseen.pop(name, None)

    def report(self, message: str, *landmarks: str) -> None:
        """`landmarks` are texts that lead, one after another, to the entry's line."""
        offset = 0
        for landmark in landmarks:
            offset = max(self.file.text.find(landmark, offset), offset)
        at = Spot(line=spot_at(self.file.text, offset).line)
        self.stale.append(Defect(message, at, self._help, rule=STALE_WAIVER, severity=WARNING))

    def missing(self, folders: Iterable[str]) -> list[str]:
        """The names of no file. One that exists but was not part of this run is no fault of its entry."""
        bases = {base for folder in (*folders, os.path.dirname(self.file.path)) for base in _ancestors(folder)}
        return [name for name in self._unseen if not any(os.path.exists(os.path.join(base, name)) for base in bases)]

    def report_missing_files(self, folders: Sequence[str]) -> None:
        for name in self.missing(folders):
            self.report(f"the waiver for {name} matches no file", name)


def _ancestors(folder: str) -> Iterator[str]:
    folder = os.path.abspath(folder)
    yield folder
    while (parent := os.path.dirname(folder)) != folder:
        yield (folder := parent)


def split(defects: Sequence[Defect], waived: Iterable[Collection[int]]) -> tuple[list[Defect], list[Defect]]:
    """What is waived and what is left, given each defect's waived solutions. Any holder waives one that has none."""
    gone, left = [], []
    for defect, holders in zip(defects, waived, strict=True):
        rest = set(defect.solutions).difference(holders) if holders else ()
        if rest:
            gone.append(only(defect, holders)._replace(once=False))
            left.append(only(defect, rest))
        else:
            (gone if holders else left).append(defect)
    return gone, left
