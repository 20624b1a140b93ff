"""Limits that hold for every cluster."""

from ...schema.gpus import Gpu
from ..passes import clusters, stagger
from ..problem import Problem
from ..state import Rejected, State
from .edits import after, before

_REFUSED_SHAPES = ([16, 1], [1, 16])


def cluster_shape(s: State, p: Problem, gpu: Gpu) -> None:
    """Sixteen workgroups are not clustered in one line."""
    if s["ClusterDim"] in _REFUSED_SHAPES:
        raise Rejected("cluster-line-of-16")


def unstaggered_cluster(s: State, p: Problem, gpu: Gpu) -> None:
    """Workgroups that share their loads walk K in step."""
    if s["ClusterDim"] != clusters.NO_CLUSTER:
        stagger.disable_stagger(s)


EDITS = (before(clusters.multicast, cluster_shape), after(stagger.persistent_tdm_stagger, unstaggered_cluster))
