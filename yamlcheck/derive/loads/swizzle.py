"""Operands that the host has rearranged so that each lane finds its inputs side by side."""

from typing import Final

from ...schema.gpus import Gpu
from ..model import Problem, Reject, State, Tensor, Unknown
from .widths import LOAD_BYTES, SWIZZLE_SUB_BYTE_TYPE

# The step along K is an immediate of the load. Steps up to this size are known to be built.
_KNOWN_STEP_BYTES: Final = 2048


def _instructions_per_load(x: Tensor) -> int:
    """How many matrix instructions one full load feeds."""
    if x.data_type.bytes < 1:
        raise SWIZZLE_SUB_BYTE_TYPE(x)
    return LOAD_BYTES // x.MIInputPerThread // int(x.data_type.bytes)


def swizzled_read_widths(s: State, p: Problem, gpu: Gpu) -> None:
    """The automatic width of a swizzled operand is a lane's share."""
    for x in s.ab:
        is_automatic = x.swizzled and s.EnableMatrixInstruction and x.GlobalReadVectorWidth == -1
        if is_automatic and (s.has("swizzle-geometry") or x.data_type.bytes >= 1):
            x.auto_global_read = True
            x.GlobalReadVectorWidth = _lane_elements(s, x)


SWIZZLE_NEEDS_MATRIX_INSTRUCTION: Final = Reject(
    "swizzle-needs-matrix-instruction",
    rule="SwizzleTensorA/B can be used only in a matrix kernel.",
    message="@ is swizzled, but the kernel uses no matrix instruction",
    help="use a matrix instruction",
    keys=["EnableMatrixInstruction", "SwizzleTensor@"],
)
SWIZZLE_INPUTS_EXCEED_LOAD: Final = Reject(
    "swizzle-inputs-exceed-load",
    rule="With SwizzleTensorA/B, MIInputPerThread elements must fit in one 16-byte load.",
    message="@ is swizzled, but an instruction takes {MIInputPerThread@} elements of {DataType@} from each lane, "
    "more than one load brings",
    help="use an instruction with a smaller K",
    keys=["SwizzleTensor@", "MIInputPerThread@", "DataType@"],
)
SWIZZLE_READ_WIDTH: Final = Reject(
    "swizzle-read-width",
    rule="With SwizzleTensorA/B, GlobalReadVectorWidthA/B must be the width that the swizzle is laid out for, which "
    "is normally 16 bytes.",
    message="GlobalReadVectorWidth@ is {GlobalReadVectorWidth@}, but the swizzle of @ is laid out for loads of "
    "{needed}",
    help="set GlobalReadVectorWidth@ to {needed} or -1",
    keys=["GlobalReadVectorWidth@", "SwizzleTensor@", "MIInputPerThread@", "DataType@"],
)


def swizzled_full_loads(s: State, p: Problem, gpu: Gpu) -> None:
    """The swizzle is laid out for a matrix instruction, and a load is exactly a lane's share."""
    for x in s.ab:
        if x.swizzled:
            if not s.EnableMatrixInstruction:
                raise SWIZZLE_NEEDS_MATRIX_INSTRUCTION(x)
            needed = _lane_elements(s, x)
            if x.GlobalReadVectorWidth != needed:
                if needed == 0:
                    raise SWIZZLE_INPUTS_EXCEED_LOAD(x)
                raise SWIZZLE_READ_WIDTH(x, needed=needed)


SWIZZLE_THROUGH_LDS_UNMODELLED: Final = Unknown(
    "swizzle-through-lds-unmodelled",
    rule="yamlcheck cannot judge SwizzleTensorA/B without DirectToVgprA/B on gfx11.",
    message="yamlcheck does not know the rules for staging a swizzled @ in LDS",
    help="build the solution to be sure",
    keys=["DirectToVgpr@", "SwizzleTensor@"],
    since="swizzle-through-lds",
)
SWIZZLE_NEEDS_DIRECT_TO_VGPR: Final = Reject(
    "swizzle-needs-direct-to-vgpr",
    rule="SwizzleTensorA/B needs DirectToVgprA/B on the same operand, though newer revisions exempt UseSubtileImpl "
    "and gfx11.",
    message="@ is swizzled, but DirectToVgpr@ is off",
    help="set DirectToVgpr@ to true",
    keys=["DirectToVgpr@", "SwizzleTensor@"],
)
SUBTILE_SWIZZLE_DEPTH_UNMODELLED: Final = Unknown(
    "subtile-swizzle-depth-unmodelled",
    rule="yamlcheck cannot judge UseSubtileImpl with SwizzleTensorA/B when one matrix instruction's rows, DepthU "
    "deep, exceed 2048 bytes.",
    message="yamlcheck does not know whether a subtile kernel reads a swizzled @ this deep",
    help="build the solution to be sure",
    keys=["DepthU", "SwizzleTensor@"],
    since="subtile-swizzle",
)


def swizzled_route(s: State, p: Problem, gpu: Gpu) -> None:
    """A swizzled operand is loaded straight into registers, except by the subtile generator and on gfx11."""
    for x in s.ab:
        if x.swizzled and not x.DirectToVgpr and gpu.caps["HasWMMA_V1"] and s.has("swizzle-through-lds"):
            _check_transposes(s, x)
            raise SWIZZLE_THROUGH_LDS_UNMODELLED(x)  # logic files do it, but its rules are not published
    by_subtiles = s.UseSubtileImpl and s.has("subtile-swizzle")
    for x in s.ab:
        if x.swizzled:
            if not (x.DirectToVgpr or by_subtiles):
                raise SWIZZLE_NEEDS_DIRECT_TO_VGPR(x)
            _check_transposes(s, x)
            if by_subtiles and s.DepthU * s.instruction_size(x) * x.data_type.bytes > _KNOWN_STEP_BYTES:
                raise SUBTILE_SWIZZLE_DEPTH_UNMODELLED(x)


SWIZZLE_NEEDS_CONTIGUOUS_K: Final = Reject(
    "swizzle-needs-contiguous-k",
    rule="SwizzleTensorA/B can be used only on a K-major operand.",
    message="@ is swizzled, but with Transpose@ {Transpose@} it is not contiguous along K",
    help="swizzle A only when it is transposed, and B only when it is not",
    keys=["SwizzleTensor@", "Transpose@"],
)
SWIZZLE_B_NEEDS_TN: Final = Reject(
    "swizzle-b-needs-tn",
    rule="SwizzleTensorB needs a TN problem.",
    message="B is swizzled in an NN problem",
    help="clear SwizzleTensorB, or move the solution to a TN library",
    keys=["SwizzleTensorB", "TransposeA"],
)


def _check_transposes(s: State, x: Tensor) -> None:
    """K is contiguous in a swizzled operand, and in A too if B is the swizzled one."""
    if x.tlu:
        raise SWIZZLE_NEEDS_CONTIGUOUS_K(x)
    if x is s.b and s.a.tlu:
        raise SWIZZLE_B_NEEDS_TN()


SWIZZLE_SPLIT_TOO_SHALLOW: Final = Reject(
    "swizzle-split-too-shallow",
    rule="With SwizzleTensorA/B, DepthU divided by LocalSplitU must be at least the depth that a wave covers in one "
    "load.",
    message="{LocalSplitU} parts of the swizzled @ take a depth of {needed}, and it has {_DepthU@}",
    help="raise DepthU, or split it into fewer parts",
    keys=["DepthU", "LocalSplitU", "SwizzleTensor@", "MatrixInstK"],
)


def swizzled_split_depth(s: State, p: Problem, gpu: Gpu) -> None:
    """Each LocalSplitU part of a swizzled operand is at least as deep as what one wave loads at once."""
    if s.LocalSplitU <= 1:
        return
    for x in s.ab:
        if x.swizzled:
            if s.has("swizzle-geometry"):
                depth = max(1, s.WavefrontSize // _copies(s, x) // s.instruction_size(x)) * _lane_elements(s, x)
            else:
                depth = s.MatrixInstK * _instructions_per_load(x)
            if x.DepthU < (needed := depth * s.LocalSplitU):
                raise SWIZZLE_SPLIT_TOO_SHALLOW(x, needed=needed)


def _lane_elements(s: State, x: Tensor) -> int:
    """What a lane loads at once: the inputs of as many instructions as fill a load, or the part of one that fits."""
    if not s.has("swizzle-geometry"):
        return x.MIInputPerThread * _instructions_per_load(x)
    per_load = int(LOAD_BYTES // x.data_type.bytes)
    return min(x.MIInputPerThread * max(1, per_load // x.MIInputPerThread), per_load)


def _copies(s: State, x: Tensor) -> int:
    """gfx11's WMMA wants every input in two lanes."""
    return int(max(1, s.WavefrontSize * x.MIInputPerThread // (s.instruction_size(x) * s.MatrixInstK)))


def repeated_loads(s: State, p: Problem, gpu: Gpu) -> None:
    """Lanes that hold the same inputs load them again."""
    for x in s.ab:
        if x.swizzled and s.TDMInst != 3:
            x.NumLoads *= _copies(s, x)
