"""Mistakes that pass a build's checks, and messages that must not mislead."""

import shutil
from pathlib import Path

import pytest

from ..support import EQUALITY, GFX950, GRID, KERNELS, LISTED

LATEST = {"revision": "latest"}
SIZE = "[4096, 4096, 1, 4096]"


def with_key(tree, *lines):
    return tree.edit(EQUALITY, "  DepthU: 64\n", "".join(f"  {line}\n" for line in ("DepthU: 64", *lines)))


def only(tree, *paths, **settings):
    (finding,) = tree.findings(*paths, **settings)
    return finding


def test_the_launch_must_have_the_kernels_threads(tree):
    finding = only(tree, tree.edit(EQUALITY, "WorkGroup: [32, 8, 1]", "WorkGroup: [16, 4, 1]"))
    assert (finding.rule, finding.severity) == ("launch-size", "error")
    assert "= 64 threads, but the kernel is generated for 256" in finding.message
    assert "WorkGroup: [8, 32, 1]" in finding.help
    assert tree.findings(tree.edit(EQUALITY, "[16, 4, 1]", "[8, 32, 1]")) == []


@pytest.mark.parametrize(
    ("metric", "settings", "is_known"),
    [
        ("DeviceEficiency", {}, False),
        ("ExperimentalGrid", {}, False),
        ("ExperimentalStreamK", LATEST, True),
        ("ExperimentalDTree", {}, True),
        ("ExperimentalDTree", LATEST, False),
    ],
)
def test_an_unknown_metric_loses_the_architecture(tree, metric, settings, is_known):
    findings = tree.findings(tree.edit(EQUALITY, "DeviceEfficiency", metric), **settings)
    assert [(f.severity, "every GEMM" in f.message) for f in findings] == [("error", True)] * (not is_known)


@pytest.mark.parametrize(
    ("version", "expected"),
    [("4.33.0", ["note"]), ("5.1.0", ["note"]), ("5.0.0", []), ("5.0", ["error"]), ("latest", ["error"])],
)
@pytest.mark.parametrize("path", [EQUALITY, LISTED])
def test_the_required_version(tree, path, version, expected):
    findings = tree.findings(tree.edit(path, "5.0.0", version))
    assert [finding.severity for finding in findings] == expected
    assert all(finding.location.source[finding.location.column - 1 :].startswith(version) for finding in findings)


@pytest.mark.parametrize(
    ("old", "new", "rules"),
    [
        ("Custom_Gemm", "Custom_Renamed", []),
        (".name: Custom_Gemm", ".name: Custom_Renamed", []),
        (".amdhsa_kernel Custom_Gemm", ".amdhsa_kernel Custom_Renamed", ["custom-kernel-symbol"]),
        ("Custom_Gemm\n    .symbol: Custom_Gemm", "Custom_Renamed\n    .symbol: Other", ["custom-kernel-symbol"]),
        ("amdhsa.kernels", "other", ["custom-kernel-symbol"]),
    ],
)
def test_a_kernels_symbols(tree, old, new, rules):
    tree.write("kernels/Custom_Renamed.s", (KERNELS / "Custom_Renamed.s").read_text().replace(old, new))
    findings = tree.findings(with_key(tree, "CustomKernelName: Custom_Renamed"), custom_kernels="kernels")
    assert [finding.rule for finding in findings] == rules


@pytest.mark.parametrize(("features", "count"), [("", 1), ("\n  Features: {SupportsBias: false}", 0)])
def test_a_config_that_leaves_out_a_feature_lacks_it(tree, features, count):
    shutil.copytree(KERNELS, "kernels")
    tree.edit("kernels/Custom_Gemm.s", ", UseBias: 1}", "}" + features)
    path = with_key(tree, "CustomKernelName: Custom_Gemm")
    findings = tree.findings(path, custom_kernels="kernels", select=["custom-kernel-problem"], **LATEST)
    assert ["without UseBias" in finding.message for finding in findings] == [True] * count


def test_no_suggestion_offers_a_kernel_that_overflows(tree):
    finding = only(tree, tree.edit(EQUALITY, "MIWaveTile: [4, 4]", "MIWaveTile: [16, 12]"))
    assert (finding.rule, finding.suggestions) == ("rejected-solution", ())
    assert only(tree, tree.edit(EQUALITY, "DepthU: 64", "DepthU: 32")).rule == "register-overflow"


@pytest.fixture
def open_checkout(tree):
    """Upstream's table leaves the value of a size assertion open."""
    tree.write("Tensile/Common/ValidParameters.py", "validParameters = {'AssertSizeEqual': -1}\n")
    return {"tensile_root": "Tensile"}


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        ("{0: 4096, 1: -1}", []),
        ("{0: 4096.0}", [("unloadable-value", "4096.0")]),
        ("{2: true}", [("unloadable-value", "true")]),
        ("{0: -2}", [("unloadable-value", "-2")]),
        ("{M: 4096}", [("unloadable-value", "M")]),
        ("5", [("wrong-type", "5")]),
        ("[4096]", [("wrong-type", "[4096]")]),
    ],
)
def test_types_inside_a_size_assertion(tree, open_checkout, value, expected):
    path = with_key(tree, f"AssertSizeEqual: {value}")
    for settings in ({}, open_checkout):
        places = [(f.rule, f.location) for f in tree.findings(path, ignore=["dead-row"], **settings)]
        assert [(rule, at.source[at.column - 1 : at.end_column - 1]) for rule, at in places] == expected


def test_an_edit_of_stored_results_is_one_warning_with_the_derived_values(tree):
    finding = only(tree, with_key(tree, "MacroTile0: 256", "MacroTile1: 128", "NumThreads: 512"))
    assert (finding.rule, finding.key) == ("discarded-value", "MacroTile0")
    assert finding.help.endswith("write MacroTile0: 128 and NumThreads: 256")


@pytest.mark.parametrize(("part", "count"), [("Bias", 1), ("BiasSB", 1), ("BiasS", 0), ("Bias_S_UA", 0)])
def test_bias_types_need_the_output_type_unless_the_name_says_fp32(tree, part, count):
    text = tree.text(EQUALITY).replace("UseBias: 1", "UseBias: 1\n  BiasDataTypeList: [0]")
    assert [f.rule for f in tree.findings(tree.write(f"Cijk_Alik_Bljk_HHS_BH_{part}.yaml", text))] == [
        "bias-types"
    ] * count


@pytest.mark.parametrize(
    ("name", "extra", "keys"),
    [
        ("HHS_BH_Bias", "", []),
        ("HBH_Bias", "", []),
        ("tuned_by_hand", "UseScaleAlphaVec: 1", []),
        ("HHS_BH_Bias_FDMN", "UseScaleAlphaVec: 3", []),
        ("HSS_BH_Bias", "", ["DestDataType"]),
        ("HHH_BH_Bias", "", ["ComputeDataType"]),
        ("BBS_BH_Bias", "", ["DataType"]),
        ("F8H_HHS_BH_Bias", "", ["DataTypeA"]),
        ("HF8_HHS_BH_Bias", "", ["DataTypeB"]),
        ("F8H_HHS_BH_Bias", "DataTypeA: 11", []),
        ("F8NH_HHS_BH_Bias", "DataTypeA: 11", []),
        ("HHS_BH_Bias", "DataTypeA: 11", ["DataTypeA"]),
        ("HHS_BH_Bias", "UseScaleAlphaVec: 1", ["UseScaleAlphaVec"]),
        ("HHS_BH_Bias_HA_S", "Activation: true\n  ActivationType: all", ["ActivationType"]),
        ("HHS_BH_Bias_A_S", "Activation: true\n  ActivationType: all", []),
    ],
)
def test_a_name_against_the_problem_type(tree, name, extra, keys):
    path = tree.write(
        f"Cijk_Alik_Bljk_{name}.yaml", tree.text(EQUALITY).replace("UseBias: 1", f"UseBias: 1\n  {extra}")
    )
    assert [finding.key for finding in tree.findings(path, select=["name-promise"])] == keys


@pytest.mark.parametrize(
    ("path", "old", "new", "count"),
    [
        (GRID, "UseBias: 1", "UseBias: 0", 1),
        (EQUALITY, "UseBias: 1", "UseBias: 0", 0),
        (GRID, "DeviceNames", "CUCount: 80\nDeviceNames", 1),
        (EQUALITY, "DeviceNames", "CUCount: 80\nDeviceNames", 0),
        (GRID, "DeviceEfficiency", "ExperimentalStreamK", 1),
    ],
)
def test_exact_sizes_need_a_library_that_serves_the_same_problems(tree, path, old, new, count):
    tree.edit(path, old, new)
    assert [f.location.path for f in tree.findings(select=["no-fallback"])] == [EQUALITY] * count


def test_a_fallback_that_the_run_leaves_out_is_not_missed(tree):
    tree.write(GRID.replace("Bljk", "Bjlk"), tree.text(GRID).replace("TransposeB: false", "TransposeB: true"))
    assert tree.findings(select=["no-fallback"], exclude=[GRID]) == []
    Path(GRID).unlink()
    assert len(tree.findings(select=["no-fallback"], architecture="gfx942")) == 1


@pytest.mark.parametrize(
    ("path", "key", "count"),
    [(GFX950, "BiasDataTypeList: [0, 4, 7]", 1), (GFX950, "UseScaleCD: true", 0), (GRID, "BiasDataTypeList: [4]", 0)],
)
def test_tables_are_joined_by_shard_name(tree, path, key, count):
    tree.write(path.replace(".yaml", "_more.yaml"), tree.text(path).replace("UseBias: 1", f"UseBias: 1\n  {key}"))
    assert len(tree.findings(select=["joined-duplicate-size"])) == count


def test_single_kernel_reduction_is_sound_with_one_tile_along_m(tree):
    tree.edit(LISTED, "GlobalSplitU: 1", "GlobalSplitU: 2\n    GlobalSplitUAlgorithm: MultipleBufferSingleKernel")
    assert only(tree, LISTED).rule == "single-kernel-reduction"
    assert tree.findings(tree.edit(LISTED, "MIWaveTile: [4, 4]", "MIWaveTile: [1, 4]")) == []


def test_a_copy_is_known_whatever_its_comments_and_inherited_keys(tree):
    text = tree.text(GRID)
    second = text[text.index("- SolutionIndex: 1") : text.index("IndexOrder")]
    copy = second.replace("- SolutionIndex: 1", "- # a copy\n  SolutionIndex: 2\n  TransposeLDS: 1").replace(
        "Demo", "X"
    )
    finding = only(tree, tree.edit(GRID, "IndexOrder", copy + "IndexOrder"), select=["duplicate-solution"])
    assert (finding.solution, finding.severity, finding.message) == (2, "note", "this solution is a copy of solution 1")


@pytest.mark.parametrize(("value", "severity"), [(1, "warning"), (2, "error")])
def test_an_unknown_multiple_of_one_builds(tree, value, severity):
    finding = only(tree, with_key(tree, f"AssertRowMultiple: {value}"))
    assert (finding.rule, finding.severity) == ("unknown-assertion", severity)


@pytest.mark.parametrize(("key", "count"), [("FusedGemmA2A: true", 0), ("FusedA2A: GemmA2A", 0), ("UseE: false", 1)])
@pytest.mark.parametrize("more", ["256, 8", "4096, 4096, 4096, 4096, 256, 8"])
def test_a_fused_all_to_all_size_has_two_more_numbers(tree, key, more, count):
    tree.edit(EQUALITY, "UseBias: 1", f"UseBias: 1\n  {key}", SIZE, SIZE.replace("]", f", {more}]"))
    assert len(tree.findings(EQUALITY, select=["malformed-row"])) == count


@pytest.mark.parametrize(
    ("edit", "lost"), [(("Bias: 1", "Bias: true"), "every GEMM"), (("Beta: true", "Beta: 1"), ".dat")]
)
def test_a_mismatch_says_how_much_it_loses(tree, edit, lost):
    assert lost in only(tree, tree.edit(EQUALITY, *edit)).message


@pytest.mark.parametrize("start", ["", "\ufeff# tuned today\n---\n"])
def test_benchmark_data_is_skipped_unread(tree, start):
    data = f"{start}- MinimumRequiredVersion: 5.0.0\n- ProblemSizes:\n  - Exact: {SIZE}\n- DepthU: [cut off"
    report = tree.report(tree.write("Cijk_Alik_Bljk_HHS_BH_00.yaml", data.replace("\n", "\r\n")))
    assert (report.exit_code, report.summary.skipped, report.summary.files) == (0, 1, 0)


@pytest.mark.parametrize("tail", ["- null\n- null\n- DeviceEfficiency\n- Equality\n", "- null\n"])
def test_classic_logic_is_named(tree, tail):
    text = tree.text(LISTED).partition("- null")[0] + tail
    classic = text.replace("Valid: true", "Valid: true\n    CheckDimOverflow: 0\n    DisableKernelPieces: 0")
    assert "classic Tensile" in only(tree, tree.write(LISTED, classic)).message


def test_one_finding_lists_all_that_must_follow_an_instruction(tree):
    with_key(tree, "MIInputPerThreadA: 4", "MIInputPerThreadB: 4", "MacroTile0: 128")
    finding = only(tree, tree.edit(EQUALITY, "[16, 16, 16, 1]", "[32, 32, 8, 1]", "DepthU: 64", "DepthU: 32"))
    assert finding.help == (
        "write MatrixInstM: 32, MatrixInstN: 32, MatrixInstK: 8, MIBlock: [32, 32, 8, 1, 1, 1] and MacroTile0: 256"
    )


def test_an_instruction_that_cannot_work_says_so_at_once(tree):
    finding = only(tree, tree.edit(EQUALITY, "[16, 16, 16, 1]", "[32, 32, 8, 1]"))
    assert "one obstacle remains" in finding.notes[0] and "LDS" in finding.notes[0]


def test_an_instruction_for_other_types_is_not_followed(tree):
    finding = only(tree, tree.edit(EQUALITY, "[16, 16, 16, 1]", "[16, 16, 4, 1]"))
    assert finding.help.startswith("gfx942 has no instruction [16, 16, 4, 1] for Half by Half: use")
