import json

import jsonschema
import pytest
import yaml

import yamlcheck
from yamlcheck.derive import reasons
from yamlcheck.rules import RULES

from ..support import EQUALITY, FAULTY, KERNELS, LISTED


@pytest.mark.parametrize(
    ("line", "code"),
    [
        ("library", 0),
        ("check library --strict", 0),
        ("library faulty", 1),
        ("--format=json faulty", 1),
        ("other/ci.yaml", 0),
        ("faulty --exclude faulty", 0),
        ("faulty --shard 2/2", 0),
        ("", 2),
        ("gone", 2),
        ("other", 2),
        ("library --format xml", 2),
        ("library --frobnicate", 2),
        ("library --revision 2020", 2),
        ("library --architecture gfx90a", 2),
        ("library --shard 3/2", 2),
        ("library --shard 1/2 --write-baseline b.json", 2),
        (f"library --output {LISTED}", 2),
        ("derive other", 2),
        ("library --select wrong-typo", 2),
        ("library --tensile-root other", 2),
        ("library --custom-kernels gone", 2),
        ("library --known-bugs gone.yaml", 2),
        ("library --changed-since HEAD", 2),
        ("library --check-all -j 48 -v 1 --cxx-compiler amdclang++ --architecture gfx942:xnack+;gfx950", 0),
        ("library --check-all --use-bundled-known-bugs --strict-known-bugs -j-1", 0),
        ("library --check-all --known-bugs gone.yaml", 0),
        ("library --check-all --require-gfx1250v0-overlay", 1),
        ("library --check-all --check-only-custom-kernels", 2),
        ("other/ci.yaml --check-all", 2),
        ("faulty --check-only-custom-kernels", 0),
        ("derive library", 0),
        ("derive faulty", 1),
        ("derive library --solution 9", 2),
        ("derive library --set Depth=1", 2),
        ("explain nothing", 2),
        ("--version", 0),
    ],
)
def test_exit_codes(tree, cli, line, code):
    tree.write("other/ci.yaml", "name: ci\n")
    ran = cli(*line.split())
    assert ran.code == code
    assert (code == 2) == (ran.out == "" and ran.err != "")


def test_strict_fails_on_a_warning(tree, cli):
    tree.edit(EQUALITY, "SolutionIndex: 1", "SolutionIndex: 5")
    assert (cli("library").code, cli("library", "--strict").code) == (0, 1)


def test_only_custom_kernels_are_reported_on_request(tree, cli):
    tree.edit(FAULTY, "    DepthU: 64", "    DepthU: 64\n    CustomKernelName: Custom_NoBias")
    out = cli("faulty", "--check-only-custom-kernels", "--custom-kernels", KERNELS, "--format", "json").out
    assert {finding["solution"] for finding in json.loads(out)["findings"]} == {0}


def test_derive_prints_a_line_for_each_solution(tree, cli):
    first, second = map(json.loads, cli("derive", FAULTY, "--format", "json").out.splitlines())
    assert (first["outcome"], first["reject"], first["state"]["MacroTile0"]) == ("accepted", None, 128)
    assert (second["path"], second["solution"], second["outcome"], second["reject"]) == (
        FAULTY,
        1,
        "rejected",
        "lds-limit",
    )


def test_derive_answers_what_if(tree, cli):
    ran = cli("derive", FAULTY, "--solution", "1", "--set", "DepthU=128", "--set", "MIWaveTile=[4, 2]")
    assert ran.code == 0
    assert "tile     128 x 64, DepthU 128" in ran.out and "of 65,536 bytes" in ran.out
    assert "DepthU: stored 512, derived 128" in ran.out


def test_explain_covers_every_rule_and_reject(cli):
    assert not RULES.keys() & reasons().keys()
    for id in (*RULES, *reasons()):
        assert cli("explain", id).out.startswith(f"{id} (")


def test_the_printed_schemas_are_valid_and_accept_our_files(tree, cli):
    schemas = json.loads(cli("schema").out)
    for schema in schemas.values():
        jsonschema.Draft202012Validator.check_schema(schema)
    logic = jsonschema.Draft202012Validator(json.loads(cli("schema", "logic").out))
    assert [logic.is_valid(yaml.safe_load(text)) for text in (tree.text(EQUALITY), tree.text(LISTED), "[]")] == [
        True,
        True,
        False,
    ]


def test_the_public_api(tree):
    report = yamlcheck.check("faulty", yamlcheck.Settings(select=["xcc-mapping"]))
    (finding,) = report.findings()
    assert (report.exit_code, finding.location[:3], finding.key) == (1, (FAULTY, 46, 26), "WorkGroupMappingXCC")
