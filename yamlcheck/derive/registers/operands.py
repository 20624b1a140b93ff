"""The registers that A and B pass through on their way from global memory to the multiplication.

Whatever is left out, such as alignment, MX scales and sparse metadata, only adds to what the generator takes.
"""

from math import ceil
from typing import Final

from ...schema.gpus import Gpu
from ..model import Problem, State, Tensor

_BYTES: Final = 4  # of a register


class OperandRegisters:
    """Sums over A and B."""

    __slots__ = ("addresses", "buffers", "packing", "staged")

    def __init__(self, s: State, p: Problem, gpu: Gpu, scalar_offsets: bool) -> None:
        self.buffers = 0
        self.packing = 0
        self.staged = 0
        self.addresses = 0
        for x in s.ab:
            self._add(s, p, gpu, x, scalar_offsets)

    def _add(self, s: State, p: Problem, gpu: Gpu, x: Tensor, scalar_offsets: bool) -> None:
        loads = 0 if x.enableTDM else x.NumLoadsCoalesced * x.NumLoadsPerpendicular
        staged = 0 if x.DirectToLds else _staged(s, gpu, x, loads)
        packing = 0
        if not s.EnableMatrixInstruction:
            buffers = int(x.ThreadTile * x.mac_type.bytes // _BYTES) * (s.PrefetchLocalRead + 1) * s.InnerUnroll
        elif x.DirectToVgpr:
            buffers, packing, staged = _held_directly(s, x, staged)
        else:
            buffers, packing = _read_from_lds(s, p, x)
        if not s.PrefetchGlobalRead:
            staged = max(staged - buffers - packing, 0)  # nothing is multiplied while a load is under way
        elif s.ULSGRODoubleG2L == 1:
            staged *= 2
        self.buffers += buffers
        self.packing += packing
        self.staged += staged
        self.addresses += 1 if scalar_offsets and loads else loads
        if not x.DirectToVgpr:
            self.addresses += 1 if x.DirectToLds or x.enableTDM else 2  # where LDS is read, and where it is written


def _staged(s: State, gpu: Gpu, x: Tensor, loads: int) -> int:
    """What one round of global loads fills."""
    element = x.data_type.bytes if s.ConvertAfterDS else max(x.data_type.bytes, x.mac_type.bytes)
    width = x.GlobalReadVectorWidth * element
    if width <= 2 and element >= 1 and not gpu.caps["HasWMMA_V1"]:
        return loads  # two narrow loads do not share a register
    return ceil(loads * width / _BYTES)


def _held_directly(s: State, x: Tensor, staged: int) -> tuple[int, int, int]:
    """Buffers, packing and staged loads under DirectToVgpr, which keeps two rounds of loads."""
    if _is_read_in_rows(x) and s.MIInputPerThread > 1:
        return _one_step(s, x), 2 * _rows(s, x), 0  # the loads land where they are repacked
    if s.ConvertAfterDS and x.mac_type.bytes > x.data_type.bytes:
        return 2 * s.LoopIters * _one_step(s, x), 0, 0  # they are converted in place
    return 0, 0, 2 * staged


def _read_from_lds(s: State, p: Problem, x: Tensor) -> tuple[int, int]:
    """Buffers and packing."""
    step = _one_step(s, x)
    buffers = 3 * step // 2 if x.HalfPLR else step * _buffer_count(s)
    if x.UnrollMajorLDS or x.mac_type.bytes >= _BYTES:
        return buffers, 0
    if _is_read_in_rows(x):
        rows = 0 if x.enableLDSTr else _rows(s, x)
        # Unless the packing is prefetched too, it makes each step's operand just in time.
        return (buffers, rows // 2) if s.UsePLRPack and _steps_ahead(s) else (step, rows)
    if x.enableLDSTr:
        return buffers, 0
    # Each element is read into a register of its own.
    in_lds = x.data_type.bytes if s.ConvertAfterDS else x.mac_type.bytes
    steps = 1 if s.ForceUnrollSubIter or p.sparse else s.LoopIters if s.ClusterLocalRead else _steps_ahead(s) + 1
    return buffers, step * steps * max(int(_BYTES / in_lds) - 1, 0)


def _is_read_in_rows(x: Tensor) -> bool:
    """Whether one read brings small elements for several instructions, which must then be sorted along K."""
    return not x.UnrollMajorLDS and x.VectorWidth > 1 and x.mac_type.bytes < _BYTES


def _one_step(s: State, x: Tensor) -> int:
    """What the instructions of one loop iteration take from the operand."""
    return int(x.MIWaveTile * x.MIInputPerThread * x.mac_type.bytes // _BYTES) * s.InnerUnroll


def _rows(s: State, x: Tensor) -> int:
    of_a_step = ceil(x.VectorWidth * x.mac_type.bytes / _BYTES) * x.MIWaveTile // x.VectorWidth
    return of_a_step * x.MIInputPerThread * s.InnerUnroll * _buffer_count(s)


def _buffer_count(s: State) -> int:
    if s.ForceUnrollSubIter:
        return 1
    return s.LoopIters if s.ClusterLocalRead else s.PrefetchLocalRead + 1


def _steps_ahead(s: State) -> int:
    """How far LDS is read ahead. A wide read covers several iterations."""
    if s.ForceUnrollSubIter:
        return 1
    reads = s.LoopIters // max(s.a.LocalReadVectorWidth // s.MIInputPerThread, 1)
    return s.PrefetchLocalRead % reads if reads else 0
