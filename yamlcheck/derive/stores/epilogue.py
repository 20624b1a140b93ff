"""What happens to the sums before they are stored: scaling, bias, activation and the auxiliary output."""

from typing import Final

from ...schema.gpus import Gpu
from ..compute.hardware import GFX1250
from ..model.problem import Problem
from ..model.reject import Reject
from ..model.state import State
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
    rule="E is written from finished sums, which a shared split-U buffer never hands to a kernel.",
    message="GlobalSplitU {GlobalSplitU} with SingleBuffer cannot serve a problem with UseE",
    help="set GlobalSplitUAlgorithm to MultipleBuffer",
    keys=["_GlobalAccumulation", "GlobalSplitU", "UseE"],
)
AUX_OUTPUT_STORE_REMAP: Final = Reject(
    "aux-output-store-remap",
    rule="Remapped stores do not write E.",
    message="StoreRemapVectorWidth is {StoreRemapVectorWidth} in a kernel that writes E",
    help="set StoreRemapVectorWidth to 0",
    keys=["StoreRemapVectorWidth", "GlobalSplitU", "UseE"],
)
AUX_OUTPUT_GROUPED_STORES: Final = Reject(
    "aux-output-grouped-stores",
    rule="Grouped loads and stores do not write E.",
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
    rule="The alternative activation code is not available.",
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
    rule="The parts of a split bias gradient each need a buffer of their own.",
    message="GlobalSplitU {GlobalSplitU} with SingleBuffer cannot reduce a bias gradient",
    help="set GlobalSplitUAlgorithm to MultipleBuffer",
    keys=["_GlobalAccumulation", "GlobalSplitU", "Gradient", "UseBias"],
)
BIAS_GRADIENT_STORE_REMAP: Final = Reject(
    "bias-gradient-store-remap",
    rule="Remapped stores do not reduce a bias gradient.",
    message="StoreRemapVectorWidth is {StoreRemapVectorWidth} in a kernel that reduces a bias gradient",
    help="set StoreRemapVectorWidth to 0",
    keys=["StoreRemapVectorWidth", "GlobalSplitU", "Gradient", "UseBias"],
)
BIAS_GRADIENT_GROUPED_STORES: Final = Reject(
    "bias-gradient-grouped-stores",
    rule="Grouped loads and stores do not reduce a bias gradient.",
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
    rule="A scalar alpha in device memory is for gfx1250.",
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
    rule="A scalar alpha in device memory is fp32.",
    message="UseScaleAlphaVec is {UseScaleAlphaVec}, but the problem computes in {ComputeDataType}",
    help="use a UseScaleAlphaVec below 4",
    keys=["UseScaleAlphaVec", "ComputeDataType"],
    since="device-scalar-alpha",
)
BIAS_AND_ALPHA_DIRECTIONS: Final = Reject(
    "bias-and-alpha-directions",
    rule="The bias and the alpha vector run along the same side of D.",
    message="UseBias is {UseBias}, but UseScaleAlphaVec is {UseScaleAlphaVec}",
    help="give both the same value, or set one to 0",
    keys=["UseBias", "UseScaleAlphaVec"],
)
SCALE_VECTORS_WITH_CONVERSION: Final = Reject(
    "scale-vectors-with-conversion",
    rule="Scale vectors do not combine with converting both inputs.",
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
    rule="A persistent kernel does not write E through a store remap.",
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
    rule="OutputAmaxD takes one workgroup for each tile.",
    message="a persistent kernel cannot give OutputAmaxD",
    help="use a kernel that is not persistent",
    keys=["StreamK", "OutputAmaxD"],
    since="single-pass-amax",
)
AMAX_SPLIT_U: Final = Reject(
    "amax-split-u",
    rule="OutputAmaxD takes the whole of K in one workgroup.",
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
    rule="The amax of a workgroup is found by halving the number of waves.",
    message="OutputAmaxD is on in a workgroup of {NumWaves} waves, which is no power of two",
    help="use a WorkGroup of 1, 2, 4, 8 or 16 waves",
    keys=["NumThreads", "OutputAmaxD"],
    since="amax-wave-count",
)


def amax_waves(s: State, p: Problem, gpu: Gpu) -> None:
    """Half of the waves hand their maximum to the other half, until one is left."""
    if p.OutputAmaxD and s.NumWaves & (s.NumWaves - 1):
        raise AMAX_WAVE_COUNT()
