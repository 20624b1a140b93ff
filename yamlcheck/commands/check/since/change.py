"""What differs from a git revision, as far as it can concern the paths that were named."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cache

from ....findings import UsageError
from ....logic.discovery import SUFFIXES
from ....logic.place import surroundings_of
from ....upstream.finding import package_around, pinning_project_around
from ....workspace.history import History
from ....workspace.job import Job
from ....workspace.settings import Settings
from .changed import below, code_has_changed

FLAG = "--new-since"
# Where the hooks look for logic too. blas3 is rocBLAS, whose logic is classic Tensile's.
_LOGIC = re.compile(r"^(?!.*/blas3/Tensile/).*/(Tensile/Logic|library)/.*\.yaml$")


class Change:
    """`names` are the paths to check, and `trees` the folders that hold their neighbours. Raises UsageError."""

    def __init__(self, names: Sequence[str], reference: str, settings: Settings) -> None:
        if missing := next((name for name in names if not os.path.lexists(name)), None):
            raise UsageError(f"no such file or folder: {missing}")
        self.reference = reference
        self.settings = settings
        folders = (name if os.path.isdir(name) else os.path.dirname(name) for name in names)
        self.history = History(folders, reference, FLAG)
        self._real_folder = cache(os.path.realpath)
        self._packages: dict[str, str | None] = {}
        self._projects: dict[str, str | None] = {}
        self._has_other_code = cache(self._differs)
        # A hook names whatever was edited. A part of TensileLite stands for all the logic of its repository.
        self.names = [name for name in names if not self._is_code(name)]
        if len(self.names) < len(names):
            self.names += map(os.path.relpath, self._tracked_logic())
        self._named_files = {self.real(name) for name in self.names if not os.path.isdir(name)}
        self._named_folders = starts_of(filter(os.path.isdir, self.names))
        # git says nothing of a file that it ignores, but one that is named must not pass unchecked.
        self.history.changed |= self._named_files - self.history.tracked.keys()
        self.trees = self._trees_of(os.path.join(name, "_") if os.path.isdir(name) else name for name in self.names)

    def _is_code(self, name: str) -> bool:
        if not os.path.isfile(name) or name.lower().endswith(SUFFIXES):
            return False
        package = package_around(os.path.dirname(os.path.abspath(name)), self._packages)
        return bool(package and below(package, [self.real(name)]))

    def _tracked_logic(self) -> Iterator[str]:
        for path in self.history.tracked:
            if _LOGIC.search(path.replace(os.sep, "/")) and os.path.exists(path):
                package = package_around(os.path.dirname(path), self._packages)
                if package and not below(package, [path]):
                    yield path

    def _trees_of(self, files: Iterable[str]) -> list[str]:
        places = set(map(surroundings_of, files))
        trees = {os.path.dirname(family) for place, family in places if family and place.hardware_folders}
        return sorted(os.path.relpath(tree) for tree in trees if self.is_in_a_repository(tree))

    def real(self, path: str) -> str:
        """As os.path.realpath, which is too slow to ask several times about each file of a tree."""
        folder, name = os.path.split(path)
        return os.path.realpath(path) if os.path.islink(path) else os.path.join(self._real_folder(folder), name)

    def is_in_a_repository(self, path: str) -> bool:
        return os.path.join(self.real(path), "").startswith(tuple(os.path.join(top, "") for top in self.history.bases))

    def is_named(self, path: str) -> bool:
        real = self.real(path)
        spellings = (real, os.path.abspath(path))
        return real in self._named_files or any(each.startswith(self._named_folders) for each in spellings)

    def has_changed(self, path: str) -> bool:
        return self.real(path) in self.history.changed

    def changed_kernels(self, folder: str | None) -> list[str]:
        names = below(folder, self.history.changed) if folder else ()
        return [os.path.splitext(os.path.basename(name))[0] for name in names]

    def pinning_project(self, job: Job) -> str | None:
        return pinning_project_around(self._real_folder(os.path.dirname(job.path)), self._projects)

    def has_other_code(self, job: Job) -> bool:
        """Whether the TensileLite that judges a job may be another than before."""
        return self._has_other_code(job.package, self.pinning_project(job))

    def _differs(self, package: str | None, pinning_project: str | None) -> bool:
        changed = self.history.changed
        is_repinned = any(os.path.dirname(path) == pinning_project for path in changed)
        return is_repinned or bool(package and code_has_changed(package, changed, self.settings))


def starts_of(folders: Iterable[str]) -> tuple[str, ...]:
    """What the absolute paths in some folders start with."""
    return tuple(
        {os.path.join(spelt(folder), "") for folder in folders for spelt in (os.path.abspath, os.path.realpath)}
    )
