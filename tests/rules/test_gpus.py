"""The steppings of gfx1250, the newest GPUs, and the instructions that each GPU has."""

import pytest

from yamlcheck.analysis.matrix_units import missing_instruction
from yamlcheck.engine.capabilities import capability_tables
from yamlcheck.schema.gpus import GPUS

from ..derive.kernels import edited_kernel
from ..support import FIXTURES, LISTED

HEADER = "- gfx1250\n- gfx1250\n"
WIDE_FP4 = (
    *("DataType: 15", "DataType: 21", "[16, 16, 128, 1]", "[32, 16, 128, 1]", "[16, 16, 128, 1,", "[32, 16, 128, 1,"),
    *("MatrixInstM: 16", "MatrixInstM: 32", "MIInputPerThread: 64", "MIInputPerThread: 128"),
)


def kernel_file(tree, fixture, folder, *edits):
    path = tree.write(f"other/{folder}/FreeSize/gemm.yaml", (FIXTURES / "kernels" / f"{fixture}.yaml").read_text())
    return tree.edit(path, *edits)


@pytest.mark.parametrize(
    ("folder", "architecture", "rules"),
    [
        ("gfx1250-strict/gfx1250-strict", "gfx1250-strict", []),
        ("gfx1250/gfx1250-strict", "gfx1250-strict", []),
        ("gfx1250-strict/gfx1250-strict_96cu", "{Architecture: gfx1250-strict, CUCount: 96}", []),
        ("gfx1250-strict/gfx1250-strict_96cu", "{Architecture: gfx1250-strict, CUCount: 192}", ["folder-cu-count"]),
        ("gfx1250-strict/gfx1250-strict_96cu", "gfx1250-strict", ["folder-cu-count"]),
        ("gfx1250-strict/gfx1250-strict", "gfx1250", ["folder-architecture"]),
        ("gfx1250-strict/gfx1250", "gfx1250", ["folder-architecture"]),
        ("gfx1250/gfx1250", "gfx1250-strict", ["folder-architecture"]),
        ("gfx1250", "gfx1250_strict", ["header-value"]),
        ("gfx1250", "gfx1250v0", ["header-value"]),
    ],
)
def test_the_steppings_are_two_architectures(tree, folder, architecture, rules):
    schedule = "gfx1250-strict" if "-strict" in architecture else "gfx1250"
    tree.edit(LISTED, HEADER, f"- {schedule}\n- {architecture}\n")
    path = tree.move(LISTED, f"{folder}/Equality")
    assert [rule for rule, severity, _ in tree.found(path) if severity == "error"] == rules
    assert rules or tree.found(path) == []


def test_a_misspelt_stepping_is_no_known_gpu(tree):
    path = tree.write("gemm.yaml", tree.text(LISTED).replace(HEADER, "- demo\n- gfx1250-strcit\n"))
    assert [finding.rule for finding in tree.findings(path)] == ["unconfirmed"]


@pytest.mark.parametrize(
    ("folder", "schedule", "architecture", "has_it"),
    [
        ("gfx1250", "gfx1250", "gfx1250", True),
        ("gfx1250-strict", "gfx1250-strict", "gfx1250-strict", False),
        ("gfx1250v0", "gfx1250v0", "gfx1250", False),
    ],
)
def test_the_first_stepping_lacks_the_wide_fp4_instruction(tree, folder, schedule, architecture, has_it):
    header = "Name: gfx1250\nArchitectureName: gfx1250", f"Name: {schedule}\nArchitectureName: {architecture}"
    path = kernel_file(tree, "mx", folder, *header, *WIDE_FP4)
    at_the_instruction = [found for found in tree.found(path) if found[2].startswith("MatrixInstruction")]
    assert len(at_the_instruction) == (not has_it)


@pytest.mark.parametrize(("gpu", "multicast"), [("gfx1250", True), ("gfx1250-strict", False), ("gfx1250v0", False)])
def test_a_cluster_keeps_its_barrier_where_it_cannot_multicast(gpu, multicast):
    state = edited_kernel("tdm", set={"ClusterDim": [2, 1]}, gpu=gpu, revision="latest").derive().state
    assert (state["Multicast"], state["ClusterBarrier"]) == (multicast, True)


@pytest.mark.parametrize("name", ["gfx1170", "gfx1171", "gfx1172"])
def test_gfx117x_has_the_matrix_unit_of_gfx12(tree, name):
    text = (FIXTURES / "kernels" / "wmma_gfx12.yaml").read_text().replace("gfx1201", name)
    assert tree.found(tree.write("gemm.yaml", text.replace("[12, 0, 1]", f"[11, 7, {name[-1]}]"))) == []


@pytest.mark.parametrize(
    ("gpu", "problem", "real", "unreal"),
    [
        ("gfx1250", {"DataType": "F4"}, [16, 16, 128, 1], [16, 16, 64, 1]),
        ("gfx1250", {"DataType": "F8"}, [16, 16, 64, 1], [32, 16, 128, 1]),
        ("gfx1250", {"DataType": "F8", "MXBlockA": 32, "MXBlockB": 32}, [16, 16, 128, 1], [16, 16, 64, 1]),
        ("gfx1250", {"DataType": "H"}, [16, 16, 32, 1], [16, 16, 4, 1]),
        ("gfx1250", {"DataType": "H", "Sparse": 1}, [16, 16, 64, 1], [16, 16, 32, 1]),
        ("gfx1201", {"DataType": "F8"}, [16, 16, 16, 1], [16, 16, 32, 1]),
        ("gfx1100", {"DataType": "H"}, [16, 16, 16, 1], [16, 16, 32, 1]),
        ("gfx942", {"DataType": "H"}, [16, 16, 16, 1], [16, 16, 32, 1]),
        ("gfx942", {"DataType": "B"}, [16, 16, 16, 1], [16, 16, 8, 1]),
        ("gfx950", {"DataType": "S"}, [16, 16, 4, 1], [16, 16, 32, 1]),
        ("gfx908", {"DataType": "B"}, [16, 16, 8, 1], [16, 16, 16, 1]),
    ],
)
def test_an_instruction_exists_for_its_shape_and_its_types_together(gpu, problem, real, unreal):
    deriver = edited_kernel("mfma", problem={**problem, "DestDataType": "S"}, gpu=gpu).deriver()
    assert missing_instruction(real, deriver.problem, deriver.gpu) is None
    assert str(real) in missing_instruction(unreal, deriver.problem, deriver.gpu)[1]


def test_a_checkouts_code_gets_the_capabilities_of_every_gpu():
    tables = dict(capability_tables().values())
    assert tables.keys() >= GPUS.keys()
    strict, later = ({**tables[name]["asmCaps"], **tables[name]["archCaps"]} for name in ("gfx1250-strict", "gfx1250"))
    assert {key for key in later if later[key] != strict[key]} == {"HasTDMMulticast", "HasWMMA_f4_32x16"}
    assert tables["gfx1171"]["asmCaps"]["HasWMMA_V2"] and tables["gfx1171"]["archCaps"]["NoSDWA"]
