"""Operands that the host has rearranged so that each lane finds its inputs side by side."""

from ...schema.gpus import Gpu
from ..operands import Operand
from ..problem import Problem
from ..state import Crashed, Rejected, State
from .global_reads import LOAD_BYTES


def _instructions_per_load(s: State, x: Operand) -> int:
    """How many matrix instructions one full load feeds."""
    if x.data_type.bytes < 1:
        raise Crashed("swizzle-sub-byte-type", x)
    count: int = LOAD_BYTES // s[x.MIInputPerThread] // int(x.data_type.bytes)
    return count


def swizzled_read_widths(s: State, p: Problem, gpu: Gpu) -> None:
    """The automatic width of a swizzled operand is a full load."""
    for x in p.ab:
        if x.swizzled and s["EnableMatrixInstruction"] and s[x.GlobalReadVectorWidth] == -1 and x.data_type.bytes >= 1:
            s[x.AutoGlobalRead] = True
            s[x.GlobalReadVectorWidth] = s[x.MIInputPerThread] * _instructions_per_load(s, x)


def swizzled_full_loads(s: State, p: Problem, gpu: Gpu) -> None:
    """The swizzle is laid out for a matrix instruction that is fed by full loads."""
    for x in p.ab:
        if x.swizzled:
            if not s["EnableMatrixInstruction"]:
                raise Rejected("swizzle-needs-matrix-instruction", x)
            needed = s[x.MIInputPerThread] * _instructions_per_load(s, x)
            if s[x.GlobalReadVectorWidth] != needed:
                if needed == 0:
                    raise Rejected("swizzle-inputs-exceed-load", x)
                raise Rejected("swizzle-read-width", x, needed=needed)


def swizzled_to_registers(s: State, p: Problem, gpu: Gpu) -> None:
    """A swizzled operand is loaded straight into registers."""
    for x in p.ab:
        if x.swizzled:
            if not s[x.DirectToVgpr]:
                raise Rejected("swizzle-needs-direct-to-vgpr", x)
            check_swizzled_transposes(p, x)


def check_swizzled_transposes(p: Problem, x: Operand) -> None:
    """K is contiguous in a swizzled operand, and in A too if B is the swizzled one."""
    if x.tlu:
        raise Rejected("swizzle-needs-contiguous-k", x)
    if x is p.b and p.a.tlu:
        raise Rejected("swizzle-b-needs-tn")


def swizzled_split_depth(s: State, p: Problem, gpu: Gpu) -> None:
    """Each LocalSplitU part of a swizzled operand is at least one full load deep."""
    if s["LocalSplitU"] > 1:
        for x in p.ab:
            if x.swizzled:
                needed = s["MatrixInstK"] * _instructions_per_load(s, x) * s["LocalSplitU"]
                if s[x.DepthU] < needed:
                    raise Rejected("swizzle-split-too-shallow", x, needed=needed)
