"""Headers, places, GPUs, size tables and the rules across files."""

from pathlib import Path

import pytest

from ..support import EQUALITY, FIXTURES, GFX950, GRID, LISTED, RANGE

ROW = "[4096, 4096, 1, 4096]"
GFX90A = ("gfx942", "gfx90a", "aquavanjaram", "aldebaran", *("[9, 4, 2]", "[9, 0, 10]") * 2)


def grades(tree, *paths, **settings):
    return [(f.rule, f.severity) for f in tree.findings(*paths, **settings)]


@pytest.mark.parametrize(
    ("path", "edit", "folder", "expected"),
    [
        (EQUALITY, GFX90A, "aldebaran/104CU/Equality", [("folder-cu-count", "warning")]),
        (EQUALITY, GFX90A, "aldebaran/110CU/Equality", []),
        (EQUALITY, (), "aldebaran/Equality", [("folder-architecture", "error")]),
        (
            EQUALITY,
            ("DeviceNames", "CUCount: 38\nDeviceNames"),
            "aquavanjaram/gfx942_80cu/Equality",
            [("folder-cu-count", "error")],
        ),
        (
            EQUALITY,
            ("DeviceNames", "CUCount: 80\nDeviceNames"),
            "aquavanjaram/gfx942/Equality",
            [("folder-cu-count", "error")],
        ),
        (EQUALITY, ("DeviceNames", "CUCount: 304\nDeviceNames"), "aquavanjaram/gfx942/Equality", []),
        (EQUALITY, (), "aquavanjaram/gfx942/StreamK", []),
        (EQUALITY, (), "scratch/GridBased", []),
        (EQUALITY, (), "aldebaran/gfx942/Equality", [("folder-architecture", "error")]),
        (EQUALITY, ("DeviceNames", "CUCount: 304.0\nDeviceNames"), "a", [("header-value", "error")]),
        (EQUALITY, ("Type: Equality", "Type: Euclidean"), "a", [("header-value", "error")]),
        (GFX950, (), "gfx950/gfx950_id75a3/Custom", [("chip-id", "error")]),
        (GRID, (), "aquavanjaram/gfx942/Gridbased", []),
        (GFX950, (), "gfx950/gfx950_id75a3/Equality", [("chip-id", "error")]),
        (GFX950, ("75a0", "75a3"), "gfx950/gfx950_75a3/Equality", [("chip-id", "error")]),
        (GFX950, ("75a0", "75A3, Device 75a2"), "gfx950/gfx950_id75a3/Equality", []),
        (LISTED, (), "gfx1250v0/Equality", [("folder-architecture", "error")]),
        (LISTED, ("- gfx1250", "- gfx1250v0"), "gfx1250v0/Equality", []),
        (
            LISTED,
            ("gfx1250\n- [", "'{Architecture: gfx1250, CUCount: 8}'\n- ["),
            "gfx1250/gfx1250_8cu/Equality",
            [("header-value", "error")],
        ),
        (LISTED, ("- null\n", ""), "gfx1250/Equality", [("shifted-list", "error")]),
    ],
)
def test_header_against_place(tree, path, edit, folder, expected):
    assert grades(tree, tree.move(tree.edit(path, *edit), folder)) == expected


@pytest.mark.parametrize(
    ("family", "old", "new", "told"),
    [
        ("mx", "gfx1250", "gfx1250", None),
        ("mx", "MXBlockA: 32", "MXBlockA: 16", None),
        ("subtile", "MXBlockA: 32", "MXBlockA: 16", "blocks of 16"),
        ("mfma", " DataType: 4", " DataType: 15", "only the fnuz flavour"),
        ("mfma", " DataType: 4", " DataType: 11", None),
        ("mfma", " DataType: 4", " DataType: 21", "no matrix instruction for Float4"),
        ("wmma_gfx12", " DataType: ", " DataType: 11 #", "only the OCP flavour"),
        ("wmma_gfx11", "  Batched", "  Sparse: 1\n  Batched", "no sparse"),
        ("xf32", "gfx950\nDevice", "gfx90a\nDevice", "no xf32"),
    ],
)
def test_what_the_gpu_can_execute(tree, family, old, new, told):
    tree.write("a.yaml", (FIXTURES / "kernels" / f"{family}.yaml").read_text())
    messages = [f.message for f in tree.findings(tree.edit("a.yaml", old, new), select=["gpu-capability"])]
    assert [told in message for message in messages] == ([True] if told else [])


def test_a_retired_gpu_is_one_finding_for_the_file(tree):
    text = tree.text(EQUALITY).replace("gfx942", "gfx940").replace("[9, 4, 2]", "[9, 4, 1]")
    assert grades(tree, tree.write("a.yaml", text)) == [("retired-gpu", "error")]


@pytest.mark.parametrize(
    ("path", "old", "new", "expected"),
    [
        (EQUALITY, "[0, 612.0]", "[-1, 612.0]", [("row-out-of-range", "error")]),
        (EQUALITY, "[0, 612.0]", "[0.0, 612.0]", [("malformed-row", "error")]),
        (EQUALITY, "[0, 612.0]", "[0]", [("malformed-row", "error")]),
        (GRID, "[0, 0.0]", "[0]", []),
        (EQUALITY, ROW, "[4096, 4096, 1, 4096, 1, 1, 1, 1]", []),
        (EQUALITY, ROW, "[4096, 4096, 1, 4096, 1]", [("malformed-row", "warning")]),
        (EQUALITY, "IndexOrder: [2, 3, 0, 1]", "IndexOrder: null", [("malformed-row", "error")]),
        (EQUALITY, "RangeLogic", f"- - {ROW}\n  - [0, 1.0]\nRangeLogic", [("duplicate-size", "warning")]),
        (GRID, "[256, 256, 1, 256]", "[2048, 2048, 1, 2048]", [("duplicate-size", "warning")]),
        (GRID, "[2048, 2048, 1, 2048]", "[2048, 2048, 1, 100]", [("dead-row", "warning")]),
        (RANGE, "[257, 512, 1, 64", "[2, 200, 1, 64", [("unreachable-range", "warning")]),
        (RANGE, "[257, 512, 1, 64", "[257, -1, -1, -1", []),
        (RANGE, "  DepthU: 32", "  DepthU: 32\n  AssertSummationElementMultiple: 32", [("dead-row", "warning")]),
        (RANGE, "  DepthU: 32", "  DepthU: 32\n  AssertFree1ElementMultiple: 128", [("dead-row", "error")]),
        (EQUALITY, "SolutionIndex: 1", "SolutionIndex: 7", [("solution-index", "warning")]),
        (EQUALITY, "SolutionIndex: 1", "SolutionIndex: 1.0", [("solution-index", "error")]),
    ],
)
def test_tables(tree, path, old, new, expected):
    assert [grade for grade in grades(tree, tree.edit(path, old, new)) if grade[1] != "note"] == expected


@pytest.mark.parametrize(
    ("keys", "size", "predicate"),
    [
        ("AssertFree0ElementMultiple: 8", "[4100, 64, 1, 64]", "Free0SizeMultiple"),
        ("AssertFree1ElementMultiple: 8", "[64, 4100, 1, 64]", "Free1SizeMultiple"),
        ("GlobalSplitU: 4", "[64, 64, 1, 96]", "GlobalSplitUCheckMinK"),
        ("GlobalSplitU: 4", "[64, 64, 1, 128]", None),
        ("GlobalSplitU: 1", "[4096, 4096, 16385, 64]", "WorkgroupNumberCheck"),
        ("GlobalSplitU: 1", "[4096, 4096, 16383, 64]", None),
        (
            "GlobalSplitU: 2\n  GlobalSplitUAlgorithm: MultipleBufferSingleKernel",
            "[8192, 4096, 16, 64]",
            "SynchronizerSizeCheck",
        ),
        ("GlobalSplitU: 1", "[128, 1, 1, 16777216]", "BufferLoadOffsetLimitCheck"),
        ("GlobalSplitU: 1", "[16777216, 128, 1, 64]", "BufferStoreOffsetLimitCheck"),
        ("BatchSizeEqual: 1", "[64, 64, 2, 64]", "BatchSizeEqual"),
        ("AssertSizeEqual: {0: 64, 1: -1}", "[128, 64, 1, 64]", "SizeEqual"),
        ("AssertSizeEqual: {0: 64, 1: -1}", "[64, 128, 1, 64]", None),
        ("AssertSizeGreaterThan: {3: 64}", "[64, 64, 1, 64]", "SizeGreaterThan"),
        ("AssertSizeLessThan: {1: 64}", "[64, 64, 1, 64]", "SizeLessThan"),
        ("AssertStrideAEqual: {0: 2}", "[64, 64, 1, 64]", "StrideAEqual"),
    ],
)
def test_a_dead_row_names_its_predicate(tree, keys, size, predicate):
    findings = tree.findings(tree.edit(EQUALITY, "GlobalSplitU: 1", keys, ROW, size))
    assert [(f.rule, f.severity, f"{predicate} fails" in f.message) for f in findings] == [
        ("dead-row", "error", True)
    ] * bool(predicate)


def test_a_row_is_held_against_the_derived_state_not_the_stored_one(tree):
    text = (FIXTURES / "kernels" / "mx.yaml").read_text().replace("FreeSize", "Equality")
    table = "IndexOrder: [2, 3, 0, 1]\nExactLogic: [[[64, 64, 1, 48], [0, 1.0]]]"
    (finding,) = tree.findings(tree.write("a.yaml", text.replace("IndexOrder: null\nExactLogic: null", table)))
    assert "K = 48 is not a multiple of 32" in finding.message


def test_rows_that_one_mistake_kills_are_one_finding(tree):
    rows = "".join(f"- - [64, 64, 1, {k}]\n  - [0, 1.0]\n" for k in range(1, 6))
    (finding,) = tree.findings(tree.edit(EQUALITY, "RangeLogic", rows + "RangeLogic"))
    assert [place.label for place in finding.related].count("likewise") == 4


def test_siblings_may_differ_in_written_out_defaults_and_across_variants(tree):
    tree.edit(RANGE, "  UseBeta: true\n", "  UseE: false\n  MacDataTypeA: 4\n  IndexAssignmentsA: [3, 0, 2]\n")
    tree.write(GFX950.replace("gfx950/Eq", "gfx950_id75a3/Eq"), tree.text(GFX950).replace("75a0", "75a3"))
    assert tree.findings() == []


def test_a_run_on_one_file_reports_what_the_tree_reports_for_it(tree):
    tree.edit(GRID, "Device 0050", "Device 0051")
    tree.edit(RANGE, "UseBias: 1", "UseBias: 2")
    in_tree = tree.findings("library", "faulty")
    assert {f.rule for f in in_tree} >= {"sibling-devices", "sibling-range", "xcc-mapping"}
    for path in map(str, Path().rglob("*.yaml")):
        assert tree.findings(path) == [f for f in in_tree if f.location.path == path]


def test_uids_are_compared_across_files_only_in_a_folder(tree):
    tree.edit(GFX950, "  DepthU: 64", "  DepthU: 64\n  SolutionUID: 0uDemoFirst0")
    assert (grades(tree), grades(tree, EQUALITY, GFX950)) == ([("duplicate-uid", "error")], [])


def test_namesakes_outside_a_tree_are_compared_within_the_named_folder(tree):
    tree.write("flat/a/x.yaml", tree.text(GRID))
    tree.write("flat/b/x.yaml", tree.text(GRID).replace("0050", "0051"))
    assert grades(tree, "flat", ignore=["joined-duplicate-size"]) == [("sibling-devices", "error")] * 2


def test_a_twin_of_the_wrong_type_is_no_fault_of_the_range_file(tree):
    tree.edit(GFX950, "Type: Equality", "Type: GridBased")
    assert grades(tree) == [("folder-library-type", "error")]


def test_an_inherited_uid_is_a_repeated_one(tree):
    tree.edit(GRID, "  TransposeLDS", "  SolutionUID: 0uShared\n  TransposeLDS")
    assert grades(tree, GRID) == [("duplicate-uid", "error")]


def test_a_written_assertion_kills_a_row_of_an_unconfirmed_solution(tree):
    tree.edit(EQUALITY, "  UseBeta: true", "  UseBeta: true\n  ScaleZeroPointA: true", ROW, "[64, 64, 1, 100]")
    assert grades(tree, EQUALITY) == [("unconfirmed", "error"), ("dead-row", "error")]


def test_a_link_is_judged_in_its_own_place(tree):
    link = Path(EQUALITY.replace("gfx942/", "gfx942_38cu/"))
    link.parent.mkdir(parents=True)
    link.symlink_to(Path(EQUALITY).resolve())
    assert ("folder-cu-count", "error") in grades(tree)


def test_no_solution_is_called_unused_beside_a_row_that_points_past_the_list(tree):
    assert [severity for _, severity in grades(tree, tree.edit(GFX950, "[1, 410.5]", "[7, 410.5]"))] == ["error"]
