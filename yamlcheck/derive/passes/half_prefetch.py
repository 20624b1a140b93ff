"""HalfPLR: only half of an operand's next LDS reads are fetched ahead, to save registers."""

from ...schema.gpus import Gpu
from ..problem import Problem
from ..state import Rejected, State


def half_prefetch_operands(s: State, p: Problem, gpu: Gpu) -> None:
    """Bit 0 is for A and bit 1 for B. Either way the loop has no separate last iteration."""
    mask = s["HalfPLR"]
    s["HalfPLRA"], s["HalfPLRB"] = bool(mask & 1), bool(mask & 2)
    if mask:
        s["ClusterLocalRead"] = 0
        s["SuppressNoLoadLoop"] = True


def half_prefetch_persistence(s: State, p: Problem, gpu: Gpu) -> None:
    """Without that last iteration there is no place to prefetch the next tile."""
    if s["HalfPLR"] and s["PrefetchAcrossPersistent"]:
        raise Rejected("half-prefetch-persistent")


def half_prefetch_loop(s: State, p: Problem, gpu: Gpu) -> None:
    """It takes the classic TDM loop of several matrix steps, reading one step ahead, over an even tile."""
    if not s["HalfPLR"]:
        return
    if s["UseSubtileImpl"]:
        raise Rejected("half-prefetch-subtile")
    if s["PrefetchLocalRead"] != 1:
        raise Rejected("half-prefetch-local-depth")
    if s["PrefetchGlobalRead"] == 0:
        raise Rejected("half-prefetch-global-depth")
    if s["LoopIters"] == 1:
        raise Rejected("half-prefetch-one-step")
    if not (s["enableTDMA"] and s["enableTDMB"]):
        raise Rejected("half-prefetch-without-tdm")
    for x in p.ab:
        if s[x.HalfPLR] and s[x.MIWaveTile] % 2:
            raise Rejected("half-prefetch-odd-tile", x)
    if not s["EnableMatrixInstruction"]:
        raise Rejected("half-prefetch-mac")


def half_prefetch_schedule(s: State, p: Problem, gpu: Gpu) -> None:
    """The reads stay in program order, and what they fetch is used as it comes, without packing or conversion."""
    if not s["HalfPLR"]:
        return
    if s["_ScheduleIterAlg"] != 0:
        raise Rejected("half-prefetch-scheduler")
    if s["StreamK"] != 0 and s["ScheduleIterAlg"] != 4:
        raise Rejected("half-prefetch-stream-k-scheduler")
    for x in p.ab:
        if s[x.HalfPLR] and not (s[x.UnrollMajorLDS] or s[x.enableLDSTr]):
            raise Rejected("half-prefetch-packing", x)
    if s["InnerUnroll"] != 1:
        raise Rejected("half-prefetch-inner-unroll")
    if s["ConvertAfterDS"]:
        raise Rejected("half-prefetch-conversion")
    if s["UseF32XEmulation"]:
        raise Rejected("half-prefetch-xf32")
