"""The YAML files under the paths that a user names."""

import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from ..files import has_stand_in
from ..findings import UsageError
from ..upstream.finding import package_in
from .place import placed_path, surroundings, surroundings_of

SUFFIXES = (".yaml", ".yml")
_EXPERIMENTAL = "experimental"
LIBRARY = re.compile(r"(?:.*/Tensile/Logic(?:/asm_full)?|.*/library)(?=/)")


class Found(NamedTuple):
    path: str  # as the user would spell it
    folder: str | None  # the folder argument that it was found under


def discover(paths: Iterable[str], dangling: list[str] | None = None) -> list[Found]:
    """Each file once, however often it is named or linked, unless a link puts it in another tree's place."""
    found: dict[object, Found] = {}
    for path in paths:
        if not (os.path.lexists(path) or has_stand_in(path)):
            raise UsageError(f"no such file or folder: {path}")
        folder = path if os.path.isdir(path) else None
        for file in yaml_files(path, dangling) if folder else [path]:
            identity = placed_identity(file)
            earlier = found.get(identity)
            if earlier is None or (os.path.islink(earlier.path) and not os.path.islink(file)):
                found[identity] = Found(file, folder)
            elif folder and not earlier.folder:
                found[identity] = earlier._replace(folder=folder)
    return list(found.values())


def yaml_files(folder: str, dangling: list[str] | None = None) -> Iterator[str]:
    """Sorted, following links, without hidden names. A folder that cannot be listed is yielded, to be reported.

    Links to nothing are added to `dangling`, unless their names make them YAML files.
    """
    visited = set()

    def walk(folder: str, above: tuple[object, ...]) -> Iterator[str]:
        identity = _identity(folder)
        visit = identity, surroundings(os.path.abspath(folder)).place
        if identity in above or visit in visited:
            return
        visited.add(visit)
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
                yield from walk(entry.path, (*above, identity))
            elif is_yaml(entry.name):
                yield entry.path
            elif dangling is not None and entry.is_symlink() and not os.path.exists(entry.path):
                dangling.append(entry.path)

    return walk(folder, ())


def is_yaml(path: str) -> bool:
    return path.lower().endswith(SUFFIXES)


def is_built(path: str) -> bool:
    """Whether a build reads a file of its library."""
    return path.endswith(".yaml") and not is_experimental(path)


def library_of(path: str, top: str) -> str | None:
    """The folder that a build would take an absolute path from, going by the names below the repository's `top`."""
    if found := LIBRARY.match(path[len(top) :].replace(os.sep, "/")):
        return path[: len(top) + found.end()]
    return tree_of(path)


def tree_of(path: str) -> str | None:
    """The folder that holds the GPUs' folders, if a file lies in one of those."""
    place, family = surroundings_of(path)
    return os.path.dirname(family) if family and place.hardware_folders else None


def names_experimental(path: str) -> bool:
    """A build skips such a file wherever on its path the folder is."""
    return _EXPERIMENTAL in os.path.abspath(path).lower().split(os.sep)


def is_experimental(path: str, folder: str | None = None) -> bool:
    """Whether a folder within the file's repository or checkout is called so.

    Outside of one, the folders count that are within the file's tree, or within `folder`, where it was found.
    """
    if not names_experimental(path):
        return False
    file = Path(os.path.abspath(path))
    top = next((above for above in file.parents if (above / ".git").exists() or package_in(str(above))), None)
    if top is None:
        family = surroundings(str(file.parent)).family
        tree = Path(family or file.parent).parent
        top = min(tree, Path(os.path.abspath(folder or tree)), key=lambda above: len(above.parts))
    return _EXPERIMENTAL in map(str.lower, file.relative_to(top).parts)


def placed_identity(path: str) -> object:
    """The same for all spellings of a file, unless a link gives it another place or name in a tree."""
    folder, name = os.path.split(placed_path(path))
    place = surroundings(folder).place
    return _identity(path), place, place.hardware_folders and name


def _identity(path: str) -> object:
    try:
        status = os.stat(path)
    except OSError:
        return os.path.abspath(path)
    # Hard links are files of their own, with places of their own.
    return (status.st_dev, status.st_ino) if status.st_ino and status.st_nlink == 1 else os.path.realpath(path)
