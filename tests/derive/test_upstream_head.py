"""What the followed commit derives for its newest parameters. Each value is worked out from upstream's formulas."""

import pytest

DATA_PARALLEL = {"TileProcessingStrategy": "DataParallel"}
STREAM_K = {"TileProcessingStrategy": "StreamK"}
WIDE_BLOCKS = {"MXBlockA": 128, "MXBlockB": 128}
SHARED_SCALES = {**WIDE_BLOCKS, "MXBlockFreeA": 128, "MXBlockFreeB": 128}
BF16 = {"DataType": 7, "DestDataType": 7}
BYTE_LOADS = {"GlobalReadVectorWidthA": 16, "GlobalReadVectorWidthB": 16}
A_ALONG_M = {"TransposeA": False}
SHUFFLED = {"LDSTrInst": True, "SourceSwap": True, "LDSTrStoreShuffle": 1, "VectorWidthA": 4}
TIGHT = {"LDSSegmentInterleave": 1, "TDMIterateMode": -1, "MIWaveTile": [8, 8], "VectorWidthA": 8, "VectorWidthB": 8}
SPARSE_GFX1250 = {
    "MatrixInstruction": [16, 16, 64, 1],
    "MIBlock": [16, 16, 64, 1, 1, 1],
    "MIInputPerThread": 32,
    "MIInputPerThreadA": 16,
    "MIInputPerThreadB": 32,
    "MIInputPerThreadMetadata": 4,
    "SolutionIndex": -1,
}


def pair(a, b, **more):
    return {"PrefetchGlobalReadA": a, "PrefetchGlobalReadB": b, **more}


VALUES = {
    # Each operand of the tdm fixture takes 128 rows of 256 bytes, padded by 16: 34,816 bytes.
    "two buffers of A and one of B": (
        ("tdm", pair(2, 1)),
        {"PrefetchGlobalRead": 1, "LdsOffsetB": 69632, "LdsOffsetA_Blk": 34816, "LdsNumBytes": 104448},
    ),
    "one buffer of A and two of B, with scales": (
        # 64 rows of 256 bytes padded by 16 are 17,408 bytes, twice as many for B; the scales take 512 and 1,024.
        ("mx", pair(1, 2, MIWaveTile=[2, 4], TDMFuse=1)),
        {
            "LdsOffsetBlkA": 17920,
            "LdsOffsetBlkB": 35840,
            "LdsOffsetMXSB": 17920,
            "LdsOffsetB": 18944,
            "LdsOffsetMXSB_Blk": 53760,
            "LdsOffsetB_Blk": 54784,
            "LdsNumBytes": 89600,
            "StoreSwapAddr": True,
        },
    ),
    "unequal buffers are not interleaved": (
        ("tdm", pair(2, 1, **{**TIGHT, "LDSSegmentInterleave": -1, "1LDSBuffer": -1})),
        {"LDSSegmentInterleave": 0, "1LDSBuffer": 0},
    ),
    "an equal pair": (("tdm", pair(1, 1)), {"PrefetchGlobalRead": 1, "PrefetchGlobalReadA": None}),
    "an automatic pair without prefetch to share": (
        ("tdm", pair(-1, -1, PrefetchGlobalRead=1)),
        {"PrefetchGlobalRead": 1, "PrefetchGlobalReadB": None},
    ),
    # The bias takes two rounds of 128 floats, and D 256 by 256 bf16 values.
    "a tile stored by TDM": (
        ("tdm", {"TDMStoreInst": 3, "MIWaveTile": [8, 8], "DepthU": 32}, {"UseBias": 1}),
        {"_TDMStoreLdsOffset": 1024, "LdsNumBytes": 132096},
    ),
    "a tile stored by TDM under Stream-K": (("tdm", {"TDMStoreInst": 1, **STREAM_K}), {"_TDMStoreLdsOffset": 0}),
    "a tile stored by TDM if K is not split at run time": (("tdm", {"TDMStoreInst": 2, "GlobalSplitU": -1}), {}),
    "a shuffled store": (("tdm", SHUFFLED, A_ALONG_M), {"VectorWidthA": 4, "LDSTrStoreShuffle": 1}),
    "no shuffle without SourceSwap": (
        ("tdm", {**SHUFFLED, "SourceSwap": False}, A_ALONG_M),
        {"VectorWidthA": 1, "LDSTrStoreShuffle": 0},
    ),
    "no shuffle without a transposing read": (("tdm", SHUFFLED), {"VectorWidthA": 4, "LDSTrStoreShuffle": 0}),
    "a gathered B": (
        ("mfma", {"MIWaveTile": [4, 4], "A2ASubRounds": 2, "DepthU": 64}, {**BF16, "FusedA2A": "A2AGemm"}),
        {"AssertSummationElementMultiple": 64, "NoTailLoop": True, "OptNoLoadLoop": 0, "StaggerU": 0},
    ),
    "a second D": (("tdm", {"ClusterAIDMapping": -2}, {"OutputPeerD": True}), {}),
    "scales on A alone": (
        ("mx", {"TDMFuse": 2}, {"MXBlockB": 0}),
        {"LdsNumElementsAlignedMXSA": 512, "LdsNumElementsAlignedMXSB": 0},
    ),
    "a scale buffer below its pad block": (
        ("mx", {"LdsPadMXSA": 16, "LdsBlockSizePerPadMXSA": 256}, WIDE_BLOCKS),
        {"ldsNumBytesMXSA": 128},
    ),
    "a scale buffer of two pad blocks": (
        ("mx", {"LdsPadMXSA": 16, "LdsBlockSizePerPadMXSA": 256}),
        {"ldsNumBytesMXSA": 544},
    ),
    # A tile of 224 rows starts as late as row 96 of a scale, and so touches three; each has two blocks along K.
    "shared scales": (
        ("mx", {"MIWaveTile": [2, 7]}, SHARED_SCALES),
        {
            "ldsNumBytesMXSA": 2,
            "ldsNumBytesMXSB": 6,
            "LdsNumElementsAlignedMXSB": 64,
            "AssertFree0ElementMultiple": 128,
        },
    ),
    "shared scales written as a list": (
        ("mx", {}, {"MXBlockA": [128], "MXBlockB": [128, 128]}),
        {"ldsNumBytesMXSA": 128, "ldsNumBytesMXSB": 2, "AssertFree0ElementMultiple": 1},
    ),
    # Beside 32 sums, a store takes 48 registers and 40 more; an iteration is two steps of 2 * 16 for A and 1 of scales.
    "a resident A with shared scales": (
        ("mx", {**DATA_PARALLEL, "ReuseAcrossPersistent": 1, "VectorWidthA": 2, "StoreVectorWidth": 8}, SHARED_SCALES),
        {"_RAPNumResidentKTiles": 904 // 66, "_TailFolding": True},
    ),
    "scales of one iteration in a dual period": (
        ("subtile", {**BYTE_LOADS, "DepthU": 128, "PrefetchGlobalRead": 2, "MIWaveTile": [2, 2]}, {"DataType": 15}),
        {"_DepthUMXSA": 8, "ldsNumBytesMXSA": 64 * 4},
    ),
    "one scale for each fp4 instruction": (("subtile", {"MIInputPerThreadMXSA": 4}), {"LocalReadVectorWidthMXS": 1}),
    "InterleaveAlpha 2 in expert mode": (("wmma_gfx12", {"InterleaveAlpha": 2}), {"ExpertSchedulingMode": 2}),
    "a sparse kernel under StinkyTofu": (
        ("tdm", {**SPARSE_GFX1250, "TDMFuse": 1}, {"Sparse": 1}),
        {"EnableStinkyTofuESM2": True, "ExpertSchedulingMode": 0},
    ),
    "emulated xf32 takes no hand-made schedule on gfx1250": (
        ("tdm", {"UseCustomMainLoopSchedule": 1, "DepthU": 64}, {"DataType": 0, "DestDataType": 0, "F32XdlMathOp": 10}),
        {"UseCustomMainLoopSchedule": 0},
    ),
    "a subtile kernel looks for no hand-made schedule": (
        ("custom_schedule", {"UseSubtileImpl": True, "UseCustomMainLoopSchedule": -1}),
        {"UseCustomMainLoopSchedule": 0},
    ),
    "register settings": (
        ("tdm", {"StinkyTofuRegisterAllocation": "apply, mode=2,classes=vs,pinReg=s0:19+v3,noVerify,"}),
        {},
    ),
}


@pytest.mark.parametrize("name", VALUES)
def test_derived_values(latest, name):
    edits, expected = VALUES[name]
    state = latest(*edits)
    assert {key: state.get(key) for key in expected} == expected


@pytest.mark.parametrize(
    ("written", "problem", "expected"),
    [
        (STREAM_K, {}, True),
        ({**STREAM_K, "WorkAssignment": "Hybrid"}, {}, True),
        ({**STREAM_K, "WorkAssignment": "DynamicWorkQueue"}, {}, False),
        ({**STREAM_K, "ClusterDim": [2, 1]}, {}, True),
        ({**STREAM_K, **SPARSE_GFX1250}, {"Sparse": 1}, True),
        ({**STREAM_K, **SPARSE_GFX1250, "ClusterDim": [2, 1]}, {"Sparse": 1}, False),
        (DATA_PARALLEL, {}, False),
        ({}, {}, False),
    ],
)
def test_spare_iterations_are_derived_whatever_is_stored(latest, written, problem, expected):
    key = "SupportStreamKPerTileExtraIters"
    state = latest("tdm", {**written, "InternalSupportParams": {key: not expected}}, problem)
    assert state["InternalSupportParams"][key] is expected


@pytest.mark.parametrize(
    ("fixture", "more", "is_paired"),
    [
        ("tdm", {}, True),
        ("tdm", {"PrefetchAcrossPersistent": 1}, False),
        ("tdm", {"TDMFuse": 1}, False),
        ("mx", {}, False),
        ("mx", {"ForceDisableShadowInit": True}, True),
    ],
)
def test_a_persistent_interleave_is_paired_where_it_can_be_and_else_kept(latest, fixture, more, is_paired):
    state = latest(fixture, {**TIGHT, **DATA_PARALLEL, **more})
    assert state["LDSSegmentInterleave"] == 1
    assert state["LDSSegInterleaveOffsets"].get("pairedBuffers", False) is is_paired


def test_sparse_int8_is_padded_like_fp8(latest):
    written = {**SPARSE_GFX1250, "LDSTrInst": True, "MIBlock": [16, 16, 128, 1, 1, 1], "DepthU": 256}
    fp8, int8 = (
        latest("tdm", written, {**A_ALONG_M, "Sparse": 1, "DataType": kind, "DestDataType": 7, "ComputeDataType": 0})
        for kind in (15, 8)
    )
    assert int8["LdsPadA"] == fp8["LdsPadA"] > 0
    assert int8["LdsBlockSizePerPadA"] == fp8["LdsBlockSizePerPadA"]


REFUSALS = [
    ("arithmetic-fault", "subtile", {"EnableMatrixInstruction": False}, A_ALONG_M),
    ("scale-padding-unknown", "tdm", {"LdsPadMXSB": 16}, {}),
    ("pad-misaligned", "tdm", {"LdsPadMXSA": 4}, {}),
    ("pad-misaligned", "tdm", {**SPARSE_GFX1250, "DirectToVgprSparseMetadata": True}, {"Sparse": 1}),
    ("one-sided-mx-excludes", "mx", {**DATA_PARALLEL, "ReuseAcrossPersistent": 1}, {"MXBlockB": 0}),
    ("one-sided-mx-excludes", "mx", {"UseSubtileImpl": True}, {"MXBlockB": 0}),
    ("mx-wide-block-gpu", "subtile", {}, {"MXBlockA": 128}),
    ("mx-shared-block-shape", "mx", {}, {**WIDE_BLOCKS, "MXBlockFreeB": 32}),
    ("prefetch-pair-depths", "tdm", pair(0, 1), {}),
    ("prefetch-pair-depths", "tdm", pair(-1, 0), {}),
    ("prefetch-pair-excludes", "tdm", pair(2, 1, **STREAM_K), {}),
    ("prefetch-pair-excludes", "tdm", pair(2, 1, TDMInst=0), {}),
    ("prefetch-pair-excludes", "mx", pair(2, 1, TDMFuse=3), {}),
    ("prefetch-pair-excludes", "mx", pair(2, 1), {"MXBlockA": 0}),
    ("prefetch-pair-schedule", "tdm", pair(2, 1, TDMFuse=1, ScheduleIterAlg=3), {}),
    ("prefetch-pair-no-slot", "tdm", pair(2, 1, PrefetchLocalRead=0), {}),
    ("interleave-not-applicable", "tdm", pair(2, 1, **TIGHT), {}),
    ("tdm-store-excludes", "tdm", {"TDMStoreInst": 1, **DATA_PARALLEL}, {}),
    ("tdm-store-excludes", "tdm", {"TDMStoreInst": 1, **STREAM_K, "WorkAssignment": "Hybrid"}, {}),
    ("tdm-store-excludes", "tdm", {"TDMStoreInst": 1, "GlobalSplitU": -1, "AdaptiveGemmGSUA": 1}, {}),
    ("tdm-store-excludes", "tdm", {"TDMStoreInst": 1, "StoreRemapVectorWidth": -1}, {}),
    ("tdm-store-excludes", "tdm", {"TDMStoreInst": 1}, {"UseBias": 2}),
    ("tdm-store-target", "wmma_gfx12", {"TDMStoreInst": 1}, {}),
    ("peer-output-excludes", "tdm", {"TemporalHintD": 3}, {"OutputPeerD": True}),
    ("all-to-all-problem", "mfma", {}, {**BF16, "FusedA2A": "A2AGemm", "TransposeB": True}),
    ("register-allocation-setting", "tdm", {"StinkyTofuRegisterAllocation": "apply,force"}, {}),
    ("register-allocation-setting", "tdm", {"StinkyTofuRegisterAllocation": "pinReg=s9:3"}, {}),
]


@pytest.mark.parametrize(("reason", "fixture", "written", "problem"), REFUSALS)
def test_other_ways_to_a_reject(kernel, reason, fixture, written, problem):
    assert kernel(fixture, set=written, problem=problem, revision="latest").derive().failure.reason == reason


def test_the_old_spelling_of_an_exchange_works_until_it_is_retired(latest):
    state = latest("mfma", {"MIWaveTile": [4, 4]}, {**BF16, "FusedGemmA2A": True}, without=["all-to-all-modes"])
    assert state["InternalSupportParams"]["SupportUserGSU"] is False


def test_a_transposed_fp4_strip_of_two_tiles_has_the_plain_name(latest):
    state = latest("subtile", {"MIWaveTile": [2, 2], "MIWaveGroup": [1, 1], "WorkGroup": [16, 4, 1]}, A_ALONG_M)
    assert state["_ABTilePairA"] == "AB_B4_TLU1"


def arguments(*semantics):
    return [{"semantic": name, "type": "address" if "Address" in name else "uint32"} for name in semantics]


GRID = arguments("ItersPerTile", "PersistentGrid")
POINTERS = arguments("AddressWorkspace", "AddressFlags")
OLDER_ARGUMENTS = ("SKGrid", "TotalIters", "AddressSynchronizer", "Synchronizer", "GSUSync")
SPLIT = arguments(
    "ItersPerTile", "MagicNumberItersPerTile", "MagicShiftItersPerTile", "SKItersPerWG", "SKGrid", "SKTilesAndSplit"
)


@pytest.mark.parametrize(
    ("version", "mapping", "outcome"),
    [
        (0, {"args": SPLIT}, "accepted"),
        (0, {"args": GRID}, "crashed"),
        (0, {"args": ["ItersPerTile"]}, "crashed"),
        (1, {"args": [*arguments("AddressD"), *GRID]}, "accepted"),
        (1, {"args": GRID[::-1]}, "crashed"),
        (1, {"args": [GRID[0], *arguments("AddressD"), GRID[1]]}, "crashed"),
        (1, {"args": [GRID[0], {**GRID[1], "padding": 4}]}, "crashed"),
        (1, {"args": [*GRID, *POINTERS]}, "crashed"),
        (1, {"args": GRID, "workspaceSizePerElemC": 4}, "crashed"),
        (1, {"args": GRID, "workspaceSizePerElemBias": 4}, "crashed"),
        (1, {"args": GRID, "workspaceType": "StreamK"}, "crashed"),
        (1, {"args": [GRID[0], {**GRID[1], "type": "uint64"}]}, "crashed"),
        (1, {"args": [*GRID, *arguments("AddressD")]}, "accepted"),
        (1, {"args": 2}, "crashed"),
        (1, {"args": None}, "crashed"),
        *((1, {"args": [*GRID, *arguments(name)]}, "crashed") for name in OLDER_ARGUMENTS),
        (2, {"args": [*POINTERS, *SPLIT]}, "accepted"),
        (2, {"args": [*POINTERS, *SPLIT], "workspaceType": "StreamKWithReduction"}, "accepted"),
        (2, {"args": [POINTERS[0], {**POINTERS[1], "padding": 4}, *SPLIT]}, "crashed"),
        (2, {"args": [POINTERS[0], *SPLIT]}, "crashed"),
        (2, {"args": [*POINTERS, *SPLIT[:-1]]}, "crashed"),
        (2, {"args": [*POINTERS, *SPLIT], "workspaceType": "StreamK"}, "crashed"),
    ],
)
def test_the_arguments_of_a_hand_written_kernel_fit_their_version(kernel, version, mapping, outcome):
    launch = {"name": "k", "macrotile": [64, 64, 32], "threads": [128, 1, 1], "grid": ["PersistentGrid", "One", "One"]}
    config = {
        **[STREAM_K, DATA_PARALLEL, {**STREAM_K, "ClusterDim": [2, 1]}][version],
        "InternalSupportParams": {"KernArgsVersion": 3, "PersistentLoopArgsVersion": version},
        "CustomKernel": {**launch, **mapping},
    }
    derived = kernel("tdm", set={"CustomKernelName": "k"}, revision="latest", custom=config).derive()
    assert derived.outcome == outcome
    assert outcome == "accepted" or derived.failure.reason == "custom-kernel-arguments"


@pytest.mark.parametrize(
    ("fixture", "written", "problem", "outcome"),
    [
        ("subtile", {"MXScaleFormat": "HostPreSwizzle128x4"}, {}, "accepted"),
        ("mx", {"MXScaleFormat": "HostPreSwizzle128x4"}, {}, "rejected"),
        ("mfma", {}, {"UseScaleAlphaVec": 6}, "rejected"),
    ],
)
def test_the_rejects_that_reach_a_hand_written_kernel(kernel, fixture, written, problem, outcome):
    mapping = {"name": "k", "macrotile": [64, 64, 32], "threads": [128, 1, 1]}
    edited = kernel(fixture, set={**written, "CustomKernel": mapping}, problem=problem, revision="latest")
    assert edited.derive().outcome == outcome


@pytest.mark.parametrize(("fixture", "problem"), [("tdm", {"UseScaleAlphaVec": 5, "UseBias": 1}), ("mx", WIDE_BLOCKS)])
def test_a_newer_value_of_an_old_key_is_evidence_of_its_change(kernel, fixture, problem):
    edited = kernel(fixture, problem=problem, revision="guessed")
    assert edited.derive().outcome == "accepted"
    assert edited._replace(gpu="gfx950").derive().outcome == "rejected"
