"""Stream-K on a static grid has persistent clusters too: the peers work on the same stretch of K."""

from ...schema.gpus import Gpu
from ..passes import clusters, stream_k
from ..problem import Problem
from ..state import Rejected, State
from .edits import after, before, first_set
from .persistent_clusters import SPATIAL


def static_cluster(s: State, p: Problem, gpu: Gpu) -> None:
    """The cluster acts as one Stream-K worker."""
    if s["StreamK"] == 3 and s["ClusterDim"] != clusters.NO_CLUSTER:
        s[SPATIAL] = True


def cluster_fixup(s: State, p: Problem, gpu: Gpu) -> None:
    """Its fix-up covers neither a prefetched next tile nor a bias gradient."""
    if SPATIAL not in s or s["StreamKForceDPOnly"]:
        return
    if key := first_set(s, "PrefetchAcrossPersistent", "DebugStreamK"):
        raise Rejected("stream-k-cluster-excludes", key=key, value=s[key])
    if p.values["Gradient"] and p.values["UseBias"]:
        raise Rejected("stream-k-cluster-bias-gradient")


EDITS = (before(clusters.multicast, static_cluster), after(stream_k.stream_k_support, cluster_fixup))
