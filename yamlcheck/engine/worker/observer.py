"""Watches the checkout make a solution: what it rejects and where, and the state that it ends with."""

from __future__ import annotations

import enum
import errno
import functools
import inspect
import io
import os
import sys
import traceback
from collections.abc import Callable, Mapping
from types import FrameType
from typing import Any, Tuple  # noqa: UP035

from .checkout import SCALARS, Checkout
from .gaps import Questions, Unanswerable
from .stand_ins import MARK

Event = Tuple[str, str, int]  # noqa: UP006  (a message, and the file and line that it came from)

_LONGEST_MESSAGE = 400
_OURS = os.path.join(os.path.dirname(__file__), "")
# These of our functions only pass on what the checkout's own data or code has caused.
_PASSING_ON = ("_quick_deepcopy", "noting_open", "get_code", "__missing__")
_NOT_ALLOWED = os.strerror(errno.ENOSYS)  # what the confinement answers to a system call
_FINISHED = "AssignedDerivedParameters"
_ABSENT = object()


class Finished(BaseException):
    """Ends a load early, where the rest can tell nothing new."""


class Printed(io.TextIOBase):
    """Keeps the end of what the checkout prints."""

    text = ""

    def write(self, text: str) -> int:
        self.text = (self.text + text)[-4000:]
        return len(text)


class Attempt:
    """What became of one solution."""

    def __init__(self) -> None:
        self.solution: Any = None
        self.is_derived = False  # its constructor has returned
        self.state: dict[str, Any] = {}  # as it was then
        self.reject: Event | None = None
        self.is_fatal = False  # newer builds stop at that reject, whatever the derivation would go on to do
        self.silenced: Event | None = None
        self.cleared: Event = ("", "", 0)  # where Valid was cleared without a reject
        self.crash: Event | None = None
        self.in_problem_type = False
        self.unanswered: str | None = None

    @property
    def is_valid(self) -> bool:
        return self.is_derived and bool(self.state.get("Valid"))

    def end(self, *, as_tuner: bool = False) -> tuple[str, str, Event]:
        """The outcome, a remark on it, and its cause."""
        if self.unanswered and not self.is_fatal:  # a search might have gone on from a quiet reject
            return "unanswered", "", (self.unanswered, "", 0)
        if self.reject and (not self.is_valid or (self.is_fatal and not as_tuner)):
            return "rejected", "outlived" if self.is_valid else "", self.reject
        if self.is_derived and not self.is_valid:
            return "rejected", "unannounced", self.cleared
        if self.crash:
            stage = "in-library" if self.is_derived else "in-loader" if self.solution is None else ""
            return "crashed", "in-problem-type" if self.in_problem_type else stage, self.crash
        if not self.is_derived:
            return "rejected", "skipped", ("", "", 0)
        return ("accepted", "silenced", self.silenced) if self.silenced else ("accepted", "", ("", "", 0))

    def verdict(self, written: Mapping[Any, Any], *, as_tuner: bool = False) -> dict[str, Any]:
        """The fields of the host's Verdict."""
        outcome, remark, (message, file, line) = self.end(as_tuner=as_tuner)
        state, was = self.state, written.get
        changed = {
            key: value if type(value) in SCALARS else _plain(value)
            for key, value in state.items()
            if value is not was(key, _ABSENT) or type(value) not in SCALARS  # a list may have changed in place
            if type(key) is str and key != "ProblemType"
        }
        dropped = [key for key in written.keys() - state.keys() if type(key) is str] if self.is_derived else []
        cause = {"message": message, "file": file, "line": line}
        return {"outcome": outcome, "remark": remark, "changed": changed, "dropped": dropped, **cause}


class Observer:
    def __init__(self, checkout: Checkout) -> None:
        self._checkout = checkout
        self.attempt = Attempt()
        self._support: Any = checkout.find("defaultInternalSupportParams") or {}
        self._pristine_support = dict(self._support)
        checkout.solution_class.__init__ = self._watched_construction(checkout.solution_class.__init__)
        for module in checkout.modules():
            if inspect.isfunction(vars(module).get("reject")):
                vars(module)["reject"] = self._watched_reject(vars(module)["reject"])

    def watch(self, work: Callable[[], Any]) -> Attempt:
        """What becomes of the first solution that `work` constructs."""
        attempt = self.run(work)
        if attempt.end()[1] == "unannounced":
            attempt.cleared = self._where_valid_is_cleared(work)
        return attempt

    def run(self, work: Callable[[], Any]) -> Attempt:
        self.attempt = attempt = Attempt()
        sys.stdout = sys.stderr = printed = Printed()
        Questions.matter, Questions.unanswered = True, None
        try:
            work()
        except (Unanswerable, Finished):
            pass
        except (Exception, SystemExit) as error:
            frames = [frame for frame, _ in traceback.walk_tb(error.__traceback__)]
            attempt.unanswered = self._why_not_its_fault(error, frames[-1])
            attempt.crash = describe(error, self._checkout.folder, printed.text)
            owners = (frame.f_locals.get("self") for frame in frames)
            attempt.in_problem_type = any(isinstance(owner, self._checkout.problem_class) for owner in owners)
        finally:
            Questions.matter = False
        # What the rest of a loader asks for does not take back the derivation's verdict.
        if Questions.unanswered and not attempt.is_derived:
            attempt.unanswered = f"asks for {Questions.unanswered}"
        return attempt

    def _why_not_its_fault(self, error: BaseException, innermost: FrameType) -> str | None:
        """For an exception that a real build would not have met."""
        code, message = innermost.f_code, _brief(f"{type(error).__name__}: {error}")
        if self._checkout.lacks_a_dependency(error):
            return f"asks for a module that its interpreter lacks: {error}"
        if isinstance(error, (MemoryError, PermissionError)) or getattr(error, "strerror", "") == _NOT_ALLOWED:
            return f"needs more than its confinement allows: {message}"
        if MARK in str(error) or (code.co_filename.startswith(_OURS) and code.co_name not in _PASSING_ON):
            return f"does not fit yamlcheck's stand-ins: {message}"
        return None

    def _where_valid_is_cleared(self, work: Callable[[], Any]) -> Event:
        """Derives once more, line by line."""
        cleared = previous = ("", "", 0)
        was_valid = False

        def step(frame: FrameType, event: str, argument: Any) -> Any:
            nonlocal cleared, previous, was_valid
            file = _below(self._checkout.folder, frame.f_code.co_filename)
            if not file:
                return None
            is_valid = bool(_state_of(self.attempt.solution).get("Valid"))
            if was_valid and not is_valid:
                cleared = previous
            previous, was_valid = ("", file, frame.f_lineno), is_valid
            return step

        sys.settrace(step)
        try:
            self.run(work)
        finally:
            sys.settrace(None)
        return cleared

    def _watched_construction(self, construct: Callable[..., None]) -> Callable[..., None]:
        @functools.wraps(construct)
        def watched(solution: Any, *arguments: Any, **named: Any) -> None:
            attempt = self.attempt
            is_first = attempt.solution is None
            if is_first:
                attempt.solution = solution
            elif arguments and arguments[0] is _state_of(attempt.solution) and arguments[0].get(_FINISHED):
                vars(solution).update(vars(attempt.solution))  # building the library makes each solution again
                return
            try:
                construct(solution, *arguments, **named)
                attempt.is_derived |= is_first and not Questions.unanswered
            finally:
                if is_first:
                    state = _state_of(solution)
                    if state.get("InternalSupportParams") is self._support:
                        state["InternalSupportParams"] = dict(self._support)
                    attempt.state = dict(state)
                # The derivation writes into this default, so one solution could change all that come after it.
                self._support.clear()
                self._support.update(self._pristine_support)

        return watched

    def _watched_reject(self, reject: Callable[..., Any]) -> Callable[..., Any]:
        takes_a_flag = inspect.getfullargspec(reject).args[1:] != []

        @functools.wraps(reject)
        def watched(state: Any, *parts: Any, **named: Any) -> Any:
            attempt, caller = self.attempt, sys._getframe(1)
            # Some callers put their message where the flag belongs.
            words = parts[1:] if takes_a_flag and parts and not isinstance(parts[0], str) else parts
            file = _below(self._checkout.folder, caller.f_code.co_filename)
            event = _brief(" ".join(map(str, words))), file, caller.f_lineno
            is_loud = takes_a_flag and bool(parts and parts[0])
            if attempt.is_derived or state is None:
                pass
            elif state.get("NoReject"):
                attempt.silenced = attempt.silenced or event
            elif not attempt.reject or (is_loud and not attempt.is_fatal):  # a search tries values quietly first
                attempt.reject, attempt.is_fatal = event, is_loud
            return reject(state, *parts, **named)

        return watched


def describe(error: BaseException, package: str, printed: str) -> Event:
    """An exception, and the innermost line of the checkout that it passed through."""
    passed = traceback.walk_tb(error.__traceback__)
    places = [(file, line) for frame, line in passed if (file := _below(package, frame.f_code.co_filename))]
    if isinstance(error, SyntaxError) and (file := _below(package, error.filename or "")):
        return f"SyntaxError: {error.msg}", file, error.lineno or 0
    message = f"{type(error).__name__}: {error}".rstrip(": ")
    if isinstance(error, SystemExit):
        # printExit prints the cause and exits, so its caller is the place to look at.
        _, fatal, cause = printed.rpartition("FATAL: ")
        message = f"it exits: {cause}" if fatal else f"it exits with {error.code!r}"
        places = places[:-1] if fatal else places
    # The package may be a copy in a temporary folder, and a message is the same wherever it lies.
    return (_brief(message.replace(os.path.join(package, ""), "")), *(places[-1] if places else ("", 0)))


def _below(package: str, path: str) -> str:
    """Empty for a path outside the package."""
    return path[len(package) + 1 :].replace(os.sep, "/") if path.startswith(package + os.sep) else ""


def _brief(text: str) -> str:
    text = " ".join(text[: 10 * _LONGEST_MESSAGE].split())
    return text if len(text) <= _LONGEST_MESSAGE else text[: _LONGEST_MESSAGE - 3] + "..."


def _state_of(solution: Any) -> Any:
    return solution if isinstance(solution, dict) else getattr(solution, "_state", {})


def _plain(value: Any) -> Any:
    """Of built-in types alone, with data types as the numbers that logic files hold."""
    if type(value) in SCALARS:
        return value
    if isinstance(value, (list, tuple)):
        return [item if type(item) in SCALARS else _plain(item) for item in value]
    if isinstance(value, Mapping):
        return {key if type(key) in SCALARS else str(key): _plain(item) for key, item in value.items()}
    if isinstance(value, enum.Enum) or type(value).__name__ in ("DataType", "ActivationType"):
        return _plain(value.value)
    return next((kind(value) for kind in (int, float) if isinstance(value, kind)), str(value))
