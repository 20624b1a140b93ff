"""TF32 arithmetic on fp32 data, which some GPUs emulate with bf16 instructions."""

from ...schema.gpus import Gpu
from ..problem import Problem
from ..state import Rejected, State

_UNEMULATED_SHAPES = ((16, 16, 8), (16, 16, 16), (32, 32, 4))


def xf32_mode(s: State, p: Problem, gpu: Gpu) -> None:
    """F32XdlMathOp turns TF32 on for fp32 inputs, and the GPU decides whether and how it is emulated."""
    s["EnableF32XdlMathOp"] = p.xf32
    s["UseF32XEmulation"] = s["UseDirect32XEmulation"] = emulated = p.xf32 and gpu.caps["HasF32XEmulation"]
    s["UseMFMAF32XEmulation"] = emulated and gpu.caps["HasMFMA"]
    s["UseDot2F32XEmulation"] = s["MfmaInitCVgprs"] = False
    if emulated:
        s["UseDirect32XEmulationInterleaveTreg"] = False


def emulation_support(s: State, p: Problem, gpu: Gpu) -> None:
    """The emulation is written for the deep bf16 instructions, and for every scheduler but 2."""
    if not (s["UseF32XEmulation"] and s["EnableMatrixInstruction"]):
        return
    if s["_ScheduleIterAlg"] not in (0, 1, 3):
        raise Rejected("xf32-scheduler")
    if tuple(s["MatrixInstruction"])[:3] in _UNEMULATED_SHAPES:
        raise Rejected("xf32-instruction-shape")


def emulation_vector_widths(s: State, p: Problem, gpu: Gpu) -> None:
    """An operand that is contiguous in M or N narrows its vectors until each sub-iteration holds whole ones."""
    if not (s["UseF32XEmulation"] and s["ForceUnrollSubIter"]):
        return
    parts = s["numSubTiles"]
    for x in p.ab:
        narrowed = False
        while x.tlu and s["MIWaveTile"][x.side] % (s[x.VectorWidth] * parts):
            s[x.VectorWidth] //= parts
            narrowed = True
        if narrowed and x is p.a and s["SourceSwap"]:
            s["StoreVectorWidth"] = min(s["StoreVectorWidth"], s["VectorWidthA"])


def direct_emulation(s: State, p: Problem, gpu: Gpu) -> None:
    """The 16x16x512 tile does not read LDS straight into the conversion's registers."""
    if s["UseDirect32XEmulation"] and (s["MacroTile0"], s["MacroTile1"], s["DepthU"]) == (16, 16, 512):
        s["UseDirect32XEmulation"] = False


def emulation_schedule(s: State, p: Problem, gpu: Gpu) -> None:
    """Under the generated schedule, only MFMA emulation keeps sub-iterations, and it packs ahead only within them."""
    if s["UseCustomMainLoopSchedule"] != 0:
        return
    if s["UseMFMAF32XEmulation"]:
        s["MfmaInitCVgprs"] = True
    elif s["UseF32XEmulation"]:
        s["ForceUnrollSubIter"], s["numSubTiles"] = False, 1
    if s["~UsePLRPack"]:
        packs_ahead = (
            s["UseF32XEmulation"]
            and s["ForceUnrollSubIter"]
            and s["_ScheduleIterAlg"] == 3
            and s["DirectToLds"] == 1
            and s["PrefetchGlobalRead"] != 0
            and s["PrefetchLocalRead"] != 0
        )
        s["UsePLRPack"] = 1 if packs_ahead else 0
