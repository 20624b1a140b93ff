"""dot2 kernels: multiply-adds of two 16-bit elements at once, for kernels without a matrix instruction."""

from typing import Final

from ...schema.gpus import Gpu
from ..compute.hardware import GFX942, GFX950
from ..model import Problem, Reject, State, derives

_INNER_UNROLLS: Final = (1, 2, 4)
_WAVE_SPLITS: Final = (1, 2, 4, 8, 16, 32, 64)


derives("UseDotInstruction", "EnableMatrixInstruction", "DataType", "HighPrecisionAccumulate")


def dot2_choice(s: State, p: Problem, gpu: Gpu) -> None:
    """Without a matrix instruction, 16-bit inputs summed in fp32 use dot2 on gfx11, gfx950 and (half only) gfx942."""
    if s.EnableMatrixInstruction or not p.high_precision_accumulate:
        s.UseDotInstruction = False
    elif gpu.isa == GFX950 or (gpu.isa[0] == 11 and s.has("gfx11-dot2")):
        s.UseDotInstruction = p.data_type.is_half or p.data_type.is_bfloat16
    else:
        s.UseDotInstruction = p.data_type.is_half and gpu.isa == GFX942


WAVE_SPLIT_NEEDS_DOT2: Final = Reject(
    "wave-split-needs-dot2",
    rule="WaveSplitK can be used only in a dot2 kernel.",
    message="WaveSplitK is on, but this is not a dot2 kernel",
    help="set WaveSplitK to false; dot2 takes 16-bit inputs with HighPrecisionAccumulate and no matrix instruction",
    keys=["WaveSplitK", "UseDotInstruction"],
)


def dot2_split(s: State, p: Problem, gpu: Gpu) -> None:
    """Only a dot2 kernel splits K within a wave."""
    if s.UseDotInstruction:
        s.NumDotElements = 2
    elif s.WaveSplitK:
        raise WAVE_SPLIT_NEEDS_DOT2()


DOT2_INNER_UNROLL: Final = Reject(
    "dot2-inner-unroll",
    rule="In a dot2 kernel, InnerUnroll must be 1, 2 or 4.",
    message="InnerUnroll is {InnerUnroll} in a dot2 kernel",
    help="set InnerUnroll to 1, 2 or 4",
    keys=["InnerUnroll"],
)
DOT2_WAVE_SPLIT: Final = Reject(
    "dot2-wave-split",
    rule="With WaveSplitK, the third entry of WorkGroup must be a power of two up to 64.",
    message="K is split over {NumWaveSplitK} lanes",
    help="make the third entry of WorkGroup a power of two up to 64",
    keys=["WorkGroup", "WaveSplitK"],
)
DOT2_DEPTH_MULTIPLE: Final = Reject(
    "dot2-depth-multiple",
    rule="In a dot2 kernel, DepthU must be a multiple of LocalReadVectorWidth times the lanes that share K under "
    "WaveSplitK.",
    message="DepthU {DepthU} is not a multiple of {LocalReadVectorWidth} elements x {NumWaveSplitK} lanes = {step}",
    help="make DepthU a multiple of {step}",
    keys=["DepthU", "InnerUnroll", "WorkGroup", "WaveSplitK"],
)
DOT2_VECTOR_WIDTH: Final = Reject(
    "dot2-vector-width",
    rule="In a dot2 kernel, VectorWidthA and VectorWidthB must be 1.",
    message="VectorWidth@ is {VectorWidth@} in a dot2 kernel",
    help="set VectorWidth@ to 1",
    keys=["VectorWidth@"],
)
DOT2_UNROLLED_THREAD_TILE: Final = Reject(
    "dot2-unrolled-thread-tile",
    rule="In a dot2 kernel, an InnerUnroll above 1 needs ThreadTile [1, 1].",
    message="InnerUnroll is {InnerUnroll} with a thread tile of {ThreadTile0} x {ThreadTile1}",
    help="set InnerUnroll to 1, or ThreadTile to [1, 1]",
    keys=["InnerUnroll", "ThreadTile"],
)
DOT2_SCHEDULE_LOCAL_WRITE: Final = Reject(
    "dot2-schedule-local-write",
    rule="A dot2 kernel needs ScheduleLocalWrite 1.",
    message="ScheduleLocalWrite is {ScheduleLocalWrite} in a dot2 kernel",
    help="set ScheduleLocalWrite to 1",
    keys=["ScheduleLocalWrite"],
)
DOT2_LOCAL_SPLIT: Final = Reject(
    "dot2-local-split",
    rule="In a dot2 kernel, the third entry of WorkGroup must be 1 unless WaveSplitK is on.",
    message="the third entry of WorkGroup is {LocalSplitU}, which without WaveSplitK means LocalSplitU",
    help="set WaveSplitK to true, or that entry to 1",
    keys=["WaveSplitK", "WorkGroup"],
)


def dot2_limits(s: State, p: Problem, gpu: Gpu) -> None:
    """A dot2 kernel works on single results, and splits K only among the lanes of a wave."""
    if not s.UseDotInstruction:
        return
    if s.InnerUnroll not in _INNER_UNROLLS:
        raise DOT2_INNER_UNROLL()
    if s.NumWaveSplitK not in _WAVE_SPLITS:
        raise DOT2_WAVE_SPLIT()
    step = s.LocalReadVectorWidth * s.NumWaveSplitK
    if s.a.DepthU % step:
        raise DOT2_DEPTH_MULTIPLE(step=step)
    for x in s.ab:
        if x.VectorWidth != 1:
            raise DOT2_VECTOR_WIDTH(x)
    if s.InnerUnroll > 1 and (s.ThreadTile0 != 1 or s.ThreadTile1 != 1):
        raise DOT2_UNROLLED_THREAD_TILE()
    if s.ScheduleLocalWrite != 1:
        raise DOT2_SCHEDULE_LOCAL_WRITE()
    if s.LocalSplitU != 1:
        raise DOT2_LOCAL_SPLIT()
