"""The walk through a library, by way of `yamlcheck which`."""

import json
import os
from itertools import pairwise

import pytest

from yamlcheck.analysis.checked_file import CheckedFile
from yamlcheck.logic.document import parse_logic
from yamlcheck.logic.place import Place
from yamlcheck.logic.table import table_of
from yamlcheck.lookup.hardware import Hardware
from yamlcheck.lookup.predicates import Predicates
from yamlcheck.schema.build import Build
from yamlcheck.schema.revisions import base_revision

from ..support import EQUALITY, GFX950, GRID, LISTED, RANGE

GFX942 = "library/aquavanjaram"
TUNED = ("--size", "4096,4096,1,4096")
HALF = "hipblaslt-bench -m 4096 -n 4096 -k 4096 --transA T -r f16_r"


def winner(answer):
    return answer["chosen"] and (answer["chosen"]["path"], answer["chosen"]["row"])


def copy(tree, path, name, *edits):
    return tree.edit(tree.write(f"{GFX942}/{name}.yaml", tree.text(path)), *edits)


def test_a_tuned_size_finds_its_row_and_line(ask, tree):
    answer = ask(EQUALITY, "--size", "1024,1024,1,1024")
    chosen = answer["chosen"]
    assert (chosen["row"], chosen["solution"], chosen["name"]) == (1, 1, "Demo_MT64x64x32")
    assert (answer["size"], answer["undecided"], answer["code"]) == ([1024, 1024, 1, 1024], None, 0)
    assert "[1024, 1024, 1, 1024]" in tree.text(EQUALITY).splitlines()[chosen["line"] - 1]


def test_a_dead_row_is_passed_over_for_the_grid(ask, tree):
    tree.edit(EQUALITY, "[4096, 4096, 1, 4096]", "[4096, 4096, 1, 4100]")
    answer = ask(GFX942, "--size", "4096,4096,1,4100")
    assert winner(answer) == (GRID, 1)
    assert [(row["path"], row["row"]) for row in answer["passed_over"]] == [(EQUALITY, 0), (GRID, 0)]
    assert "K = 4100 is not a multiple of 32" in answer["passed_over"][0]["reason"]


def test_a_size_without_a_kernel_exits_with_1(ask):
    answer = ask(EQUALITY, "--size", "5,5,1,5")
    assert (answer["chosen"], answer["outcome"], answer["code"]) == (None, "nothing", 1)


@pytest.mark.parametrize(("size", "row"), [("256,64,1,64", 0), ("257,1,1,4096", 1), ("513,1,1,64", None)])
def test_range_bounds_are_inclusive(ask, size, row):
    assert winner(ask(RANGE, "--size", size)) == (None if row is None else (RANGE, row))


def test_only_the_first_range_in_sorted_order_is_tried(ask, tree):
    tree.edit(RANGE, "[257, 512, 1, 64", "[-1, -1, 1, 64")
    assert winner(ask(RANGE, "--size", "8,8,1,64")) == (RANGE, 1)


def test_a_grid_for_the_cu_count_beats_the_general_exact_row(ask, tree):
    small = copy(tree, GRID, "small", "DeviceNames", "CUCount: 80\nDeviceNames")
    assert winner(ask(GFX942, *TUNED, "--cu-count", 80)) == (small, 0)
    assert winner(ask(GFX942, *TUNED, "--like", small)) == (small, 0)
    assert winner(ask(GFX942, *TUNED, "--cu-count", 64)) == winner(ask(GFX942, *TUNED)) == (EQUALITY, 0)


def test_the_plainest_file_is_asked_first(ask, tree):
    plain = copy(tree, GRID, "plain", "  UseBias: 1\n", "")
    assert winner(ask(GFX942, "--bench", HALF)) == (plain, 0)
    assert winner(ask(GFX942, "--bench", f"{HALF} --bias_vector")) == (EQUALITY, 0)


def test_a_chip_prefers_its_own_file_and_falls_back_on_the_default(ask, tree):
    own = tree.write("library/gfx950/own.yaml", tree.text(GFX950).replace("75a0", "75a3"))
    size = ",".join(map(str, json.loads(tree.text(GFX950).split("ExactLogic:\n- - ")[1].split("\n")[0])))
    assert winner(ask("library/gfx950", "--size", size, "--chip-id", "75a3")) == (own, 0)
    assert winner(ask("library/gfx950", "--size", size, "--chip-id", "75a8")) == (GFX950, 0)


def test_the_order_of_hardware_entries():
    entries = [(None, ("75a8",)), (None, ("75a3",)), (None, ("75a2", "75a3")), (None, ("75a0", "75a3"))]
    entries += [(None, ("75a0",)), (128, ()), (64, ()), (None, ())]
    ordered = [*(Hardware("gfx950", *entry) for entry in entries), Hardware("fallback", None, ())]
    assert all(first.rank < second.rank for first, second in pairwise(ordered))


def test_a_metric_that_nobody_asks_for_is_skipped(ask, tree):
    tree.edit(EQUALITY, "DeviceEfficiency", "ExperimentalStreamK")
    assert winner(ask(GFX942, "--bench", HALF)) == (GRID, 0)
    assert winner(ask(EQUALITY, *TUNED)) == (EQUALITY, 0)


def test_joined_tables_go_by_speed_and_a_tie_is_not_guessed(ask, tree):
    faster = copy(tree, EQUALITY, "more", "[0, 612.0]", "[1, 700.0]")
    assert winner(ask(GFX942, *TUNED)) == (faster, 0)
    tree.edit(faster, "700.0", "612.0")
    answer = ask(GFX942, *TUNED)
    assert (answer["chosen"], answer["outcome"], len(answer["candidates"]), answer["code"]) == (None, "tie", 2, 0)


def test_shard_names_of_one_length_are_a_tie(ask, tree):
    copy(tree, EQUALITY, "ab", "UseBias: 1", "UseScaleAB: Scalar")
    copy(tree, EQUALITY, "cd", "UseBias: 1", "UseScaleCD: true")
    assert ask(GFX942, "--bench", HALF)["outcome"] == "tie"


def test_origami_hides_the_grid_unless_every_solution_refuses(ask, tree):
    origami = copy(tree, GRID, "origami", "GridBased", "Prediction")
    answer = ask(GFX942, "--size", "100,100,1,100")
    assert (answer["chosen"], answer["outcome"]) == (None, "predicted")
    assert "1 of 2 solutions" in answer["undecided"]
    tree.edit(origami, "  DepthU: 32", "  DepthU: 32\n  AssertFree0ElementMultiple: 8")
    assert winner(ask(GFX942, "--size", "100,100,1,100")) == (GRID, 1)


def test_the_read_past_a_grid_is_undecided(ask, tree):
    tree.edit(GRID, "[256, 256, 1, 256]", "[2048, 2048, 4, 256]")
    answer = ask(GRID, "--size", "64,64,1,33")
    assert (answer["chosen"], answer["code"]) == (None, 1)
    assert "past the end" in answer["undecided"]


@pytest.mark.parametrize(("distance", "row"), [("Euclidean", 1), ("Manhattan", 1), ("Ratio", 0), ("Random", None)])
def test_legacy_distances(ask, tree, distance, row):
    tree.edit(GRID, "GridBased", distance)
    assert (winner(ask(GRID, "--size", "1024,1024,1,1024")) or (0, None))[1] == row


@pytest.mark.parametrize(
    ("old", "new", "flags", "reason"),
    [
        ("XCC: 1", "XCC: 32", "", "32 is not a power of two that divides 304"),
        ("UseBeta: true", "UseBeta: false", "--beta 1", "UseBeta is false"),
        ("UseBeta: true", "BiasDataTypeList: [4]", "--bias_vector --bias_type f32_r", "BiasDataTypeList is [H]"),
        ("XCC: 1", "XCC: 1\n  AssertAILessThanEqual: 100", "", "1365.3 flops a byte is above 100"),
        ("XCC: 1", "XCC: 1", "--lda 20000000", "a tile of A spans"),
    ],
)
def test_tests_that_depend_on_the_call_or_the_device(ask, tree, old, new, flags, reason):
    (row,) = ask(tree.edit(EQUALITY, old, new), "--bench", f"{HALF} {flags}")["passed_over"]
    assert reason in row["reason"]


def test_a_general_solution_gives_up_its_xcc_mapping_on_a_partial_chip(ask, tree):
    assert winner(ask(tree.edit(EQUALITY, "XCC: 1", "XCC: 8"), *TUNED, "--cu-count", 38)) == (EQUALITY, 0)


def test_xf32_falls_back_on_f32(ask, tree):
    single = tree.write(
        "s.yaml", tree.text(GRID).replace("DataType: 4", "DataType: 0").replace("Accumulate: true", "Accumulate: false")
    )
    answer = ask(single, "--bench", "-m 64 -n 64 -k 64 --transA T -r f32_r --compute_type xf32_r")
    assert winner(answer) == (single, 1)
    assert "plain f32" in answer["notes"][-1]


def test_the_nearest_file_is_named_when_none_serves(ask):
    answer = ask(GFX942, "--bench", f"{HALF} --activation_type relu")
    assert "ActivationType is none, but the call needs hipblaslt_all" in answer["undecided"]


@pytest.mark.parametrize(
    ("old", "new", "told"),
    [
        ("[0, 612.0]", "[9, 612.0]", "does not exist"),
        ("[0, 612.0]", "[0]", "a build fails"),
        ("  DepthU: 64", "<<<<<<< x", "merge"),
    ],
)
def test_a_broken_file_on_the_way_leaves_the_answer_open(ask, tree, old, new, told):
    tree.edit(EQUALITY, old, new)
    answer = ask(GFX942, *TUNED)
    assert (answer["chosen"], answer["code"], told in answer["undecided"]) == (None, 1, True)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("DataType: 4", "DataType: x"),
        ("DataType: 4", "DataType: 99"),
        ("Type: Equality", "Type: Equalty"),
        ("DeviceEfficiency", "DeviceEficiency"),
        ("ProblemType:", "ProblemType: ["),
        ("[1, 410.5]", "[9, 410.5]"),
    ],
)
def test_the_grid_does_not_answer_for_a_broken_file(ask, tree, old, new):
    tree.edit(EQUALITY, old, new)
    answer = ask(GFX942, *TUNED)
    assert (answer["chosen"], answer["code"]) == (None, 1)
    assert f"a build fails on {EQUALITY}" in answer["undecided"]
    assert winner(ask("library", *TUNED, "--architecture", "gfx950")) == (GFX950, 0)


@pytest.mark.parametrize("extension", [".yml", ".YAML"])
def test_a_file_that_a_build_skips_is_left_out(ask, tree, cli, extension):
    os.rename(EQUALITY, EQUALITY.replace(".yaml", extension))
    assert winner(ask(GFX942, *TUNED)) == (GRID, 0)
    ran = cli("coverage", GFX942)
    assert ("TN  G\n" in ran.out, "a build reads only files that end in .yaml" in ran.err) == (True, True)


@pytest.mark.parametrize(("batch", "row"), [(2**22 - 1, 1), (2**22, 0)])
def test_a_launch_has_fewer_than_2_to_the_32_work_items(ask, tree, batch, row):
    """Row 1 has four tiles of 256 threads for each matrix, and row 0 one."""
    tree.edit(GRID, "[256, 256, 1, 256]", "[2048, 2048, 1, 256]")
    answer = ask(GRID, "--size", f"128,128,{batch},256")
    assert winner(answer) == (GRID, row)
    assert ["LaunchLimits" in each["reason"] for each in answer["passed_over"]] == [True] * (1 - row)


@pytest.mark.parametrize(
    ("architecture", "is_older", "edits", "size", "refused", "fails"),
    [
        ("gfx942", False, {}, (2**16, 2**16, 16, 64), True, True),
        ("gfx942", True, {}, (2**16, 2**16, 16, 64), False, True),
        ("gfx942", False, {"StreamK": 3}, (2**16, 2**16, 16, 64), False, False),
        ("gfx942", False, {"GlobalSplitU": 2}, (2**16, 2**16, 8, 64), False, True),
        ("gfx1201", True, {}, (8, 2**23, 1, 8), False, True),
        ("gfx1201", False, {}, (8, 2**23, 1, 8), False, False),
    ],
)
def test_a_launch_that_the_runtime_does_not_refuse_may_still_fail(
    tree, architecture, is_older, edits, size, refused, fails
):
    revision = base_revision().but("any", build=Build(is_older=is_older))
    file = CheckedFile(parse_logic(tree.text(GRID).encode()), "", Place(), revision, None)
    predicates = Predicates({**file.derived[1].state, **edits}, file.problem, revision)
    assert (bool(predicates.refusal(size)), bool(predicates.launch_fault(size, architecture))) == (refused, fails)


@pytest.mark.parametrize(("n", "row"), [(4096, 0), (4097, 1)])
def test_partial_results_may_take_128_mib(ask, tree, n, row):
    tree.edit(GRID, "GlobalSplitU: 1", "GlobalSplitU: 2")
    assert winner(ask(GRID, "--size", f"4096,{n},1,4096")) == (GRID, row)


def test_a_size_without_a_kernel_is_told_the_nearest_tuned_one(ask, cli):
    assert ask(EQUALITY, "--size", "3000,3000,1,2000")["nearest"]["size"] == [4096, 4096, 1, 4096]
    assert "the nearest tuned size is [1024, 1024, 1, 1024]" in cli("which", EQUALITY, "--size", "5,5,1,5").out


def test_a_file_that_is_cut_off_is_named(tree, cli):
    tree.write(GRID, tree.text(GRID)[:900])
    ran = cli("which", GFX942, *TUNED)
    assert (ran.code, f"left out {GRID}" in ran.err, "Demo_MT128x128x64" in ran.out) == (1, True, True)


@pytest.mark.parametrize("path", [EQUALITY, LISTED])
def test_a_file_as_people_save_it_gives_the_same_answer(ask, tree, path):
    clean = ask(path, *TUNED)
    tree.write(path, "\ufeff" + tree.text(path).replace("Efficiency\n", "Efficiency  # usual\n").replace("\n", "\r\n"))
    assert ask(path, *TUNED) == clean


@pytest.mark.parametrize(
    ("arguments", "told"),
    [
        ([EQUALITY], "one of --size"),
        ([EQUALITY, *TUNED, "--bench", HALF], "one of --size"),
        *(
            ([EQUALITY, "--size", size], "M,N,BATCH,K")
            for size in ("1,2,3", "a,b,c,d", "0,1,1,1", "-1,1,1,1", "9" * 30 + ",1,1,1")
        ),
        (["library", *TUNED], "gfx942, gfx950 or gfx1250"),
        (["library", *TUNED, "--architecture", "gfx905"], "no logic file is for"),
        (["library", *TUNED, "--like", "library"], "one readable logic file"),
        (["library", *TUNED, "--like", "absent.yaml"], "no such file"),
        ([EQUALITY, *TUNED, "--chip-id", "75a3"], "plays no part on gfx942"),
        ([EQUALITY, *TUNED, "--revision", "2020"], "--revision takes"),
        ([EQUALITY, "--bench-log", "absent.log"], "cannot read absent.log"),
        ([EQUALITY, "--bench-log", GRID], "holds no hipblaslt-bench command"),
    ],
)
def test_bad_usage(tree, cli, arguments, told):
    ran = cli("which", *arguments)
    assert (ran.code, ran.out, told in ran.err) == (2, "", True)


def test_a_size_needs_one_problem_type(tree, cli):
    copy(tree, GRID, "plain", "  UseBias: 1\n", "")
    ran = cli("which", GFX942, *TUNED)
    assert (ran.code, "--like" in ran.err) == (2, True)


def test_text_from_a_file_cannot_act_in_the_terminal(tree, cli):
    tree.edit(EQUALITY, "Demo_MT128x128x64", '"\\e[31m##[error]x"')
    out = cli("which", EQUALITY, *TUNED).out
    assert ("\x1b" in out, "##[" in out, "[error]x" in out) == (False, False, True)


def test_every_real_equality_size_finds_its_row(shared, cli):
    files = (shared / "corpus" / "2026").rglob("Equality/*.yaml")
    rows = 0
    for path in files:
        table = table_of(parse_logic(path.read_bytes()))
        flags = [f"--size={','.join(map(str, size))}" for size in table.sizes]
        lines = cli("which", path, *flags, "--format", "json").out.splitlines()
        assert [json.loads(line)["chosen"]["row"] for line in lines] == list(table.positions)
        rows += len(lines)
    assert rows > 30


def test_a_library_type_that_is_newer_is_not_called_broken(ask, tree):
    tree.edit(GRID, "GridBased", "MeshBased")
    assert winner(ask(GFX942, *TUNED)) == (EQUALITY, 0)
    assert ask(GFX942, "--size", "5,5,1,5")["undecided"].startswith(f"the search cannot follow {GRID}")


def test_each_stepping_and_gpu_has_a_library_of_its_own(ask, tree, cli):
    names = "gfx1170", "gfx1171", "gfx1250", "gfx1250-strict"
    for name in names:
        tree.write(f"gpus/{name}/Equality/gemm.yaml", tree.text(LISTED).replace("gfx1250", name))
    assert json.loads(cli("coverage", "gpus", "--format", "json").out)["gpus"] == list(names)
    for name in names:
        assert ask("gpus", *TUNED, "--architecture", name)["steps"][0]["paths"] == [f"gpus/{name}/Equality/gemm.yaml"]
