"""`yamlcheck derive --kernel`."""

import json

import pytest

from ..support import EQUALITY, GRID

BUILT = (
    "Cijk_Alik_Bljk_HHS_BH_Bias_UserArgs_MT64x64x32_MI16x16x1_SN_LDSB1_GRVWA8_GSU0_GSUAMB_ISA942_MIWT2_2_XYZ3_WG32_8_1"
)


@pytest.mark.parametrize(
    "name", ["Demo_MT64x64x32", "Demo_MT64x64x32.kd", BUILT, f'"{BUILT} [clone .kd]"', f"{BUILT[:-3]}..."]
)
def test_a_name_finds_its_solutions(tree, cli, name):
    lines = cli("derive", "library/aquavanjaram", "--kernel", name, "--format", "json").out.splitlines()
    assert [(each["path"], each["solution"]) for each in map(json.loads, lines)] == [(EQUALITY, 1), (GRID, 1)]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("Alik", "Ailk"),
        ("HHS", "HSS"),
        ("_Bias", ""),
        ("x32_", "x16_"),
        ("GRVWA8", "GRVWA4"),
        ("AMB", "AMBSK"),
        ("942", "950"),
        (BUILT, "Demo"),
    ],
)
def test_another_kernel_is_not_found(tree, cli, old, new):
    ran = cli("derive", "library/aquavanjaram", "--kernel", BUILT.replace(old, new))
    assert (ran.code, "no solution has the name" in ran.err) == (2, True)
