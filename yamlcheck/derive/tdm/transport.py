"""The tensor data mover (TDM), which copies whole tiles into LDS without the threads' help."""

from typing import Final

from ...schema.gpus import Gpu
from ..model import Problem, Reject, State, Unknown, derives
from ..tiles.limits import refuse_floats

TDM_ONE_OPERAND: Final = Reject(
    "tdm-one-operand",
    rule="TDMInst must be 0 or 3, since TDM moves both operands or neither.",
    message="TDMInst is {TDMInst}",
    help="set TDMInst to 0 or 3",
    keys=["TDMInst"],
)


derives("enableTDM@", "TDMInst")


def tdm_operands(s: State, p: Problem, gpu: Gpu) -> None:
    """TDM moves both operands or neither, and with them any metadata that goes through LDS."""
    mask = s.TDMInst
    s.a.enableTDM, s.b.enableTDM = bool(mask & 1), bool(mask & 2)
    s.metadata.enableTDM = bool(mask and p.sparse and not s.DirectToVgprSparseMetadata)
    if mask not in (0, 3):
        raise TDM_ONE_OPERAND()


TDM_WAVE_COUNT: Final = Reject(
    "tdm-wave-count",
    rule="With TDMInst, the number of waves must be a power of two.",
    message="TDM cannot share its loads among {NumWaves} waves",
    help="make the number of waves a power of two",
    keys=["NumWaves", "TDMInst"],
)


def tdm_waves(s: State, p: Problem, gpu: Gpu) -> None:
    """Even waves move A and odd waves B, each a power-of-two share."""
    waves = s.NumWaves
    if not s.a.enableTDM or waves <= 1:
        return
    if s.has_floats:  # a build tests the bits of their number
        group = [*s.MIWaveGroup, s.MatrixInstN] if s.EnableMatrixInstruction else [s.WorkGroup[0], s.WorkGroup[1]]
        refuse_floats(*group, s.WorkGroup[2], s.WavefrontSize)
    if waves & (waves - 1):
        raise TDM_WAVE_COUNT()


TDM_ELEMENT_TOO_WIDE: Final = Reject(
    "tdm-element-too-wide",
    rule="TDMInst cannot be used with a double-complex DataType.",
    message="TDMInst is {TDMInst} for double complex elements",
    help="set TDMInst to 0",
    keys=["TDMInst", "DataType"],
    since="tdm-layouts",
)
TDM_TRANSPOSES: Final = Reject(
    "tdm-transposes",
    rule="With TDMInst, TransposeLDS must leave each operand in the layout that it has in global memory.",
    message="TransposeLDS {TransposeLDS} would have TDM transpose @",
    help="set TransposeLDS to -1",
    keys=["UnrollMajorLDS@", "TDMInst"],
    since="tdm-layouts",
)
TDM_NEEDS_TRANSPOSING_READ: Final = Reject(
    "tdm-needs-transposing-read",
    rule="With TDMInst, a tile-major operand of 16 bits or fewer needs LDSTrInst.",
    message="@ is tile-major under TDM, but its LDS reads do not transpose",
    help="set LDSTrInst to true",
    keys=["LDSTrInst", "TDMInst", "Transpose@"],
    since="tdm-layouts",
)


def copied_layout(s: State, p: Problem, gpu: Gpu) -> None:
    """LDS has the operand's own direction, and narrow tile-major elements are transposed as they are read."""
    if not s.TDMInst:
        return
    if p.data_type.is_double_complex:
        raise TDM_ELEMENT_TOO_WIDE()
    for x in s.ab:
        if bool(x.UnrollMajorLDS) == x.tlu:
            raise TDM_TRANSPOSES(x)
    for x in s.ab:
        if x.tlu and x.mac_type.bytes <= 2 and not x.enableLDSTr:
            raise TDM_NEEDS_TRANSPOSING_READ(x)


TDM_SINGLE_BUFFER: Final = Reject(
    "tdm-single-buffer",
    rule="With TDMInst, PrefetchGlobalRead 2 cannot be used with 1LDSBuffer.",
    message="1LDSBuffer is on with TDM and PrefetchGlobalRead 2",
    help="set 1LDSBuffer to 0, or PrefetchGlobalRead to 1",
    keys=["1LDSBuffer", "PrefetchGlobalRead", "TDMInst"],
    since="tdm-layouts",
)


def two_buffers(s: State, p: Problem, gpu: Gpu) -> None:
    """With no registers to wait in, a second iteration in flight needs a second buffer."""
    if s.TDMInst:
        if s.OneLDSBuffer == -1:
            s.OneLDSBuffer = 0
        if s.OneLDSBuffer and s.PrefetchGlobalRead == 2:
            raise TDM_SINGLE_BUFFER()


TDM_METADATA_TOO_SHALLOW: Final = Reject(
    "tdm-metadata-too-shallow",
    rule="With TDMInst and tile-major sparse metadata, DepthU must be at least 8 for every two waves.",
    message="{pairs} pairs of waves share {rows} rows of metadata",
    help="raise DepthU, or use fewer waves",
    keys=["DepthU", "NumWaves", "MetadataLayout"],
    since="sparse-layouts",
)


def metadata_shares(s: State, p: Problem, gpu: Gpu) -> None:
    """Each pair of TDM waves moves at least one row of tile-major metadata."""
    if s.metadata.enableTDM and s.metadata.tlu and s.NumWaves > 1 and s.DepthU // 8 < s.NumWaves // 2:
        raise TDM_METADATA_TOO_SHALLOW(rows=s.DepthU // 8, pairs=s.NumWaves // 2)


TDM_SPLIT_WITHDRAWN: Final = Reject(
    "tdm-split-withdrawn",
    rule="TDMSplit is no longer supported, and must be false.",
    message="TDMSplit is true",
    help="set TDMSplit to false",
    keys=["TDMSplit"],
    since="tdm-split-disabled",
)


def unsplit_tdm(s: State, p: Problem, gpu: Gpu) -> None:
    """Each operand is moved by one instruction."""
    if s.TDMSplit:
        raise TDM_SPLIT_WITHDRAWN()


TDM_WAVE_SYNC_SCHEDULER: Final = Reject(
    "tdm-wave-sync-scheduler",
    rule="TDMLoadWaveSync needs ScheduleIterAlg 4.",
    message="TDMLoadWaveSync is on with ScheduleIterAlg {ScheduleIterAlg}",
    help="set ScheduleIterAlg to 4, or TDMLoadWaveSync to false",
    keys=["TDMLoadWaveSync", "ScheduleIterAlg"],
    since="tdm-wave-sync",
)


def wave_sync(s: State, p: Problem, gpu: Gpu) -> None:
    """StinkyTofu inserts the barrier, which means something only between several TDM waves."""
    if s.TDMLoadWaveSync:
        if s.ScheduleIterAlg != 4:
            raise TDM_WAVE_SYNC_SCHEDULER()
        if not s.TDMInst or s.NumWaves <= 1:
            s.TDMLoadWaveSync = False


TDM_FUSE_NEEDS_TDM_WAVES: Final = Reject(
    "tdm-fuse-needs-tdm-waves",
    rule="TDMFuse needs TDMInst and at least two waves, and cannot be used with UseSubtileImpl.",
    message="TDMFuse is {TDMFuse} with TDMInst {TDMInst}, {NumWaves} waves and UseSubtileImpl {UseSubtileImpl}",
    help="set TDMFuse to 0",
    keys=["TDMFuse", "TDMInst", "UseSubtileImpl", "NumWaves"],
    since="tdm-fuse",
)
TDM_FUSE_WAVE_COUNT: Final = Reject(
    "tdm-fuse-wave-count",
    rule="With MX scales on both operands, a TDMFuse above 1 needs two or four waves.",
    message="TDMFuse is {TDMFuse} with {NumWaves} waves",
    help="set TDMFuse to 0 or 1",
    keys=["TDMFuse", "NumWaves"],
    since="tdm-fuse",
)
TDM_FUSE_RESIDENT_A: Final = Reject(
    "tdm-fuse-resident-a",
    rule="With MX scales on both operands, TDMFuse cannot be used with ReuseAcrossPersistent.",
    message="TDMFuse is {TDMFuse} with ReuseAcrossPersistent",
    help="set one of them to 0",
    keys=["TDMFuse", "ReuseAcrossPersistent"],
    since="tdm-fuse",
)
TDM_FUSE_PERSISTENT_PREFETCH: Final = Reject(
    "tdm-fuse-persistent-prefetch",
    rule="With MX scales, TDMFuse cannot be used with PrefetchAcrossPersistent.",
    message="TDMFuse {TDMFuse} puts MX scales on an operand's descriptor, and PrefetchAcrossPersistent is on",
    help="set TDMFuse to 0",
    keys=["TDMFuse", "PrefetchAcrossPersistent"],
    since="tdm-fuse",
)
TDM_FUSE_UNMODELLED: Final = Unknown(
    "tdm-fuse-unmodelled",
    rule="In some revisions, yamlcheck cannot judge TDMFuse with a sparse operand, with MX scales on one operand "
    "only, or with MX scales and PrefetchAcrossPersistent.",
    message="yamlcheck does not know whether this build takes TDMFuse {TDMFuse} with {feature}",
    help="build the solution to be sure",
    keys=["TDMFuse"],
    since="tdm-fuse",
)


def fused_descriptors(s: State, p: Problem, gpu: Gpu) -> None:
    """The members of a descriptor are dealt out to the waves of a classic TDM kernel."""
    grouping = s.TDMFuse
    if not grouping:
        return
    if not s.TDMInst or s.NumWaves <= 1 or s.UseSubtileImpl:
        raise TDM_FUSE_NEEDS_TDM_WAVES()
    both_scaled = s.a.scales and s.b.scales
    if both_scaled and grouping != 1 and s.NumWaves not in (2, 4):
        raise TDM_FUSE_WAVE_COUNT()
    if both_scaled and s.ReuseAcrossPersistent:
        raise TDM_FUSE_RESIDENT_A()
    if not s.has("tdm-fuse-any-scales"):
        if s.PrefetchAcrossPersistent and p.has_mx:
            raise TDM_FUSE_PERSISTENT_PREFETCH()
        if p.sparse or len(s.scales) == 1:
            raise TDM_FUSE_UNMODELLED(feature="a sparse operand" if p.sparse else "scales on one operand")
    elif s.PrefetchAcrossPersistent and p.has_mx:
        # The followed commit no longer lists this as refused, but the function that decides it was not to be had.
        raise TDM_FUSE_UNMODELLED(feature="MX scales and PrefetchAcrossPersistent")
