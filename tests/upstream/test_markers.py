"""Markers and fingerprints go by what the code does, and by nothing else."""

import ast

import pytest

from yamlcheck.schema.revisions import CHANGES
from yamlcheck.upstream.checkout import checkout_of
from yamlcheck.upstream.markers import MARKERS, by_code, statements_of
from yamlcheck.upstream.syntax import fingerprints, normalised

from ..check.test_selection import commit_all
from .test_checkout import LOGIC, PACKAGE, SOURCES, checkout

SOLUTION = "SolutionStructs/Solution.py"
DERIVATION = '''
from .Utilities import reject

LIMIT = 1024

def raiseIfTypeMismatches():
  raise SystemExit("types differ")

class Solution:
  @staticmethod
  def assignDerivedParameters(state, loud):
    """Fill in the rest."""
    def size(side):
      depth = state["DepthU"]
      return depth * state["MacroTile%s" % side]
    for operand in "AB":
      depth = size(operand)
      if depth > LIMIT:
        reject(state, loud, f"{depth} is too deep")
    if state["InterleaveAlpha"]:
      reject(state, loud, "no interleaving")
'''
COSMETIC = {
    "comment": lambda text: text.replace("    for operand", "    # TODO: AtomicDest\n    for operand"),
    "message": lambda text: text.replace("no interleaving", "AtomicDest").replace(
        "{depth} is too deep", "over {LIMIT}"
    ),
    "docstring": lambda text: text.replace("Fill in the rest.", "AtomicDest"),
    "local": lambda text: text.replace("operand", "AtomicDest"),
    "inner local": lambda text: text.replace("depth", "FusedGemmA2A", 2),
    "layout": lambda text: ast.unparse(ast.parse(text)),
    "line ends": lambda text: "\ufeff" + text.replace("\n", "\r\n"),
    "f-string": lambda text: text.replace('"MacroTile%s" % side', 'f"MacroTile{side}"'),
    "annotation": lambda text: text.replace("loud):", "loud: bool) -> None:"),
}
NEW_REJECT = '    if state["DepthU"] == 64:\n      reject(state, loud, "not this one")\n'


def derivation(tree, text=DERIVATION):
    tree.write(f"{PACKAGE}/{SOLUTION}", text)


@pytest.fixture
def committed(tree):
    checkout(tree)
    derivation(tree)
    commit_all()
    return tree


@pytest.mark.parametrize("edit", COSMETIC)
def test_a_cosmetic_edit_changes_nothing_in_the_report(committed, cli, edit):
    before = cli(LOGIC)
    derivation(committed, COSMETIC[edit](DERIVATION))
    assert cli(LOGIC) == before
    assert cli(LOGIC, "--changed-since", "HEAD", "--strict").code == 0


@pytest.mark.parametrize(
    ("text", "named"),
    [
        (DERIVATION + NEW_REJECT, "in Solution.assignDerivedParameters;"),
        (DERIVATION.replace("depth > LIMIT", "depth >= LIMIT"), "in Solution.assignDerivedParameters;"),
        (DERIVATION.replace("size(operand)", "size(loud)"), "in Solution.assignDerivedParameters;"),
        (DERIVATION.replace("1024", "512"), "in LIMIT;"),
        (DERIVATION + "  (", "cannot parse"),
    ],
)
def test_an_edit_to_the_derivation_is_reported_with_its_function(committed, text, named):
    derivation(committed, text)
    (finding,) = committed.findings(LOGIC, changed_since="HEAD")
    assert (finding.rule, finding.severity) == ("derivation-changed", "warning")
    assert finding.location.path == f"{PACKAGE}/{SOLUTION}"
    assert named in finding.message
    assert committed.findings(LOGIC) == committed.findings(LOGIC, changed_since="HEAD", ignore=[finding.rule]) == []


def test_a_new_validator_counts_and_an_unused_helper_does_not(committed):
    committed.write(f"{PACKAGE}/Common/Utilities.py", "def stopwatch(): return 1")
    assert committed.findings(LOGIC, changed_since="HEAD") == []
    path = committed.write(f"{PACKAGE}/SolutionStructs/Validators/Deep.py", "\ndef refuse(state): reject(state)")
    assert [(f.location.path, f.location.line) for f in committed.findings(LOGIC, changed_since="HEAD")] == [(path, 2)]


@pytest.mark.parametrize(
    ("file", "text", "named"),
    [
        ("Common/Utilities.py", "def fits(n): return n < room()\ndef room(): return 1000", "room"),
        ("Common/Common.py", "def fits(n): return n < limits['Room']\nlimits['Room'] = 1000", "limits.Room"),
        ("LibraryIO.py", "def parseLibraryLogicData(data): data['DepthU'] = 1000", "parseLibraryLogicData"),
        ("LibraryIO.py", "def write(data): return 1000", None),
        ("Common/ValidParameters.py", "depths = [1000]\nvalidParameters = {'DepthU': depths, 'A': [1000]}", None),
    ],
)
def test_an_edit_elsewhere_counts_if_the_derivation_leads_to_it(tree, file, text, named):
    checkout(tree)
    derivation(tree, DERIVATION + "    return fits(validParameters)  # do not write\n")
    tree.write(f"{PACKAGE}/{file}", text)
    commit_all()
    tree.write(f"{PACKAGE}/{file}", text.replace("1000", "2000"))
    messages = [f.message for f in tree.findings(LOGIC, changed_since="HEAD", select=["derivation-changed"])]
    assert [f"in {named};" in message for message in messages] == [True] * bool(named)


def test_new_since_warns_too(committed):
    derivation(committed, DERIVATION + NEW_REJECT)
    assert [finding.rule for finding in committed.findings(LOGIC, new_since="HEAD")] == ["derivation-changed"]


def test_a_fingerprint_is_the_same_under_every_python():
    assert fingerprints(normalised(DERIVATION))["Solution.assignDerivedParameters"] == "5b7aeb5a0da6"


@pytest.mark.parametrize(
    ("change", "code", "verdict"),
    [
        ("interleave-alpha-2", 'if s["InterleaveAlpha"]: reject(s)', False),
        ("interleave-alpha-2", 'if s.get("InterleaveAlpha", 0) == 1: reject(s)', True),
        ("interleave-alpha-2", "pass", None),
        ("atomic-dest", 'mode = s["GlobalSplitUAlgorithm"] == "AtomicDest"', True),
        ("atomic-dest", 'AtomicDest = "no AtomicDest here"', False),
        ("tdm-split-disabled", 'if s["TDMSplit"]: reject(s)', True),
        ("tdm-split-disabled", 'if s["TDMSplit"] and s["HalfPLR"]: reject(s)', False),
        ("tdm-split-disabled", 'if s["TDMSplit"]: s["HalfPLR"] = 0\n else: reject(s)', False),
        ("guarded-transpose-loads", 'if s["GuaranteeNoPartial%s" % x] and s[f"enableGLTr{x}"]: reject(s)', True),
        ("paired-buffers", "offsets(s)", True),
    ],
)
def test_a_marker_goes_by_the_syntax_tree(change, code, verdict):
    module = normalised(f"from .layout import paired_buffer_offsets as offsets\ndef derive(s, x):\n {code}")
    assert by_code(MARKERS[change], list(statements_of(module.body)), is_whole=True) is verdict


def test_every_marker_names_a_change_and_uses_known_parts():
    patterns = [pattern for marker in MARKERS.values() for side in ("new", "old") for pattern in marker.get(side, ())]
    assert MARKERS.keys() <= CHANGES.keys()
    assert {part for pattern in patterns for part in pattern} <= {"does", "if", "if only", "uses", "unless", "after"}


def test_what_a_gutted_derivation_lacks_proves_nothing():
    revision = checkout_of((*SOURCES.items(), (SOLUTION, "pass"))).revision
    assert {"atomic-dest", "interleave-alpha-2"} <= revision.unsure


def test_julys_source_is_recognised_and_settles_every_marker_of_code(shared):
    july = (shared / "seeds" / "Solution.py").read_text()
    statements = list(statements_of(normalised(july).body))
    of_code = {name: marker for name, marker in MARKERS.items() if marker.keys() & {"new", "old"}}
    assert [name for name, marker in of_code.items() if by_code(marker, statements, is_whole=True) is not False] == []
    found = checkout_of((*SOURCES.items(), (SOLUTION, ast.unparse(ast.parse(july)))))
    assert (found.revision.name, found.revision.changes, found.revision.unsure) == ("2026-07", set(), set())
    assert next(found.remarks()) == f"{SOLUTION} is exactly that of 2026-07"


def test_a_reject_that_the_checkout_has_relaxed_is_no_longer_an_error(tree, shared):
    july = (shared / "seeds" / "Solution.py").read_text()
    path = tree.edit(checkout(tree, "InterleaveAlpha: 1"), "MIWaveTile: [2, 2]", "MIWaveTile: [3, 2]")
    derivation(tree, july.replace('if state["InterleaveAlpha"]:', "if False:"))
    report = tree.report(path)
    assert [(f.rule, f.solution) for f in report.findings()] == [("unconfirmed", 0), ("rejected-solution", 1)]
    assert "nearest to that of 2026-07, but differs in Solution.assignDerivedParameters" in report.notices[0]
