"""The ways in which real checkouts differ from what the worker expects. None may become a finding against a file."""

import shutil

import pytest

from yamlcheck.engine.derivation import Derivation, Frame
from yamlcheck.engine.process import pack
from yamlcheck.engine.session import Options, Session

from ..check.test_selection import commit_all
from ..support import EQUALITY, GRID
from .conftest import PACKAGE, PLACE, REJECT, REJECTED, SOLUTION, TOO_DEEP

LOADER = f"{PACKAGE}/LibraryIO.py"
TYPES = ("Float", "Double", "ComplexFloat", "ComplexDouble", "Half", "Int8x4", "Int32", "BFloat16", "Tomorrow")
TILE = {
    "MatrixInstruction": [16, 16, 16, 1],
    "MIWaveGroup": [2, 2],
    "MIWaveTile": [1, 2],
    "DepthU": 64,
    "MatrixInstK": 16,
}


def _derivation():
    return Derivation(Session(PACKAGE, Options(), None), has_late_library_type=False, insists=True)


@pytest.mark.parametrize(
    ("file", "statement"),
    [
        ("Common/__init__.py", "import os; assert os.environ['ROCM_VERSION'].count('.') == 2"),
        ("Common/__init__.py", "import os; assert os.popen('hipconfig --version').read().count('.') == 2"),
        ("Common/__init__.py", "import ctypes, shutil, subprocess, concurrent.futures, joblib, sibling"),
        ("__init__.py", "from . import _runtime; _runtime.need_rocm()"),
        ("SolutionStructs/Problem.py", "import rocisa; assert rocisa.parseRegisterAllocationConfig(2) == ('2', 2)"),
        ("SolutionStructs/Problem.py", "import rocisa; assert rocisa.isMnemonicSupportedByStinkyTofu('s_nop', ())"),
    ],
)
def test_what_a_package_needs_as_it_is_imported(checkout, file, statement):
    checkout.tree.write("tensilelite/sibling.py", "")
    checkout.tree.write(f"{PACKAGE}/_runtime.py", "def need_rocm(): raise SystemExit('no ROCm')")
    checkout.begin_with(statement, f"{PACKAGE}/{file}")
    checkout.plant(REJECT)
    assert checkout.found() == [REJECTED]


def test_a_table_of_data_types_that_has_moved_and_grown(checkout):
    checkout.tree.write(f"{PACKAGE}/Utilities/DataTypes.py", f"TABLE = dict({dict.fromkeys(TYPES, 2)})")
    checkout.tree.write(
        f"{PACKAGE}/Common/DataType.py",
        "from rocisa.enum import DataTypeEnum\nfrom ..Utilities.DataTypes import TABLE\n"
        "ROWS = [{'bytes': size} for size in TABLE.values()]\nassert DataTypeEnum['Tomorrow'].value == 8",
    )
    checkout.plant(REJECT)
    assert checkout.found() == [REJECTED]


@pytest.mark.parametrize("alias", ["typing.Tuple[int, int, int]", "tuple[int, int, int]"])
def test_an_isa_class_that_is_a_mere_alias(old_checkout, alias):
    common = "tensilelite/Tensile/Common.py"
    old_checkout.write(common, f"import typing\nIsaVersion = {alias}\n{old_checkout.text(common)}")
    report = old_checkout.report(EQUALITY, select=["rejected-solution", "derivation-crash"])
    assert [(finding.rule, finding.solution) for finding in report.findings()] == [("rejected-solution", 1)]


@pytest.mark.parametrize(
    ("statement", "excuse"),
    [
        ('text, mode = __import__("rocisa").parseTomorrow(0)', "asks for the value of rocisa.parseTomorrow"),
        ('__import__("rocisa").parseRegisterAllocationConfig("greedy")', "register allocation 'greedy'"),
        ('gpu.asmCaps.get("HasNew", False)', "asks for HasNew in the asmCaps of gfx942"),
        ('"HasMFMA" in gpu.archCaps', "asks for HasMFMA in the archCaps of gfx942"),
        ("import absent", "a module that its interpreter lacks: No module named 'absent'"),
        ("SBarrier.latency() > 4", "asks for the value of rocisa.instruction.SBarrier.latency"),
        ("SBarrier.latency() << 4", "does not fit yamlcheck's stand-ins: TypeError"),
        ('__import__("rocisa").hasStinkyTofuBackend("novel")', "fails on every solution"),
        ('__import__("joblib").Parallel()(4)', "does not fit yamlcheck's stand-ins: TypeError"),
        ('open("/etc/passwd")', "needs more than its confinement allows"),
        ('raise RuntimeError("no ROCm")', f"fails on every solution at {PLACE}: RuntimeError: no ROCm"),
    ],
)
@pytest.mark.parametrize("engine", ["auto", "both"])
def test_where_no_constructor_gets_through_the_model_judges(checkout, statement, excuse, engine):
    checkout.tree.edit(SOLUTION, "    if staged > gpu", "    if staged < 0 > gpu")
    checkout.plant(statement, "True")
    checkout.tree.edit(EQUALITY, *TOO_DEEP)
    report = checkout.report(engine=engine)
    assert [(finding.rule, finding.reject) for finding in report.findings()] == [("rejected-solution", "lds-limit")]
    assert (report.exit_code, report.judged) == (1, {"checkout": 0, "builtin": 2})
    assert excuse in report.notices[-1]


def test_a_crash_on_every_solution_of_one_file_is_still_its_own(checkout):
    checkout.plant("1 // 0", 'state["DepthU"] >= 32')
    assert [found[:2] for found in checkout.found()] == [("derivation-crash", 0), ("derivation-crash", 1)]


def test_a_skipped_solution_is_its_own_finding_and_shifts_no_other(checkout):
    checkout.tree.edit(LOADER, 'in data["Solutions"]]', 'in data["Solutions"] if own["DepthU"] != 64]')
    checkout.plant(REJECT)
    skipped, rejected = checkout.report().findings()
    assert (skipped.rule, skipped.reject, skipped.solution) == ("rejected-solution", "checkout-skip", 0)
    assert (rejected.rule, rejected.solution, rejected.message) == REJECTED


def test_the_loud_reject_after_quiet_tries_is_the_cause(checkout):
    checkout.plant(f'reject(dict(state), False, "a try"); {REJECT}')
    assert checkout.found() == [REJECTED]


def test_quiet_tries_alone_reject_nothing(checkout):
    checkout.plant('reject(dict(state), False, "a try")')
    assert checkout.found() == []


def test_the_first_stepping_has_its_own_capabilities(checkout):
    path = checkout.tree.write("a.yaml", checkout.tree.text(EQUALITY).replace("gfx942", "gfx1250-strict"))
    checkout.plant(REJECT, 'state["DepthU"] == 32 and not gpu.archCaps["HasTDMMulticast"]')
    assert checkout.found(path, select=["rejected-solution"])[0][2].endswith("too shallow")
    checkout.tree.edit(path, "gfx1250-strict", "gfx1250")
    assert checkout.found(path, select=["rejected-solution"]) == []


PROBE = """
import subprocess
class TensileInstructions:
    def init(self, isa, assembler):
        self.has = subprocess.run([assembler, "v_mfma"]).returncode == 0
    def getAsmCaps(self):
        return {"HasMFMA": self.has}
"""


def test_a_gpu_that_is_new_to_us_is_probed_or_else_unconfirmed(old_checkout, monkeypatch):
    old_checkout.write("tensilelite/Tensile/Common.py", old_checkout.text("tensilelite/Tensile/Common.py") + PROBE)
    old_checkout.edit("tensilelite/Tensile/LibraryIO.py", '"gfx1250": (12, 5, 0)', '"gfx1370": (13, 7, 0)')
    path = old_checkout.write("a.yaml", old_checkout.text(EQUALITY).replace("gfx942", "gfx1370"))
    (doubt,) = old_checkout.findings(path, assembler=shutil.which("false"), select=["unconfirmed", "rejected-solution"])
    assert (doubt.rule, doubt.severity) == ("unconfirmed", "error")
    assert "severity: {unconfirmed: warning}" in doubt.help
    report = old_checkout.report(path, assembler=shutil.which("true"), select=["unconfirmed", "rejected-solution"])
    assert [(finding.rule, finding.solution) for finding in report.findings()] == [("rejected-solution", 1)]


def test_a_parameter_that_is_new_to_us_is_no_doubt(checkout):
    checkout.tree.edit(f"{PACKAGE}/Common/ValidParameters.py", "{", '{"Tomorrow": [0, 1], ')
    checkout.tree.edit(EQUALITY, "  DepthU: 32", "  DepthU: 32\n  Tomorrow: 1")
    assert checkout.found() == []
    assert [rule for rule, _, _ in checkout.found(engine="builtin")] == ["unconfirmed"]


@pytest.mark.parametrize("since", ["changed_since", "new_since"])
@pytest.mark.parametrize(
    ("file", "edit", "counts"),
    [
        ("SolutionStructs/Solution.py", "LIMIT = 4", True),
        ("SolutionStructs/Solution.py", "def broken(:", True),
        ("Common/DataType.py", "LIMIT = 4", True),
        ("Common/DataType.py", "# a remark", False),
        ("KernelWriter.py", "LIMIT = 4", False),
    ],
)
def test_an_edit_of_code_that_cannot_run_is_an_error(checkout, since, file, edit, counts):
    checkout.tree.write(f"{PACKAGE}/KernelWriter.py", "")
    checkout.begin_with("import absent")
    commit_all()
    checkout.begin_with(edit, f"{PACKAGE}/{file}")
    for engine, severity in (("auto", "error"), ("builtin", "warning")):
        findings = checkout.report(GRID, engine=engine, **{since: "HEAD"}).findings()
        found = [(finding.rule, finding.severity, finding.location.path) for finding in findings]
        assert found == [("derivation-changed", severity, f"{PACKAGE}/{file}")] * counts


@pytest.mark.parametrize(
    ("question", "judged"),
    [
        ("Hint(0) == Hint.REGULAR", {"checkout": 1, "builtin": 1}),
        ("Hint(0) in {Hint.REGULAR}", {"checkout": 1, "builtin": 1}),
        ("Hint.STREAMING in {Hint.REGULAR}", {"checkout": 2, "builtin": 0}),
    ],
)
def test_members_of_an_enum_are_told_apart_by_name_but_never_by_number(checkout, question, judged):
    checkout.plant(f"from rocisa.enum import Hint; assert not {question}")
    assert checkout.report().judged == judged


def test_a_quiet_try_is_no_verdict_if_the_search_cannot_go_on(checkout):
    checkout.plant('reject(dict(state), False, "a try"); gpu.asmCaps["HasNew"]')
    assert checkout.found() == []
    assert checkout.report().judged == {"checkout": 1, "builtin": 1}


def test_open_may_be_kept_in_a_class_as_pathlib_keeps_it_in_python_3_10(checkout):
    checkout.begin_with('import io; type("Accessor", (), {"open": io.open})().open(__file__).close()')
    assert checkout.report().judged == {"checkout": 2, "builtin": 0}


def test_register_limits_are_known(checkout):
    checkout.plant(REJECT, 'state["DepthU"] == 32 and gpu.regCaps["MaxSgpr"] == 102')
    assert checkout.found() == [REJECTED]


LIBRARY = """
class MasterSolutionLibrary:
    @staticmethod
    def FromOriginalState(solutions):
        return [(each["CustomKernel"]["grid"], each["SFCWGM"][0][1]) for each in solutions]
"""


@pytest.mark.parametrize("fault", [{"CustomKernel": {"args": []}}, {"SFCWGM": [[1]]}])
def test_the_library_is_built_again_for_a_nested_value_of_another_shape(checkout, fault):
    checkout.begin_with(LIBRARY, LOADER)
    checkout.tree.edit(
        LOADER, "    return __v", "    MasterSolutionLibrary.FromOriginalState(solutions)\n    return __v"
    )
    document = {"ArchitectureName": "gfx942", "ProblemType": {"DataType": 4}, "ExactLogic": []}
    sound = {**TILE, "CustomKernel": {"grid": []}, "SFCWGM": [[1, 1]]}
    solutions = [(pack(solution), "") for solution in (sound, sound | fault)]
    verdicts = _derivation().of_file("a.yaml", Frame(pack(document), "gfx942"), solutions)
    assert [(verdict.outcome, verdict.remark) for verdict in verdicts] == [("accepted", ""), ("crashed", "in-library")]


TUNING = """
def normalize_execution_policy_with_defaults(own, defaults):
    return {**defaults, **own, "Strategy": "StreamK" if own.get("StreamK") else defaults["Strategy"]}

def matrixInstructionToMIParameters(numbers, isa, waveSize, problem, workGroup, gpus, sourceSwap=False):
    return {"MatrixInstM": numbers[1 if sourceSwap else 0]}
"""


def test_a_candidate_is_prepared_with_its_stream_k_mode_and_its_source_swap(checkout):
    checkout.begin_with(TUNING)
    checkout.tree.edit(f"{PACKAGE}/Common/GlobalParameters.py", "{", '{"Strategy": "None", "WorkGroup": [], ')
    candidate = {**TILE, "MatrixInstruction": [32, 16, 16, 1, 1, 1, 2, 2, 2], "StreamK": 3, "SourceSwap": True}
    (verdict,) = _derivation().tune({"DataType": 4}, "gfx942", [candidate])
    assert (verdict.changed["Strategy"], verdict.changed["MatrixInstM"]) == ("StreamK", 16)
