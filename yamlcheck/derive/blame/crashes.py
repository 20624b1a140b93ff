"""The crashes of a build that no single pass raises: a division by zero, and a key that is not there."""

from typing import Final

from ..model import Crash, State, Stop
from ..model.stand_ins import MISSING_KEY, UNUSABLE_VALUE
from ..model.values import as_written
from .tracer import Tracer

ARITHMETIC_FAULT: Final = Crash(
    "arithmetic-fault",
    rule="A size that the build divides by, such as VectorWidthA or an entry of MIWaveGroup, must not come to zero.",
    message="a build divides by zero, since {divisor} comes to {value}",
    help="compare these values with those of a solution that builds",
)
MATRIX_FEATURE_IN_MAC_KERNEL: Final = Crash(
    "matrix-feature-in-mac-kernel",
    rule="UseSubtileImpl, DirectToLds, DirectToVgprA/B, TDMInst and HalfPLR need values that only a matrix kernel has.",
    message="{key} makes a build read {needed}, which a kernel without a matrix instruction does not have",
    help="turn {key} off",
    keys=["EnableMatrixInstruction"],
)

# What a build divides by without looking, causes before their consequences. Any other division by zero is our fault.
_SHAPES: Final = ("MIBlock", "MIWaveGroup", "MIWaveTile", "WorkGroup", "ThreadTile")
_SIZES: Final = (
    *("WavefrontSize", "MIInputPerThread", "MIInputPerThreadA", "MIInputPerThreadB", "MatrixInstK", "MaxLDS"),
    *("VectorWidthA", "VectorWidthB", "LocalReadVectorWidthA", "LocalReadVectorWidthB", "StoreVectorWidth"),
    *("GlobalReadVectorWidthA", "GlobalReadVectorWidthB", "DepthU", "InnerUnroll"),
    *("NumThreads", "NumWaves", "MacroTile0", "MacroTile1", "_DepthUA", "_DepthUB"),
    *("NumLoadsA", "NumLoadsB", "LSPA", "LSPB", "LVCA", "LVCB"),
)
_AUTOMATIC: Final = (-1, -2)
_MATRIX_FEATURES: Final = ("UseSubtileImpl", "DirectToLds", "DirectToVgprA", "DirectToVgprB", "TDMInst", "HalfPLR")


def divided_by_zero(s: State) -> Stop | None:
    """The crash, if one of a build's divisors explains it."""
    for key in _SHAPES[:4] if as_written(s.EnableMatrixInstruction) else _SHAPES[3:]:
        shape = as_written(s.value(key))
        if isinstance(shape, list) and any(map(_is_no_size, shape)):
            return ARITHMETIC_FAULT(divisor=key, value=shape)
    sizes = {key: as_written(s.value(key)) for key in _SIZES}
    unfit = [key for key, size in sizes.items() if _is_no_size(size) and size not in _AUTOMATIC]
    return ARITHMETIC_FAULT(divisor=unfit[0], value=sizes[unfit[0]]) if unfit else None


def _is_no_size(size: object) -> bool:
    return isinstance(size, int | float) and (size < 1 or size % 1 != 0)


def sharpened(stop: Stop, tracer: Tracer) -> tuple[Stop, list[str]]:
    """The stop that best names the cause, and further keys to blame."""
    if stop.reason is ARITHMETIC_FAULT:
        divisor = str(stop.numbers["divisor"])
        for key in tracer.inputs_behind([divisor]):
            if tracer.is_unlisted(key):
                return UNUSABLE_VALUE(key=key, value=tracer.input(key)), [divisor]
        return stop, [divisor]
    if stop.reason is UNUSABLE_VALUE and tracer.is_malformed(key := str(stop.numbers["key"])):
        return UNUSABLE_VALUE(key=key, value=tracer.input(key)), []  # the whole list, for one bad item
    missing = str(stop.numbers.get("key"))
    is_mac_kernel = tracer.state.get("EnableMatrixInstruction") == 0
    if stop.reason is MISSING_KEY and is_mac_kernel and missing.startswith(("MI", "MatrixInst")):
        features = [key for key in _MATRIX_FEATURES if tracer.start.get(key)]
        if features and not missing.startswith("MIInputPerThreadMXS"):
            return MATRIX_FEATURE_IN_MAC_KERNEL(key=features[0], needed=missing), []
        return stop, ["EnableMatrixInstruction"]
    return stop, []
