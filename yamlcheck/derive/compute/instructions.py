"""Which matrix instructions exist for which types, and what a kernel without one can do."""

from typing import Final

from ...schema.gpus import Gpu
from ..model import Number, Problem, Reject, State
from ..model.values import Numbers
from .hardware import GFX90A

_SMALL_FLOATS: Final = ("F8", "B8", "F6", "B6", "F4")
_MATRIX_INPUTS: Final = {
    *((kind, kind) for kind in ("S", "X", "D", "B", "H", "C", "Z", "I8")),
    *((a, b) for a in _SMALL_FLOATS for b in _SMALL_FLOATS),
    *((a, b) for a in ("F8N", "B8N") for b in ("F8N", "B8N")),
}
_RETIRED_INT8_SHAPES: Final = ([32, 32, 8], [16, 16, 16])
_LARGEST_THREAD_TILE: Final = 16

MATRIX_UNSUPPORTED: Final = Reject(
    "matrix-unsupported",
    rule="A matrix kernel needs a GPU with MFMA or WMMA.",
    message="{gpu} has no matrix instructions",
    help="use a MAC kernel on this GPU",
    keys=["EnableMatrixInstruction"],
)
MATRIX_INPUT_TYPES: Final = Reject(
    "matrix-input-types",
    rule="MacDataTypeA and MacDataTypeB must be a pair of types that some matrix instruction multiplies.",
    message="no matrix instruction multiplies {MacDataTypeA} by {MacDataTypeB}",
    help="use a MAC kernel, or other input types",
    keys=["EnableMatrixInstruction", "MacDataTypeA", "MacDataTypeB"],
)


def matrix_unit(s: State, p: Problem, gpu: Gpu) -> None:
    """The GPU has matrix instructions, and they take this pair of input types."""
    if not s.EnableMatrixInstruction:
        return
    if not (gpu.caps["HasMFMA"] or gpu.caps["HasWMMA"]):
        raise MATRIX_UNSUPPORTED()
    if (s.a.mac_type.letters, s.b.mac_type.letters) not in _MATRIX_INPUTS:
        raise MATRIX_INPUT_TYPES()


def matrix_layout(s: State, p: Problem, gpu: Gpu) -> None:
    """Lanes find their wave and block with a bit mask, so both counts are powers of two each way."""
    if not s.EnableMatrixInstruction:
        return
    _check_length("MIBlock", s.MIBlock, 6)
    _check_length("MIWaveGroup", s.MIWaveGroup, 2)
    _check_length("MIWaveTile", s.MIWaveTile, 2)
    _check_counts("MIWaveGroup", s.MIWaveGroup[0], s.MIWaveGroup[1])
    _check_counts("MIBlock", s.MatrixInstBM, s.MatrixInstBN)


MATRIX_LIST_LENGTH: Final = Reject(
    "matrix-list-length",
    rule="MIBlock has six numbers, and MIWaveGroup and MIWaveTile two each.",
    message="{key} has {found} numbers, not {length}",
    help="give {key} {length} numbers",
    keys=["EnableMatrixInstruction"],
)


def _check_length(key: str, shape: Numbers, length: int) -> None:
    if len(shape) != length:
        raise MATRIX_LIST_LENGTH(key=key, found=len(shape), length=length)


MATRIX_COUNT_NOT_POWER_OF_TWO: Final = Reject(
    "matrix-count-not-power-of-two",
    rule="Both entries of MIWaveGroup, and the last two of MIBlock, must be powers of two.",
    message="{key} lays out {count} waves or blocks in a row, which is not a power of two",
    help="use 1, 2, 4 or 8 in place of {count}",
    keys=["EnableMatrixInstruction"],
)


def _check_counts(key: str, rows: Number, columns: Number) -> None:
    for count in (rows, columns):
        if count > 1 and count & (count - 1):
            raise MATRIX_COUNT_NOT_POWER_OF_TWO(key=key, count=count)


MATRIX_NARROW_ACCUMULATOR: Final = Reject(
    "matrix-narrow-accumulator",
    rule="An MFMA kernel whose inputs are narrower than 32 bits needs HighPrecisionAccumulate.",
    message="MFMA sums {DataType} in 32 bits, but HighPrecisionAccumulate is off",
    help="set HighPrecisionAccumulate to true",
    keys=["HighPrecisionAccumulate", "DataType", "EnableMatrixInstruction", "DataTypeA", "DataTypeB"],
)
WMMA_WIDE_TYPE: Final = Reject(
    "wmma-wide-type",
    rule="WMMA takes no element wider than 64 bits.",
    message="{gpu} has no WMMA for {DataType}",
    help="use a MAC kernel",
    keys=["EnableMatrixInstruction", "DataType"],
)
MATRIX_DOUBLE_UNSUPPORTED: Final = Reject(
    "matrix-double-unsupported",
    rule="An fp64 matrix kernel needs a GPU with that instruction.",
    message="{gpu} has no fp64 matrix instruction",
    help="use a MAC kernel",
    keys=["EnableMatrixInstruction", "DataType"],
)


def matrix_precision(s: State, p: Problem, gpu: Gpu) -> None:
    """MFMA sums narrow inputs in 32 bits, and 64-bit inputs need an instruction of their own."""
    if not s.EnableMatrixInstruction:
        return
    caps, kind = gpu.caps, p.data_type
    narrow = caps["HasMFMA"] and kind.registers < 1 and not p.high_precision_accumulate
    if narrow and all(x.data_type.registers <= x.mac_type.registers for x in s.ab):
        raise MATRIX_NARROW_ACCUMULATOR()
    if caps["HasWMMA"] and kind.registers > 2:
        raise WMMA_WIDE_TYPE()
    if kind.is_double and not (caps["HasMFMA_f64"] or caps["HasWMMA_V3_f64"]):
        raise MATRIX_DOUBLE_UNSUPPORTED()


MATRIX_INTERLEAVE_ALPHA: Final = Reject(
    "matrix-interleave-alpha",
    rule="A matrix kernel cannot use InterleaveAlpha 1, nor in older revisions any value but 0.",
    message="InterleaveAlpha is {InterleaveAlpha} in a matrix kernel",
    help="set InterleaveAlpha to 0",
    keys=["InterleaveAlpha", "EnableMatrixInstruction"],
)


def interleaved_alpha(s: State, p: Problem, gpu: Gpu) -> None:
    """A matrix kernel does not interleave alpha with its stores in mode 1, nor did it in any other."""
    if s.InterleaveAlpha and s.EnableMatrixInstruction and (s.InterleaveAlpha == 1 or not s.has("interleave-alpha-2")):
        raise MATRIX_INTERLEAVE_ALPHA()


MATRIX_INT8_SHAPE_RETIRED: Final = Reject(
    "matrix-int8-shape-retired",
    rule="gfx94x dropped the 32x32x8 and 16x16x16 int8 instructions.",
    message="{gpu} has no int8 instruction {MatrixInstruction}",
    help="use 32x32x16 or 16x16x32",
    keys=["MatrixInstruction", "DataType"],
)
MATRIX_WIDE_FP4: Final = Reject(
    "matrix-wide-fp4",
    rule="gfx1250-strict lacks the 32x16 FP4 instruction.",
    message="{gpu} has no FP4 instruction {MatrixInstruction}",
    help="use 16x16x128, or move the solution to gfx1250",
    keys=["MatrixInstruction"],
)
MATRIX_DOUBLE_4X4: Final = Reject(
    "matrix-double-4x4",
    rule="The 4x4x4 fp64 MatrixInstruction can be used with ScheduleIterAlg 3 only on gfx90a.",
    message="the instruction {MatrixInstruction} cannot be used with ScheduleIterAlg 3 on {gpu}",
    help="use 16x16x4, or another ScheduleIterAlg",
    keys=["MatrixInstruction", "ScheduleIterAlg", "ComputeDataType"],
)


def withdrawn_instructions(s: State, p: Problem, gpu: Gpu) -> None:
    """gfx94x lost the shallow int8 instructions, and gfx1250-strict lacks the wide FP4 one.

    Only gfx90a can interleave the 4x4x4 fp64 instruction.
    """
    if not s.EnableMatrixInstruction:
        return
    if p.data_type.is_int8 and gpu.isa[:2] == (9, 4) and s.MatrixInstruction[:3] in _RETIRED_INT8_SHAPES:
        raise MATRIX_INT8_SHAPE_RETIRED()
    if not gpu.caps["HasWMMA_f4_32x16"] and s.a.mac_type.is_float4 and s.MatrixInstruction[:2] == [32, 16]:
        raise MATRIX_WIDE_FP4()
    smallest_double = p.compute_type.is_double and s.MatrixInstruction == [4, 4, 4, 4]
    if smallest_double and gpu.isa != GFX90A and s._ScheduleIterAlg == 3:
        raise MATRIX_DOUBLE_4X4()


MAC_NARROW_ACCUMULATOR: Final = Reject(
    "mac-narrow-accumulator",
    rule="A MAC kernel needs HighPrecisionAccumulate if ComputeDataType is wider than DataType.",
    message="{DataType} is summed as {ComputeDataType}, but HighPrecisionAccumulate is off",
    help="set HighPrecisionAccumulate to true",
    keys=["HighPrecisionAccumulate", "EnableMatrixInstruction", "ComputeDataType", "DataType"],
)
MAC_SPARSE: Final = Reject(
    "mac-sparse",
    rule="Only matrix instructions multiply sparse operands.",
    message="the problem is sparse, but the kernel uses no matrix instruction",
    help="use a sparse matrix instruction",
    keys=["EnableMatrixInstruction", "Sparse"],
)
MAC_THREAD_TILE: Final = Reject(
    "mac-thread-tile",
    rule="In a MAC kernel, neither entry of ThreadTile may exceed 16.",
    message="the thread tile is {ThreadTile0}x{ThreadTile1}",
    help="keep both sides of ThreadTile to {limit} or less",
    keys=["ThreadTile", "EnableMatrixInstruction"],
)
MAC_SCHEDULER: Final = Reject(
    "mac-scheduler",
    rule="ScheduleIterAlg 2 and 3 can be used only in a matrix kernel.",
    message="ScheduleIterAlg is {ScheduleIterAlg} in a kernel without a matrix instruction",
    help="set ScheduleIterAlg to 0 or 1",
    keys=["ScheduleIterAlg", "EnableMatrixInstruction"],
)


def mac_kernel(s: State, p: Problem, gpu: Gpu) -> None:
    """A kernel of plain multiply-adds is dense, has a small thread tile and uses a simple scheduler."""
    if s.EnableMatrixInstruction:
        return
    if not p.high_precision_accumulate and p.compute_type.registers > p.data_type.registers:
        raise MAC_NARROW_ACCUMULATOR()
    if p.sparse:
        raise MAC_SPARSE()
    if s.ThreadTile0 > _LARGEST_THREAD_TILE or s.ThreadTile1 > _LARGEST_THREAD_TILE:
        raise MAC_THREAD_TILE(limit=_LARGEST_THREAD_TILE)
    if s._ScheduleIterAlg in (2, 3):
        raise MAC_SCHEDULER()


COMPLEX_WMMA_SCHEDULER: Final = Reject(
    "complex-wmma-scheduler",
    rule="A WMMA kernel with a complex DataType cannot use ScheduleIterAlg 3 if MatrixInstK is above 1.",
    message="ScheduleIterAlg is {ScheduleIterAlg} in a complex WMMA kernel",
    help="set ScheduleIterAlg to 0 or 1",
    keys=["ScheduleIterAlg", "DataType"],
    since="complex-wmma-schedule",
)


def complex_schedule(s: State, p: Problem, gpu: Gpu) -> None:
    """Scheduler 3 would part those moves from the instruction that they feed."""
    wmma = p.data_type.is_complex and s.EnableMatrixInstruction and gpu.caps["HasWMMA_V3"]
    if wmma and s.MatrixInstK > 1 and s._ScheduleIterAlg == 3:
        raise COMPLEX_WMMA_SCHEDULER()


def dual_fmac(s: State, p: Problem, gpu: Gpu) -> None:
    """Dual-issue FMAs pair up the 2x2 blocks of a plain fp32 thread tile; elsewhere the request is dropped."""
    if s.UseDualFMAC and (
        s.KernelLanguage != "Assembly"
        or s.EnableMatrixInstruction
        or not p.data_type.is_single
        or p.xf32
        or s.ThreadTile0 % 2
        or s.ThreadTile1 % 2
        or not gpu.caps["v_dual_fmac_f32"]
    ):
        s.UseDualFMAC = False
