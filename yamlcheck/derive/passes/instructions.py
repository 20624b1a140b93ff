"""Which matrix instructions exist for which types, and what a kernel without one can do."""

from ...schema.gpus import Gpu
from ..problem import Problem
from ..state import Rejected, State
from .hardware import GFX90A

_SMALL_FLOATS = ("F8", "B8", "F6", "B6", "F4")
_MATRIX_INPUTS = {
    *((kind, kind) for kind in ("S", "X", "D", "B", "H", "C", "Z", "I8")),
    *((a, b) for a in _SMALL_FLOATS for b in _SMALL_FLOATS),
    *((a, b) for a in ("F8N", "B8N") for b in ("F8N", "B8N")),
}
_LIST_LENGTHS = (("MIBlock", 6), ("MIWaveGroup", 2), ("MIWaveTile", 2))
_RETIRED_INT8_SHAPES = ((32, 32, 8), (16, 16, 16))
_LARGEST_THREAD_TILE = 16


def matrix_unit(s: State, p: Problem, gpu: Gpu) -> None:
    """The GPU has matrix instructions, and they take this pair of input types."""
    if not s["EnableMatrixInstruction"]:
        return
    if not (gpu.caps["HasMFMA"] or gpu.caps["HasWMMA"]):
        raise Rejected("matrix-unsupported")
    if (p.a.mac_type.letters, p.b.mac_type.letters) not in _MATRIX_INPUTS:
        raise Rejected("matrix-input-types")


def matrix_layout(s: State, p: Problem, gpu: Gpu) -> None:
    """Lanes find their wave and block with a bit mask, so both counts are powers of two each way."""
    if not s["EnableMatrixInstruction"]:
        return
    for key, length in _LIST_LENGTHS:
        if len(s[key]) != length:
            raise Rejected("matrix-list-length", key=key, found=len(s[key]), length=length)
    for at, count in enumerate((*s["MIWaveGroup"], s["MatrixInstBM"], s["MatrixInstBN"])):
        if count > 1 and count & (count - 1):
            raise Rejected("matrix-count-not-power-of-two", key="MIWaveGroup" if at < 2 else "MIBlock", count=count)


def matrix_precision(s: State, p: Problem, gpu: Gpu) -> None:
    """MFMA sums narrow inputs in 32 bits, and 64-bit inputs need an instruction of their own."""
    if not s["EnableMatrixInstruction"]:
        return
    caps, kind = gpu.caps, p.data_type
    narrow = caps["HasMFMA"] and kind.registers < 1 and not p.high_precision_accumulate
    if narrow and all(x.data_type.registers <= x.mac_type.registers for x in p.ab):
        raise Rejected("matrix-narrow-accumulator")
    if caps["HasWMMA"] and kind.registers > 2:
        raise Rejected("wmma-wide-type")
    if kind.is_double and not (caps["HasMFMA_f64"] or caps["HasWMMA_V3_f64"]):
        raise Rejected("matrix-double-unsupported")


def interleaved_alpha(s: State, p: Problem, gpu: Gpu) -> None:
    """Alpha is not interleaved with the stores of a matrix kernel."""
    if s["InterleaveAlpha"] and s["EnableMatrixInstruction"]:
        raise Rejected("matrix-interleave-alpha")


def withdrawn_instructions(s: State, p: Problem, gpu: Gpu) -> None:
    """gfx94x lost the shallow int8 instructions, and only gfx90a can interleave the 4x4x4 fp64 one."""
    if not s["EnableMatrixInstruction"]:
        return
    if p.data_type.is_int8 and gpu.isa[:2] == (9, 4) and tuple(s["MatrixInstruction"])[:3] in _RETIRED_INT8_SHAPES:
        raise Rejected("matrix-int8-shape-retired")
    smallest_double = p.compute_type.is_double and s["MatrixInstruction"] == [4, 4, 4, 4]
    if smallest_double and gpu.isa != GFX90A and s["_ScheduleIterAlg"] == 3:
        raise Rejected("matrix-double-4x4")


def mac_kernel(s: State, p: Problem, gpu: Gpu) -> None:
    """A kernel of plain multiply-adds is dense, has a small thread tile and uses a simple scheduler."""
    if s["EnableMatrixInstruction"]:
        return
    if not p.high_precision_accumulate and p.compute_type.registers > p.data_type.registers:
        raise Rejected("mac-narrow-accumulator")
    if p.sparse:
        raise Rejected("mac-sparse")
    if s["ThreadTile0"] > _LARGEST_THREAD_TILE or s["ThreadTile1"] > _LARGEST_THREAD_TILE:
        raise Rejected("mac-thread-tile", limit=_LARGEST_THREAD_TILE)
    if s["_ScheduleIterAlg"] in (2, 3):
        raise Rejected("mac-scheduler")
