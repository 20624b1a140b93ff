"""A swizzled operand is cut into what one lane loads at once, which may be less than an instruction takes."""

from ...schema.gpus import Gpu
from ..operands import Operand
from ..passes import direct_to_vgpr, load_counts, swizzle
from ..problem import Problem
from ..state import Rejected, State
from .edits import after, instead_of

_LOAD_BYTES = 16


def _lane_elements(s: State, x: Operand) -> int:
    """The inputs of as many instructions as fill a load, or else the part of one that fits."""
    inputs, per_load = s[x.MIInputPerThread], int(_LOAD_BYTES // x.data_type.bytes)
    return int(min(inputs * max(1, per_load // inputs), per_load))


def _copies(s: State, x: Operand) -> int:
    """gfx11's WMMA wants every input in two lanes."""
    return int(max(1, s["WavefrontSize"] * s[x.MIInputPerThread] // (s[x.MatrixInstSize] * s["MatrixInstK"])))


def lane_read_widths(s: State, p: Problem, gpu: Gpu) -> None:
    """The automatic width of a swizzled operand is a lane's share."""
    for x in p.ab:
        if x.swizzled and s["EnableMatrixInstruction"] and s[x.GlobalReadVectorWidth] == -1:
            s[x.AutoGlobalRead] = True
            s[x.GlobalReadVectorWidth] = _lane_elements(s, x)


def lane_loads(s: State, p: Problem, gpu: Gpu) -> None:
    """The swizzle is laid out for a matrix instruction, and a load is exactly a lane's share."""
    for x in p.ab:
        if x.swizzled:
            if not s["EnableMatrixInstruction"]:
                raise Rejected("swizzle-needs-matrix-instruction", x)
            if s[x.GlobalReadVectorWidth] != (needed := _lane_elements(s, x)):
                raise Rejected("swizzle-read-width", x, needed=needed)


def repeated_loads(s: State, p: Problem, gpu: Gpu) -> None:
    """Lanes that hold the same inputs load them again."""
    for x in p.ab:
        if x.swizzled and s["TDMInst"] != 3:
            s[x.NumLoads] *= _copies(s, x)


def block_split_depth(s: State, p: Problem, gpu: Gpu) -> None:
    """Each LocalSplitU part is at least as deep as what one wave loads at once."""
    if s["LocalSplitU"] > 1:
        for x in p.ab:
            if x.swizzled:
                lanes_along_k = max(1, s["WavefrontSize"] // _copies(s, x) // s[x.MatrixInstSize])
                if s[x.DepthU] < (needed := lanes_along_k * _lane_elements(s, x) * s["LocalSplitU"]):
                    raise Rejected("swizzle-split-too-shallow", x, needed=needed)


def _loads_make_local_read(s: State, p: Problem, gpu: Gpu, x: Operand) -> None:
    if not x.swizzled or s[x.LocalReadVectorWidth] % s[x.GlobalReadVectorWidth]:
        direct_to_vgpr.load_replaces_local_read(s, p, gpu, x)


_RULES = tuple(
    _loads_make_local_read if rule is direct_to_vgpr.load_replaces_local_read else rule
    for rule in direct_to_vgpr.OPERAND_RULES
)


def swizzled_direct_to_vgpr(s: State, p: Problem, gpu: Gpu) -> None:
    """Several loads of a swizzled operand may stand in for one LDS read."""
    for x in p.ab:
        if s[x.DirectToVgpr]:
            for rule in _RULES:
                rule(s, p, gpu, x)


EDITS = (
    instead_of(swizzle.swizzled_read_widths, lane_read_widths),
    instead_of(swizzle.swizzled_full_loads, lane_loads),
    after(load_counts.load_counts, repeated_loads),
    instead_of(swizzle.swizzled_split_depth, block_split_depth),
    instead_of(direct_to_vgpr.direct_to_vgpr, swizzled_direct_to_vgpr),
)
