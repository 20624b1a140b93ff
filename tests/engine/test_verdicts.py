"""What the checkout's own code says is what is reported."""

import json
import shutil

import pytest

from yamlcheck.engine.derivation import Derivation
from yamlcheck.engine.session import Options, Session

from ..support import EQUALITY, GFX950, KERNELS, LISTED
from .conftest import PACKAGE, PLACE, REJECT, REJECTED, SOLUTION, TOO_DEEP


def test_a_new_reject_is_found_at_the_key_that_it_tests(checkout):
    checkout.plant(REJECT)
    report = checkout.report()
    (finding,) = report.findings()
    assert (finding.rule, finding.solution, finding.message) == REJECTED
    assert (finding.reject, finding.location.source.strip()) == ("checkout-reject", "DepthU: 32")
    assert finding.suggestions == (("DepthU", 16), ("DepthU", 64))
    assert report.exit_code == 1
    assert "stand-in for rocisa" in report.notices[-1]
    assert report.judged == {"checkout": 2, "builtin": 0}


def test_every_solution_is_listed_though_a_build_stops_at_the_first(checkout):
    checkout.plant(REJECT, 'state["TransposeLDS"]')  # which they inherit
    assert [solution for _, solution, _ in checkout.found()] == [0, 1]


def test_a_reject_of_the_built_in_engine_alone_shows_only_under_both(checkout):
    checkout.tree.edit(EQUALITY, "MIWaveTile: [4, 4]", "MIWaveTile: [3, 4]")
    assert checkout.found() == []
    ((rule, solution, message),) = checkout.found(engine="both")
    assert (rule, solution) == ("engine-disagreement", 0)
    assert message.startswith("the checkout accepts the solution, but the built-in engine rejects it: ")


def test_both_lists_differing_values(checkout, cli):
    checkout.plant('state["MacroTile0"] += 1')
    (finding,) = checkout.report(engine="both").findings()
    values = "the checkout has 65 and the built-in engine 64"
    assert f"MacroTile0 differs in 1 solution; in solution 1 {values}" in finding.notes
    line = json.loads(cli("derive", EQUALITY, "--engine", "both", "--solution", 1, "--format", "json").out)
    assert f"MacroTile0: {values}" in line["disagreements"]


def test_our_explanation_is_given_for_the_same_cause_alone(checkout):
    checkout.tree.edit(EQUALITY, *TOO_DEEP)
    (finding,) = checkout.report().findings()
    assert finding.reject == "lds-limit"
    assert finding.message.endswith("rejects it at SolutionStructs/Solution.py:28: 131072 bytes do not fit in LDS")
    checkout.tree.edit(SOLUTION, "staged >", "0 >")
    checkout.plant(f'if state["AssertSummationElementMultiple"] == 32: {REJECT}', 'state["DepthU"]')
    assert [finding.reject for finding in checkout.report().findings()] == ["checkout-reject"]


@pytest.mark.parametrize(
    ("statement", "rule", "message"),
    [
        ("1 // 0", "derivation-crash", f"fails at {PLACE}: ZeroDivisionError: "),
        ("raise SystemExit(0)", "derivation-crash", f"fails at {PLACE}: it exits with 0"),
        ('state["Valid"] = False', "rejected-solution", f"clears Valid at {PLACE} (silent"),
        ('reject(state, "no flag")', "rejected-solution", f"rejects it at {PLACE}: no flag"),
        ("from . import Absent", "derivation-crash", f"fails at {PLACE}: ImportError"),
    ],
)
def test_other_ends_of_a_derivation(checkout, statement, rule, message):
    checkout.plant(statement)
    (found,) = checkout.found()
    assert found[:2] == (rule, 1)
    assert message in found[2]


def test_upstreams_message_is_inert(checkout, cli):
    checkout.plant(r'reject(state, isLoud, "\x1b[2J\n::error::##[x]")')
    out = cli(EQUALITY).out
    assert r"\x1b[2J ::error::#\x23[x]" in out


def test_noreject_hides_nothing_in_a_generated_kernel(checkout):
    checkout.plant(REJECT)
    checkout.tree.edit(EQUALITY, "  DepthU: 32", "  DepthU: 32\n  NoReject: true")
    ((rule, _, message),) = checkout.found()
    assert rule == "rejected-solution"
    assert "too shallow (silent: NoReject hides it" in message


def test_faults_of_the_whole_file_are_reported_once(checkout):
    checkout.tree.edit(EQUALITY, "  DataType: 4", "  DataType: 8")
    (finding,) = checkout.report(select=["derivation-crash"]).findings()
    assert "Problem.py:7: IndexError" in finding.message
    assert (finding.solution, finding.location.line) == (None, 6)
    checkout.tree.edit(f"{PACKAGE}/LibraryIO.py", "choice[0]", "choice[2]")
    ((rule, solution, message),) = checkout.found(GFX950)
    assert (rule, solution) == ("derivation-crash", None)
    assert message.startswith("the file does not load: the checkout fails at LibraryIO.py:19: IndexError")
    checkout.tree.edit(
        f"{PACKAGE}/LibraryIO.py",
        'data["ProblemType"], ',
        'data["ProblemType"], "": {"gfx942": 0}[data["ArchitectureName"]], ',
    )
    assert [(solution, message[:61]) for _, solution, message in checkout.found(GFX950)] == [
        (None, "the file does not load: the checkout fails at LibraryIO.py:16")
    ]


def test_rules_read_the_checkouts_state(checkout):
    checkout.plant('state["AssertSummationElementMultiple"] = 48')
    ((rule, _, message),) = checkout.found()
    assert rule == "dead-row"
    assert "K = 1024 is not a multiple of 48" in message


def test_a_stride_that_the_derivation_itself_clears_is_not_disallowed(checkout):
    checkout.tree.edit(f"{PACKAGE}/Common/ValidParameters.py", "{", '{"StaggerUStride": [16, 256], ')
    checkout.tree.edit(EQUALITY, "  DepthU: 32", "  DepthU: 32\n  StaggerU: 0\n  StaggerUStride: 0")
    checkout.tree.edit(EQUALITY, "  DepthU: 64", "  DepthU: 64\n  StaggerU: 4\n  StaggerUStride: 0")
    assert [found[:2] for found in checkout.found()] == [("disallowed-value", 0)]


def test_derive_takes_edits(checkout, cli):
    checkout.plant(REJECT)
    ran = cli("derive", EQUALITY, "--format", "json")
    assert [json.loads(line)["outcome"] for line in ran.out.splitlines()] == ["accepted", "rejected"]
    assert ran.code == 1
    ran = cli("derive", EQUALITY, "--format", "json", "--solution", 1, "--set", "DepthU=16")
    state = json.loads(ran.out)["state"]
    assert (ran.code, state["DepthU"], state["MacroTile0"]) == (0, 16, 64)
    assert "NumThreads" not in state


def test_the_libraries_of_a_repository_are_found(checkout, cli):
    checkout.plant(REJECT)
    shutil.rmtree("library/gfx1250")
    ran = cli("--engine", "checkout", "--libraries", ".", "--format", "json")
    paths = {finding["path"] for finding in json.loads(ran.out)["findings"]}
    assert EQUALITY in paths
    assert all(path.startswith("library") for path in paths)
    assert cli("--libraries", "faulty").code == 2


def test_a_baseline_outlives_moved_lines_but_not_another_reject(checkout):
    checkout.plant(REJECT)
    checkout.report(write_baseline="baseline.json")
    checkout.tree.edit(EQUALITY, "612.0", "613.0")
    checkout.tree.edit(SOLUTION, "class Solution", "\n\nclass Solution")
    assert checkout.found(baseline="baseline.json") == []
    checkout.tree.edit(SOLUTION, "too shallow", "unaligned")
    assert "rejected-solution" in [rule for rule, _, _ in checkout.found(baseline="baseline.json")]


def test_the_old_layout(old_checkout):
    def found(path, **settings):
        findings = old_checkout.findings(path, **settings)
        return [(f.rule, f.solution, f.message) for f in findings if "the checkout" in f.message]

    shallow = "the checkout rejects it at SolutionStructs.py:20: too shallow: 32"
    assert found(EQUALITY) == [("rejected-solution", 1, shallow)]
    assert found(LISTED)[0][2].endswith("there are no matrix instructions")
    old_checkout.edit(EQUALITY, "  DepthU: 32", "  DepthU: 32\n  NoReject: true\n  CustomKernelName: Custom_Gemm")
    old_checkout.edit(EQUALITY, "WavefrontSize: 64", "WavefrontSize: 16")
    assert found(EQUALITY, custom_kernels=KERNELS, ignore=["wavefront-size"]) == [
        ("derivation-crash", 0, "the checkout fails at LibraryIO.py:20: it exits: no GPU has waves of 16"),
        ("silenced-reject", 1, f"without NoReject, {shallow}"),
    ]


def test_candidates_are_made_as_the_tuner_makes_them(checkout):
    checkout.plant(REJECT)
    shape = {"MatrixInstruction": [16, 16, 16, 1], "MIWaveGroup": [2, 2], "MIWaveTile": [1, 2]}
    candidates = [{**shape, "DepthU": 64}, {**shape, "DepthU": 32}, {**shape, "DepthU": 32, "NoReject": True}, shape]
    derivation = Derivation(Session(PACKAGE, Options(), None), has_late_library_type=False, insists=True)
    verdicts = derivation.tune({"DataType": 4}, "gfx942", candidates)
    assert [(verdict.outcome, verdict.name) for verdict in verdicts] == [
        ("accepted", "MT32x64x64"),
        ("rejected", ""),
        ("accepted", "MT32x64x32"),
        ("crashed", ""),
    ]
    assert verdicts[1].place == PLACE


def test_derive_draws_the_lds_of_code_that_keeps_no_limit(checkout, cli):
    sizes = "LdsNumBytes=16384, LdsNumElementsAlignedA=4096, LdsNumElementsAlignedB=12288, LdsOffsetB=4096"
    checkout.plant(f'state.update({sizes}); state.pop("MaxLDS", None)')
    printed = cli("derive", EQUALITY, "--solution", 1).out
    assert "16,384 of 65,536 bytes (25%)" in printed and "A 4,096 at 0; B 12,288 at 4,096" in printed


def test_a_reject_about_another_parameter_is_not_taken_for_the_models(checkout):
    checkout.tree.edit(SOLUTION, 'f"{staged} bytes do not fit in LDS"', '"WorkGroupMapping is less than DepthU"')
    checkout.tree.edit(SOLUTION, 'if staged > gpu.archCaps["DeviceLDS"]', 'if state["DepthU"] > 64')
    checkout.tree.edit(EQUALITY, *TOO_DEEP)
    (finding,) = checkout.report().findings()
    assert (finding.reject, finding.key) == ("checkout-reject", "DepthU")
