import json
import random
from pathlib import Path

import pytest

from yamlcheck.derive.lds.banks_july import (
    Padding,
    half_padding,
    narrow_padding,
    scale_padding,
    single_padding,
)

TRANSPOSING = {"LDSTrInst": True, "TransposeLDS": 0}
WAVE_TILES = (1, 2, 3, 4, 5, 6, 7, 8, 10, 12, 16)
NT = {"TransposeA": False, "TransposeB": True}


def banks(addresses, size, padding, element_bytes):
    placed = [a + (a // padding.block * padding.pad * element_bytes if padding.block else 0) for a in addresses]
    return [(address + byte) // 4 % 64 for address in placed for byte in range(0, size, 4)]


@pytest.mark.parametrize("macro_tile", [32, 64, 96, 128, 192, 256])
def test_half_padding_gives_sixteen_lanes_banks_of_their_own(macro_tile):
    padding = half_padding(macro_tile, macro_tile // 32, 2, 1, 16, 8)
    lanes = [2 * (k * macro_tile + column) for k in range(8) for column in (0, 8)]
    assert len(set(banks(lanes, 16, Padding(), 2))) < 64
    assert len(set(banks(lanes, 16, padding, 2))) == 64


def test_an_odd_number_of_mma_tiles_is_not_searched():
    assert half_padding(112, 7, 1, 1, 16, 8) == Padding()


@pytest.mark.parametrize("macro_tile", [32, 64, 128, 256])
def test_single_padding_separates_the_two_half_waves(macro_tile):
    padding = single_padding(macro_tile, macro_tile // 32, 2, 1, 4, 2, False)
    lanes = [4 * (k * macro_tile + column) for k in (0, 2) for column in range(16)]
    assert len(set(banks(lanes, 4, Padding(), 4))) == 16
    assert len(set(banks(lanes, 4, padding, 4))) == 32


def test_a_tile_without_conflicts_is_not_padded():
    assert single_padding(48, 3, 1, 1, 2, 1, False) == Padding()


@pytest.mark.parametrize("bits", [4, 8])
@pytest.mark.parametrize("macro_tile", [32, 96, 160, 256])
def test_narrow_padding_fits_a_descriptor_and_the_rows(bits, macro_tile):
    block, pad, shift = narrow_padding(bits, macro_tile, macro_tile // 32, 2)
    row = macro_tile * bits // 8
    assert shift in (0, 4)
    assert pad * bits % 32 == 0
    assert bool(block) == bool(pad)
    assert block == 0 or (block in (8, 16, 32, 64, 128, 256, 512, 1024) and (row % block == 0 or block % row == 0))


@pytest.mark.parametrize(
    ("depth", "block", "width", "padded"),
    [(128, 32, 8, True), (128, 16, 4, True), (128, 32, 4, False), (512, 16, 2, False), (16, 32, 8, False)],
)
def test_scales_are_padded_when_a_lane_holds_a_multiple_of_32(depth, block, width, padded):
    assert scale_padding(depth, block, width) == (Padding(256, 16) if padded else Padding())


def test_a_kernel_takes_the_searched_padding(kernel):
    state = kernel("tdm", set={**TRANSPOSING, "MIWaveTile": [4, 2]}, problem=NT).derive().state
    assert (state["LdsBlockSizePerPadA"], state["LdsPadA"]) == half_padding(128, 4, 2, 1, 16, 8)[:2]
    assert (state["LdsBlockSizePerPadB"], state["LdsPadB"]) == half_padding(64, 2, 2, 1, 16, 8)[:2]


def test_a_shifted_padding_moves_both_operands_off_alignment(kernel):
    edit = {**TRANSPOSING, "MIWaveTile": [8, 8], "DepthU": 128}
    derived = kernel("mx", set=edit, problem=NT).derive()
    assert derived.outcome == "accepted"
    assert derived.state["LdsOffsetA"] == derived.state["LdsOffsetB"] % 8 == 4


def search(family, given):
    if family == "mxs":
        return scale_padding(given["matrixInstK"], given["mxBlock"], given["vw"])
    shape = given["mt"], given["miWaveTile"], given["miWaveGroup"]
    if family == "fp16":
        return half_padding(*shape, given["vw"], given["miInputPerThUnroll"], given["lrvw"])
    if family == "fp32":
        reads = given["vw"], given["miInputPerThread"], given["lrvw"]
        return single_padding(*shape, *reads, given.get("xf32EmuPack", False))
    return narrow_padding({"fp4": 4, "fp8": 8}[family], *shape)


def tabled_paddings():
    """A row of the table has block/pad, and /shift if there is one, for each of WAVE_TILES."""
    for family, given, paddings in json.loads((Path(__file__).parent / "paddings_july.json").read_text("utf-8")):
        for tile, padding in zip(WAVE_TILES, paddings.split(), strict=True):
            shape = {"mt": 16 * tile * given["miWaveGroup"], "miWaveTile": tile}
            yield family, given | shape, Padding(*map(int, padding.split("/")))


def test_the_search_finds_the_tabled_paddings():
    for family, given, padding in tabled_paddings():
        assert search(family, given) == padding, (family, given)


def test_the_tabled_paddings_are_the_references(upstream):
    """One in seven, since the reference takes ten seconds over all of them."""
    from Tensile.SolutionStructs import LdsPadding

    for family, given, padding in list(tabled_paddings())[::7]:
        reference = getattr(LdsPadding, f"get_{family}_mt_config")
        keys = ("perBlock", "pad", "shift") if family in ("fp4", "fp8") else ("perBlock", "pad")
        assert Padding(*(reference(key=key, **given) for key in keys)) == padding, (family, given)


def test_the_values_of_upstreams_own_tests(shared):
    cases = json.loads((shared / "reference" / "data" / "leaf_vectors.json").read_text())["lds_padding"]["cases"]
    assert cases
    for given, expected in cases:
        found = dict(zip(("perBlock", "pad", "shift"), search(given["family"], given), strict=True))
        assert {key: found[key] for key in expected} == expected, given


def test_random_tiles_agree_with_the_reference(upstream):
    from Tensile.SolutionStructs import LdsPadding

    rng = random.Random(7)
    for _ in range(40):
        tile, waves, width = rng.randint(1, 8), rng.choice([1, 2, 4]), rng.choice([1, 2, 4])
        shape = {"mt": 16 * tile * waves, "miWaveTile": tile, "miWaveGroup": waves}
        family, given = rng.choice(
            [
                ("fp4", shape),
                ("fp8", shape),
                ("fp16", {**shape, "vw": 1, "miInputPerThUnroll": 16, "lrvw": rng.choice([4, 8])}),
                ("fp32", {**shape, "vw": width, "miInputPerThread": 4, "lrvw": 2, "xf32EmuPack": rng.random() < 0.5}),
            ]
        )
        reference = getattr(LdsPadding, f"get_{family}_mt_config")
        assert search(family, given)[:2] == (reference(key="perBlock", **given), reference(key="pad", **given)), given


def test_an_enormous_tile_has_an_answer():
    shape = 16 << 32, 1 << 16, 1 << 16
    found = [
        narrow_padding(4, *shape),
        half_padding(*shape, 1, 16, 8),
        single_padding(*shape, 1 << 16, 1 << 16, 1, False),
    ]
    assert found == [Padding()] * 3
