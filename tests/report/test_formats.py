import json
import os
import re
from pathlib import Path

import jsonschema
import junitparser
import pytest

from yamlcheck.report import sarif

from ..support import EQUALITY, FAULTY

FORMATS = ["text", "json", "sarif", "github", "junit", "markdown"]


@pytest.fixture
def crowded(tree):
    """Some 1,500 findings of twenty kinds."""
    text = tree.text(EQUALITY)
    head, rest = text.split("Solutions:\n")
    solution = rest[: rest.index("- SolutionIndex: 1")].replace("  SolutionUID: 0uDemoFirst0\n", "")
    solution += "".join(
        f"  {hint}{tensor}: false\n"
        for hint in ("NonTemporal", "NonVolatile", "TemporalHint")
        for tensor in ("A", "B", "C", "D", "E", "WS", "MXSA")
    )
    solutions = "".join(solution.replace("Index: 0", f"Index: {at}") for at in range(70))
    tree.write("faulty/many.yaml", f"{head}Solutions:\n{solutions}{rest[rest.index('IndexOrder') :]}")
    return "faulty"


def test_a_diagnostic(tree, cli):
    assert cli("faulty", "--select", "xcc-mapping").out == (
        "error[xcc-mapping]: WorkGroupMappingXCC 8 does not divide the 38 CUs (38 % 8 = 6), "
        f"""so the runtime never picks this solution
  --> {FAULTY}:46:26 (solution 0)
 3 | - {{Architecture: gfx942, CUCount: 38}}
   |                                   -- the CU count
46 |     WorkGroupMappingXCC: 8
   |                          ^
   = help: legal here: 1 or 2

revision: 2026-07, going by the keys in use (no checkout found)
1 error in 1 file and 2 solutions
"""
    )


def test_many_findings_fit_two_screens_with_true_totals(cli, crowded):
    lines = cli(crowded).out.splitlines()
    assert len(lines) <= 100 and "std::bad_cast" in lines[0]
    assert lines[-1].startswith("1,475 errors, 137 notes in 2 files")
    assert ["NonTemporalA", "bool", "int", "70", "1", "False", "std::bad_cast"] in map(str.split, lines)
    assert cli(crowded, "--all").out.count("error[") == 1475


def test_json_holds_the_contract(tree, cli):
    report = json.loads(cli("faulty", "--format", "json").out)
    summary = {"files": 1, "solutions": 2, "errors": 5, "warnings": 0, "notes": 0, "unconfirmed": 0}
    mismatch = {"scope": "solution", "key": "SourceSwap", "found": "int", "expected": ["bool"], "count": 1, "files": 1}
    finding = {"rule": "xcc-mapping", "severity": "error", "path": FAULTY, "line": 46, "column": 26, "solution": 0}
    assert report["version"] == 1 and summary.items() <= report["summary"].items()
    assert {**mismatch, "values": ["1"], "breaks_load": False} in report["mismatches"]
    assert finding.items() <= report["findings"][0].items()
    assert report["findings"][0]["related"] == [{"path": FAULTY, "line": 3, "column": 35, "label": "the CU count"}]
    assert [f["reject"] for f in report["findings"] if f["rule"] == "rejected-solution"] == ["lds-limit"]


def test_sarif_is_capped_and_says_so(cli, crowded, monkeypatch):
    monkeypatch.setattr(sarif, "MOST_RESULTS", 30)
    (run,) = json.loads(cli(crowded, "--format", "sarif").out)["runs"]
    assert {result["ruleId"] for result in run["results"]} == {
        "wrong-type",
        "xcc-mapping",
        "rejected-solution",
        "dead-row",
    }
    assert len(run["results"]) == 30 and "1,582 of 1,612 findings not listed" in str(run["invocations"])
    (xcc,) = (
        result["locations"][0]["physicalLocation"] for result in run["results"] if result["ruleId"] == "xcc-mapping"
    )
    assert xcc == {
        "artifactLocation": {"uri": FAULTY},
        "region": {"startLine": 46, "startColumn": 26, "endLine": 46, "endColumn": 27},
    }


@pytest.mark.skipif("SARIF_SCHEMA" not in os.environ, reason="set SARIF_SCHEMA to a copy of the official schema")
def test_sarif_is_valid(cli, crowded):
    schema = json.loads(Path(os.environ["SARIF_SCHEMA"]).read_text(encoding="utf-8"))
    log = json.loads(cli(crowded, "--format", "sarif").out)
    assert list(jsonschema.validators.validator_for(schema)(schema).iter_errors(log)) == []


def test_github_annotations_stay_within_ten_a_level(cli, crowded):
    lines = cli(crowded, "--format", "github").out.splitlines()
    assert [sum(line.startswith(f"::{level} ") for line in lines) for level in ("error", "notice")] == [10, 10]
    assert f"::error file={FAULTY},line=46,endLine=46,col=26,endColumn=27,title=yamlcheck xcc-mapping::" in str(lines)
    assert "1,592 of 1,612" in lines[-2]


def test_a_junit_parser_reads_the_junit(cli, crowded):
    assert "1,475 errors" in cli(crowded, "library", "--format", "junit", "--output", "out.xml").out
    (suite,) = junitparser.JUnitXml.fromfile("out.xml")
    assert (suite.tests, suite.failures) == (7, 2)
    assert "more findings not listed" in next(case for case in suite if "many" in case.name).result[0].text


def test_markdown_says_what_it_left_out(cli, crowded):
    page = cli(crowded, "--format", "markdown").out
    assert page.startswith("## yamlcheck failed") and "1,562 of 1,612 findings not listed" in page


@pytest.mark.parametrize("format", FORMATS)
def test_text_from_a_file_stays_text(tree, cli, format):
    hostile = r'"\e[2J\n::set-env a::b ##[add-mask]c </failure><img> `|[x](y) \u202e"'
    tree.write(
        "::stop-commands::\x1b\n.yaml", tree.text(EQUALITY).replace("SourceSwap: true", f"SourceSwap: {hostile}")
    )
    out = cli(".", "--format", format).out
    assert "set-env" in out
    assert not re.search(r"[\x1b\u202e]|##\[|^\s*::(?!error |warning )", out, re.MULTILINE)
    assert format not in ("junit", "markdown") or "<img>" not in out
    assert format not in ("sarif", "markdown") or "[x](y)" not in out


@pytest.mark.parametrize(("environment", "coloured"), [({}, True), ({"NO_COLOR": "1"}, False)])
def test_colour_on_a_terminal_unless_refused(tree, cli, monkeypatch, environment, coloured):
    monkeypatch.setattr(os, "environ", {"TERM": "xterm", "YAMLCHECK_CACHE_DIR": "cache", **environment})
    monkeypatch.setattr("sys.stdout.isatty", lambda: True)
    assert ("\x1b[" in cli("faulty").out) == coloured
