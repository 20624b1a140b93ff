"""Faults around the check: workers that die, signals, closed pipes and full disks."""

import json
import multiprocessing
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from yamlcheck.commands.check import scheduler

from ..support import COMMAND, EQUALITY, FAULTY, run_command

posix = pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals and limits")
# Runs the command with workers however small the input, after a line of set-up.
DRIVER = """
import multiprocessing, os, signal, time
from yamlcheck.cli import main
from yamlcheck.commands.check import scheduler
from yamlcheck.workspace import workspace
workspace.BYTES_WORTH_A_WORKER = 1
real = scheduler.check_job
signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job starts with it ignored
if __name__ == "__main__":
    {}
    main()
"""


def driven(tree, line, *arguments):
    command = [sys.executable, tree.write("driver.py", DRIVER.format(line)), "library", "faulty", *arguments]
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, start_new_session=True)


@pytest.mark.parametrize("method", multiprocessing.get_all_start_methods())
def test_output_is_the_same_for_any_jobs_start_method_and_cache(tree, method):
    alone = run_command("library", "faulty", "--jobs", "1", "--no-cache").stdout
    for _ in ("cold", "warm"):
        assert driven(tree, f"multiprocessing.set_start_method('{method}')", "-j", "3").communicate() == (alone, "")


@posix
def test_a_killed_worker_names_its_file_and_loses_nothing_else(tree):
    check = f"lambda b, job: os.kill(os.getpid(), 9) if job.path == '{EQUALITY}' else real(b, job)"
    die = f"scheduler.check_job = {check}"
    process = driven(tree, f"multiprocessing.set_start_method('fork'); {die}", "-j", "2", "--format", "json")
    report = json.loads(process.communicate()[0])
    assert [f["path"] for f in report["findings"] if f["rule"] == "internal-error"] == [EQUALITY]
    assert (process.returncode, report["summary"]["errors"], report["summary"]["solutions"]) == (3, 6, 8)


def test_a_fault_of_ours_is_exit_3_and_cannot_be_ignored_or_cached(tree, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(scheduler, "fingerprint", lambda solution: 1 / 0)
        assert tree.report(EQUALITY, select=["dead-row"], write_baseline="b.json").exit_code == 3
    assert tree.report(EQUALITY).exit_code == 0


@posix
def test_ctrl_c_ends_every_worker(tree):
    hang = "scheduler.check_job = lambda b, job: os.write(1, b'%d\\n' % os.getpid()) and time.sleep(600)"
    process = driven(tree, f"multiprocessing.set_start_method('fork'); {hang}", "-j", "2")
    workers = [int(process.stdout.readline()) for _ in range(2)]
    os.killpg(process.pid, signal.SIGINT)
    assert (process.communicate(timeout=60)[1], process.returncode) == ("", 130)
    for worker in workers:
        with pytest.raises(ProcessLookupError):
            os.kill(worker, 0)


@posix
@pytest.mark.parametrize("arguments", [["faulty"], ["derive", "--all", FAULTY], ["rules"]])
def test_a_closed_pipe_is_quiet(tree, arguments):
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run([*COMMAND, *arguments], stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert done.stderr == b""
    assert done.returncode == 1 or arguments != ["faulty"]


@posix
@pytest.mark.parametrize("flags", [["--fix"], ["--write-baseline", "old"], ["--format", "sarif", "--output", "old"]])
def test_a_full_disk_leaves_no_half_written_file(tree, flags):
    tree.write("old", '{"version": 1, "files": {}}' if "--write-baseline" in flags else "as it was")
    # The limit would also cut short the bytecode of modules that are imported late.
    limit = "import resource as r, sys; sys.dont_write_bytecode = True; r.setrlimit(r.RLIMIT_FSIZE, (100, 100))"
    tree.write("driver.py", DRIVER.format(limit))
    before = {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}
    process = driven(tree, limit, *flags)
    assert "File too large" in "".join(process.communicate())
    assert process.returncode in (1, 2)
    assert {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()} == before


def test_the_locale_changes_nothing(tree):
    tree.edit(FAULTY, "SourceSwap: 1", "SourceSwap: 1 # 日本")
    plain = {**os.environ, "LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    assert "SourceSwap: 1 # 日本" in run_command("faulty", env=plain, encoding="utf-8").stdout
