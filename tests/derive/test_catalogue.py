"""The catalogue, the passes and upstream's reject sites agree, and every reason can be brought about."""

import ast
import json
import re
from collections import Counter
from pathlib import Path

import pytest

import yamlcheck.derive
from yamlcheck.derive import reasons

HERE = Path(__file__).parent
PACKAGE = Path(yamlcheck.derive.__file__).parent
MOST_SITES_FOR_A_REASON = 6


def calls(path, names):
    tree = ast.parse(path.read_text("utf-8"))
    return [node for node in ast.walk(tree) if isinstance(node, ast.Call) and getattr(node.func, "id", "") in names]


JULY = json.loads((HERE / "july_lines.json").read_text("utf-8"))
CASES = [item for path in sorted(HERE.glob("*/rejects.json")) for item in json.loads(path.read_text("utf-8")).items()]
JULY_CASES = [(reason, case) for reason, case in CASES if reason in JULY["reasons"] and "revision" not in case]


def test_every_reject_site_of_upstream_has_a_reason_or_cannot_be_reached(shared):
    sites = {
        call.lineno for call in calls(shared / "seeds" / "Solution.py", {"reject", "validateMXScaleFormatCombination"})
    }
    ported = {line for lines in JULY["reasons"].values() for line in lines}
    unreachable = {int(line) for line, why in JULY["unreachable"].items() if why}
    assert sites - ported - unreachable == set()
    assert (ported | unreachable) - sites == set()
    assert ported & unreachable == set()
    assert JULY["reasons"].keys() <= reasons().keys()
    assert max(map(len, JULY["reasons"].values())) <= MOST_SITES_FOR_A_REASON


def test_each_id_is_declared_once():
    declared = [call for path in PACKAGE.rglob("*.py") for call in calls(path, {"Reject", "Crash", "Unknown"})]
    assert Counter(call.args[0].value for call in declared) == dict.fromkeys(reasons(), 1)


def test_reasons_are_well_formed():
    for reason in reasons().values():
        assert re.fullmatch(r"[a-z0-9]+(-[a-z0-9]+)+", reason.id)
        assert reason.rule.endswith(".") and "{" not in reason.rule, reason.id
        assert reason.message and reason.help, reason.id


def test_every_reason_has_a_case():
    assert reasons().keys() - {reason for reason, _ in CASES} == set()


@pytest.mark.parametrize(("reason", "case"), CASES, ids=[reason for reason, _ in CASES])
def test_a_small_edit_brings_the_reason_about(kernel, reason, case):
    derived = kernel(**case).derive()
    assert derived.outcome != "accepted"
    failure = derived.failure
    assert failure.reason == reason
    assert not re.search(r"{\w+}|@|\w#", failure.message + failure.help)
    assert failure.culprits or derived.outcome == "unconfirmed"


@pytest.mark.parametrize(("reason", "case"), JULY_CASES, ids=[reason for reason, _ in JULY_CASES])
def test_upstream_stops_at_the_same_site(kernel, upstream, reason, case):
    edited = kernel(**case)
    theirs = upstream(edited)
    first = theirs.rejects[0] if theirs.rejects else theirs.crash
    assert first.line in JULY["reasons"][reason]
    assert edited.derive().outcome == ("rejected" if theirs.rejects else "crashed")
