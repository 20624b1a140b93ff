"""Where the TensileLite package of a logic file lies."""

import glob
import os
from collections.abc import Callable

from ..files import cache_folder, read_bytes, replacing
from .sources import TABLE_FILES, text_of

_PIN_FILE = "tensilelite_tag.txt"
_PACKAGE_PARENTS = ("tensilelite", "hipblaslt/tensilelite", "projects/hipblaslt/tensilelite")
PACKAGE_NAMES = ("tensilelite", "Tensile")
_INSTALLED_BY_A_BUILD = ("build*/virtualenv", "build*/*/virtualenv")


def _is_package(folder: str) -> bool:
    """After the package's rename a shim may remain, so the tables decide."""
    return any(os.path.isfile(os.path.join(folder, name)) for name in TABLE_FILES)


def package_in(folder: str, *, named_by_user: bool = False) -> str | None:
    """The package that a folder holds, or that the hipSPARSELt in it builds with."""
    candidates = [os.path.join(folder, parent, name) for parent in _PACKAGE_PARENTS for name in PACKAGE_NAMES]
    if named_by_user:
        candidates = [folder, *(os.path.join(folder, name) for name in PACKAGE_NAMES), *candidates]
    return next(map(os.path.normpath, filter(_is_package, candidates)), None) or _pinned_package(folder)


def package_around(folder: str, known: dict[str, str | None]) -> str | None:
    """The nearest package that an absolute folder's ancestors hold. `known` remembers the answers."""
    return _nearest(folder, package_in, known)


def _nearest(folder: str, find: Callable[[str], str | None], known: dict[str, str | None]) -> str | None:
    if folder not in known:
        parent = os.path.dirname(folder)
        known[folder] = find(folder) or (_nearest(parent, find, known) if parent != folder else None)
    return known[folder]


def pin_of(folder: str) -> str | None:
    """The commit of hipBLASLt whose TensileLite a stand-alone hipSPARSELt installs when it is built."""
    pin = _text(folder, _PIN_FILE).strip()
    # The file may outlive the build's use of it.
    return pin if pin and _PIN_FILE in (build_script_of(folder) or _PIN_FILE) else None


def pinning_project_around(folder: str, known: dict[str, str | None]) -> str | None:
    """The nearest stand-alone hipSPARSELt among an absolute folder's ancestors."""
    return _nearest(folder, lambda each: each if pin_of(each) else None, known)


def build_script_of(project: str) -> str:
    return _text(project, "CMakeLists.txt")


def _text(folder: str, name: str) -> str:
    try:
        return text_of(read_bytes(os.path.join(folder, name)))
    except OSError:
        return ""


def _pinned_package(project: str) -> str | None:
    """What a build has installed, or else the pinned commit from a clone of hipBLASLt beside the project."""
    pin = pin_of(project)
    if pin is None:
        return None
    root = glob.escape(os.path.abspath(project))
    for environment in _INSTALLED_BY_A_BUILD:
        for package in sorted(glob.glob(f"{root}/{environment}/[lL]ib*/**/site-packages/Tensile", recursive=True)):
            if _is_package(package):
                return package
    clones = (os.path.dirname(path) for path in sorted(glob.glob(f"{os.path.dirname(root)}/*/.git")))
    copies = (_copy_of(clone, pin) for clone in clones if "hipblaslt" in os.path.basename(clone).lower())
    return next(filter(None, copies), None)


def _copies() -> str:
    return os.path.join(cache_folder(), "pinned")


def copied_commit(package: str) -> str | None:
    """The commit of hipBLASLt, if the package is a copy of one that hipSPARSELt pins."""
    folder, commit = os.path.split(os.path.dirname(package))
    return commit if folder == _copies() else None


def _copy_of(clone: str, pin: str) -> str | None:
    """The clone's work tree may be at any other commit, so the pinned one is unpacked into the cache."""
    from ..git import GitError, Repository

    try:
        repository = Repository(clone)
        commit = repository.commit(pin)
        if commit is None:
            return None
        package = os.path.join(_copies(), commit, "Tensile")
        if not _is_package(package):
            files = repository.files_at(commit, "tensilelite/Tensile", lambda name: not name.startswith("Tests/"))
            # The tables come last, since they mark the copy as whole.
            for name in sorted(files, key=TABLE_FILES.__contains__):
                path = os.path.join(package, name)
                os.makedirs(os.path.dirname(path), exist_ok=True)
                with replacing(path, durable=False) as file:
                    file.write(files[name])
    except (GitError, OSError, ValueError):
        return None
    return package if _is_package(package) else None
