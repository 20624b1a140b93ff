"""Answers the host's requests, one at a time, until it hangs up."""

from __future__ import annotations

import gc
import importlib.util
import io
import os
import pickle
import shutil
import signal
import sys
import threading
from collections.abc import Callable
from typing import IO, Any

from .checkout import Checkout, Unsupported
from .logic import LogicLoader
from .observer import Observer, describe
from .stand_ins import real_rocisa, stand_in_for_joblib, stand_in_for_rocisa
from .toolchain import Toolchain
from .tuner import Tuner
from .watchdog import Watchdog

GREETING = b"yamlcheck worker\n"
PROTOCOL = 4


def serve() -> None:
    scratch = os.getcwd()
    _leave_nothing_behind(scratch)
    requests, answers = _take_over(0, "rb"), _take_over(1, "wb")
    try:
        answers.write(GREETING)
        answers.flush()
        setup = pickle.load(requests)
        watchdog = Watchdog(setup["seconds"])
        watchdog.begin("importing the checkout")
        answer, services = _start(setup, watchdog)
        # Solutions are full of cycles, and a file makes millions of objects: collect once a request.
        gc.freeze()
        gc.disable()
        while True:
            watchdog.rest()
            pickle.dump(answer, answers, PROTOCOL)
            answers.flush()
            gc.collect()
            name, arguments = pickle.load(requests)
            answer = services[name](*arguments)
    except (EOFError, BrokenPipeError):
        shutil.rmtree(scratch, ignore_errors=True)
        os._exit(0)  # whatever threads the checkout has started
    except BaseException:
        sys.stderr = sys.__stderr__
        raise


def _leave_nothing_behind(scratch: str) -> None:
    """The host removes the scratch folder, but a signal for the whole process group ends the host too.

    A thread waits for the signal, because a handler would run only once the checkout's current call returns.
    """
    if sys.platform == "win32":  # which has no such signals
        return
    endings = {signal.SIGINT, signal.SIGTERM}
    if signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:  # as it is under nohup
        endings.add(signal.SIGHUP)
    signal.pthread_sigmask(signal.SIG_BLOCK, endings)
    for number in endings:
        signal.signal(number, signal.SIG_DFL)

    def end() -> None:
        number = signal.sigwait(endings)
        shutil.rmtree(scratch, ignore_errors=True)
        signal.pthread_sigmask(signal.SIG_UNBLOCK, endings)
        signal.raise_signal(number)

    threading.Thread(target=end, daemon=True).start()


def _take_over(descriptor: int, mode: str) -> IO[bytes]:
    """The checkout prints, and a breakpoint in it would read."""
    ours = os.fdopen(os.dup(descriptor), mode)
    os.dup2(os.open(os.devnull, os.O_RDWR), descriptor)
    return ours


def _installed() -> list[str]:
    folders = filter(os.path.isdir, sys.path)
    return sorted(name for folder in folders for name in os.listdir(folder) if name.endswith(".dist-info"))


def _start(setup: dict[str, Any], watchdog: Watchdog) -> tuple[dict[str, Any], dict[str, Callable[..., Any]]]:
    if importlib.util.find_spec("yaml") is None:
        return {"lacks_yaml": True}, {}
    folder = setup["package"]
    sys.stdout = sys.stderr = printed = io.StringIO()
    try:
        rocisa = real_rocisa()
        if rocisa is None:
            stand_in_for_rocisa(folder, setup["data_types"], setup["stinkytofu"])
        stand_in_for_joblib()
        checkout = Checkout(folder, setup["kernels"])
        parts = checkout, Toolchain(checkout, setup["capabilities"]), Observer(checkout, watchdog)
        loader = LogicLoader(*parts)
    except Unsupported as error:
        return {"fault": (str(error), "", 0)}, {}
    except (Exception, SystemExit) as error:
        return {"fault": describe(error, lambda path: path.startswith(folder), printed.getvalue())}, {}
    facts = {
        "python": " ".join([sys.version, *_installed()]),
        "rocisa": rocisa,
        "stands_in": rocisa is None and "rocisa" in sys.modules,
        "has_loader": checkout.loader is not None,
    }
    services: dict[str, Callable[..., Any]] = {
        "open": loader.open,
        "load": loader.load,
        "derive": loader.derive,
        "tune": lambda *arguments: Tuner(*parts).tune(*arguments),
    }
    return facts, services
