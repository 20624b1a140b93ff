"""Inputs that are stored in one type and multiplied or summed in another."""

from ...schema.gpus import Gpu
from ..problem import Problem
from ..state import Rejected, State


def half_pairs(s: State, p: Problem, gpu: Gpu) -> None:
    """With ECC a half cannot be written alone, so a kernel that sums in half needs an even M."""
    sums_in_half = p.data_type.is_half and not p.high_precision_accumulate
    paired = sums_in_half and gpu.caps["HasEccHalf"] and s["KernelLanguage"] == "Assembly"
    if paired and s["AssertFree0ElementMultiple"] % 2:
        raise Rejected("ecc-half-odd-rows")


def convert_after_lds(s: State, p: Problem, gpu: Gpu) -> None:
    """Data read from LDS can be converted from fp8 to a 16-bit type, or from fp32 to half."""
    if not s["ConvertAfterDS"]:
        return
    if not (p.data_type.is_half or p.data_type.is_bfloat16):
        raise Rejected("convert-target-type")
    a, b = p.a.data_type, p.b.data_type
    from_single = a.is_single and b.is_single
    if not (a.is_e4m3 or b.is_e4m3 or from_single):
        raise Rejected("convert-source-type")
    if from_single and p.data_type.is_bfloat16:
        raise Rejected("convert-single-to-bfloat16")


def complex_accumulators(s: State, p: Problem, gpu: Gpu) -> None:
    """Stream-K fixes up complex sums only in the accumulator registers."""
    if p.data_type.is_complex and s["MIArchVgpr"] and s["StreamK"] != 0:
        raise Rejected("complex-stream-k-arch-vgpr")
