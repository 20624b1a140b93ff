"""What the subtile implementation, a second kernel generator for gfx950 and gfx1250, asks of a solution."""

from typing import Final

from ...schema.gpus import Gpu
from ..compute.hardware import GFX950, GFX1250
from ..model import Number, Problem, Reject, State, Tensor, is_power_of_two
from ..model.stand_ins import UNUSABLE_VALUE
from .scales import SCALE_SWIZZLE_DEPTH, is_dual_period
from .strips import strip_layout

_BYTES_PER_LOAD: Final = 16

MX_NEEDS_SUBTILE: Final = Reject(
    "mx-needs-subtile",
    rule="On gfx950, a problem with MX scales needs UseSubtileImpl.",
    message="the problem has MX scales, but UseSubtileImpl is off",
    help="set UseSubtileImpl to true",
    keys=["UseSubtileImpl", "MXBlockA", "MXBlockB"],
)


def subtile_choice(s: State, p: Problem, gpu: Gpu) -> None:
    """Other GPUs ignore the request, and on gfx950 it is the only way to MX scales."""
    s.UseSubtileImpl = subtile = s.UseSubtileImpl and gpu.isa in (GFX950, GFX1250)
    if subtile:
        s.a.VectorWidth = s.b.VectorWidth = 1
        s.SourceSwap = s.Use64bShadowLimit = s.Use64bShadowLimitMX = False
        s.BufferStore = True
    elif p.has_mx and gpu.isa == GFX950:
        raise MX_NEEDS_SUBTILE()


SUBTILE_DEPTH_MULTIPLE: Final = Reject(
    "subtile-depth-multiple",
    rule="With UseSubtileImpl, DepthU must be a multiple of MatrixInstK times LocalSplitU, and for most types of "
    "twice that.",
    message="DepthU {DepthU} is not a multiple of the {unit} that one subtile in each local split covers",
    help="make DepthU a multiple of {unit}",
    keys=["DepthU", "UseSubtileImpl", "MatrixInstK", "LocalSplitU", "DataTypeA"],
)
SUBTILE_TRANSPOSED_MX_DEPTH: Final = Reject(
    "subtile-transposed-mx-depth",
    rule="With UseSubtileImpl, MX scales and a tile-major operand, DepthU must be a power of two.",
    message="DepthU is {DepthU} in a subtile kernel with MX scales and an operand that is not contiguous along K",
    help="make DepthU a power of two",
    keys=["DepthU", "UseSubtileImpl"],
    since="subtile-transposed-fp4",
)


def subtile_depth(s: State, p: Problem, gpu: Gpu) -> None:
    """An iteration covers whole subtiles along K, which are one instruction deep or two."""
    if not s.UseSubtileImpl:
        return
    if s.has("subtile-transposed-fp4"):
        scaled = p.has_mx and not s._DualPeriodMXFP8
        shallow = not scaled and all(x.tlu or x.data_type.is_8bit_float for x in s.ab)
    else:
        shallow = s.a.data_type.is_8bit_float
    unit = (1 if shallow else 2) * s.MatrixInstK * s.LocalSplitU
    if s.DepthU == -1:
        s.DepthU = unit
    if s.DepthU % unit:
        raise SUBTILE_DEPTH_MULTIPLE(unit=unit)
    if s.has("subtile-transposed-fp4") and p.has_mx and (s.a.tlu or s.b.tlu) and not is_power_of_two(s.DepthU):
        raise SUBTILE_TRANSPOSED_MX_DEPTH()


SUBTILE_TRANSPOSED_TYPE: Final = Reject(
    "subtile-transposed-type",
    rule="With UseSubtileImpl in older revisions, a tile-major operand must be half or bf16.",
    message="{DataType@} has no subtile layout when @ is not contiguous in K",
    help="set UseSubtileImpl to false, or use the TN layout",
    keys=["UseSubtileImpl", "Transpose@", "DataType@"],
)


def subtile_layouts(s: State, p: Problem, gpu: Gpu) -> None:
    """Each operand takes the subtile layout of its element size and direction."""
    if not s.UseSubtileImpl:
        return
    for x in s.ab:
        if not x.tlu:
            x.ABTilePair = _k_major_layout(s, x)
        elif s.has("subtile-transposed-fp4"):
            x.ABTilePair = strip_layout(s, gpu, x)
        elif x.data_type.is_half or x.data_type.is_bfloat16:
            x.ABTilePair = "AB_B16_TLU1"
        else:
            raise SUBTILE_TRANSPOSED_TYPE(x)


SUBTILE_TYPE: Final = Reject(
    "subtile-type",
    rule="UseSubtileImpl needs DataTypeA and DataTypeB to be floats of 16 bits or fewer.",
    message="@ holds {DataType@}, which has no subtile layout",
    help="set UseSubtileImpl to false",
    keys=["UseSubtileImpl", "DataType@"],
)


def _k_major_layout(s: State, x: Tensor) -> str:
    kind = x.data_type
    if kind.is_half or kind.is_bfloat16:
        return "AB_B16_W32" if s.WavefrontSize == 32 else "AB_B16"
    if kind.is_8bit_float:
        return "AB_B8"
    if kind.is_6bit_float or kind.is_float4:
        return "AB_B4"
    raise SUBTILE_TYPE(x)


def subtile_scale_loads(s: State, p: Problem, gpu: Gpu) -> None:
    """One load by each thread fetches all the MX scales of an iteration, or of a whole dual period."""
    if not s.UseSubtileImpl:
        return
    _check_scale_loads(s, s.DepthU)
    if is_dual_period(s):
        _check_scale_loads(s, SCALE_SWIZZLE_DEPTH)
    for x in s.scales:
        x.LSC = x.LSP = x.NumTotalPackedLoads = x.NumLoadsCoalesced = x.NumLoadsPerpendicular = 0


SUBTILE_SCALES_EXCEED_LOAD: Final = Reject(
    "subtile-scales-exceed-load",
    rule="With UseSubtileImpl, an operand's MX scales for one DepthU may take at most 16 bytes times NumThreads.",
    message="@ has {needed} bytes of scales in an iteration, but {NumThreads} threads load {capacity}",
    help="lower DepthU or the tile, or add waves",
    keys=["DepthU", "MacroTile#", "NumThreads", "MXBlock@", "UseSubtileImpl"],
)


def _check_scale_loads(s: State, depth: Number) -> None:
    capacity = s.NumThreads * _BYTES_PER_LOAD
    for x in s.ab:
        if x.scales and (needed := depth // x.mx_block * (s.MacroTile1 if x.side else s.MacroTile0)) > capacity:
            raise SUBTILE_SCALES_EXCEED_LOAD(x, needed=needed, capacity=capacity)


SUBTILE_PREFETCH_DEPTH: Final = Reject(
    "subtile-prefetch-depth",
    rule="UseSubtileImpl needs PrefetchGlobalRead 0, 1 or 2.",
    message="PrefetchGlobalRead is {PrefetchGlobalRead}, which a subtile kernel cannot do",
    help="set PrefetchGlobalRead to 0, 1 or 2",
    keys=["PrefetchGlobalRead", "UseSubtileImpl"],
)
SUBTILE_INSTRUCTION_SHAPE: Final = Reject(
    "subtile-instruction-shape",
    rule="UseSubtileImpl needs a 16x16 MatrixInstruction.",
    message="a subtile kernel cannot use a {MatrixInstM}x{MatrixInstN} instruction",
    help="use a 16x16 instruction, or set UseSubtileImpl to false",
    keys=["UseSubtileImpl", "MatrixInstM", "MatrixInstN"],
)
SUBTILE_SCHEDULER: Final = Reject(
    "subtile-scheduler",
    rule="UseSubtileImpl cannot be used with ScheduleIterAlg 1 or 2.",
    message="a subtile kernel cannot use ScheduleIterAlg {ScheduleIterAlg}",
    help="set ScheduleIterAlg to 0 or 3",
    keys=["ScheduleIterAlg", "UseSubtileImpl"],
)


def subtile_main_loop(s: State, p: Problem, gpu: Gpu) -> None:
    """The subtile loop is built from 16x16 instructions, prefetches at most twice and schedules itself."""
    if not s.UseSubtileImpl:
        return
    if s.PrefetchGlobalRead not in (0, 1, 2):
        raise SUBTILE_PREFETCH_DEPTH()
    if s.MatrixInstM != 16 or s.MatrixInstN != 16:
        raise SUBTILE_INSTRUCTION_SHAPE()
    if s._ScheduleIterAlg in (1, 2):
        raise SUBTILE_SCHEDULER()


SUBTILE_SPLIT_U: Final = Reject(
    "subtile-split-u",
    rule="UseSubtileImpl without StreamK needs GlobalSplitU 1.",
    message="GlobalSplitU is {GlobalSplitU} in a subtile kernel without Stream-K",
    help="set GlobalSplitU to 1, or use Stream-K",
    keys=["GlobalSplitU", "StreamK", "UseSubtileImpl"],
)
SUBTILE_STREAM_K_MODE: Final = Reject(
    "subtile-stream-k-mode",
    rule="UseSubtileImpl cannot be used with StreamK 1 or 2.",
    message="a subtile kernel cannot use StreamK {StreamK}",
    help="set StreamK to 0, 3, 4 or 5",
    keys=["StreamK", "UseSubtileImpl"],
)
SUBTILE_DEBUG_STREAM_K: Final = Reject(
    "subtile-debug-stream-k",
    rule="UseSubtileImpl cannot be used with DebugStreamK.",
    message="DebugStreamK is {DebugStreamK} in a subtile kernel",
    help="set DebugStreamK to 0",
    keys=["DebugStreamK", "UseSubtileImpl"],
)


def subtile_work_split(s: State, p: Problem, gpu: Gpu) -> None:
    """A subtile kernel has no split-U reduction, and of Stream-K only modes 3 to 5."""
    if not s.UseSubtileImpl:
        return
    if s.StreamK == 0:
        if s.GlobalSplitU != 1:
            raise SUBTILE_SPLIT_U()
        s.set_support("SupportUserGSU", False)
    elif s.StreamK in (1, 2):
        raise SUBTILE_STREAM_K_MODE()
    elif s.StreamK not in (3, 4, 5):
        raise UNUSABLE_VALUE(key="StreamK", value=s.StreamK)
    if s.DebugStreamK != 0:
        raise SUBTILE_DEBUG_STREAM_K()


SUBTILE_PERSISTENT_PREFETCH_GPU: Final = Reject(
    "subtile-persistent-prefetch-gpu",
    rule="UseSubtileImpl with PrefetchAcrossPersistent needs gfx950.",
    message="a subtile kernel for {gpu} cannot use PrefetchAcrossPersistent",
    help="set PrefetchAcrossPersistent to 0",
    keys=["PrefetchAcrossPersistent", "UseSubtileImpl"],
)
SUBTILE_PERSISTENT_PREFETCH_DEPTH: Final = Reject(
    "subtile-persistent-prefetch-depth",
    rule="UseSubtileImpl with PrefetchAcrossPersistent needs PrefetchGlobalRead 2.",
    message="PrefetchGlobalRead is {PrefetchGlobalRead} in a subtile kernel with PrefetchAcrossPersistent",
    help="set PrefetchGlobalRead to 2, or PrefetchAcrossPersistent to 0",
    keys=["PrefetchAcrossPersistent", "PrefetchGlobalRead", "UseSubtileImpl"],
)
SUBTILE_PERSISTENT_PREFETCH_SCALES: Final = Reject(
    "subtile-persistent-prefetch-scales",
    rule="UseSubtileImpl with PrefetchAcrossPersistent cannot use DirectToVgprMXSA or DirectToVgprMXSB.",
    message="MX scales go straight to registers in a subtile kernel with PrefetchAcrossPersistent",
    help="set DirectToVgprMXSA and DirectToVgprMXSB to false",
    keys=["DirectToVgprMXSA", "DirectToVgprMXSB", "PrefetchAcrossPersistent", "UseSubtileImpl"],
)


def subtile_persistent_prefetch(s: State, p: Problem, gpu: Gpu) -> None:
    """A subtile kernel prefetches its next tile only on gfx950, double-buffered, with its scales in LDS."""
    if not (s.UseSubtileImpl and s.PrefetchAcrossPersistent):
        return
    if gpu.isa != GFX950:
        raise SUBTILE_PERSISTENT_PREFETCH_GPU()
    if s.PrefetchGlobalRead != 2:
        raise SUBTILE_PERSISTENT_PREFETCH_DEPTH()
    if s.mxsa.DirectToVgpr or s.mxsb.DirectToVgpr:
        raise SUBTILE_PERSISTENT_PREFETCH_SCALES()


SUBTILE_ODD_WAVE_TILE: Final = Reject(
    "subtile-odd-wave-tile",
    rule="With UseSubtileImpl and MX scales, both entries of MIWaveTile must be even.",
    message="MIWaveTile {MIWaveTile} has an odd side in a subtile kernel with MX scales",
    help="make both sides of MIWaveTile even",
    keys=["MIWaveTile", "UseSubtileImpl", "MXBlockA", "MXBlockB"],
)


def subtile_wave_tile(s: State, p: Problem, gpu: Gpu) -> None:
    """MX scales are packed for pairs of instructions, so a wave's tile is even both ways."""
    scaled = p.has_mx and s.UseSubtileImpl and s.EnableMatrixInstruction
    if scaled and (s.MIWaveTile[0] % 2 or s.MIWaveTile[1] % 2):
        raise SUBTILE_ODD_WAVE_TILE()
