"""The verdicts of a checkout's own code, in the form that the rules take from the built-in derivation."""

import re
from collections.abc import Mapping
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING, Any

from ..derive import Culprit, Derived, Deriver, Failure, reasons
from ..schema.revisions import Revision

if TYPE_CHECKING:
    from ..engine import CheckoutEngine, Loaded, LogicSource, Verdict
    from .checked_file import CheckedFile

REJECT = "checkout-reject"
CRASH = "checkout-crash"
UNANSWERED = "checkout-unanswered"
# The ids that stand where the built-in derivation has no reason of its own to give.
CHECKOUT_REASONS = {
    REJECT: "The checkout's own code rejects the solution, for a reason that the built-in engine does not give.",
    CRASH: "The checkout's own code raises an exception, which stops a build.",
    UNANSWERED: "The checkout's own code asks for a capability, a part of rocisa or a module that is not at hand.",
}
_HELP = {
    REJECT: "change the solution or tune it again; if it should be accepted, change that condition in the checkout",
    CRASH: "mend the value that leads there, or the checkout's code",
    UNANSWERED: "only a build can tell, or an --engine-python that has what is missing",
}


class _State(dict[str, Any]):
    """A key that the checkout has not heard of reads as its default, so that no rule gives up on the solution."""

    defaults: Mapping[str, Any]

    def __missing__(self, key: str) -> Any:
        return self.defaults[key]


class CheckoutDeriver:
    """Derives the solutions of one file. `compares` is set under `--engine both`."""

    def __init__(self, file: "CheckedFile", engine: "CheckoutEngine", source: "LogicSource", compares: bool) -> None:
        self._file = file
        self._engine = engine
        self._source = source
        self.compares = compares

    @cached_property
    def loaded(self) -> "Loaded":
        return self._engine.load(self._source)

    def derive_all(self) -> list[Derived]:
        verdicts, fault = self.loaded
        count = len(self._file.logic.solutions)
        if fault and not verdicts:
            unread = Derived("crashed", {})  # the fault is reported once, for the file
            return [unread] * count
        if len(verdicts) != count:
            raise ValueError(f"the checkout reads {len(verdicts)} solutions where yamlcheck reads {count}")
        return [self._derived(position, {}, verdict) for position, verdict in enumerate(verdicts)]

    def derive_with(self, position: int, edits: Mapping[str, Any]) -> Derived:
        return self._derived(position, edits, self._engine.derive(self._source, position, edits))

    def built_in(self, position: int, edits: Mapping[str, Any]) -> Derived:
        solution = {**self._file.logic.solutions[position], **edits}
        return self._built_in.derive(solution, self._file.configs.get(position))

    @cached_property
    def _built_in(self) -> Deriver:
        logic, revision = self._file.logic, without_doubt(self._file.revision)
        problem_type = revision.build.todays_problem_type(logic.problem_type, logic.header.architecture)
        return Deriver(problem_type, logic.target, logic.defaults, revision)

    def _derived(self, position: int, edits: Mapping[str, Any], verdict: "Verdict") -> Derived:
        state = _State(verdict.state)
        state.defaults = self._file.revision.defaults
        hand_written = position in self._file.kernel_names
        outcome = "rejected" if verdict.remark == "silenced" else verdict.outcome
        if outcome == "accepted":
            return Derived(outcome, state, None, hand_written)
        ours = self.built_in(position, edits)
        if (
            ours.outcome == outcome != "unconfirmed"
            and ours.failure
            and is_the_cause(self._engine, ours.failure, verdict)
        ):
            failure = ours.failure._replace(message=f"{ours.failure.message}; {account_of(verdict)}")
        else:
            reason = {"rejected": REJECT, "crashed": CRASH, "unconfirmed": UNANSWERED}[outcome]
            failure = Failure(reason, account_of(verdict), _HELP[reason], self._culprits(position, verdict))
        depth = state.get("DepthU") if verdict.remark == "outlived" else None
        failure = failure._replace(unannounced=verdict.remark == "unannounced", survives_with_depth=depth)
        return Derived(outcome, state, failure, hand_written)

    def _culprits(self, position: int, verdict: "Verdict") -> tuple[Culprit, ...]:
        """Only the solution's own lines, so that each solution that is hit gets a finding of its own."""
        if verdict.remark == "in-problem-type":
            return (Culprit("ProblemType", in_problem=True),)
        written = self._file.logic.solutions[position]
        words = [word for words in self._engine.conditions(verdict) for word in words]
        keys = [key for key in _keys(words, written) if key not in ("ProblemType", "Valid")]
        return tuple(Culprit(key, label=f"tested at {verdict.place}") for key in keys)


def is_the_cause(engine: "CheckoutEngine", failure: Failure, verdict: "Verdict") -> bool:
    """Not if the nearest condition tests keys, and no key of it or of the checkout's message has a part in ours."""
    tested = _keys(next(iter(engine.conditions(verdict)), []), verdict.state)
    if verdict.outcome == "crashed" or not tested:
        return True
    named = [*reasons()[failure.reason].keys, *(culprit.key for culprit in failure.culprits)]
    named += re.findall(r"\w+", " ".join((failure.message, *failure.arithmetic)))
    tested += _keys(re.findall(r"\w+", verdict.message), verdict.state)
    return not set(map(_stem, named)).isdisjoint(map(_stem, tested))


def _keys(words: list[str], among: Mapping[str, Any]) -> list[str]:
    """Upstream spells a key of either operand as "Key%s" or f"Key{tc}"."""
    stems = (word.removesuffix("%s") for word in words)
    spelt = (key for stem in stems for key in ([stem] if stem in among else [f"{stem}A", f"{stem}B"]))
    return [key for key in dict.fromkeys(spelt) if key in among]


def account_of(verdict: "Verdict") -> str:
    """What the checkout did, in its own words."""
    if verdict.outcome == "unconfirmed":
        return f"the checkout's code asks for {verdict.message}"
    deed = (
        "fails" if verdict.outcome == "crashed" else "clears Valid" if verdict.remark == "unannounced" else "rejects it"
    )
    return f"the checkout {deed}{verdict.place and f' at {verdict.place}'}{verdict.message and f': {verdict.message}'}"


def without_place(account: str) -> str:
    """What a baseline knows it by, since lines move."""
    return re.sub(r" at \S+:\d+", "", account, count=1)


def _stem(key: str) -> str:
    return re.sub(r"[@#AB01]$", "", key)


@lru_cache(maxsize=16)
def without_doubt(revision: Revision) -> Revision:
    """The checkout has spoken, so doubt about the revision has no place."""
    return revision.but(revision.name, unsure=())
