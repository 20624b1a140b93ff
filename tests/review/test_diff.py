import os
import random
import shutil
import subprocess
import sys

import pytest
import yaml

from yamlcheck.report.markdown import LONGEST
from yamlcheck.schema.revisions import base_revision

from ..support import EQUALITY, GFX950, GRID, RANGE, REPOSITORY
from .support import NEW, OLD, as_list, counts, diff_of, dumped, load


def test_kernels_sizes_and_losses_are_listed(cli):
    report = diff_of(cli, OLD, NEW)
    (file,) = report["files"]
    assert report["summary"]["files"] == 1
    assert counts(report) == counts(file) == [2, 1, 1, 1, 2]
    assert file["twins"] == [{"before": 0, "after": 2, "differences": [{"key": "StaggerU", "before": 8, "after": 16}]}]
    slower = {
        "size": [1024, 1024, 1, 1024],
        "before": {"row": 1, "solution": 1, "name": "Demo_MT64x64x32", "tile": [64, 64], "depth_u": 32, "speed": 410.5},
        "after": {"row": 0, "solution": 0, "name": "Demo_MT64x128x64", "tile": [64, 128], "depth_u": 64, "speed": 389},
    }
    assert file["lost"] == {"equality_replaced_by": None, "sizes": [[512, 512, 1, 512]], "slower": [slower]}


@pytest.mark.parametrize(("new", "flags", "code"), [(NEW, [], 0), (NEW, ["--exit-code"], 1), (OLD, ["--exit-code"], 0)])
def test_a_difference_fails_only_on_request(cli, new, flags, code):
    assert cli("diff", OLD, new, *flags).code == code


def random_file(rng):
    sections = load(OLD)
    choices = {"StaggerU": [0, 8, 32], "StorePriorityOpt": [True, False], "GlobalReadPerMfma": [1.0, 0.5]}
    sections["Solutions"] = [
        {**rng.choice(sections["Solutions"]), "WorkGroupMapping": at + 1}
        | {key: rng.choice(values) for key, values in choices.items()}
        for at in range(8)
    ]
    # Sizes repeat, with equal speeds too.
    sizes = ([64 * rng.randint(1, 9), 64, 1, 64] for _ in range(12))
    sections["ExactLogic"] = [[size, [rng.randrange(6), rng.choice([0.0, 9.5])]] for size in sizes]
    return sections


def disguised(sections, rng):
    order = rng.sample(range(8), 8)
    solutions = []
    for at in order:
        solution = {**base_revision().defaults, **sections["DefaultSolution"]} if rng.random() < 0.3 else {}
        solution |= sections["Solutions"][at] | {"SolutionIndex": len(solutions), "SolutionNameMin": f"Other{at}"}
        solution |= {"StorePriorityOpt": int(solution["StorePriorityOpt"]), "DepthU": float(solution["DepthU"])}
        solution |= {"LdsOffsetA": at, "InternalSupportParams": {"SupportUserGSU": 1}}
        solutions.append(dict(rng.sample(list(solution.items()), len(solution))))
    rows = [[size, [order.index(at), speed]] for size, (at, speed) in rng.sample(sections["ExactLogic"], 12)]
    problem = {**sections["ProblemType"], "TransposeA": 1, "DataType": "h", "DataTypeA": 4, "UseScaleAB": False}
    return {**sections, "ProblemType": problem, "Solutions": solutions, "ExactLogic": rows}


@pytest.mark.parametrize("seed", range(8))
def test_no_difference_after_shuffling_converting_fixing_and_dropping_the_unused(tree, cli, seed):
    rng = random.Random(seed)
    sections = random_file(rng)
    tree.write("old.yaml", dumped(sections))
    other = disguised(sections, rng)
    for document in (other, as_list(other))[:: rng.choice((1, -1))]:
        assert diff_of(cli, "old.yaml", tree.write("new.yaml", dumped(document)))["files"] == []
    unfixed = tree.text("new.yaml")
    cli("--fix", "new.yaml")
    assert tree.text("new.yaml") != unfixed
    assert diff_of(cli, "old.yaml", "new.yaml")["files"] == []
    assert cli("drop", "new.yaml", "--unused").code == 0
    (file,) = diff_of(cli, "old.yaml", "new.yaml")["files"]
    unused = set(range(8)) - {at for _, (at, _) in sections["ExactLogic"]}
    assert {kernel["solution"] for kernel in file["removed_kernels"]} == unused
    assert counts(file) == [0, len(unused), 0, 0, 0]
    assert not (file["header"] or file["problem_type"] or file["retimed_sizes"])


@pytest.mark.parametrize(
    ("old", "new", "expected", "said"),
    [
        ("  DepthU: 64", "  DepthU: 64\n  SolutionUID: 0uOther", [0, 0, 0, 0, 0], "no change in meaning"),
        ("  DepthU: 64", "  DepthU: 64\n  Novel: 1", [1, 1, 0, 0, 1], "Novel none -> 1"),
        ("  DepthU: 64", "  DepthU: 64\n  StaggerU: .nan", [1, 1, 0, 0, 1], "StaggerU 32 -> .nan"),
        ("MIWaveTile: [4, 4]", "MIWaveTile: [4, 8]", [1, 1, 0, 0, 1], "128x256x64"),
        ("Mapping: 8", "Mapping: 4", [2, 2, 0, 0, 2], "WorkGroupMapping 8 -> 4"),
        ("[1, 410.5]", "[-1, 410.5]", [0, 0, 0, 0, 0], "No difference."),
        ("[1, 410.5]", "[7, 410.5]", [0, 0, 0, 0, 1], "no solution"),
        ("[1, 410.5]", "[7, 410.5]", [0, 0, 0, 0, 1], "tuning lost: 1 tuned size removed, [1024, 1024, 1, 1024]"),
        ("[1, 410.5]", "[1, 205.25]", [0, 0, 0, 0, 0], "fell, by 50% at [1024, 1024, 1, 1024]"),
        ("[1, 410.5]", "[1, 0.0]", [0, 0, 0, 0, 0], "retimed"),
        ("Type: Equality", "Type: GridBased", [0, 0, 0, 0, 0], "tuning lost: the Equality table became GridBased"),
        ("DeviceNames:", "CUCount: 80\nDeviceNames:", [0, 0, 0, 0, 0], "CUCount none -> 80"),
        ("DestDataType: 4", "DestDataType: 0", [0, 0, 0, 0, 0], "ProblemType DestDataType Half -> Float"),
    ],
)
def test_one_edit(tree, cli, old, new, expected, said):
    shutil.copy(GFX950, "before.yaml")
    tree.edit(GFX950, old, new)
    assert counts(diff_of(cli, "before.yaml", GFX950)) == expected
    assert said in cli("diff", "before.yaml", GFX950).out


def test_a_range_is_a_size(tree, cli):
    shutil.copy(RANGE, "before.yaml")
    tree.edit(RANGE, "[257, 512,", "[257, -1,")
    assert "added    [257-, 1-64, 1, 64-4096]" in cli("diff", "before.yaml", RANGE).out


def test_two_trees_follow_renames_and_tell_added_and_removed_files(tree, cli):
    shutil.copytree("library", "before")
    renamed = tree.write("library/elsewhere/other.yaml", tree.text(GFX950).replace("UseBias: 1", "UseBias: 3"))
    os.remove(GFX950)
    os.remove(GRID)
    moved = tree.move(RANGE, "gfx950/moved")
    added = tree.write("library/added.yaml", NEW.read_text().replace("gfx950", "gfx90a"))
    tree.write("library/notes.yaml", "some: thing\n")
    report = diff_of(cli, "before", "library")
    removed = GRID.replace("library", "before")
    assert {file["path"]: file["status"] for file in report["files"]} == {
        renamed: "renamed",
        removed: "removed",
        added: "added",
    }
    assert [file["path"] for file in report["equivalent"]] == [moved]


def test_a_size_that_goes_to_a_joined_table_is_not_lost(tree, cli):
    shutil.copytree("library", "before")
    tree.write("library/split.yaml", tree.text(GFX950).replace("- - [4096, 4096, 1, 4096]\n  - [0, 612.0]\n", ""))
    tree.edit(GFX950, "- - [1024, 1024, 1, 1024]\n  - [1, 410.5]\n", "")
    assert diff_of(cli, "before", "library")["lost"] == {"equality_tables": 0, "sizes": 0, "slower": 0}
    tree.edit("library/split.yaml", "410.5", "400.0")
    assert diff_of(cli, "before", "library")["lost"] == {"equality_tables": 0, "sizes": 0, "slower": 1}
    tree.edit("library/split.yaml", "UseBias: 1", "UseBias: 0")
    assert diff_of(cli, "before", "library")["lost"] == {"equality_tables": 0, "sizes": 1, "slower": 0}


def test_since_follows_a_plain_move_and_leaves_the_work_tree_alone(tree, cli, git):
    moved = tree.edit(tree.move(GFX950, "gfx950/moved"), "DepthU: 32", "DepthU: 64")
    os.remove(GRID)
    status = git("status", "--porcelain")
    report = diff_of(cli, "--since", "HEAD", "library")
    assert [(file["old_path"], file["path"], counts(file)) for file in report["files"]] == [
        (GRID, GRID, [0, 2, 0, 2, 0]),
        (GFX950, moved, [1, 1, 0, 0, 1]),
    ]
    assert git("status", "--porcelain") == status
    for path, expected in (moved, [moved]), (GFX950, [moved]), (GRID, [GRID]), (EQUALITY, []), ("library/gfx1250", []):
        assert [file["path"] for file in diff_of(cli, "--since", "HEAD", path)["files"]] == expected


def test_since_leaves_out_what_happened_on_the_other_branch(tree, cli, git):
    git("branch", "mine")
    tree.edit(EQUALITY, "DepthU: 32", "DepthU: 64")
    git("commit", "-qam", "theirs")
    git("checkout", "-q", "mine")
    assert diff_of(cli, "--since", "main", "library")["files"] == []


def test_a_move_into_experimental_is_a_difference(tree, cli, git):
    tree.move(GFX950, "gfx950/Experimental")
    assert "Experimental false -> true" in cli("diff", "--since", "HEAD", "library").out


def test_an_extension_that_a_build_skips_is_a_difference(cli, git):
    git("mv", GFX950, GFX950.replace(".yaml", ".yml"))
    ran = cli("diff", "--since", "HEAD", "library", "--exit-code")
    assert (ran.code, "extension .yaml -> .yml" in ran.out) == (1, True)


@pytest.mark.parametrize("staged", [False, True])
def test_content_that_git_lacks_is_a_clear_error(tree, cli, git, staged):
    blob = git("rev-parse", f"HEAD:{GFX950}")
    tree.edit(GFX950, "DepthU: 32", "DepthU: 128")
    if staged:
        git("add", "library")
    os.remove(f".git/objects/{blob[:2]}/{blob[2:]}")
    ran = cli("diff", "--since", "HEAD", "library")
    assert (ran.code, f"git does not have the content of {GFX950}" in ran.err) == (2, True), ran.err


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["--since", "nowhere", "library"], "--since: git knows no commit nowhere"),
        (["--since", "HEAD", "missing"], "no such file or folder"),
        (["--since", "HEAD", "empty"], "no logic file"),
        (["empty", "empty"], "no logic file"),
        ([GFX950], "diff takes two files"),
        ([GFX950, "library"], "two files or two folders"),
        ([GFX950, "missing.yaml"], "no such file or folder"),
        ([GFX950, "other.yaml"], "not a logic file"),
        ([GFX950, "conflict.yaml"], "conflict.yaml: line 1: a merge conflict"),
        ([GFX950, "row.yaml"], "the size [4096, 1, 4096] is not"),
    ],
)
def test_what_cannot_be_compared_is_a_clear_error(tree, cli, git, arguments, said):
    os.mkdir("empty")
    tree.write("other.yaml", "some: thing\n")
    tree.write("conflict.yaml", "<<<<<<< HEAD\n" + tree.text(GFX950))
    tree.write("row.yaml", tree.text(GFX950).replace("[4096, 4096,", "[4096,"))
    ran = cli("diff", *arguments)
    assert (ran.code, said in ran.err, "No difference." in ran.out) == (2, True, False), ran


def test_a_large_change_fits_two_screens_and_a_comment(tree, cli):
    sections = load(OLD)
    for side, solution in ("old", 0), ("new", 1):
        sections["ExactLogic"] = [[[m, 123456, 1, 654321], [solution, 900.125 - solution]] for m in range(1, 41)]
        text = dumped(sections)
        for number in range(45):
            tree.write(f"{side}/{number}.yaml", text)
    lines = cli("diff", "old", "new").out.splitlines()
    assert len(lines) <= 60
    assert max(map(len, lines)) <= 80
    assert "In all, sizes: 1,800 moved." in lines
    assert len(cli("diff", "old", "new", "--format", "markdown").out) <= LONGEST
    assert cli("diff", "old", "new", "--all").out.count("\n  moved ") == 1800


@pytest.mark.parametrize("format", ["text", "markdown", "json"])
def test_text_from_a_file_stays_text(tree, cli, format):
    shutil.copy(GFX950, "before.yaml")
    tree.edit(GFX950, "  DepthU: 64", '  DepthU: 64\n  Novel: "\\e[2J`<img>##[error]"')
    tree.edit(GFX950, "Type: Equality", "Type: <img>")
    printed = cli("diff", "before.yaml", GFX950, "--format", format).out
    assert "Novel" in printed
    assert not any(mark in printed for mark in ("\x1b", "##[", *(["<img"] if format == "markdown" else [])))


@pytest.mark.skipif(not shutil.which("bash"), reason="the action's steps are bash")
@pytest.mark.parametrize(("since", "summarised"), [("HEAD", True), ("nowhere", False)])
def test_the_action_puts_the_diff_in_the_job_summary(tree, git, since, summarised):
    steps = yaml.safe_load((REPOSITORY / "action.yml").read_text())["runs"]["steps"]
    (script,) = (step["run"] for step in steps if "SINCE" in step.get("env", ()))
    tree.edit(GFX950, "DepthU: 32", "DepthU: 64")
    inputs = {"PYTHON": sys.executable, "PATHS": "library\n", "SINCE": since, "GITHUB_STEP_SUMMARY": "summary.md"}
    command = ["bash", "-eo", "pipefail", "-c", script]
    done = subprocess.run(command, env={**os.environ, **inputs}, capture_output=True, text=True, check=True)
    assert ("DepthU 32 -> 64" in tree.text("summary.md"), "::warning::" in done.stdout) == (summarised, not summarised)
