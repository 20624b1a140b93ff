"""StoreRemapVectorWidth: results take a trip through LDS, so that each wave stores whole columns."""

from ...schema.gpus import Gpu
from ..problem import Problem
from ..rounding import is_power_of_two
from ..state import Rejected, State
from .split_limits import splits_globally

_AUTOMATIC_READ_BYTES = 8  # ds_read_b64 has no bank conflicts here
_STORE_REGISTERS = 4


def _staged_elements(s: State, width: int) -> int:
    """One instruction's columns for each wave along N, padded."""
    column = s["MacroTile0"] + max(width, s["MIOutputVectorWidth"])
    elements: int = column * s["MatrixInstN"] * s["MIWaveGroup"][1]
    return elements


def _has_column_blocks(s: State) -> bool:
    return bool(s["MatrixInstBN"] > 1 and s["MatrixInstN"] == 4)


def _sums_in_place(s: State) -> bool:
    return splits_globally(s) and s["_GlobalAccumulation"] != "MultipleBuffer"


def automatic_remap(s: State, p: Problem, gpu: Gpu) -> None:
    """-1 remaps where that is possible. Without SourceSwap, a build keeps such a solution only if it does remap."""
    if s["StoreRemapVectorWidth"] != -1:
        return
    width = max(_AUTOMATIC_READ_BYTES // int(p.dest_type.bytes), s["MacroTile0"] // s["WavefrontSize"])
    if s["EnableMatrixInstruction"] and (
        s["SourceSwap"]
        or not is_power_of_two(s["MacroTile0"])
        or _staged_elements(s, width) * max(p.dest_type.bytes, p.compute_type.bytes) > s["MaxLDS"]
        or _sums_in_place(s)
        or _has_column_blocks(s)
    ):
        width = 0
    if not s["SourceSwap"]:
        if not width:
            raise Rejected("automatic-remap-impossible")
        if s["VectorWidthA"] > 1:
            raise Rejected("automatic-remap-vector-width")
    s["StoreRemapVectorWidth"] = width


def remap_takes_plain_results(s: State, p: Problem, gpu: Gpu) -> None:
    """The remap expects the accumulators as an unswapped instruction leaves them, without vectors."""
    if s["StoreRemapVectorWidth"]:
        if s["SourceSwap"]:
            raise Rejected("remap-source-swap")
        for x in p.ab:
            if s[x.VectorWidth] > 1:
                raise Rejected("remap-vector-width", x)


def remap_kernel_kind(s: State, p: Problem, gpu: Gpu) -> None:
    """The remap is for matrix kernels that store plainly, with columns whose length is a power of two."""
    if not s["StoreRemapVectorWidth"]:
        return
    if not s["EnableMatrixInstruction"]:
        raise Rejected("remap-needs-matrix-instruction")
    if _sums_in_place(s) or (s["GlobalSplitU"] == 1 and s["_GlobalAccumulation"] == "SingleBuffer"):
        raise Rejected("remap-global-split")
    if _has_column_blocks(s):
        raise Rejected("remap-instruction-blocks")
    if not is_power_of_two(s["MacroTile0"]):
        raise Rejected("remap-tile-not-power-of-two")


def remap_width(s: State, p: Problem, gpu: Gpu) -> None:
    """A lane stores one to four registers; a wave's store covers a column, and no more than the wave has staged."""
    width = s["StoreRemapVectorWidth"]
    if not width:
        return
    widest = int(_STORE_REGISTERS / max(p.dest_type.registers, p.compute_type.registers))
    while width > widest:
        width //= 2
    s["StoreRemapVectorWidth"] = width
    narrowest = max(int(1 / p.dest_type.registers), 1)
    if width < narrowest:
        raise Rejected("remap-under-register", needed=narrowest)
    stored = width * s["WavefrontSize"]
    if stored < s["MacroTile0"]:
        raise Rejected("remap-under-column", stored=stored)
    staged = s["MacroTile0"] * s["MatrixInstN"] // s["MIWaveGroup"][0]
    if staged < stored:
        raise Rejected("remap-over-staged", stored=stored, staged=staged)


def remap_lds(s: State, p: Problem, gpu: Gpu) -> None:
    """The staged results reuse the tiles' LDS, and the epilogue's vectors come after them."""
    if not s["StoreRemapVectorWidth"]:
        s["LdsOffsetBias"] = s["LdsOffsetBiasNonGSU"] = s["LdsOffsetBiasGSU"] = 0
        return
    elements = _staged_elements(s, s["StoreRemapVectorWidth"])
    s["LdsOffsetBiasNonGSU"] = final = int(elements * max(p.dest_type.bytes, p.data_type.bytes))
    s["LdsOffsetBiasGSU"] = partial = int(elements * p.compute_type.bytes)
    s["LdsOffsetBias"] = size = max(final, partial)
    if size > s["~LdsBytes"]:
        if p.data_type.is_int8 and s["1LDSBuffer"] and s["_ScheduleIterAlg"] == 3:
            raise Rejected("remap-outgrows-single-buffer", size=size, loop=s["~LdsBytes"])
        s["~LdsBytes"] = size
