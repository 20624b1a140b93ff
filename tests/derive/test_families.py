"""Each family's fixture is derived to the state that upstream's own code gives it."""

import json
from pathlib import Path

import pytest

from yamlcheck.derive import plain_state
from yamlcheck.schema.revisions import base_revision

# What upstream's Solution.py of July 2026 adds to each fixture or changes in it.
DERIVED = json.loads((Path(__file__).parent / "family_states.json").read_text("utf-8"))
FROM_THE_FILE = {"ProblemType", "DeviceNames", "CUCount"}


def expected_state(family, solution):
    return {**base_revision().defaults, **solution, "CodeObjectVersion": "4", **DERIVED[family]}


def test_every_family_has_an_expected_state(families):
    assert sorted(DERIVED) == families


@pytest.mark.parametrize("family", DERIVED)
def test_derived_state(kernel, family):
    fixture = kernel(family)
    derived = fixture.derive()
    assert (derived.outcome, derived.failure) == ("accepted", None)
    state, expected = plain_state(derived.state), expected_state(family, fixture.solution)
    assert {key: state.get(key, "absent") for key in expected} == expected
    typed = [key for key, parameter in base_revision().parameters.items() if parameter.types and key in expected]
    assert [key for key in typed if type(state[key]) is not type(expected[key])] == []


@pytest.mark.parametrize("family", DERIVED)
def test_expected_state_is_upstreams(kernel, upstream, family):
    fixture = kernel(family)
    theirs = upstream(fixture)
    assert theirs.valid and theirs.loads
    state = {key: value for key, value in theirs.state.items() if key not in FROM_THE_FILE}
    assert state == expected_state(family, fixture.solution)


@pytest.mark.parametrize(
    ("family", "key", "value"),
    [
        ("dot2", "UseDotInstruction", True),
        ("stream_k", "_GlobalAccumulation", "PartialsBuffer"),
        ("split_u", "LocalSplitU", 2),
        ("direct_to_lds", "DirectToLdsB", True),
        ("tdm", "enableTDMA", True),
        ("mx", "MXScaleFormat", "InMemorySwizzle"),
        ("subtile", "_ABTilePairA", "AB_B4"),
        ("custom_schedule", "UseCustomMainLoopSchedule", 1),
        ("xf32", "UseF32XEmulation", True),
    ],
)
def test_the_fixture_really_uses_its_feature(kernel, family, key, value):
    assert kernel(family).derive().state[key] == value
