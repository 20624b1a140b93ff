"""A data-parallel kernel with HalfPLR prefetches its next tile outside the last iteration, which it lacks."""

from ..passes import half_prefetch, persistent_prefetch
from .edits import waive

EDITS = (
    waive(persistent_prefetch.persistent_prefetch_last_iteration, when=lambda s, p, gpu: s["HalfPLR"]),
    waive(half_prefetch.half_prefetch_persistence, when=lambda s, p, gpu: s["StreamKForceDPOnly"]),
)
