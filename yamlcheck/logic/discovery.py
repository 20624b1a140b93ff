"""The YAML files under the paths that a user names."""

import os
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from ..findings import UsageError
from .place import Place, surroundings_of

SUFFIXES = (".yaml", ".yml")


class Found(NamedTuple):
    path: str  # as the user would spell it
    folder: str | None  # the folder argument that it was found under


def discover(paths: Iterable[str]) -> list[Found]:
    """Each file once, however often it is named or linked, unless a link puts it in another tree's place."""
    found: dict[object, Found] = {}
    for path in paths:
        if not os.path.lexists(path):
            raise UsageError(f"no such file or folder: {path}")
        folder = path if os.path.isdir(path) else None
        for file in yaml_files(path) if folder else [path]:
            identity = _identity(file), _own_place(file)
            earlier = found.get(identity)
            if earlier is None or (os.path.islink(earlier.path) and not os.path.islink(file)):
                found[identity] = Found(file, folder)
            elif folder and not earlier.folder:
                found[identity] = earlier._replace(folder=folder)
    return list(found.values())


def yaml_files(folder: str, visited: set[object] | None = None) -> Iterator[str]:
    """Sorted, following links, without hidden names. A folder that cannot be listed is yielded, to be reported."""
    visited = set() if visited is None else visited
    identity = _identity(folder)
    if identity in visited:
        return
    visited.add(identity)
    try:
        with os.scandir(folder) as listing:
            entries = sorted(listing, key=lambda entry: (entry.is_symlink(), entry.name))
    except OSError:
        yield folder
        return
    for entry in entries:
        if entry.name.startswith("."):
            continue
        if os.path.isdir(entry.path) if entry.is_symlink() else entry.is_dir():
            yield from yaml_files(entry.path, visited)
        elif entry.name.lower().endswith(SUFFIXES):
            yield entry.path


def is_experimental(path: str) -> bool:
    """A build skips such a file wherever on its path the folder is."""
    return "experimental" in os.path.abspath(path).lower().split(os.sep)


def _own_place(path: str) -> Place:
    place = surroundings_of(path).place
    return place if place != Place() or not os.path.islink(path) else surroundings_of(os.path.realpath(path)).place


def _identity(path: str) -> object:
    try:
        status = os.stat(path)
    except OSError:
        return os.path.abspath(path)
    # Hard links are files of their own, with places of their own.
    return (status.st_dev, status.st_ino) if status.st_ino and status.st_nlink == 1 else os.path.realpath(path)
