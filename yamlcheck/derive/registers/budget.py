"""A lower bound on the vector registers of a thread, against the limit that the generator holds it to."""

from collections.abc import Mapping
from typing import Any, Final

from ...schema.gpus import Gpu
from ..deriver import Deriver
from ..model import Problem, State, Stop
from ..model.view import StateView
from .limits import limits_of
from .operands import OperandRegisters

_ALIGNMENT: Final = 8  # where both kinds share a file, accumulation registers start at a multiple of this
_OF_THE_KERNEL: Final = (
    *("ClusterLocalRead", "ConvertAfterDS", "EnableMatrixInstruction", "ForceUnrollSubIter", "InnerUnroll"),
    *("LoopIters", "MIArchVgpr", "MIInputPerThread", "NumThreads", "PrefetchGlobalRead", "PrefetchLocalRead"),
    *("ReuseAcrossPersistent", "StinkyTofuRegisterAllocation", "ThreadTile0", "ThreadTile1", "ULSGRODoubleG2L"),
    *("UseF32XEmulation", "UsePLRPack", "UseSgprForGRO", "UseSubtileImpl", "_UseSgprForGRO"),
)
_OF_AN_OPERAND: Final = (
    *("DirectToLds", "DirectToVgpr", "GlobalReadVectorWidth", "HalfPLR", "MIInputPerThread", "MIWaveTile"),
    *("NumLoadsCoalesced", "NumLoadsPerpendicular", "ThreadTile", "UnrollMajorLDS", "VectorWidth", "enableLDSTr"),
    "enableTDM",
)


class Budget:
    """A kernel can be generated only if `needed` is at most `limit`."""

    __slots__ = ("accumulators", "apart", "is_confirmed", "limit", "needed", "operands", "sharing_threads")

    def __init__(self, s: State, p: Problem, gpu: Gpu, scalar_offsets: bool) -> None:
        limits = limits_of(gpu)
        sums = _accumulators(s, p, gpu)
        has_own_registers = s.EnableMatrixInstruction and (s.UseSubtileImpl or not s.MIArchVgpr)
        apart = min(sums, limits.accumulation) if has_own_registers else 0
        operands = OperandRegisters(s, p, gpu, scalar_offsets) if _has_the_usual_layout(s) else None
        others = 1  # the thread's number
        if operands is not None:
            others += operands.buffers + operands.packing + operands.staged + operands.addresses
        share = limits.of_a_cu // s.NumThreads
        is_shared = share < limits.ordinary + (apart if limits.is_unified else 0)
        alignment = 0
        if is_shared and apart and limits.is_unified:
            alignment, apart = -(sums - apart + others) % _ALIGNMENT, 0
        elif apart > share:
            apart = 0
        self.operands = operands  # None for a kernel whose operands are not counted
        self.is_confirmed = operands is None or _is_of_a_confirmed_family(s, p, gpu)
        self.apart = apart  # sums in accumulation registers that do not count towards the limit
        self.accumulators = sums - apart
        self.needed = sums - apart + others + alignment
        self.limit = share if is_shared else limits.ordinary
        self.sharing_threads = s.NumThreads if is_shared else 0  # if their number is what sets the limit

    @property
    def overflows(self) -> bool:
        return self.needed > self.limit

    @property
    def surely_overflows(self) -> bool:
        return self.overflows and (self.is_confirmed or self.accumulators >= self.limit)

    @property
    def uses(self) -> dict[str, int]:
        """What adds up to `needed`."""
        uses = {"accumulators": self.accumulators}
        if (operands := self.operands) is not None:
            uses["operand buffers"] = operands.buffers
            uses["packing"] = operands.packing
            uses["staged loads"] = operands.staged
            uses["addresses"] = operands.addresses
        uses["other"] = self.needed - sum(uses.values())
        return uses


def register_budget(state: Mapping[str, Any], deriver: Deriver) -> Budget | None:
    """For the state of an accepted solution that is not hand-written. None if a value in it is no number."""
    p, gpu = deriver.problem, deriver.gpu
    if p is None or gpu is None:
        return None
    s = state.typed if isinstance(state, StateView) else _typed(state, p)
    try:
        # An older build decides this anew, where the modelled one keeps what the solution stores.
        scalar_offsets = s._UseSgprForGRO or (s.UseSgprForGRO and deriver.revision.build.is_older)
        return Budget(s, p, gpu, bool(scalar_offsets))
    except (Stop, ZeroDivisionError):
        return None


def _typed(state: Mapping[str, Any], p: Problem) -> State:
    """From what a checkout's own code has derived. One from before a feature does not have its key."""
    s = State(p, frozenset(), {}, {})
    for key in (*_OF_THE_KERNEL, *(key + x.name for key in _OF_AN_OPERAND for x in s.ab)):
        value = state.get(key) or 0
        if value in (0, 1):
            value = bool(value)  # which suits the fields for numbers and for flags alike
        s.assign(key, int(value) if isinstance(value, float) else value)
    s.assign("LocalReadVectorWidthA", state.get("LocalReadVectorWidthA", state.get("LocalReadVectorWidth")))
    return s


def _accumulators(s: State, p: Problem, gpu: Gpu) -> int:
    each = p.compute_type.registers
    if s.EnableMatrixInstruction and gpu.caps["HasWMMA_V1"]:
        each = max(each, 1)  # it leaves half of each register unused
    return int(s.ThreadTile0 * s.ThreadTile1 * each)


def _has_the_usual_layout(s: State) -> bool:
    return not (s.UseSubtileImpl or s.ReuseAcrossPersistent or s.StinkyTofuRegisterAllocation)


def _is_of_a_confirmed_family(s: State, p: Problem, gpu: Gpu) -> bool:
    """Whether recorded counts, or shipped kernels close to the limit, bear out what is counted for the operands."""
    if gpu.isa[0] not in (9, 11) and gpu.isa[:2] != (12, 0):
        return False
    is_special = p.has_mx or p.data_type.is_complex or (p.xf32 and s.UseF32XEmulation)
    return bool(s.EnableMatrixInstruction) and not (is_special or s.a.enableLDSTr or s.b.enableLDSTr)
