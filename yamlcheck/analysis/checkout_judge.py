"""The verdicts of a checkout's own code, in the form that the rules take. Where it has none, the model judges."""

import contextlib
import re
from collections.abc import Iterable, Mapping
from typing import Any

from ..derive import Culprit, Derived, Failure, reasons
from ..engine.conditions import words_tested
from ..engine.derivation import Derivation, Frame, Verdict
from ..engine.process import pack
from ..engine.session import ASK_A_BUILDS_PYTHON
from ..logic.document import LogicFile
from ..schema.revisions import base_revision
from ..yaml.values import is_row
from .judge import CRASH, REJECT, SKIP, Docket, Judge

_HELP = {
    REJECT: "change the solution or tune it again; if it should be accepted, change that condition in the checkout",
    CRASH: "mend the value that leads there, or the checkout's code",
    SKIP: "mend its hand-written kernel, or remove the solution",
}
_NO_KERNELS = Verdict("unanswered", "finds no folder of hand-written kernels")


class _State(dict[str, Any]):
    """A key that the checkout has not heard of reads as its default, so that no rule gives up on the solution."""

    defaults: Mapping[str, Any]

    def __missing__(self, key: str) -> Any:
        return self.defaults[key]


class CheckoutJudge(Judge):
    is_the_checkouts = True

    def __init__(self, derivation: Derivation, *, compares: bool) -> None:
        super().__init__()
        self.derivation = derivation
        self.session = derivation.session
        self.compares = compares
        self.key = f"{self.session.digest} {compares}"

    def derive_all(self, file: Docket) -> list[Derived]:
        kernels, names = file.kernels, file.kernel_names
        solutions = [
            (packed(solution), kernels.digest(names[at]) if kernels and at in names else "")
            for at, solution in enumerate(file.logic.solutions)
        ]
        verdicts = self.derivation.of_file(file.name, frame_of(file.logic), solutions)
        return [self._derived(file, at, file.logic.solutions[at], verdict) for at, verdict in enumerate(verdicts)]

    def derive_with(self, file: Docket, position: int, edits: Mapping[str, Any]) -> Derived:
        solution = {**file.logic.solutions[position], **edits}
        return self._derived(file, position, solution, self.derivation.of_one(frame_of(file.logic), packed(solution)))

    def fault_of(self, file: Docket, derived: list[Derived]) -> Failure | None:
        """The library is built once for a file, from one sound solution and a row that leads to it."""
        generated = (at for at, each in enumerate(derived) if each.outcome == "accepted" and not each.hand_written)
        sound = next(generated, None)
        if sound is None and derived and all(each.failure or each.outcome == "accepted" for each in derived):
            return None
        solution = None if sound is None else packed({**file.logic.solutions[sound], "SolutionIndex": 0})
        table = file.logic.sections.get("ExactLogic")
        rows = filter(is_row, table[:1] if solution and isinstance(table, list) else ())
        one_row = [[size, [0, *choice[1:]]] for size, choice in rows if isinstance(choice, list)]
        verdict = self.derivation.of_the_rest(frame_of(file.logic, one_row), solution)
        if verdict.outcome != "crashed":
            return None
        culprits = (Culprit("ProblemType", in_problem=True),) * (verdict.remark == "in-problem-type")
        help = "mend the file's header or table, or the checkout's loader"
        return Failure(CRASH, f"the file does not load: {verdict.account}", help, culprits)

    def remarks(self) -> list[str]:
        runtime = self.session.runtime
        ways = (
            "unconfined, since this machine cannot confine it" * (not self.session.is_confined),
            "with the real rocisa" * runtime.has_rocisa,
            "with a stand-in for rocisa" * runtime.stands_in,
            "without a loader, since it has no LibraryIO.py" * (not runtime.has_loader),
            "beside the built-in model" * self.compares,
        )
        return [f"the checkout's code ran {', '.join(filter(None, ways))}"] if any(ways) else []

    def sources(self) -> tuple[tuple[str, str], ...] | None:
        return None if self.session.has_lost_a_worker else tuple(self.session.late.items())

    def still_has(self, sources: Iterable[tuple[str, str]]) -> bool:
        return self.session.is_current(sources)

    def close(self) -> None:
        self.session.close()

    def _derived(self, file: Docket, position: int, solution: Mapping[str, Any], verdict: Verdict) -> Derived:
        hand_written = position in file.kernel_names
        if hand_written and file.kernels is None and verdict.remark in ("in-loader", "skipped"):
            verdict = _NO_KERNELS
        if verdict.outcome == "unanswered":
            return self._modelled(file, position, solution)._replace(excuse=excuse_for(verdict))
        state = _State(file.logic.defaults)
        state.update(solution)
        state.update(verdict.changed)
        state.defaults = file.revision.defaults
        for key in ("ProblemType", *verdict.dropped):
            state.pop(key, None)
        if verdict.remark == "in-file":  # which `fault_of` reports, once
            return Derived("crashed", state, None, hand_written, by_checkout=True)
        outcome = "rejected" if verdict.remark == "silenced" else verdict.outcome
        failure = None if outcome == "accepted" else self._failure(file, position, solution, verdict, state)
        return Derived(outcome, state, failure, hand_written, by_checkout=True)

    def _failure(
        self, file: Docket, position: int, solution: Mapping[str, Any], verdict: Verdict, state: Mapping[str, Any]
    ) -> Failure:
        ours = file.undoubting.derive(solution, file.configs.get(position))
        is_alike = (ours.outcome == "crashed") == (verdict.outcome == "crashed") and ours.outcome != "unconfirmed"
        if verdict.remark == "skipped":
            named = [key for key in ("CustomKernelName", "CustomKernel") if solution.get(key)]
            failure = Failure(SKIP, verdict.account, _HELP[SKIP], tuple(map(Culprit, named)))
        elif is_alike and ours.failure and self.is_the_cause(ours.failure, verdict, state):
            failure = ours.failure._replace(message=f"{ours.failure.message}; {verdict.account}")
        else:
            reason = CRASH if verdict.outcome == "crashed" else REJECT
            failure = Failure(reason, verdict.account, _HELP[reason], self._culprits(file, solution, verdict))
        return failure._replace(
            unannounced=verdict.remark == "unannounced",
            silenced=verdict.remark == "silenced",
            survives_with_depth=state.get("DepthU") if verdict.remark == "outlived" else None,
        )

    def _culprits(self, file: Docket, solution: Mapping[str, Any], verdict: Verdict) -> tuple[Culprit, ...]:
        """Only the solution's own lines, so that each solution that is hit gets a finding of its own."""
        if verdict.remark == "in-problem-type":
            is_its_own = solution.get("ProblemType", file.logic.problem_type) != file.logic.problem_type
            return (Culprit("ProblemType", in_problem=not is_its_own),)
        words = [word for words in self._conditions(verdict) for word in words]
        keys = [key for key in _keys(words, solution) if key not in ("ProblemType", "Valid")]
        return tuple(Culprit(key, label=f"tested at {verdict.place}") for key in keys)

    def is_the_cause(self, failure: Failure, verdict: Verdict, state: Mapping[str, Any]) -> bool:
        """Not if the nearest condition tests keys, and no key of it or of the checkout's message has a part in ours."""
        tested = _keys(next(iter(self._conditions(verdict)), []), state)
        if verdict.outcome == "crashed" or not tested:
            return verdict.remark not in ("in-loader", "in-library")
        named = [*reasons()[failure.reason].keys, *(culprit.key for culprit in failure.culprits)]
        named += re.findall(r"\w+", " ".join((failure.message, *failure.arithmetic)))
        told = _keys(re.findall(r"\w+", verdict.message), state)
        # Many rejects share a key such as DepthU, so the parameter that the message opens with must be ours too.
        subject = next((_stem(key) for key in told if key in base_revision().parameters and key != "ISA"), "")
        tested += told
        return subject in " ".join(named) and not set(map(_stem, named)).isdisjoint(map(_stem, tested))

    def _conditions(self, verdict: Verdict) -> list[list[str]]:
        return words_tested(self.session, verdict.file, verdict.line) if verdict.file else []


def frame_of(logic: LogicFile, table: list[Any] | None = None) -> Frame:
    """What the loader gets beside a solution. It has no table, unless one is given."""
    document: Any = logic.document.copy()
    solutions, rows = (5, 7) if logic.is_list else ("Solutions", "ExactLogic")
    document[solutions] = []
    if isinstance(logic.sections.get("ExactLogic"), list):
        document[rows] = table or []
    return Frame(packed(document), logic.target)


def packed(value: Any) -> bytes:
    with contextlib.suppress(OverflowError):
        return pack(value)
    return pack(_clamped(value))


def _clamped(value: Any) -> Any:
    """Our reader takes a negative number of 64 bits and a sign, and msgpack does not."""
    if isinstance(value, dict):
        return {_clamped(key): _clamped(item) for key, item in value.items()}
    if isinstance(value, list):
        return list(map(_clamped, value))
    return max(value, -(2**63)) if type(value) is int else value


def _keys(words: list[str], among: Mapping[str, Any]) -> list[str]:
    """Upstream spells a key of either operand as "Key%s" or f"Key{tc}"."""
    stems = (word.removesuffix("%s") for word in words)
    spelt = (key for stem in stems for key in ([stem] if stem in among else [f"{stem}A", f"{stem}B"]))
    return [key for key in dict.fromkeys(spelt) if key in among]


def _stem(key: str) -> str:
    return re.sub(r"[@#AB01]$", "", key)


def excuse_for(verdict: Verdict) -> str:
    remedy = "pass --custom-kernels" if verdict is _NO_KERNELS else ASK_A_BUILDS_PYTHON
    remedy = "raise --engine-timeout" if "time limit" in verdict.message else remedy
    return f"{verdict.message}; for its verdict, {remedy}"
