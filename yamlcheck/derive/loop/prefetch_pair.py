"""PrefetchGlobalReadA and B: each operand has a prefetch depth, and so a number of LDS buffers, of its own.

Equal depths are just PrefetchGlobalRead. The only unequal ones that can be built are 1 and 2.
"""

from typing import Final

from ...schema.gpus import Gpu
from ..model import ABSENT, Problem, Reject, State, Unknown, first_on
from ..model.values import number
from ..work.clusters import is_clustered

_AUTOMATIC: Final = -1

PREFETCH_PAIR_INCOMPLETE: Final = Reject(
    "prefetch-pair-incomplete",
    rule="PrefetchGlobalReadA and PrefetchGlobalReadB are written together.",
    message="{key} is written without {missing}",
    help="add {missing}, or remove {key}",
    keys=[],
    since="prefetch-pair",
)
PREFETCH_PAIR_DEPTHS: Final = Reject(
    "prefetch-pair-depths",
    rule="PrefetchGlobalReadA and PrefetchGlobalReadB must be equal, or be 1 and 2 in either order.",
    message="PrefetchGlobalReadA is {PrefetchGlobalReadA} and PrefetchGlobalReadB is {PrefetchGlobalReadB}",
    help="make them equal, or make one 1 and the other 2",
    keys=["PrefetchGlobalReadA", "PrefetchGlobalReadB"],
    since="prefetch-pair",
)
PREFETCH_PAIR_NEEDS_DEPTH: Final = Reject(
    "prefetch-pair-needs-depth",
    rule="PrefetchGlobalReadA/B -1 cannot be used with DepthU -1.",
    message="a prefetch depth of A or B is -1, and so is DepthU",
    help="write a DepthU",
    keys=["DepthU", "PrefetchGlobalReadA", "PrefetchGlobalReadB"],
    since="prefetch-pair",
)
PREFETCH_PAIR_UNMODELLED: Final = Unknown(
    "prefetch-pair-unmodelled",
    rule="yamlcheck does not know which value a build chooses for PrefetchGlobalReadA/B -1.",
    message="yamlcheck does not know which prefetch depths a build chooses for -1",
    help="write both depths, or build the solution to be sure",
    keys=["PrefetchGlobalReadA", "PrefetchGlobalReadB"],
    since="prefetch-pair",
)


def prefetch_depths(s: State, p: Problem, gpu: Gpu) -> None:
    """The pair replaces PrefetchGlobalRead, and is dropped if it says no more than that."""
    has_a = s.PrefetchGlobalReadA is not ABSENT and s.PrefetchGlobalReadA is not None
    has_b = s.PrefetchGlobalReadB is not ABSENT and s.PrefetchGlobalReadB is not None
    if has_a != has_b:
        key, missing = ("A", "B") if has_a else ("B", "A")
        raise PREFETCH_PAIR_INCOMPLETE(key=f"PrefetchGlobalRead{key}", missing=f"PrefetchGlobalRead{missing}")
    if not has_a:
        return
    a, b = number("PrefetchGlobalReadA", s.PrefetchGlobalReadA), number("PrefetchGlobalReadB", s.PrefetchGlobalReadB)
    if a == b == _AUTOMATIC and s.PrefetchGlobalRead in (0, 1):
        a = b = s.PrefetchGlobalRead
    if _AUTOMATIC in (a, b) and 0 not in (a, b):
        raise PREFETCH_PAIR_UNMODELLED() if s.DepthU > 0 else PREFETCH_PAIR_NEEDS_DEPTH()
    if a == b:
        s.PrefetchGlobalRead, s.PrefetchGlobalReadA, s.PrefetchGlobalReadB = a, ABSENT, ABSENT
    elif (a, b) in ((1, 2), (2, 1)):
        s.PrefetchGlobalRead, s.has_unequal_buffers = 1, True
    else:
        raise PREFETCH_PAIR_DEPTHS()


PREFETCH_PAIR_EXCLUDES: Final = Reject(
    "prefetch-pair-excludes",
    rule="Unequal PrefetchGlobalReadA and PrefetchGlobalReadB need TDMInst and several waves, and cannot be used "
    "with, among others, StreamK, ClusterDim, Sparse, UseSubtileImpl or 1LDSBuffer.",
    message="unequal prefetch depths do not work with this value of {key}",
    help="change {key}, or make PrefetchGlobalReadA and PrefetchGlobalReadB equal",
    keys=["PrefetchGlobalReadA", "PrefetchGlobalReadB"],
    since="prefetch-pair",
)
PREFETCH_PAIR_SCHEDULE: Final = Reject(
    "prefetch-pair-schedule",
    rule="Unequal PrefetchGlobalReadA and PrefetchGlobalReadB need ScheduleIterAlg 4, or 0 with TDMFuse.",
    message="ScheduleIterAlg is {ScheduleIterAlg} in a kernel with unequal prefetch depths",
    help="set ScheduleIterAlg to 4",
    keys=["ScheduleIterAlg", "PrefetchGlobalReadA", "PrefetchGlobalReadB"],
    since="prefetch-pair",
)
PREFETCH_PAIR_NO_SLOT: Final = Reject(
    "prefetch-pair-no-slot",
    rule="With unequal PrefetchGlobalReadA and PrefetchGlobalReadB, PrefetchLocalRead must be at least 1 and not a "
    "multiple of LoopIters.",
    message="PrefetchLocalRead is {PrefetchLocalRead} in a loop of {steps} steps, which leaves no step for a refill",
    help="use a PrefetchLocalRead that is no multiple of {steps}, or raise DepthU",
    keys=["PrefetchLocalRead", "DepthU", "PrefetchGlobalReadA", "PrefetchGlobalReadB"],
    since="prefetch-pair",
)


def late_refill(s: State, p: Problem, gpu: Gpu) -> None:
    """The waves that load the single-buffered operand refill it once it has been read, within the iteration."""
    if not s.has_unequal_buffers:
        return
    if key := first_on(
        TDMInst=not s.TDMInst,
        ClusterDim=is_clustered(s),
        Sparse=p.sparse,
        DirectToLds=s.DirectToLds,
        DirectToVgprA=s.a.DirectToVgpr,
        DirectToVgprB=s.b.DirectToVgpr,
        UseSubtileImpl=s.UseSubtileImpl,
        StreamK=s.StreamK,
        NumThreads=s.NumWaves <= 1,
        MXBlockA=s.a.scales and not s.b.scales,
        MXBlockB=s.b.scales and not s.a.scales,
        TDMFuse=s.TDMFuse in (2, 3) and p.has_mx,
        **{"1LDSBuffer": s.OneLDSBuffer == 1},
    ):
        raise PREFETCH_PAIR_EXCLUDES(key=key)
    if s._ScheduleIterAlg != 0 or not (s.TDMFuse or s._StinkyTofuOptLevel):
        raise PREFETCH_PAIR_SCHEDULE()
    steps = s.DepthU // s.LocalSplitU // s.InnerUnroll // (s.MatrixInstK if s.EnableMatrixInstruction else 1)
    if steps and (s.PrefetchLocalRead < 1 or s.PrefetchLocalRead % steps == 0):
        raise PREFETCH_PAIR_NO_SLOT(steps=steps)
    s.OneLDSBuffer = 0
