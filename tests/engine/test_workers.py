"""When the checkout's code runs, and what comes of its failures."""

import os
import shlex
import signal
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from yamlcheck import UsageError
from yamlcheck.engine import sources_digest

from ..support import COMMAND, EQUALITY, GFX950, GRID
from .conftest import PACKAGE, SOLUTION


def test_no_code_runs_without_the_flag(checkout, cli, monkeypatch):
    proof = Path("ran").resolve()
    for source in Path(PACKAGE).rglob("*.py"):
        source.write_text(f"{source.read_text()}\nopen({str(proof)!r}, 'w').close()\n")
    monkeypatch.setenv("YAMLCHECK_ENGINE", "checkout")
    cli(EQUALITY, "--fix")
    cli("derive", EQUALITY)
    assert cli(EQUALITY, "--engine-python", sys.executable).code == 2
    checkout.tree.write(".yamlcheck.yaml", "engine: checkout\n")
    assert cli(EQUALITY).code == 2
    assert not proof.exists()
    os.remove(".yamlcheck.yaml")
    assert cli(EQUALITY, "--engine", "checkout").code == 0
    assert proof.exists()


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
        (SOLUTION, "import os; os._exit(0)", "exited with status 0 while importing"),
        (SOLUTION, "import time; time.sleep(60)", "time limit of 1 s while importing"),
        (f"{PACKAGE}/__init__.py", "raise OSError('unfinished')", "OSError: unfinished \\(__init__.py:1\\)"),
        (f"{PACKAGE}/LibraryIO.py", "def read(name, novel): pass", "read takes `novel`"),
    ],
)
def test_a_checkout_that_cannot_be_imported_is_bad_usage(checkout, file, text, cause):
    checkout.tree.write(file, text)
    with pytest.raises(UsageError, match=f"cannot import the checkout at .*{cause}"):
        checkout.report(engine_timeout=1 if "sleep" in text else None)


@pytest.mark.parametrize(
    ("statement", "end"),
    [
        ('__import__("os")._exit(0)', "exited with status 0 while deriving solution 1"),
        ('__import__("os").kill(__import__("os").getpid(), 9)', "while deriving solution 1"),
        ('__import__("time").sleep(60)', "limit of 3 s while deriving solution 1, at SolutionStructs/Solution.py:30"),
    ],
)
def test_a_lost_worker_names_its_file_and_loses_no_other(checkout, statement, end):
    checkout.plant(statement, 'state["DepthU"] == 32 and state["ISA"] == (9, 4, 2)')
    timeout = 3 if "sleep" in statement else None
    report = checkout.report(EQUALITY, GFX950, engine_timeout=timeout, select=["wrong-type"])
    (finding,) = report.findings()
    assert (finding.rule, finding.location.path, report.exit_code) == ("internal-error", EQUALITY, 3)
    assert end in finding.message
    assert report.summary.solutions > 0


def test_a_run_that_is_ended_leaves_no_scratch_folder(checkout):
    os.mkdir("scratch")
    os.mkfifo("alive")  # the worker holds it open until it ends
    os.mkfifo("busy")  # while we hold it open, the worker is in a call that no signal cuts short
    wait = f"trap '' TERM; cat {shlex.quote(os.path.abspath('busy'))}"
    checkout.plant(f'alive = open({os.path.abspath("alive")!r}, "w"); __import__("os").system({wait!r})')
    command = [*COMMAND, EQUALITY, "--engine", "checkout"]
    environment = {**os.environ, "TMPDIR": os.path.abspath("scratch")}
    with (
        subprocess.Popen(command, env=environment, start_new_session=True) as run,
        open("alive") as alive,
        open("busy", "w"),
    ):
        assert os.listdir("scratch")
        os.killpg(run.pid, signal.SIGTERM)
        alive.read()
    assert os.listdir("scratch") == []


def test_a_link_back_into_the_package_is_not_followed(checkout):
    before = sources_digest(PACKAGE)
    os.symlink("..", f"{PACKAGE}/Common/up")
    assert sources_digest(PACKAGE) == before


def test_several_jobs_give_the_same_report(checkout, monkeypatch):
    monkeypatch.setattr("yamlcheck.workspace.workspace.BYTES_WORTH_A_WORKER", 1)
    checkout.plant('reject(state, isLoud, "no")', "True")
    alone, together = (checkout.found(EQUALITY, GRID, GFX950, jobs=jobs, cache=False) for jobs in (1, 2))
    assert alone == together
    assert len(alone) > 3


def test_another_interpreter_needs_only_pyyaml_and_lends_its_rocisa(checkout, cli):
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", "bare"], check=True)
    command = EQUALITY, "--engine", "checkout", "--engine-python", "bare/bin/python"
    ran = cli(*command)
    assert ran.code == 2
    assert "needs PyYAML" in ran.err
    (site,) = Path("bare/lib").glob("*/site-packages")
    (site / "yaml").symlink_to(Path(yaml.__file__).parent)
    checkout.plant('reject(state, isLoud, "slow")', "SBarrier.latency == 4")
    assert "not derived" in cli(*command).out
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
        (["--engine", "upstream"], "--engine takes builtin, checkout or both"),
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
