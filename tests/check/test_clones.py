"""Partial, sparse and shallow clones."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from ..support import EQUALITY, FAULTY, GFX950, GRID, REPOSITORY
from .test_selection import commit_all, git

SPARSE = ("--filter=blob:none", "--sparse")  # as actions/checkout clones when it is given sparse-checkout


@pytest.fixture
def clone(tree, monkeypatch):
    """Enters a clone of a repository whose last commit brings one error, and edits a file for another GPU."""
    tree.report("faulty", write_baseline="b.json")
    commit_all()
    git("branch", "base")
    git("config", "uploadpack.allowFilter", "true")
    git("commit", "--allow-empty", "-m", "between")
    tree.edit(EQUALITY, "Valid: true", "Valid: false", "DepthU: 32", "DepthU: 64")
    tree.edit(GFX950, "DepthU: 32", "DepthU: 64")
    git("commit", "-am", "bad")

    def enter(*options, folders=()):
        git("clone", *options, Path.cwd().as_uri(), "clone")
        monkeypatch.chdir("clone")
        if folders:
            git("sparse-checkout", "set", *folders)

    return enter


def test_a_partial_clone_fetches_what_it_needs_and_a_sparse_one_has_deleted_nothing(clone, tree, cli):
    clone(*SPARSE, folders=["library/aquavanjaram"])
    report = tree.report(new_since="origin/base")
    assert [(f.rule, f.location.path) for f in report.findings()] == [("stored-invalid", EQUALITY)]
    assert "the sparse checkout lacks 1 changed file, which went unchecked" in report.notices
    ran = cli("diff", "--since", "origin/base", "library", "--format", "json")
    assert [(file["path"], file["status"]) for file in json.loads(ran.out)["files"]] == [(EQUALITY, "changed")]
    assert cli("--hook", "new").code == 1


def test_a_baseline_keeps_the_entries_of_files_outside_a_sparse_checkout(clone, tree):
    clone(*SPARSE, folders=["library"])
    assert tree.findings(".", baseline="b.json", select=["stale-waiver"]) == []
    tree.report(".", baseline="b.json", prune_baseline=True)
    assert FAULTY in tree.text("b.json")


def test_nothing_is_fetched_with_a_program_that_the_repository_names(clone, cli):
    clone(*SPARSE, folders=["library"])
    git("config", "remote.origin.uploadpack", f"touch {Path.cwd()}/ran; git-upload-pack")
    ran = cli("library", "--new-since", "origin/base")
    assert (ran.code, "git does not have the content of" in ran.err, os.path.exists("ran")) == (2, True, False)


def test_a_shallow_clone_has_nothing_to_compare_with(clone, cli):
    clone("--depth=1", "--no-single-branch")
    for arguments in (("library", "--new-since", "origin/base"), ("diff", "--since", "origin/base", "library")):
        ran = cli(*arguments)
        assert (ran.code, "no common ancestor" in ran.err, "fetch-depth" in ran.err) == (2, True, True)
    ran = cli("--hook", "new")
    assert (ran.code, "nothing to compare with" in ran.err) == (2, True)
    assert "no earlier commit" in cli("--hook", "all").out  # which then checks everything
    assert cli("--hook", "all").code == 1


def test_a_parent_that_was_fetched_alone_will_do(clone, cli):
    parent = subprocess.check_output(["git", "rev-parse", "HEAD^"], text=True).strip()
    clone("--depth=1")
    git("fetch", "--depth=1", "origin", parent)
    assert cli("library", "--new-since", parent).code == 1


@pytest.mark.skipif(not shutil.which("bash"), reason="the action's steps are bash")
def test_the_action_works_in_the_example_workflows_kind_of_clone(clone, tree):
    checkout = yaml.safe_load((REPOSITORY / "examples/workflow.yml").read_text())["jobs"]["yamlcheck"]["steps"][0]
    assert (checkout["with"]["fetch-depth"], "sparse-checkout" in checkout["with"]) == (0, True)
    clone(*SPARSE, folders=["library"])
    inputs = {"PYTHON": sys.executable, "PATHS": "library", "SINCE": "origin/base", "NEW_SINCE": "origin/base"}
    environment = os.environ | inputs | {"GITHUB_STEP_SUMMARY": "summary.md"}
    summary, check = (
        subprocess.run(["bash", "-eo", "pipefail", "-c", step["run"]], env=environment, capture_output=True, text=True)
        for step in yaml.safe_load((REPOSITORY / "action.yml").read_text())["runs"]["steps"][-2:]
    )
    assert (summary.stdout, check.returncode, check.stdout.count("::error")) == ("", 1, 1)
    assert os.path.basename(GFX950) in tree.text("summary.md").replace("\\", "") and GRID not in tree.text("summary.md")
