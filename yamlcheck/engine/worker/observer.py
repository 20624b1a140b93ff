"""Watches the checkout make solutions: what it rejects and where, and the state that it ends with."""

from __future__ import annotations

import enum
import functools
import inspect
import io
import sys
import traceback
from collections.abc import Callable, Mapping, Sequence
from types import FrameType
from typing import Any

from .checkout import Checkout
from .gaps import Questions, Unanswerable
from .watchdog import Watchdog

_SCALARS = frozenset((bool, int, float, str, type(None)))
_LONGEST_MESSAGE = 400


class Attempt:
    """What became of one solution. Each event is a message, and the file and line that it came from."""

    def __init__(self, title: str) -> None:
        self.title = title
        self.solution: Any = None
        self.state: dict[str, Any] = {}
        self.reject: tuple[str, str, int] | None = None
        self.is_fatal = False  # newer builds stop at that reject, whatever the derivation would go on to do
        self.silenced: tuple[str, str, int] | None = None
        self.crash: tuple[str, str, int] | None = None
        self.in_problem_type = False
        self.unanswered: str | None = None

    @property
    def is_valid(self) -> bool:
        return bool(_state_of(self.solution).get("Valid"))

    @property
    def is_eventful(self) -> bool:
        return bool(self.reject or self.silenced or self.crash or self.unanswered)

    def verdict(self, *, as_tuner: bool = False) -> dict[str, Any]:
        """The fields of the host's Verdict."""
        ended_well = self.is_valid and not self.crash and not self.unanswered
        if self.reject and (not ended_well or (self.is_fatal and not as_tuner)):
            return self._fields("rejected", self.reject, remark="outlived" if ended_well else "")
        if self.unanswered:
            return self._fields("unconfirmed", (self.unanswered, "", 0))
        if self.crash:
            return self._fields("crashed", self.crash, remark="in-problem-type" if self.in_problem_type else "")
        if not ended_well:
            return self._fields("rejected", ("", "", 0), remark="unannounced")
        if self.silenced:
            return self._fields("accepted", self.silenced, remark="silenced")
        return {"outcome": "accepted", "state": self.state}

    def _fields(self, outcome: str, event: tuple[str, str, int], remark: str = "") -> dict[str, Any]:
        message, file, line = event
        return {
            "outcome": outcome,
            "state": self.state,
            "message": message,
            "file": file,
            "line": line,
            "remark": remark,
        }


class Observer:
    def __init__(self, checkout: Checkout, watchdog: Watchdog) -> None:
        self._checkout = checkout
        self._watchdog = watchdog
        self._current = Attempt("")
        self._waiting: list[Attempt] = []
        self._resume: Callable[[], None] = lambda: None
        self._support = checkout.find("defaultInternalSupportParams") or {}
        self._pristine_support = dict(self._support)
        checkout.solution_class.__init__ = self._watched_construction(checkout.solution_class.__init__)
        for module in checkout.modules():
            if inspect.isfunction(vars(module).get("reject")):
                vars(module)["reject"] = self._watched_reject(vars(module)["reject"])

    def run(self, work: Callable[[], Any], outer: Attempt, inner: Sequence[Attempt], allowances: float = 1) -> Any:
        """The first solutions that `work` constructs are `inner`. Whatever else happens is put down to `outer`."""
        self._current, self._waiting = outer, list(reversed(inner))
        self._resume = functools.partial(self._watchdog.begin, outer.title, allowances)
        self._resume()
        sys.stdout = sys.stderr = printed = io.StringIO()
        Questions.matter, Questions.unanswered = True, None
        try:
            return work()
        except Unanswerable:
            return None
        except (Exception, SystemExit) as error:
            if self._checkout.lacks_a_dependency(error):
                Questions.unanswered = f"a module that its interpreter lacks: {error}"
                return None
            outer.crash = describe(error, self._checkout.holds, printed.getvalue())
            owners = (frame.f_locals.get("self") for frame, _ in traceback.walk_tb(error.__traceback__))
            outer.in_problem_type = any(isinstance(owner, self._checkout.problem_class) for owner in owners)
            return None
        finally:
            Questions.matter, outer.unanswered = False, Questions.unanswered

    def run_alone(self, work: Callable[[], Any], title: str, *, as_tuner: bool = False) -> dict[str, Any]:
        """The verdict on the one solution that `work` constructs."""
        attempt = Attempt(title)
        self.run(work, attempt, [attempt])
        verdict = attempt.verdict(as_tuner=as_tuner)
        if verdict.get("remark") == "unannounced" and attempt.solution is not None:
            verdict["file"], verdict["line"] = self._where_valid_is_cleared(work, title)
        return verdict

    def _where_valid_is_cleared(self, work: Callable[[], Any], title: str) -> tuple[str, int]:
        """Derives once more, line by line."""
        attempt = Attempt(title)
        cleared = previous = ("", 0)
        was_valid = False

        def step(frame: FrameType, event: str, argument: Any) -> Any:
            nonlocal cleared, previous, was_valid
            if not self._checkout.holds(frame.f_code.co_filename):
                return None
            is_valid = attempt.is_valid
            if was_valid and not is_valid:
                cleared = previous
            previous, was_valid = (frame.f_code.co_filename, frame.f_lineno), is_valid
            return step

        sys.settrace(step)
        try:
            self.run(work, attempt, [attempt])
        finally:
            sys.settrace(None)
        return cleared

    def _watched_construction(self, construct: Callable[..., None]) -> Callable[..., None]:
        @functools.wraps(construct)
        def watched(solution: Any, *arguments: Any, **named: Any) -> None:
            outer = self._current
            # Building the library constructs each solution a second time, which tells nothing new.
            is_first = bool(self._waiting)
            self._current = attempt = self._waiting.pop() if is_first else Attempt(outer.title)
            attempt.solution = solution
            if is_first:
                self._watchdog.begin(attempt.title)
            try:
                construct(solution, *arguments, **named)
            finally:
                self._current = outer
                if is_first:
                    attempt.state = _plain_state(_state_of(solution))
                # The derivation writes into this default, so one solution could change all that come after it.
                self._support.clear()
                self._support.update(self._pristine_support)
            if is_first and not self._waiting:
                self._resume()

        return watched

    def _watched_reject(self, reject: Callable[..., Any]) -> Callable[..., Any]:
        takes_a_flag = inspect.getfullargspec(reject).args[1:] != []

        @functools.wraps(reject)
        def watched(state: Any, *parts: Any, **named: Any) -> Any:
            attempt, caller = self._current, sys._getframe(1)
            # Some callers put their message where the flag belongs.
            words = parts[1:] if takes_a_flag and parts and not isinstance(parts[0], str) else parts
            event = _brief(" ".join(map(str, words))), caller.f_code.co_filename, caller.f_lineno
            if state and state.get("NoReject"):
                attempt.silenced = attempt.silenced or event
            elif state is not None and not attempt.reject:
                attempt.reject, attempt.is_fatal = event, takes_a_flag and bool(parts and parts[0])
            return reject(state, *parts, **named)

        return watched


def describe(error: BaseException, is_ours: Callable[[str], bool], printed: str) -> tuple[str, str, int]:
    """An exception, and the innermost line of the checkout that it passed through."""
    places = [(frame.f_code.co_filename, line) for frame, line in traceback.walk_tb(error.__traceback__)]
    places = [place for place in places if is_ours(place[0])]
    if isinstance(error, SyntaxError) and is_ours(error.filename or ""):
        return f"SyntaxError: {error.msg}", error.filename or "", error.lineno or 0
    message = f"{type(error).__name__}: {error}".rstrip(": ")
    if isinstance(error, SystemExit):
        # printExit prints the cause and exits, so its caller is the place to look at.
        _, fatal, cause = printed.rpartition("FATAL: ")
        message = f"it exits: {cause}" if fatal else f"it exits with {error.code!r}"
        places = places[:-1] if fatal else places
    return (_brief(message), *(places[-1] if places else ("", 0)))


def _brief(text: str) -> str:
    text = " ".join(text.split())
    return text if len(text) <= _LONGEST_MESSAGE else text[: _LONGEST_MESSAGE - 3] + "..."


def _state_of(solution: Any) -> Mapping[str, Any]:
    return solution if isinstance(solution, dict) else getattr(solution, "_state", {})


def _plain_state(state: Mapping[str, Any]) -> dict[str, Any]:
    return {
        key: value if type(value) in _SCALARS else _plain(value) for key, value in state.items() if key != "ProblemType"
    }


def _plain(value: Any) -> Any:
    """Of built-in types alone, with data types as the numbers that logic files hold."""
    if type(value) in _SCALARS:
        return value
    if isinstance(value, (list, tuple)):
        return [_plain(item) for item in value]
    if isinstance(value, Mapping):
        return {key if type(key) in _SCALARS else str(key): _plain(item) for key, item in value.items()}
    if isinstance(value, enum.Enum) or type(value).__name__ in ("DataType", "ActivationType"):
        return _plain(value.value)
    return next((kind(value) for kind in (int, float) if isinstance(value, kind)), str(value))
