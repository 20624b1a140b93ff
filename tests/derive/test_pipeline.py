"""The table of changes, the pipeline and the passes agree."""

import ast
import re
from pathlib import Path

import pytest

import yamlcheck.derive
from yamlcheck.derive import pipeline, reasons
from yamlcheck.schema.revisions import CHANGES, base_revision, latest_revision, revision_from_evidence
from yamlcheck.schema.tables import table

TREES = {path: ast.parse(path.read_text("utf-8")) for path in Path(yamlcheck.derive.__file__).parent.rglob("*.py")}
TABLES_ONLY = {"argument-order"}
SIZES = ("MacroTile0", "MacroTile1", "NumThreads", "NumLoadsA", "NumLoadsB")


def test_the_changes_asked_about_are_those_of_the_table():
    calls = [node for tree in TREES.values() for node in ast.walk(tree) if isinstance(node, ast.Call)]
    asking = [call for call in calls if ast.unparse(call.func) in ("since", "until", "s.has")]
    assert {call.args[0].value for call in asking} == CHANGES.keys() - TABLES_ONLY
    assert {reason.since for reason in reasons().values()} <= {None, *CHANGES}


def test_every_pass_is_in_the_pipeline():
    steps = [*pipeline.BEFORE_DEPTH, *pipeline.READS, *pipeline.LAYOUT, *pipeline.AFTER_DEPTH]
    listed = {step.__name__ for entry in steps for step in getattr(entry, "passes", [entry])}
    functions = [node for tree in TREES.values() for node in tree.body if isinstance(node, ast.FunctionDef)]
    passes = [node for node in functions if [arg.arg for arg in node.args.args] == ["s", "p", "gpu"]]
    assert {
        node.name for node in passes if not node.name.startswith("_") and ast.unparse(node.returns) == "None"
    } == listed


def test_modelled_parameters_exist():
    latest = latest_revision()
    modelled = {key for change in CHANGES.values() for key in change.get("parameters", ())}
    assert {*modelled, *table("latest")["passive"]} <= {*latest.parameters, *latest.problem_parameters}


def test_a_july_parameter_is_evidence_only_with_a_new_type():
    assert not revision_from_evidence(base_revision().defaults.items()).changes
    assert revision_from_evidence([("SwInstructionPrefetch", -1)]).surely_has("instruction-prefetch-modes")


def test_the_families_keep_their_shape_in_the_latest_revision(kernel, families):
    for family in families:
        july, latest = kernel(family).derive(), kernel(family, revision="latest").derive()
        assert latest.outcome == "accepted", (family, latest.failure)
        assert [latest.state[key] for key in SIZES] == [july.state[key] for key in SIZES], family


@pytest.mark.parametrize("change", CHANGES)
def test_a_change_works_alone_and_may_be_the_only_one_missing(kernel, families, change):
    for without in ({change}, CHANGES.keys() - {change}):
        for family in families:
            derived = kernel(family, revision="latest", without=without).derive()
            assert derived.outcome == "accepted", (family, derived.failure)


def test_a_change_names_its_commit_and_stands_after_those_that_it_builds_on():
    names = list(CHANGES)
    for at, change in enumerate(CHANGES.values()):
        assert change["commit"] is None or re.fullmatch("[0-9a-f]{8}", change["commit"])
        assert {*change.get("builds_on", ())} <= {*names[:at]}


def test_evidence_of_a_change_proves_those_that_it_builds_on():
    assert revision_from_evidence([("TDMStoreInst", 0)]).surely_has("execution-policy")
    assert not revision_from_evidence([("TDMFuse", 0)]).surely_has("execution-policy")
