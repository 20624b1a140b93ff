import json

import pytest

from yamlcheck.derive.subtile.geometry import SUBTILES


@pytest.mark.parametrize(
    ("layout", "macro_tile", "depth", "waves", "grid"),
    [
        ("AB_B16", 192, 192, 2, (6, 3)),
        ("AB_B8", 64, 512, 4, (1, 4)),
        ("AB_B4", 96, 384, 1, (6, 1)),
        ("AB_B16_TLU1", 256, 64, 2, (1, 2)),
    ],
)
def test_a_wave_owns_whole_subtiles(layout, macro_tile, depth, waves, grid):
    assert SUBTILES[layout].grid(macro_tile, depth, waves) == grid


@pytest.mark.parametrize(
    ("layout", "waves", "all_waves", "filled"),
    [
        ("AB_B16", 1, 4, 2),
        ("AB_B16", 4, 4, 0.5),
        ("AB_B16_W32", 1, 4, 1),
        ("AB_B4", 2, 8, 2),
        ("AB_B16_TLU1", 1, 4, 0.5),
        ("AB_B16_TLU1", 4, 4, 0.5),
    ],
)
def test_subtiles_filled_by_a_round_of_loads(layout, waves, all_waves, filled):
    assert SUBTILES[layout].per_load(waves, all_waves) == filled


@pytest.mark.parametrize(
    ("tile", "depth", "reason"),
    [(3, 128, "subtile-load-overruns-partition"), (4, 128, None), (3, 64, None)],
)
def test_a_half_used_load_matters_only_with_a_second_partition(kernel, tile, depth, reason):
    edit = {"UseSubtileImpl": True, "MIWaveGroup": [1, 4], "MIWaveTile": [tile, 2], "DepthU": depth}
    failure = kernel("direct_to_lds", set={**edit, "GlobalReadVectorWidthA": 2}).derive().failure
    assert (failure and failure.reason) == reason


def test_the_values_of_upstreams_own_tests(shared):
    cases = json.loads((shared / "reference" / "data" / "leaf_vectors.json").read_text())["subtile"]["cases"]
    assert cases
    for given, expected in cases:
        shape, (rows, columns) = SUBTILES[given["_ABTilePairA"]], given["MIWaveGroup"]
        found = {
            "loadRatioGR": shape.per_load(rows, rows * columns),
            "localSubtileGrid": list(shape.grid(given["MacroTileA"], given["_DepthUA"], rows)),
        }
        assert {key: found[key] for key in expected} == expected
