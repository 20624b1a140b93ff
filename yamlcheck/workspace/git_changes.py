"""What git says has changed. Each function raises GitError."""

import os
from collections.abc import Iterable, Mapping

from ..git import GitError, commit_of, run_git
from ..logic.discovery import yaml_files

# The real path of each repository -> the commit that it is compared with; None if all in it is new.
Bases = Mapping[str, str | None]


def top_of(folder: str) -> str:
    return os.path.realpath(os.fsdecode(run_git(folder, "rev-parse", "--show-toplevel").removesuffix(b"\n")))


def base_commit(folder: str, reference: str) -> str | None:
    """Where HEAD left `reference`. None for HEAD itself before the first commit."""
    commit = _commit(folder, reference)
    if commit is None:
        if reference == "HEAD":
            return None
        raise GitError(f"git knows no commit {reference}")
    try:
        return run_git(folder, "merge-base", commit, "HEAD").decode().strip()
    except GitError:  # a shallow clone may have no common ancestor
        return commit


def bases_of(folders: Iterable[str], reference: str) -> Bases:
    """For the repositories around some folders, and the submodules below those folders."""
    folders = {os.path.realpath(folder) for folder in folders}
    bases: dict[str, str | None] = {}

    def add(top: str, base: str | None) -> None:
        bases[top] = base
        for name in _nested_repositories(top):
            inner = _path(top, name)
            if any(os.path.commonpath([inner, folder]) in (inner, folder) for folder in folders):
                add(inner, _recorded(top, base, name))

    for top in sorted(set(map(top_of, _one_for_each_repository(folders)))):
        if top not in bases:
            add(top, base_commit(top, reference))
    return bases


def changed_files(bases: Bases) -> set[str]:
    """Real paths that differ from their base: committed, staged, unstaged, untracked or deleted."""
    changed = set()
    for top, base in bases.items():
        names = _names(top, "ls-files", "--others", "--exclude-standard")
        for name in names + (_edited(top, base) if base else _names(top, "ls-files")):
            changed.add(_path(top, name))
            if os.path.islink(link := os.path.join(top, name)) and os.path.isdir(link):
                changed.update(map(os.path.realpath, yaml_files(link)))
    return changed


def _one_for_each_repository(folders: set[str]) -> set[str]:
    """A hook names hundreds of folders, and git is slow to ask about each."""
    found = set()
    for folder in folders:
        top = folder
        while not os.path.lexists(os.path.join(top, ".git")) and os.path.dirname(top) != top:
            top = os.path.dirname(top)
        found.add(top if os.path.dirname(top) != top else folder)
    return found


def _edited(top: str, base: str) -> list[str]:
    # Comparing the work tree would run the repository's own filter programs.
    filters = [name for name in _names(top, "config", "--name-only", "--list") if name.startswith("filter.")]
    off = {name: "false" if name.endswith(".required") else "" for name in filters}
    options = ("--name-only", "--no-renames", "--no-ext-diff", "--no-textconv", "--ignore-submodules")
    return _names(top, "diff", *options, base, "--", settings=off)


def _nested_repositories(top: str) -> list[str]:
    submodules = [row.partition("\t")[2] for row in _names(top, "ls-files", "--stage") if row.startswith("160000")]
    not_yet_added = [name[:-1] for name in _names(top, "ls-files", "--others", "--exclude-standard") if name[-1] == "/"]
    folders = {name: os.path.join(top, name) for name in (*submodules, *not_yet_added)}
    return [name for name, at in folders.items() if not os.path.islink(at) and os.path.lexists(f"{at}/.git")]


def _recorded(top: str, base: str | None, name: str) -> str | None:
    """The commit that a submodule was at, if the submodule has it."""
    rows = _names(top, "ls-tree", base, "--", name) if base else []
    return _commit(_path(top, name), rows[0].split()[2]) if rows else None


def _commit(folder: str, reference: str) -> str | None:
    try:
        return commit_of(folder, reference)
    except GitError:
        return None


def _names(top: str, command: str, *arguments: str, settings: Mapping[str, str] | None = None) -> list[str]:
    return os.fsdecode(run_git(top, command, "-z", *arguments, settings=settings)).split("\0")[:-1]


def _path(top: str, name: str) -> str:
    return os.path.realpath(os.path.join(top, name))
