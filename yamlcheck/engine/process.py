"""One worker process: how it is started and asked, and what it died of. Nothing that it sends is trusted."""

import contextlib
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
import time
import weakref
from collections.abc import Callable, Iterator, Mapping, Sequence
from importlib.util import find_spec
from typing import Any

import msgpack

from ..findings import WorkerLost
from .confinement import Unconfinable, confinement
from .programs import STARTING_VARIABLES, Program

# A checkout wants to know the version as it is imported. Only PreloadKernArgs depends on it.
ROCM_VERSION = "7.0.51831"
LARGEST_ANSWER = 2**20
_FOLDER = os.path.join(os.path.dirname(os.path.abspath(__file__)), "worker")
_LENT = ("msgpack", "yaml")
# It waits, outside the confinement, for our end of a pipe to close. So even a run that is killed leaves nothing behind.
_KEEPER = 'read _; kill -s KILL -- "-$0"; rm -rf -- "$1"'


def pack(value: Any) -> bytes:
    """Raises OverflowError for a number that msgpack cannot hold."""
    packed: bytes = msgpack.packb(value, unicode_errors="surrogatepass")
    return packed


def unpack(packed: bytes) -> Any:
    """Raises ValueError or TypeError."""
    return msgpack.unpackb(packed, strict_map_key=False, unicode_errors="surrogatepass", ext_hook=_no_extension)


def _no_extension(code: int, data: bytes) -> None:
    raise ValueError("an extension type")


class Worker:
    """It works in a scratch folder, and gets only the variables that are set here. Raises Unconfinable and OSError."""

    def __init__(
        self, python: Program, readable: Sequence[str], variables: Mapping[str, str], *, is_confined: bool
    ) -> None:
        self.owner = os.getpid()
        lent = [os.path.dirname(spec.origin) for name in _LENT if (spec := find_spec(name)) and spec.origin]
        with contextlib.ExitStack() as held, contextlib.ExitStack() as while_starting:
            scratch = os.path.realpath(tempfile.mkdtemp(prefix="yamlcheck-"))
            held.callback(shutil.rmtree, scratch, ignore_errors=True)
            self._log = held.enter_context(tempfile.TemporaryFile())
            confine = None
            if is_confined:
                confine = while_starting.enter_context(
                    confinement([_FOLDER, *lent, *python.readable, *readable], scratch)
                )
            try:
                self._process = subprocess.Popen(
                    [python.path, "-Bs", os.path.join(_FOLDER, "start.py"), *lent],
                    stdin=subprocess.PIPE,
                    stdout=subprocess.PIPE,
                    stderr=self._log,
                    cwd=scratch,
                    env=_environment(scratch, variables),
                    start_new_session=True,
                    preexec_fn=confine,  # if it fails, the interpreter is never started
                )
            except subprocess.SubprocessError:
                raise Unconfinable("the kernel refuses the rules") from None
            held.push(_closing(self._process))
            if sys.platform != "win32":
                quiet: Any = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL, "start_new_session": True}
                command = ["/bin/sh", "-c", _KEEPER, str(self._process.pid), scratch]
                held.push(_closing(subprocess.Popen(command, stdin=subprocess.PIPE, env={"PATH": os.defpath}, **quiet)))
            self.stop = weakref.finalize(self, _stop, held.pop_all(), self.owner)

    def ask(
        self, request: Any, count: int, seconds: float, on_read: Callable[[str], None], largest: int
    ) -> Iterator[Any]:
        """`count` answers, each within `seconds` of the last. Raises WorkerLost."""
        assert self._process.stdin and self._process.stdout
        self._deadline, self._timed_out, finished = time.monotonic() + seconds, False, threading.Event()
        watch = threading.Thread(target=self._watch, args=(finished,), daemon=True)
        watch.start()
        try:
            body = pack(request)
            self._process.stdin.write(len(body).to_bytes(4, "big") + body)
            self._process.stdin.flush()
            while count:
                length = int.from_bytes(self._process.stdout.read(4), "big")
                if not length:
                    raise self._lost(seconds)
                if length > largest:
                    raise ValueError
                kind, value = unpack(self._process.stdout.read(length))
                if kind == "read":
                    on_read(value)
                    continue
                count, self._deadline = count - 1, time.monotonic() + seconds
                yield value
        except OSError:
            raise self._lost(seconds) from None
        except (ValueError, TypeError):
            raise WorkerLost("sent something that is no answer") from None
        finally:
            finished.set()
            watch.join()
            if count:
                self.stop()  # or its answers would be taken for those to the next request

    def _watch(self, finished: threading.Event) -> None:
        while not finished.wait(max(self._deadline - time.monotonic(), 0)):
            if time.monotonic() >= self._deadline:
                self._timed_out = True
                if sys.platform != "win32":
                    os.killpg(self._process.pid, signal.SIGABRT)  # Python then says where it stood
                if not finished.wait(1):
                    _kill(self._process)
                return

    def _lost(self, seconds: float) -> WorkerLost:
        with contextlib.suppress(subprocess.TimeoutExpired):
            self._process.wait(timeout=2)
        self._log.seek(max(self._log.seek(0, os.SEEK_END) - 20_000, 0))
        last_words = self._log.read(20_000).decode(errors="replace")
        status = self._process.returncode or 0
        if self._timed_out:
            return WorkerLost(f"passed the time limit of {seconds:g} s", last_words, timed_out=True)
        if status < 0:
            return WorkerLost(f"was killed ({signal.strsignal(-status)})", last_words)
        cause = "".join(f": {line.strip()[:200]}" for line in last_words.strip().splitlines()[-1:])
        return WorkerLost(f"ended its process with status {status}{cause}", last_words)


def _environment(scratch: str, variables: Mapping[str, str]) -> dict[str, str]:
    rocm = os.path.join(_FOLDER, "rocm")
    return {
        **{name: os.environ[name] for name in STARTING_VARIABLES if name in os.environ},
        **dict.fromkeys(("HOME", "TMPDIR", "TEMP"), scratch),
        "ROCM_VERSION": ROCM_VERSION,
        "ROCM_PATH": rocm,
        "PYTHONHASHSEED": "0",
        "PYTHONUTF8": "1",
        "MALLOC_ARENA_MAX": "1",  # each further one would take its share of the limit on memory
        **variables,
        "PATH": os.pathsep.join(filter(None, (os.path.join(rocm, "bin"), variables.get("PATH"), os.defpath))),
    }


def _kill(process: "subprocess.Popen[bytes]") -> None:
    """With all that it has started."""
    with contextlib.suppress(OSError):
        process.kill() if sys.platform == "win32" else os.killpg(process.pid, signal.SIGKILL)


def _closing(process: "subprocess.Popen[bytes]") -> Callable[..., None]:
    def close(*exception: object) -> None:
        _kill(process)
        with contextlib.suppress(OSError), process:
            pass  # leaving the block closes the pipes, and waits

    return close


def _stop(held: contextlib.ExitStack, owner: int) -> None:
    if os.getpid() == owner:  # or else a fork has inherited it
        held.close()
