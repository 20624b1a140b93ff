"""`diff --since` beside a check of the changed files, which it should not pass threefold."""

import re
import subprocess
from pathlib import Path

import inputs
import timing

MAPPING = rb"( WorkGroupMapping: )-?\d+", rb"\g<1>63"
GRID_POINT = rb"(- - \[)(\d+)(?=, \d+, \d+, \d+[],])", rb"\g<1>1\g<2>"
# (name, the megabytes of files that change, the edit, how often it is made in each; 0 for wherever it fits)
CHANGES = (
    ("one small commit", 1, MAPPING, 1),
    ("one kernel in each file", 40, MAPPING, 1),
    ("every kernel", 40, MAPPING, 0),
    ("one row in each file", 40, GRID_POINT, 1),
)


def measure(tree: Path, scratch: Path) -> None:
    beside_a_check("diff", ("diff", "--since", "HEAD"), tree, scratch / "diff")


def beside_a_check(title: str, arguments: tuple[str, ...], tree: Path, repository: Path) -> None:
    """Times a command on each of CHANGES, in a new repository with a part of the tree."""
    library = inputs.part_of(tree, repository / "library", 40e6)
    _git(repository, "init", "-q")
    _git(repository, "add", ".")
    _git(repository, "commit", "-qm", "before")
    for name, megabytes, edit, count in CHANGES:
        changed, room = [], megabytes * 1e6
        for file in sorted(library.rglob("*.yaml")):
            if file.stat().st_size <= room:
                room -= file.stat().st_size
                file.write_bytes(re.sub(*edit, file.read_bytes(), count=count))
                changed.append(file)
        check = timing.measure(*timing.YAMLCHECK, "--no-cache", "--engine", "builtin", "--jobs", 1, *changed, repeat=3)
        cost = timing.measure(*timing.YAMLCHECK, *arguments, "--jobs", 1, library, repeat=3)
        remark = f"{cost.seconds / check.seconds:.1f} times a check of the {len(changed)} files ({check.seconds:.2f} s)"
        timing.show(f"{title}, {name}", cost, remark)
        _git(repository, "checkout", "-q", "--", ".")


def _git(repository: Path, *arguments: str) -> None:
    who = ("-c", "user.name=benchmark", "-c", "user.email=benchmark@example.com", "-c", "commit.gpgsign=false")
    subprocess.run(["git", "-C", repository, *who, *arguments], check=True)
