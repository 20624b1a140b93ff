"""Derives the solutions of one file."""

from collections.abc import Mapping
from functools import cache
from typing import Any

from ..schema.gpus import Gpu, gpu_named
from ..schema.revisions import CHANGES, Revision
from .catalogue import POLICY_PREFIX
from .changes import custom_kernel_name, passes_for
from .crashes import diagnose, keys_read
from .depth_search import surviving_depth
from .doubt import Verdict, doubt_about
from .explain import explain, without_state
from .inputs import Inputs
from .outcome import Culprit, Derived, Failure, Outcome
from .pipeline import PASSES
from .problem import Problem, ProblemError
from .sources import Tracer
from .state import Crashed, Described, Pass, Rejected, State, Stop, Unconfirmed
from .unmodelled import unmodelled

_OUTCOMES: dict[type[Stop], Outcome] = {Rejected: "rejected", Crashed: "crashed", Unconfirmed: "unconfirmed"}


class Deriver:
    """Holds what the solutions of a file share: the ProblemType, the GPU, the defaults and the revision."""

    def __init__(
        self, problem_type: Mapping[str, Any], architecture: str, defaults: Mapping[str, Any], revision: Revision
    ) -> None:
        self.revision = revision
        self.architecture = architecture
        self.gpu = gpu_named(architecture)
        self.defaults = {**revision.defaults, **defaults}
        self.problem: Problem | None = None
        self.problem_error: ProblemError | None = None
        self._unmodelled = unmodelled(revision)
        self._unmodelled_problem = self._unmodelled.in_problem(problem_type)
        try:
            self.problem = Problem(problem_type, revision)
        except ProblemError as error:
            if not self._unmodelled_problem:  # which may well be what makes the ProblemType a possible one
                self.problem_error = error
        self._inputs = Inputs(defaults, self.gpu, revision)
        self._passes = passes_for(PASSES, revision.changes)

    def derive(self, solution: Mapping[str, Any], kernel: Mapping[str, Any] | None = None) -> Derived:
        """Derive a solution as written. `kernel` is the `custom.config` of its custom kernel, if that is at hand."""
        s = self._inputs.state(solution, kernel)
        p, gpu = self.problem, self.gpu
        hand_written = custom_kernel_name(solution, self.defaults, self.revision) is not None
        if p is None or gpu is None:
            return self._not_started(s, hand_written)
        error = self._run(self._passes, s, p, gpu)
        if isinstance(error, Described):
            return Derived("accepted", s, None, hand_written)
        if (failure := self._beyond_model(solution, error, hand_written)) is not None:
            return Derived("unconfirmed", s, failure, hand_written)
        if error is None:
            return Derived("accepted", s, None, hand_written)
        derived = self._stopped(error, s, self._inputs.state(solution, kernel), p, gpu)
        if derived.failure and derived.outcome != "unconfirmed" and self.revision.unsure:
            doubt = self._doubt(derived.failure, self._inputs.state(solution, kernel), p, gpu)
            if doubt:
                derived = Derived("unconfirmed", s, doubt)
        return derived._replace(hand_written=hand_written)

    def _run(self, passes: tuple[Pass, ...], s: State, p: Problem, gpu: Gpu) -> Exception | None:
        """What ended the derivation early, if anything did."""
        try:
            self._inputs.complete_support(s)
            for step in passes:
                step(s, p, gpu)
        except Exception as error:
            return error.with_traceback(None)
        return None

    def _not_started(self, s: State, hand_written: bool) -> Derived:
        if error := self.problem_error:
            culprits = tuple(Culprit(key, in_problem=True) for key in error.keys)
            failure = without_state(Crashed("bad-problem-type", error=error.message), culprits)
            return Derived("crashed", s, failure, hand_written)
        if self.gpu and self._unmodelled_problem:
            failure = _not_modelled(Culprit(self._unmodelled_problem, in_problem=True))
        else:
            failure = without_state(Unconfirmed("unknown-gpu", architecture=self.architecture), ())
        return Derived("unconfirmed", s, failure, hand_written)

    def _beyond_model(self, solution: Mapping[str, Any], error: Exception | None, hand_written: bool) -> Failure | None:
        """A parameter whose effect is not known leaves both an acceptance and a reject open."""
        if isinstance(error, Stop) and (
            error.reason.startswith(POLICY_PREFIX)
            or (hand_written and "custom-kernel-mapping" in self.revision.changes)
        ):
            return None
        if self._unmodelled_problem:
            return _not_modelled(Culprit(self._unmodelled_problem, in_problem=True))
        key = self._unmodelled.in_solution(solution, self.defaults)
        return _not_modelled(Culprit(key)) if key else None

    def _stopped(self, error: Exception, s: State, start: State, p: Problem, gpu: Gpu) -> Derived:
        tracer = Tracer(start, s, p, gpu, self.revision)
        suspects: list[str] = []
        if isinstance(error, Stop):
            stop = error
        else:
            stop, suspects = diagnose(error, keys_read(self._passes, self._restart(start), p, gpu), tracer)
        failure = explain(stop, tracer, suspects)
        if stop.reason == "depth-uneven-local-split":
            failure = failure._replace(unannounced=True)
        elif isinstance(stop, Rejected) and s.get("~SearchesDepth"):
            depth = surviving_depth(self._passes, self._restart(start), p, gpu)
            failure = failure._replace(survives_with_depth=depth)
        s["Valid"] = False
        return Derived(_OUTCOMES[type(stop)], s, failure)

    def _restart(self, start: State) -> State:
        s = dict(start)
        self._inputs.complete_support(s)
        return s

    def _doubt(self, failure: Failure, start: State, p: Problem, gpu: Gpu) -> Failure | None:
        """The failure as a doubt, if some revision that this one may be does not have it."""

        @cache
        def attempt(changes: frozenset[str]) -> Verdict:
            error = self._run(passes_for(PASSES, changes), dict(start), p, gpu)
            if error is None or isinstance(error, Described | Unconfirmed):
                return None
            return error.reason if isinstance(error, Stop) else "arithmetic-fault"

        doubt = doubt_about(self.revision, attempt)
        if doubt is None:
            return None
        stop = Unconfirmed(
            "unsure-revision",
            failure=failure.message,
            side="without" if doubt.helps else "with",
            change=doubt.change,
            summary=CHANGES[doubt.change]["summary"].removesuffix("."),
        )
        return without_state(stop, failure.culprits)._replace(arithmetic=failure.arithmetic)


def _not_modelled(culprit: Culprit) -> Failure:
    return without_state(Unconfirmed("unmodelled-parameter", key=culprit.key), (culprit,))
