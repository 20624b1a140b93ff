"""Which registers hold the sums, and how they are cleared."""

from ...schema.gpus import Gpu
from ..problem import Problem
from ..state import Rejected, State


def sparse_accumulation(s: State, p: Problem, gpu: Gpu) -> None:
    """A sparse MFMA sums into accumulation registers, over a K that is whole bytes of metadata."""
    if p.sparse:
        if s["MIArchVgpr"] and not gpu.caps["HasSWMMAC"]:
            raise Rejected("sparse-arch-vgprs")
        s["AssertSummationElementMultiple"] = 8


def accumulator_clearing(s: State, p: Problem, gpu: Gpu) -> None:
    """Doubles may be cleared from LDS; a dense, real WMMA kernel lets its first iteration start from zero instead."""
    matrix = s["EnableMatrixInstruction"]
    s["LdsInitCVgprs"] = from_lds = bool(
        p.data_type.is_double and matrix and s["StorePriorityOpt"] and gpu.caps["HasAccCD"]
    )
    possible = (
        gpu.caps["HasWMMA_AccImmZero"]
        and matrix
        and not (from_lds or s["ForceUnrollSubIter"] or p.data_type.is_complex or p.sparse)
    )
    if s["InitCIterWmma"] == -1:
        s["InitCIterWmma"] = 1 if possible else 0
    elif s["InitCIterWmma"] == 1 and not possible:
        raise Rejected("first-iteration-clear-impossible")


def accumulator_registers(s: State, p: Problem, gpu: Gpu) -> None:
    """WMMA always sums into ordinary registers; MFMA can for most compute types."""
    if not s["EnableMatrixInstruction"]:
        if s["MIArchVgpr"]:
            raise Rejected("arch-vgprs-need-matrix-instruction")
    elif gpu.caps["HasWMMA"]:
        s["MIArchVgpr"] = True
    elif s["MIArchVgpr"]:
        kind = p.compute_type
        wide = kind.is_single or kind.is_double or kind.is_int32 or kind.is_complex
        if not (wide or (kind.is_half and p.high_precision_accumulate)):
            raise Rejected("arch-vgprs-compute-type")
