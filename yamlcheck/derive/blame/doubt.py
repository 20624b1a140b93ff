"""Whether a reject would stand however the changes fell that a revision may or may not have."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from ...schema.revisions import CHANGES, Revision
from ..model.reject import Reason

Changes = frozenset[str]
Verdict = Reason | None  # a reject or a crash
Attempt = Callable[[Changes], Verdict]


class Doubt(NamedTuple):
    """A change on which the verdict turns."""

    change: str
    helps: bool  # the solution fails without it; otherwise it fails with it


def doubt_about(revision: Revision, attempt: Attempt) -> Doubt | None:
    """None if the solution fails under every set of changes that is worth trying."""
    for other in _alternatives(revision, attempt):
        if not attempt(other):
            return _turning_point(revision.changes, other, attempt)
    return None


def _alternatives(revision: Revision, attempt: Attempt) -> Iterator[Changes]:
    """Both extremes; then, if they fail in different ways, the revisions between them that are likeliest to pass."""
    applied, unsure = revision.changes, revision.unsure
    fewest, most = applied - unsure, applied | unsure
    extremes = [changes for changes in (fewest, most) if changes != applied]
    yield from extremes
    if not applied or all(attempt(changes) == attempt(applied) for changes in extremes):
        return
    # Everything that relaxes a rule, less each change whose own new rule gets in the way.
    lenient = most
    while (reason := attempt(lenient)) and (change := reason.since) and change in lenient & unsure:
        lenient -= {change}
        yield lenient
    yield from (applied ^ {change} for change in CHANGES if change in unsure)


def _turning_point(failing: Changes, passing: Changes, attempt: Attempt) -> Doubt:
    """Bisect the differences for one that turns a failure into a pass."""
    differences = [change for change in CHANGES if change in failing ^ passing]
    low, high = 0, len(differences)
    while high - low > 1:
        middle = (low + high) // 2
        if attempt(failing.symmetric_difference(differences[:middle])):
            low = middle
        else:
            high = middle
    return Doubt(differences[low], helps=differences[low] in passing)
