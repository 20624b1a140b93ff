import re

import pytest

from yamlcheck.analysis.judge import CHECKOUT_REASONS
from yamlcheck.commands.explain.keys import keys_of
from yamlcheck.commands.explain.pages import rejects_by_subject
from yamlcheck.derive import reasons
from yamlcheck.schema.revisions import latest_revision

from ..support import FAULTY, FIXTURES

KEYS = [key for scope in ("solution", "problem_type") for key in keys_of(latest_revision(), scope).values()]


@pytest.mark.parametrize(
    ("name", "told"),
    [
        ("DepthU", "Type: an integer Values: -1 or 2 to 1024 Default: -1"),
        ("DepthU", "LoopUnroll = DepthU / LocalSplitU / InnerUnroll"),
        ("DepthU", "LDS: interleave-not-applicable, lds-limit,"),
        ("MacroTile1", "MacroTile1 = ThreadTile[1] * WorkGroup[1], without matrix instructions"),
        ("LdsPadB", "pad-negative"),  # declared once, for either operand
        ("WorkGroupMappingXCC", "Rules about it: xcc-mapping"),
        ("TransposeA", "TransposeA (parameter of a ProblemType) If true, A is transposed"),
        ("DataType", "4 H (Half), 5"),
        ("Sparse", "Sparse (parameter of a solution)"),
        ("Sparse", "Sparse (parameter of a ProblemType)"),
        ("KernArgsVersion", "(member of InternalSupportParams)"),
        ("NumElementsToValidate", "Type: an integer"),
        ("ForkParameters", "every combination"),
        ("MaxVgprNumber", "(retired key of a solution)"),
        ("wrong-type", "Bad: SourceSwap: 1 Good: SourceSwap: true"),
        ("rejected-solution/lds-limit", "Depends on: DepthU, MacroTile0,"),
        ("depth-not-positive", "A build crashes or hangs"),
        ("mx-shared-offset-too-far", "Added by: upstream's change mx-shared-scales: MXBlockFreeA and B share"),
        *((f"rejected-solution/{id}", text) for id, text in CHECKOUT_REASONS.items()),
    ],
)
def test_what_is_told(cli, name, told):
    ran = cli("explain", name)
    assert ran.code == 0
    assert told in " ".join(ran.out.split())


@pytest.mark.parametrize(
    ("miss", "meant"),
    [
        ("DepthV", "DepthU"),
        ("depthu", "DepthU"),
        ("TranposeB", "TransposeB"),
        ("wrong-typo", "wrong-type"),
        ("lds-limits", "lds-limit"),
        ("checkout-rejct", "checkout-reject"),
    ],
)
def test_a_near_miss_gets_the_nearest_name(cli, miss, meant):
    assert cli("explain", miss) == (
        2,
        "",
        f"yamlcheck: no rule, reject or key is called {miss}; did you mean {meant}?\n",
    )


def test_an_earlier_revision_has_no_newer_key_or_reject(cli):
    ran = cli("explain", "MXBlockFreeA", "--revision", "2026-07")
    assert ran.code == 2 and "--revision latest" in ran.err
    assert "mx-depth-below-block" in cli("explain", "DepthU", "--revision", "latest").out
    assert "mx-depth-below-block" not in cli("explain", "DepthU", "--revision", "2026-07").out


@pytest.mark.parametrize("columns", [80, 120])
@pytest.mark.parametrize("line", ["explain DepthU", "explain DataType", "explain lds-limit", "rules"])
def test_the_text_fills_the_screen_and_breaks_no_word(cli, monkeypatch, line, columns):
    monkeypatch.setenv("COLUMNS", "10000")
    words = cli(*line.split()).out.split()
    monkeypatch.setenv("COLUMNS", str(columns))
    printed = cli(*line.split()).out
    assert columns - 20 < max(map(len, printed.splitlines())) <= columns
    assert printed.split() == words


def test_every_parameter_has_a_description():
    assert [key.name for key in KEYS if key.is_parameter and not re.fullmatch(r"[^@#]+\.", key.description)] == []


def test_every_reject_is_listed_under_one_subject():
    listed = {subject: [reason.id for reason in each] for subject, each in rejects_by_subject().items()}
    assert sorted(id for ids in listed.values() for id in ids) == sorted(reasons())
    assert "lds-limit" in listed["LDS"]


def test_the_list_of_commands_cuts_no_summary_short(cli):
    commands = cli("--help").out.partition("Commands:")[2]
    assert "leave a kernel unused." in " ".join(commands.split()) and "..." not in commands


def test_the_totals_count_solutions_only_if_there_are_some(cli):
    assert cli(FIXTURES / "tuning" / "sound.yaml").out.endswith("no findings in 1 file\n")
    assert "in 1 file and 2 solutions" in cli(FIXTURES / FAULTY).out
