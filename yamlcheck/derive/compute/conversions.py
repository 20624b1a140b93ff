"""Inputs that are stored in one type and multiplied or summed in another."""

from typing import Final

from ...schema.gpus import Gpu
from ..model import Problem, Reject, State

ECC_HALF_ODD_ROWS: Final = Reject(
    "ecc-half-odd-rows",
    rule="On a GPU with ECC, a half kernel without HighPrecisionAccumulate needs an even AssertFree0ElementMultiple.",
    message="AssertFree0ElementMultiple is {AssertFree0ElementMultiple} in a kernel that sums in half on {gpu}",
    help="make AssertFree0ElementMultiple even",
    keys=["AssertFree0ElementMultiple", "HighPrecisionAccumulate", "DataType"],
)


def half_pairs(s: State, p: Problem, gpu: Gpu) -> None:
    """With ECC a half cannot be written alone, so a kernel that sums in half needs an even M."""
    sums_in_half = p.data_type.is_half and not p.high_precision_accumulate
    paired = sums_in_half and gpu.caps["HasEccHalf"] and s.KernelLanguage == "Assembly"
    if paired and s.a.AssertFreeElementMultiple % 2:
        raise ECC_HALF_ODD_ROWS()


CONVERT_TARGET_TYPE: Final = Reject(
    "convert-target-type",
    rule="ConvertAfterDS needs a DataType of half or bf16.",
    message="ConvertAfterDS is on, but the kernel multiplies {DataType}",
    help="set ConvertAfterDS to false",
    keys=["ConvertAfterDS", "DataType"],
)
CONVERT_SOURCE_TYPE: Final = Reject(
    "convert-source-type",
    rule="ConvertAfterDS needs DataTypeA or DataTypeB to be fp8, or both to be fp32.",
    message="ConvertAfterDS is on, but A holds {DataTypeA} and B {DataTypeB}",
    help="set ConvertAfterDS to false",
    keys=["ConvertAfterDS", "DataTypeA", "DataTypeB"],
)
CONVERT_SINGLE_TO_BFLOAT16: Final = Reject(
    "convert-single-to-bfloat16",
    rule="ConvertAfterDS cannot convert fp32 inputs to bf16.",
    message="ConvertAfterDS is on for fp32 inputs that are multiplied as bf16",
    help="set ConvertAfterDS to false",
    keys=["ConvertAfterDS", "DataType", "DataTypeA", "DataTypeB"],
)


def convert_after_lds(s: State, p: Problem, gpu: Gpu) -> None:
    """Data read from LDS can be converted from fp8 to a 16-bit type, or from fp32 to half."""
    if not s.ConvertAfterDS:
        return
    if not (p.data_type.is_half or p.data_type.is_bfloat16):
        raise CONVERT_TARGET_TYPE()
    a, b = s.a.data_type, s.b.data_type
    from_single = a.is_single and b.is_single
    if not (a.is_e4m3 or b.is_e4m3 or from_single):
        raise CONVERT_SOURCE_TYPE()
    if from_single and p.data_type.is_bfloat16:
        raise CONVERT_SINGLE_TO_BFLOAT16()


COMPLEX_STREAM_K_ARCH_VGPR: Final = Reject(
    "complex-stream-k-arch-vgpr",
    rule="MIArchVgpr cannot be used with StreamK when DataType is complex.",
    message="MIArchVgpr is on in a Stream-K kernel for {DataType}",
    help="set MIArchVgpr to false",
    keys=["MIArchVgpr", "StreamK", "DataType"],
)


def complex_accumulators(s: State, p: Problem, gpu: Gpu) -> None:
    """Stream-K fixes up complex sums only in the accumulator registers."""
    if p.data_type.is_complex and s.MIArchVgpr and s.StreamK != 0:
        raise COMPLEX_STREAM_K_ARCH_VGPR()
