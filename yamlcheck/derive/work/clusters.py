"""Clusters: workgroups that are launched together and can share their loads."""

from typing import Final

from ...schema.gpus import Gpu
from ..compute.hardware import GFX1250
from ..model import Problem, Reject, State, first_on, is_power_of_two
from .mapping import disable_stagger

_NO_CLUSTER: Final = [1, 1]
_REFUSED_SHAPES: Final = ([16, 1], [1, 16])
_LARGEST_CLUSTER: Final = 16


def is_clustered(s: State) -> bool:
    return s.ClusterDim != _NO_CLUSTER


def _moves_together(s: State) -> bool:
    """Whether a persistent cluster goes from tile to tile as one: on a static grid, and at first with whole tiles."""
    if s.StreamK != 3 or not is_clustered(s) or not s.has("persistent-clusters"):
        return False
    return s.has("stream-k-clusters") or bool(s.StreamKForceDPOnly)


def multicast(s: State, p: Problem, gpu: Gpu) -> None:
    """A cluster broadcasts its loads if the GPU can, unless Stream-K moves its workgroups apart."""
    shares_tiles = is_clustered(s) and (s.StreamK == 0 or _moves_together(s))
    s.Multicast = shares_tiles and gpu.caps["HasTDMMulticast"]
    s.ClusterBarrier = shares_tiles and s.TDMInst != 0 and gpu.caps["HasClusterBarrier"]


CLUSTER_STREAM_K_MODE: Final = Reject(
    "cluster-stream-k-mode",
    rule="StreamK 4 and 5 need ClusterDim [1, 1].",
    message="StreamK {StreamK} cannot run in clusters of {ClusterDim}",
    help="set ClusterDim to [1, 1], or StreamK to 3",
    keys=["ClusterDim", "StreamK"],
)
CLUSTER_STREAM_K_HEIGHT: Final = Reject(
    "cluster-stream-k-height",
    rule="With StreamK, the second entry of ClusterDim must be 1, though newer revisions lift this for StreamK 3.",
    message="ClusterDim {ClusterDim} extends along Y in a Stream-K kernel",
    help="make the second number of ClusterDim 1",
    keys=["ClusterDim", "StreamK"],
)


def stream_k_cluster(s: State, p: Problem, gpu: Gpu) -> None:
    """Only Stream-K's static mode knows about clusters, whose workgroups keep their numbers to stay neighbours."""
    if s.StreamK == 0 or not is_clustered(s):
        return
    if s.StreamK in (4, 5):
        raise CLUSTER_STREAM_K_MODE()
    if not _moves_together(s) and s.ClusterDim[1] != 1:
        raise CLUSTER_STREAM_K_HEIGHT()
    s.StreamKXCCMapping = 0
    if s.StreamK and s.has("persistent-clusters"):
        s.WorkGroupMappingXCC = 1


CLUSTER_LINE_OF_16: Final = Reject(
    "cluster-line-of-16",
    rule="ClusterDim cannot be [16, 1] or [1, 16].",
    message="ClusterDim is {ClusterDim}",
    help="use a shorter or a two-dimensional cluster",
    keys=["ClusterDim"],
    since="cluster-limits",
)


def cluster_shape(s: State, p: Problem, gpu: Gpu) -> None:
    """Sixteen workgroups are not clustered in one line."""
    if s.ClusterDim in _REFUSED_SHAPES:
        raise CLUSTER_LINE_OF_16()


def unstaggered_cluster(s: State, p: Problem, gpu: Gpu) -> None:
    """Workgroups that share their loads walk K in step."""
    if is_clustered(s):
        disable_stagger(s)


PERSISTENT_CLUSTER_EXCLUDES: Final = Reject(
    "persistent-cluster-excludes",
    rule="A persistent kernel with a ClusterDim cannot use StreamKAtomic, SpaceFillingAlgo or ReuseAcrossPersistent.",
    message="{key} is {value} in a persistent cluster",
    help="turn {key} off, or set ClusterDim to [1, 1]",
    keys=["ClusterDim", "StreamK"],
    since="persistent-clusters",
)
PERSISTENT_CLUSTER_SHAPE: Final = Reject(
    "persistent-cluster-shape",
    rule="In a persistent kernel, the entries of ClusterDim must be powers of two whose product is at most 16.",
    message="ClusterDim is {ClusterDim} in a persistent kernel",
    help="use powers of two whose product is at most {limit}",
    keys=["ClusterDim", "StreamK"],
    since="persistent-clusters",
)
PERSISTENT_CLUSTER_NEEDS_TDM: Final = Reject(
    "persistent-cluster-needs-tdm",
    rule="A persistent kernel with a ClusterDim needs gfx1250 and TDMInst 3.",
    message="a persistent cluster has TDMInst {TDMInst} on {gpu}",
    help="set ClusterDim to [1, 1], or TDMInst to 3 on gfx1250",
    keys=["ClusterDim", "TDMInst", "StreamK"],
    since="persistent-clusters",
)


def spatial_cluster(s: State, p: Problem, gpu: Gpu) -> None:
    """A cluster that moves together loads by gfx1250's TDM multicasts, addressed by bit masks to peers on the grid."""
    if not _moves_together(s):
        return
    if key := first_on(
        StreamKAtomic=s.StreamKAtomic,
        SpaceFillingAlgo=s.SpaceFillingAlgo,
        ReuseAcrossPersistent=s.ReuseAcrossPersistent,
    ):
        raise PERSISTENT_CLUSTER_EXCLUDES(key=key, value=s.value(key))
    rows, columns = s.ClusterDim[0], s.ClusterDim[1]
    if not (is_power_of_two(rows) and is_power_of_two(columns) and rows * columns <= _LARGEST_CLUSTER):
        raise PERSISTENT_CLUSTER_SHAPE(limit=_LARGEST_CLUSTER)
    if gpu.isa != GFX1250 or s.TDMInst != 3:
        raise PERSISTENT_CLUSTER_NEEDS_TDM()


STREAM_K_CLUSTER_EXCLUDES: Final = Reject(
    "stream-k-cluster-excludes",
    rule="A Stream-K kernel with a ClusterDim cannot use PrefetchAcrossPersistent or DebugStreamK.",
    message="{key} is {value} in a Stream-K cluster",
    help="turn {key} off, or set ClusterDim to [1, 1]",
    keys=["ClusterDim", "StreamK"],
    since="stream-k-clusters",
)
STREAM_K_CLUSTER_BIAS_GRADIENT: Final = Reject(
    "stream-k-cluster-bias-gradient",
    rule="A Stream-K kernel with a ClusterDim cannot compute a bias gradient (Gradient with UseBias).",
    message="a Stream-K kernel with ClusterDim {ClusterDim} computes a bias gradient",
    help="set ClusterDim to [1, 1]",
    keys=["ClusterDim", "StreamK", "Gradient", "UseBias"],
    since="stream-k-clusters",
)


def cluster_fixup(s: State, p: Problem, gpu: Gpu) -> None:
    """The fix-up of a Stream-K cluster covers neither a prefetched next tile nor a bias gradient."""
    if s.StreamK != 3 or s.StreamKForceDPOnly or not is_clustered(s):
        return
    if key := first_on(PrefetchAcrossPersistent=s.PrefetchAcrossPersistent, DebugStreamK=s.DebugStreamK):
        raise STREAM_K_CLUSTER_EXCLUDES(key=key, value=s.value(key))
    if p.Gradient and p.UseBias:
        raise STREAM_K_CLUSTER_BIAS_GRADIENT()
