"""What git says has changed, asked in such a way that nothing from the checkout runs."""

import os
import subprocess
from collections.abc import Iterable

from ...findings import UsageError


def changed_files(folders: Iterable[str], reference: str) -> set[str]:
    """Real paths that differ from where HEAD left `reference`: committed, staged, unstaged or untracked."""
    tops = {_git(folder, "rev-parse", "--show-toplevel").removesuffix("\n") for folder in sorted(folders)}
    return {path for top in tops for path in _changed_in(top, reference)}


def _changed_in(top: str, reference: str) -> set[str]:
    try:
        commit = _git(top, "rev-parse", "--verify", "--end-of-options", f"{reference}^{{commit}}").strip()
    except UsageError:
        raise UsageError(f"--changed-since: git knows no commit {reference}") from None
    # A shallow clone may have no common ancestor.
    base = _git(top, "merge-base", commit, "HEAD", may_fail=True).strip() or commit
    # Comparing the work tree would run the repository's own filter programs.
    filters = _git(top, "config", "-z", "--name-only", "--get-regexp", r"^filter\.", may_fail=True).split("\0")
    off = {name: "false" if name.endswith(".required") else "" for name in filters if name}
    options = ("--name-only", "-z", "--no-renames", "--no-ext-diff", "--no-textconv", "--ignore-submodules")
    names = _git(top, "diff", *options, base, "--", settings=off)
    names += _git(top, "ls-files", "-z", "--others", "--exclude-standard")
    return {os.path.realpath(os.path.join(top, name)) for name in names.split("\0") if name}


def _git(folder: str, *arguments: str, may_fail: bool = False, settings: dict[str, str] | None = None) -> str:
    settings = {"core.fsmonitor": "false", "core.hooksPath": os.devnull, **(settings or {})}
    environment = {**os.environ, "GIT_OPTIONAL_LOCKS": "0", "GIT_NO_LAZY_FETCH": "1"}
    first = int(environment.get("GIT_CONFIG_COUNT") or 0)
    for number, (name, value) in enumerate(settings.items(), first):
        environment.update({f"GIT_CONFIG_KEY_{number}": name, f"GIT_CONFIG_VALUE_{number}": value})
    environment["GIT_CONFIG_COUNT"] = str(first + len(settings))
    try:
        done = subprocess.run(["git", "-C", folder, *arguments], capture_output=True, env=environment, check=False)
    except OSError as error:
        raise UsageError(f"--changed-since needs git: {error.strerror}") from None
    if done.returncode and not may_fail:
        raise UsageError(f"--changed-since: {os.fsdecode(done.stderr).strip()}")
    return os.fsdecode(done.stdout)
