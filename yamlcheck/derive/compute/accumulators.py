"""Which registers hold the sums, and how they are cleared."""

from typing import Final

from ...schema.gpus import Gpu
from ..model import Problem, Reject, State

SPARSE_ARCH_VGPRS: Final = Reject(
    "sparse-arch-vgprs",
    rule="A sparse MFMA kernel cannot use MIArchVgpr.",
    message="MIArchVgpr is on in a sparse kernel for {gpu}",
    help="clear MIArchVgpr",
    keys=["MIArchVgpr", "Sparse"],
)


def sparse_accumulation(s: State, p: Problem, gpu: Gpu) -> None:
    """A sparse MFMA sums into accumulation registers, over a K that is whole bytes of metadata."""
    if p.sparse:
        if s.MIArchVgpr and not gpu.caps["HasSWMMAC"]:
            raise SPARSE_ARCH_VGPRS()
        s.AssertSummationElementMultiple = 8


FIRST_ITERATION_CLEAR_IMPOSSIBLE: Final = Reject(
    "first-iteration-clear-impossible",
    rule="InitCIterWmma 1 needs a gfx1250 matrix kernel that is neither sparse nor complex and does not derive "
    "ForceUnrollSubIter.",
    message="InitCIterWmma is 1, but this kernel's first instructions cannot start from zero on {gpu}",
    help="set InitCIterWmma to -1 or 0",
    keys=["InitCIterWmma", "EnableMatrixInstruction", "DepthU", "Sparse", "DataType", "TDMInst"],
)


def accumulator_clearing(s: State, p: Problem, gpu: Gpu) -> None:
    """Doubles may be cleared from LDS; a dense, real WMMA kernel lets its first iteration start from zero instead."""
    matrix = s.EnableMatrixInstruction
    s.LdsInitCVgprs = from_lds = bool(p.data_type.is_double and matrix and s.StorePriorityOpt and gpu.caps["HasAccCD"])
    possible = (
        gpu.caps["HasWMMA_AccImmZero"]
        and matrix
        and not (from_lds or s.ForceUnrollSubIter or p.data_type.is_complex or p.sparse)
    )
    if s.InitCIterWmma == -1:
        s.InitCIterWmma = 1 if possible else 0
    elif s.InitCIterWmma == 1 and not possible:
        raise FIRST_ITERATION_CLEAR_IMPOSSIBLE()


ARCH_VGPRS_NEED_MATRIX_INSTRUCTION: Final = Reject(
    "arch-vgprs-need-matrix-instruction",
    rule="MIArchVgpr can be used only in a matrix kernel.",
    message="MIArchVgpr is on in a kernel without matrix instructions",
    help="clear MIArchVgpr",
    keys=["MIArchVgpr", "EnableMatrixInstruction"],
)
ARCH_VGPRS_COMPUTE_TYPE: Final = Reject(
    "arch-vgprs-compute-type",
    rule="With MFMA, MIArchVgpr needs sums of at least 32 bits, as set by ComputeDataType and HighPrecisionAccumulate.",
    message="MIArchVgpr is on for sums of {ComputeDataType}",
    help="clear MIArchVgpr",
    keys=["MIArchVgpr", "ComputeDataType", "HighPrecisionAccumulate"],
)


def accumulator_registers(s: State, p: Problem, gpu: Gpu) -> None:
    """WMMA always sums into ordinary registers; MFMA can for most compute types."""
    if not s.EnableMatrixInstruction:
        if s.MIArchVgpr:
            raise ARCH_VGPRS_NEED_MATRIX_INSTRUCTION()
    elif gpu.caps["HasWMMA"]:
        s.MIArchVgpr = True
    elif s.MIArchVgpr:
        kind = p.compute_type
        wide = kind.is_single or kind.is_double or kind.is_int32 or kind.is_complex
        if not (wide or (kind.is_half and p.high_precision_accumulate)):
            raise ARCH_VGPRS_COMPUTE_TYPE()
