import json

from ..support import GFX950, GRID


def rows(cli, *flags):
    table = json.loads(cli("coverage", "library", "--format", "json", *flags).out)
    return {f"{row['transposes']} {row['problem']}": row for row in table["rows"]}


def test_library_types_and_holes(tree, cli):
    row = rows(cli)["TN HHS Bias"]
    kinds = {gpu: cell["library_types"] for gpu, cell in row["gpus"].items()}
    assert kinds == {"gfx942": ["Equality", "GridBased"], "gfx950": ["Equality", "Range"], "gfx1250": []}
    assert row["holes"] == ["gfx950", "gfx1250"]


def test_a_file_with_more_features_fills_a_plainer_row(tree, cli):
    tree.edit(GFX950, "  UseBias: 1\n", "")
    assert rows(cli)["TN HHS"]["gpus"]["gfx942"]["library_types"] == ["Equality", "GridBased"]
    assert rows(cli)["TN HHS Bias"]["gpus"]["gfx950"]["library_types"] == ["Range"]


def test_a_grid_for_another_cu_count_leaves_a_hole(tree, cli):
    tree.edit(GRID, "DeviceNames", "CUCount: 80\nDeviceNames")
    row = rows(cli)["TN HHS Bias"]
    assert row["gpus"]["gfx942"] == {"library_types": ["Equality"], "conditional": ["GridBased"]}
    assert "| `HHS Bias` | TN | Eg! | ER! | - |" in cli("coverage", "library", "--format", "markdown").out


def test_against_lists_what_one_gpu_has_and_others_lack(tree, cli):
    assert {name: row["holes"] for name, row in rows(cli, "--against", "gfx950").items()} == {
        "TN HHS Bias": ["gfx1250"]
    }
    assert rows(cli, "--against", "gfx942")["TN HHS Bias"]["holes"] == ["gfx950", "gfx1250"]
    assert cli("coverage", "library", "--against", "gfx90a").code == 2


def test_the_two_flavours_of_fp8_share_a_row(tree, cli):
    tree.edit(GRID, "  DataType: 4", "  DataType: 11")
    tree.edit(GFX950, "  DataType: 4", "  DataType: 15")
    assert rows(cli, "--against", "gfx950")["TN F8HS Bias"]["holes"] == ["gfx1250"]
