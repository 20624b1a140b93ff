"""`--new-since` reports what a change has brought, and nothing else."""

import json
import os
import random
import shutil
import tempfile
from pathlib import Path

import pytest
import yaml

from ..fuzzing import Dumper
from ..support import EQUALITY, FAULTY, FIXTURES, GFX950, GRID, KERNELS, LISTED, RANGE
from ..upstream.test_checkout import LOGIC, PACKAGE, checkout
from .test_baselines import edit_at_random, errors
from .test_selection import commit_all, git, paths


def new(tree, *named, **settings):
    findings = tree.findings(*named or ["library", "faulty"], new_since="HEAD", **settings)
    return [(f.rule, f.location.path, f.solution) for f in findings if f.severity != "note"]


def rewrite(tree, path, edit):
    document = yaml.safe_load(tree.text(path))
    edit(document)
    return tree.write(path, yaml.dump(document, Dumper=Dumper, default_flow_style=None, sort_keys=False))


def reverse(document):
    document[5] = [{**solution, "SolutionIndex": at} for at, solution in enumerate(reversed(document[5]))]
    document[7] = [[size, [1 - at, speed]] for size, (at, speed) in reversed(document[7])]


def test_nothing_comes_back_and_nothing_is_left_behind(tree, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", tempfile.mkdtemp(dir=".."))
    commit_all()
    assert paths(tree.report("faulty", new_since="HEAD")) == set()
    rewrite(tree, FAULTY, reverse)
    tree.edit(FAULTY, "Valid: true", "Valid: true\n    StaggerU: 8\n    SolutionUID: 0uAdded")
    os.rename(FAULTY, renamed := FAULTY.replace("gemm", "renamed"))
    for named in ("faulty", renamed):
        report = tree.report(named, new_since="HEAD", strict=True)
        assert (report.exit_code, report.summary.waived, paths(report)) == (0, 5, {renamed})
    assert os.listdir(tempfile.tempdir) == []


def test_an_old_mistake_is_new_in_another_solution_or_file(tree):
    commit_all()
    copy = tree.write(FAULTY.replace("gemm", "copy"), tree.text(FAULTY))
    tree.edit(FAULTY, "SourceSwap: true", "SourceSwap: 1")
    assert new(tree, select=["wrong-type"]) == [("wrong-type", *at) for at in ((copy, 0), (copy, 1), (FAULTY, 0))]


@pytest.mark.parametrize("linked", [EQUALITY, os.path.dirname(EQUALITY)])
def test_a_mistake_is_new_in_a_file_that_a_link_leads_to(tree, linked):
    os.mkdir("kept")
    target = shutil.move(linked, "kept")
    os.symlink(os.path.relpath(target, os.path.dirname(linked)), linked)
    tree.edit(EQUALITY, "SourceSwap: true", "SourceSwap: 1")
    commit_all()
    tree.edit(EQUALITY, "DepthU: 64", "DepthU: 63")
    assert new(tree, "library") == [("rejected-solution", EQUALITY, 0)]


def test_a_move_into_a_wrong_folder_or_out_of_experimental_is_new(tree):
    hidden = tree.move(FAULTY, "aquavanjaram/gfx942_38cu/Experimental")
    commit_all()
    moved = tree.move(LISTED, "gfx1250/GridBased")
    assert new(tree, "library") == [("folder-library-type", moved, None)]
    assert len(new(tree, tree.move(hidden, "aquavanjaram/gfx942_38cu/Equality"))) == 5


@pytest.mark.parametrize("named", ["library", "."])
@pytest.mark.parametrize("old", ["drafts/gemm.yaml", f"drafts/{FAULTY}", "{folder}/gemm.yml"])
def test_a_file_is_old_only_if_a_build_read_it(tree, cli, old, named):
    folder = "library/aquavanjaram/gfx942_38cu/Equality"
    old = tree.write(old.format(folder=folder), tree.text(FAULTY))
    shutil.rmtree("faulty")
    commit_all()
    os.makedirs(folder, exist_ok=True)
    git("mv", old, path := f"{folder}/gemm.yaml")
    assert [os.path.normpath(file) for _, file, _ in new(tree, named)] == [path] * 5
    files = json.loads(cli("diff", "--since", "HEAD", named, "--format", "json").out)["files"]
    assert [file["kernels"]["added"] for file in files if file["path"].endswith(path)] == [2]


def test_a_library_that_moves_as_a_whole_keeps_its_old_findings(tree):
    tree.move(FAULTY, "aquavanjaram/gfx942_38cu/Equality")
    commit_all()
    os.renames("library", "projects/hipblaslt/library")
    assert new(tree, "projects") == []


@pytest.mark.parametrize(("link", "target"), [("Equality/a.yaml", f"../../../../{EQUALITY}"), ("GridBased", None)])
def test_a_new_link_to_another_gpus_file_is_new(tree, cli, link, target):
    commit_all()
    os.symlink(target or os.path.abspath(os.path.dirname(GRID)), f"library/gfx950/gfx950/{link}")
    assert "folder-architecture" in [rule for rule, *_ in new(tree, "library")]
    assert cli("diff", "--since", "HEAD", "library", "--exit-code").code == 1


def test_a_new_equality_file_needs_a_fallback(tree):
    commit_all()
    path = tree.write(EQUALITY.replace("Bljk", "Bjlk"), tree.text(EQUALITY).replace("0uDemo", "0uMore"))
    tree.edit(path, "TransposeB: false", "TransposeB: true")
    assert new(tree, "library", select=["no-fallback"]) == new(tree, path, select=["no-fallback"]) != []


def test_a_deleted_grid_leaves_its_equality_file_without_a_fallback(tree):
    tree.write(GRID.replace("Bljk", "Bjlk"), tree.text(GRID).replace("TransposeB: false", "TransposeB: true"))
    commit_all()
    os.unlink(GRID)
    assert new(tree, "library") == [("no-fallback", EQUALITY, None)]


def test_each_side_has_its_own_settings_and_waivers(tree):
    tree.write("ci/bugs.yaml", f"skips: [{{path: {FAULTY}, solution_index: 0}}]")
    tree.write(".yamlcheck.yaml", "known-bugs: ci/bugs.yaml\nignore: [dead-row]")
    commit_all()
    tree.write("ci/bugs.yaml", f"skips: [{{path: {FAULTY}, solution_index: 1}}]")
    assert [rule for rule, *_ in new(tree)] == ["xcc-mapping", "stale-waiver"]
    git("commit", "-am", "waive another")
    tree.write(".yamlcheck.yaml", "known-bugs: ci/bugs.yaml")
    assert [rule for rule, *_ in new(tree)] == ["dead-row"]


@pytest.mark.parametrize("settings", ["ignore: [", "baseline: gone.json"])
def test_a_change_may_mend_the_settings(tree, settings):
    tree.write(".yamlcheck.yaml", settings)
    commit_all()
    tree.write(".yamlcheck.yaml", "")
    assert new(tree) == []


def test_the_repository_may_be_named_through_a_link(tree, tmp_path_factory):
    commit_all()
    os.symlink(os.getcwd(), link := tmp_path_factory.mktemp("outside") / "link")
    tree.edit(GRID, "TransposeB: false", "TransposeB: true")
    tree.edit(FAULTY, "Valid: true", "Valid: false")
    found = new(tree, link / "library", link / "faulty", select=["no-fallback", "stored-invalid", "xcc-mapping"])
    assert sorted(found) == [("no-fallback", f"{link}/{EQUALITY}", None), ("stored-invalid", f"{link}/{FAULTY}", 0)]


def test_repeats_fold_and_the_other_fault_comes_first(tree, cli):
    def tune(document):
        model = document[5][0] | {"WorkGroupMappingXCC": 1, "SourceSwap": 1}
        for at in range(2, 42):
            document[5].append(model | {"SolutionIndex": at, "SolutionNameMin": f"New{at}", "WorkGroupMapping": at})
            document[7].append([[128 * at, 256, 1, 512], [at, 1.0]])
        document[5][30]["WorkGroupMappingXCC"] = 304

    commit_all()
    rewrite(tree, FAULTY, tune)
    assert sorted(new(tree)) == [("wrong-type", FAULTY, 2)] * 2 + [("xcc-mapping", FAULTY, 30)]
    printed = cli("faulty", "--new-since", "HEAD").out
    assert ("304" in printed.splitlines()[0], len(printed.splitlines()) < 24) == (True, True)
    assert "likewise in 39 more solutions" in cli("faulty", "--new-since", "HEAD", "--all").out


@pytest.mark.parametrize(
    ("path", "edit", "rule", "untouched"),
    [
        (GRID, (", Device 0050", ""), "sibling-devices", EQUALITY),
        (GFX950, ("UseBeta: true", "UseBeta: false"), "sibling-range", RANGE),
        (GRID, ("  Valid: true", "  Valid: true\n  SolutionUID: 0uOther"), "duplicate-uid", LISTED),
        (GRID, ("TransposeB: false", "TransposeB: true"), "no-fallback", EQUALITY),
        (GFX950, ("[4096, 4096, 1, 4096]", "[64, 64, 1, 64]"), "joined-duplicate-size", f"{GFX950}2.yaml"),
    ],
)
def test_files_that_the_change_affects_are_checked_too(tree, path, edit, rule, untouched):
    tree.edit(LISTED, "Valid: true", "Valid: true\n    SolutionUID: 0uOther")
    tree.write(f"{GFX950}2.yaml", tree.text(GFX950).replace("[4096, 4096, 1, 4096]", "[64, 64, 1, 64]"))
    commit_all()
    tree.edit(path, *edit)
    for named in ("library", path):
        assert untouched in [file for _, file, _ in new(tree, named, select=[rule])]


def test_an_old_clash_stays_old_when_the_other_one_is_blamed(tree):
    tree.edit(EQUALITY, "0uDemoSecond", "0uDemoFirst0")
    tree.write(f"{GFX950}2.yaml", tree.text(GFX950))
    commit_all()
    os.rename(f"{GFX950}2.yaml", os.path.join(os.path.dirname(GFX950), "a.yaml"))

    def swap(document):
        document["Solutions"] = [each | {"SolutionIndex": at} for at, each in enumerate(document["Solutions"][::-1])]
        document["ExactLogic"] = [[size, [1 - at, speed]] for size, (at, speed) in document["ExactLogic"]]

    rewrite(tree, EQUALITY, swap)
    assert new(tree) == []


def test_the_users_of_a_changed_kernel_are_checked(tree):
    checkout(tree)
    kernel = tree.write(f"{PACKAGE}/CustomKernels/Custom_Gemm.s", (KERNELS / "Custom_Gemm.s").read_text())
    logic = tree.write(LOGIC, tree.text(EQUALITY).replace("  Valid:", "  CustomKernelName: Custom_Gemm\n  Valid:", 1))
    tree.write(logic.replace(".yaml", "_other.yaml"), tree.text(LISTED))
    commit_all()
    tree.write(kernel, "// no config")
    for named in (os.path.dirname(logic), kernel):  # a hook names only the kernel
        assert new(tree, named) == [("custom-kernel", logic, 0)]
        assert paths(tree.report(named, new_since="HEAD")) == {logic}


def test_an_edit_of_the_derivation_is_judged_by_the_code_of_each_side(tree):
    shutil.copytree(FIXTURES / "checkout/tensilelite", "tensilelite")
    source = "tensilelite/tensilelite/SolutionStructs/Solution.py"
    tree.edit(GFX950, "  DepthU: 64", "  DepthU: 4096")  # rejected before and after
    commit_all()
    rule = 'if state["DepthU"] == 64: reject(state, isLoud, "too shallow")'
    tree.write(source, tree.text(source).replace("    staged = ", f"    {rule}\n    staged = "))
    assert new(tree, source, select=["derivation-changed"], engine="builtin") == [("derivation-changed", source, None)]
    findings = tree.findings(source, new_since="HEAD", engine="checkout", ignore=["derivation-changed"])
    assert {(f.rule, "too shallow" in f.message) for f in findings} == {("rejected-solution", True)}
    assert (EQUALITY, 0) in [(f.location.path, f.solution) for f in findings]


def test_a_checkouts_reject_is_known_by_its_reason_and_not_by_its_line(tree):
    shutil.copytree(FIXTURES / "checkout/tensilelite", "tensilelite")
    source = "tensilelite/tensilelite/SolutionStructs/Solution.py"
    commit_all()
    tree.write(EQUALITY, tree.text(EQUALITY) + "# edited\n")
    tree.write(source, "# one line more\n" + tree.text(source))
    assert new(tree, EQUALITY, engine="checkout") == []
    tree.edit(source, "the loop needs four iterations", "another reason")
    assert new(tree, EQUALITY, engine="checkout") == [("rejected-solution", EQUALITY, 1)]


def test_a_named_file_that_git_ignores_is_checked(tree):
    tree.write(".gitignore", "faulty\n")
    commit_all()
    assert len(new(tree, FAULTY)) == 5


def test_a_baseline_still_applies(tree):
    commit_all()
    tree.edit(FAULTY, "Valid: true", "Valid: false")
    tree.report("faulty", write_baseline="b.json")
    assert (len(new(tree)), new(tree, baseline="b.json", strict_known_bugs=True)) == (1, [])


def test_before_the_first_commit_everything_is_new(tree):
    git("init")
    assert len(new(tree)) == 5


@pytest.mark.parametrize(
    ("flags", "told"),
    [
        (["--new-since", "nowhere"], "--new-since: git knows no commit nowhere"),
        (["--new-since=--output=x"], "git knows no commit"),
        (["--new-since="], "git knows no commit"),
        (["--new-since", "HEAD", "gone.yaml"], "no such file"),
        (["--new-since", "HEAD", "--shard", "1/2"], "excludes"),
        (["--new-since", "HEAD", "--write-baseline", "b.json"], "cannot be written"),
    ],
)
def test_bad_usage(tree, cli, flags, told):
    commit_all()
    ran = cli("library", *flags)
    assert (ran.code, told in ran.err) == (2, True)


def test_outside_a_repository(tree, cli, monkeypatch):
    monkeypatch.setenv("GIT_CEILING_DIRECTORIES", str(Path.cwd().parent))
    ran = cli("library", "--new-since", "HEAD")
    assert (ran.code, "not a git repository" in ran.err) == (2, True)


def test_exactly_the_errors_that_a_random_edit_brings_are_new(tree):
    commit_all()
    brought_any = 0
    for seed in range(12):
        rng = random.Random(seed)
        tree.write(FAULTY, (FIXTURES / FAULTY).read_text())
        before = errors(tree.findings(FAULTY))
        rewrite(tree, FAULTY, lambda document, rng=rng: edit_at_random(document, rng))
        brought = errors(tree.findings(FAULTY)) - before
        assert errors(tree.findings(FAULTY, new_since="HEAD")) == brought, seed
        brought_any += bool(brought)
    assert brought_any > 3
