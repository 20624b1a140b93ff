"""The lower bound on vector registers. The figures are worked out by hand from the generator's allocation."""

import json
import tarfile

import pytest

from yamlcheck import Settings
from yamlcheck.derive.registers import register_budget
from yamlcheck.schema.revisions import base_revision
from yamlcheck.tuning.judges import Jury
from yamlcheck.workspace.settings import Job
from yamlcheck.workspace.workspace import Workspace

from ..support import FIXTURES


def derived(name, **edits):
    path = FIXTURES / "kernels" / f"{name}.yaml"
    file = Workspace(Settings()).open(Job(str(path), 0), path.read_bytes())
    outcome, state, failure, *_ = file.derive_with(0, edits)
    assert outcome == "accepted", failure
    return state, file.deriver


def budget(name, **changes):
    """Of a fixture, with changes to its derived state."""
    state, deriver = derived(name)
    return register_budget({**state, **changes}, deriver)


ROWS = {"UnrollMajorLDSA": False}
SINGLES = {"UnrollMajorLDSA": False, "VectorWidthA": 1}


# In the fixture, an operand takes 8 registers in each of 4 iterations, and 4 loads of 4 registers.
@pytest.mark.parametrize(
    ("changes", "buffers", "packing", "staged", "addresses"),
    [
        ({}, 64, 0, 32, 6),
        ({"ClusterLocalRead": 0}, 32, 0, 32, 6),
        ({"ClusterLocalRead": 0, "HalfPLRA": True}, 12 + 16, 0, 32, 6),
        ({"ForceUnrollSubIter": True}, 16, 0, 32, 6),
        (ROWS, 8 + 32, 32, 32, 6),
        ({**ROWS, "UsePLRPack": 1}, 64, 16, 32, 6),
        ({**ROWS, "enableLDSTrA": True}, 8 + 32, 0, 32, 6),
        (SINGLES, 64, 32, 32, 6),
        ({**SINGLES, "ClusterLocalRead": 0}, 32, 16, 32, 6),
        ({"_UseSgprForGRO": 0}, 64, 0, 32, 12),
        ({"DirectToLdsA": True}, 64, 0, 16, 5),
        ({"enableTDMA": True, "enableTDMB": True}, 64, 0, 0, 2),
        ({"DirectToVgprA": True}, 32, 0, 32 + 16, 4),
        ({**ROWS, "DirectToVgprA": True}, 8 + 32, 64, 16, 4),
        ({"PrefetchGlobalRead": 0}, 64, 0, 0, 6),
        ({"ULSGRODoubleG2L": 1}, 64, 0, 64, 6),
        ({"GlobalReadVectorWidthA": 1, "NumLoadsPerpendicularA": 32}, 64, 0, 32 + 16, 6),
    ],
)
def test_what_the_operands_take(changes, buffers, packing, staged, addresses):
    found = budget("mfma", **changes)
    assert list(found.uses.values()) == [0, buffers, packing, staged, addresses, 1]
    assert (found.needed, found.limit, found.apart) == (buffers + packing + staged + addresses + 1, 256, 64)


@pytest.mark.parametrize(
    ("name", "sums", "changes", "counted", "limit"),
    [
        ("mfma", 256, {}, 0, 256),
        ("mfma", 300, {}, 44, 256),
        ("mfma", 200, {"MIArchVgpr": True}, 200, 256),
        ("mfma", 200, {"NumThreads": 512}, 200, 256),
        ("mfma", 64, {"NumThreads": 1024}, 64, 128),
        ("mfma", 200, {"EnableMatrixInstruction": False}, 200, 256),
        ("wmma_gfx12", 200, {}, 200, 256),
        ("wmma_gfx12", 64, {"NumThreads": 1024}, 64, 96),
        ("tdm", 600, {"NumThreads": 128}, 600, 1024),
        ("tdm", 600, {"NumThreads": 256}, 600, 512),
    ],
)
def test_the_limit_and_the_accumulators_that_count_towards_it(name, sums, changes, counted, limit):
    found = budget(name, ThreadTile0=sums, ThreadTile1=1, **changes)
    assert (found.accumulators, found.apart, found.limit) == (counted, sums - counted, limit)


def test_accumulation_registers_start_at_a_multiple_of_eight():
    assert budget("mfma", NumThreads=512).needed == 104 + 64


@pytest.mark.parametrize("key", ["UseSubtileImpl", "ReuseAcrossPersistent", "StinkyTofuRegisterAllocation"])
def test_only_accumulators_count_where_the_layout_is_another(key):
    assert budget("mfma", ThreadTile0=300, ThreadTile1=1, **{key: 1}).uses == {"accumulators": 44, "other": 1}


def test_no_fixture_overflows():
    for path in sorted((FIXTURES / "kernels").glob("*.yaml")):
        assert not register_budget(*derived(path.stem)).overflows, path.name


def test_a_state_of_an_old_checkout_gives_a_budget_too():
    """It has a single LocalReadVectorWidth, floats for some counts, and none of the newer keys."""
    operand = {"GlobalReadVectorWidth": 8, "MIInputPerThread": 4, "MIWaveTile": 4, "NumLoadsCoalesced": 1}
    operand |= {"NumLoadsPerpendicular": 4.0, "ThreadTile": 4, "UnrollMajorLDS": 1, "VectorWidth": 4}
    state = {key + name: value for key, value in operand.items() for name in "AB"}
    state |= {"EnableMatrixInstruction": True, "ClusterLocalRead": 1, "InnerUnroll": 1, "LoopIters": 4}
    state |= {"LocalReadVectorWidth": 8, "MIInputPerThread": 4, "NumThreads": 256, "PrefetchGlobalRead": 2}
    state |= {"PrefetchLocalRead": 1, "ThreadTile0": 16, "ThreadTile1": 4, "_UseSgprForGRO": 1}
    found = register_budget(state, derived("mfma")[1])
    uses = {"accumulators": 0, "operand buffers": 64, "packing": 0, "staged loads": 32, "addresses": 6, "other": 1}
    assert (found.uses, found.apart) == (uses, 64)


def test_a_value_that_is_no_number_gives_no_budget():
    assert budget("mfma", InnerUnroll="two") is None


def test_operands_overflow_where_the_accumulators_alone_would_fit(tree):
    path = tree.write("gemm.yaml", (FIXTURES / "kernels" / "mfma.yaml").read_bytes())
    assert tree.found(tree.edit(path, "MIWaveTile: [4, 4]", "MIWaveTile: [8, 4]")) == []
    (finding,) = tree.findings(tree.edit(path, "DepthU: 64", "DepthU: 64\n  MIArchVgpr: true"))
    assert finding.rule == "register-overflow" and "turn MIArchVgpr off" in finding.help
    assert {("MIArchVgpr", False), ("DepthU", 32)} <= set(finding.suggestions)
    assert "128 (accumulators) + 96 (operand buffers) + 48 (staged loads)" in finding.message


@pytest.mark.parametrize(
    ("name", "changes", "is_certain"),
    [
        *((name, {}, True) for name in ("mfma", "wmma_gfx11", "wmma_gfx12", "sparse", "direct_to_lds")),
        *((name, {}, False) for name in ("tdm", "mx", "complex", "mac")),
        ("xf32", {"UseF32XEmulation": False}, True),
        ("xf32", {"UseF32XEmulation": True}, False),
        ("mfma", {"enableLDSTrB": True}, False),
    ],
)
def test_operands_make_an_overflow_certain_only_in_a_confirmed_family(name, changes, is_certain):
    changes = {**changes, "UseSubtileImpl": False}
    found = budget(name, InnerUnroll=512, **changes)
    assert (found.overflows, found.surely_overflows) == (True, is_certain)
    assert budget(name, ThreadTile0=4096, **changes).surely_overflows


def test_an_unconfirmed_overflow_is_a_warning(tree):
    path = tree.write("gemm.yaml", (FIXTURES / "kernels" / "mac.yaml").read_bytes())
    (finding,) = tree.findings(tree.edit(path, "ThreadTile: [4, 4]", "ThreadTile: [16, 14]"))
    assert (finding.rule, finding.severity) == ("register-overflow", "warning")
    assert "may fail to build" in finding.message


def test_the_bound_against_real_tuning_runs(shared):
    with tarfile.open(shared / "corpus" / "tuning.tar.xz") as archive:
        lines = archive.extractfile(next(each for each in archive if each.name.endswith("registers.jsonl"))).readlines()
    problem = {"OperationType": "GEMM", "DataType": "b", "ComputeDataType": "s", "HighPrecisionAccumulate": True}
    common = {"PrefetchGlobalRead": 2, "GlobalSplitU": 0, "StreamK": 3, "SourceSwap": True}
    judges, caught = {}, 0
    for kernel in map(json.loads, lines):
        recorded, layout = kernel.pop("vgprs"), {key: kernel.pop(key) for key in ("TransposeA", "TransposeB")}
        if str(layout) not in judges:
            judges[str(layout)] = Jury({**problem, **layout, "Batched": True}, "gfx950", base_revision())
        (survivor,) = judges[str(layout)]([common | kernel])
        found = register_budget(survivor.state, survivor.deriver)
        assert found.needed <= (recorded or found.limit), kernel
        caught += found.surely_overflows
    assert caught == 390
