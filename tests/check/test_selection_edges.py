"""No way of choosing files lets one slip through in silence."""

import os
import shutil

import pytest

from yamlcheck import UsageError

from ..support import EQUALITY, FAULTY, GFX950, GRID, LISTED, RANGE
from ..upstream.test_checkout import LOGIC, PACKAGE, checkout
from .test_selection import commit_all, git, paths


@pytest.mark.parametrize("names", ["gfx942;gfx905", "all;gfx905", "gfx905", "gfx942:xnack+:gfx905"])
def test_a_misspelt_architecture_is_bad_usage(tree, names):
    with pytest.raises(UsageError, match=r"called gfx905.*did you mean gfx950"):
        tree.report(architecture=names)


def test_a_colon_for_a_semicolon_leaves_no_gpu_unchecked(tree):
    assert paths(tree.report(architecture="gfx942:gfx950:sramecc+:xnack-")) == {EQUALITY, GRID, GFX950, RANGE}


def test_a_misspelt_overlay_is_bad_usage(tree):
    with pytest.raises(UsageError, match="called gfx1250v00"):
        tree.report(architecture="gfx1250v00")


def test_an_architecture_may_be_known_without_files_or_from_a_header_alone(tree):
    tree.edit(LISTED, "gfx1250\n- [", "gfx1399\n- [")
    assert paths(tree.report(architecture="gfx1399;gfx1100;gfx1250-strict;gfx90a-xnack+")) == {LISTED}


def test_the_overlay_is_selected_as_upstreams_cmake_asks_for_it(tree, cli):
    arguments = ("library", "--architecture", "gfx1250v0", "--require-gfx1250v0-overlay", "--check-all")
    assert "the overlay is missing" in cli(*arguments).out
    overlay = tree.write(LISTED.replace("/gfx1250/", "/gfx1250v0/"), tree.text(LISTED))
    tree.edit(overlay, "- gfx1250\n", "- gfx1250v0\n")
    assert cli(*arguments).code == 0
    tree.edit(overlay, "WavefrontSize: 32", "WavefrontSize: 48")
    assert cli(*arguments).code == 1


@pytest.mark.parametrize("folder", ["TensileLogic", "tensilelite_logic", "logic"])
def test_the_bundled_known_bugs_are_found_wherever_upstream_has_kept_them(tree, folder):
    checkout(tree)
    tree.write(f"{PACKAGE}/{folder}/known_bugs.yaml", "skips: [{path: gone.yaml, solution_index: 0}]")
    assert tree.report(os.path.dirname(LOGIC), bundled_known_bugs=True, select=["stale-waiver"]).summary.warnings == 1


@pytest.mark.parametrize("clone", ["experimental/clone", "Experimental"])
@pytest.mark.parametrize("named", ["faulty", FAULTY])
def test_folders_above_the_repository_are_not_experimental(tree, clone, named):
    shutil.copytree("faulty", f"{clone}/faulty")
    assert tree.report(f"{clone}/{named}").exit_code == 1
    git("init", clone)
    report = tree.report(f"{clone}/{named}")
    assert (report.exit_code, "a build skips them" in report.notices[0]) == (1, True)


def test_any_folder_within_the_repository_can_be_experimental(tree):
    git("init")
    assert tree.report(tree.write(f"experimental/{FAULTY}", tree.text(FAULTY))).summary.excluded == 1


@pytest.mark.parametrize("staged", [False, True])
def test_changed_since_sees_into_submodules(tree, staged):
    commit_all()
    inner = tree.write("library/more/a.yaml", tree.text(LISTED))
    other = tree.write("library/more/b.yaml", tree.text(LISTED))
    for arguments in (["init"], ["add", "."], ["commit", "-m", "inner"]):
        git("-C", "library/more", *arguments)
    if staged:
        git("add", "library/more")
    assert paths(tree.report(changed_since="HEAD")) == {inner, other}
    git("add", "library/more")
    git("commit", "-m", "add a submodule")
    assert paths(tree.report(changed_since="HEAD")) == set()
    tree.edit(inner, "DepthU", "# a remark\n    DepthU")
    git("-C", "library/more", "commit", "-am", "edit")
    assert paths(tree.report(changed_since="HEAD")) == {inner}


def test_changed_since_in_a_hook_of_a_linked_work_tree(tree, monkeypatch):
    commit_all()
    tree.edit(GRID, "0.0", "1.0")
    monkeypatch.setenv("GIT_DIR", os.path.abspath(".git"))
    assert paths(tree.report(GRID, LISTED, changed_since="HEAD")) == {GRID}


def test_a_link_to_a_folder_is_held_to_the_place_where_it_stands(tree):
    os.symlink("../../aquavanjaram/gfx942/GridBased", "library/gfx950/gfx950/GridBased")
    os.symlink("..", "library/gfx950/up")
    assert [rule for rule, *_ in tree.found() if rule.startswith("folder")] == ["folder-architecture"]


def test_a_link_from_outside_is_held_to_the_place_that_it_leads_to(tree):
    moved = tree.move(GFX950, "aquavanjaram/gfx942/Equality")
    os.symlink(os.path.dirname(moved), "shortcut")
    assert "folder-architecture" in [rule for rule, *_ in tree.found("shortcut")]
    tree.edit(GRID, ", Device 0050", "")
    (finding,) = tree.findings("shortcut", select=["sibling-devices"])
    assert os.path.samefile(finding.related[0].path, GRID)


def test_a_link_to_nothing_is_mentioned(tree):
    os.symlink("gone", "library/gfx1250/GridBased")
    assert tree.report().notices[0].startswith("library/gfx1250/GridBased is a link to nothing")


@pytest.mark.parametrize(
    ("patterns", "left"),
    [
        (["gfx94[0-2]"], {GFX950, RANGE, LISTED}),
        (["gfx[!9]*/"], {EQUALITY, GRID, GFX950, RANGE}),
        (["library/**_Bias.yaml"], {LISTED}),
        (["gfx950**Range", "library/gfx1250/**.yaml"], {EQUALITY, GRID, GFX950}),
        (["./library/gfx*", "!Range"], {EQUALITY, GRID, RANGE}),
        (["{here}/library/gfx950", "library\\gfx1250"], {EQUALITY, GRID}),
    ],
)
def test_exclude_patterns(tree, patterns, left):
    assert paths(tree.report(exclude=[pattern.format(here=os.getcwd()) for pattern in patterns])) == left


def test_a_pattern_is_never_a_comment(tree):
    assert tree.report(tree.write("#old/a.yaml", tree.text(FAULTY)), exclude=["#old"]).summary.excluded == 1


def test_a_bad_pattern_is_bad_usage(tree):
    with pytest.raises(UsageError, match="not a valid path pattern"):
        tree.report(exclude=["gfx[9-0]"])
