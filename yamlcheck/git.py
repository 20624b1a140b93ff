"""Asking git, in such a way that nothing from the repository runs and nothing is fetched."""

import io
import os
import subprocess
from collections.abc import Callable, Mapping

_OF_A_HOOK = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR")


class GitError(Exception):
    """git is missing, or refused."""


def run_git(folder: str, *arguments: str, settings: Mapping[str, str] | None = None, stdin: bytes = b"") -> bytes:
    settings = {"core.fsmonitor": "false", "core.hooksPath": os.devnull, **(settings or {})}
    # A hook is told its repository in these, and they would hold for every folder that we ask about.
    environment = {name: value for name, value in os.environ.items() if name not in _OF_A_HOOK}
    environment |= {"GIT_OPTIONAL_LOCKS": "0", "GIT_NO_LAZY_FETCH": "1"}
    first = int(environment.get("GIT_CONFIG_COUNT") or 0)
    for number, (name, value) in enumerate(settings.items(), first):
        environment.update({f"GIT_CONFIG_KEY_{number}": name, f"GIT_CONFIG_VALUE_{number}": value})
    environment["GIT_CONFIG_COUNT"] = str(first + len(settings))
    command = ["git", "-C", folder, *arguments]
    try:
        done = subprocess.run(command, input=stdin, capture_output=True, env=environment, check=False)
    except OSError as error:
        raise GitError(f"git cannot be started: {error.strerror}") from None
    if done.returncode:
        raise GitError(os.fsdecode(done.stderr).strip())
    return done.stdout


def commit_of(folder: str, reference: str) -> str:
    return run_git(folder, "rev-parse", "--verify", "--end-of-options", f"{reference}^{{commit}}").decode().strip()


def files_at(folder: str, commit: str, below: str, wanted: Callable[[str], bool]) -> dict[str, bytes]:
    """A commit's regular files below a folder of the repository, by their paths from there."""
    prefix = f"{below}/" if below else ""
    blobs = {}
    for row in run_git(folder, "ls-tree", "-r", "-z", "--full-tree", commit, "--", prefix or ".").split(b"\0")[:-1]:
        fields, _, path = row.partition(b"\t")
        name = os.fsdecode(path).removeprefix(prefix)
        if fields.startswith(b"100") and ".." not in name.split("/") and wanted(name):
            blobs[name] = fields.split()[2] + b"\n"
    stream = io.BytesIO(run_git(folder, "cat-file", "--batch", stdin=b"".join(blobs.values())))
    files = {}
    for name in blobs:
        size = stream.readline().split()[-1]
        if size != b"missing":
            files[name] = stream.read(int(size) + 1)[:-1]
    return files
