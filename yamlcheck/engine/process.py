"""One worker process: how it is started and asked, and what it died of."""

import contextlib
import os
import pickle
import re
import shutil
import signal
import subprocess
import tempfile
import threading
import weakref
from typing import Any

from ..findings import WorkerLost
from .worker.server import GREETING, PROTOCOL
from .worker.watchdog import STEP

# A checkout wants to know the version as it is imported. Only PreloadKernArgs depends on it.
ROCM_VERSION = "7.0.51831"
_SCRIPT = os.path.join(os.path.dirname(os.path.abspath(__file__)), "worker", "start.py")
_SECONDS_TO_START = 30


class Worker:
    """Raises OSError if the interpreter cannot be run. It works in a scratch folder, and writes no bytecode."""

    def __init__(self, python: str, package: str, seconds: float) -> None:
        self.owner = os.getpid()
        self._package = package
        self._seconds = seconds
        with contextlib.ExitStack() as held:
            scratch = tempfile.mkdtemp(prefix="yamlcheck-")
            held.callback(shutil.rmtree, scratch, ignore_errors=True)
            self._log = held.enter_context(tempfile.TemporaryFile("w+", encoding="utf-8", errors="replace"))
            self._process = subprocess.Popen(
                [python, "-B", _SCRIPT],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=self._log,
                cwd=scratch,
                env=_environment(),
            )
            self.stop = weakref.finalize(self, _stop, self._process, held.pop_all(), self.owner)

    def await_greeting(self) -> None:
        """Until it greets, the worker has no watchdog of its own, and may be any program."""
        timer = threading.Timer(_SECONDS_TO_START, self._process.kill)
        timer.start()
        try:
            greeted = any(line.endswith(GREETING) for line in self._process.stdout or ())
        finally:
            timer.cancel()
            timer.join()
        if not greeted:
            raise self._lost()

    def ask(self, request: Any) -> Any:
        assert self._process.stdin and self._process.stdout
        try:
            pickle.dump(request, self._process.stdin, PROTOCOL)
            self._process.stdin.flush()
            return pickle.load(self._process.stdout)
        except (EOFError, OSError, pickle.UnpicklingError):
            raise self._lost() from None
        except BaseException:
            self.stop()  # or its answer would be taken for that to the next request
            raise

    def _lost(self) -> WorkerLost:
        with contextlib.suppress(subprocess.TimeoutExpired):
            self._process.wait(timeout=5)
        self._log.seek(0)
        _, began, last_words = self._log.read().rpartition(STEP)
        self.stop()
        step, _, last_words = last_words.partition("\n") if began else ("starting", "", last_words)
        place = re.search(rf'File "{re.escape(os.path.join(self._package, ""))}(.*)", line (\d+)', last_words)
        where = f", at {place[1]}:{place[2]}" if place else ""
        if re.search(r"^Timeout \(", last_words, re.MULTILINE):
            return WorkerLost(f"it passed the time limit of {self._seconds:g} s while {step}{where}", timed_out=True)
        status = self._process.returncode
        end = f"was killed ({signal.strsignal(-status)})" if status < 0 else f"exited with status {status}"
        lines = last_words.strip().splitlines()
        cause = f": {lines[-1].strip()[:200]}" if lines and status >= 0 else ""
        return WorkerLost(f"its process {end} while {step}{where}{cause}")


def _environment() -> dict[str, str]:
    environment = {**os.environ, "ROCM_VERSION": ROCM_VERSION, "PYTHONHASHSEED": "0"}
    if environment.get("PYTHONPATH"):  # the worker has another current folder
        environment["PYTHONPATH"] = os.pathsep.join(map(os.path.abspath, environment["PYTHONPATH"].split(os.pathsep)))
    environment.pop("PYTHONOPTIMIZE", None)  # the derivation's assertions are among its checks
    return environment


def _stop(process: "subprocess.Popen[bytes]", held: contextlib.ExitStack, owner: int) -> None:
    if os.getpid() != owner:  # a fork has inherited it
        return
    process.kill()
    with contextlib.suppress(OSError), process:
        pass  # leaving the block closes the pipes
    process.wait()
    held.close()
