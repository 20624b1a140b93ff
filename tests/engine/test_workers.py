"""When the checkout's code runs, and what comes of its failures."""

import re
import subprocess
import sys
from pathlib import Path

import msgpack
import pytest

from yamlcheck import UsageError

from ..support import EQUALITY, GFX950, GRID
from .conftest import PACKAGE, PLACE, REJECT, REJECTED, SOLUTION, TOO_DEEP


def test_nothing_is_written_in_the_checkout(checkout):
    checkout.plant('open("debug.txt", "w").close(); print("noise"); __import__("os").write(1, b"noise")')
    before = set(Path().rglob("*"))
    assert checkout.found() == []
    assert set(Path().rglob("*")) == before


@pytest.mark.parametrize(
    ("file", "text", "cause"),
    [
        (SOLUTION, "def broken(:", "SyntaxError: .* \\(SolutionStructs/Solution.py:1\\)"),
        (SOLUTION, "import absent", "No module named 'absent' \\(SolutionStructs/Solution.py:1\\)"),
        (SOLUTION, "raise SystemExit(0)", "it exits with 0"),
        (SOLUTION, "import os; os._exit(0)", "ended its process with status 0"),
        (SOLUTION, "import time; time.sleep(60)", "time limit of 1 s at SolutionStructs/Solution.py:1"),
        (f"{PACKAGE}/__init__.py", "raise OSError('unfinished')", "OSError: unfinished \\(__init__.py:1\\)"),
        (f"{PACKAGE}/LibraryIO.py", "def parseLibraryLogicData(data, name, novel): pass", "takes `novel`"),
    ],
)
def test_a_checkout_that_cannot_be_imported_leaves_the_model_to_judge(checkout, file, text, cause):
    checkout.tree.write(file, text)
    checkout.tree.edit(EQUALITY, *TOO_DEEP)
    timeout = 1 if "sleep" in text else None
    report = checkout.report(engine_timeout=timeout)
    assert [finding.reject for finding in report.findings()] == ["lds-limit"]
    assert report.judged == {"checkout": 0, "builtin": 2}
    assert re.search(f"cannot be imported: .*{cause}.*--engine-python", report.notices[-1])
    with pytest.raises(UsageError, match=f"cannot be imported: .*{cause}"):
        checkout.report(engine="checkout", engine_timeout=timeout)


@pytest.mark.parametrize(
    ("statement", "end"),
    [
        ('__import__("os")._exit(0)', "ended its process with status 0"),
        ('__import__("os").kill(__import__("os").getpid(), 9)', "was killed"),
        ('__import__("time").sleep(60)', f"passed the time limit of 2 s at {PLACE}"),
        ('__import__("os").write(4, bytes([0, 0, 0, 1, 0xC1]))', "sent something that is no answer"),
        ('[__import__("os").write(4, bytes([255]) * 2**20) for _ in range(99)]', "sent something that is no answer"),
    ],
)
def test_a_lost_worker_costs_one_verdict(checkout, statement, end):
    checkout.plant(statement, 'state["DepthU"] == 64 and state["ISA"] == (9, 4, 2)')
    timeout = 2 if "sleep" in statement else None
    report = checkout.report(EQUALITY, engine_timeout=timeout)
    assert (report.exit_code, report.judged) == (0, {"checkout": 1, "builtin": 1})
    assert end in report.notices[-1]
    report = checkout.report(EQUALITY, GFX950, engine="checkout", engine_timeout=timeout, select=["wrong-type"])
    (finding,) = report.findings()
    assert (finding.rule, finding.location.path, report.exit_code) == ("internal-error", EQUALITY, 3)
    assert end in finding.message
    assert report.summary.solutions > 0


@pytest.mark.parametrize(
    "fields",
    [
        {"outcome": "fine"},
        {"outcome": "rejected", "message": ["text"]},
        {"outcome": "rejected", "file": "../../secret.py"},
        {"outcome": "accepted", "changed": {1: 2}},
        {"outcome": "accepted", "novel": 1},
        ["accepted"],
    ],
)
def test_a_forged_answer_is_no_verdict(checkout, fields):
    body = msgpack.packb(("answer", fields))
    checkout.plant(f'__import__("os").write(4, {len(body).to_bytes(4, "big") + body!r})', 'state["DepthU"] == 64')
    report = checkout.report()
    assert report.judged == {"checkout": 1, "builtin": 1}
    assert "sent something that is no answer" in report.notices[-1]


def test_settings_choose_between_auto_and_the_model_alone(checkout, cli):
    checkout.plant(REJECT)
    checkout.tree.write(".yamlcheck.yaml", "engine: builtin\n")
    assert (cli(EQUALITY).code, cli(EQUALITY, "--engine", "auto").code) == (0, 1)
    assert "2 solutions by the built-in model" in cli(EQUALITY).out
    checkout.tree.write(".yamlcheck.yaml", "engine: checkout\n")
    assert cli(EQUALITY).code == 2


def test_a_named_revision_is_judged_by_its_model(checkout):
    checkout.plant(REJECT)
    assert checkout.report(revision="2026-07").judged == {"checkout": 0, "builtin": 2}
    assert checkout.found(revision="2026-07", engine="checkout") == [REJECTED]


def test_several_jobs_give_the_same_report(checkout, monkeypatch):
    monkeypatch.setattr("yamlcheck.workspace.workspace.BYTES_WORTH_A_WORKER", 1)
    checkout.plant('reject(state, isLoud, "no")', "True")
    alone, together = (checkout.found(EQUALITY, GRID, GFX950, jobs=jobs, cache=False) for jobs in (1, 2))
    assert alone == together
    assert len(alone) > 3


def test_another_interpreter_needs_no_package_and_lends_its_rocisa(checkout, cli):
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", "bare"], check=True)
    command = EQUALITY, "--engine-python", "bare/bin/python"
    (site,) = Path("bare/lib").glob("*/site-packages")
    checkout.plant('reject(state, isLoud, "slow")', "SBarrier.latency == 4")
    assert "asks for the value of rocisa.instruction.SBarrier.latency" in " ".join(cli(*command).out.split())
    names = "Float Double ComplexFloat ComplexDouble Half Int8x4 Int32 BFloat16"
    checkout.tree.write(site / "rocisa/__init__.py", "")
    checkout.tree.write(site / "rocisa/enum.py", f"import enum\nDataTypeEnum = enum.Enum('E', '{names}', start=0)")
    checkout.tree.write(site / "rocisa/instruction.py", "class SBarrier(dict):\n    latency = 4")
    ran = cli(*command)
    assert ran.code == 1
    assert "Solution.py:30: slow" in ran.out
    assert "with the real rocisa" in " ".join(ran.out.split())


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--engine", "upstream"], "--engine takes auto, builtin, checkout or both"),
        (["--engine", "checkout", "--engine-timeout", "0"], "--engine-timeout takes seconds"),
        (["--engine", "checkout", "--engine-python", "absent"], "there is no program absent"),
        (["--engine", "checkout", "--engine-python", "true"], "true does not run as Python"),
    ],
)
def test_bad_flags(checkout, cli, flags, cause):
    ran = cli(EQUALITY, *flags)
    assert ran.code == 2
    assert cause in ran.err


def test_without_a_checkout_there_is_nothing_to_run(tree):
    with pytest.raises(UsageError, match="no checkout was found around"):
        tree.report(engine="checkout")
