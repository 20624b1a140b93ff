"""What a checkout's code can and cannot do. It reports by rejecting a solution."""

import os
import signal
import socket
import subprocess
import sys
import time
from pathlib import Path

import pytest

from ..support import COMMAND, EQUALITY
from .conftest import PACKAGE, REJECT, TOO_DEEP

TRY = """
import os, resource, socket, subprocess
def attempt(deed):
    try:
        return f"did {deed()!r}"
    except (OSError, MemoryError, ValueError, subprocess.CalledProcessError) as error:
        return f"failed {type(error).__name__}"
"""
# Runs a command on what seems to be a kernel without Landlock.
WITHOUT_LANDLOCK = """
import errno, os, sys, seccompy
calls = seccompy.Filter()
calls.errno("landlock_create_ruleset", errno.ENOSYS)
calls.load()
os.execv(sys.argv[1], sys.argv[1:])
"""


@pytest.fixture
def outcomes(checkout):
    def of(*deeds, **settings):
        checkout.plant(f"reject(state, isLoud, *map(attempt, [{', '.join(f'lambda: {deed}' for deed in deeds)}]))")
        checkout.begin_with(TRY)
        ((_, _, message),) = checkout.found(select=["rejected-solution"], **settings)
        return [word for word in message.split() if word in ("did", "failed")], message

    return of


@pytest.mark.parametrize("engine", ["auto", "checkout"])
def test_it_reads_only_its_own_folder(outcomes, tree, monkeypatch, cache_folder, engine):
    monkeypatch.setenv("HOME", os.getcwd())
    secrets = [os.path.abspath(tree.write(name, "hidden")) for name in (".ssh/key", ".git/config", "note.txt")]
    os.symlink(secrets[0], f"{PACKAGE}/link")
    os.symlink(os.path.dirname(secrets[0]), f"{PACKAGE}/CustomKernels")
    paths = [*secrets, os.path.abspath(f"{PACKAGE}/link"), f"/proc/{os.getpid()}/environ"]
    deeds = [*(f"open({path!r}).read()" for path in paths), f"os.listdir({str(cache_folder)!r})"]
    words, message = outcomes(*deeds, "len(open(__file__).read())", engine=engine)
    assert words == [*["failed"] * len(deeds), "did"]
    assert "hidden" not in message


def test_a_repository_around_the_package_stays_closed(outcomes, tree):
    config = os.path.abspath(tree.write("tensilelite/.git/config", "hidden"))
    assert outcomes(f"open({config!r}).read()")[0] == ["failed"]


def test_it_sees_none_of_our_variables(outcomes, monkeypatch):
    monkeypatch.setenv("TOKEN", "hidden")
    monkeypatch.setenv("PYTHONPATH", "/hidden")
    assert outcomes('"hidden" in str(os.environ)')[1].endswith("did False")


def test_it_changes_nothing_outside_its_scratch_folder(outcomes, cache_folder):
    logic, before = os.path.abspath(EQUALITY), os.stat(EQUALITY)
    deeds = [
        *(f"open({path!r}, 'w')" for path in (logic, os.path.abspath("new"), str(cache_folder / "new"))),
        "open(__file__, 'a')",
        "os.open(__file__, os.O_RDONLY | os.O_TRUNC)",
        *(f"os.{call}({logic!r}, {value})" for call, value in (("chmod", 0), ("truncate", 0), ("utime", (0, 0)))),
        *(f"os.{call}({logic!r}, 'mine')" for call in ("rename", "link")),
        f"subprocess.check_call(['rm', {logic!r}])",
    ]
    assert outcomes(*deeds, "open('mine', 'w').write('x')")[0] == [*["failed"] * len(deeds), "did"]
    assert (os.stat(EQUALITY).st_mode, os.stat(EQUALITY).st_mtime) == (before.st_mode, before.st_mtime)


def test_it_reaches_no_server(outcomes):
    with socket.create_server(("127.0.0.1", 0)) as server:
        deeds = f"socket.create_connection({server.getsockname()})", "socket.socket(type=socket.SOCK_DGRAM)"
        assert outcomes(*deeds, "socket.socket(socket.AF_UNIX)")[0] == ["failed"] * 3
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()


def test_it_signals_nobody_and_keeps_its_limits(outcomes):
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as bystander:
        deeds = [
            f"os.kill({bystander.pid}, 15)",
            "bytearray(8 * 2**30)",
            "resource.setrlimit(resource.RLIMIT_AS, (-1, -1))",
            "subprocess.check_call('true', start_new_session=True)",
        ]
        assert outcomes(*deeds, "subprocess.check_call('true')")[0] == [*["failed"] * len(deeds), "did"]
        assert bystander.poll() is None


def eventually(condition):
    for _ in range(2000):
        if found := condition():
            return found
        time.sleep(0.01)
    pytest.fail("it never happened")


def is_running(pid):
    status = Path(f"/proc/{pid}/stat")
    return status.exists() and status.read_text().rpartition(") ")[2][0] != "Z"


def test_what_it_starts_ends_with_it(outcomes):
    pid = outcomes("subprocess.Popen(['sleep', '600']).pid")[1].split()[-1]
    eventually(lambda: not is_running(pid))


def test_a_run_that_is_killed_leaves_nothing_behind(checkout):
    os.mkdir("scratch")
    checkout.plant('__import__("os").system("trap \'\' TERM; mkdir $$; exec sleep 600")')
    with subprocess.Popen([*COMMAND, EQUALITY], env={**os.environ, "TMPDIR": os.path.abspath("scratch")}) as run:
        (child,) = eventually(lambda: list(Path("scratch").glob("*/*")))
        run.send_signal(signal.SIGKILL)
    eventually(lambda: not is_running(child.name) and os.listdir("scratch") == [])


def test_without_confinement_only_the_command_line_runs_it(checkout):
    proof = Path("ran").resolve()
    checkout.plant(REJECT)
    checkout.tree.edit(EQUALITY, *TOO_DEEP)
    checkout.tree.write(f"{PACKAGE}/__init__.py", f"__version__ = open({str(proof)!r}, 'w').close()")

    def run(*arguments):
        command = [sys.executable, "-c", WITHOUT_LANDLOCK, *COMMAND, *arguments]
        ran = subprocess.run(
            command, capture_output=True, text=True, env={**os.environ, "YAMLCHECK_ENGINE": "checkout"}
        )
        return ran.returncode, " ".join((ran.stdout + ran.stderr).split())

    code, text = run(EQUALITY)
    assert (code, "cannot be confined" in text, "pass --engine checkout" in text) == (1, True, True)
    assert "judged: 2 solutions by the built-in model" in text
    assert "cannot be confined" in run("derive", EQUALITY)[1]
    assert not proof.exists()
    code, text = run(EQUALITY, "--engine", "checkout")
    assert (code, "too shallow" in text, "ran unconfined" in text, proof.exists()) == (1, True, True, True)
    os.remove(proof)
    assert "too shallow" not in run(EQUALITY)[1]
    assert not proof.exists()
