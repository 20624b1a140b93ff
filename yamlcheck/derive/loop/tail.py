"""The tail loop, which handles what is left of K after the last whole DepthU, and how it loads its data."""

from typing import Final

from ...schema.gpus import Gpu
from ..compute.hardware import GFX942, GFX950
from ..model import Problem, State, is_power_of_two
from ..work.mapping import disable_stagger

_MX_K_MULTIPLE: Final = 32
_DWORD_BYTES: Final = 4


def mx_summation_multiple(s: State, p: Problem, gpu: Gpu) -> None:
    """With MX scales and an operand that is contiguous in K, the kernel serves only multiples of 32 in K."""
    if p.has_mx and not (s.a.tlu and s.b.tlu) and s.AssertSummationElementMultiple % _MX_K_MULTIPLE:
        s.AssertSummationElementMultiple = _MX_K_MULTIPLE


def direct_to_lds_request(s: State, p: Problem, gpu: Gpu) -> None:
    """DirectToLds 1 asks for both operands, 2 for A and 3 for B."""
    s.a.DirectToLds = s.DirectToLds in (1, 2)
    s.b.DirectToLds = s.DirectToLds in (1, 3)


def tail_loads(s: State, p: Problem, gpu: Gpu) -> None:
    """The tail keeps wide loads where buffer bounds guard them, and direct-to-LDS where K ends on a dword."""
    buffered = s.BufferLoad
    wide = bool(buffered) and gpu.isa in (GFX942, GFX950) and not (p.sparse or p.has_mx or s.UseDotInstruction)
    for x in s.ab:
        multiple = x.AssertFreeElementMultiple if x.tlu else s.AssertSummationElementMultiple
        ragged = multiple * x.data_type.bytes % _DWORD_BYTES or not buffered or x.mx_block
        if x.tlu:
            x.NonDTLTailLoop, x.tailLoopOpt = False, wide
        else:
            x.NonDTLTailLoop = via_registers = bool(ragged and x.DirectToLds and not x.DirectToVgpr)
            x.tailLoopOpt = wide and not via_registers and not x.DirectToVgpr
        if x.scales:
            x.scales.NonDTLTailLoop = x.NonDTLTailLoop
    s.metadata.NonDTLTailLoop = bool(p.sparse and s.metadata.DirectToLds)
    if p.has_mx:
        s.mxsa.tailLoopOpt = s.mxsb.tailLoopOpt = False


def no_tail_loop(s: State, p: Problem, gpu: Gpu) -> None:
    """There is no tail when K is promised to be a multiple of DepthU."""
    s.NoTailLoop = s.AssertSummationElementMultiple % s.DepthU == 0


def tail_in_no_load_loop(s: State, p: Problem, gpu: Gpu) -> None:
    """A plain prefetching MFMA kernel may fold its tail into the no-load loop, and then cannot stagger."""
    if not s.TailloopInNll:
        return
    if (
        s.EnableMatrixInstruction
        and not gpu.caps["HasWMMA"]
        and s.PrefetchGlobalRead != 0
        and not s.NoTailLoop
        and is_power_of_two(s.DepthU)
        and s.LocalSplitU <= 1
        and not p.has_mx
        and s.buffer_load
    ):
        s.SuppressNoLoadLoop = False
        disable_stagger(s)
    else:
        s.TailloopInNll = False
        if s.StreamK and p.has_mx:  # no scalar registers are left for it
            disable_stagger(s)
