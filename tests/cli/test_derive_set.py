"""`derive --set`, and the registers that `derive` shows."""

import json

import pytest
from ruamel.yaml import YAML

from ..support import EQUALITY, FAULTY, FIXTURES, LISTED

KERNELS = FIXTURES / "kernels"
MFMA = KERNELS / "mfma.yaml"


@pytest.fixture
def tried(cli):
    def run(path, *edits, solution=0):
        flags = [part for edit in edits for part in ("--set", edit)]
        ran = cli("derive", path, "--solution", solution, "--format", "json", *flags)
        line = json.loads(ran.out)
        assert ran.code == (line["outcome"] in ("rejected", "crashed"))
        return line

    return run


def test_nine_numbers_give_the_tile(tried):
    line = tried(MFMA, "MatrixInstruction=[16,16,16,1,1,8,4,1,4]")
    assert (line["outcome"], line["state"]["MacroTile0"], line["state"]["MacroTile1"]) == ("accepted", 128, 256)
    assert line["write"] == {"MIWaveTile": [8, 4], "MIWaveGroup": [1, 4], "WorkGroup": [16, 16, 1]}
    assert line["no_effect"] == {}


def test_four_numbers_keep_the_waves(tried):
    line = tried(MFMA, "MatrixInstruction=[32,32,8,1]", "DepthU=32")
    assert (line["state"]["MacroTile0"], line["write"]["MIBlock"]) == (256, [32, 32, 8, 1, 1, 1])
    assert "MIWaveTile" not in line["write"]


@pytest.mark.parametrize(
    ("path", "edits"),
    [
        (MFMA, ["MatrixInstruction=[32,32,8,1,1,4,1,1,4]", "VectorWidthB=1", "MacroTile0=7"]),
        (MFMA, ["MIWaveGroup=[4,1]", "SourceSwap=0"]),
        (KERNELS / "mac.yaml", ["MatrixInstruction=[16,16,4,1,1,2,2,2,2]"]),
        (KERNELS / "sparse.yaml", ["MatrixInstruction=[32,32,16,1,1,2,2,1,1]", "VectorWidthA=1", "VectorWidthB=1"]),
        (FIXTURES / LISTED, ["MIWaveGroup=[1,2]"]),
    ],
)
def test_the_lines_to_write_give_that_kernel_and_pass_the_check(tree, tried, path, edits):
    line, yaml = tried(path, *edits), YAML(typ="safe")
    assert line["outcome"] == "accepted"
    document = yaml.load(path)
    document[5 if isinstance(document, list) else "Solutions"][0].update(line["write"])
    with open("edited.yaml", "w", encoding="utf-8") as edited:
        yaml.dump(document, edited)
    assert tree.found("edited.yaml") == []
    assert tried("edited.yaml")["state"] == line["state"]


@pytest.mark.parametrize(
    ("edits", "rule"),
    [
        (["MatrixInstruction=[7,7,7,1]"], "matrix-instruction"),
        (["MatrixInstruction=[7,7,7,1,1,2,2,2,2]"], "matrix-instruction"),
        (["MatrixInstruction=[16,16,16]"], "matrix-instruction"),
        (["MatrixInstruction=[16,16,16,1,1,0,2,2,2]"], "matrix-instruction"),
        (["WorkGroupMappingXCC=3"], "xcc-mapping"),
        (["WorkGroup=[16,8,1]"], "launch-size"),
        (["StaggerU=many"], "wrong-type"),
        (["Valid=false"], "stored-invalid"),
        (["MIWaveTile=[8,4]", "MIArchVgpr=true"], "register-overflow"),
    ],
)
def test_an_error_of_a_rule_rejects_the_change(tried, edits, rule):
    line = tried(MFMA, *edits)
    assert (line["outcome"], line["reject"], line["findings"][0]["rule"]) == ("rejected", rule, rule)
    assert line["derivation"] == "accepted"


@pytest.mark.parametrize(
    ("edit", "why"),
    [
        ("ISA=[9,5,0]", "the file's header"),
        ("MacroTile0=256", "derives it from other keys"),
        ("LoopIters=3", "derives it from other keys"),
        ("ThreadTile=[8,8]", "MIWaveTile"),
        ("DepthU=64", "already"),
        ("MatrixInstruction=[16,16,16,1,1,4,4,2,2]", "already"),
        ("InnerUnroll=1", "anyway"),
    ],
)
def test_a_key_without_effect_is_named_and_not_written(tried, edit, why):
    line = tried(MFMA, edit)
    assert why in line["no_effect"][edit.partition("=")[0]]
    assert (line["outcome"], line["write"]) == ("accepted", {})


def test_a_stored_tile_follows_the_change(tree, tried):
    path = tree.edit(EQUALITY, "DepthU: 64", "DepthU: 64\n  MacroTile1: 128")
    line = tried(path, "MIWaveTile=[4,8]", "DepthU=32", "MacroTile1=64")
    assert (line["write"]["MacroTile1"], list(line["no_effect"])) == (256, ["MacroTile1"])


def test_an_older_error_is_listed_but_does_not_reject_the_change(tree, tried):
    line = tried(FAULTY, "DepthU=32")
    assert line["outcome"] == "accepted"
    assert ("xcc-mapping", False) in [(each["rule"], each["new"]) for each in line["findings"]]
    assert "xcc-mapping" not in [each["rule"] for each in tried(FAULTY, "WorkGroupMappingXCC=2")["findings"]]


def test_a_newer_key_is_judged_by_the_revision_that_has_it(tried):
    assert tried(MFMA, "TileProcessingStrategy=None")["revision"] == "latest"


def test_the_budget_is_shown_and_fits_a_screen(cli, tried, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    out = cli("derive", MFMA, "--set", "MIWaveTile=[8,4]", "--set", "MIArchVgpr=true").out
    assert "at least 279 of 256" in out and "over the limit" in out and "write" not in out
    assert max(map(len, out.splitlines()[1:])) <= 80
    registers = tried(MFMA)["registers"]
    assert (registers["needed"], registers["limit"], registers["accumulation"]) == (103, 256, 64)


@pytest.mark.parametrize("edit", ["TransposeA=false", "ProblemType={}"])
def test_the_problem_type_cannot_be_set(cli, edit):
    ran = cli("derive", MFMA, "--set", edit)
    assert (ran.code, "not the ProblemType" in ran.err) == (2, True)


def test_a_solution_of_an_unreadable_file_is_not_said_to_be_absent(tree, cli):
    ran = cli("derive", tree.edit(EQUALITY, "DepthU: 64", "DepthU: [64"), "--solution", 0)
    assert (ran.code, "invalid YAML" in ran.err, "no solution" in ran.err) == (1, True, False)
