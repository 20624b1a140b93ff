"""The tensor data mover (TDM), which copies whole tiles into LDS without the threads' help."""

from ...schema.gpus import Gpu
from ..problem import Problem
from ..state import Rejected, State


def tdm_operands(s: State, p: Problem, gpu: Gpu) -> None:
    """TDM moves both operands or neither, and with them any metadata that goes through LDS."""
    mask = s["TDMInst"]
    s["enableTDMA"], s["enableTDMB"] = bool(mask & 1), bool(mask & 2)
    s["enableTDMMetadata"] = bool(mask and p.sparse and not s["DirectToVgprSparseMetadata"])
    if mask not in (0, 3):
        raise Rejected("tdm-one-operand")


def tdm_waves(s: State, p: Problem, gpu: Gpu) -> None:
    """Even waves move A and odd waves B, each a power-of-two share."""
    waves = s["NumWaves"]
    if s["enableTDMA"] and waves > 1 and waves & (waves - 1):
        raise Rejected("tdm-wave-count")
