"""The work tree as it was at a revision, in a scratch folder."""

import os
import shutil
import tempfile
import weakref
from collections.abc import Callable, Mapping
from pathlib import Path

Reader = Callable[[], bytes]


class OldTree:
    """Only the files that differ are written. All else beside them is a link, so a large tree costs little."""

    def __init__(self, differing: Mapping[str, Reader | None], tops: list[str]) -> None:
        """`differing` has real paths, and None for a file that did not exist. Nothing above `tops` is mirrored."""
        self._root = os.path.realpath(tempfile.mkdtemp(prefix="yamlcheck-"))
        self.remove = weakref.finalize(self, shutil.rmtree, self._root, ignore_errors=True)
        files = {Path(path): read for path, read in differing.items()}
        folders = {*map(Path, tops), *(folder for file in files for folder in file.parents)}
        for file, read in files.items():
            if read:
                os.makedirs(self.path(file.parent), exist_ok=True)
                Path(self.path(file)).write_bytes(read())
        for folder in folders:
            if folder.is_dir() and any(map(folder.is_relative_to, tops)):
                for entry in folder.iterdir():
                    # Bytecode of the new code must not stand in for the old.
                    if entry not in folders and entry not in files and entry.name != "__pycache__":
                        self._link(entry)

    def path(self, real: str | Path) -> str:
        """Where a real path of the work tree stands here."""
        return os.path.join(self._root, *Path(real).parts[1:])

    def _link(self, entry: Path) -> None:
        link = Path(self.path(entry))
        link.parent.mkdir(parents=True, exist_ok=True)
        if not link.exists():
            link.symlink_to(entry, target_is_directory=entry.is_dir())
