"""The compiled build prints what the plain one prints. `python3 dev.py compiled` runs these."""

import os
import subprocess

import pytest

from .support import COMMAND, FIXTURES, REPOSITORY

PLAIN = os.environ.get("PLAIN_BUILD")
pytestmark = pytest.mark.skipif(not PLAIN, reason="only `dev.py compiled` has two builds to compare")


def by_both(*arguments):
    """`python -m` takes the package from the current folder."""
    runs = [
        subprocess.run([*COMMAND, *map(str, arguments)], cwd=top, capture_output=True) for top in (REPOSITORY, PLAIN)
    ]
    return [(run.returncode, run.stdout, run.stderr) for run in runs]


def test_the_version_says_which_build_runs():
    compiled, plain = by_both("--version")
    assert b"(compiled)" in compiled[1] and b"(plain Python)" in plain[1]


def test_the_fixtures():
    compiled, plain = by_both(FIXTURES, "--no-cache", "--format", "json")
    assert compiled == plain and plain[0] == 1


@pytest.mark.parametrize("corpus", ["mutants", "newer"])
@pytest.mark.parametrize(
    "command", [("check", "--no-cache"), ("derive", "--revision", "latest")], ids=["check", "derive"]
)
def test_mutated_solutions(unpack, corpus, command):
    compiled, plain = by_both(*command, "--format", "json", unpack(corpus, lambda number, member: number % 3 == 0))
    assert compiled == plain and plain[0] == 1
