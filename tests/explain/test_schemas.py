import json
from functools import cache

import pytest
from jsonschema import Draft202012Validator
from ruamel.yaml import YAML

from yamlcheck.commands.explain.schemas import config_schema, logic_schema
from yamlcheck.schema.revisions import latest_revision
from yamlcheck.tuning.tuner import todays_tuner

from ..support import EQUALITY, FIXTURES, LISTED

SOUND = "tuning/sound.yaml"
LOGIC = [path for name in ("library", "kernels", "review") for path in sorted((FIXTURES / name).rglob("*.yaml"))]


@cache
def schema_of(kind):
    revision = latest_revision()
    return logic_schema(revision) if kind == "logic" else config_schema(revision, todays_tuner())


def accepts(schema, text):
    """Scalars are typed by YAML 1.2, as a language server types them."""
    return Draft202012Validator(schema).is_valid(YAML(typ="safe", pure=True).load(text))


def edited(path, old, new):
    text = (FIXTURES / path).read_text()
    assert old in text
    return text.replace(old, new, 1)


@pytest.mark.parametrize("path", LOGIC, ids=lambda path: f"{path.parent.name}/{path.stem}")
def test_sound_logic_is_accepted(path):
    assert accepts(schema_of("logic"), path.read_text())


@pytest.mark.parametrize(
    ("path", "old", "new", "is_sound"),
    [
        (EQUALITY, "DepthU: 64", "DepthU: '64'", True),  # a build ignores quotes
        (EQUALITY, "DepthU: 64", "DepthU: true", False),
        (EQUALITY, "DepthU: 64", "DepthU: 64.5", False),
        (LISTED, "DepthU: 128", "DepthU: deep", False),
        (EQUALITY, "SourceSwap: true", "SourceSwap: 1", False),
        (EQUALITY, "TransposeA: true", "TransposeA: 1", False),
        (EQUALITY, "TransposeLDS: 1", "TransposeLDS: 9", False),
        (EQUALITY, " DataType: 4", " DataType: h", True),
        (EQUALITY, " DataType: 4", " DataType: q", False),
        (EQUALITY, "WorkGroup: [32, 8, 1]", "WorkGroup: [32, 8, true]", False),
        (EQUALITY, "MIWaveTile: [4, 4]", "MIWaveTile: [four, 4]", False),
        (EQUALITY, "LibraryType: Equality", "LibraryType: Equalty", False),
        (SOUND, "[32, 64]", "[32, 1_024]", True),
        (SOUND, "[32, 64]", "[32, true]", False),
        (SOUND, "[32, 64]", "[32, 2048]", False),
        (SOUND, "[32, 64]", "32", False),
        (SOUND, "DepthU", "DepthV", False),
        (SOUND, "DepthU: [32, 64]", "SourceSwap: [true]", True),
        (SOUND, "DepthU: [32, 64]", "SourceSwap: [1]", False),
        (SOUND, "DepthU: [32, 64]", "Groups: [[{DepthU: 32}, {DepthU: 64}]]", True),
        (SOUND, "DepthU: [32, 64]", "Groups: [[{DepthU: deep}]]", False),
        (SOUND, "TransposeA: false", "TransposeA: 0", False),
        (SOUND, "Validate: 0", "Validate: none", False),
        (SOUND, "NumElementsToValidate", "NumElementsToCheck", False),
        (SOUND, "[512, 512, 1, 256]", "{sizes: [512, 512, 1, 256]}", True),
        (SOUND, "[512, 512, 1, 256]", "512", False),
        (SOUND, "Exact: [512, 512, 1, 256]", "Range: [[64, 64, 256], 0, [1], [64]]", True),
    ],
)
def test_a_schema_agrees_with_the_check(tree, path, old, new, is_sound):
    text = edited(path, old, new)
    assert accepts(schema_of("tuning" if path == SOUND else "logic"), text) == is_sound
    assert (tree.found(tree.write(path, text)) == []) == is_sound


def test_a_tuner_that_checks_no_types_takes_a_number_for_a_boolean():
    lax = config_schema(latest_revision(), todays_tuner()._replace(checks_types=False))
    assert accepts(lax, edited(SOUND, "DepthU: [32, 64]", "SourceSwap: [0, 1]"))
    assert accepts(lax, edited(SOUND, "GlobalSplitU: [1]", "GlobalSplitU: [true]"))
    assert not accepts(lax, edited(SOUND, "[32, 64]", "[true]"))  # DepthU cannot be 1


@pytest.mark.parametrize(
    ("kind", "part", "default"), [("logic", "solution-keys", -1), ("tuning", "fork-parameters", [-1])]
)
def test_every_parameter_is_described(kind, part, default):
    revision, keys = latest_revision(), schema_of(kind)["$defs"][part]["properties"]
    assert all(keys[name]["description"] for name in revision.build.listed_parameters or revision.parameters)
    assert schema_of(kind)["$defs"]["problem-type"]["properties"].keys() >= revision.problem_parameters.keys()
    assert keys["DepthU"]["default"] == default
    assert keys["DepthU"]["description"].endswith("It takes an integer: -1 or 2 to 1024. The default is -1.")


def test_without_a_name_every_schema_is_printed(cli):
    names = "settings", "logic", "tuning", "baseline"
    assert json.loads(cli("schema").out) == {name: json.loads(cli("schema", name).out) for name in names}


@pytest.mark.parametrize("kind", ["logic", "tuning"])
def test_the_revision_decides_which_keys_there_are(cli, kind):
    printed = [cli("schema", kind, "--revision", revision).out for revision in ("2026-07", "latest")]
    assert ['"MXBlockFreeA"' in text for text in printed] == [False, True]
