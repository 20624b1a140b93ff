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
STOPS = {"Rejected", "Crashed", "Unconfirmed"}
MOST_SITES_FOR_A_REASON = 6


def entries(folder):
    return [item for path in sorted(folder.glob("*.json")) for item in json.loads(path.read_text("utf-8")).items()]


def calls(path, names):
    tree = ast.parse(path.read_text("utf-8"))
    return [node for node in ast.walk(tree) if isinstance(node, ast.Call) and getattr(node.func, "id", "") in names]


CASES = entries(HERE / "cases")
JULY_CASES = [(reason, case) for reason, case in CASES if reasons()[reason].lines and "revision" not in case]


def test_every_reject_site_of_upstream_has_a_reason_or_cannot_be_reached(shared):
    sites = {
        call.lineno for call in calls(shared / "seeds" / "Solution.py", {"reject", "validateMXScaleFormatCombination"})
    }
    ported = {line for reason in reasons().values() for line in reason.lines}
    unreachable = {int(line) for line, why in entries(HERE / "unreachable") if why}
    assert sites - ported - unreachable == set()
    assert (ported | unreachable) - sites == set()
    assert ported & unreachable == set()


def test_the_reasons_raised_are_the_reasons_listed():
    stops = [call for path in PACKAGE.rglob("*.py") for call in calls(path, STOPS)]
    assert [ast.unparse(call) for call in stops if not isinstance(call.args[0], ast.Constant)] == []
    assert {call.args[0].value for call in stops} == reasons().keys()


def test_no_reason_is_listed_twice():
    listed = Counter(reason for reason, _ in entries(PACKAGE / "rejects"))
    assert [reason for reason, count in listed.items() if count > 1] == []


def test_reasons_are_well_formed():
    for reason in reasons().values():
        assert re.fullmatch(r"[a-z0-9]+(-[a-z0-9]+)+", reason.id)
        assert reason.rule.endswith(".") and "{" not in reason.rule, reason.id
        assert reason.message and reason.help, reason.id
        assert len(reason.lines) <= MOST_SITES_FOR_A_REASON, reason.id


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
    assert first.line in reasons()[reason].lines
    assert edited.derive().outcome == ("rejected" if theirs.rejects else "crashed")
