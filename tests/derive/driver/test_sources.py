"""A failure points at keys that someone wrote, and shows the arithmetic that leads from them."""

import random

import pytest

from yamlcheck.derive import Culprit, reasons
from yamlcheck.derive.blame.tracer import MOST_CULPRITS
from yamlcheck.derive.model.sources import DERIVED, OVERRIDDEN
from yamlcheck.schema.revisions import base_revision, latest_revision

# Written by upstream's tuning and read by a build, but in no parameter table.
STORED_INPUTS = {
    *("EnableMatrixInstruction", "MIBlock", "MIWaveGroup", "MIWaveTile", "MIInputPerThread", "SolutionIndex"),
    *(f"MIInputPerThread{tensor}" for tensor in ("A", "B", "MXSA", "MXSB", "Metadata")),
    *("InternalSupportParams", "_PersistentLoop"),
}


def inputs():
    latest = latest_revision()
    return STORED_INPUTS | latest.parameters.keys() | latest.problem_parameters.keys()


def blamed(derived):
    return [culprit.key for culprit in derived.failure.culprits]


@pytest.mark.parametrize("kind", DERIVED)
def test_every_key_of_every_reason_leads_to_inputs(kind):
    named = {
        key.replace("@", name).replace("#", side)
        for reason in reasons().values()
        for key in reason.keys
        for name, side in ("A0", "B1")
    }
    terms = {term for source in (*DERIVED[kind].values(), *OVERRIDDEN.values()) for term in source.keys}
    assert (named | terms) - DERIVED[kind].keys() - inputs() == set()


def test_the_thread_count_is_traced_to_the_workgroup(kernel):
    failure = kernel("mac", set={"WorkGroup": [16, 6, 1]}).derive().failure
    assert failure.culprits == (Culprit("WorkGroup", label="gives NumThreads = 96"), Culprit("WavefrontSize"))
    assert failure.arithmetic == ("NumThreads = WorkGroup[0] * WorkGroup[1] * WorkGroup[2] = 16 * 6 * 1 = 96",)


def test_a_stored_copy_of_a_derived_key_is_not_blamed(kernel):
    derived = kernel("mfma", set={"DepthU": 1024, "MacroTile0": 128, "NumThreads": 256}).derive()
    assert blamed(derived)[0] == "DepthU"
    assert not {"MacroTile0", "NumThreads"} & {*blamed(derived)}


def test_inputs_whose_stored_result_still_holds_come_last(kernel):
    edit = {"1LDSBuffer": 0, "DepthU": 128}
    bare = blamed(kernel("mfma", set=edit).derive())
    stored = blamed(kernel("mfma", set={**edit, "MacroTile0": 128, "MacroTile1": 128}).derive())
    assert bare.index("MIWaveTile") < bare.index("1LDSBuffer")
    assert "MIWaveTile" not in stored[: stored.index("1LDSBuffer")]


def test_what_overrides_a_parameter_is_blamed_only_when_it_did(kernel):
    assert blamed(kernel("mac", set={"MXLoadInst": "TDM"}).derive()) == ["MXLoadInst"]
    automatic = kernel("mx", set={"TDMInst": 0}).derive()
    assert automatic.failure.culprits[0] == Culprit("MXScaleFormat", label="becomes NoSwizzle")
    assert "TDMInst" in blamed(automatic)


def test_a_problem_key_is_marked_as_one(kernel):
    culprits = kernel("stream_k", problem={"GroupedGemm": True}).derive().failure.culprits
    assert Culprit("GroupedGemm", in_problem=True) in culprits


def test_the_tensor_whose_hint_is_set_comes_first(kernel):
    assert blamed(kernel("mfma", set={"TemporalHintC": 1}).derive())[0] == "TemporalHintC"


def test_a_missing_schedule_names_the_nearest_one(kernel):
    derived = kernel("custom_schedule", set={"PrefetchLocalRead": 0}).derive()
    assert derived.failure.message.endswith("the nearest needs PrefetchLocalRead 1")
    assert blamed(derived)[:2] == ["PrefetchLocalRead", "UseCustomMainLoopSchedule"]


def test_a_single_edit_is_nearly_always_among_the_culprits(kernel, families):
    chance = random.Random(1)
    parameters = base_revision().parameters
    choices = {key: row.choices()[:12] for key, row in parameters.items() if row.types and len(row.choices()) > 1}
    found = []
    while len(found) < 600:
        key = chance.choice(sorted(choices))
        derived = kernel(chance.choice(families), set={key: chance.choice(choices[key])}).derive()
        if derived.failure:
            assert len(blamed(derived)) <= MOST_CULPRITS
            found.append(key in blamed(derived))
    assert sum(found) / len(found) > 0.98
