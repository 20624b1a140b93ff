"""How the last, partial iteration along K loads its data."""

from ...schema.gpus import Gpu
from ..problem import Problem
from ..state import State
from .hardware import GFX942, GFX950

_MX_K_MULTIPLE = 32
_DWORD_BYTES = 4


def mx_summation_multiple(s: State, p: Problem, gpu: Gpu) -> None:
    """With MX scales and an operand that is contiguous in K, the kernel serves only multiples of 32 in K."""
    if p.has_mx and not (p.a.tlu and p.b.tlu) and s["AssertSummationElementMultiple"] % _MX_K_MULTIPLE:
        s["AssertSummationElementMultiple"] = _MX_K_MULTIPLE


def direct_to_lds_request(s: State, p: Problem, gpu: Gpu) -> None:
    """DirectToLds 1 asks for both operands, 2 for A and 3 for B."""
    s["DirectToLdsA"] = s["DirectToLds"] in (1, 2)
    s["DirectToLdsB"] = s["DirectToLds"] in (1, 3)


def tail_loads(s: State, p: Problem, gpu: Gpu) -> None:
    """The tail keeps wide loads where buffer bounds guard them, and direct-to-LDS where K ends on a dword."""
    buffered = s["BufferLoad"]
    wide = bool(buffered) and gpu.isa in (GFX942, GFX950) and not (p.sparse or p.has_mx or s["UseDotInstruction"])
    for x in p.ab:
        multiple = s[x.AssertFreeElementMultiple if x.tlu else "AssertSummationElementMultiple"]
        ragged = multiple * x.data_type.bytes % _DWORD_BYTES or not buffered or x.mx_block
        if x.tlu:
            s[x.NonDTLTailLoop], s[x.tailLoopOpt] = False, wide
        else:
            s[x.NonDTLTailLoop] = via_registers = bool(ragged) and s[x.DirectToLds] and not s[x.DirectToVgpr]
            s[x.tailLoopOpt] = wide and not via_registers and not s[x.DirectToVgpr]
        if x.scales:
            s[x.scales.NonDTLTailLoop] = s[x.NonDTLTailLoop]
    s["NonDTLTailLoopMetadata"] = bool(p.sparse and s["DirectToLdsMetadata"])
    if p.has_mx:
        s["tailLoopOptMXSA"] = s["tailLoopOptMXSB"] = False
