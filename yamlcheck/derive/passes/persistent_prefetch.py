"""PrefetchAcrossPersistent: a Stream-K workgroup starts to load its next tile while it finishes this one."""

import math

from ...schema.gpus import Gpu
from ..problem import Problem
from ..state import Rejected, State


def persistent_prefetch_mode(s: State, p: Problem, gpu: Gpu) -> None:
    """The next tile is known ahead only in the static mode."""
    if s["PrefetchAcrossPersistent"] and s["StreamK"] != 3:
        raise Rejected("persistent-prefetch-mode")


def persistent_prefetch_buffers(s: State, p: Problem, gpu: Gpu) -> None:
    """The next tile arrives through buffer loads, one or two iterations ahead, in a second LDS buffer."""
    if not s["PrefetchAcrossPersistent"]:
        return
    if not s["BufferLoad"]:
        raise Rejected("persistent-prefetch-flat-load")
    if not 1 <= s["PrefetchGlobalRead"] <= 2:
        raise Rejected("persistent-prefetch-depth")
    if s["1LDSBuffer"] == 1:
        raise Rejected("persistent-prefetch-one-buffer")
    if s["DirectToVgprA"] or s["DirectToVgprB"]:
        raise Rejected("persistent-prefetch-direct-to-vgpr")


def persistent_prefetch_last_iteration(s: State, p: Problem, gpu: Gpu) -> None:
    """The hand-over happens in the last iteration, the one that loads nothing of its own."""
    if s["PrefetchAcrossPersistent"] and s["SuppressNoLoadLoop"]:
        raise Rejected("persistent-prefetch-no-load-loop")


def persistent_prefetch_features(s: State, p: Problem, gpu: Gpu) -> None:
    """The hand-over covers neither sparse metadata nor stores that go through LDS."""
    if not s["PrefetchAcrossPersistent"]:
        return
    if p.sparse:
        raise Rejected("persistent-prefetch-sparse")
    if s["StoreRemapVectorWidth"]:
        raise Rejected("persistent-prefetch-store-remap")


def persistent_prefetch_with_tdm(s: State, p: Problem, gpu: Gpu) -> None:
    """TDM descriptors are handed over unstaggered, by separate waves for A and B, and with MX only for TN."""
    if not (s["PrefetchAcrossPersistent"] and s["enableTDMA"]):
        return
    if s["StaggerU"] != 0:
        raise Rejected("persistent-prefetch-tdm-stagger")
    if p.has_mx and (p.a.tlu or p.b.tlu):
        raise Rejected("persistent-prefetch-tdm-mx-layout")
    if math.prod(s["MIWaveGroup"]) <= 1:
        raise Rejected("persistent-prefetch-tdm-one-wave")
