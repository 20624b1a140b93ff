"""The order and pace of the global reads within an iteration."""

import math
from typing import Final

from ...schema.gpus import Gpu
from ..model import Problem, Reject, State, Tensor
from ..model.values import number

_REGISTER_BYTES: Final = 4


def direct_read_order(s: State, p: Problem, gpu: Gpu) -> None:
    """Scheduler 3 issues the direct-to-VGPR loads of an unswizzled, K-contiguous operand in the order of their use."""
    interleaved = s._ScheduleIterAlg == 3
    for x in s.ab:
        x.reorderGRInstForDTV = bool(x.DirectToVgpr and interleaved and not x.tlu and not x.swizzled)


GLOBAL_READS_TOO_DENSE: Final = Reject(
    "global-reads-too-dense",
    rule="With a PrefetchGlobalRead of 2 or more, GlobalReadPerMfma may not exceed 1.",
    message="GlobalReadPerMfma is {GlobalReadPerMfma} with PrefetchGlobalRead {PrefetchGlobalRead}",
    help="set GlobalReadPerMfma to 1.0 or less",
    keys=["GlobalReadPerMfma", "PrefetchGlobalRead"],
)


def read_pace(s: State, p: Problem, gpu: Gpu) -> None:
    """With two iterations in flight, at most one global read goes between two matrix instructions."""
    rate = s.GlobalReadPerMfma
    is_above_one = rate > 1 if isinstance(rate, float) else number("GlobalReadPerMfma", rate) > 1
    if is_above_one and s.PrefetchGlobalRead >= 2:
        raise GLOBAL_READS_TOO_DENSE()


ALTERNATING_READS_ODD_REGISTERS: Final = Reject(
    "alternating-reads-odd-registers",
    rule="UnrollLoopSwapGlobalReadOrder needs a thread's global loads of each operand to fill an even number of "
    "registers.",
    message="UnrollLoopSwapGlobalReadOrder is on, but a thread's loads of @ fill {registers} registers, an odd number",
    help="set UnrollLoopSwapGlobalReadOrder to 0, or double DepthU",
    keys=[
        "UnrollLoopSwapGlobalReadOrder",
        "DepthU",
        "MacroTile#",
        "NumThreads",
        "GlobalReadVectorWidth@",
        "NumLoadsCoalesced@",
    ],
)
ALTERNATING_READS_POINTER_SWAP: Final = Reject(
    "alternating-reads-pointer-swap",
    rule="UnrollLoopSwapGlobalReadOrder cannot be used with ExpandPointerSwap.",
    message="UnrollLoopSwapGlobalReadOrder and ExpandPointerSwap are both on",
    help="set ExpandPointerSwap to false",
    keys=["UnrollLoopSwapGlobalReadOrder", "ExpandPointerSwap", "PrefetchGlobalRead"],
)
ALTERNATING_READS_PREFETCH: Final = Reject(
    "alternating-reads-prefetch",
    rule="UnrollLoopSwapGlobalReadOrder needs a PrefetchGlobalRead of at least 2.",
    message="UnrollLoopSwapGlobalReadOrder is on with PrefetchGlobalRead {PrefetchGlobalRead}",
    help="set PrefetchGlobalRead to 2, or UnrollLoopSwapGlobalReadOrder to 0",
    keys=["UnrollLoopSwapGlobalReadOrder", "PrefetchGlobalRead"],
)
ALTERNATING_READS_MIXED_SIZES: Final = Reject(
    "alternating-reads-mixed-sizes",
    rule="UnrollLoopSwapGlobalReadOrder needs DataTypeA and DataTypeB to have the same size.",
    message="UnrollLoopSwapGlobalReadOrder is on, but A holds {DataTypeA} and B {DataTypeB}",
    help="set UnrollLoopSwapGlobalReadOrder to 0",
    keys=["UnrollLoopSwapGlobalReadOrder", "DataTypeA", "DataTypeB"],
)
ALTERNATING_READS_SCALES: Final = Reject(
    "alternating-reads-scales",
    rule="With UnrollLoopSwapGlobalReadOrder, MX scales must be loaded with DirectToLds.",
    message="UnrollLoopSwapGlobalReadOrder is on, but the scales of @ do not go straight to LDS",
    help="set UnrollLoopSwapGlobalReadOrder to 0",
    keys=["UnrollLoopSwapGlobalReadOrder", "DirectToLds", "MXBlock@"],
)


def alternating_reads(s: State, p: Problem, gpu: Gpu) -> None:
    """Loading A first and B first by turns swaps their staging registers, which must pair up."""
    s.ULSGRODoubleG2L = 0
    if s.UnrollLoopSwapGlobalReadOrder != 1:
        return
    size = p.data_type.bytes
    for x in s.ab:
        elements = x.NumLoadsCoalesced * x.NumLoadsPerpendicular * x.GlobalReadVectorWidth
        registers = math.ceil(elements * size / _REGISTER_BYTES)
        if registers % 2:
            raise ALTERNATING_READS_ODD_REGISTERS(x, registers=registers)
    width = s.a.GlobalReadVectorWidth
    if width != s.b.GlobalReadVectorWidth or width * size < _REGISTER_BYTES:
        s.ULSGRODoubleG2L = 1
    if s.ExpandPointerSwap == 1:
        raise ALTERNATING_READS_POINTER_SWAP()
    if s.PrefetchGlobalRead < 2:
        raise ALTERNATING_READS_PREFETCH()
    if s.a.data_type.bytes != s.b.data_type.bytes:
        raise ALTERNATING_READS_MIXED_SIZES()
    for x in s.ab:
        if x.scales and not x.scales.DirectToLds:
            raise ALTERNATING_READS_SCALES(x)


def swapped_reads(s: State, p: Problem, gpu: Gpu) -> None:
    """The generated schedule loads B before A only if both travel alike and the order does not alternate."""
    if not s.SwapGlobalReadOrder or s.UseCustomMainLoopSchedule != 0:
        return
    if _destination(s, s.a) != _destination(s, s.b) or s.UnrollLoopSwapGlobalReadOrder:
        s.SwapGlobalReadOrder = 0


def _destination(s: State, x: Tensor) -> str:
    return "LDS" if x.DirectToLds else "inputs" if x.DirectToVgpr else "staging"
