"""PrefetchAcrossPersistent: a Stream-K workgroup starts to load its next tile while it finishes this one."""

import math
from typing import Final

from ...schema.gpus import Gpu
from ..model import Problem, Reject, State

PERSISTENT_PREFETCH_MODE: Final = Reject(
    "persistent-prefetch-mode",
    rule="In older revisions, PrefetchAcrossPersistent needs StreamK 3.",
    message="PrefetchAcrossPersistent is on with StreamK {StreamK}",
    help="set StreamK to 3, or PrefetchAcrossPersistent to 0",
    keys=["PrefetchAcrossPersistent", "StreamK"],
)


def persistent_prefetch_mode(s: State, p: Problem, gpu: Gpu) -> None:
    """The next tile is known ahead only in the static mode."""
    if s.PrefetchAcrossPersistent and s.StreamK != 3:
        raise PERSISTENT_PREFETCH_MODE()


PERSISTENT_PREFETCH_FLAT_LOAD: Final = Reject(
    "persistent-prefetch-flat-load",
    rule="PrefetchAcrossPersistent needs BufferLoad.",
    message="PrefetchAcrossPersistent is on, but BufferLoad is off",
    help="set BufferLoad to true",
    keys=["BufferLoad", "PrefetchAcrossPersistent", "StreamK"],
)
PERSISTENT_PREFETCH_DEPTH: Final = Reject(
    "persistent-prefetch-depth",
    rule="PrefetchAcrossPersistent needs PrefetchGlobalRead 1 or 2.",
    message="PrefetchAcrossPersistent is on with PrefetchGlobalRead {PrefetchGlobalRead}",
    help="set PrefetchGlobalRead to 1 or 2",
    keys=["PrefetchAcrossPersistent", "PrefetchGlobalRead", "StreamK"],
)
PERSISTENT_PREFETCH_ONE_BUFFER: Final = Reject(
    "persistent-prefetch-one-buffer",
    rule="PrefetchAcrossPersistent cannot be used with 1LDSBuffer.",
    message="PrefetchAcrossPersistent and 1LDSBuffer are both on",
    help="set 1LDSBuffer to 0",
    keys=["PrefetchAcrossPersistent", "1LDSBuffer", "StreamK"],
)
PERSISTENT_PREFETCH_DIRECT_TO_VGPR: Final = Reject(
    "persistent-prefetch-direct-to-vgpr",
    rule="PrefetchAcrossPersistent cannot be used with DirectToVgprA or DirectToVgprB.",
    message="PrefetchAcrossPersistent is on, but an operand goes straight to registers",
    help="set PrefetchAcrossPersistent to 0, or turn DirectToVgpr off",
    keys=["PrefetchAcrossPersistent", "DirectToVgprA", "DirectToVgprB", "StreamK"],
)


def persistent_prefetch_buffers(s: State, p: Problem, gpu: Gpu) -> None:
    """The next tile arrives through buffer loads, one or two iterations ahead, in a second LDS buffer."""
    if not s.PrefetchAcrossPersistent:
        return
    if not s.BufferLoad:
        raise PERSISTENT_PREFETCH_FLAT_LOAD()
    if not 1 <= s.PrefetchGlobalRead <= 2:
        raise PERSISTENT_PREFETCH_DEPTH()
    if s.OneLDSBuffer == 1:
        raise PERSISTENT_PREFETCH_ONE_BUFFER()
    if s.a.DirectToVgpr or s.b.DirectToVgpr:
        raise PERSISTENT_PREFETCH_DIRECT_TO_VGPR()


PERSISTENT_PREFETCH_NO_LOAD_LOOP: Final = Reject(
    "persistent-prefetch-no-load-loop",
    rule="PrefetchAcrossPersistent cannot be used with SuppressNoLoadLoop, which removes the iteration that "
    "prefetches the next tile.",
    message="PrefetchAcrossPersistent needs the iteration that SuppressNoLoadLoop removes",
    help="set SuppressNoLoadLoop to false",
    keys=["SuppressNoLoadLoop", "PrefetchAcrossPersistent", "StreamK"],
)


def persistent_prefetch_last_iteration(s: State, p: Problem, gpu: Gpu) -> None:
    """The hand-over happens in the last iteration, which loads nothing of its own. HalfPLR has another place for it."""
    if s.PrefetchAcrossPersistent and s.SuppressNoLoadLoop and not (s.HalfPLR and s.has("persistent-half-prefetch")):
        raise PERSISTENT_PREFETCH_NO_LOAD_LOOP()


PERSISTENT_PREFETCH_SPARSE: Final = Reject(
    "persistent-prefetch-sparse",
    rule="PrefetchAcrossPersistent cannot be used for a Sparse problem.",
    message="PrefetchAcrossPersistent is on for a sparse problem",
    help="set PrefetchAcrossPersistent to 0",
    keys=["PrefetchAcrossPersistent", "Sparse", "StreamK"],
)
PERSISTENT_PREFETCH_STORE_REMAP: Final = Reject(
    "persistent-prefetch-store-remap",
    rule="PrefetchAcrossPersistent cannot be used with StoreRemapVectorWidth, since both need the same LDS.",
    message="PrefetchAcrossPersistent is on with StoreRemapVectorWidth {StoreRemapVectorWidth}",
    help="set StoreRemapVectorWidth to 0",
    keys=["PrefetchAcrossPersistent", "StoreRemapVectorWidth", "StreamK"],
)


def persistent_prefetch_features(s: State, p: Problem, gpu: Gpu) -> None:
    """The hand-over covers neither sparse metadata nor stores that go through LDS."""
    if not s.PrefetchAcrossPersistent:
        return
    if p.sparse:
        raise PERSISTENT_PREFETCH_SPARSE()
    if s.StoreRemapVectorWidth:
        raise PERSISTENT_PREFETCH_STORE_REMAP()


PERSISTENT_PREFETCH_TDM_STAGGER: Final = Reject(
    "persistent-prefetch-tdm-stagger",
    rule="With TDMInst, PrefetchAcrossPersistent needs StaggerU 0.",
    message="StaggerU is {StaggerU} with TDM and PrefetchAcrossPersistent",
    help="set StaggerU to 0",
    keys=["PrefetchAcrossPersistent", "StaggerU", "TDMInst", "StreamK"],
)
PERSISTENT_PREFETCH_TDM_MX_LAYOUT: Final = Reject(
    "persistent-prefetch-tdm-mx-layout",
    rule="With TDMInst and MX scales, PrefetchAcrossPersistent needs a TN problem.",
    message="PrefetchAcrossPersistent is on with TDM for an MX problem that is not TN",
    help="set PrefetchAcrossPersistent to 0",
    keys=["PrefetchAcrossPersistent", "TDMInst", "TransposeA", "TransposeB", "MXBlockA", "MXBlockB", "StreamK"],
)
PERSISTENT_PREFETCH_TDM_ONE_WAVE: Final = Reject(
    "persistent-prefetch-tdm-one-wave",
    rule="With TDMInst, PrefetchAcrossPersistent needs an MIWaveGroup of at least two waves.",
    message="MIWaveGroup {MIWaveGroup} is a single wave, with TDM and PrefetchAcrossPersistent",
    help="use at least two waves, or set PrefetchAcrossPersistent to 0",
    keys=["PrefetchAcrossPersistent", "MIWaveGroup", "TDMInst", "StreamK"],
)


def persistent_prefetch_with_tdm(s: State, p: Problem, gpu: Gpu) -> None:
    """TDM descriptors are handed over unstaggered, by separate waves for A and B, and with MX only for TN."""
    if not (s.PrefetchAcrossPersistent and s.a.enableTDM):
        return
    if s.StaggerU != 0:
        raise PERSISTENT_PREFETCH_TDM_STAGGER()
    if p.has_mx and (s.a.tlu or s.b.tlu):
        raise PERSISTENT_PREFETCH_TDM_MX_LAYOUT()
    if math.prod(s.MIWaveGroup) <= 1:
        raise PERSISTENT_PREFETCH_TDM_ONE_WAVE()


PERSISTENT_PREFETCH_TDM_QUEUE: Final = Reject(
    "persistent-prefetch-tdm-queue",
    rule="With TDMInst, PrefetchAcrossPersistent needs StreamK 3 (WorkAssignment StaticGrid).",
    message="PrefetchAcrossPersistent is on in a TDM kernel with a work queue",
    help="set PrefetchAcrossPersistent to 0, or use StreamK 3 (WorkAssignment StaticGrid)",
    keys=["PrefetchAcrossPersistent", "StreamK", "TDMInst"],
    since="queued-persistent-prefetch",
)


def static_tdm_prefetch(s: State, p: Problem, gpu: Gpu) -> None:
    """TDM descriptors are handed to the next tile only on a static grid."""
    if s.PrefetchAcrossPersistent and s.a.enableTDM and s.StreamK != 3:
        raise PERSISTENT_PREFETCH_TDM_QUEUE()
