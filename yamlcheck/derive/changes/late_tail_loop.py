"""Whether there is a tail loop is decided once nothing can change AssertSummationElementMultiple any more."""

from ..passes import half_prefetch, mx_formats, tail_folding, transposes
from .edits import before, remove

_MOVED = (
    transposes.sub_byte_edges,
    mx_formats.whole_scale_blocks,
    tail_folding.no_tail_loop,
    tail_folding.tail_in_no_load_loop,
)

EDITS = (*map(remove, _MOVED), before(half_prefetch.half_prefetch_operands, *_MOVED))
