"""TDMFuse 1 puts each operand's MX scales on its descriptor; 2 and 3 put both on that of A or of B."""

from ...schema.gpus import Gpu
from ..passes import tdm_transport
from ..problem import Problem
from ..state import Rejected, State, Unconfirmed
from .edits import after


def fused_descriptors(s: State, p: Problem, gpu: Gpu) -> None:
    """The members of a descriptor are dealt out to the waves of a classic TDM kernel."""
    grouping = s.get("TDMFuse")
    if not grouping:
        return
    if not s["TDMInst"] or s["NumWaves"] <= 1 or s["UseSubtileImpl"]:
        raise Rejected("tdm-fuse-needs-tdm-waves")
    both_scaled = p.a.scales and p.b.scales
    if both_scaled and grouping != 1 and s["NumWaves"] not in (2, 4):
        raise Rejected("tdm-fuse-wave-count")
    if both_scaled and s.get("ReuseAcrossPersistent"):
        raise Rejected("tdm-fuse-resident-a")
    if p.sparse or s["PrefetchAcrossPersistent"] or (p.has_mx and not both_scaled):
        raise Unconfirmed("tdm-fuse-unmodelled")


EDITS = (after(tdm_transport.tdm_waves, fused_descriptors),)
