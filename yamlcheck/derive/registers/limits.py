"""How many vector registers a GPU has."""

from functools import cache
from typing import NamedTuple

from ...schema.gpus import Gpu


class Limits(NamedTuple):
    ordinary: int  # what a thread can address
    accumulation: int  # more, which only the sums of a matrix instruction can use
    of_a_cu: int  # a whole workgroup must fit into these
    is_unified: bool  # both kinds come out of `of_a_cu`; otherwise each kind has that many


@cache
def limits_of(gpu: Gpu) -> Limits:
    """Where revisions of the generator differ, these are the largest figures."""
    generation = gpu.isa[0]
    if gpu.isa[:2] == (12, 5):
        return Limits(1024, 0, 4096 * 32, False)
    if generation >= 11:
        return Limits(256, 0, 2 * gpu.registers_of_a_simd * 32, False)
    if generation == 10:
        return Limits(256, 0, 1024 * 32, False)
    is_unified = gpu.caps["HasAccCD"]
    return Limits(256, 256 if gpu.caps["HasMFMA"] else 0, (2048 if is_unified else 1024) * 64, is_unified)
