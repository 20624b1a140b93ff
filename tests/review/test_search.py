"""What `diff` and `which --since` say of the sizes that people run."""

import itertools
import json
import os
import random
import shutil

import pytest

from ..support import EQUALITY, GFX950, GRID, KERNELS, RANGE
from .support import NEW, OLD, counts, diff_of, dumped, load

GFX942 = "library/aquavanjaram"
SINCE = "--since", "HEAD"
CALL = "hipblaslt-bench --transA T --bias_vector -m {} -n {} -k {}\n"


def answers(cli, path, sizes, *flags):
    ran = cli("which", path, "--format", "json", *(f"--size={','.join(map(str, size))}" for size in sizes), *flags)
    return [json.loads(line) for line in ran.out.splitlines()]


def said(cli, *arguments):
    return " ".join(cli(*arguments).out.split())


def add_row(tree, path, size, solution):
    tree.edit(path, "ExactLogic:\n", f"ExactLogic:\n- - {size}\n  - [{solution}, 0.0]\n")


def holds(place, size):
    bounds = zip(size, place["bounds"][::2], place["bounds"][1::2], strict=True)
    return all(low <= length and (length <= high or high == -1) for length, low, high in bounds)


def test_one_new_grid_point_draws_large_problems_to_a_small_tile(tree, cli, git):
    add_row(tree, GRID, [4000, 16, 1, 4096], 1)
    report = diff_of(cli, *SINCE, "library")
    (shift,) = report["shifts"]
    assert (shift["alarm"], shift["before"]["tile"], shift["after"]["tile"]) == (
        "much smaller tile",
        [128] * 2,
        [64] * 2,
    )
    assert any(holds(place, (3000, 8192, 1, 8192)) for place in shift["places"])
    assert shift["causes"] == [{"path": GRID, "change": "added", "row": 0, "size": [4000, 16, 1, 4096]}]
    assert report["summary"]["untuned"]["moved"] == len(shift["places"])
    for format in "text", "markdown":
        assert "much smaller tile: [8192, 8192, 1, 8192] goes from" in said(cli, "diff", *SINCE, "--format", format)


def test_sizes_that_lose_their_last_kernel_come_first(tree, cli, git):
    tree.edit(GRID, "[1, 0.0]", "[0, 0.0]")
    first, *others = diff_of(cli, *SINCE, "library")["shifts"]
    assert (first["alarm"], first["places"][0]["size"][3] % 32 > 0) == ("no kernel", True)
    assert [shift["alarm"] for shift in others] == ["another kernel"]


def test_the_search_goes_through_files_that_were_not_named(tree, cli, git):
    tree.edit(EQUALITY, "- - [1024, 1024, 1, 1024]\n  - [1, 410.5]\n", "")
    (shift,) = diff_of(cli, *SINCE, EQUALITY)["shifts"]
    assert (shift["places"][0]["size"], shift["after"]["path"]) == ([1024, 1024, 1, 1024], GRID)


def test_a_grid_that_another_hides_changes_no_size(tree, cli, git):
    tree.write(f"{GFX942}/gfx942/Origami/all.yaml", tree.text(GRID).replace("GridBased", "Prediction"))
    assert {shift["after"]["outcome"] for shift in diff_of(cli, *SINCE)["shifts"]} == {"predicted"}
    git("add", "library")
    git("commit", "-qm", "rank")
    add_row(tree, GRID, [4000, 16, 1, 4096], 1)
    report = diff_of(cli, *SINCE)
    assert (report["shifts"], "ranks" in report["undecided"][0]["reason"]) == ([], True)


def test_a_file_with_a_shorter_name_draws_plain_calls(tree, cli, git):
    other = tree.text(GRID).replace("UseBias: 1", "UseScaleCD: true").replace("[0, 0.0]", "[1, 0.0]")
    tree.write(f"{GFX942}/gfx942/GridBased/other.yaml", other)
    alarms = {(shift["problem"], shift["alarm"]) for shift in diff_of(cli, *SINCE)["shifts"]}
    assert {("TN HHS SCD", "first kernel"), ("TN HHS", "much smaller tile")} <= alarms


def test_a_narrower_range_leaves_sizes_without_a_kernel(tree, cli, git):
    tree.edit(RANGE, "[257, 512,", "[257, 400,")
    (shift,) = diff_of(cli, *SINCE)["shifts"]
    assert (shift["alarm"], shift["places"][0]["bounds"][:2]) == ("no kernel", [401, 512])


def random_grid(rng):
    sections = load(GRID)
    demands = [{}, {}, {"AssertSummationElementMultiple": 4}, {"AssertFree0ElementMultiple": 2}, {"GlobalSplitU": 2}]
    demands += [{"AssertSummationElementMultiple": 2, "AssertFree1ElementMultiple": 4}]
    sections["Solutions"] = [
        sections["Solutions"][1] | {"SolutionNameMin": f"K{at}", "WorkGroupMapping": at + 1} | rng.choice(demands)
        for at in range(5)
    ]
    batches = rng.choice([(1,), (1,), (1, 1, 3)])

    def row():
        return (rng.randint(1, 4) * 2, rng.randint(2, 7), rng.choice(batches), rng.randint(1, 9) * 8), rng.randrange(5)

    return sections, dict(row() for _ in range(rng.randint(1, 10))), row


def write_random_edit(tree, seed):
    def write(name):
        tree.write(name, dumped(sections | {"ExactLogic": [[list(size), [at, 0.0]] for size, at in rows.items()]}))

    rng = random.Random(seed)
    sections, rows, random_row = random_grid(rng)
    write("old.yaml")
    size, edit = rng.choice(list(rows)), rng.choice(["add", "remove", "point", "shift", "demand"])
    if edit == "demand":
        sections["Solutions"][rows[size]] |= {"AssertSummationElementMultiple": 8, "SolutionNameMin": "Edited"}
    if edit in ("remove", "shift"):
        del rows[size]
    rows |= {"add": dict([random_row()]), "shift": dict([random_row()]), "point": {size: rng.randrange(5)}}.get(
        edit, {}
    )
    write("new.yaml")


def kernel(answer):
    return answer["chosen"]["name"] if answer["chosen"] else answer["outcome"]


# With the last two seeds, only batched calls change their kernel.
@pytest.mark.parametrize("seed", [*range(6), 120, 195])
def test_every_change_that_brute_force_finds_is_reported_and_every_example_is_true(tree, cli, seed):
    write_random_edit(tree, seed)
    report = diff_of(cli, "old.yaml", "new.yaml")
    examples = {tuple(place["size"]): shift for shift in report["shifts"] for place in shift["places"]}
    dense = list(itertools.product(range(1, 10), range(1, 9), (1, 2), (3, 8, 18, 28, 40, 51, 64, 68, 81)))
    before, after = (list(map(kernel, answers(cli, name, [*dense, *examples]))) for name in ("old.yaml", "new.yaml"))
    pairs = dict(zip([*dense, *examples], zip(before, after, strict=True), strict=True))
    for size, shift in examples.items():
        assert pairs[size] == tuple(side["name"] or side["outcome"] for side in (shift["before"], shift["after"]))
        assert pairs[size][0] != pairs[size][1]
    changed = [size for size in dense if pairs[size][0] != pairs[size][1]]
    assert bool(report["summary"]["untuned"]["moved"]) >= bool(changed)
    places = [place for shift in report["shifts"] for place in shift["places"]]
    points = {tuple(size) for name in ("old.yaml", "new.yaml") for size, _ in load(name)["ExactLogic"]}
    missed = [size for size in changed if size[2] == 1 and not any(holds(place, size) for place in places)]
    assert set(missed) <= points


def test_a_log_is_weighted_by_its_calls(tree, cli, git):
    add_row(tree, GRID, [4000, 16, 1, 4096], 1)
    tree.edit(EQUALITY, "[1, 410.5]", "[0, 410.5]")
    log = CALL.format(3000, 8192, 8192) * 3 + CALL.format(64, 64, 64) * 2 + CALL.format(1024, 1024, 1024) * 5
    arguments = *SINCE, "--bench-log", tree.write("run.log", log)
    report = diff_of(cli, *arguments)
    assert (report["summary"]["calls"], report["summary"]["untuned"]) == (
        {"total": 10, "moved": 8},
        {"tried": 2, "moved": 1},
    )
    assert [(shift["alarm"], shift["places"][0]["calls"]) for shift in report["shifts"]] == [
        ("much smaller tile", 3),
        ("another kernel", 5),
    ]
    assert "for 8 of 10 calls (80.0%)" in said(cli, "diff", *arguments)
    assert "8 80.0% had another kernel before" in said(cli, "which", GFX942, *arguments)


def test_swapped_kernels_are_told_apart(tree, cli):
    sections = load(OLD)
    sections["Solutions"] = [sections["Solutions"][0] | {"StaggerU": value} for value in (8, 16)]
    for name, swap in ("old.yaml", 0), ("new.yaml", 1):
        sections["ExactLogic"] = [[[64 * at, 64, 1, 64], [(at > 3) ^ swap, 0.0]] for at in range(1, 6)]
        tree.write(name, dumped(sections))
    (file,) = diff_of(cli, "old.yaml", "new.yaml")["files"]
    assert [(move["before"], move["after"], len(move["sizes"]), *move["differences"]) for move in file["moves"]] == [
        (0, 1, 3, {"key": "StaggerU", "before": 8, "after": 16}),
        (1, 0, 2, {"key": "StaggerU", "before": 16, "after": 8}),
    ]
    assert "3 sizes such as [64, 64, 1, 64]: StaggerU 8 -> 16" in said(cli, "diff", "old.yaml", "new.yaml")
    both = "derive", "new.yaml", "--solution", 1, "--solution", 0
    assert "solution 1 solution 0" in said(cli, *both)
    assert said(cli, *both).endswith(" StaggerU 16 8")
    assert [json.loads(line)["solution"] for line in cli(*both, "--format", "json").out.splitlines()] == [1, 0]


@pytest.mark.parametrize(
    ("old", "new", "config", "code"),
    [
        ("StaggerU: 0", "StaggerU: 4", [{"key": "StaggerU", "before": 0, "after": 4}], "unchanged"),
        (".amdgpu_metadata", "s_nop 0\n.amdgpu_metadata", [], "changed"),
        ("// Only the", "// Just the", None, None),
    ],
)
def test_an_edit_of_a_hand_written_kernel(tree, cli, git, old, new, config, code):
    shutil.copytree(KERNELS, "kernels")
    tree.edit(GFX950, "  DepthU: 64", "  DepthU: 64\n  CustomKernelName: Custom_Gemm")
    git("add", ".")
    git("commit", "-qm", "by hand")
    tree.edit("kernels/Custom_Gemm.s", old, new)
    arguments = *SINCE, "library", "--custom-kernels", "kernels"
    edits = [edit for file in diff_of(cli, *arguments)["files"] for edit in file["custom_kernels"]]
    size = [4096, 4096, 1, 4096]
    assert edits == [{"name": "Custom_Gemm", "config": config, "code": code, "sizes": [size]}] * bool(code)
    assert (f"its code is {code}; it serves {size}" if code else "No difference.") in said(cli, "diff", *arguments)
    assert answers(cli, GFX950, [size], *SINCE, "--custom-kernels", "kernels")[0]["moved"] == bool(code)
    for named in "kernels", "kernels/Custom_Gemm.s":
        assert diff_of(cli, *SINCE, named) == diff_of(cli, *arguments)


def test_a_solution_that_is_no_longer_valid_is_a_difference(tree, cli, git):
    tree.edit(GFX950, "Valid: true", "Valid: false")
    assert "edited solution 0 (128x128x64): Valid true -> false" in said(cli, "diff", *SINCE)
    assert cli("diff", *SINCE, "--exit-code").code == 1


def test_a_row_that_moves_to_an_experimental_folder_is_lost(tree, cli, git):
    tree.write("library/gfx950/gfx950/Experimental/tried.yaml", tree.text(GFX950))
    tree.edit(GFX950, "- - [1024, 1024, 1, 1024]\n  - [1, 410.5]\n", "")
    tree.move(EQUALITY, "aquavanjaram/gfx942/Experimental")
    assert diff_of(cli, *SINCE)["lost"]["sizes"] == 3


@pytest.mark.parametrize("way", ["drafts/gemm.yaml", GFX950.replace(".yaml", ".yml"), "link"])
def test_a_file_that_comes_into_the_build_is_added(tree, cli, git, way):
    source = "drafts/gemm.yaml" if way == "link" else way
    os.makedirs("drafts")
    git("mv", GFX950, source)
    git("commit", "-qm", "outside")
    os.symlink(os.path.abspath(source), GFX950) if way == "link" else git("mv", source, GFX950)
    (file,) = diff_of(cli, *SINCE, "library")["files"]
    assert (file["path"], file["status"], counts(file)) == (GFX950, "added", [2, 0, 2, 0, 0])
    assert answers(cli, "library/gfx950", [(4096, 4096, 1, 4096)], *SINCE)[0]["before"] is None


def test_a_partial_and_sparse_clone(tree, cli, git):
    tree.edit(GRID, "[1, 0.0]", "[0, 0.0]")
    tree.edit(GFX950, "DepthU: 32", "DepthU: 64")
    git("commit", "-qam", "tune")
    git("config", "uploadpack.allowFilter", "true")
    git("clone", "-q", "--filter=blob:none", "--sparse", f"file://{os.getcwd()}", "clone")
    git("-C", "clone", "sparse-checkout", "set", GFX942)
    report = json.loads(cli("diff", "--since", "HEAD~", "clone/library", "--format", "json").out)
    assert ([file["path"] for file in report["files"]], len(report["shifts"])) == ([f"clone/{GRID}"], 2)


@pytest.mark.parametrize(
    ("path", "old", "new", "size", "cause"),
    [
        (GRID, "- - [256, 256, 1, 256]\n  - [1, 0.0]\n", "", (64, 64, 1, 64), ("removed", 1)),
        (GRID, "[1, 0.0]", "[0, 0.0]", (64, 64, 1, 64), ("changed", 1)),
        (GRID, "Multiple: 32", "Multiple: 64", (512, 512, 1, 96), ("changed", 0)),
        (EQUALITY, "[1024, 1024, 1, 1024]", "[512, 512, 1, 512]", (512, 512, 1, 512), ("added", 1)),
        (EQUALITY, "DeviceNames:", "CUCount: 80\nDeviceNames:", (1024, 1024, 1, 1024), ("removed", None)),
    ],
)
def test_which_names_the_change_that_is_responsible(tree, cli, git, path, old, new, size, cause):
    (earlier,) = answers(cli, GFX942, [size])
    tree.edit(path, old, new)
    (answer,) = answers(cli, GFX942, [size], *SINCE)
    assert answer["before"] == earlier["chosen"] != answer["chosen"]
    assert [(each["path"], each["change"], each["row"]) for each in answer["causes"]] == [(path, *cause)]
    assert "because" in cli("which", GFX942, "--size", ",".join(map(str, size)), *SINCE).out


def test_which_means_the_revision_itself_and_not_where_it_forked(tree, cli, git):
    git("checkout", "-qb", "release")
    tree.edit(GRID, "[1, 0.0]", "[0, 0.0]")
    git("commit", "-qam", "released")
    git("checkout", "-q", "main")
    moved, same = answers(cli, GFX942, [(64, 64, 1, 64), (4096, 4096, 1, 4096)], "--since", "release")
    assert (moved["before"]["solution"], moved["chosen"]["solution"], same["moved"]) == (0, 1, False)


def test_a_merge_keeps_the_sizes_that_the_tuner_left_alone(tree, cli):
    report = diff_of(cli, "--merging", OLD, NEW)
    assert report["summary"]["merging"] == {"gained": 1, "faster": 1, "slower": 1, "undetermined": 0}
    assert (counts(report)[2:], report["lost"]["sizes"]) == ([1, 0, 2], 0)
    assert "gains 1 size, and gives 1 a faster kernel and 1 a slower one" in said(cli, "diff", "--merging", OLD, NEW)


@pytest.mark.parametrize(
    ("arguments", "told"),
    [
        (["--merging", GFX950, EQUALITY], "ArchitectureName gfx950 -> gfx942"),
        (["--merging", GRID, EQUALITY], "LibraryType GridBased -> Equality"),
        (["--merging", "library", "library"], "--merging takes two files"),
        (["--merging", *SINCE], "--merging takes two files"),
        ([GRID, GRID, "--architecture", "gfx942"], "--bench-log"),
    ],
)
def test_bad_usage(tree, cli, arguments, told):
    ran = cli("diff", *arguments)
    assert (ran.code, told in ran.err) == (2, True)


@pytest.mark.parametrize(("edit", "is_cut"), [({"StaggerU": 8}, True), ({"AssertFree0ElementMultiple": 2}, False)])
def test_only_regions_that_keep_their_row_and_tile_are_left_untried(tree, cli, edit, is_cut):
    sections = load(GRID)
    sections["Solutions"] = [sections["Solutions"][1] | {"WorkGroupMapping": at + 1} for at in range(30)]
    sections["ExactLogic"] = [[[64 * at + 64, 64, 1, 64], [at, 0.0]] for at in range(30)]
    tree.write("old.yaml", dumped(sections))
    tree.write("new.yaml", dumped(sections | {"Solutions": [each | edit for each in sections["Solutions"]]}))
    report, whole = (diff_of(cli, "old.yaml", "new.yaml", *flags) for flags in ([], ["--all"]))
    assert (report["untried_regions"], whole["untried_regions"], report == whole) == (14 * is_cut, 0, not is_cut)


def test_two_trees_are_searched_through_their_unchanged_files(tree, cli):
    shutil.copytree("library", "before/library")
    os.remove(EQUALITY)
    assert {shift["after"]["path"] for shift in diff_of(cli, "before/library", "library")["shifts"]} == {GRID}


def test_paths_below_the_current_folder_have_no_prefix(tree, cli, git):
    add_row(tree, GRID, [4000, 16, 1, 4096], 1)
    assert GRID in [file["path"] for file in diff_of(cli, *SINCE)["files"]]


def test_many_shifts_fit_two_screens(tree, cli):
    sections = load(GRID)
    sections["Solutions"] = [sections["Solutions"][at % 2] | {"WorkGroupMapping": at + 1} for at in range(12)]
    for side, turn in ("old", 0), ("new", 1):
        rows = [[[640 * at + 640, 64, 1, 64], [(at + turn) % 12, 0.0]] for at in range(12)]
        for count in range(8, 48, 8):
            tree.write(f"{side}/{'long' * 15}{count}.yaml", dumped(sections | {"ExactLogic": rows, "CUCount": count}))
    lines = cli("diff", "old", "new").out.splitlines()
    assert (len(lines) <= 60, any("goes from" in line for line in lines)) == (True, True)
