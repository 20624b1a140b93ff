"""What the driver does around the passes: the starting state, the depth search, and crashes."""

import copy
import datetime
import json
import random

import pytest

from yamlcheck.derive import Culprit, Deriver, pipeline, plain_state, reads
from yamlcheck.schema.revisions import base_revision, latest_revision

from ...support import EQUALITY

HOSTILE = ["text", "", None, [], [[1]], {"a": 1}, float("nan"), float("inf"), 1e300, 2**62, -(2**62), 2**31, 1.5, 0]
KERNEL_SETTINGS = {"InternalSupportParams": {"KernArgsVersion": 1}, "DepthU": 32, "CustomKernelName": "Other"}
SUBTILE_MAC = {"EnableMatrixInstruction": False, "ScheduleIterAlg": 0, "MIWaveTileA": 4, "MIWaveTileB": 4}


def test_a_solution_wins_over_the_files_defaults(kernel):
    mfma = kernel("mfma")
    deriver = Deriver(mfma.problem, mfma.gpu, {"DepthU": 32, "StoreSyncOpt": 4}, base_revision())
    state = deriver.derive(mfma.solution).state
    assert (state["DepthU"], state["StoreSyncOpt"]) == (64, 4)


def test_what_a_solution_says_about_its_file_is_ignored(kernel):
    stale = {"ISA": [9, 0, 8], "ProblemType": {"DataType": 99}, "Valid": False, "AssignedDerivedParameters": True}
    derived = kernel("mfma", set={**stale, "MacroTile0": 7}).derive()
    assert derived.outcome == "accepted"
    assert (derived.state["ISA"], derived.state["MacroTile0"]) == ([9, 4, 2], 128)
    assert "ProblemType" not in derived.state


def test_support_parameters_are_completed_and_do_not_leak_between_solutions(kernel):
    fixture = kernel("stream_k")
    deriver = Deriver(fixture.problem, fixture.gpu, {}, base_revision())
    first = deriver.derive({**fixture.solution, "InternalSupportParams": {"KernArgsVersion": 1, "Unknown": 1}})
    expected = {**base_revision().support_defaults, "KernArgsVersion": 1, "SupportUserGSU": False}
    assert first.state["InternalSupportParams"] == expected
    deriver.derive(fixture.solution)
    plain = deriver.derive({**fixture.solution, "StreamK": 0, "GlobalSplitU": 1})
    assert plain.state["InternalSupportParams"]["SupportUserGSU"] is True


def test_the_callers_mappings_are_left_alone(kernel, families):
    for family in families:
        fixture = kernel(family, set={"InternalSupportParams": dict(base_revision().support_defaults)})
        before = copy.deepcopy(fixture)
        fixture.derive()
        assert fixture == before


def test_plain_state_is_json_without_working_keys(kernel, families):
    for family in families:
        state = plain_state(kernel(family).derive().state)
        assert json.loads(json.dumps(state)) == state
    config = {"~MaxThreads": 256, "Since": datetime.date(2026, 7, 1)}
    state = kernel("mfma", set={"CustomKernelName": "Custom_Gemm"}).derive(config).state
    assert "~MaxThreads" in state
    assert ("~MaxThreads" in plain_state(state), plain_state(state)["Since"]) == (False, "2026-07-01")


def test_a_custom_kernel_is_unconfirmed_without_its_source(kernel):
    derived = kernel("mfma", set={"CustomKernelName": "Custom_Gemm"}).derive()
    assert (derived.outcome, derived.failure.reason) == ("unconfirmed", "custom-kernel-source")
    assert derived.hand_written


def test_a_custom_kernels_settings_win_except_for_its_name(kernel):
    derived = kernel("mfma", set={"CustomKernelName": "Custom_Gemm"}).derive(KERNEL_SETTINGS)
    assert (derived.outcome, derived.hand_written) == ("accepted", True)
    assert (derived.state["DepthU"], derived.state["CustomKernelName"]) == (32, "Custom_Gemm")
    assert derived.state["InternalSupportParams"]["KernArgsVersion"] == 1


def test_an_unknown_gpu_is_unconfirmed(kernel):
    assert kernel("mfma", gpu="gfx9999").derive().outcome == "unconfirmed"


def test_a_bad_problem_type_is_blamed_for_the_crash(kernel):
    derived = kernel("mfma", problem={"DestDataType": 99}).derive()
    assert (derived.outcome, derived.failure.culprits) == ("crashed", (Culprit("DestDataType", in_problem=True),))


def test_no_reject_changes_nothing(kernel):
    assert kernel("mfma", set={"NoReject": True, "ActivationAlt": True}).derive().outcome == "rejected"


UNEVEN_SPLIT = {"WorkGroup": [8, 8, 3], "DepthU": 8, "ThreadTile": [3, 3]}


def test_an_uneven_local_split_is_rejected_without_a_word(kernel):
    derived = kernel("mac", set=UNEVEN_SPLIT).derive()
    assert (derived.outcome, derived.failure.unannounced) == ("rejected", True)


def test_a_later_reject_wins_over_the_silent_one(kernel):
    failure = kernel("mac", set={**UNEVEN_SPLIT, "ActivationAlt": True}).derive().failure
    assert (failure.reason, failure.unannounced) == ("activation-alt", False)


SEARCHES = [
    ("mfma", {}, 64),
    ("mac", {}, 64),
    ("direct_to_lds", {}, 128),
    ("mfma", {"ActivationAlt": True}, None),
    ("mfma", {"StoreVectorWidth": 8}, None),
]


@pytest.mark.parametrize(("family", "edits", "depth"), SEARCHES)
def test_the_depth_search_dies_at_its_first_reject_and_says_where_it_would_end(kernel, family, edits, depth):
    derived = kernel(family, set={**edits, "DepthU": -1}).derive()
    assert (derived.outcome, derived.state["DepthU"]) == ("rejected", 1024)
    assert derived.failure.survives_with_depth == depth


@pytest.mark.parametrize(("family", "edits", "depth"), SEARCHES)
def test_upstreams_search_ends_at_the_same_depth(kernel, upstream, family, edits, depth):
    theirs = upstream(kernel(family, set={**edits, "DepthU": -1}))
    assert (theirs.state["DepthU"] if theirs.valid else None) == depth


def test_a_search_whose_first_depth_fits_is_accepted(kernel):
    derived = kernel("dot2", set={"DepthU": -1}).derive()
    assert (derived.outcome, derived.state["DepthU"]) == ("accepted", 1024)


def test_the_search_goes_on_past_an_interleave_that_does_not_apply(kernel):
    written = {"DepthU": -1, "LDSSegmentInterleave": 1, "LDSSegmentBRotate": 1}
    failure = kernel("tdm", set=written, problem={"DataType": "B8"}, revision="latest").derive().failure
    assert (failure.reason, failure.survives_with_depth) == ("interleave-not-applicable", None)


def test_a_written_depth_is_not_searched_from(kernel):
    assert kernel("mfma", set={"DepthU": 1024}).derive().failure.survives_with_depth is None


@pytest.mark.parametrize(
    ("family", "edit", "reason", "culprit"),
    [
        ("mfma", {"drop": ["MIWaveTile"]}, "missing-key", "MIWaveTile"),
        ("mx", {"drop": ["MIInputPerThreadMXSA"]}, "missing-key", "MIInputPerThreadMXSA"),
        ("mfma", {"set": {"VectorWidthB": 0}}, "value-unusable", "VectorWidthB"),
        ("mfma", {"set": {"WavefrontSize": 0}}, "value-unusable", "WavefrontSize"),
        ("mfma", {"set": {"MIBlock": [16, 16]}}, "value-unusable", "MIBlock"),
        ("mfma", {"set": {"MIWaveTile": [4, "four"]}}, "value-unusable", "MIWaveTile"),
        ("mfma", {"set": {"DepthU": "deep"}}, "value-unusable", "DepthU"),
        ("mfma", {"set": {"InternalSupportParams": None}}, "value-unusable", "InternalSupportParams"),
        ("mfma", {"problem": {"MXBlockA": None}}, "value-unusable", "MXBlockA"),
        ("mfma", {"set": {"DepthU": 2**62}}, "value-too-large", "DepthU"),
        ("dot2", {"set": {"PrefetchLocalRead": -1}}, "value-unusable", "PrefetchLocalRead"),
        ("xf32", {"set": {"VectorWidthA": float("nan")}}, "value-too-large", "VectorWidthA"),
        ("tdm", {"set": {"WorkGroup": [32, 4, 1.0]}}, "value-unusable", "WorkGroup"),
        ("subtile", {"set": SUBTILE_MAC}, "arithmetic-fault", "WorkGroup"),
        ("mac", {"set": {"UseSubtileImpl": True}, "gpu": "gfx950"}, "matrix-feature-in-mac-kernel", "UseSubtileImpl"),
    ],
)
def test_a_crash_names_the_value_to_blame(kernel, family, edit, reason, culprit):
    derived = kernel(family, **edit).derive()
    assert (derived.outcome, derived.failure.reason, derived.failure.culprits[0].key) == ("crashed", reason, culprit)


def test_a_wrong_type_that_nothing_computes_with_does_not_stop_the_derivation(kernel):
    assert kernel("mfma", set={"LdsPadMetadata": "none", "SourceSwap": 1}).derive().outcome == "accepted"


def test_no_value_in_any_place_raises(kernel, families):
    chance = random.Random(1)
    for _ in range(1500):
        family = chance.choice(families)
        written = {**base_revision().defaults, **kernel(family).solution}
        key, value = chance.choice(sorted(kernel(family).solution.keys() | {"LdsPadA"})), chance.choice(HOSTILE)
        if isinstance(written[key], list) and written[key] and chance.random() < 0.7:
            at = chance.randrange(len(written[key]))
            value = [*written[key][:at], value, *written[key][at + 1 :]]
        derived = kernel(family, set={key: value}).derive()
        assert (derived.outcome == "accepted") == (derived.failure is None)


@pytest.mark.parametrize(
    ("family", "edits"),
    [
        ("mfma", {"StaggerU": "some"}),
        ("mfma", {"StoreRemapVectorWidth": None}),
        ("mfma", {"WorkGroup": ["wide", 8, 1]}),
        ("mfma", {"ClusterDim": [2]}),
        ("mfma", {"MaxOccupancy": 40.5}),
        ("mfma", {"MatrixInstK": float("nan")}),
        ("mac", {"DepthU": 16.0}),
    ],
)
def test_a_value_of_the_wrong_kind_stops_us_only_where_it_stops_upstream(kernel, family, edits, request):
    edited = kernel(family, set=edits)
    assert edited.derive().outcome == "accepted"
    assert request.getfixturevalue("upstream")(edited).valid


def test_a_value_that_no_pass_replaces_keeps_its_written_type(kernel):
    written = {"StaggerU": True, "SourceSwap": 1, "LdsPadMetadata": "none", "WorkGroup": [32.0, 8, 1]}
    state = kernel("mfma", set={**written, "DirectToLds": False}).derive().state
    assert [repr(state[key]) for key in written] == list(map(repr, written.values()))
    assert repr(state["DirectToLds"]) == "0"


def test_a_float_in_the_tile_stops_a_build_where_it_counts_padded_writes(kernel):
    failure = kernel("mfma", set={"MIWaveTile": [4, 4.0]}).derive().failure
    assert (failure.reason, failure.message) == ("value-unusable", "a build cannot compute with MIWaveTile: [4, 4.0]")


FAULTS = [lambda s: s.DepthUU, lambda s: s.LoopIters, lambda s: 1 // 0, lambda s: s.ab[2], lambda s: s.written["Depth"]]


@pytest.mark.skipif(not pipeline.__file__.endswith(".py"), reason="a fault cannot be planted in compiled code")
@pytest.mark.parametrize("fault", FAULTS)
def test_a_fault_in_a_pass_is_ours_and_not_the_files(tree, cli, monkeypatch, fault):
    stages = pipeline.stages_for(frozenset())
    at = stages.all.index(pipeline.operands.operand_depths)
    monkeypatch.setattr(stages, "all", [*stages.all[:at], lambda s, p, gpu: fault(s)])
    ran = cli(EQUALITY, "--revision", "2026-07", "--format", "json")
    assert ran.code == 3
    assert [finding["rule"] for finding in json.loads(ran.out)["findings"]] == ["internal-error"]


def test_a_key_that_no_pass_reads_changes_nothing_else(kernel, families):
    unread = {
        key: "text" for key in latest_revision().parameters if not reads(key, None) and key in base_revision().defaults
    }
    assert "WorkGroupMapping" in unread
    assert reads(
        "WorkGroupMapping",
        Deriver({**kernel("mfma").problem, "FusedA2A": "A2AGemm"}, "gfx942", {}, latest_revision()).problem,
    )
    for family in families:
        plain, edited = (kernel(family, set=edits, revision="latest").derive() for edits in ({}, unread))
        assert dict(edited.state) == {**plain.state, **unread}
