"""How global memory is addressed: through buffer descriptors or flat pointers, with offsets in which registers."""

from ...schema.gpus import Gpu
from ..problem import Problem
from ..state import Rejected, State

_DWORD_BYTES = 4
_MOST_SCALAR_OFFSETS = 35


def load_defaults(s: State, p: Problem, gpu: Gpu) -> None:
    """Direct-to-LDS starts from the general load layout; later rules take back what cannot be had."""
    s["UseGeneralizedNLCOneA"] = s["DirectToLdsA"]
    s["UseGeneralizedNLCOneB"] = s["DirectToLdsB"]
    s["UseGeneralizedNLCOneMetadata"] = p.sparse and s["DirectToLdsMetadata"]
    s["UseGeneralizedNLCOneMXSA"] = s["UseGeneralizedNLCOneMXSB"] = s["StoreSwapAddr"] = False
    s["LocalWriteUseSgprA"] = s["LocalWriteUseSgprB"] = s["LocalWriteUseSgprMetadata"] = False
    # A build keeps the stored working copy of these two, whatever the parameter says.
    s.setdefault("_UseSgprForGRO", s["UseSgprForGRO"])
    s.setdefault("_VectorStore", s["VectorStore"])
    if s["VectorStore"] == -1:
        s["_VectorStore"] = 1


def flat_loads(s: State, p: Problem, gpu: Gpu) -> None:
    """Without buffer loads there is no bounds check in hardware, which rules out most ways to load ahead."""
    s["~BufferLoad"] = buffered = s["BufferLoad"] and s["KernelLanguage"] == "Assembly"
    if buffered:
        return
    s["DirectToLds"] = s["StaggerU"] = 0
    s["DirectToLdsA"] = s["DirectToLdsB"] = s["_UseSgprForGRO"] = False
    if s["PrefetchGlobalRead"] >= 2:
        raise Rejected("flat-load-prefetch")
    for x in p.ab:
        if s[x.DirectToVgpr]:
            raise Rejected("flat-load-direct-to-vgpr", x)
    if p.values["UseBias"]:
        raise Rejected("flat-load-bias")
    if p.sparse:
        raise Rejected("flat-load-sparse")
    if p.values["GroupedGemm"]:
        raise Rejected("flat-load-grouped")
    if p.data_type.bytes < _DWORD_BYTES:
        raise Rejected("flat-load-narrow-type")
    if s["TDMInst"]:
        raise Rejected("flat-load-tdm")


def instruction_offsets(s: State, p: Problem, gpu: Gpu) -> None:
    """Left at -1, offsets go into the load instruction exactly when it writes to LDS."""
    if s["UseInstOffsetForGRO"] == -1:
        s["UseInstOffsetForGRO"] = 1 if s["DirectToLds"] else 0


def scalar_offsets(s: State, p: Problem, gpu: Gpu) -> None:
    """Load offsets sit in scalar registers if they are few and unswizzled."""
    swizzled = p.a.swizzled or p.b.swizzled
    if s["_UseSgprForGRO"] == 1 and swizzled:
        raise Rejected("scalar-offsets-swizzled")
    if s["_UseSgprForGRO"] == -1:
        metadata = p.metadata if p.sparse and not s["DirectToVgprSparseMetadata"] else None
        loaded = filter(None, (p.a, p.b, p.a.scales, p.b.scales, metadata))
        loads = sum(s[x.NumLoadsCoalesced] * s[x.NumLoadsPerpendicular] for x in loaded)
        s["_UseSgprForGRO"] = 0 if swizzled or loads > _MOST_SCALAR_OFFSETS else 1
