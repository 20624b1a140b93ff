"""Tiles that hang over the edge of the matrix."""

from ...schema.gpus import Gpu
from ..problem import Problem
from ..state import Rejected, State


def edge_handling(s: State, p: Problem, gpu: Gpu) -> None:
    """A load that would cross the edge is shifted back inside, which takes a vector register for each offset."""
    if s["enableTDMA"] and s["enableTDMB"]:
        s["EdgeType"] = "None"
        return
    s["EdgeType"] = "ShiftPtr"
    if s["_UseSgprForGRO"] and not (
        s["GuaranteeNoPartialA"] and s["GuaranteeNoPartialB"] and s["GuaranteeNoPartialMetadata"]
    ):
        s["_UseSgprForGRO"] = False


def shiftable_loads(s: State, p: Problem, gpu: Gpu) -> None:
    """The results of a shifted load can be shifted back only within one instruction or one vector."""
    if s["EnableMatrixInstruction"]:
        if s["MatrixInstN"] % s["GlobalReadVectorWidthB"] and not s["GuaranteeNoPartialB"]:
            raise Rejected("edge-load-splits-instruction")
        return
    for x in p.ab:
        if s[x.GlobalReadVectorWidth] > 1 and s[x.GlobalReadVectorWidth] != s[x.VectorWidth]:
            raise Rejected("mac-load-width", x)
