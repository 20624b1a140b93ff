"""The reasons for which a derivation stops. Each is declared beside the condition that raises it."""

from collections.abc import Sequence
from typing import Protocol

from .outcome import Outcome

POLICY_PREFIX = "policy-"  # these stops come before any other parameter is looked at


class Subject(Protocol):
    """The tensor that a stop is about."""

    name: str
    side: int


class Reason:
    """In `message`, `help` and `keys`, `@` stands for the operand's name and `#` for its side, 0 or 1.

    `{Key}` is the value of a state key, a ProblemType key or one of the stop's numbers; `{gpu}` is the GPU.
    """

    def __init__(
        self, id: str, *, rule: str, message: str, help: str, keys: Sequence[str] = (), since: str | None = None
    ) -> None:
        self.id = id
        self.rule = rule  # one sentence that holds for every kernel, without numbers
        self.message = message
        self.help = help
        self.keys = keys  # what the rule reads, the likeliest culprit first
        self.since = since  # the entry of changes.json that brought a rule later than July 2026

    @property
    def outcome(self) -> Outcome:
        raise NotImplementedError

    def __call__(self, operand: Subject | None = None, **numbers: object) -> "Stop":
        """`numbers` fill the message's other fields. Those called `key` and `other_key` name keys to blame first."""
        return Stop(self, operand, numbers)


class Reject(Reason):
    """A build refuses the solution."""

    @property
    def outcome(self) -> Outcome:
        return "rejected"


class Crash(Reason):
    """A build dies of an exception, or never finishes."""

    @property
    def outcome(self) -> Outcome:
        return "crashed"


class Unknown(Reason):
    """What a build does from here on is not modelled."""

    @property
    def outcome(self) -> Outcome:
        return "unconfirmed"


class Stop(Exception):
    """Ends a derivation with a verdict. Any other exception is a fault of ours."""

    def __init__(self, reason: Reason, operand: Subject | None, numbers: dict[str, object]) -> None:
        super().__init__(reason.id)
        self.reason = reason
        self.operand = operand
        self.numbers = numbers


class Described(Exception):
    """The solution is accepted as it stands: its kernel is written by hand, and there is nothing to derive."""


def first_on(**values: object) -> str | None:
    """The first of these keys that is turned on, for a reject that names one of several."""
    for key, value in values.items():
        if value:
            return key
    return None
