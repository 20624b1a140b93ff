import re

import pytest


@pytest.mark.parametrize(
    ("fixture", "edits", "problem", "named"),
    [
        ("mfma", {"DepthU": 256}, {}, "(A) + "),
        ("mfma", {"1LDSBuffer": 0}, {}, "a second buffer"),
        ("mfma", {"DepthU": 256}, {"OutputAmaxD": True}, "(amax)"),
        ("mfma", {"MaxOccupancy": 1, "MaxLDS": 49152}, {}, "MaxOccupancy 1"),
        ("direct_to_lds", {"PrefetchGlobalRead": 3, "DepthU": 128}, {}, "2 more buffers"),
        ("mx", {"DepthU": 1024, "MIWaveTile": [4, 4], "MaxLDS": 65536}, {}, "(MX scales)"),
        ("mac", {"DepthU": 4, "MaxLDS": 4096, "ThreadTile": [4, 4]}, {"UseBias": 1, "OutputAmaxD": True}, "(amax)"),
    ],
)
def test_the_limit_shows_sizes_that_add_up(kernel, fixture, edits, problem, named):
    derived = kernel(fixture, set=edits, problem=problem).derive()
    assert derived.failure.reason == "lds-limit"
    assert named in derived.failure.message
    parts = re.findall(r"(-?\d+) \(", derived.failure.message)
    assert min(map(int, parts)) > 0
    assert sum(map(int, parts)) == derived.state["LdsNumBytes"]


def test_exactly_the_limit_fits(kernel):
    size = kernel("mfma").derive().state["LdsNumBytes"]
    assert kernel("mfma", set={"MaxLDS": size}).derive().outcome == "accepted"
    assert kernel("mfma", set={"MaxLDS": size - 1}).derive().failure.reason == "lds-limit"


@pytest.mark.parametrize("layout", [0, 1])
def test_an_enormous_tile_is_rejected(kernel, layout):
    edits = {"DepthU": 1 << 19, "MIWaveTile": [4096, 4096], "TransposeLDS": layout, "LocalReadVectorWidth": 4}
    assert kernel("mfma", set=edits).derive().failure.reason == "lds-limit"
