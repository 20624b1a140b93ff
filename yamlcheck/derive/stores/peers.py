"""Kernels that exchange data with peer GPUs.

FusedA2A GemmA2A sends part of D from the epilogue, and A2AGemm gathers B before the loop. OutputPeerD stores all of D
a second time.
"""

from typing import Final

from ...schema.gpus import Gpu
from ..compute.hardware import GFX1250
from ..model import ABSENT, Crash, Problem, Reject, State, first_on
from ..model.values import number
from ..work.mapping import disable_stagger

_OFF: Final = "Disabled"
_SENDS_D: Final = "GemmA2A"
GATHERS_B: Final = "A2AGemm"
_TILE_SIDES: Final = (128, 256)
_ROUND_BYTES: Final = 128
_LAST_USE_HINT: Final = 3

ALL_TO_ALL_RETIRED: Final = Crash(
    "all-to-all-retired",
    rule="The key FusedGemmA2A has been replaced by FusedA2A.",
    message="FusedGemmA2A is on, a key that has been retired",
    help="write FusedA2A: GemmA2A in its place",
    keys=["FusedGemmA2A"],
    since="all-to-all-modes",
)
ALL_TO_ALL_MODE: Final = Crash(
    "all-to-all-mode",
    rule="FusedA2A is Disabled, GemmA2A or A2AGemm.",
    message="FusedA2A is {FusedA2A}",
    help="use Disabled, GemmA2A or A2AGemm",
    keys=["FusedA2A"],
    since="all-to-all-modes",
)
ALL_TO_ALL_PROBLEM: Final = Crash(
    "all-to-all-problem",
    rule="FusedA2A cannot be used in a sparse or grouped problem, or with a bias, an activation, scaling or an extra "
    "output, and A2AGemm also rules out TransposeB and UseInitialStridesAB.",
    message="FusedA2A is {FusedA2A} in a problem with {key}",
    help="turn {key} off, or set FusedA2A to Disabled",
    keys=["FusedA2A"],
    since="all-to-all-modes",
)


def exchange_problem(s: State, p: Problem, gpu: Gpu) -> None:
    """A build checks this as it constructs the ProblemType, so it holds for hand-written kernels too."""
    if p.FusedGemmA2A:
        raise ALL_TO_ALL_RETIRED()
    if p.FusedA2A == _OFF:
        return
    if p.FusedA2A not in (_SENDS_D, GATHERS_B):
        raise ALL_TO_ALL_MODE()
    gathers = p.FusedA2A == GATHERS_B
    if key := first_on(
        UseBias=p.UseBias,
        UseE=p.UseE,
        UseGateResidual=p.UseGateResidual,
        UseScaleAB=p.UseScaleAB,
        UseScaleCD=p.UseScaleCD,
        UseScaleAlphaVec=p.UseScaleAlphaVec,
        OutputAmaxD=p.OutputAmaxD,
        Sparse=p.sparse,
        GroupedGemm=p.GroupedGemm,
        ActivationType=p.ActivationType != "none",
        TransposeB=gathers and s.b.tlu,
        UseInitialStridesAB=gathers and p.UseInitialStridesAB,
    ):
        raise ALL_TO_ALL_PROBLEM(key=key)


ALL_TO_ALL_TARGET: Final = Reject(
    "all-to-all-target",
    rule="FusedA2A (formerly FusedGemmA2A) needs gfx94x or gfx95x, and the tensor that it exchanges must be bf16.",
    message="{key} is on for {tensor} in {kind} on {gpu}",
    help="turn {key} off",
    keys=[],
    since="fused-all-to-all",
)
ALL_TO_ALL_SPLIT: Final = Reject(
    "all-to-all-split",
    rule="FusedA2A (formerly FusedGemmA2A) needs GlobalSplitU 1 in a kernel that is not persistent.",
    message="{exchange} is on in a kernel that is persistent or splits K",
    help="set GlobalSplitU to 1 in a kernel that is not persistent",
    keys=["GlobalSplitU", "StreamK"],
    since="fused-all-to-all",
)
ALL_TO_ALL_TILE: Final = Reject(
    "all-to-all-tile",
    rule="FusedA2A (formerly FusedGemmA2A) needs MacroTile0 and MacroTile1 each to be 128 or 256.",
    message="{exchange} is on for a tile of {MacroTile0} by {MacroTile1}",
    help="make both sides of the tile 128 or 256",
    keys=["MacroTile0", "MacroTile1"],
    since="fused-all-to-all",
)


def fused_exchange(s: State, p: Problem, gpu: Gpu) -> None:
    """The last workgroup to finish says so, which it can tell only if there is one for each tile."""
    if not p.FusedGemmA2A and p.FusedA2A == _OFF:
        return
    key = "FusedGemmA2A" if p.FusedGemmA2A else "FusedA2A"
    tensor, kind = ("B", s.b.data_type) if p.FusedA2A == GATHERS_B else ("D", p.dest_type)
    if gpu.isa[:2] not in ((9, 4), (9, 5)) or not kind.is_bfloat16:
        raise ALL_TO_ALL_TARGET(key=key, tensor=tensor, kind=kind)
    if s.StreamK or s.GlobalSplitU != 1:
        raise ALL_TO_ALL_SPLIT(exchange=key)
    if s.MacroTile0 not in _TILE_SIDES or s.MacroTile1 not in _TILE_SIDES:
        raise ALL_TO_ALL_TILE(exchange=key)
    s.set_support("SupportUserGSU", False)


GATHER_ROUNDS_UNUSED: Final = Reject(
    "gather-rounds-unused",
    rule="An A2ASubRounds other than 1 needs FusedA2A A2AGemm.",
    message="A2ASubRounds is {A2ASubRounds}, but FusedA2A is not A2AGemm",
    help="set A2ASubRounds to 1",
    keys=["A2ASubRounds"],
    since="all-to-all-modes",
)
GATHER_EXCLUDES: Final = Reject(
    "gather-excludes",
    rule="FusedA2A A2AGemm needs BufferLoad and WorkGroupMappingXCC 1, and cannot be used with UseSubtileImpl, "
    "DirectToVgprA/B, SpaceFillingAlgo or a negative WorkGroupMapping.",
    message="{key} is {value} in a kernel with FusedA2A A2AGemm",
    help="leave {key} at its default",
    keys=["FusedA2A"],
    since="all-to-all-modes",
)


def gathering_kernel(s: State, p: Problem, gpu: Gpu) -> None:
    """B arrives along K in order, so the loop starts at the beginning and has no short cut at the end."""
    if p.FusedA2A != GATHERS_B:
        if s.A2ASubRounds is not ABSENT and s.A2ASubRounds != 1:
            raise GATHER_ROUNDS_UNUSED()
        return
    if key := first_on(
        UseSubtileImpl=s.UseSubtileImpl,
        DirectToVgprA=s.a.DirectToVgpr,
        DirectToVgprB=s.b.DirectToVgpr,
        BufferLoad=not s.BufferLoad,
        WorkGroupMapping=number("WorkGroupMapping", s.stored("WorkGroupMapping")) < 0,
        WorkGroupMappingXCC=s.WorkGroupMappingXCC != 1,
        SpaceFillingAlgo=s.SpaceFillingAlgo,
    ):
        raise GATHER_EXCLUDES(key=key, value=s.value(key))
    disable_stagger(s)
    s.OptNoLoadLoop = 0


GATHER_ROUND_MISALIGNED: Final = Reject(
    "gather-round-misaligned",
    rule="With an A2ASubRounds above 1, DepthU elements of B must come to a multiple of 128 bytes.",
    message="A2ASubRounds is {A2ASubRounds}, and DepthU {DepthU} comes to {size} bytes of B",
    help="set A2ASubRounds to 1, or raise DepthU",
    keys=["DepthU", "A2ASubRounds"],
    since="all-to-all-modes",
)
GATHER_PARTIAL_DEPTH: Final = Reject(
    "gather-partial-depth",
    rule="With FusedA2A A2AGemm, AssertSummationElementMultiple must be 1 or equal to DepthU.",
    message="AssertSummationElementMultiple is {AssertSummationElementMultiple}, with DepthU {DepthU}",
    help="set AssertSummationElementMultiple to {DepthU}",
    keys=["AssertSummationElementMultiple", "DepthU", "FusedA2A"],
    since="all-to-all-modes",
)


def gathered_depth(s: State, p: Problem, gpu: Gpu) -> None:
    """B is gathered an iteration at a time."""
    if p.FusedA2A != GATHERS_B:
        return
    size = int(s.DepthU * s.b.data_type.bytes)
    if s.A2ASubRounds and s.A2ASubRounds != 1 and size % _ROUND_BYTES:
        raise GATHER_ROUND_MISALIGNED(size=size)
    if s.AssertSummationElementMultiple not in (1, s.DepthU):
        raise GATHER_PARTIAL_DEPTH()
    s.AssertSummationElementMultiple = s.DepthU


PEER_OUTPUT_GPU: Final = Reject(
    "peer-output-gpu",
    rule="OutputPeerD is for gfx1250.",
    message="OutputPeerD is on for {gpu}",
    help="set OutputPeerD to false",
    keys=["OutputPeerD"],
    since="peer-output",
)
PEER_OUTPUT_EXCLUDES: Final = Reject(
    "peer-output-excludes",
    rule="OutputPeerD needs BufferStore and GlobalSplitU 1, and cannot be used with, among others, StreamK, "
    "StoreRemapVectorWidth, UseSubtileImpl, UseE or OutputAmaxD.",
    message="OutputPeerD does not work with this value of {key}",
    help="leave {key} at its default",
    keys=["OutputPeerD"],
    since="peer-output",
)


def peer_output(s: State, p: Problem, gpu: Gpu) -> None:
    """The second store is at system scope, which the last-use hint cannot go with."""
    if not p.OutputPeerD:
        return
    if gpu.isa != GFX1250:
        raise PEER_OUTPUT_GPU()
    if key := first_on(
        BufferStore=s.BufferStore != 1,
        TemporalHintD=s.value("TemporalHintD") == _LAST_USE_HINT,
        StreamK=s.StreamK,
        GlobalSplitU=s.GlobalSplitU != 1,
        StoreRemapVectorWidth=s.StoreRemapVectorWidth,
        UseSubtileImpl=s.UseSubtileImpl,
        WorkGroup=s.WorkGroup[2] != 1,
        GroupedGemm=p.GroupedGemm,
        OutputAmaxD=p.OutputAmaxD,
        UseE=p.UseE,
        FusedA2A=p.FusedA2A != _OFF,
    ):
        raise PEER_OUTPUT_EXCLUDES(key=key)
