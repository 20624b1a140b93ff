"""Finds the value behind an exception that no pass raises on purpose."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from ..schema.gpus import Gpu
from .problem import Problem
from .sources import Tracer
from .state import WORKING, Crashed, Pass, State

_FAULTS: dict[type, str] = {ZeroDivisionError: "a division by zero", IndexError: "a list that is too short"}
_RECENT_KEYS = 12
_MATRIX_FEATURES = ("UseSubtileImpl", "DirectToVgprA", "DirectToVgprB", "DirectToLds", "HalfPLR", "TDMInst")


class _Recorder(dict[str, Any]):
    """A state that notes which keys are read."""

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self.read: list[str] = []

    def __getitem__(self, key: str) -> Any:
        self.read.append(key)
        return super().__getitem__(key)


def keys_read(passes: Sequence[Pass], start: State, p: Problem, gpu: Gpu) -> list[str]:
    """Run a failing derivation again, for the keys that it reads. The last comes first."""
    s = _Recorder(start)
    with suppress(Exception):
        for step in passes:
            step(s, p, gpu)
    return [key for key in dict.fromkeys(reversed(s.read)) if not key.startswith(WORKING)]


def diagnose(error: Exception, read: list[str], tracer: Tracer) -> tuple[Crashed, list[str]]:
    """The crash to report, and further keys to blame for it."""
    if isinstance(error, KeyError) and read and error.args == (read[0],) and read[0] not in tracer.state:
        return _missing(read, tracer)
    recent = read[:_RECENT_KEYS]
    # The passes read the ProblemType through attributes, so its keys are not on record.
    for key in [*tracer.inputs_behind(read), *tracer.problem.values]:
        if tracer.is_malformed(key):
            return Crashed("value-unusable", key=key, value=tracer.input(key)), []
    if isinstance(error, ZeroDivisionError):
        recent = [key for key in recent if tracer.state.get(key) == 0 and tracer.state[key] is not False][:2] or recent
    for key in tracer.inputs_behind(recent):
        if tracer.is_unlisted(key):
            return Crashed("value-unusable", key=key, value=tracer.input(key)), recent[:1]
    return Crashed("arithmetic-fault", error=_FAULTS.get(type(error), type(error).__name__)), recent


def _missing(read: list[str], tracer: Tracer) -> tuple[Crashed, list[str]]:
    missing = read[0]
    if missing.startswith(("MI", "MatrixInst")) and tracer.state.get("EnableMatrixInstruction") == 0:
        features = [key for key in tracer.inputs_behind(read) if key in _MATRIX_FEATURES and tracer.start.get(key)]
        if features and not missing.startswith("MIInputPerThreadMXS"):
            return Crashed("matrix-feature-in-mac-kernel", key=features[0], needed=missing), []
        return Crashed("missing-key", key=missing), ["EnableMatrixInstruction"]
    # A derived key that is read too early is the fault of whatever was tested just before.
    return Crashed("missing-key", key=missing), read[1:2] if tracer.knows(missing) else []
