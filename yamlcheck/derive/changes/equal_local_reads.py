"""On gfx1250, an LDS read of A and one of B bring the same number of bytes."""

from ...schema.gpus import Gpu
from ..passes import local_reads
from ..problem import Problem
from ..state import Rejected, State
from .edits import after, before

CHOSEN = "~AutoLocalRead"  # the operands whose width is left to the derivation


def note_automatic_reads(s: State, p: Problem, gpu: Gpu) -> None:
    """A width is automatic if neither the operand's own nor the common one is written."""
    s[CHOSEN] = [x for x in p.ab if s[x.LocalReadVectorWidth] == -1] if s["LocalReadVectorWidth"] == -1 else ()


def equal_reads(s: State, p: Problem, gpu: Gpu) -> None:
    """Widths that are both written come to the same bytes."""
    if gpu.caps["HasWMMA_V3"] and s["EnableMatrixInstruction"] and not s[CHOSEN]:
        a, b = s["LocalReadVectorWidthA"] * p.a.mac_type.bytes, s["LocalReadVectorWidthB"] * p.b.mac_type.bytes
        if a != b and not (s["enableGLTrA"] or s["enableGLTrB"]):
            raise Rejected("local-reads-unequal", a=f"{a:g}", b=f"{b:g}")


EDITS = (
    before(local_reads.local_read_widths, note_automatic_reads),
    after(local_reads.local_read_widths, equal_reads),
)
