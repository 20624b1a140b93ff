"""The tail loop, which handles what is left of K after the last whole DepthU."""

from ...schema.gpus import Gpu
from ..problem import Problem
from ..rounding import is_power_of_two
from ..state import State
from .stagger import disable_stagger


def no_tail_loop(s: State, p: Problem, gpu: Gpu) -> None:
    """There is no tail when K is promised to be a multiple of DepthU."""
    s["NoTailLoop"] = s["AssertSummationElementMultiple"] % s["DepthU"] == 0


def tail_in_no_load_loop(s: State, p: Problem, gpu: Gpu) -> None:
    """A plain prefetching MFMA kernel may fold its tail into the no-load loop, and then cannot stagger."""
    if not s["TailloopInNll"]:
        return
    if (
        s["EnableMatrixInstruction"]
        and not gpu.caps["HasWMMA"]
        and s["PrefetchGlobalRead"] != 0
        and not s["NoTailLoop"]
        and is_power_of_two(s["DepthU"])
        and s["LocalSplitU"] <= 1
        and not p.has_mx
        and s["~BufferLoad"]
    ):
        s["SuppressNoLoadLoop"] = False
        disable_stagger(s)
    else:
        s["TailloopInNll"] = False
        if s["StreamK"] and p.has_mx:  # no scalar registers are left for it
            disable_stagger(s)
