import os
import subprocess
from pathlib import Path

import pytest

from ..support import EQUALITY, FAULTY, GFX950, GRID, LISTED, RANGE
from ..upstream.test_checkout import LOGIC, PACKAGE, checkout


def paths(report):
    return {file.path for file in report.files}


def git(*arguments):
    subprocess.run(
        ["git", "-c", "user.name=a", "-c", "user.email=a@example.org", *arguments], check=True, capture_output=True
    )


def commit_all():
    git("init")
    git("add", ".")
    git("commit", "-m", "start")


@pytest.mark.parametrize(
    ("request_", "expected"),
    [
        ("gfx942:xnack+", {EQUALITY, GRID}),
        ("gfx1250;gfx950[id=75a0,cu=256]", {LISTED, GFX950, RANGE}),
        ("all", {EQUALITY, GRID, LISTED, GFX950, RANGE}),
    ],
)
def test_architecture_goes_by_the_header(tree, request_, expected):
    assert paths(tree.report(architecture=request_)) == expected


def test_architecture_matches_whole_names_and_keeps_files_without_a_header(tree):
    tree.edit(LISTED, "gfx1250\n- [", "gfx1250-strict\n- [")
    tree.write("library/empty.yaml", "")
    assert paths(tree.report(architecture="gfx1250;gfx942")) == {EQUALITY, GRID, "library/empty.yaml"}


def test_experimental_folders_are_left_out_unless_asked_for(tree):
    path = tree.move(FAULTY, "gfx942_38cu/EXPERIMENTAL")
    assert [tree.report(path).exit_code, tree.report().exit_code, tree.report(experimental=True).exit_code] == [0, 0, 1]


def test_shards_share_out_every_file_once(tree):
    shards = [paths(tree.report(shard=(index, 7))) for index in range(1, 8)]
    assert sorted(path for shard in shards for path in shard) == sorted(paths(tree.report()))
    assert max(map(len, shards)) == 1


def test_changed_since(tree):
    commit_all()
    assert (paths(tree.report(changed_since="HEAD")), tree.report(changed_since="HEAD").exit_code) == (set(), 0)
    tree.edit(GRID, "0.0", "1.0")
    new = tree.write("library/größe.yaml", tree.text(LISTED))
    assert paths(tree.report(changed_since="HEAD")) == {GRID, new}


@pytest.mark.parametrize("name", ["Common/GlobalParameters.py", "CustomKernels/a.s"])
def test_changed_tables_or_kernels_bring_back_everything(tree, name):
    checkout(tree)
    commit_all()
    tree.write(f"{PACKAGE}/{name}", "# changed")
    assert paths(tree.report(LOGIC, changed_since="HEAD")) == {LOGIC}


def test_git_runs_nothing_that_the_checkout_configures(tree):
    tree.write(".gitattributes", "*.yaml filter=x diff=x\n")
    commit_all()
    for key in ("filter.x.clean", "diff.x.textconv", "diff.external", "core.fsmonitor"):
        git("config", key, "touch ran; cat")
    os.utime(LISTED, (0, 0))
    tree.edit(GRID, "0.0", "1.0")
    assert paths(tree.report(changed_since="HEAD")) == {GRID}
    assert not Path("ran").exists()


def test_a_deleted_setting_or_a_changed_baseline_brings_back_everything(tree):
    tree.report("faulty", write_baseline="b.json")
    tree.write(".yamlcheck.yaml", "baseline: b.json")
    commit_all()
    os.unlink(".yamlcheck.yaml")
    assert tree.report("faulty", changed_since="HEAD").exit_code == 1
    git("commit", "-am", "more")
    tree.write("b.json", '{"version": 1, "files": {}}')
    assert tree.report("faulty", changed_since="HEAD", baseline="b.json").exit_code == 1
