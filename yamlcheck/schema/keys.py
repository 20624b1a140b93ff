"""Which keys a solution or a ProblemType may hold besides parameters."""

from functools import lru_cache
from typing import Literal

from .revisions import Revision
from .tables import table

Scope = Literal["solution", "problem_type"]
_NEWER_STORED = {"solution": "derived_keys", "problem_type": "problem_derived_keys"}


@lru_cache(maxsize=64)
def known_keys(revision: Revision, scope: Scope) -> frozenset[str]:
    """Parameters, and what upstream's tools derive and store beside them."""
    parameters = revision.parameters if scope == "solution" else revision.problem_parameters
    newer = table("latest").get(_NEWER_STORED[scope], ()) if revision.changes or revision.unsure else ()
    return frozenset(parameters).union(table("keys")[scope]["stored"], newer, revision.other_keys)


def retired_keys(scope: Scope) -> dict[str, str | None]:
    """Keys that upstream has dropped, each with its successor if it has one."""
    retired: dict[str, str | None] = table("keys")[scope]["retired"]
    return retired
