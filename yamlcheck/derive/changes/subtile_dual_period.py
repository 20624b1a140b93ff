"""An MX fp8 subtile kernel on gfx950 fetches a tile of host-swizzled scales once, for two iterations of data."""

from ...schema.gpus import Gpu
from ..passes import hardware, main_loop, operand_depths, subtile_kernel
from ..problem import Problem
from ..state import State
from .edits import after, before, waive

_DUAL = "_DualPeriodMXFP8"
_SCALE_DEPTH = 256


def dual_period_request(s: State, p: Problem, gpu: Gpu) -> None:
    """PrefetchGlobalRead 2 asks for it, in a TN kernel of 16x16 instructions."""
    s[_DUAL] = bool(
        s["UseSubtileImpl"]
        and p.has_mx
        and gpu.isa == hardware.GFX950
        and s["PrefetchGlobalRead"] == 2
        and all(x.data_type.is_8bit_float and not x.tlu for x in p.ab)
        and s["MatrixInstM"] == s["MatrixInstN"] == 16
    )


def whole_scale_tile(s: State, p: Problem, gpu: Gpu) -> None:
    """One load by each thread fetches the scales of the whole period."""
    if s[_DUAL]:
        subtile_kernel.subtile_scale_loads({**s, "DepthU": _SCALE_DEPTH}, p, gpu)


def scale_period(s: State, p: Problem, gpu: Gpu) -> None:
    """It comes about only if an iteration is a fraction of that period."""
    if s[_DUAL]:
        depth = s["DepthU"]
        s[_DUAL] = s["MXScaleFormat"] == "HostPreSwizzle" and 0 < depth < _SCALE_DEPTH and _SCALE_DEPTH % depth == 0
        for x in p.ab:
            if s[_DUAL] and x.scales:
                s[x.scales.DepthU] = _SCALE_DEPTH // x.mx_block


def _is_dual(s: State, p: Problem, gpu: Gpu) -> bool:
    return bool(s[_DUAL])


EDITS = (
    before(subtile_kernel.subtile_depth, dual_period_request),
    after(subtile_kernel.subtile_scale_loads, whole_scale_tile),
    after(operand_depths.operand_depths, scale_period),
    waive(operand_depths.multi_depth, when=_is_dual),
    waive(main_loop.local_prefetch, when=_is_dual),
)
