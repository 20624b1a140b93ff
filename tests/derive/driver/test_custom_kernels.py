"""Hand-written kernels, which are described and not derived."""

import pytest

from yamlcheck.derive import custom_kernel_name
from yamlcheck.schema.revisions import base_revision, latest_revision

MAPPING = {"name": "by_hand", "macrotile": [192, 96, 64], "threads": [64, 2, 1], "grid": ["TilesX", "TilesY", "Batch"]}
REJECTED = {"WavefrontSize": 32}


def shape(derived):
    assert (derived.outcome, derived.hand_written) == ("accepted", True), derived.failure
    return [derived.state[key] for key in ("MacroTile0", "MacroTile1", "DepthU", "NumThreads")]


@pytest.mark.parametrize(
    ("solution", "defaults", "july", "latest"),
    [
        ({}, {"CustomKernelName": ""}, None, None),
        ({"CustomKernelName": "old"}, {}, "old", "old"),
        ({}, {"CustomKernelName": "old"}, "old", "old"),
        ({"CustomKernel": MAPPING}, {}, None, "by_hand"),
        ({"CustomKernel": MAPPING, "CustomKernelName": "old"}, {}, "old", "by_hand"),
        ({"CustomKernel": {**MAPPING, "generated": True}}, {}, None, None),
        ({"CustomKernel": {"name": ""}}, {}, None, None),
        ({"CustomKernel": "by_hand"}, {}, None, None),
    ],
)
def test_the_name_of_a_hand_written_kernel(solution, defaults, july, latest):
    assert custom_kernel_name(solution, defaults, base_revision()) == july
    assert custom_kernel_name(solution, defaults, latest_revision()) == latest


@pytest.mark.parametrize("revision", ["latest", "guessed"])
def test_a_stored_mapping_gives_the_tile_and_no_reject_fires(kernel, revision):
    assert kernel("mfma", set=REJECTED, revision=revision).derive().outcome == "rejected"
    derived = kernel("mfma", set={**REJECTED, "CustomKernel": MAPPING}, revision=revision).derive()
    assert shape(derived) == [192, 96, 64, 128]
    assert derived.state["InternalSupportParams"]["SupportUserGSU"] is False


def test_the_mapping_of_a_generated_kernel_is_only_a_record(kernel):
    written = {**REJECTED, "CustomKernel": {**MAPPING, "generated": True}}
    derived = kernel("mfma", set=written, revision="latest").derive()
    assert (derived.outcome, derived.hand_written) == ("rejected", False)


@pytest.mark.parametrize("written", [{"CustomKernelName": "by_hand"}, {"CustomKernel": {"name": "by_hand"}}])
def test_a_name_alone_needs_the_source(kernel, written):
    derived = kernel("mfma", set=written, revision="latest").derive()
    assert (derived.outcome, derived.failure.reason, derived.hand_written) == ("unconfirmed", "custom-kernel-source", 1)
    assert [derived.failure.culprits[0].key] == list(written)
    assert "by_hand.s" in derived.failure.help


def test_the_mapping_in_the_source_wins(kernel):
    source = {"CustomKernel": {**MAPPING, "macrotile": [32, 16, 8]}}
    assert shape(kernel("mfma", set={"CustomKernel": MAPPING}, revision="latest").derive(source)) == [32, 16, 8, 128]


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        (
            {"MatrixInstruction": [16, 16, 16, 1], "MIWaveTile": [8, 2], "MIWaveGroup": [2, 2], "DepthU": 32},
            [256, 64, 32, 256],
        ),
        ({"~MaxThreads": 512}, [48, 80, 128, 512]),
    ],
)
def test_a_source_without_a_mapping_has_one_inferred(kernel, source, expected):
    edited = kernel("mfma", set={"CustomKernelName": "Custom_MT48x80x128"}, revision="latest")
    assert shape(edited.derive(source)) == expected


def test_the_policy_in_the_source_wins(kernel):
    source = {"CustomKernel": {**MAPPING, "grid": ["StreamK", "One", "One"]}, "StreamK": 3}
    written = {"CustomKernel": MAPPING, "TileProcessingStrategy": "DataParallel"}
    state = kernel("mfma", set=written, revision="latest").derive(source).state
    assert (state["TileProcessingStrategy"], state["_WorkspaceSizePerElemC"]) == ("StreamK", 4)


def test_in_july_a_custom_kernel_is_derived_and_may_be_rejected(kernel):
    written = {**REJECTED, "CustomKernelName": "Custom_MT48x80x128"}
    assert kernel("mfma", set=written).derive({}).outcome == "rejected"
    assert kernel("mfma", set=written, revision="guessed").derive({}).failure.reason == "unsure-revision"
