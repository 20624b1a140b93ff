"""What deriving one solution comes to."""

from collections.abc import Mapping
from typing import Any, Literal, NamedTuple

Outcome = Literal["accepted", "rejected", "crashed", "unconfirmed"]


class Culprit(NamedTuple):
    """An input that led to a failure: a key of the solution or, if `in_problem`, of the ProblemType."""

    key: str
    in_problem: bool = False
    label: str = ""  # its part in the failure, such as "gives NumThreads = 96"


class Failure(NamedTuple):
    """Why a solution was not accepted."""

    reason: str  # an id of the catalogue
    message: str
    help: str
    culprits: tuple[Culprit, ...] = ()  # the likeliest first; a key left at its default may be among them
    arithmetic: tuple[str, ...] = ()  # such as "NumThreads = SubGroup0 * SubGroup1 = 16 * 6 = 96"
    unannounced: bool = False  # a build clears Valid and prints nothing
    survives_with_depth: int | None = None  # where the DepthU search ends, if it outlives this reject
    silenced: bool = False  # the checkout's own code was kept from this reject by NoReject


class Derived(NamedTuple):
    """`state` has upstream's key names, and is complete only for an accepted solution."""

    outcome: Outcome
    state: Mapping[str, Any]
    failure: Failure | None = None
    hand_written: bool = False
    by_checkout: bool = False  # or else the built-in model has judged
    excuse: str = ""  # why the checkout's code, which has judged others, has no verdict on this one
