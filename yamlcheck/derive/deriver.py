"""Derives the solutions of one file."""

from collections.abc import Mapping
from typing import Any

from ..schema.gpus import Gpu, gpu_named
from ..schema.revisions import Revision
from .crashes import diagnose, keys_read
from .depth_search import surviving_depth
from .explain import explain, without_state
from .inputs import Inputs
from .outcome import Culprit, Derived, Outcome
from .pipeline import PASSES
from .problem import Problem, ProblemError
from .sources import Tracer
from .state import Crashed, Rejected, State, Stop, Unconfirmed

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
        try:
            self.problem = Problem(problem_type, revision)
        except ProblemError as error:
            self.problem_error = error
        self._inputs = Inputs(self.defaults, self.gpu, revision)
        self._passes = PASSES

    def derive(self, solution: Mapping[str, Any], kernel: Mapping[str, Any] | None = None) -> Derived:
        """Derive a solution as written. `kernel` is the `custom.config` of its custom kernel, if that is at hand."""
        s = self._inputs.state(solution, kernel)
        p, gpu, hand_written = self.problem, self.gpu, bool(s.get("CustomKernelName"))
        if p is None or gpu is None or (hand_written and kernel is None):
            return self._not_started(s, hand_written)
        try:
            self._inputs.complete_support(s)
            for step in self._passes:
                step(s, p, gpu)
        except Exception as error:
            start = self._inputs.state(solution, kernel)
            return self._stopped(error, s, start, p, gpu)._replace(hand_written=hand_written)
        return Derived("accepted", s, None, hand_written)

    def _not_started(self, s: State, hand_written: bool) -> Derived:
        stop: Stop
        if error := self.problem_error:
            stop = Crashed("bad-problem-type", error=error.message)
            culprits = tuple(Culprit(key, in_problem=True) for key in error.keys)
        elif self.gpu is None:
            stop, culprits = Unconfirmed("unknown-gpu", architecture=self.architecture), ()
        else:
            stop = Unconfirmed("custom-kernel-source", CustomKernelName=s["CustomKernelName"])
            culprits = (Culprit("CustomKernelName"),)
        return Derived(_OUTCOMES[type(stop)], s, without_state(stop, culprits), hand_written)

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
