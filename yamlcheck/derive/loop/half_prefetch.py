"""HalfPLR: only half of an operand's next LDS reads are fetched ahead, to save registers."""

from typing import Final

from ...schema.gpus import Gpu
from ..model import Problem, Reject, State, overrides

overrides("SuppressNoLoadLoop", "HalfPLR")


def half_prefetch_operands(s: State, p: Problem, gpu: Gpu) -> None:
    """Bit 0 is for A and bit 1 for B. Either way the loop has no separate last iteration."""
    mask = s.HalfPLR
    s.a.HalfPLR, s.b.HalfPLR = bool(mask & 1), bool(mask & 2)
    if mask:
        s.ClusterLocalRead = 0
        s.SuppressNoLoadLoop = True


HALF_PREFETCH_PERSISTENT: Final = Reject(
    "half-prefetch-persistent",
    rule="HalfPLR cannot be used with PrefetchAcrossPersistent, except with StreamKForceDPOnly in newer revisions.",
    message="HalfPLR and PrefetchAcrossPersistent are both on",
    help="set one of them to 0",
    keys=["HalfPLR", "PrefetchAcrossPersistent", "StreamK"],
)


def half_prefetch_persistence(s: State, p: Problem, gpu: Gpu) -> None:
    """Without that last iteration, only a data-parallel kernel has a place to prefetch the next tile."""
    if s.HalfPLR and s.PrefetchAcrossPersistent and not (s.StreamKForceDPOnly and s.has("persistent-half-prefetch")):
        raise HALF_PREFETCH_PERSISTENT()


HALF_PREFETCH_SUBTILE: Final = Reject(
    "half-prefetch-subtile",
    rule="HalfPLR cannot be used with UseSubtileImpl.",
    message="HalfPLR is {HalfPLR} in a subtile kernel",
    help="set HalfPLR to 0",
    keys=["HalfPLR", "UseSubtileImpl"],
)
HALF_PREFETCH_LOCAL_DEPTH: Final = Reject(
    "half-prefetch-local-depth",
    rule="HalfPLR needs PrefetchLocalRead to come to 1.",
    message="HalfPLR is on, but PrefetchLocalRead comes to {PrefetchLocalRead}",
    help="set HalfPLR to 0, or PrefetchLocalRead to 1 in a loop of several steps",
    keys=["HalfPLR", "PrefetchLocalRead"],
)
HALF_PREFETCH_GLOBAL_DEPTH: Final = Reject(
    "half-prefetch-global-depth",
    rule="HalfPLR needs a PrefetchGlobalRead of at least 1.",
    message="HalfPLR is on, but PrefetchGlobalRead is 0",
    help="set PrefetchGlobalRead to 1 or 2",
    keys=["HalfPLR", "PrefetchGlobalRead"],
)
HALF_PREFETCH_ONE_STEP: Final = Reject(
    "half-prefetch-one-step",
    rule="HalfPLR needs a DepthU that gives a LoopIters of at least 2.",
    message="HalfPLR is on, but DepthU {DepthU} makes only one step",
    help="raise DepthU, or set HalfPLR to 0",
    keys=["HalfPLR", "LoopIters"],
)
HALF_PREFETCH_WITHOUT_TDM: Final = Reject(
    "half-prefetch-without-tdm",
    rule="HalfPLR needs TDMInst 3.",
    message="HalfPLR is {HalfPLR} in a kernel without TDM",
    help="set HalfPLR to 0, or TDMInst to 3",
    keys=["HalfPLR", "TDMInst"],
)
HALF_PREFETCH_ODD_TILE: Final = Reject(
    "half-prefetch-odd-tile",
    rule="HalfPLR needs an even MIWaveTile entry for each operand that it covers.",
    message="HalfPLR cannot halve the {MIWaveTile@} instructions along @",
    help="make that side of MIWaveTile even",
    keys=["HalfPLR", "MIWaveTile"],
)
HALF_PREFETCH_MAC: Final = Reject(
    "half-prefetch-mac",
    rule="HalfPLR is for matrix kernels.",
    message="HalfPLR is {HalfPLR} in a kernel without a matrix instruction",
    help="set HalfPLR to 0",
    keys=["HalfPLR", "EnableMatrixInstruction"],
)


def half_prefetch_loop(s: State, p: Problem, gpu: Gpu) -> None:
    """It takes the classic TDM loop of several matrix steps, reading one step ahead, over an even tile."""
    if not s.HalfPLR:
        return
    if s.UseSubtileImpl:
        raise HALF_PREFETCH_SUBTILE()
    if s.PrefetchLocalRead != 1:
        raise HALF_PREFETCH_LOCAL_DEPTH()
    if s.PrefetchGlobalRead == 0:
        raise HALF_PREFETCH_GLOBAL_DEPTH()
    if s.LoopIters == 1:
        raise HALF_PREFETCH_ONE_STEP()
    if not (s.a.enableTDM and s.b.enableTDM):
        raise HALF_PREFETCH_WITHOUT_TDM()
    for x in s.ab:
        if x.HalfPLR and x.MIWaveTile % 2:
            raise HALF_PREFETCH_ODD_TILE(x)
    if not s.EnableMatrixInstruction:
        raise HALF_PREFETCH_MAC()


HALF_PREFETCH_SCHEDULER: Final = Reject(
    "half-prefetch-scheduler",
    rule="HalfPLR needs ScheduleIterAlg 0 or 4.",
    message="HalfPLR is on with ScheduleIterAlg {ScheduleIterAlg}",
    help="set ScheduleIterAlg to 0 or 4",
    keys=["HalfPLR", "ScheduleIterAlg"],
)
HALF_PREFETCH_STREAM_K_SCHEDULER: Final = Reject(
    "half-prefetch-stream-k-scheduler",
    rule="With StreamK, HalfPLR needs ScheduleIterAlg 4.",
    message="HalfPLR is on in a Stream-K kernel with ScheduleIterAlg {ScheduleIterAlg}",
    help="set ScheduleIterAlg to 4",
    keys=["HalfPLR", "ScheduleIterAlg", "StreamK"],
)
HALF_PREFETCH_PACKING: Final = Reject(
    "half-prefetch-packing",
    rule="An operand that HalfPLR covers must be K-major in LDS or be read with LDSTrInst.",
    message="HalfPLR covers @, which has to be packed after it is read",
    help="set LDSTrInst to true, or keep @ contiguous in K with TransposeLDS",
    keys=["HalfPLR", "LDSTrInst", "UnrollMajorLDS@"],
)
HALF_PREFETCH_INNER_UNROLL: Final = Reject(
    "half-prefetch-inner-unroll",
    rule="HalfPLR needs InnerUnroll 1.",
    message="HalfPLR is on with InnerUnroll {InnerUnroll}",
    help="set InnerUnroll to 1",
    keys=["HalfPLR", "InnerUnroll"],
)
HALF_PREFETCH_CONVERSION: Final = Reject(
    "half-prefetch-conversion",
    rule="HalfPLR cannot be used with ConvertAfterDS.",
    message="HalfPLR and ConvertAfterDS are both on",
    help="set HalfPLR to 0",
    keys=["HalfPLR", "ConvertAfterDS"],
)
HALF_PREFETCH_XF32: Final = Reject(
    "half-prefetch-xf32",
    rule="HalfPLR cannot be used in a kernel that emulates TF32.",
    message="HalfPLR is on, but {gpu} emulates TF32",
    help="set HalfPLR to 0",
    keys=["HalfPLR", "UseF32XEmulation"],
)


def half_prefetch_schedule(s: State, p: Problem, gpu: Gpu) -> None:
    """The reads stay in program order, and what they fetch is used as it comes, without packing or conversion."""
    if not s.HalfPLR:
        return
    if s._ScheduleIterAlg != 0:
        raise HALF_PREFETCH_SCHEDULER()
    if s.StreamK != 0 and s.ScheduleIterAlg != 4:
        raise HALF_PREFETCH_STREAM_K_SCHEDULER()
    for x in s.ab:
        if x.HalfPLR and not (x.UnrollMajorLDS or x.enableLDSTr):
            raise HALF_PREFETCH_PACKING(x)
    if s.InnerUnroll != 1:
        raise HALF_PREFETCH_INNER_UNROLL()
    if s.ConvertAfterDS:
        raise HALF_PREFETCH_CONVERSION()
    if s.UseF32XEmulation:
        raise HALF_PREFETCH_XF32()


HALF_PREFETCH_WIDE_READ: Final = Reject(
    "half-prefetch-wide-read",
    rule="For an operand that HalfPLR covers, LocalReadVectorWidth may not exceed MIInputPerThread.",
    message="LocalReadVectorWidth@ is {LocalReadVectorWidth@}, but an instruction takes {MIInputPerThread@} elements",
    help="narrow the read, or leave @ out of HalfPLR",
    keys=["LocalReadVectorWidth@", "LocalReadVectorWidth", "HalfPLR"],
    since="narrow-half-prefetch",
)


def one_step_reads(s: State, p: Problem, gpu: Gpu) -> None:
    """An automatic width is narrowed, with the other operand's in step; a written one is refused."""
    if not (s.HalfPLR and s.EnableMatrixInstruction):
        return
    for x in s.ab:
        if s.HalfPLR >> x.side & 1 and x.LocalReadVectorWidth > x.MIInputPerThread:
            if not x.auto_local_read:
                raise HALF_PREFETCH_WIDE_READ(x)
            for y in s.ab:
                y.LocalReadVectorWidth = min(y.LocalReadVectorWidth, y.MIInputPerThread)


def unclustered_reads(s: State, p: Problem, gpu: Gpu) -> None:
    """HalfPLR ends ClusterLocalRead, so that cannot be what holds a wide read."""
    if s.HalfPLR:
        s.ClusterLocalRead = 0
