"""How a subtile kernel keeps its data in step with MX scales that the host has swizzled in tiles."""

from typing import Final

from ...schema.gpus import Gpu
from ..compute.hardware import GFX950
from ..model import Problem, Reject, State

SCALE_SWIZZLE_DEPTH: Final = 256  # the host swizzles MX scales in tiles this deep


def is_dual_period(s: State) -> bool:
    """Whether an MX fp8 kernel on gfx950 fetches a tile of scales once, for two iterations of data."""
    return bool(s._DualPeriodMXFP8) and s.has("subtile-dual-period")


def dual_period_request(s: State, p: Problem, gpu: Gpu) -> None:
    """PrefetchGlobalRead 2 asks for it, in a TN kernel of 16x16 instructions."""
    s._DualPeriodMXFP8 = bool(
        s.UseSubtileImpl
        and p.has_mx
        and gpu.isa == GFX950
        and s.PrefetchGlobalRead == 2
        and all(x.data_type.is_8bit_float and not x.tlu for x in s.ab)
        and s.MatrixInstM == s.MatrixInstN == 16
    )


def scale_period(s: State, p: Problem, gpu: Gpu) -> None:
    """It comes about only if an iteration is a fraction of that period."""
    if s._DualPeriodMXFP8:
        depth = s.DepthU
        s._DualPeriodMXFP8 = (
            s.MXScaleFormat == "HostPreSwizzle" and 0 < depth < SCALE_SWIZZLE_DEPTH and SCALE_SWIZZLE_DEPTH % depth == 0
        )
        for x in s.ab:
            if s._DualPeriodMXFP8 and x.scales:
                x.scales.DepthU = SCALE_SWIZZLE_DEPTH // x.mx_block


MULTI_DEPTH_PREFETCH: Final = Reject(
    "multi-depth-prefetch",
    rule="With UseSubtileImpl, 8-bit operands and MXScaleFormat HostPreSwizzle, PrefetchGlobalRead may be at most 1 "
    "if DepthU is loaded in several steps.",
    message="DepthU {DepthU} is loaded in steps of {step} here, which rules out PrefetchGlobalRead "
    "{PrefetchGlobalRead}",
    help="set PrefetchGlobalRead to 0 or 1, or keep both sides of the macro tile within {step}",
    keys=["PrefetchGlobalRead", "DepthU", "MatrixInstK", "MacroTile0", "MacroTile1", "MXScaleFormat", "UseSubtileImpl"],
)


def multi_depth(s: State, p: Problem, gpu: Gpu) -> None:
    """Any other 8-bit kernel loads its data in several steps for each tile of scales."""
    if not (p.has_mx and s.UseSubtileImpl and s.MXScaleFormat == "HostPreSwizzle") or is_dual_period(s):
        return
    if any(x.ABTilePair != "AB_B8" for x in s.ab):
        return
    step = s.DepthU * s.MatrixInstK // SCALE_SWIZZLE_DEPTH
    if step < s.DepthU and step < max(s.a.MacroTile, s.b.MacroTile):
        if s.PrefetchGlobalRead > 1:
            raise MULTI_DEPTH_PREFETCH(step=step)
        s.a.DepthU = s.b.DepthU = step


SUBTILE_PLAIN_SCALES: Final = Reject(
    "subtile-plain-scales",
    rule="With UseSubtileImpl, a problem with MX scales cannot use MXScaleFormat NoSwizzle.",
    message="MXScaleFormat is NoSwizzle in a subtile kernel",
    help="use a swizzled MXScaleFormat, or set UseSubtileImpl to false",
    keys=["MXScaleFormat", "UseSubtileImpl"],
    since="subtile-swizzled-scales",
)


def swizzled_scales(s: State, p: Problem, gpu: Gpu) -> None:
    """Plain scales would be read from the wrong places."""
    if p.has_mx and s.UseSubtileImpl and s.MXScaleFormat == "NoSwizzle":
        raise SUBTILE_PLAIN_SCALES()
