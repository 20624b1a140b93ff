"""DepthU -1: where the search for a depth would end if a reject did not stop the build.

Upstream carries on past most rejects and lets one attempt leak into the next. This follows it closely, not exactly.
"""

from collections.abc import Sequence
from typing import NamedTuple

from ..schema.gpus import Gpu
from .depth_pipeline import LAYOUT_PASSES
from .passes.main_loop import SEARCHED_DEPTHS, first_depth
from .problem import Problem
from .state import WORKING, Pass, Rejected, State

_TOO_DEEP = "lds-limit"
# These mark the depth as unfit, and the mark stays until a later depth gets as far as the LDS layout.
_UNFIT_DEPTH = {
    "loads-uneven-over-threads",
    "no-load-of-this-width",
    "load-deeper-than-tile",
    "swizzle-split-too-shallow",
    "subtile-tdm-row-too-long",
}
_ENDS_SEARCH = {"subtile-load-overruns-partition", "dot2-global-read-width"}


class _Stages(NamedTuple):
    before: Sequence[Pass]
    reads: Sequence[Pass]
    layout: Sequence[Pass]
    after: Sequence[Pass]


def surviving_depth(passes: Sequence[Pass], s: State, p: Problem, gpu: Gpu) -> int | None:
    """The depth at which the search ends accepted, if it does. `s` is a starting state, and is used up."""
    start = passes.index(first_depth)
    layout = [at for at, step in enumerate(passes) if step in LAYOUT_PASSES]
    first, end = layout[0], layout[-1] + 1
    try:
        return _search(_Stages(passes[:start], passes[start:first], passes[first:end], passes[end:]), s, p, gpu)
    except Exception:  # a crash ends the search as it ends the build
        return None


def _search(stages: _Stages, s: State, p: Problem, gpu: Gpu) -> int | None:
    _first_reject(stages.before, s, p, gpu)
    automatic = {key: value for key, value in s.items() if isinstance(value, int) and value < 0}
    automatic.update(VectorWidthA=s["VectorWidthA"], VectorWidthB=s["VectorWidthB"])
    marked = False
    for depth in SEARCHED_DEPTHS:
        attempt = {**s, "DepthU": depth}
        if reason := _first_reject(stages.reads, attempt, p, gpu):
            if reason in _ENDS_SEARCH and not marked:
                return None
            marked |= reason in _UNFIT_DEPTH
            continue
        reasons = _every_reject(stages.layout, attempt, p, gpu)
        if not reasons and not _first_reject(stages.after, attempt, p, gpu):
            return depth
        if not (marked or _TOO_DEEP in reasons):
            return None
        # The next attempt chooses the automatic values anew, and inherits the rest.
        marked = False
        s = {key: value for key, value in attempt.items() if key in s or not key.startswith(WORKING)} | automatic
    return None


def _every_reject(passes: Sequence[Pass], s: State, p: Problem, gpu: Gpu) -> list[str]:
    reasons = []
    for step in passes:
        try:
            step(s, p, gpu)
        except Rejected as reject:
            reasons.append(reject.reason)
        except Exception:
            if not reasons:
                raise
            break  # a pass that needs what a rejected one left undone
    return reasons


def _first_reject(passes: Sequence[Pass], s: State, p: Problem, gpu: Gpu) -> str | None:
    try:
        for step in passes:
            step(s, p, gpu)
    except Rejected as reject:
        return reject.reason
    return None
