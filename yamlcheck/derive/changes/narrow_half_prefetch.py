"""HalfPLR has registers for one matrix step in each half, so an LDS read may not feed several."""

from ...schema.gpus import Gpu
from ..passes import local_reads, main_loop
from ..problem import Problem
from ..state import Rejected, State
from .edits import after, before
from .equal_local_reads import CHOSEN, note_automatic_reads


def one_step_reads(s: State, p: Problem, gpu: Gpu) -> None:
    """An automatic width is narrowed, with the other operand's in step; a written one is refused."""
    if not (s["HalfPLR"] and s["EnableMatrixInstruction"]):
        return
    for x in p.ab:
        if s["HalfPLR"] >> x.side & 1 and s[x.LocalReadVectorWidth] > s[x.MIInputPerThread]:
            if x not in s[CHOSEN]:
                raise Rejected("half-prefetch-wide-read", x)
            for y in p.ab:
                s[y.LocalReadVectorWidth] = min(s[y.LocalReadVectorWidth], s[y.MIInputPerThread])


def unclustered_reads(s: State, p: Problem, gpu: Gpu) -> None:
    """HalfPLR ends ClusterLocalRead, so that cannot be what holds a wide read."""
    if s["HalfPLR"]:
        s["ClusterLocalRead"] = 0


EDITS = (
    before(local_reads.local_read_widths, note_automatic_reads),
    after(local_reads.local_read_widths, one_step_reads),
    before(main_loop.wide_reads, unclustered_reads),
)
