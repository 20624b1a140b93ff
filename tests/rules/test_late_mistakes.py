"""Misspelt keys, what only upstream's gate minds, hand-written kernels, and what is newer than yamlcheck."""

import shutil
from pathlib import Path

import pytest

from yamlcheck import UsageError
from yamlcheck.analysis.kernel_configs import as_laid_over
from yamlcheck.schema.keys import is_uid, known_keys
from yamlcheck.schema.revisions import latest_revision
from yamlcheck.spelling import nearest

from ..derive.kernels import edited_kernel
from ..support import EQUALITY, FIXTURES, GRID, KERNELS, LISTED, RANGE, run_command

DEPTH = "  DepthU: 64"
SOURCE = """
.amdgcn_target "amdgcn-amd-amdhsa--gfx942"
.amdhsa_kernel Mine
  .amdhsa_next_free_vgpr 512 // of both kinds
  .amdhsa_group_segment_fixed_size 65536
  // .amdhsa_group_segment_fixed_size 131072
.end_amdhsa_kernel
.amdgpu_metadata
---
custom.config:
  InternalSupportParams: {KernArgsVersion: 2}
amdhsa.kernels:
- .name: Mine
  .group_segment_fixed_size: 32768
  .max_flat_workgroup_size: 256
  .wavefront_size: 64
...
.end_amdgpu_metadata
"""


def graded(tree, path, **settings):
    return [(f.rule, f.severity, f.help) for f in tree.findings(path, **settings) if f.severity != "note"]


@pytest.mark.parametrize("typed", ["DeptU", "depthU", "DepthV", "DpethU", "Depth_U"])
def test_a_near_miss_of_a_parameter_that_the_solution_lacks_is_an_error(tree, typed):
    tree.edit(EQUALITY, DEPTH, f"  {typed}: 64")
    assert ("unknown-key", "error", "did you mean DepthU?") in graded(tree, EQUALITY)


def test_a_near_miss_beside_the_parameter_is_a_warning(tree):
    tree.edit(EQUALITY, DEPTH, f"{DEPTH}\n  DeptU: 32")
    assert graded(tree, EQUALITY) == [("unknown-key", "warning", "did you mean DepthU?")]


@pytest.mark.parametrize("edit", [("  UseBeta:", "  UseBetta:"), ("DefaultSolution:", "DefaultSolutions:")])
def test_a_near_miss_outside_a_solution_is_an_error_too(tree, edit):
    assert ("unknown-key", "error") in [grade[:2] for grade in graded(tree, tree.edit(EQUALITY, *edit))]


def test_a_parameter_for_another_tensor_may_be_new_unless_the_revision_is_known(tree):
    tree.edit(EQUALITY, DEPTH, f"{DEPTH}\n  LdsPadC: 8")
    assert [grade[1] for grade in graded(tree, EQUALITY)] == ["warning"]
    assert [grade[1] for grade in graded(tree, EQUALITY, revision="2026-07")] == ["error"]


def test_a_name_in_a_checkouts_code_does_not_excuse_a_miswritten_parameter():
    known = known_keys(latest_revision().but("checkout", other_keys=["depthU", "NewThing"]), "solution")
    assert "NewThing" in known and "depthU" not in known


def test_a_hint_is_near():
    assert nearest("DeviceLDS", ["Device"]) is None
    assert nearest("relo", ["relu", "gelu"]) == "relu"


@pytest.mark.parametrize(
    ("edit", "rule"),
    [
        (("- {Min", "# tuned by hand\n- {Min"), "header-layout"),
        (("MatrixInstK: 32", "MatrixInstK: '32'"), "quoted-number"),
        (("WorkGroup: [32, 4, 1]", 'WorkGroup: [32, "4", 1]'), "quoted-number"),
        (("DataType: 7", "DataType: '7'"), "quoted-number"),
    ],
)
def test_what_fails_the_gate_is_an_error_where_the_build_runs_it(tree, edit, rule):
    tree.edit(LISTED, *edit)
    assert [grade[:2] for grade in graded(tree, LISTED)] == [(rule, "warning")]
    assert [grade[:2] for grade in graded(tree, LISTED, tensile_root=FIXTURES / "checkout", engine="builtin")][:1] == [
        (rule, "error")
    ]


def test_the_gate_misses_a_key_in_the_defaults_of_a_list(tree):
    tree.write(LISTED, tree.text(LISTED).replace("    Valid: true\n", "") + "- {Valid: true}\n")
    assert [grade[:2] for grade in graded(tree, LISTED, revision="2026-07")] == [("missing-gate-key", "error")]


def test_a_quoted_number_that_the_gate_does_not_read_passes(tree):
    assert graded(tree, tree.edit(LISTED, "DepthU: 128", "DepthU: '128'"), revision="2026-07") == []


def test_a_uid_is_a_number_below_two_to_the_64():
    assert all(map(is_uid, ["0u0", "0Uz", "0uLygHa16AHYF"]))
    assert not any(map(is_uid, ["0u", "0u01", "0uLygHa16AHYG", "0u100000000000", "0x12", "0ua-b", "", 12, None]))


def test_one_uid_in_two_spellings_is_a_duplicate(tree):
    assert [grade[0] for grade in graded(tree, tree.edit(EQUALITY, "0uDemoSecond", "0UDemoFirst0"))] == [
        "duplicate-uid"
    ]


def test_a_library_type_that_is_newer_is_unconfirmed(tree):
    tree.edit(GRID, "GridBased", "MeshBased")
    (finding,) = tree.findings(tree.move(GRID, "aquavanjaram/gfx942/MeshBased"))
    assert finding.rule == "unconfirmed" and "MeshBased" in finding.message


def test_a_table_beside_the_logic_is_unconfirmed_and_a_missing_one_is_broken(tree):
    text = tree.text(GRID)
    tree.write(GRID, text[: text.index("ExactLogic")] + "ExactLogic: null\n" + text[text.index("RangeLogic") :])
    assert [finding.rule for finding in tree.findings(GRID)] == ["malformed-row"]
    tree.write(f"{GRID}.csv.gz", b"")
    (finding,) = tree.findings(GRID)
    assert finding.rule == "unconfirmed" and ".csv.gz" in finding.message
    assert run_command("drop", GRID, "--solution", "0").returncode != 0
    assert "SolutionIndex: 1" in tree.text(GRID)


@pytest.mark.parametrize("name", ["", "name: Stale, "])
def test_a_kernel_from_a_generator_is_unconfirmed(tree, name):
    text = tree.text(LISTED)
    solution = f"- - SolutionIndex: 0\n    CustomKernel: {{{name}generator: Skinny, generatorParams: {{bm: 1}}}}\n"
    tree.write(LISTED, text[: text.index("- - Solution")] + solution + text[text.index("- [2, 3, 0, 1]") :])
    (finding,) = tree.findings(LISTED, custom_kernels=KERNELS)
    assert finding.rule == "unconfirmed" and "generator Skinny" in finding.message


@pytest.fixture
def hand_written(tree):
    tree.write("kernels/Mine.s", SOURCE)
    return tree.edit(EQUALITY, DEPTH, f"{DEPTH}\n  CustomKernelName: Mine")


@pytest.mark.parametrize(
    ("old", "new", "severity", "told"),
    [
        ("size 65536", "size 99424", "error", "99,424 bytes of LDS"),
        ("size: 32768", "size: 99424", "error", "99,424 bytes of LDS"),
        ("size: 256", "size: 64", "error", "allows 64 threads, but is launched with 256"),
        ("vgpr 512", "vgpr 520", "error", "520 vector registers"),
        ("front_size: 64", "front_size: 32", "error", "waves of 32"),
        ("--gfx942", "--gfx950", "warning", "written for gfx950"),
    ],
)
def test_a_kernels_metadata_suits_its_solution_and_its_gpu(tree, hand_written, old, new, severity, told):
    assert tree.findings(hand_written, custom_kernels="kernels") == []
    tree.edit("kernels/Mine.s", old, new)
    (finding,) = tree.findings(hand_written, custom_kernels="kernels")
    assert (finding.rule, finding.severity) == ("custom-kernel-metadata", severity) and told in finding.message


def test_an_instruction_of_nine_numbers_in_a_config_replaces_the_stored_tile():
    kernel = edited_kernel("mfma", set={"CustomKernelName": "Mine"})
    config = as_laid_over({"MatrixInstruction": [16, 16, 16, 1, 1, 2, 4, 4, 1]}, kernel.solution, kernel.deriver())
    state = kernel.derive(config).state
    assert (state["MacroTile0"], state["MacroTile1"]) == (128, 64)


def test_a_kernels_source_stands_for_the_logic_that_names_it(tree, hand_written):
    tree.edit("kernels/Mine.s", "size 65536", "size 99424")
    report = tree.report("kernels/Mine.s")
    assert report.summary.files == 1
    assert [(f.rule, Path(f.location.path)) for f in report.findings()] == [("custom-kernel-metadata", Path(EQUALITY))]


def test_a_kernel_that_no_logic_names_is_said_to_be_unchecked(tree, hand_written):
    report = tree.report(shutil.copy("kernels/Mine.s", "kernels/Min.s"))
    assert report.summary.files == 0 and "Min.s is unchecked" in report.notices[0]


def test_a_copy_of_a_kernel_does_not_pass_for_the_kernel(tree, hand_written):
    with pytest.raises(UsageError, match="is not in kernels"):
        tree.report(shutil.copy("kernels/Mine.s", "Mine.s"), custom_kernels="kernels")


def test_a_file_that_a_build_skips_is_an_error_only_in_a_library(tree):
    inside, outside = (tree.write(path, tree.text(RANGE)) for path in (RANGE.replace(".yaml", "2.yml"), "gemm.yml"))
    assert [graded(tree, path)[0][1] for path in (inside, outside)] == ["error", "warning"]
