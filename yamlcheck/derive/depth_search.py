"""DepthU -1: where the search for a depth would end if a reject did not stop the build.

Upstream carries on past most rejects and lets one attempt leak into the next. This follows it closely, not exactly.
"""

from collections.abc import Callable, Sequence
from typing import Final

from ..schema.gpus import Gpu
from .blame.crashes import divided_by_zero
from .lds.budget import LDS_LIMIT
from .lds.tdm_padding import SUBTILE_TDM_ROW_TOO_LONG
from .loads.counts import LOAD_DEEPER_THAN_TILE, LOADS_UNEVEN_OVER_THREADS, NO_LOAD_OF_THIS_WIDTH
from .loads.swizzle import SWIZZLE_SPLIT_TOO_SHALLOW
from .loads.widths import DOT2_GLOBAL_READ_WIDTH
from .loop.main import SEARCHED_DEPTHS
from .model import Problem, State, Stop, is_stored
from .model.places import PLACES
from .model.reject import Reason
from .model.state import Pass
from .pipeline import stages_for
from .subtile.geometry import SUBTILE_LOAD_OVERRUNS_PARTITION

# These mark the depth as unfit, and the mark stays until a later depth gets as far as the LDS layout.
_UNFIT_DEPTH: Final = (
    LOADS_UNEVEN_OVER_THREADS,
    NO_LOAD_OF_THIS_WIDTH,
    LOAD_DEEPER_THAN_TILE,
    SWIZZLE_SPLIT_TOO_SHALLOW,
    SUBTILE_TDM_ROW_TOO_LONG,
)
_ENDS_SEARCH: Final = (SUBTILE_LOAD_OVERRUNS_PARTITION, DOT2_GLOBAL_READ_WIDTH)


def surviving_depth(start: Callable[[], State], p: Problem, gpu: Gpu) -> int | None:
    """The depth at which the search ends accepted, if it does. `start` makes a starting state."""
    inherited: dict[str, object] = {}
    marked = False
    for depth in SEARCHED_DEPTHS:
        s = start()
        stages = stages_for(s.changes)
        _first_stop(stages.before_depth, s, p, gpu)
        # Each attempt chooses the automatic values anew, and inherits the rest.
        automatic = {"VectorWidthA", "VectorWidthB", *(key for key in PLACES if _is_automatic(s.value(key)))}
        for key in inherited.keys() - automatic:
            s.assign(key, inherited[key])
        s.DepthU = depth
        if reason := _first_stop(stages.reads, s, p, gpu):
            if reason.outcome != "rejected" or (reason in _ENDS_SEARCH and not marked):
                return None
            marked |= reason in _UNFIT_DEPTH
            continue
        reasons = _every_stop(stages.layout, s, p, gpu)
        if not reasons and not _first_stop(stages.after_depth, s, p, gpu):
            return depth
        if not (marked or LDS_LIMIT in reasons) or (reasons and reasons[0].outcome != "rejected"):
            return None
        marked = False
        inherited = {key: s.value(key) for key in PLACES if s.is_set(key) and is_stored(s.value(key))}
    return None


def _is_automatic(value: object) -> bool:
    return isinstance(value, int) and value < 0


def _every_stop(passes: Sequence[Pass], s: State, p: Problem, gpu: Gpu) -> list[Reason]:
    reasons: list[Reason] = []
    for step in passes:
        try:
            reason = _first_stop([step], s, p, gpu)
        except (AttributeError, ZeroDivisionError):
            if not reasons:
                raise
            break  # a pass that needs what a rejected one left undone
        if reason:
            reasons.append(reason)
            if reason.outcome != "rejected":
                break
    return reasons


def _first_stop(passes: Sequence[Pass], s: State, p: Problem, gpu: Gpu) -> Reason | None:
    try:
        for step in passes:
            step(s, p, gpu)
    except Stop as stop:
        return stop.reason
    except ZeroDivisionError:
        if (crash := divided_by_zero(s)) is None:
            raise
        return crash.reason
    return None
