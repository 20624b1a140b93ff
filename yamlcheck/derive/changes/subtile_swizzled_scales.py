"""The subtile generator knows MX scales only in a swizzled layout."""

from ...schema.gpus import Gpu
from ..passes import mx_formats
from ..problem import Problem
from ..state import Rejected, State
from .edits import after


def swizzled_scales(s: State, p: Problem, gpu: Gpu) -> None:
    """Plain scales would be read from the wrong places."""
    if p.has_mx and s["UseSubtileImpl"] and s["MXScaleFormat"] == "NoSwizzle":
        raise Rejected("subtile-plain-scales")


EDITS = (after(mx_formats.scale_format_fits_transport, swizzled_scales),)
