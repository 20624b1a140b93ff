"""Asking git, in such a way that no program runs which the repository names."""

import contextlib
import io
import os
import re
import subprocess
from collections.abc import Callable, Collection, Iterator
from pathlib import Path

_OF_A_HOOK = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR")
_RUN_BY_A_FETCH = re.compile(r"(uploadpack|command|gitproxy|askpass|helper|hook|\.vcs)$")


class GitError(Exception):
    """git is missing, or refused."""


class Repository:
    """Each method raises GitError."""

    def __init__(self, folder: str) -> None:
        self.folder = folder
        self._settings = {"core.fsmonitor": "false", "core.hooksPath": os.devnull, "diff.autoRefreshIndex": "true"}
        # A hook is told its repository in these, and they would hold for every folder that we ask about.
        self._environment = {name: value for name, value in os.environ.items() if name not in _OF_A_HOOK}
        self._environment |= {"GIT_OPTIONAL_LOCKS": "0", "GIT_TERMINAL_PROMPT": "0"}
        self._environment.setdefault("GIT_ALLOW_PROTOCOL", "file:git:http:https:ssh")
        if folder == os.getcwd() and (index := os.environ.get("GIT_INDEX_FILE")):  # `git commit FILE` makes its own
            self._environment["GIT_INDEX_FILE"] = index
        words = self.names("config", "--list", "--name-only", "--show-scope")
        self._promisors = []  # the remotes that have what a partial clone lacks
        for scope, name in zip(words[::2], words[1::2], strict=True):
            if name.startswith("filter."):  # comparing the work tree would run them
                self._settings[name] = "false" if name.endswith(".required") else ""
            elif scope in ("local", "worktree") and _RUN_BY_A_FETCH.search(name):
                self._environment |= {"GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": ""}
            elif remote := re.fullmatch(r"remote\.(.+)\.promisor", name):
                self._promisors.append(remote[1])

    def run(self, *arguments: str, stdin: bytes = b"") -> bytes:
        environment = dict(self._environment)
        first = int(environment.get("GIT_CONFIG_COUNT") or 0)
        for number, (name, value) in enumerate(self._settings.items(), first):
            environment.update({f"GIT_CONFIG_KEY_{number}": name, f"GIT_CONFIG_VALUE_{number}": value})
        environment["GIT_CONFIG_COUNT"] = str(first + len(self._settings))
        command = ["git", "--literal-pathspecs", "-C", self.folder, *arguments]
        try:
            done = subprocess.run(command, input=stdin, capture_output=True, env=environment, check=False)
        except OSError as error:
            raise GitError(f"git cannot be started: {error.strerror}") from None
        if done.returncode:
            raise GitError(os.fsdecode(done.stderr).strip())
        return done.stdout

    def line(self, *arguments: str) -> str:
        return os.fsdecode(self.run(*arguments).removesuffix(b"\n"))

    def names(self, command: str, *arguments: str) -> list[str]:
        return os.fsdecode(self.run(command, "-z", *arguments)).split("\0")[:-1]

    def commit(self, reference: str) -> str | None:
        with contextlib.suppress(GitError):
            return self.line("rev-parse", "--verify", "--end-of-options", f"{reference}^{{commit}}")
        return None

    def parents(self) -> list[str]:
        """Of HEAD, even those that a shallow clone lacks."""
        return re.findall(r"^parent (\w+)$", self.line("cat-file", "commit", "HEAD").partition("\n\n")[0], re.MULTILINE)

    def contents(self, blobs: Collection[str]) -> Iterator[bytes | None]:
        """None for one that git cannot get."""
        for remote in self._promisors:  # left to itself, git would fetch them one by one
            options = ("--no-tags", "--no-write-fetch-head", "--no-recurse-submodules", "--filter=blob:none", "--stdin")
            with contextlib.suppress(GitError):
                request = "".join(f"{blob}\n" for blob in blobs).encode()
                self.run("-c", "fetch.negotiationAlgorithm=noop", "fetch", *options, "--", remote, stdin=request)
        lines = [f"{blob}\n".encode() for blob in blobs]
        for start in range(0, len(lines), 16):  # a logic file can have 100 MB
            batch = lines[start : start + 16]
            stream = io.BytesIO(self.run("cat-file", "--batch", stdin=b"".join(batch)))
            for _ in batch:
                size = stream.readline().split()[-1]
                yield None if size == b"missing" else stream.read(int(size) + 1)[:-1]

    def files_at(self, commit: str, below: str, wanted: Callable[[str], bool]) -> dict[str, bytes]:
        """A commit's regular files below a folder of the repository, by their paths from there."""
        blobs = {}
        for row in self.names("ls-tree", "-r", "--full-tree", commit, "--", f"{below}/"):
            fields, _, path = row.partition("\t")
            name = path.removeprefix(f"{below}/")
            if fields.startswith("100") and ".." not in name.split("/") and wanted(name):
                blobs[name] = fields.split()[2]
        files = zip(blobs, self.contents(blobs.values()), strict=True)
        return {name: content for name, content in files if content is not None}


def top_around(path: str) -> str | None:
    """The nearest folder with a `.git`, from an absolute path upwards. git is too slow to ask about each file."""
    return next((str(folder) for folder in Path(path, "_").parents if os.path.lexists(folder / ".git")), None)


def repository_path(path: str) -> str:
    """As code hosts want it: from the top of the checkout, or else from the current folder, with links resolved."""
    real = os.path.realpath(path)
    top = top_around(os.path.dirname(real)) or os.path.realpath(os.curdir)
    return real.removeprefix(os.path.join(top, "")).replace(os.sep, "/")
