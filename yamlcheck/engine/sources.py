"""The files of a package that its verdicts can depend on."""

import contextlib
import hashlib
import os
from collections.abc import Iterator

from ..files import read_bytes

# A result names the custom kernels that it depends on, one by one.
_NEVER_RUN = frozenset(("Tests", "Source", "CustomKernels", "__pycache__"))


def _source_files(package: str) -> Iterator[str]:
    if os.path.isfile(package):
        yield package
    visited = set()  # links can lead in a circle
    for folder, subfolders, names in os.walk(package, followlinks=True):
        if (real := os.path.realpath(folder)) in visited:
            subfolders.clear()
            continue
        visited.add(real)
        subfolders[:] = sorted(name for name in subfolders if name not in _NEVER_RUN and not name.startswith("."))
        yield from (os.path.join(folder, name) for name in sorted(names))


def sources_digest(package: str) -> str:
    digest = hashlib.sha256()
    for path in _source_files(package):
        with contextlib.suppress(OSError):
            digest.update(os.fsencode(os.path.relpath(path, package)) + hashlib.sha256(read_bytes(path)).digest())
    return digest.hexdigest()
