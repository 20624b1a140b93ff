"""The workgroups of a persistent cluster move from tile to tile together, and so can share their loads."""

from ...schema.gpus import Gpu
from ..passes import clusters, hardware, stream_k
from ..problem import Problem
from ..rounding import is_power_of_two
from ..state import Rejected, State
from .edits import after, before, first_set, waive

SPATIAL = "~SpatialCluster"  # present if they do
_LARGEST_CLUSTER = 16


def data_parallel_cluster(s: State, p: Problem, gpu: Gpu) -> None:
    """A data-parallel cluster takes whole blocks of tiles."""
    if s["StreamKForceDPOnly"] and s["StreamK"] == 3 and s["ClusterDim"] != clusters.NO_CLUSTER:
        s[SPATIAL] = True


def persistent_multicast(s: State, p: Problem, gpu: Gpu) -> None:
    """Such a cluster broadcasts like any other."""
    if SPATIAL in s:
        s["Multicast"] = True
        s["ClusterBarrier"] = s["TDMInst"] != 0 and gpu.caps["HasClusterBarrier"]


def unmapped_cluster(s: State, p: Problem, gpu: Gpu) -> None:
    """The workgroups of a persistent cluster keep their numbers, or they would not be neighbours."""
    if s["StreamK"] and s["ClusterDim"] != clusters.NO_CLUSTER:
        s["StreamKXCCMapping"] = 0
        s["WorkGroupMappingXCC"] = 1


def spatial_cluster(s: State, p: Problem, gpu: Gpu) -> None:
    """Its loads are gfx1250's TDM multicasts, addressed by bit masks, to peers in their places on the grid."""
    if SPATIAL not in s:
        return
    if key := first_set(s, "StreamKAtomic", "SpaceFillingAlgo", "ReuseAcrossPersistent"):
        raise Rejected("persistent-cluster-excludes", key=key, value=s[key])
    rows, columns = s["ClusterDim"][:2]
    if not (is_power_of_two(rows) and is_power_of_two(columns) and rows * columns <= _LARGEST_CLUSTER):
        raise Rejected("persistent-cluster-shape", limit=_LARGEST_CLUSTER)
    if gpu.isa != hardware.GFX1250 or s["TDMInst"] != 3:
        raise Rejected("persistent-cluster-needs-tdm")


EDITS = (
    before(clusters.multicast, data_parallel_cluster),
    after(clusters.multicast, persistent_multicast),
    waive(clusters.stream_k_cluster, when=lambda s, p, gpu: SPATIAL in s),
    after(clusters.stream_k_cluster, unmapped_cluster),
    after(stream_k.stream_k_support, spatial_cluster),
)
