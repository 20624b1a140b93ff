"""Files as they were at a git revision, read without touching the work tree."""

import os
from collections.abc import Iterable
from typing import NamedTuple

from ..analysis.renames import renames
from ..findings import UsageError
from ..git import GitError, run_git
from ..logic.discovery import SUFFIXES
from ..yaml.text import read_source
from .git_changes import bases_of, changed_files


class Earlier(NamedTuple):
    """A file at a commit. It can be sent to a worker and read there."""

    top: str
    commit: str
    name: str  # from the top of the repository
    blob: str

    @property
    def path(self) -> str:
        """Where it stood in the work tree."""
        return os.path.join(self.top, *self.name.split("/"))

    def read(self) -> bytes:
        """Raises UsageError."""
        try:
            return run_git(self.top, "cat-file", "blob", self.blob)
        except GitError:
            raise UsageError(_lacking(self)) from None


class History:
    """How the repositories around some folders differ from where HEAD left `reference`. All paths are real paths."""

    def __init__(self, folders: Iterable[str], reference: str, flag: str) -> None:
        """Raises UsageError, which names `flag`."""
        self.tracked: dict[str, Earlier] = {}
        try:
            self.bases = bases_of(folders, reference)
            self.tracked = {file.path: file for top, base in self.bases.items() if base for file in _listing(top, base)}
            self.changed = changed_files(self.bases)  # edited, new and deleted files of any kind
        except GitError as error:
            # git names a file that it cannot read by its hash alone.
            cause = next((_lacking(file) for file in self.tracked.values() if file.blob in str(error)), error)
            raise UsageError(f"{flag}: {cause}") from None
        yaml = {path for path in self.changed if path.lower().endswith(SUFFIXES)}
        gone = {path for path in yaml if path in self.tracked and not os.path.lexists(path)}
        self._renames = renames(gone, lambda path: self.tracked[path].read(), yaml - self.tracked.keys(), read_source)
        self.deleted = [self.tracked[path] for path in sorted(gone.difference(self._renames.values()))]

    def earlier(self, path: str) -> Earlier | None:
        """What a file was, changed or not, under whichever name. None for a new file."""
        real = os.path.realpath(path)
        return self.tracked.get(self._renames.get(real, real))


def _lacking(file: Earlier) -> str:
    help = "if this is a partial clone, clone it again without --filter"
    return f"git does not have the content of {file.name} at {file.commit[:10]}; {help}"


def _listing(top: str, commit: str) -> Iterable[Earlier]:
    for row in run_git(top, "ls-tree", "-r", "-z", "--full-tree", commit).split(b"\0")[:-1]:
        fields, _, name = row.partition(b"\t")
        if fields.startswith(b"100"):  # neither a link nor a submodule
            yield Earlier(top, commit, os.fsdecode(name), fields.split()[2].decode())
