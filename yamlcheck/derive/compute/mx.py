"""MX block scales: how they are loaded, how they are laid out, and which scale goes with which element."""

from typing import Final

from ...schema.gpus import Gpu
from ..model import Problem, Reject, State, overrides
from ..model.kernel_name import hand_written_name
from .hardware import GFX950, GFX1250

_IN_MEMORY, _ON_HOST, _PLAIN = "InMemorySwizzle", "HostPreSwizzle", "NoSwizzle"
_SCALE_TYPES: Final = {**dict.fromkeys(("F8", "F8N", "B8", "B8N", "F6", "B6"), ("E8",)), "F4": ("E8", "E5M3", "F8")}

SCALE_GLOBAL_LOAD: Final = Reject(
    "scale-global-load",
    rule="MXLoadInst cannot be GlobalLoad, which is not implemented.",
    message="MXLoadInst GlobalLoad is reserved and has no implementation",
    help="set MXLoadInst to Auto",
    keys=["MXLoadInst"],
)
SCALE_TDM_UNSUPPORTED: Final = Reject(
    "scale-tdm-unsupported",
    rule="MXLoadInst TDM needs a GPU with a tensor data mover.",
    message="MXLoadInst is TDM, but {gpu} has no tensor data mover",
    help="set MXLoadInst to Auto or BufferLoad",
    keys=["MXLoadInst"],
)
SCALE_TRANSPORT_NOT_TDM: Final = Reject(
    "scale-transport-not-tdm",
    rule="If TDMInst is on, MXLoadInst must be TDM or Auto.",
    message="TDMInst is {TDMInst}, but MXLoadInst is {MXLoadInst}",
    help="set MXLoadInst to Auto or TDM, or TDMInst to 0",
    keys=["TDMInst", "MXLoadInst"],
)


overrides("MXLoadInst", "TDMInst")
overrides("TDMInst", "MXLoadInst")


def scale_transport(s: State, p: Problem, gpu: Gpu) -> None:
    """Scales travel as the operands do: all by TDM, or all by buffer loads."""
    if s.MXLoadInst == "Auto":
        s.MXLoadInst = "TDM" if s.TDMInst != 0 else "BufferLoad"
    transport = s.MXLoadInst
    if transport == "GlobalLoad":
        raise SCALE_GLOBAL_LOAD()
    if transport == "TDM":
        if not gpu.caps["HasTDM"]:
            raise SCALE_TDM_UNSUPPORTED()
        if s.TDMInst == 0:
            s.TDMInst = 3
    elif s.TDMInst != 0:
        raise SCALE_TRANSPORT_NOT_TDM()


SCALE_SWIZZLE_UNSUPPORTED: Final = Reject(
    "scale-swizzle-unsupported",
    rule="MXScaleFormat InMemorySwizzle and HostPreSwizzle need a GPU that can read swizzled scales.",
    message="MXScaleFormat is {MXScaleFormat}, but {gpu} cannot read swizzled scales",
    help="set MXScaleFormat to Auto or NoSwizzle",
    keys=["MXScaleFormat"],
)


overrides("MXScaleFormat", "MXLoadInst")


def scale_format(s: State, p: Problem, gpu: Gpu) -> None:
    """Left on Auto, TDM swizzles the scales as it loads them, and for gfx950 the host has done so."""
    if s.MXScaleFormat == "Auto":
        by_host = p.has_mx and gpu.isa == GFX950
        s.MXScaleFormat = _IN_MEMORY if s.MXLoadInst == "TDM" else _ON_HOST if by_host else _PLAIN
    if s.MXScaleFormat in (_IN_MEMORY, _ON_HOST) and not gpu.caps["HasMXScaleSwizzle"]:
        raise SCALE_SWIZZLE_UNSUPPORTED()


SCALE_MEMORY_SWIZZLE_TRANSPORT: Final = Reject(
    "scale-memory-swizzle-transport",
    rule="MXScaleFormat InMemorySwizzle needs MXLoadInst TDM.",
    message="MXScaleFormat is InMemorySwizzle, but MXLoadInst is {MXLoadInst}",
    help="set MXScaleFormat to Auto, or load with TDM",
    keys=["MXScaleFormat", "MXLoadInst", "MXBlockA", "MXBlockB"],
)
SCALE_HOST_SWIZZLE_TRANSPORT: Final = Reject(
    "scale-host-swizzle-transport",
    rule="MXScaleFormat HostPreSwizzle needs MXLoadInst BufferLoad.",
    message="MXScaleFormat is HostPreSwizzle, but MXLoadInst is {MXLoadInst}",
    help="set MXScaleFormat to Auto",
    keys=["MXScaleFormat", "MXLoadInst", "MXBlockA", "MXBlockB"],
)
SCALE_HOST_SWIZZLE_GPU: Final = Reject(
    "scale-host-swizzle-gpu",
    rule="MXScaleFormat HostPreSwizzle needs gfx950.",
    message="MXScaleFormat is HostPreSwizzle on {gpu}",
    help="load with TDM and set MXScaleFormat to Auto",
    keys=["MXScaleFormat", "MXBlockA", "MXBlockB"],
)
SCALE_TDM_FORMAT: Final = Reject(
    "scale-tdm-format",
    rule="MXLoadInst TDM needs MXScaleFormat InMemorySwizzle.",
    message="MXLoadInst is TDM, but MXScaleFormat is {MXScaleFormat}",
    help="set MXScaleFormat to Auto or InMemorySwizzle",
    keys=["MXScaleFormat", "MXLoadInst", "MXBlockA", "MXBlockB"],
)
SCALE_UNSWIZZLED: Final = Reject(
    "scale-unswizzled",
    rule="On gfx1250, a problem with MX scales cannot use MXScaleFormat NoSwizzle.",
    message="the MX scales are not swizzled, which {gpu} cannot read",
    help="set TDMInst to 3, and MXLoadInst and MXScaleFormat to Auto",
    keys=["MXScaleFormat", "TDMInst", "MXLoadInst", "MXBlockA", "MXBlockB"],
)


def scale_format_fits_transport(s: State, p: Problem, gpu: Gpu) -> None:
    """Swizzling in memory goes with TDM, and swizzling on the host with buffer loads on gfx950."""
    if not p.has_mx:
        return
    layout, transport = s.MXScaleFormat, s.MXLoadInst
    if layout == _IN_MEMORY and transport != "TDM":
        raise SCALE_MEMORY_SWIZZLE_TRANSPORT()
    if layout == _ON_HOST and transport != "BufferLoad":
        raise SCALE_HOST_SWIZZLE_TRANSPORT()
    if layout == _ON_HOST and gpu.isa != GFX950:
        raise SCALE_HOST_SWIZZLE_GPU()
    if transport == "TDM" and layout != _IN_MEMORY:
        raise SCALE_TDM_FORMAT()
    if layout == _PLAIN and gpu.isa == GFX1250:
        raise SCALE_UNSWIZZLED()


SCALE_TYPE_MISMATCH: Final = Reject(
    "scale-type-mismatch",
    rule="With WMMA, DataTypeMXSA/B must be E8, except that fp4 operands may also use E5M3 or E4M3, and two fp4 "
    "operands must use the same.",
    message="the scales of @ are {scale}, but its {DataType@} elements take {allowed} here",
    help="change DataTypeMXS@",
    keys=["DataTypeMXS@", "DataType@", "MXBlock@"],
)


def scale_types(s: State, p: Problem, gpu: Gpu) -> None:
    """Scaled WMMA takes E8 scales, or for fp4 also E5M3 or E4M3, the same for both operands."""
    if not (p.has_mx and gpu.caps["HasWMMA_V3"]):
        return
    fp4_scale = None
    for x in s.ab:
        allowed = _SCALE_TYPES.get(x.data_type.letters)
        if not (x.scales and allowed):
            continue
        scale = x.scales.data_type.letters
        if x.data_type.is_float4 and fp4_scale:
            allowed = (fp4_scale,)
        if scale not in allowed:
            raise SCALE_TYPE_MISMATCH(x, scale=scale, allowed=" or ".join(allowed))
        fp4_scale = scale if x.data_type.is_float4 else None


def whole_scale_blocks(s: State, p: Problem, gpu: Gpu) -> None:
    """The kernel serves only a K that holds whole scale blocks."""
    s.AssertSummationElementMultiple = max(s.b.mx_block, s.a.mx_block, s.AssertSummationElementMultiple)


MX_BLOCK_DEEPER_THAN_INSTRUCTION: Final = Reject(
    "mx-block-deeper-than-instruction",
    rule="With MXScaleFormat InMemorySwizzle, MatrixInstK must be at least MXBlockA and MXBlockB.",
    message="MXBlock@ is {MXBlock@}, but MatrixInstK is {MatrixInstK}",
    help="use a deeper matrix instruction",
    keys=["MatrixInstK", "MXBlock@"],
    since="mx-local-read-width",
)
MX_SCALE_READ_TOO_NARROW: Final = Reject(
    "mx-scale-read-too-narrow",
    rule="With MXScaleFormat InMemorySwizzle, an operand that is tile-major in LDS needs a VectorWidthA/B of at least "
    "MatrixInstK divided by MXBlockA/B.",
    message="VectorWidth@ is {VectorWidth@}, but an instruction takes {unit} scales",
    help="raise VectorWidth@ to {unit}",
    keys=["VectorWidth@", "MXBlock@", "UnrollMajorLDS@"],
    since="mx-local-read-width",
)


def whole_scale_units(s: State, p: Problem, gpu: Gpu) -> None:
    """An instruction takes at least one scale, and a tile-major read brings at least one instruction's worth."""
    if not (p.has_mx and gpu.caps["HasWMMA_V3"] and s.MXScaleFormat == "InMemorySwizzle"):
        return
    for x in s.ab:
        if x.mx_block:
            unit = s.MatrixInstK // x.mx_block
            if unit <= 0:
                raise MX_BLOCK_DEEPER_THAN_INSTRUCTION(x)
            if not x.UnrollMajorLDS and x.VectorWidth < unit:
                raise MX_SCALE_READ_TOO_NARROW(x, unit=unit)


MX_FORMAT_HAND_WRITTEN: Final = Reject(
    "mx-format-hand-written",
    rule="MXScaleFormat HostPreSwizzle128x4 is for hand-written kernels on gfx950.",
    message="MXScaleFormat is HostPreSwizzle128x4, which only a hand-written kernel for gfx950 can read",
    help="leave MXScaleFormat at Auto",
    keys=["MXScaleFormat"],
    since="host-tiled-scales",
)


def host_tiled_scales(s: State, p: Problem, gpu: Gpu) -> None:
    """The generator cannot read scales in tiles of 128 rows by 4 blocks."""
    if s.MXScaleFormat == "HostPreSwizzle128x4" and (gpu.isa != GFX950 or hand_written_name(s) is None):
        raise MX_FORMAT_HAND_WRITTEN()
