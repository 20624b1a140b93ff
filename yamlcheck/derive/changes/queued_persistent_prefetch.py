"""A kernel that takes its tiles from a work queue can prefetch the next one."""

from ...schema.gpus import Gpu
from ..passes import persistent_prefetch
from ..problem import Problem
from ..state import Rejected, State
from .edits import before, remove


def static_tdm_prefetch(s: State, p: Problem, gpu: Gpu) -> None:
    """TDM descriptors are handed to the next tile only on a static grid."""
    if s["PrefetchAcrossPersistent"] and s["enableTDMA"] and s["StreamK"] != 3:
        raise Rejected("persistent-prefetch-tdm-queue")


EDITS = (
    remove(persistent_prefetch.persistent_prefetch_mode),
    before(persistent_prefetch.persistent_prefetch_with_tdm, static_tdm_prefetch),
)
