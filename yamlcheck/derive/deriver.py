"""Derives the solutions of one file."""

from collections.abc import Mapping
from typing import Any

from ..schema.gpus import gpu_named
from ..schema.revisions import Revision
from .outcome import Derived
from .problem import Problem, ProblemError


class Deriver:
    """Holds what the solutions of a file share: the ProblemType, the GPU, the defaults and the revision."""

    def __init__(
        self, problem_type: Mapping[str, Any], architecture: str, defaults: Mapping[str, Any], revision: Revision
    ) -> None:
        self.revision = revision
        self.gpu = gpu_named(architecture)
        self.defaults = {**revision.defaults, **defaults}
        self.problem: Problem | None = None
        self.problem_error: ProblemError | None = None
        try:
            self.problem = Problem(problem_type, revision)
        except ProblemError as error:
            self.problem_error = error

    def derive(self, solution: Mapping[str, Any], kernel: Mapping[str, Any] | None = None) -> Derived:
        """Derive a solution as written. `kernel` is the `custom.config` of its custom kernel, if that is at hand."""
        raise NotImplementedError
