"""MX block scales: how they are loaded, how they are laid out, and which scale goes with which element."""

from ...schema.gpus import Gpu
from ..problem import Problem
from ..state import Rejected, State
from .hardware import GFX950, GFX1250

_IN_MEMORY, _ON_HOST, _PLAIN = "InMemorySwizzle", "HostPreSwizzle", "NoSwizzle"
_SCALE_TYPES = {**dict.fromkeys(("F8", "F8N", "B8", "B8N", "F6", "B6"), ("E8",)), "F4": ("E8", "E5M3", "F8")}


def scale_transport(s: State, p: Problem, gpu: Gpu) -> None:
    """Scales travel as the operands do: all by TDM, or all by buffer loads."""
    if s["MXLoadInst"] == "Auto":
        s["MXLoadInst"] = "TDM" if s["TDMInst"] != 0 else "BufferLoad"
    transport = s["MXLoadInst"]
    if transport == "GlobalLoad":
        raise Rejected("scale-global-load")
    if transport == "TDM":
        if not gpu.caps["HasTDM"]:
            raise Rejected("scale-tdm-unsupported")
        if s["TDMInst"] == 0:
            s["TDMInst"] = 3
    elif s["TDMInst"] != 0:
        raise Rejected("scale-transport-not-tdm")


def scale_format(s: State, p: Problem, gpu: Gpu) -> None:
    """Left on Auto, TDM swizzles the scales as it loads them, and for gfx950 the host has done so."""
    if s["MXScaleFormat"] == "Auto":
        by_host = p.has_mx and gpu.isa == GFX950
        s["MXScaleFormat"] = _IN_MEMORY if s["MXLoadInst"] == "TDM" else _ON_HOST if by_host else _PLAIN
    if s["MXScaleFormat"] in (_IN_MEMORY, _ON_HOST) and not gpu.caps["HasMXScaleSwizzle"]:
        raise Rejected("scale-swizzle-unsupported")


def scale_format_fits_transport(s: State, p: Problem, gpu: Gpu) -> None:
    """Swizzling in memory goes with TDM, and swizzling on the host with buffer loads on gfx950."""
    if not p.has_mx:
        return
    layout, transport = s["MXScaleFormat"], s["MXLoadInst"]
    if layout == _IN_MEMORY and transport != "TDM":
        raise Rejected("scale-memory-swizzle-transport")
    if layout == _ON_HOST and transport != "BufferLoad":
        raise Rejected("scale-host-swizzle-transport")
    if layout == _ON_HOST and gpu.isa != GFX950:
        raise Rejected("scale-host-swizzle-gpu")
    if transport == "TDM" and layout != _IN_MEMORY:
        raise Rejected("scale-tdm-format")
    if layout == _PLAIN and gpu.isa == GFX1250:
        raise Rejected("scale-unswizzled")


def scale_types(s: State, p: Problem, gpu: Gpu) -> None:
    """Scaled WMMA takes E8 scales, or for fp4 also E5M3 or E4M3, the same for both operands."""
    if not (p.has_mx and gpu.caps["HasWMMA_V3"]):
        return
    fp4_scale = None
    for x in p.ab:
        allowed = _SCALE_TYPES.get(x.data_type.letters)
        if not (x.scales and allowed):
            continue
        scale = x.scales.data_type.letters
        if x.data_type.is_float4 and fp4_scale:
            allowed = (fp4_scale,)
        if scale not in allowed:
            raise Rejected("scale-type-mismatch", x, scale=scale, allowed=" or ".join(allowed))
        fp4_scale = scale if x.data_type.is_float4 else None


def whole_scale_blocks(s: State, p: Problem, gpu: Gpu) -> None:
    """The kernel serves only a K that holds whole scale blocks."""
    s["AssertSummationElementMultiple"] = max(p.b.mx_block, p.a.mx_block, s["AssertSummationElementMultiple"])
