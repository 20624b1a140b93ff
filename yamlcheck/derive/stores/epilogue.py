"""What happens to the sums before they are stored: scaling, bias, activation and the auxiliary output."""

from typing import Final

from ...schema.gpus import Gpu
from ..compute.hardware import GFX1250
from ..model import Problem, Reject, State
from ..model.values import Flag
from ..work.split_u import splits_k

_DEVICE_SCALAR: Final = 4  # the bit of UseScaleAlphaVec which says that alpha may also be one value in device memory


def _has_scalar(s: State, p: Problem) -> bool:
    return p.UseScaleAlphaVec in (5, 6, 7) and s.has("device-scalar-alpha")


def alpha_sides(s: State, p: Problem) -> Flag:
    """The sides along which the alpha vector may run, numbered as for UseBias."""
    return p.UseScaleAlphaVec - _DEVICE_SCALAR if _has_scalar(s, p) else p.UseScaleAlphaVec


AUX_OUTPUT_SINGLE_BUFFER: Final = Reject(
    "aux-output-single-buffer",
    rule="UseE cannot be used when GlobalSplitU splits K with GlobalSplitUAlgorithm SingleBuffer.",
    message="GlobalSplitU {GlobalSplitU} with SingleBuffer cannot serve a problem with UseE",
    help="set GlobalSplitUAlgorithm to MultipleBuffer",
    keys=["_GlobalAccumulation", "GlobalSplitU", "UseE"],
)
AUX_OUTPUT_STORE_REMAP: Final = Reject(
    "aux-output-store-remap",
    rule="With GlobalSplitU 1 or -1, UseE cannot be used with StoreRemapVectorWidth.",
    message="StoreRemapVectorWidth is {StoreRemapVectorWidth} in a kernel that writes E",
    help="set StoreRemapVectorWidth to 0",
    keys=["StoreRemapVectorWidth", "GlobalSplitU", "UseE"],
)
AUX_OUTPUT_GROUPED_STORES: Final = Reject(
    "aux-output-grouped-stores",
    rule="UseE cannot be used with GroupLoadStore.",
    message="GroupLoadStore is on for a problem with UseE",
    help="set GroupLoadStore to false",
    keys=["GroupLoadStore", "UseE"],
)


def auxiliary_output(s: State, p: Problem, gpu: Gpu) -> None:
    """E is written from finished sums, by the plain store path."""
    if not p.UseE:
        return
    if s._GlobalAccumulation == "SingleBuffer" and splits_k(s):
        raise AUX_OUTPUT_SINGLE_BUFFER()
    if s.StoreRemapVectorWidth and s.GlobalSplitU in (1, -1):
        raise AUX_OUTPUT_STORE_REMAP()
    if s.GroupLoadStore:
        raise AUX_OUTPUT_GROUPED_STORES()


ACTIVATION_ALT: Final = Reject(
    "activation-alt",
    rule="ActivationAlt is not supported, and must be false.",
    message="ActivationAlt is on",
    help="set ActivationAlt to false",
    keys=["ActivationAlt"],
)


def activation(s: State, p: Problem, gpu: Gpu) -> None:
    """An activation is called as a function only when it is fused and chosen at run time."""
    if s.ActivationFuncCall and not (s.ActivationFused and p.ActivationType != "none"):
        s.ActivationFuncCall = False
    if s.ActivationAlt:
        raise ACTIVATION_ALT()


BIAS_GRADIENT_SINGLE_BUFFER: Final = Reject(
    "bias-gradient-single-buffer",
    rule="A bias gradient (Gradient with UseBias) cannot be computed when GlobalSplitU splits K with "
    "GlobalSplitUAlgorithm SingleBuffer.",
    message="GlobalSplitU {GlobalSplitU} with SingleBuffer cannot reduce a bias gradient",
    help="set GlobalSplitUAlgorithm to MultipleBuffer",
    keys=["_GlobalAccumulation", "GlobalSplitU", "Gradient", "UseBias"],
)
BIAS_GRADIENT_STORE_REMAP: Final = Reject(
    "bias-gradient-store-remap",
    rule="With GlobalSplitU 1 or -1, a bias gradient (Gradient with UseBias) cannot be computed with "
    "StoreRemapVectorWidth.",
    message="StoreRemapVectorWidth is {StoreRemapVectorWidth} in a kernel that reduces a bias gradient",
    help="set StoreRemapVectorWidth to 0",
    keys=["StoreRemapVectorWidth", "GlobalSplitU", "Gradient", "UseBias"],
)
BIAS_GRADIENT_GROUPED_STORES: Final = Reject(
    "bias-gradient-grouped-stores",
    rule="A bias gradient (Gradient with UseBias) cannot be computed with GroupLoadStore.",
    message="GroupLoadStore is on in a kernel that reduces a bias gradient",
    help="set GroupLoadStore to false",
    keys=["GroupLoadStore", "Gradient", "UseBias"],
)


def bias_gradient(s: State, p: Problem, gpu: Gpu) -> None:
    """The bias gradient is reduced from finished sums, by the plain store path."""
    if not (p.Gradient and p.UseBias):
        return
    if s._GlobalAccumulation == "SingleBuffer" and splits_k(s):
        raise BIAS_GRADIENT_SINGLE_BUFFER()
    if s.StoreRemapVectorWidth and s.GlobalSplitU in (1, -1):
        raise BIAS_GRADIENT_STORE_REMAP()
    if s.GroupLoadStore:
        raise BIAS_GRADIENT_GROUPED_STORES()


DEVICE_ALPHA_GPU: Final = Reject(
    "device-alpha-gpu",
    rule="UseScaleAlphaVec 5, 6 and 7, which can read a scalar alpha from device memory, need gfx1250.",
    message="UseScaleAlphaVec is {UseScaleAlphaVec}, which {gpu} does not support",
    help="use a UseScaleAlphaVec below 4",
    keys=["UseScaleAlphaVec"],
    since="device-scalar-alpha",
)


def device_alpha(s: State, p: Problem, gpu: Gpu) -> None:
    """Only gfx1250 reads a scalar alpha from device memory. This holds for hand-written kernels too."""
    if _has_scalar(s, p) and gpu.isa != GFX1250:
        raise DEVICE_ALPHA_GPU()


DEVICE_ALPHA_TYPE: Final = Reject(
    "device-alpha-type",
    rule="UseScaleAlphaVec 5, 6 and 7, which can read a scalar alpha from device memory, need a ComputeDataType of "
    "fp32.",
    message="UseScaleAlphaVec is {UseScaleAlphaVec}, but the problem computes in {ComputeDataType}",
    help="use a UseScaleAlphaVec below 4",
    keys=["UseScaleAlphaVec", "ComputeDataType"],
    since="device-scalar-alpha",
)
BIAS_AND_ALPHA_DIRECTIONS: Final = Reject(
    "bias-and-alpha-directions",
    rule="If UseBias and UseScaleAlphaVec both ask for a vector, they must choose the same side of D.",
    message="UseBias is {UseBias}, but UseScaleAlphaVec is {UseScaleAlphaVec}",
    help="give both the same value, or set one to 0",
    keys=["UseBias", "UseScaleAlphaVec"],
)
SCALE_VECTORS_WITH_CONVERSION: Final = Reject(
    "scale-vectors-with-conversion",
    rule="UseScaleAB Vector cannot be used when both DataTypeA and DataTypeB differ from their MacDataTypeA/B.",
    message="UseScaleAB is Vector, but both {DataTypeA} A and {DataTypeB} B are converted before they are multiplied",
    help="use scalar scales, or convert at most one input",
    keys=["UseScaleAB", "DataTypeA", "DataTypeB", "MacDataTypeA", "MacDataTypeB"],
)


def scaling(s: State, p: Problem, gpu: Gpu) -> None:
    """A scalar alpha is fp32, bias and the alpha vector run the same way, and scale vectors exclude conversions."""
    if _has_scalar(s, p) and not p.compute_type.is_single:
        raise DEVICE_ALPHA_TYPE()
    alpha = alpha_sides(s, p)
    if p.UseBias != 0 and alpha != 0 and p.UseBias != alpha:
        raise BIAS_AND_ALPHA_DIRECTIONS()
    if not p.UseScaleAB:
        return
    if p.UseScaleAB == "Vector" and all(x.data_type is not x.mac_type for x in s.ab):
        raise SCALE_VECTORS_WITH_CONVERSION()
    # The shortened last iteration is for alpha 1, which a scaled kernel cannot tell.
    if s.OptNoLoadLoop:
        s.OptNoLoadLoop = 0


AUX_OUTPUT_PERSISTENT_STORE_REMAP: Final = Reject(
    "aux-output-persistent-store-remap",
    rule="In a persistent kernel, UseE cannot be used with StoreRemapVectorWidth.",
    message="StoreRemapVectorWidth is {StoreRemapVectorWidth} in a persistent kernel with UseE",
    help="set StoreRemapVectorWidth to 0",
    keys=["StoreRemapVectorWidth", "StreamK", "UseE"],
    since="execution-policy",
)


def persistent_auxiliary_output(s: State, p: Problem, gpu: Gpu) -> None:
    """A persistent kernel writes E itself, and not through a store remap."""
    if s.StoreRemapVectorWidth and s.StreamK and p.UseE:
        raise AUX_OUTPUT_PERSISTENT_STORE_REMAP()


AMAX_PERSISTENT: Final = Reject(
    "amax-persistent",
    rule="OutputAmaxD cannot be used in a persistent kernel.",
    message="a persistent kernel cannot give OutputAmaxD",
    help="use a kernel that is not persistent",
    keys=["StreamK", "OutputAmaxD"],
    since="single-pass-amax",
)
AMAX_SPLIT_U: Final = Reject(
    "amax-split-u",
    rule="OutputAmaxD needs GlobalSplitU 1.",
    message="GlobalSplitU is {GlobalSplitU} with OutputAmaxD",
    help="set GlobalSplitU to 1",
    keys=["GlobalSplitU", "OutputAmaxD"],
    since="single-pass-amax",
)


def whole_tile_amax(s: State, p: Problem, gpu: Gpu) -> None:
    """Each workgroup reports the maximum of exactly one finished tile."""
    if not p.OutputAmaxD:
        return
    if s.StreamK:
        raise AMAX_PERSISTENT()
    if s.GlobalSplitU != 1:
        raise AMAX_SPLIT_U()
    s.BatchSizeEqual = 1


AMAX_WAVE_COUNT: Final = Reject(
    "amax-wave-count",
    rule="With OutputAmaxD, the number of waves must be a power of two.",
    message="OutputAmaxD is on in a workgroup of {NumWaves} waves, which is no power of two",
    help="use a WorkGroup of 1, 2, 4, 8 or 16 waves",
    keys=["NumThreads", "OutputAmaxD"],
    since="amax-wave-count",
)


def amax_waves(s: State, p: Problem, gpu: Gpu) -> None:
    """Half of the waves hand their maximum to the other half, until one is left."""
    if p.OutputAmaxD and s.NumWaves & (s.NumWaves - 1):
        raise AMAX_WAVE_COUNT()
