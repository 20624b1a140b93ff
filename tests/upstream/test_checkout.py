"""A small checkout of our own making decides the revision, and nothing in it runs."""

import ast
import shutil
from pathlib import Path

import pytest

from yamlcheck.schema.revisions import CHANGES, base_revision
from yamlcheck.upstream.checkout import checkout_of
from yamlcheck.upstream.static_values import StaticModule, Unreadable
from yamlcheck.upstream.survey import MARKERS

from ..support import EQUALITY, KERNELS

PACKAGE = "projects/hipblaslt/tensilelite/tensilelite"
LOGIC = "projects/hipblaslt/library/src/Tensile/Logic/a.yaml"
SOURCES = {
    "Common/ValidParameters.py": """
open("ran", "w")
depths = [-1] + list(range(2, 1024 + 1))
shapes = []
for side in range(4):
    shapes.append([side, side])
validParameters = {
    "DepthU": depths, "ThreadTile": shapes, "Tomorrow": [0, 1, 2], "Ratio": [n / 100 for n in range(1, 9)],
    "Anything": -1, "Sneaky": __import__("pathlib").Path("ran").touch(),
}
""",
    "Common/GlobalParameters.py": """
defaultInternalSupportParams = {"KernArgsVersion": 2}
defaultBenchmarkCommonParameters = [{"StreamK": [0]}, {"Tomorrow": [0]}, {"Ratio": [0.01]}]
""",
    "SolutionStructs/Problem.py": """
_defaultProblemType = {"DataType": 0, "UseTomorrow": False}
_validGEMMTypes = [("H", "H", "H", "S")]
""",
}


def checkout(tree, *lines, package=PACKAGE, logic=LOGIC):
    for name, text in SOURCES.items():
        tree.write(f"{package}/{name}", text)
    return tree.write(logic, tree.text(EQUALITY).replace("  DepthU: 64", "\n  ".join(["  DepthU: 64", *lines])))


@pytest.mark.parametrize(
    ("line", "rules"),
    [
        ("Tomorrow: 0", []),
        ("Tomorrow: false", ["wrong-type"]),
        ("Tomorrow: 1", ["unconfirmed"]),
        ("Ratio: 0.01", []),
        ("ThreadTile: [8, 8]", []),
        ("Yesterday: 1", ["unknown-key"]),
    ],
)
def test_a_new_parameter_is_picked_up(tree, line, rules):
    assert [f.rule for f in tree.findings(checkout(tree, line))] == rules


def test_an_unconfirmed_solution_names_the_parameter_and_gets_the_other_checks(tree):
    findings = tree.findings(tree.edit(checkout(tree, "Tomorrow: 2"), "XCC: 1", "XCC: 3"))
    assert [(f.rule, f.key) for f in findings] == [("unconfirmed", "Tomorrow"), ("xcc-mapping", "WorkGroupMappingXCC")]


def test_a_new_problem_type_key_is_type_checked(tree):
    tree.edit(checkout(tree), "  UseBias", "  UseTomorrow: 0\n  UseBias")
    assert tree.found(LOGIC) == [("wrong-type", "error", "UseTomorrow: 0")]


def test_code_in_the_tables_is_never_run_and_the_summary_says_what_was_not_read(tree):
    report = tree.report(checkout(tree))
    assert report.revisions == [f"2026-07, from the checkout at {PACKAGE}"]
    assert report.notices[0] == "built-in tables stand in for Sneaky, which could not be read"
    assert not Path("ran").exists()


def test_a_table_that_does_not_parse_falls_back_and_says_so(tree):
    checkout(tree)
    tree.write(f"{PACKAGE}/Common/ValidParameters.py", "validParameters = {")
    report = tree.report(LOGIC)
    assert (report.exit_code, "stand in for validParameters" in report.notices[0]) == (0, True)


@pytest.mark.parametrize(
    ("package", "logic", "root"),
    [
        (PACKAGE, LOGIC, None),
        ("projects/hipblaslt/tensilelite/Tensile", "projects/hipsparselt/library/src/Tensile/Logic/a.yaml", None),
        ("elsewhere/Tensile", "a.yaml", "elsewhere"),
        ("elsewhere/Tensile", "a.yaml", "elsewhere/Tensile"),
    ],
)
def test_the_checkouts_default_argument_layout_decides(tree, package, logic, root):
    checkout(tree, "InternalSupportParams: {KernArgsVersion: 2}", package=package, logic=logic)
    assert tree.found(logic, tensile_root=root) == []
    tree.edit(f"{package}/Common/GlobalParameters.py", '"KernArgsVersion": 2', '"KernArgsVersion": 3')
    assert [f.rule for f in tree.findings(logic, tensile_root=root)] == ["stale-argument-layout"]


def test_custom_kernels_and_known_bugs_come_from_the_checkout(tree):
    tree.edit(checkout(tree, "CustomKernelName: Custom_NoBias"), "XCC: 1", "XCC: 3")
    shutil.copytree(KERNELS, f"{PACKAGE}/CustomKernels/more")
    tree.write(
        f"{PACKAGE}/TensileLogic/known_bugs.yaml", "skips: [{path: src/Tensile/Logic/a.yaml, solution_index: 0}]"
    )
    assert [f.rule for f in tree.findings(LOGIC, bundled_known_bugs=True)] == ["custom-kernel-problem"]


@pytest.mark.parametrize(
    "expression",
    ["list(range(10**12))", "list(range(999999999999))", "[0] * 999999999", "'a' * 999999999", "x", "1 / 0"],
)
def test_what_is_costly_or_circular_is_not_evaluated(expression):
    module = StaticModule(ast.parse(f"x = {expression}"))
    with pytest.raises(Unreadable):
        module.value(module.expression("x"))


def test_entries_added_after_the_literal_count(tree):
    checkout(tree, "Later: true")
    tree.write(f"{PACKAGE}/Common/ValidParameters.py", 'validParameters = {}\nvalidParameters["Later"] = [0, 1]')
    assert ("wrong-type", "error", "Later: true") in tree.found(LOGIC)


def test_a_parameter_that_a_whole_table_has_dropped_is_not_type_checked(tree):
    checkout(tree, "ActivationAlt: 0")
    kept = dict.fromkeys(base_revision().parameters.keys() - {"ActivationAlt"}, -1)
    tree.write(f"{PACKAGE}/Common/ValidParameters.py", f"validParameters = {kept}")
    assert tree.found(LOGIC) == []


def test_with_no_readable_table_the_file_decides(tree):
    checkout(tree, "SwInstructionPrefetch: 1")
    for name in SOURCES:
        tree.write(f"{PACKAGE}/{name}", "(")
    assert tree.found(LOGIC) == []


def test_only_tables_show_a_change_and_julys_own_source_has_none(shared):
    july = (shared / "seeds" / "Solution.py").read_text().replace("\n", "\r\n")
    exact, edited = (
        checkout_of((*SOURCES.items(), ("SolutionStructs/Solution.py", text))) for text in (july, july + "x")
    )
    assert (exact.revision.name, exact.revision.changes, exact.revision.unsure) == ("2026-07", set(), set())
    assert edited.revision.unsure == CHANGES.keys() - MARKERS.keys()
    assert MARKERS.keys() <= CHANGES.keys()
