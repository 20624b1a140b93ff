"""Clusters: workgroups that are launched together and can share their loads."""

from ...schema.gpus import Gpu
from ..problem import Problem
from ..state import Rejected, State

NO_CLUSTER = [1, 1]


def multicast(s: State, p: Problem, gpu: Gpu) -> None:
    """A cluster broadcasts its loads, unless Stream-K moves its workgroups from tile to tile."""
    s["Multicast"] = shared = s["ClusterDim"] != NO_CLUSTER and s["StreamK"] == 0
    s["ClusterBarrier"] = shared and s["TDMInst"] != 0 and gpu.caps["HasClusterBarrier"]


def stream_k_cluster(s: State, p: Problem, gpu: Gpu) -> None:
    """Stream-K numbers its workgroups along X, and only its static mode knows about clusters."""
    if s["StreamK"] == 0 or s["ClusterDim"] == NO_CLUSTER:
        return
    if s["StreamK"] in (4, 5):
        raise Rejected("cluster-stream-k-mode")
    if s["ClusterDim"][1] != 1:
        raise Rejected("cluster-stream-k-height")
    s["StreamKXCCMapping"] = 0
