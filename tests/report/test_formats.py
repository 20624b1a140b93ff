import io
import json
import os
import re
from pathlib import Path

import jsonschema
import junitparser
import pytest

from yamlcheck.report import sarif
from yamlcheck.report.terminal import wrap

from ..support import EQUALITY, FAULTY, LISTED

FORMATS = ["text", "concise", "json", "sarif", "github", "junit", "markdown"]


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
judged: 2 solutions by the built-in model
1 error in 1 file and 2 solutions
"""
    )


@pytest.mark.parametrize(("columns", "rows"), [(80, 24), (120, 40)])
def test_the_last_screen_holds_the_rare_errors_and_the_common_kinds(cli, crowded, monkeypatch, columns, rows):
    monkeypatch.setenv("COLUMNS", str(columns))
    monkeypatch.setenv("LINES", str(rows))
    lines = cli(crowded).out.splitlines()
    assert all(len(line) <= columns for line in lines if "-->" not in line)
    screen = "\n".join(lines[1 - rows :])
    assert all(f"error[{rule}]" in screen for rule in ("xcc-mapping", "rejected-solution", "dead-row"))
    assert re.search(r"error\[wrong-type\] +1,47\d +2 +--fix", screen)
    assert "1,475 errors, 137 notes in 2 files" in screen
    assert any(re.fullmatch(r"NonTemporalA +bool +int +70 +1 +(False +)?std::bad_cast", line) for line in lines)


def test_a_few_findings_need_no_table_of_counts(tree, cli):
    out = cli("faulty").out
    assert out.count("error[") == 5 and "to mend, list or hide" not in out


def test_all_lists_every_finding(cli, crowded):
    assert cli(crowded, "--all").out.count("error[") == 1475


def test_wrapping_keeps_names_lists_and_values_whole():
    text = "write MIBlock: [32, 32, 8, 1, 1, 1] and DepthU: 64, or --select RULE for a-long-hyphenated-name"
    lines = wrap([("help: ", "bold"), text], 12, "  ")
    assert ["".join(piece for piece, _ in line) for line in lines] == [
        *("help: write", "  MIBlock: [32, 32, 8, 1, 1, 1]", "  and", "  DepthU: 64,", "  or", "  --select RULE"),
        *("  for", "  a-long-hyphenated-name"),
    ]
    assert lines[0] == [("help: ", "bold"), ("write", "none")]


@pytest.mark.parametrize("jobs", [1, 2])
def test_findings_placed_in_bulk_are_those_placed_one_by_one(tree, cli, crowded, jobs):
    text = tree.text("faulty/many.yaml")
    odd = text.replace("  NonTemporalA: false", "  NonTemporalA:   false  # odd", 9).replace(
        "B: false", "B: 'false'", 9
    )
    head, solution, tail = re.split(
        r"(?m)^- - |^(?=- \[2, 3)", tree.text(LISTED).replace("Vgpr: true", "Vgpr: 1"), maxsplit=2
    )
    forms = [odd, text.replace("\n", "\r\n"), head + "- - " + "  - ".join([solution] * 5) + tail]
    for number, form in enumerate(forms + [tree.text(FAULTY)] * 6):
        tree.write(f"faulty/form{number}.yaml", form)
    listed = json.loads(cli(crowded, "--format", "json", "--jobs", jobs).out)["findings"]
    assert [(f["path"], f["line"], f["column"], f["solution"], f["message"]) for f in listed] == [
        (*f.location[:3], f.solution, f.message) for f in tree.findings(crowded)
    ]


def test_concise_is_one_line_for_each_finding(tree, cli):
    ran = cli("faulty", "--format", "concise")
    assert len(ran.out.splitlines()) == 5 and "5 errors" in ran.err
    assert ran.out.startswith(f"{FAULTY}:46:26: error[xcc-mapping] WorkGroupMappingXCC 8 does not divide")


@pytest.mark.parametrize("path", [FAULTY, FAULTY.replace("gemm", "unsaved")])
def test_a_buffer_is_checked_in_the_place_of_its_file(tree, cli, monkeypatch, path):
    saved = tree.text(FAULTY)
    buffer = saved.replace("XCC: 8", "XCC: 2").replace("    Valid: true", "    # new\n    Valid: false", 1)
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(buffer.encode())))
    ran = cli("--stdin-filename", path, "--format", "concise", "-")
    line = buffer.splitlines().index("    Valid: false") + 1
    assert f"{path}:{line}:12: error[stored-invalid]" in ran.out and "xcc-mapping" not in ran.out
    assert (ran.code, tree.text(FAULTY)) == (1, saved)
    assert "xcc-mapping" in cli(FAULTY).out


@pytest.mark.parametrize("more", [["--fix"], ["--write-baseline", "b.json"], ["--new-since", "HEAD"], ["library"]])
def test_a_buffer_is_never_written_or_mixed_with_files(tree, cli, more):
    ran = cli("--stdin-filename", FAULTY, *more)
    assert ran.code == 2 and "--stdin-filename" in ran.err


def test_sarif_has_the_fingerprint_that_github_reads(tree, cli):
    def fingerprints():
        (run,) = json.loads(cli("faulty", "--format", "sarif").out)["runs"]
        return [result["partialFingerprints"]["primaryLocationLineHash"] for result in run["results"]]

    before = fingerprints()
    tree.edit(FAULTY, "    Valid: true", "    # moves every line\n    Valid: true")
    assert fingerprints() == before and len(set(before)) == 5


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
