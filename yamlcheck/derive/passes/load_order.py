"""The order and pace of the global reads within an iteration."""

import math

from ...schema.gpus import Gpu
from ..operands import Operand
from ..problem import Problem
from ..state import Rejected, State

_REGISTER_BYTES = 4


def direct_read_order(s: State, p: Problem, gpu: Gpu) -> None:
    """Scheduler 3 issues the direct-to-VGPR loads of an unswizzled, K-contiguous operand in the order of their use."""
    interleaved = s["_ScheduleIterAlg"] == 3
    for x in p.ab:
        s[x.reorderGRInstForDTV] = bool(s[x.DirectToVgpr] and interleaved and not x.tlu and not x.swizzled)


def read_pace(s: State, p: Problem, gpu: Gpu) -> None:
    """With two iterations in flight, at most one global read goes between two matrix instructions."""
    if s["GlobalReadPerMfma"] > 1 and s["PrefetchGlobalRead"] >= 2:
        raise Rejected("global-reads-too-dense")


def alternating_reads(s: State, p: Problem, gpu: Gpu) -> None:
    """Loading A first and B first by turns swaps their staging registers, which must pair up."""
    s["ULSGRODoubleG2L"] = 0
    if s["UnrollLoopSwapGlobalReadOrder"] != 1:
        return
    size = p.data_type.bytes
    for x in p.ab:
        elements = s[x.NumLoadsCoalesced] * s[x.NumLoadsPerpendicular] * s[x.GlobalReadVectorWidth]
        registers = math.ceil(elements * size / _REGISTER_BYTES)
        if registers % 2:
            raise Rejected("alternating-reads-odd-registers", x, registers=registers)
    width = s["GlobalReadVectorWidthA"]
    if width != s["GlobalReadVectorWidthB"] or width * size < _REGISTER_BYTES:
        s["ULSGRODoubleG2L"] = 1
    if s["ExpandPointerSwap"] == 1:
        raise Rejected("alternating-reads-pointer-swap")
    if s["PrefetchGlobalRead"] < 2:
        raise Rejected("alternating-reads-prefetch")
    if p.a.data_type.bytes != p.b.data_type.bytes:
        raise Rejected("alternating-reads-mixed-sizes")
    for x in p.ab:
        if x.scales and not s[x.scales.DirectToLds]:
            raise Rejected("alternating-reads-scales", x)


def swapped_reads(s: State, p: Problem, gpu: Gpu) -> None:
    """The generated schedule loads B before A only if both travel alike and the order does not alternate."""
    if not s["SwapGlobalReadOrder"] or s["UseCustomMainLoopSchedule"] != 0:
        return
    if _destination(s, p.a) != _destination(s, p.b) or s["UnrollLoopSwapGlobalReadOrder"]:
        s["SwapGlobalReadOrder"] = 0


def _destination(s: State, x: Operand) -> str:
    return "LDS" if s[x.DirectToLds] else "inputs" if s[x.DirectToVgpr] else "staging"
