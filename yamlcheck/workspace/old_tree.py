"""The file system as it would be without some changes, in a scratch folder."""

import contextlib
import os
import shutil
import tempfile
from collections.abc import Collection
from pathlib import Path

NEVER_IMPORTED = ("Tests", "CustomKernels")  # the large folders of a package


class OldTree:
    """It starts without the paths that differ. All beside them is a link to the present, so it costs little.

    Every path that its methods take is absolute, and has no link among its folders.
    """

    def __init__(self, differing: Collection[str]) -> None:
        self._scratch = tempfile.TemporaryDirectory(prefix="yamlcheck-", ignore_cleanup_errors=True)
        self.root = os.path.realpath(self._scratch.name)
        folders = {str(folder) for path in {*map(os.path.dirname, differing)} for folder in Path(path, "_").parents}
        for folder in folders.difference(differing) or {Path(self.root).anchor}:
            with contextlib.suppress(OSError):  # it is gone, or is not ours to list
                for name in os.listdir(folder) if os.path.realpath(folder) == folder else ():
                    path = os.path.join(folder, name)
                    # Bytecode of the new code must not stand in for the old.
                    if path not in folders and path not in differing and name != "__pycache__":
                        self.link(path, path)

    def remove(self) -> None:
        self._scratch.cleanup()

    def path(self, present: str) -> str:
        return self.root + os.path.splitdrive(present)[1]

    def link(self, path: str, target: str) -> None:
        os.symlink(target, self._vacant(path))

    def write(self, path: str, content: bytes) -> None:
        with open(self._vacant(path), "xb") as file:
            file.write(content)

    def _vacant(self, path: str) -> str:
        folder = os.path.dirname(self.path(path))
        if os.path.realpath(folder) != folder.rstrip(os.sep):  # writing there would change the user's files
            raise OSError(f"{path} lies behind a link")
        os.makedirs(folder, exist_ok=True)
        return self.path(path)

    def copy(self, folder: str) -> None:
        """Gives a folder files of its own in place of links, which confined code may not follow."""
        old = self._vacant(folder)
        ignore = shutil.ignore_patterns("__pycache__", *NEVER_IMPORTED)
        shutil.copytree(old, f"{old}.copy", ignore=ignore, ignore_dangling_symlinks=True)
        for name in set(os.listdir(old)).intersection(NEVER_IMPORTED):
            if os.path.islink(old):
                os.symlink(os.path.join(folder, name), os.path.join(f"{old}.copy", name))
            else:
                os.rename(os.path.join(old, name), os.path.join(f"{old}.copy", name))
        os.rename(old, f"{old}.links")
        os.rename(f"{old}.copy", old)
