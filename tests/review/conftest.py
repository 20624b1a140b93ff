import subprocess

import pytest


@pytest.fixture
def git(tree):
    """Runs git in a repository that has the tree as its one commit."""

    def run(*arguments):
        who = ("-c", "user.name=test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false")
        return subprocess.run(["git", *who, *arguments], check=True, capture_output=True, text=True).stdout.strip()

    run("init", "-q", "-b", "main")
    run("add", "library")
    run("commit", "-qm", "start")
    return run
