"""Scheduling choices that depend on how the operands reach LDS."""

from typing import Final

from ...schema.gpus import Gpu
from ..model import Problem, State

# Matrix instructions in one iteration of a wave; a 32-row instruction counts double.
_WORTH_CROSSING_BARRIER: Final = 16
_ENOUGH_TO_CROSS_BARRIER: Final = 8
# Up to so many 16-row instructions, gfx950 needs so many address increments beside each.
_INCREMENTS: Final = ((16, 3), (32, 2))


def lds_write_code(s: State, p: Problem, gpu: Gpu) -> None:
    """A kernel has no LDS writes if every tensor goes straight to LDS or to registers, or is moved by TDM."""
    if (
        (s.a.DirectToVgpr or s.a.DirectToLds)
        and (s.b.DirectToVgpr or s.b.DirectToLds)
        and (not p.sparse or s.metadata.DirectToLds or s.DirectToVgprSparseMetadata)
    ):
        s.NoLdsWriteCode = all(x.DirectToVgpr or x.DirectToLds for x in (s.a.scales, s.b.scales) if x)
    else:
        s.NoLdsWriteCode = s.a.enableTDM and s.b.enableTDM


def scale_shadow_limit(s: State, p: Problem, gpu: Gpu) -> None:
    """Only MX scales have a load limit of their own."""
    if not p.has_mx:
        s.Use64bShadowLimitMX = False


def _instructions_per_iteration(s: State) -> int:
    tile = s.MIWaveTile
    return tile[0] * tile[1] * (s.DepthU // (s.MatrixInstK * s.LocalSplitU))


def reads_over_barrier(s: State, p: Problem, gpu: Gpu) -> None:
    """Direct-to-LDS prefetches may be scheduled past the barrier when the loop is long enough to gain by it."""
    wanted = s.ScheduleGROverBarrier
    if not wanted and s.EnableMatrixInstruction:
        return
    s.ScheduleGROverBarrier = 0
    if s.NoLdsWriteCode and s.EnableMatrixInstruction and not (s.a.DirectToVgpr or s.b.DirectToVgpr):
        work = _instructions_per_iteration(s) * (2 if s.MatrixInstM == 32 else 1)
        prefetch = s.PrefetchGlobalRead
        if wanted == -1:
            wanted = int(prefetch >= 3 and work >= _WORTH_CROSSING_BARRIER)
        if prefetch >= 2 and work >= _ENOUGH_TO_CROSS_BARRIER:
            s.ScheduleGROverBarrier = wanted


def address_increments(s: State, p: Problem, gpu: Gpu) -> None:
    """A short gfx950 loop, or one with MX scales to advance, packs more address increments beside each instruction."""
    if s.MinGRIncPerMfma != -1:
        return
    s.MinGRIncPerMfma = 1
    if gpu.name == "gfx950" and s.EnableMatrixInstruction and s.MatrixInstM == 16 and s.MatrixInstB == 1:
        instructions = 0 if p.has_mx else _instructions_per_iteration(s)
        s.MinGRIncPerMfma = next((count for most, count in _INCREMENTS if instructions <= most), 1)
