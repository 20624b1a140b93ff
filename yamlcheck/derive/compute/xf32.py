"""TF32 arithmetic on fp32 data, which some GPUs emulate with bf16 instructions."""

from typing import Final

from ...schema.gpus import Gpu
from ..model import Problem, Reject, State, derives

_UNEMULATED_SHAPES: Final = ([16, 16, 8], [16, 16, 16], [32, 32, 4])


derives("UseF32XEmulation", "F32XdlMathOp")


def xf32_mode(s: State, p: Problem, gpu: Gpu) -> None:
    """F32XdlMathOp turns TF32 on for fp32 inputs, and the GPU decides whether and how it is emulated."""
    s.EnableF32XdlMathOp = p.xf32
    s.UseF32XEmulation = s.UseDirect32XEmulation = emulated = p.xf32 and gpu.caps["HasF32XEmulation"]
    s.UseMFMAF32XEmulation = emulated and gpu.caps["HasMFMA"]
    s.UseDot2F32XEmulation = s.MfmaInitCVgprs = False
    if emulated:
        s.UseDirect32XEmulationInterleaveTreg = False


XF32_SCHEDULER: Final = Reject(
    "xf32-scheduler",
    rule="On a GPU that emulates TF32, a TF32 kernel cannot use ScheduleIterAlg 2.",
    message="{gpu} emulates TF32, which ScheduleIterAlg {ScheduleIterAlg} cannot schedule",
    help="set ScheduleIterAlg to 0, 1 or 3",
    keys=["ScheduleIterAlg", "UseF32XEmulation"],
)
XF32_INSTRUCTION_SHAPE: Final = Reject(
    "xf32-instruction-shape",
    rule="On a GPU that emulates TF32, MatrixInstruction cannot be 16x16x8, 16x16x16 or 32x32x4.",
    message="{gpu} emulates TF32, which does not work with MatrixInstruction {MatrixInstruction}",
    help="use the 16x16x32 or 32x32x16 instruction",
    keys=["MatrixInstruction", "UseF32XEmulation"],
)


def emulation_support(s: State, p: Problem, gpu: Gpu) -> None:
    """The emulation is written for the deep bf16 instructions, and for every scheduler but 2."""
    if not (s.UseF32XEmulation and s.EnableMatrixInstruction):
        return
    if s._ScheduleIterAlg not in (0, 1, 3):
        raise XF32_SCHEDULER()
    if s.MatrixInstruction[:3] in _UNEMULATED_SHAPES:
        raise XF32_INSTRUCTION_SHAPE()


def emulation_vector_widths(s: State, p: Problem, gpu: Gpu) -> None:
    """An operand that is contiguous in M or N narrows its vectors until each sub-iteration holds whole ones."""
    if not (s.UseF32XEmulation and s.ForceUnrollSubIter):
        return
    parts = s.numSubTiles
    for x in s.ab:
        narrowed = False
        while x.tlu and s.MIWaveTile[x.side] % (x.VectorWidth * parts):
            x.VectorWidth //= parts
            narrowed = True
        if narrowed and x is s.a and s.SourceSwap:
            s.StoreVectorWidth = min(s.StoreVectorWidth, s.a.VectorWidth)


def direct_emulation(s: State, p: Problem, gpu: Gpu) -> None:
    """The 16x16x512 tile does not read LDS straight into the conversion's registers."""
    if s.UseDirect32XEmulation and (s.MacroTile0, s.MacroTile1, s.DepthU) == (16, 16, 512):
        s.UseDirect32XEmulation = False


def emulation_schedule(s: State, p: Problem, gpu: Gpu) -> None:
    """Under the generated schedule, only MFMA emulation keeps sub-iterations, and it packs ahead only within them."""
    if s.UseCustomMainLoopSchedule != 0:
        return
    if s.UseMFMAF32XEmulation:
        s.MfmaInitCVgprs = True
    elif s.UseF32XEmulation:
        s.ForceUnrollSubIter, s.numSubTiles = False, 1
    if s.pack_request:
        packs_ahead = (
            s.UseF32XEmulation
            and s.ForceUnrollSubIter
            and s._ScheduleIterAlg == 3
            and s.DirectToLds == 1
            and s.PrefetchGlobalRead != 0
            and s.PrefetchLocalRead != 0
        )
        s.UsePLRPack = 1 if packs_ahead else 0
