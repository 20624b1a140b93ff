"""TDM copies a tile as it lies in memory, and writes it while the last one is still being read."""

from ...schema.gpus import Gpu
from ..passes import tdm_transport
from ..problem import Problem
from ..state import Rejected, State
from .edits import after


def copied_layout(s: State, p: Problem, gpu: Gpu) -> None:
    """LDS has the operand's own direction, and narrow tile-major elements are transposed as they are read."""
    if not s["TDMInst"]:
        return
    if p.data_type.is_double_complex:
        raise Rejected("tdm-element-too-wide")
    for x in p.ab:
        if bool(s[x.UnrollMajorLDS]) == x.tlu:
            raise Rejected("tdm-transposes", x)
    for x in p.ab:
        if x.tlu and x.mac_type.bytes <= 2 and not s[x.enableLDSTr]:
            raise Rejected("tdm-needs-transposing-read", x)


def two_buffers(s: State, p: Problem, gpu: Gpu) -> None:
    """With no registers to wait in, a second iteration in flight needs a second buffer."""
    if s["TDMInst"]:
        if s["1LDSBuffer"] == -1:
            s["1LDSBuffer"] = 0
        if s["1LDSBuffer"] and s["PrefetchGlobalRead"] == 2:
            raise Rejected("tdm-single-buffer")


EDITS = (after(tdm_transport.tdm_operands, copied_layout), after(tdm_transport.tdm_waves, two_buffers))
