"""Which keys a solution or a ProblemType may hold besides parameters."""

import re
from functools import lru_cache
from typing import Literal

from .revisions import Revision
from .tables import table

Scope = Literal["solution", "problem_type"]
_UID = re.compile(r"0[uU](0|[1-9A-Za-z][0-9A-Za-z]*)")
_LARGEST_UID = "LygHa16AHYF"  # 2**64 - 1 in base 62
_NEWER_STORED = {"solution": "derived_keys", "problem_type": "problem_derived_keys"}
# A build reads these where they are present, although no table of defaults has them.
_OPTIONAL = {
    "solution": ("InternalSupportParams",),
    "problem_type": ("ActivationType", "ActivationComputeDataType", "BiasDataTypeList", "GateResidualDataTypeList"),
}


def settable_keys(revision: Revision, scope: Scope) -> list[str]:
    """Those by which an author chooses something."""
    parameters = revision.parameters if scope == "solution" else revision.problem_parameters
    listed = revision.build.listed_parameters if scope == "solution" else None
    return [*(key for key in parameters if listed is None or key in listed), *_OPTIONAL[scope]]


def live_keys(revision: Revision, scope: Scope) -> frozenset[str]:
    """Parameters, and what upstream's tools derive and store beside them."""
    parameters = revision.parameters if scope == "solution" else revision.problem_parameters
    newer = table("latest").get(_NEWER_STORED[scope], ()) if revision.changes or revision.unsure else ()
    return frozenset(parameters).union(table("keys")[scope]["stored"], newer)


@lru_cache(maxsize=64)
def known_keys(revision: Revision, scope: Scope) -> frozenset[str]:
    """With the other names in a checkout's code, but for those like `depthU`, which are parameters miswritten."""
    live = live_keys(revision, scope)
    parameters = {key.lower() for key in settable_keys(revision, scope)}
    return live.union(key for key in revision.other_keys if key.lower() not in parameters)


def retired_keys(scope: Scope) -> dict[str, str | None]:
    """Keys that upstream has dropped, each with its successor if it has one."""
    retired: dict[str, str | None] = table("keys")[scope]["retired"]
    return retired


def is_uid(value: object) -> bool:
    """Whether a build can decode it as a SolutionUID."""
    found = _UID.fullmatch(value) if isinstance(value, str) else None
    # The digits are in ASCII's order, so numbers of one length compare as text.
    return found is not None and (len(found[1]), found[1]) <= (len(_LARGEST_UID), _LARGEST_UID)


def uid_spelling(value: str) -> str:
    """One text for each number. Without leading zeros, only the prefix can be written in two ways."""
    return f"0u{value[2:]}" if value.startswith("0U") else value
