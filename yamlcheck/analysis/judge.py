"""Who says what a build makes of a solution. This one is the built-in model; `checkout_judge.py` has the other."""

import re
from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import Any, Protocol

from ..derive import Culprit, Derived, Deriver, Failure
from ..logic.document import LogicFile
from ..logic.kernels import KernelFolder
from ..schema.revisions import BASE, Revision

# The ids that stand where the built-in derivation has no reason of its own to give.
REJECT, CRASH, SKIP = "checkout-reject", "checkout-crash", "checkout-skip"
CHECKOUT_REASONS = {
    REJECT: "The checkout's own code rejects the solution, for a reason that the built-in model does not give.",
    CRASH: "The checkout's own code raises an exception, which stops a build.",
    SKIP: "The checkout's loader leaves the solution out, so no kernel is built for it.",
}
STOOD_IN = "the built-in model stood in because the checkout's code"  # and then the excuse
_RUN_ITS_CODE = "only the checkout's own code can tell; the report's last lines say why it did not"


class Docket(Protocol):
    """What a judge is told of a file."""

    name: str
    logic: LogicFile
    revision: Revision
    deriver: Deriver
    kernels: KernelFolder | None

    @property
    def kernel_names(self) -> dict[int, str]: ...

    @property
    def configs(self) -> dict[int, dict[str, Any]]: ...

    @property
    def undoubting(self) -> Deriver: ...


class Judge:
    """`excuse` says why the checkout's own code does not judge, and how to get it to."""

    key: str | None = None  # with `sources`, all that its verdicts depend on beside the file and its revision
    is_the_checkouts = False
    compares = False  # both judges are to be held against each other

    def __init__(self, excuse: str = "", *, has_failed: bool = False) -> None:
        self.excuse = excuse
        self.has_failed = has_failed  # that code was to be run, and cannot be

    def remarks(self) -> list[str]:
        """What a user must know to weigh its verdicts."""
        return []

    def derive_all(self, file: Docket) -> list[Derived]:
        return [self._modelled(file, at, solution) for at, solution in enumerate(file.logic.solutions)]

    def derive_with(self, file: Docket, position: int, edits: Mapping[str, Any]) -> Derived:
        return self._modelled(file, position, {**file.logic.solutions[position], **edits})

    def fault_of(self, file: Docket, derived: list[Derived]) -> Failure | None:
        """Why the file does not load, if that is none of its solutions' fault."""
        error = None if derived else file.deriver.problem_error
        if error is None:
            return None
        return Failure("bad-problem-type", error.message, "", (Culprit(error.keys[0], in_problem=True),))

    def sources(self) -> tuple[tuple[str, str], ...] | None:
        """The files, with their digests, that verdicts have come to depend on. None if no verdict may be kept."""
        return ()

    def still_has(self, sources: Iterable[tuple[str, str]]) -> bool:
        return True

    def close(self) -> None:
        """It can be used again afterwards."""

    def _modelled(self, file: Docket, position: int, solution: Mapping[str, Any]) -> Derived:
        derived = file.deriver.derive(solution, file.configs.get(position))
        return vouched(derived, file.revision, file.logic.problem_type) if derived.failure else derived


BUILT_IN = Judge()


def deriver_for(
    problem_type: Mapping[Any, Any], gpu: str, revision: Revision, defaults: Mapping[Any, Any] | None = None
) -> Deriver:
    """The model for a ProblemType as it is written. `gpu` may be empty, where only the completed one is wanted."""
    return Deriver(revision.build.todays_problem_type(problem_type, gpu), gpu, defaults or {}, revision)


def vouched(derived: Derived, revision: Revision, written_problem_type: Mapping[Any, Any]) -> Derived:
    """A failure of the model stands only where the checkout's own derivation would fail too."""
    if (failure := derived.failure) is None:
        return derived
    if failure.reason == "bad-problem-type":
        # The ProblemType is judged by the checkout's own tables, so its age leaves no doubt.
        key = revision.build.unknown_type_key(written_problem_type)
        if key is None:
            return derived
        message = f"{key} holds a data type that the checkout has and yamlcheck does not"
        failure = failure._replace(message=message, culprits=(Culprit(key, in_problem=True),))
    elif derived.outcome != "unconfirmed" and revision.build.is_older:
        message = f"{failure.message}; that stops the derivation of {BASE}, but this checkout's is older"
        failure = failure._replace(message=message)
    elif failure.reason != "unsure-revision" or revision.guessed:
        return derived
    return derived._replace(outcome="unconfirmed", failure=failure._replace(help=_RUN_ITS_CODE))


@lru_cache(maxsize=16)
def without_doubt(revision: Revision) -> Revision:
    """Where the checkout has spoken, doubt about the revision has no place."""
    return revision.but(revision.name, unsure=())


def without_place(account: str) -> str:
    """What a baseline knows the checkout's words by, since lines move."""
    return re.sub(r" at \S+:\d+", "", account, count=1)
