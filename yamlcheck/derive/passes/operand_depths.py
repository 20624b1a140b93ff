"""How much of K each tensor covers in one iteration of the main loop."""

from ...schema.gpus import Gpu
from ..problem import Problem
from ..state import Crashed, Rejected, State

_SCALE_SWIZZLE_DEPTH = 256  # the host swizzles MX scales in tiles this deep


def operand_depths(s: State, p: Problem, gpu: Gpu) -> None:
    """A 2:4 sparse operand stores half of DepthU, its metadata an eighth, and MX scales one value a block."""
    s["_DepthU"] = s["_DepthUA"] = s["_DepthUB"] = s["_DepthUMetadata"] = depth = s["DepthU"]
    if p.sparse:
        s[p.sparse_operand.DepthU] = stored = depth // 2
        s["_DepthUMetadata"] = stored if s["DirectToVgprSparseMetadata"] else stored // 4
    if p.has_mx:
        for x in p.ab:
            if x.scales:
                s[x.scales.DepthU] = depth // x.mx_block


def multi_depth(s: State, p: Problem, gpu: Gpu) -> None:
    """An 8-bit subtile kernel loads its data in several steps for each tile of host-swizzled scales."""
    if not (p.has_mx and s["UseSubtileImpl"] and s["MXScaleFormat"] == "HostPreSwizzle"):
        return
    if any(s[x.ABTilePair] != "AB_B8" for x in p.ab):
        return
    step = s["DepthU"] * s["MatrixInstK"] // _SCALE_SWIZZLE_DEPTH
    if step < s["DepthU"] and step < max(s["MacroTileA"], s["MacroTileB"]):
        if s["PrefetchGlobalRead"] > 1:
            raise Rejected("multi-depth-prefetch", step=step)
        s["_DepthUA"] = s["_DepthUB"] = step


def positive_depth(s: State, p: Problem, gpu: Gpu) -> None:
    """The main loop advances along K."""
    if s["DepthU"] <= 0:
        raise Crashed("depth-not-positive")


def whole_depth_unroll(s: State, p: Problem, gpu: Gpu) -> None:
    """ScheduleIterAlg 2 unrolls all of DepthU at once, out of a single LDS buffer."""
    if s["_ScheduleIterAlg"] == 2:
        s["InnerUnroll"] = s["DepthU"] // s["MatrixInstK"]
        s["PrefetchLocalRead"] = s["1LDSBuffer"] = 1
