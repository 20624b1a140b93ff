"""The table of changes, their modules and the catalogue agree, and edits compose."""

from pathlib import Path

import pytest

from yamlcheck.derive import changes, reasons
from yamlcheck.derive.changes import edits_of, passes_for
from yamlcheck.derive.changes.edits import after, before, edited, instead_of, remove, waive
from yamlcheck.derive.pipeline import PASSES
from yamlcheck.schema.revisions import CHANGES, base_revision, latest_revision, revision_from_evidence
from yamlcheck.schema.tables import table

HELPERS = {"__init__", "bank_search", "edits", "kernel_name", "policy_layers"}
TABLES_ONLY = {"argument-order"}
SIZES = ("MacroTile0", "MacroTile1", "NumThreads", "NumLoadsA", "NumLoadsB")


def test_without_changes_the_passes_are_those_of_july():
    assert passes_for(PASSES, frozenset()) is PASSES


def test_every_module_is_a_change_and_every_change_has_a_module():
    modules = {path.stem for path in Path(changes.__file__).parent.glob("*.py")} - HELPERS
    assert {name.replace("_", "-") for name in modules} == CHANGES.keys() - TABLES_ONLY


@pytest.mark.parametrize("change", sorted(CHANGES.keys() - TABLES_ONLY))
def test_a_change_is_anchored_on_july_passes(change):
    assert edits_of(change)
    assert [edit.anchor for edit in edits_of(change) if PASSES.count(edit.anchor) != 1] == []


def test_later_rules_name_a_known_change():
    later = [reason for reason in reasons().values() if reason.topic.startswith("changes_")]
    assert {reason.change for reason in later if reason.topic != "changes_limits"} <= CHANGES.keys()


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


def step(name):
    return lambda s, p, gpu: s.append(name)


def trace(passes):
    names = []
    for each in passes:
        each(names, None, None)
    return "".join(names)


def test_edits_keep_their_place_beside_a_pass_that_is_replaced_or_removed():
    a, b, c = map(step, "abc")
    edits = [after(a, step("1")), instead_of(a, step("x")), instead_of(a, step("y")), remove(b), before(b, step("2"))]
    assert trace(edited((a, b, c), edits)) == "y12c"


def test_a_pass_that_two_changes_insert_runs_once():
    a, shared = step("a"), step("s")
    assert trace(edited((a,), [before(a, shared), before(a, shared)])) == "sa"


def test_a_waiver_covers_the_replacement_and_nothing_else():
    a = step("a")
    edits = [waive(a, when=lambda s, p, gpu: True), instead_of(a, step("x")), after(a, step("1"))]
    assert trace(edited((a,), edits)) == "1"
