"""What is not known is said to be unconfirmed, and what is known stays an error."""

import pytest

from yamlcheck.derive import Deriver
from yamlcheck.schema.parameters import Parameter
from yamlcheck.schema.revisions import base_revision, latest_revision

REJECTED = {"WavefrontSize": 32}
NEWER = {"PersistentXCCMapping": 0}  # proves the execution policy, and no other change
RELAXED = {"PrefetchGL2": 1, "GlobalSplitU": 2}  # refused in July, and built since


def verdict(derived):
    return derived.outcome, derived.failure and derived.failure.reason


def in_checkout(edited, defaults=None, **parameters):
    latest = latest_revision()
    revision = latest.but("checkout", parameters={**latest.parameters, **parameters})
    return Deriver(edited.problem, edited.gpu, defaults or {}, revision).derive(edited.solution)


@pytest.mark.parametrize("written", [{}, {"Novel": 2}])
def test_an_unknown_parameter_changes_nothing_at_its_default(kernel, written):
    novel = Parameter(types=(int,), default=2)
    assert in_checkout(kernel("mfma", set=written), Novel=novel).outcome == "accepted"
    assert in_checkout(kernel("mfma", set=written | REJECTED), Novel=novel).outcome == "rejected"


def test_at_another_value_it_leaves_the_verdict_open(kernel):
    novel = Parameter(types=(int,), default=2)
    sound = in_checkout(kernel("mfma", set={"Novel": 1}), Novel=novel)
    faulty = in_checkout(kernel("mfma", set=REJECTED), {"Novel": 3}, Novel=novel)
    assert verdict(sound) == ("unconfirmed", "unmodelled-parameter")
    assert sound.failure == faulty.failure
    assert sound.failure.culprits[0].key == "Novel"
    assert sound.state["LdsNumBytes"] == kernel("mfma").derive().state["LdsNumBytes"]


def test_a_new_mode_of_an_old_parameter_is_unmodelled(kernel):
    widened = base_revision().parameters["TransposeLDS"]._replace(values=[-1, 0, 1, 2, 3])
    assert in_checkout(kernel("mfma"), TransposeLDS=widened).outcome == "accepted"
    derived = in_checkout(kernel("mfma", set={"TransposeLDS": 3}), TransposeLDS=widened)
    assert verdict(derived) == ("unconfirmed", "unmodelled-parameter")


def test_a_parameter_that_the_derivation_never_reads_counts_as_modelled(kernel):
    assert kernel("mfma", set={"AssertSizeEqual": {0: 64}}, revision="latest").derive().outcome == "accepted"


def test_a_load_error_is_not_hidden_by_an_unmodelled_parameter(kernel):
    derived = kernel("tdm", set={"StreamK": 1}, problem={"ScaleZeroPointA": True}, revision="latest").derive()
    assert verdict(derived) == ("crashed", "policy-unknown-value")


@pytest.mark.parametrize("more", [{}, {"DataTypeA": 99}])
def test_an_unmodelled_problem_parameter_may_explain_an_unknown_type(kernel, more):
    derived = kernel("mfma", problem={"Int4EncodingA": "Novel", **more}, revision="latest").derive()
    assert verdict(derived) == ("unconfirmed", "unmodelled-parameter")
    assert derived.failure.culprits[0][:2] == ("Int4EncodingA", True)


def test_july_proper_has_no_doubts(kernel):
    assert kernel("tdm", set={"PrefetchGlobalReadA": 1}).derive().outcome == "accepted"
    assert verdict(kernel("tdm", set=RELAXED).derive()) == ("rejected", "cache-prefetch-split-u")


def test_without_evidence_what_july_accepts_is_accepted(kernel):
    assert kernel("tdm", set={"TDMSplit": True}, revision="guessed").derive().outcome == "accepted"


@pytest.mark.parametrize("evidence", [{}, NEWER])
def test_what_every_revision_rejects_is_an_error(kernel, evidence):
    guessed = kernel("mfma", set=REJECTED | evidence, revision="guessed").derive()
    assert verdict(guessed) == verdict(kernel("mfma", set=REJECTED).derive())


def test_what_july_and_the_latest_reject_differently_has_the_reason_of_july(kernel):
    derived = kernel("tdm", set={**RELAXED, "TDMSplit": True}, revision="guessed").derive()
    assert verdict(derived) == ("rejected", "cache-prefetch-split-u")


@pytest.mark.parametrize(
    ("written", "revision", "change"),
    [
        (RELAXED, "2026-07", "without upstream's change gl2-prefetch"),
        ({**NEWER, "TDMSplit": True}, "latest", "with upstream's change tdm-split-disabled"),
        ({**NEWER, **RELAXED, "TDMSplit": True}, "latest", "with upstream's change tdm-split-disabled"),
    ],
)
def test_a_reject_that_turns_on_an_unsure_change_is_unconfirmed(kernel, written, revision, change):
    certain = kernel("tdm", set=written, revision=revision).derive().failure
    derived = kernel("tdm", set=written, revision="guessed").derive()
    assert verdict(derived) == ("unconfirmed", "unsure-revision")
    assert certain.message in derived.failure.message and change in derived.failure.message
    assert derived.failure.culprits == certain.culprits
    assert "--revision" in derived.failure.help and "--tensile-root" in derived.failure.help


def test_a_reject_of_a_proved_change_is_an_error(kernel):
    derived = kernel("mx", set={"TDMLoadWaveSync": True}, revision="guessed").derive()
    assert verdict(derived) == ("rejected", "tdm-wave-sync-scheduler")
