"""`diff --since` beside a check of the changed files, which it should not pass threefold."""

import re
import subprocess
from pathlib import Path

import inputs
import timing

# (name, the megabytes of files that change, how many solutions change in each; 0 for all)
CHANGES = (("one small commit", 1, 1), ("one kernel in each file", 40, 1), ("every kernel", 40, 0))


def measure(tree: Path, scratch: Path) -> None:
    beside_a_check("diff", ("diff", "--since", "HEAD"), tree, scratch / "diff")


def beside_a_check(title: str, arguments: tuple[str, ...], tree: Path, repository: Path) -> None:
    """Times a command on each of CHANGES, in a new repository with a part of the tree."""
    library = inputs.part_of(tree, repository / "library", 40e6)
    _git(repository, "init", "-q")
    _git(repository, "add", ".")
    _git(repository, "commit", "-qm", "before")
    for name, megabytes, solutions in CHANGES:
        changed, room = [], megabytes * 1e6
        for file in sorted(library.rglob("*.yaml")):
            if file.stat().st_size <= room:
                room -= file.stat().st_size
                file.write_bytes(
                    re.sub(rb"( WorkGroupMapping: )-?\d+", rb"\g<1>63", file.read_bytes(), count=solutions)
                )
                changed.append(file)
        check = timing.measure(*timing.YAMLCHECK, "--no-cache", "--jobs", 1, *changed, repeat=3)
        cost = timing.measure(*timing.YAMLCHECK, *arguments, "--jobs", 1, library, repeat=3)
        remark = f"{cost.seconds / check.seconds:.1f} times a check of the {len(changed)} files ({check.seconds:.2f} s)"
        timing.show(f"{title}, {name}", cost, remark)
        _git(repository, "checkout", "-q", "--", ".")


def _git(repository: Path, *arguments: str) -> None:
    who = ("-c", "user.name=benchmark", "-c", "user.email=benchmark@example.com", "-c", "commit.gpgsign=false")
    subprocess.run(["git", "-C", repository, *who, *arguments], check=True)
