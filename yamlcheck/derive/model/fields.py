"""The keys of a solution that the derivation reads or writes, under upstream's names.

The class that declares a field says how it is filled. Those of A, B and the other tensors are in `tensor.py`.
"""

from dataclasses import dataclass
from typing import Any

from .values import Flag, Number, Numbers


@dataclass(slots=True, init=False, eq=False, repr=False)
class WrittenNumbers:
    """Filled from the solution. Using one that it lacks stops the derivation."""

    AdaptiveGemmGSUA: Number
    AdaptiveGemmNTAB: Number
    AssertSummationElementMultiple: Number
    ClusterLocalRead: Number
    DebugStreamK: Number
    DepthU: Number
    DirectToLds: Number
    DtlPlusLdsBuf: Number
    EnableMatrixInstruction: Number
    ExtraLatencyForLR: Number
    GlobalSplitU: Number
    HalfPLR: Number
    InitCIterWmma: Number
    InnerUnroll: Number
    InterleaveAlpha: Number
    LDSSegmentInterleave: Number
    LocalReadVectorWidth: Number
    MIInputPerThread: Number
    MIOutputVectorWidth: Number
    MatrixInstB: Number
    MatrixInstBM: Number
    MatrixInstBN: Number
    MatrixInstK: Number
    MatrixInstM: Number
    MatrixInstN: Number
    MaxLDS: Number
    MaxOccupancy: Number
    MbskPrefetchMethod: Number
    MinGRIncPerMfma: Number
    NumElementsPerBatchStore: Number
    OneLDSBuffer: Number
    OptNoLoadLoop: Number
    PrefetchAcrossPersistent: Number
    PrefetchGL2: Number
    PrefetchGlobalRead: Number
    PrefetchLocalRead: Number
    ScheduleGROverBarrier: Number
    ScheduleGlobalRead: Number
    ScheduleIterAlg: Number
    ScheduleLocalWrite: Number
    StaggerU: Number
    StaggerUMapping: Number
    StaggerUStride: Number
    StoreRemapVectorWidth: Number
    StoreSyncOpt: Number
    StoreVectorWidth: Number
    StreamK: Number
    StreamKAtomic: Number
    StreamKFixupTreeReduction: Number
    SwapGlobalReadOrder: Number
    TDMInst: Number
    TDMIterateMode: Number
    TransposeLDS: Number
    TransposeLDSMetadata: Number
    UnrollLoopSwapGlobalReadOrder: Number
    UseCustomMainLoopSchedule: Number
    UseInstOffsetForGRO: Number
    UsePLRPack: Number
    WavefrontSize: Number
    WorkGroupMappingXCC: Number


@dataclass(slots=True, init=False, eq=False, repr=False)
class WrittenLists(WrittenNumbers):
    """Likewise."""

    ClusterDim: Numbers
    ISA: Numbers
    MIBlock: Numbers
    MIWaveGroup: Numbers
    MIWaveTile: Numbers
    MacroTile: Numbers
    MatrixInstruction: Numbers
    ThreadTile: Numbers
    WorkGroup: Numbers


# A list with fewer items than this stops a build as soon as it is indexed.
LIST_LENGTHS = {
    "ClusterDim": 2,
    "ISA": 3,
    "MIBlock": 6,
    "MIWaveGroup": 2,
    "MIWaveTile": 2,
    "MacroTile": 2,
    "MatrixInstruction": 0,
    "ThreadTile": 2,
    "WorkGroup": 3,
}


@dataclass(slots=True, init=False, eq=False, repr=False)
class WrittenFlags(WrittenLists):
    """Filled from the solution, and ABSENT if it lacks them."""

    A2ASubRounds: Flag
    ActivationAlt: Flag
    ActivationFuncCall: Flag
    ActivationFused: Flag
    BufferLoad: Flag
    BufferStore: Flag
    CompactLoopStore: Flag
    ConvertAfterDS: Flag
    CustomKernel: Flag
    CustomKernelName: Flag
    DebugPersistentKernelLoopForever: Flag
    DirectToVgprSparseMetadata: Flag
    ExpandPointerSwap: Flag
    ForceDisableShadowInit: Flag
    GlobalReadPerMfma: Flag  # the one number that is rightly a float
    GlobalSplitUAlgorithm: Flag
    GlobalSplitUWorkGroupMappingRoundRobin: Flag
    GroupLoadStore: Flag
    KernelLanguage: Flag
    LDSSegmentBRotate: Flag
    LDSTrInst: Flag
    LDSTrStoreShuffle: Flag
    MIArchVgpr: Flag
    MXLoadInst: Flag
    MXScaleFormat: Flag
    PersistentXCCMapping: Flag
    PrefetchGL2SAddr: Flag
    PrefetchGlobalReadA: Flag
    PrefetchGlobalReadB: Flag
    PreloadKernArgs: Flag
    ReuseAcrossPersistent: Flag
    SolutionIndex: Flag
    SourceSwap: Flag
    SpaceFillingAlgo: Flag
    StinkyTofuRegisterAllocation: Flag
    StorePriorityOpt: Flag
    StreamKForceDPOnly: Flag
    StreamKWorkStealing: Flag
    StreamKXCCMapping: Flag
    SuppressNoLoadLoop: Flag
    SwInstructionPrefetch: Flag
    TDMFuse: Flag
    TDMLoadWaveSync: Flag
    TDMSplit: Flag
    TDMStoreInst: Flag
    TailloopInNll: Flag
    Use64bShadowLimit: Flag
    Use64bShadowLimitMX: Flag
    UseDualFMAC: Flag
    UseSgprForGRO: Flag
    UseSubtileImpl: Flag
    Valid: Flag
    VectorStore: Flag
    WaveSplitK: Flag
    WorkGroupReduction: Flag
    WorkQueueStealing: Flag
    _DualPeriodMXFP8: Flag
    _UseSgprForGRO: Flag
    _VectorStore: Flag


@dataclass(slots=True, init=False, eq=False, repr=False)
class DerivedKeys(WrittenFlags):
    """Unset until a pass computes them, whatever the solution stores."""

    AssignedDerivedParameters: bool
    AssignedProblemIndependentDerivedParameters: bool
    BatchSizeEqual: int
    CUOccupancy: int
    ClusterBarrier: bool
    ESMRuntimeGate: bool
    EdgeType: str
    EnableF32XdlMathOp: bool
    EnableStinkyTofuESM2: bool
    ExpertSchedulingMode: int
    ForceUnrollSubIter: bool
    GlobalWriteVectorWidth: int
    InternalSupportParams: dict[str, object]
    LDSSegInterleaveOffsets: dict[str, Any] | None
    LdsBytesNoAmax: int
    LdsInitCVgprs: bool
    LdsNumBytes: int
    LdsOffsetBias: int
    LdsOffsetBiasGSU: int
    LdsOffsetBiasNonGSU: int
    LdsOffsetBlkA: int
    LdsOffsetBlkB: int
    LocalReadVectorWidthMXS: Number
    LocalSplitU: int
    LocalSplitUReuseLDS: int
    LoopIters: int
    LoopUnroll: int
    MIRegPerOut: int
    MacroTile0: int
    MacroTile1: int
    MathClocksUnrolledLoop: int
    MfmaInitCVgprs: bool
    Multicast: bool
    NoLdsWriteCode: bool
    NoTailLoop: bool
    NumDotElements: int
    NumElementsPerThread: int
    NumGlobalWriteVectorsPerThread: int
    NumLdsBlk: int
    NumMbskPrefetchElements: Number
    NumThreads: int
    NumWaveSplitK: int
    NumWaves: int
    PackedC0IdxChars: list[str]
    PackedC0IndicesX: list[int]
    PackedC1IdxChars: list[str]
    PackedC1IndicesX: list[int]
    PrefetchGL2Inc64Bit: bool
    StoreSwapAddr: bool
    SubGroup0: int
    SubGroup1: int
    SynchronizerSizeCheck: int
    TDMPlusLdsBuf: int
    ThreadTile0: int
    ThreadTile1: int
    ULSGRODoubleG2L: int
    UseDirect32XEmulation: bool
    UseDirect32XEmulationInterleaveTreg: bool
    UseDot2F32XEmulation: bool
    UseDotInstruction: bool
    UseF32XEmulation: bool
    UseMFMAF32XEmulation: bool
    WorkspaceCheck: list[Number]
    _DepthU: Number
    _GlobalAccumulation: Flag
    _RAPNumResidentKTiles: int
    _ScheduleIterAlg: Number
    _StinkyTofuOptLevel: int
    _TDMStoreLdsOffset: int
    _TailFolding: bool
    _WorkspaceSizePerElemBias: Number
    _WorkspaceSizePerElemC: Number
    _staggerStrideShift: int
    numSubTiles: int
