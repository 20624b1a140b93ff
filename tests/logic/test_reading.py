import math

import pytest

from yamlcheck.findings import Spot
from yamlcheck.logic.outline import read_header
from yamlcheck.logic.place import Place, surroundings_of
from yamlcheck.yaml.general import parse_general
from yamlcheck.yaml.inline import NotShaped
from yamlcheck.yaml.locate import Locator
from yamlcheck.yaml.shaped import parse_shaped

from ..fuzzing import exactly
from ..support import EQUALITY, FAULTY, LISTED

SCALARS = {
    "true": True,
    "TRUE": True,
    "'false'": False,
    "yes": "yes",
    "off": "off",
    "None": "None",
    "": None,
    "~": None,
    "NULL": None,
    "'null'": "null",
    "''": "",
    "010": 10,
    '"4"': 4,
    "-3": -3,
    "1e3": 1000.0,
    ".5": 0.5,
    "1_000": 1000.0,
    "inf": math.inf,
    "0x10": "0x10",
    ".inf": ".inf",
    "4.33.0": "4.33.0",
    "'it''s'": "it's",
    "2 # why": 2,
    "[Device 0049, Device\n  0050]": ["Device 0049", "Device 0050"],
    "{a: [1], b: x}": {"a": [1], "b": "x"},
}


@pytest.mark.parametrize(("text", "value"), SCALARS.items())
def test_both_readers_type_values_as_a_build_does(text, value):
    for read in (parse_shaped(f"Key: {text}\n").value, parse_general(f"Key: {text}\n").documents[0]):
        assert exactly(read) == exactly({"Key": value})


@pytest.mark.parametrize(
    "text", ['a: "b\nc: d"\n', "a: [b,\nc]\n", "a: 1\n{b: 2}\n", "a:\n    - 1\n  b: 2\n", "- - [1], [2]\n  - [3]\n"]
)
def test_the_fast_reader_declines_what_it_cannot_be_sure_of(text):
    with pytest.raises(NotShaped):
        parse_shaped(text)


@pytest.mark.parametrize("key", ["-", "-x", "-1"])
def test_a_key_that_begins_with_a_dash_is_no_item_of_the_list_before_it(key):
    text = f"Names:\n- one\n{key}: two\nLast: 3\n"
    assert exactly([parse_shaped(text).value]) == exactly(parse_general(text)[0])
    locator = Locator("", text, is_shaped=True)
    places = [locator.locate(Spot(path, on_key=True)) for path in [("Names", 0), (key,), ("Last",)]]
    assert [(place.line, place.column) for place in places] == [(2, 3), (3, 1), (4, 1)]


def test_a_colon_inside_a_flow_scalar_is_read_as_a_build_reads_it():
    assert parse_general("a: [gfx942:xnack+]").documents == [{"a": ["gfx942:xnack+"]}]


@pytest.mark.parametrize(
    ("path", "header"),
    [
        (EQUALITY, ("aquavanjaram", "gfx942", None, ("Device 0049", "Device 0050"))),
        (FAULTY, ("aquavanjaram", "gfx942", 38, ("Device 0049", "Device 0050"))),
        (LISTED, ("gfx1250", "gfx1250", None, ("Device 73f0",))),
    ],
)
def test_the_header_is_read_without_the_rest(tree, path, header):
    tree.edit(path, "DepthU", "[ broken")
    assert read_header(path) == header


@pytest.mark.parametrize(
    ("folder", "place"),
    [
        ("a/aquavanjaram/gfx942_80cu/Equality", Place("gfx942_80cu", ("aquavanjaram", "gfx942_80cu"), "Equality")),
        ("a/aldebaran/104CU/Gridbased", Place("104CU", ("aldebaran", "104CU"), "Gridbased")),
        ("a/gfx950/gfx950/Origami/Origami_nta4", Place(None, ("gfx950", "gfx950"), "Origami")),
        ("gfx942/scratch/library/gfx1250", Place(None, ("gfx1250",))),
        ("gfx942_38cu/far/down/some/where", Place("gfx942_38cu")),
        ("gfx950_id75a3/Custom", Place(None, ("gfx950_id75a3",))),
        ("gfx942/scratch", Place()),
        ("notes/Equality", Place()),
    ],
)
def test_places(folder, place):
    assert surroundings_of(f"/work-area/{folder}/a.yaml").place == place
