"""`--stdin-filename`: an editor's unsaved buffer in the place of its file."""

import contextlib
import os
import sys
from collections.abc import Iterator, Mapping

from ..files import MAX_FILE_BYTES, standing_in
from ..findings import UsageError


@contextlib.contextmanager
def paths_to_check(paths: list[str], stdin_filename: str | None, excluded: Mapping[str, object]) -> Iterator[list[str]]:
    """`excluded` has the value of each flag that needs the file as it is on disk."""
    if stdin_filename is None:
        if not paths and not excluded["--hook"]:
            raise UsageError("name the files or folders to check, as in `yamlcheck library/`; --help says more")
        if "-" in paths and not os.path.lexists("-"):
            raise UsageError("to check standard input, give the file's path with --stdin-filename")
        yield paths
        return
    if set(paths) - {"-", stdin_filename}:
        raise UsageError("--stdin-filename checks standard input, so it takes no other path")
    if flag := next((flag for flag, value in excluded.items() if value), None):
        raise UsageError(f"{flag} works on the files as they are on disk, so it excludes --stdin-filename")
    if not os.path.basename(stdin_filename) or os.path.isdir(stdin_filename):
        raise UsageError("--stdin-filename takes the path of a file")
    with standing_in(stdin_filename, sys.stdin.buffer.read(MAX_FILE_BYTES + 1) if sys.stdin else b""):
        yield [stdin_filename]
