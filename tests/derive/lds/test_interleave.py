import json

import pytest

from yamlcheck.derive.lds.interleave import aligned_buffer_bytes, interleave_plan
from yamlcheck.derive.model.inputs import Inputs
from yamlcheck.derive.model.problem import Problem
from yamlcheck.schema.gpus import GPU_BY_ISA, GPUS
from yamlcheck.schema.revisions import base_revision

UNPADDED = {"LdsPadA": 0, "LdsPadB": 0, "LdsBlockSizePerPadA": 0, "LdsBlockSizePerPadB": 0}
# Half of either operand is 128 x 128 x 2 bytes, so two halves fill a segment; in SMALL they fill half of one.
LARGE = {**UNPADDED, "MIWaveTile": [8, 8], "VectorWidthA": 8, "VectorWidthB": 8}
SMALL = {**UNPADDED, "MIWaveTile": [4, 4], "VectorWidthA": 4, "VectorWidthB": 4}


@pytest.fixture
def derive(kernel):
    return lambda tile, mode, **edits: kernel("tdm", set={**tile, "LDSSegmentInterleave": mode, **edits}).derive()


@pytest.mark.parametrize("mode", [1, -1])
def test_a_tight_layout_costs_nothing(derive, mode):
    state = derive(LARGE, mode).state
    assert state["LDSSegmentInterleave"] == 1
    assert state["LDSSegInterleaveOffsets"] == {
        "ldsBaseB": 32768,
        "writeStrideBytes": 65536,
        "readWaveStride": 32768,
        "footprintPacked": True,
    }
    assert state["LdsNumBytes"] == derive(LARGE, 0).state["LdsNumBytes"]


def test_an_aligned_layout_leaves_a_gap_up_to_the_next_segment(derive):
    state = derive(SMALL, 1).state
    assert state["LDSSegInterleaveOffsets"]["writeStrideBytes"] == 65536
    assert state["LdsOffsetA_Blk"] == 131072
    assert state["LdsNumBytes"] == 131072 + 65536 + 32768


def test_automatic_takes_no_layout_that_costs_lds(derive):
    state = derive(SMALL, -1).state
    assert (state["LDSSegmentInterleave"], state["LDSSegInterleaveOffsets"]) == (0, None)


def test_an_automatic_buffer_count_still_allows_a_tight_layout(derive):
    state = derive(LARGE, 1, **{"1LDSBuffer": -1}).state
    assert (state["1LDSBuffer"], state["LDSSegmentInterleave"]) == (0, 1)


@pytest.mark.parametrize(
    ("tile", "edits", "cause"),
    [
        (LARGE, {"VectorWidthA": 4}, "would cross"),
        (LARGE, {"MIWaveGroup": [4, 1]}, "four waves"),
        (LARGE, {"TDMInst": 0}, "TDMInst 3"),
        (LARGE, {"1LDSBuffer": 1}, "two LDS buffers"),
        (SMALL, {"PrefetchGlobalRead": 1}, "only 32768 bytes"),
        (SMALL, {"MaxLDS": 163840}, "takes 98304 bytes"),
    ],
)
def test_a_forced_layout_is_rejected_with_its_cause(derive, tile, edits, cause):
    failure = derive(tile, 1, **edits).failure
    assert failure.reason == "interleave-not-applicable"
    assert cause in failure.message


@pytest.mark.parametrize(
    ("plain", "buffers", "limit", "size"),
    [(0, 2, 262144, 131072), (0, 2, 262143, None), (140000, 2, 524288, 262144), (0, 3, 1 << 20, None)],
)
def test_aligned_buffers_come_in_twos_of_a_power_of_two(plain, buffers, limit, size):
    assert aligned_buffer_bytes(70000, plain, buffers, limit) == size


def plan_for(given):
    """The vectors hold only the keys that they are about."""
    written = given["ProblemType"]
    problem = Problem({**written, "DestDataType": "S", "HighPrecisionAccumulate": True}, base_revision())
    values = {
        "LDSSegmentInterleave": -1,
        "1LDSBuffer": 0,
        "LocalSplitU": 1,
        "UseSubtileImpl": False,
        "PrefetchGlobalRead": 0,
        "MatrixInstBN": 1,
        "DirectToVgprMXSA": False,
        "DirectToVgprMXSB": False,
        "LdsNumElementsAlignedMXSA": 0,
        "LdsNumElementsAlignedMXSB": 0,
        "MacroTileA": given["MacroTile0"],
        "MacroTileB": given["MacroTile1"],
        **given,
    }
    state = Inputs({}, None, base_revision()).state(problem, frozenset(), {}, None)
    for key, value in values.items():
        state.assign(key, bool(value) if key.startswith("enableTDM") else value)
    return interleave_plan(state, problem, GPU_BY_ISA.get(tuple(given["ISA"]), GPUS["gfx942"]))


def test_the_values_of_upstreams_own_tests(shared):
    vectors = json.loads((shared / "reference" / "data" / "leaf_vectors.json").read_text())
    base = vectors["segment_interleave"]["base"]
    for given, expected in vectors["segment_interleave"]["cases"]:
        plan = plan_for({**base, **given, "ProblemType": {**base["ProblemType"], **given.get("ProblemType", {})}})
        found = {"applicable": not plan.obstacle, "aligned": bool(plan.span), "blockSpan": plan.span}
        found |= {"offsets": plan.offsets, **(plan.offsets or {})}
        assert all(found.get(key) == value for key, value in expected.items() if key != "reason"), given
    for given, expected in vectors["segment_budget"]["cases"]:
        sizes = given["blockSpan"], given["naturalOffsetBlk"], given["numLdsBlk"], given["maxLDS"]
        assert aligned_buffer_bytes(*sizes) == expected["buffer"]
