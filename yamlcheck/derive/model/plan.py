"""How LDSSegmentInterleave lays out a buffer, as handed from the pass that plans it to those that size LDS."""

from typing import Any, Final, NamedTuple

SEGMENT_BYTES: Final = 64 * 1024
NEEDS_TWO_BUFFERS: Final = "it needs two LDS buffers (1LDSBuffer 0)"


class Plan(NamedTuple):
    """A layout, or the reason why there is none."""

    obstacle: str | None = None
    offsets: dict[str, Any] | None = None
    span: int = 0  # where a buffer ends if the layout is aligned; 0 if it is tight


OFF: Final = Plan("it is off")
