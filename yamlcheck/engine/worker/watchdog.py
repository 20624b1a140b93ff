"""Ends a worker that makes no progress. What the host needs to explain the end goes to standard error."""

from __future__ import annotations

import faulthandler
import os

STEP = "\nyamlcheck step: "


class Watchdog:
    """faulthandler's timer is a thread of C, so it also ends an extension that never returns to Python."""

    def __init__(self, seconds: float) -> None:
        self._seconds = seconds
        faulthandler.enable(2)

    def begin(self, step: str, allowances: float = 1) -> None:
        os.write(2, f"{STEP}{step}\n".encode())
        faulthandler.dump_traceback_later(self._seconds * allowances, exit=True, file=2)

    def rest(self) -> None:
        faulthandler.cancel_dump_traceback_later()
        os.ftruncate(2, 0)
        os.lseek(2, 0, os.SEEK_SET)
