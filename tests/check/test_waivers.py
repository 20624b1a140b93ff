import json
import os
import re

import pytest
import yaml

from yamlcheck import UsageError

from ..support import FAULTY, GFX950

BASELINE = "baseline.json"


@pytest.fixture
def waived(tree):
    assert tree.report("faulty", write_baseline=BASELINE).exit_code == 0
    return tree


def test_waived_findings_are_counted(waived):
    summary = waived.report("faulty", baseline=BASELINE, strict_known_bugs=True).summary
    assert (summary.errors, summary.warnings, summary.waived) == (0, 0, 5)


def test_it_survives_moved_lines_and_reordered_solutions(waived):
    document = yaml.safe_load(waived.text(FAULTY))
    document[5] = [{**solution, "SolutionIndex": at} for at, solution in enumerate(reversed(document[5]))]
    document[7] = [[size, [1 - at, speed]] for size, (at, speed) in reversed(document[7])]
    waived.write(FAULTY, yaml.dump(document, default_flow_style=None).replace("    DepthU", "    # tuned\n    DepthU"))
    assert waived.found("faulty", baseline=BASELINE) == []


@pytest.mark.parametrize(
    ("old", "new", "line"),
    [
        ("SourceSwap: true", "SourceSwap: 1", "SourceSwap: 1"),
        ("[4096, 4096, 1, 4096]", "[4096, 4096, 1, 4097]", "- - - [4096, 4096, 1, 4097]"),
    ],
)
def test_a_new_finding_of_a_waived_kind_is_the_only_one_shown(waived, old, new, line):
    (finding,) = waived.findings(waived.edit(FAULTY, old, new), baseline=BASELINE)
    assert (finding.solution, finding.location.source.strip()) == (0, line)


def test_it_works_from_any_folder_from_settings_and_saved_as_yaml(waived, monkeypatch):
    waived.write("ci/base.yaml", "\ufeff# why\r\n" + yaml.dump(json.loads(waived.text(BASELINE))).replace("\n", "\r\n"))
    waived.write(".yamlcheck.yaml", "baseline: ci/base.yaml")
    monkeypatch.chdir(os.path.dirname(FAULTY))
    assert waived.found(".") == []


def test_stale_entries_warn_and_fail_when_strict(waived):
    waived.edit(FAULTY, "SourceSwap: 1", "SourceSwap: true")
    assert waived.found("faulty", baseline=BASELINE) == [("stale-waiver", "warning", '"error wrong-type SourceSwap 1"')]
    assert waived.report("faulty", baseline=BASELINE, strict_known_bugs=True).exit_code == 1


def test_what_the_run_did_not_look_at_is_not_stale(waived):
    assert waived.found("library", baseline=BASELINE) == []
    assert waived.found("faulty", baseline=BASELINE, ignore=["dead-row"]) == []
    os.unlink(FAULTY)
    assert waived.found("library", baseline=BASELINE) == []
    assert "matches no file" in waived.findings(".", baseline=BASELINE)[0].message


def bugs(tree, entry):
    return os.path.abspath(
        tree.write("bugs.yaml", f"version: 1\nskips:\n- {{path: {FAULTY.partition('/')[2]}, {entry}}}\n")
    )


@pytest.mark.parametrize("entry", ["solution_name: Demo_MT128x128x64, ticket: A-1", "solution_index: 0"])
@pytest.mark.parametrize("start", [".", os.path.dirname(FAULTY)])
def test_known_bugs_waive_only_what_the_gate_checks(tree, monkeypatch, entry, start):
    path, target = bugs(tree, entry), os.path.abspath(FAULTY)
    monkeypatch.chdir(start)
    report = tree.report(os.path.relpath(target), known_bugs=path, strict_known_bugs=True)
    assert {f.rule for f in report.findings()} == {"wrong-type", "rejected-solution", "dead-row"}
    assert report.summary.waived == 1


@pytest.mark.parametrize(
    ("entry", "told"), [("solution_index: 1", "stale"), ("solution_name: gone", "matches no solution")]
)
def test_known_bugs_that_waive_nothing_are_reported(tree, entry, told):
    (finding,) = tree.findings(FAULTY, known_bugs=bugs(tree, entry), select=["stale-waiver"])
    assert (told in finding.message, finding.location.line) == (True, 3)


def test_a_malformed_waiver_file_is_bad_usage(tree):
    with pytest.raises(UsageError, match="solution_name"):
        tree.report(known_bugs=bugs(tree, "ticket: A-1"))


def test_a_broken_file_is_waived_only_as_it_is(tree):
    tree.report(tree.write("a.yaml", "a: ["), write_baseline=BASELINE)
    assert tree.report("a.yaml", baseline=BASELINE).exit_code == 0
    assert tree.report(tree.write("a.yaml", "b: ["), baseline=BASELINE).exit_code == 1


def test_equal_names_in_two_trees_stay_apart(tree):
    tree.write(FAULTY.replace("faulty", "other"), tree.text(FAULTY).replace("XCC: 8", "XCC: 4"))
    os.mkdir("ci")
    tree.report("faulty", "other", write_baseline="ci/b.json")
    assert tree.found("other", "faulty", baseline="ci/b.json") == []


def test_a_finding_across_files_is_not_stale_in_a_narrower_run(tree):
    tree.edit(GFX950, "  DepthU: 64", "  DepthU: 64\n  SolutionUID: 0uDemoFirst0")
    tree.report(write_baseline=BASELINE)
    assert tree.found(architecture="gfx950", baseline=BASELINE) == []
    assert tree.found("library/gfx950", "library/aquavanjaram", baseline=BASELINE) == []


def test_repairs_do_not_unwaive_an_unnamed_solution(tree):
    tree.write(FAULTY, re.sub(r" *SolutionNameMin.*\n", "", tree.text(FAULTY)))
    tree.report("faulty", write_baseline=BASELINE)
    assert tree.report("faulty", baseline=BASELINE, fix=True).summary.errors == 0
