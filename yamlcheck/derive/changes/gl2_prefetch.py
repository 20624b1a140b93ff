"""PrefetchGL2 follows a split of K, and a persistent kernel whose next tile is known."""

from ...schema.gpus import Gpu
from ..passes import clusters, main_loop
from ..problem import Problem
from ..state import Rejected, State
from .edits import instead_of


def cache_prefetch_kernel(s: State, p: Problem, gpu: Gpu) -> None:
    """It fetches whole cache lines, which 6-bit elements straddle, and a cluster agrees on its part of K."""
    if s["PrefetchGL2"] <= 0:
        if "PrefetchGL2SAddr" in s:
            s["PrefetchGL2Inc64Bit"] = s["PrefetchGL2SAddr"] = False
        return
    if s["ClusterDim"] != clusters.NO_CLUSTER:
        s["GlobalSplitUWorkGroupMappingRoundRobin"] = True
    for x in p.ab:
        if x.data_type.is_6bit_float:
            raise Rejected("cache-prefetch-six-bit", x)
    if s["StreamK"] not in (0, 3):
        raise Rejected("cache-prefetch-work-queue")


EDITS = (instead_of(main_loop.cache_prefetch_split, cache_prefetch_kernel),)
