"""A failure of the modelled derivation is an error only where the checkout's own derivation would fail too."""

from collections.abc import Mapping
from typing import Any

from ..derive import Culprit, Derived
from ..schema.revisions import BASE, Revision

_RUN_ITS_CODE = "pass --engine checkout to derive with the checkout's own code"


def vouched(derived: Derived, revision: Revision, written_problem_type: Mapping[Any, Any]) -> Derived:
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
    elif failure.reason in revision.build.edited_rejects:
        message = f"{failure.message}; that stops the derivation of {BASE}, but this checkout has changed that rule"
        failure = failure._replace(message=message)
    elif failure.reason != "unsure-revision" or revision.guessed:
        return derived
    return derived._replace(outcome="unconfirmed", failure=failure._replace(help=_RUN_ITS_CODE))
