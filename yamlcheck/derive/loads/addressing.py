"""How global memory is addressed: through buffer descriptors or flat pointers, with offsets in which registers."""

from typing import Final

from ...schema.gpus import Gpu
from ..compute.hardware import GFX1250
from ..model import ABSENT, Problem, Reject, State, derives, first_on
from .grid import loaded_tensors

_DWORD_BYTES: Final = 4
_MOST_SCALAR_OFFSETS: Final = 35


derives("_UseSgprForGRO", "UseSgprForGRO", "AssertFree0ElementMultiple", "AssertFree1ElementMultiple")


def load_defaults(s: State, p: Problem, gpu: Gpu) -> None:
    """Direct-to-LDS starts from the general load layout; later rules take back what cannot be had."""
    s.a.UseGeneralizedNLCOne = s.a.DirectToLds
    s.b.UseGeneralizedNLCOne = s.b.DirectToLds
    s.metadata.UseGeneralizedNLCOne = p.sparse and s.metadata.DirectToLds
    s.mxsa.UseGeneralizedNLCOne = s.mxsb.UseGeneralizedNLCOne = s.StoreSwapAddr = False
    s.a.LocalWriteUseSgpr = s.b.LocalWriteUseSgpr = s.metadata.LocalWriteUseSgpr = False
    # A build keeps the stored working copy of these two, whatever the parameter says.
    if s._UseSgprForGRO is ABSENT:
        s._UseSgprForGRO = s.UseSgprForGRO
    if s.VectorStore == -1:
        s._VectorStore = 1
    elif s._VectorStore is ABSENT:
        s._VectorStore = s.VectorStore


FLAT_LOAD_PREFETCH: Final = Reject(
    "flat-load-prefetch",
    rule="A PrefetchGlobalRead of 2 or more needs an assembly kernel with BufferLoad.",
    message="PrefetchGlobalRead is {PrefetchGlobalRead} in a kernel without buffer loads",
    help="use an assembly kernel with BufferLoad, or set PrefetchGlobalRead to 1",
    keys=["BufferLoad", "PrefetchGlobalRead", "KernelLanguage"],
)
FLAT_LOAD_DIRECT_TO_VGPR: Final = Reject(
    "flat-load-direct-to-vgpr",
    rule="DirectToVgprA/B needs an assembly kernel with BufferLoad.",
    message="DirectToVgpr@ is on in a kernel without buffer loads",
    help="use an assembly kernel with BufferLoad",
    keys=["BufferLoad", "DirectToVgpr@", "KernelLanguage"],
)
FLAT_LOAD_BIAS: Final = Reject(
    "flat-load-bias",
    rule="UseBias needs an assembly kernel with BufferLoad.",
    message="the problem has a bias, but the kernel has no buffer loads",
    help="use an assembly kernel with BufferLoad",
    keys=["BufferLoad", "KernelLanguage", "UseBias"],
)
FLAT_LOAD_SPARSE: Final = Reject(
    "flat-load-sparse",
    rule="A Sparse problem needs an assembly kernel with BufferLoad.",
    message="the problem is sparse, but the kernel has no buffer loads",
    help="use an assembly kernel with BufferLoad",
    keys=["BufferLoad", "KernelLanguage", "Sparse"],
)
FLAT_LOAD_GROUPED: Final = Reject(
    "flat-load-grouped",
    rule="GroupedGemm needs an assembly kernel with BufferLoad.",
    message="the problem is a GroupedGemm, but the kernel has no buffer loads",
    help="use an assembly kernel with BufferLoad",
    keys=["BufferLoad", "KernelLanguage", "GroupedGemm"],
)
FLAT_LOAD_NARROW_TYPE: Final = Reject(
    "flat-load-narrow-type",
    rule="A DataType narrower than 32 bits needs an assembly kernel with BufferLoad.",
    message="{DataType} is narrower than 32 bits, but the kernel has no buffer loads",
    help="use an assembly kernel with BufferLoad",
    keys=["BufferLoad", "KernelLanguage", "DataType"],
)
FLAT_LOAD_TDM: Final = Reject(
    "flat-load-tdm",
    rule="TDMInst needs an assembly kernel with BufferLoad.",
    message="TDMInst is {TDMInst} in a kernel without buffer loads",
    help="use an assembly kernel with BufferLoad",
    keys=["BufferLoad", "TDMInst", "KernelLanguage"],
)


def flat_loads(s: State, p: Problem, gpu: Gpu) -> None:
    """Without buffer loads there is no bounds check in hardware, which rules out most ways to load ahead."""
    s.buffer_load = buffered = bool(s.BufferLoad) and s.KernelLanguage == "Assembly"
    if buffered:
        return
    s.DirectToLds = s.StaggerU = 0
    s.a.DirectToLds = s.b.DirectToLds = s._UseSgprForGRO = False
    if s.PrefetchGlobalRead >= 2:
        raise FLAT_LOAD_PREFETCH()
    for x in s.ab:
        if x.DirectToVgpr:
            raise FLAT_LOAD_DIRECT_TO_VGPR(x)
    if p.UseBias:
        raise FLAT_LOAD_BIAS()
    if p.sparse:
        raise FLAT_LOAD_SPARSE()
    if p.GroupedGemm:
        raise FLAT_LOAD_GROUPED()
    if p.data_type.bytes < _DWORD_BYTES:
        raise FLAT_LOAD_NARROW_TYPE()
    if s.TDMInst:
        raise FLAT_LOAD_TDM()


def instruction_offsets(s: State, p: Problem, gpu: Gpu) -> None:
    """Left at -1, offsets go into the load instruction exactly when it writes to LDS."""
    if s.UseInstOffsetForGRO == -1:
        s.UseInstOffsetForGRO = 1 if s.DirectToLds else 0


SCALAR_OFFSETS_SWIZZLED: Final = Reject(
    "scalar-offsets-swizzled",
    rule="UseSgprForGRO 1 cannot be used with SwizzleTensorA or SwizzleTensorB.",
    message="load offsets are held in scalar registers, but an operand is swizzled",
    help="set UseSgprForGRO, and any stored _UseSgprForGRO, to 0 or -1",
    keys=["_UseSgprForGRO", "SwizzleTensorA", "SwizzleTensorB"],
)


def scalar_offsets(s: State, p: Problem, gpu: Gpu) -> None:
    """Load offsets sit in scalar registers if they are few and unswizzled."""
    swizzled = s.a.swizzled or s.b.swizzled
    if s._UseSgprForGRO == 1 and swizzled:
        raise SCALAR_OFFSETS_SWIZZLED()
    if s._UseSgprForGRO == -1:
        loads = sum(x.NumLoadsCoalesced * x.NumLoadsPerpendicular for x in loaded_tensors(s, p))
        s._UseSgprForGRO = 0 if swizzled or loads > _MOST_SCALAR_OFFSETS else 1


def edge_handling(s: State, p: Problem, gpu: Gpu) -> None:
    """A load that would cross the edge is shifted back inside, which takes a vector register for each offset."""
    if s.a.enableTDM and s.b.enableTDM:
        s.EdgeType = "None"
        return
    s.EdgeType = "ShiftPtr"
    if s._UseSgprForGRO and not (s.a.GuaranteeNoPartial and s.b.GuaranteeNoPartial and s.metadata.GuaranteeNoPartial):
        s._UseSgprForGRO = False


EDGE_LOAD_SPLITS_INSTRUCTION: Final = Reject(
    "edge-load-splits-instruction",
    rule="If B is tile-major, GlobalReadVectorWidthB must divide MatrixInstN or AssertFree1ElementMultiple.",
    message="GlobalReadVectorWidthB {GlobalReadVectorWidthB} does not divide the {MatrixInstN} columns of the "
    "instruction",
    help="choose a GlobalReadVectorWidthB that divides {MatrixInstN}",
    keys=["GlobalReadVectorWidthB", "AssertFree1ElementMultiple", "MatrixInstN", "TransposeB"],
)
MAC_LOAD_WIDTH: Final = Reject(
    "mac-load-width",
    rule="In a MAC kernel, GlobalReadVectorWidthA/B must be 1 or equal to VectorWidthA/B.",
    message="GlobalReadVectorWidth@ is {GlobalReadVectorWidth@}, but VectorWidth@ is {VectorWidth@}",
    help="set GlobalReadVectorWidth@ to 1 or to VectorWidth@",
    keys=["GlobalReadVectorWidth@", "VectorWidth@", "EnableMatrixInstruction"],
)


def shiftable_loads(s: State, p: Problem, gpu: Gpu) -> None:
    """The results of a shifted load can be shifted back only within one instruction or one vector."""
    if s.EnableMatrixInstruction:
        if s.MatrixInstN % s.b.GlobalReadVectorWidth and not s.b.GuaranteeNoPartial:
            raise EDGE_LOAD_SPLITS_INSTRUCTION()
        return
    spares_k = s.UseDotInstruction and gpu.isa[0] == 11  # only there is it known that a load along K is never shifted
    for x in s.ab:
        if (x.tlu or not spares_k) and x.GlobalReadVectorWidth > 1 and x.GlobalReadVectorWidth != x.VectorWidth:
            raise MAC_LOAD_WIDTH(x)


GFX1250_NEEDS_STRIDED_BATCH: Final = Reject(
    "gfx1250-needs-strided-batch",
    rule="On gfx1250, Batched and StridedBatched must be true.",
    message="{key} is false on {gpu}",
    help="set {key} to true",
    since="gfx1250-strided-batches",
)
GFX1250_INITIAL_STRIDES: Final = Reject(
    "gfx1250-initial-strides",
    rule="On gfx1250, UseInitialStridesAB and UseInitialStridesCD must be false.",
    message="{key} is true on {gpu}",
    help="set {key} to false",
    since="gfx1250-strided-batches",
)


def plain_addressing(s: State, p: Problem, gpu: Gpu) -> None:
    """On gfx1250 a problem is a strided batch, and its leading strides are 1."""
    if gpu.isa != GFX1250:
        return
    if key := first_on(StridedBatched=not p.StridedBatched, Batched=not p.Batched):
        raise GFX1250_NEEDS_STRIDED_BATCH(key=key)
    if key := first_on(UseInitialStridesCD=p.UseInitialStridesCD, UseInitialStridesAB=p.UseInitialStridesAB):
        raise GFX1250_INITIAL_STRIDES(key=key)
