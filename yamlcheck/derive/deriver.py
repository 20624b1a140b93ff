"""Derives the solutions of one file."""

from collections.abc import Mapping
from functools import cache, partial
from typing import Any, Final

from ..schema.gpus import Gpu, gpu_named
from ..schema.revisions import CHANGES, Revision
from .blame.crashes import divided_by_zero, sharpened
from .blame.doubt import Verdict, doubt_about
from .blame.explain import explain, without_state
from .blame.tracer import Tracer
from .blame.unmodelled import unmodelled
from .depth_search import surviving_depth
from .loop.main import DEPTH_UNEVEN_LOCAL_SPLIT
from .model import Crash, Problem, State, Stop, Unknown
from .model.inputs import Inputs
from .model.kernel_name import custom_kernel_name
from .model.outcome import Culprit, Derived, Failure
from .model.problem import ProblemError
from .model.reject import POLICY_PREFIX, Described
from .model.view import StateView
from .pipeline import stages_for

UNKNOWN_GPU: Final = Unknown(
    "unknown-gpu",
    rule="yamlcheck cannot judge solutions for an architecture that it does not know.",
    message="{architecture} is not a GPU that yamlcheck knows, so nothing was derived for it",
    help="check the architecture's spelling, or upgrade yamlcheck",
)
BAD_PROBLEM_TYPE: Final = Crash(
    "bad-problem-type",
    rule="The ProblemType must be valid, or none of the file's solutions can be built.",
    message="{error}",
    help="correct the ProblemType",
)
UNMODELLED_PARAMETER: Final = Unknown(
    "unmodelled-parameter",
    rule="yamlcheck cannot judge a solution that uses a parameter whose effect it does not know.",
    message="yamlcheck does not know what this value of {key} does to the derivation",
    help="build the solution to be sure, or upgrade yamlcheck",
)
UNSURE_REVISION: Final = Unknown(
    "unsure-revision",
    rule="yamlcheck cannot judge a solution that only some TensileLite revisions refuse, unless it knows which one "
    "builds the file.",
    message="{failure}; that is so {side} upstream's change {change} ({summary}), "
    "and it is not known whether this build has it",
    help="pass --revision or --tensile-root to say which TensileLite builds this file",
)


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

    def derive(self, solution: Mapping[str, Any], kernel: Mapping[str, Any] | None = None) -> Derived:
        """Derive a solution as written. `kernel` is the `custom.config` of its custom kernel, if that is at hand."""
        p, gpu = self.problem, self.gpu
        hand_written = custom_kernel_name(solution, self.defaults, self.revision) is not None
        if p is None or gpu is None:
            return self._not_started(self._inputs.written(solution, kernel), hand_written)
        s = self._inputs.state(p, self.revision.changes, solution, kernel)
        try:
            stop = self._run(s, p, gpu)
        except Described:
            return Derived("accepted", StateView(s), None, hand_written)
        if (failure := self._beyond_model(solution, stop, hand_written)) is not None:
            return Derived("unconfirmed", StateView(s), failure, hand_written)
        if stop is None:
            return Derived("accepted", StateView(s), None, hand_written)
        failure = self._failure(stop, s, p, gpu)
        s.Valid = False
        is_in_doubt = stop.reason.outcome != "unconfirmed" and self.revision.unsure
        if is_in_doubt and (doubt := self._doubt(failure, s, p, gpu)):
            return Derived("unconfirmed", StateView(s), doubt, hand_written)
        return Derived(stop.reason.outcome, StateView(s), failure, hand_written)

    def _run(self, s: State, p: Problem, gpu: Gpu) -> Stop | None:
        """What ended the derivation early, if anything did. A fault of ours is raised, and is never a verdict."""
        try:
            self._inputs.complete_support(s)
            for step in stages_for(s.changes).all:
                step(s, p, gpu)
        except Stop as stop:
            return stop.with_traceback(None)
        except ZeroDivisionError:
            if (crash := divided_by_zero(s)) is None:
                raise
            return crash
        return None

    def _not_started(self, written: dict[str, Any], hand_written: bool) -> Derived:
        if error := self.problem_error:
            culprits = tuple(Culprit(key, in_problem=True) for key in error.keys)
            return Derived(
                "crashed", written, without_state(BAD_PROBLEM_TYPE(error=error.message), culprits), hand_written
            )
        if self.gpu and self._unmodelled_problem:
            failure = _not_modelled(Culprit(self._unmodelled_problem, in_problem=True))
        else:
            failure = without_state(UNKNOWN_GPU(architecture=self.architecture), ())
        return Derived("unconfirmed", written, failure, hand_written)

    def _beyond_model(self, solution: Mapping[str, Any], stop: Stop | None, hand_written: bool) -> Failure | None:
        """A parameter whose effect is not known leaves both an acceptance and a reject open."""
        if stop is not None and (
            stop.reason.id.startswith(POLICY_PREFIX)
            or (hand_written and "custom-kernel-mapping" in self.revision.changes)
        ):
            return None
        if self._unmodelled_problem:
            return _not_modelled(Culprit(self._unmodelled_problem, in_problem=True))
        key = self._unmodelled.in_solution(solution, self.defaults)
        return _not_modelled(Culprit(key)) if key else None

    def _failure(self, stop: Stop, s: State, p: Problem, gpu: Gpu) -> Failure:
        start = self._inputs.written(s.solution, s.kernel_config)
        tracer = Tracer(start, StateView(s), p, gpu, self.revision)
        stop, suspects = sharpened(stop, tracer)
        failure = explain(stop, tracer, suspects, s.spellings or {})
        if stop.reason is DEPTH_UNEVEN_LOCAL_SPLIT:
            return failure._replace(unannounced=True)
        if stop.reason.outcome == "rejected" and s.searches_depth:
            depth = surviving_depth(partial(self._restart, s, p), p, gpu)
            return failure._replace(survives_with_depth=depth)
        return failure

    def _restart(self, s: State, p: Problem) -> State:
        fresh = self._inputs.state(p, s.changes, s.solution, s.kernel_config)
        self._inputs.complete_support(fresh)
        return fresh

    def _doubt(self, failure: Failure, s: State, p: Problem, gpu: Gpu) -> Failure | None:
        """The failure as a doubt, if some revision that this one may be does not have it."""
        doubt = doubt_about(self.revision, cache(partial(self._attempt, s, p, gpu)))
        if doubt is None:
            return None
        stop = UNSURE_REVISION(
            failure=failure.message,
            side="without" if doubt.helps else "with",
            change=doubt.change,
            summary=CHANGES[doubt.change]["summary"].removesuffix("."),
        )
        return without_state(stop, failure.culprits)._replace(arithmetic=failure.arithmetic)

    def _attempt(self, s: State, p: Problem, gpu: Gpu, changes: frozenset[str]) -> Verdict:
        try:
            stop = self._run(self._inputs.state(p, changes, s.solution, s.kernel_config), p, gpu)
        except Described:
            return None
        return stop.reason if stop is not None and stop.reason.outcome != "unconfirmed" else None


def _not_modelled(culprit: Culprit) -> Failure:
    return without_state(UNMODELLED_PARAMETER(key=culprit.key), (culprit,))
