"""Upstream's `known_bugs.yaml`, in both of its forms."""

import os
import posixpath
from collections import defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

from .user_files import UserFile

_IN_A_PACKAGE = ("TensileLogic/known_bugs.yaml", "tensilelite_logic/known_bugs.yaml", "logic/known_bugs.yaml")


class Skip(NamedTuple):
    position: int  # in the list
    path: str  # as it is written
    is_by_name: bool
    wanted: str  # the name or the index

    def among(self, solutions: Sequence[dict[Any, Any]]) -> set[int]:
        key = "SolutionNameMin" if self.is_by_name else "SolutionIndex"
        return {at for at, solution in enumerate(solutions) if str(solution.get(key, at)) == self.wanted}


class KnownBugs(UserFile):
    def __init__(self, path: str) -> None:
        super().__init__(path, "known_bugs.schema")
        self.skips: dict[str, list[Skip]] = defaultdict(list)
        for at, entry in enumerate(self.content.get("skips") or ()):
            is_by_name = "solution_name" in entry
            wanted = str(entry["solution_name" if is_by_name else "solution_index"]).strip()
            self.skips[posixpath.normpath(entry["path"].replace("\\", "/"))].append(
                Skip(at, entry["path"], is_by_name, wanted)
            )

    def name_of(self, path: str) -> str | None:
        """Names start at the folder that the gate is given, so they are matched against the end of a file's path."""
        parts = os.path.abspath(path).split(os.sep)
        return next((name for at in range(len(parts)) if (name := "/".join(parts[at:])) in self.skips), None)


def bundled_known_bugs(package: str | None) -> str | None:
    candidates = (os.path.normpath(os.path.join(package, name)) for name in _IN_A_PACKAGE if package)
    return next(filter(os.path.isfile, candidates), None)
