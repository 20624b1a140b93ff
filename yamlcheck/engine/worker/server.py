"""Answers the host's requests until it hangs up. Each message is msgpack, after four bytes that give its length."""

from __future__ import annotations

import faulthandler
import gc
import os
import sys
from collections.abc import Callable, Iterable
from typing import IO, Any

import msgpack

from .checkout import Checkout, Unsupported
from .generator import Generator
from .logic import LogicLoader
from .observer import Observer, Printed, describe
from .sources import FromSource, announce_reads
from .stand_ins import real_rocisa, stand_in_for_joblib, stand_in_for_rocisa
from .toolchain import Toolchain
from .tuner import Tuner


def serve() -> None:
    faulthandler.enable(2)  # the host aborts a worker that hangs, and reads where it stood
    requests, answers = _take_over(0, "rb"), _take_over(1, "wb")

    def send(kind: str, value: Any) -> None:
        body = msgpack.packb((kind, value), unicode_errors="surrogatepass")
        answers.write(len(body).to_bytes(4, "big") + body)
        answers.flush()

    def receive() -> Any:
        length = int.from_bytes(requests.read(4), "big")
        if not length:
            os._exit(0)  # whatever threads the checkout has started
        return msgpack.unpackb(requests.read(length), strict_map_key=False, unicode_errors="surrogatepass")

    # Solutions are full of cycles, and each makes thousands of objects: collect once a request.
    gc.disable()
    setup = receive()
    announce_reads(setup["package"], lambda path: send("read", path))
    FromSource.compiled.update(msgpack.unpackb(setup["bytecode"]) if setup["bytecode"] else {})
    try:
        facts, services = _start(setup)
        send("answer", {**facts, "bytecode": b"" if setup["bytecode"] else msgpack.packb(FromSource.compiled)})
        gc.freeze()
        while True:
            name, arguments = receive()
            for answer in services[name](*arguments):
                send("answer", answer)
            gc.collect()
    finally:
        sys.stderr = sys.__stderr__


def _take_over(descriptor: int, mode: str) -> IO[bytes]:
    """The checkout prints, and a breakpoint in it would read."""
    ours = os.fdopen(os.dup(descriptor), mode)
    with open(os.devnull, mode) as nothing:
        os.dup2(nothing.fileno(), descriptor)
    return ours


def _start(setup: dict[str, Any]) -> tuple[dict[str, Any], dict[str, Callable[..., Iterable[Any]]]]:
    folder = setup["package"]
    sys.stdout = sys.stderr = printed = Printed()
    try:
        has_rocisa = real_rocisa()
        if not has_rocisa:
            stand_in_for_rocisa(folder, setup["data_types"], {tuple(isa): gpu for isa, gpu in setup["stinkytofu"]})
        stand_in_for_joblib()
        checkout = Checkout(folder, setup["kernels"])
        toolchain = Toolchain(checkout, setup["capabilities"], setup["assembler"], has_rocisa=has_rocisa)
        observer = Observer(checkout)
        loader = LogicLoader(checkout, toolchain, observer)
        services: dict[str, Callable[..., Iterable[Any]]] = {
            "load": loader.load,
            "tune": lambda *arguments: Tuner(checkout, toolchain, observer).tune(*arguments),
        }
        if setup["generates"]:
            generator = Generator(checkout, toolchain, observer, loader)
            services.update(probe=generator.probe, generate=generator.generate)
    except Unsupported as error:
        return {"message": str(error)}, {}
    except (Exception, SystemExit) as error:
        return dict(zip(("message", "file", "line"), describe(error, folder, printed.text))), {}  # noqa: B905
    stands_in = not has_rocisa and "rocisa" in sys.modules
    return {"has_rocisa": has_rocisa, "stands_in": stands_in, "has_loader": checkout.loader is not None}, services
