"""Rules that were relaxed, and values that are derived differently. The new rejects are in `cases/revisions.json`."""

import pytest

from yamlcheck.derive.lds.banks import Tile, best_padding

DATA_PARALLEL = {"StreamK": 3, "StreamKForceDPOnly": 1}
TILE_MAJOR = {"TransposeA": False, "TransposeB": True}
INTERLEAVED = {"LDSSegmentInterleave": 1, "TDMIterateMode": -1}
BYTE_FLOATS = {"DataType": 15, "MXBlockA": 0, "MXBlockB": 0}

RELAXED = {
    "compact-store-fallback": {"fixture": "mfma", "set": {"CompactLoopStore": True}},
    "interleave-alpha-2": {"fixture": "mfma", "set": {"InterleaveAlpha": 2}},
    "gl2-prefetch": {"fixture": "tdm", "set": {"PrefetchGL2": 1, "StreamK": 3}},
    "queued-persistent-prefetch": {"fixture": "stream_k", "set": {"StreamK": 4, "PrefetchAcrossPersistent": 1}},
    "persistent-half-prefetch": {
        "fixture": "tdm",
        "set": {**DATA_PARALLEL, "PrefetchAcrossPersistent": 1, "HalfPLR": 1},
    },
    "persistent-clusters": {
        "fixture": "tdm",
        "set": {**DATA_PARALLEL, "ClusterDim": [2, 2]},
        "also": "stream-k-clusters",
    },
    "stream-k-clusters": {"fixture": "tdm", "set": {"StreamK": 3, "ClusterDim": [2, 2]}},
    "subtile-swizzle": {"fixture": "subtile", "problem": {"SwizzleTensorA": True}},
    "subtile-transposed-fp4": {"fixture": "subtile", "problem": {"TransposeA": False}},
    "subtile-iterate-mode": {
        "fixture": "tdm",
        "set": {"UseSubtileImpl": True, "DepthU": 1024, "MIWaveTile": [1, 1], "ScheduleIterAlg": 3},
    },
    "subtile-dual-period": {
        "fixture": "subtile",
        "set": {"DepthU": 128, "GlobalReadVectorWidthA": 16, "GlobalReadVectorWidthB": 16, "LocalReadVectorWidth": 16},
        "problem": {"DataType": 15},
        "also": "subtile-transposed-fp4",
    },
    "swizzle-geometry": {
        "fixture": "wmma_gfx11",
        "set": {
            "DirectToVgprA": True,
            "GlobalReadVectorWidthA": 8,
            "MIWaveGroup": [4, 1],
            "WorkGroup": [64, 2, 1],
            "TransposeLDS": 1,
        },
        "problem": {"SwizzleTensorA": True, "TransposeA": True},
    },
    "interleave-layouts": {
        "fixture": "tdm",
        "set": {**INTERLEAVED, "MIWaveGroup": [4, 1], "WorkGroup": [64, 2, 1], "VectorWidthA": 4},
    },
}


def values(state, *keys):
    return [state[key] for key in keys]


@pytest.mark.parametrize("change", RELAXED)
def test_what_a_change_admits(kernel, change):
    case = {key: value for key, value in RELAXED[change].items() if key != "also"}
    without = {change, RELAXED[change].get("also")}
    assert kernel(**case, revision="latest").derive().failure is None
    assert kernel(**case, revision="latest", without=without).derive().outcome in ("rejected", "crashed")


def test_atomic_dest_stores_pairs_and_has_no_workspace(latest):
    state = latest("tdm", {"GlobalSplitUAlgorithm": "AtomicDest", "GlobalSplitU": 2, "AssertFree0ElementMultiple": 2})
    assert state["_WorkspaceSizePerElemC"] == 0 and state["StoreVectorWidth"] % 2 == 0


def test_amax_takes_one_batch(latest):
    assert latest("mfma", problem={"OutputAmaxD": True})["BatchSizeEqual"] == 1


def test_all_to_all_takes_no_split_at_run_time(latest):
    state = latest("stream_k", {"StreamK": 0, "GlobalSplitU": 1}, {"FusedA2A": "GemmA2A"})
    assert state["InternalSupportParams"]["SupportUserGSU"] is False


def test_a_device_scalar_alpha_takes_no_lds(latest):
    vector, both = (latest("tdm", problem={"UseScaleAlphaVec": mode, "UseBias": 1}) for mode in (1, 5))
    assert both["LdsNumBytes"] == vector["LdsNumBytes"]


def test_the_gate_takes_the_shared_hint_and_the_rules_of_a_load(kernel, latest):
    assert latest("tdm", {"TemporalHint": 1})["TemporalHintGate"] == 1
    for fixture, reason in (("tdm", "temporal-hint-reserved"), ("mfma", "temporal-hint-unsupported")):
        failure = kernel(fixture, set={"TemporalHintGate": 7}, revision="latest").derive().failure
        assert (failure.reason, failure.culprits[0].key) == (reason, "TemporalHintGate")


def test_gfx11_multiplies_with_dot2(kernel, latest):
    assert latest("dot2", {"WavefrontSize": 32}, gpu="gfx1100")["UseDotInstruction"]
    assert not kernel("dot2", set={"WavefrontSize": 32}, gpu="gfx1100").derive().state["UseDotInstruction"]


def test_gfx11_holds_occupancy_down_with_twice_the_lds(kernel, latest):
    assert kernel("wmma_gfx11", set={"MaxOccupancy": 2}).derive().state["LdsNumBytes"] == 32768
    assert latest("wmma_gfx11", {"MaxOccupancy": 2})["LdsNumBytes"] == 65536


def test_a_cluster_walks_k_in_step(latest):
    assert latest("tdm", {"ClusterDim": [2, 1], "StaggerU": 32})["StaggerU"] == 0


def test_a_persistent_cluster_multicasts_and_keeps_its_numbering(latest):
    state = latest("tdm", {"StreamK": 3, "ClusterDim": [1, 4], "StreamKXCCMapping": 8})
    assert values(state, "Multicast", "PersistentXCCMapping", "WorkGroupMappingXCC") == [True, 0, 1]
    assert state["InternalSupportParams"]["PersistentLoopArgsVersion"] == 2


def test_a_resident_a_has_one_loop(latest):
    state = latest("tdm", {**DATA_PARALLEL, "ReuseAcrossPersistent": 1, "StaggerU": 32})
    assert values(state, "SuppressNoLoadLoop", "NoTailLoop", "StaggerU") == [True, True, 0]
    # 1024 registers, less 128 sums, 192 to store them and 40, hold five iterations of 128.
    assert state["_RAPNumResidentKTiles"] == 5


def test_wishes_that_cannot_be_met_are_cleared(latest):
    assert latest("mfma", {"StreamK": 0, "ReuseAcrossPersistent": 1})["ReuseAcrossPersistent"] == 0
    assert latest("mfma", {"CompactLoopStore": True})["CompactLoopStore"] is False
    assert latest("tdm", {"TDMPlusLdsBuf": 1})["LdsNumBytes"] == latest("tdm")["LdsNumBytes"]
    assert latest("tdm", {"TDMInst": 0, "TDMLoadWaveSync": True})["TDMLoadWaveSync"] is False
    assert latest("tdm", {"PrefetchGL2SAddr": True})["PrefetchGL2SAddr"] is False


def test_the_tail_loop_follows_the_final_multiple_of_k(kernel, latest):
    edit = {"DepthU": 128}, {"MXBlockA": 128, "MXBlockB": 128}
    assert not kernel("mx", *edit).derive().state["NoTailLoop"]
    assert latest("mx", *edit)["NoTailLoop"]


def test_tdm_iterates_in_whole_steps(latest):
    state = latest("tdm", {"MIWaveTile": [8, 4], "VectorWidthA": 8, "TDMIterateMode": -1})
    assert values(state, "TDMIterateMode", "LdsBlockSizePerPadA", "AssertFree0ElementMultiple") == [1, 2048, 8]


def test_an_automatic_pad_that_is_out_of_phase_is_dropped(kernel, latest):
    # Eight pairs of waves move six rows of A each, and a block is four.
    written = {"MIWaveGroup": [1, 16], "WorkGroup": [16, 32, 1], "MIWaveTile": [3, 1], "DepthU": 32}
    assert kernel("tdm", written).derive().state["LdsBlockSizePerPadA"] == 256
    assert values(latest("tdm", written), "LdsPadA", "LdsBlockSizePerPadA", "LdsBlockSizePerPadB") == [0, 0, 256]


def test_b_is_rotated_between_its_interleaved_halves(latest):
    written = {**INTERLEAVED, "MIWaveTile": [8, 8], "VectorWidthA": 8, "VectorWidthB": 4, "LDSSegmentBRotate": 1}
    assert latest("tdm", written)["LDSSegmentInterleave"] == 1


def test_the_epilogue_has_its_own_lds_under_a_prefetched_tile(latest):
    plain, prefetched = (
        latest("tdm", {**DATA_PARALLEL, "PrefetchAcrossPersistent": on}, {"UseBias": 1}) for on in (0, 1)
    )
    assert plain["LdsOffsetBias"] == 0
    assert plain["LdsNumBytes"] == prefetched["LdsOffsetBias"] < prefetched["LdsNumBytes"]


def test_a_dense_operand_of_a_sparse_kernel_takes_wide_vectors(latest):
    state = latest("sparse", {"VectorWidthA": -1, "VectorWidthB": -1, "MIWaveTile": [4, 4], "DepthU": 64})
    assert values(state, "VectorWidthA", "VectorWidthB") == [2, 4]


# The expected values below are those that upstream stores for kernels of these shapes.
@pytest.mark.parametrize(
    ("wave_tile", "waves", "depth", "expected"),
    [([4, 4], [2, 2], 256, [16, 512, 16, 512]), ([16, 4], [4, 1], 128, [8, 1024, 16, 128])],
)
def test_the_padding_of_tile_major_bytes(latest, wave_tile, waves, depth, expected):
    written = {"MIWaveTile": wave_tile, "MIWaveGroup": waves, "DepthU": depth, "LDSTrInst": True, "TransposeLDS": 0}
    state = latest("mx", written, TILE_MAJOR | BYTE_FLOATS)
    assert values(state, "LdsPadA", "LdsBlockSizePerPadA", "LdsPadB", "LdsBlockSizePerPadB") == expected


def test_the_paired_buffers_of_one_row_of_waves(latest):
    written = {**INTERLEAVED, "MIWaveTile": [4, 14], "MIWaveGroup": [4, 1], "VectorWidthA": 4, "VectorWidthB": 2}
    state = latest("mx", written, BYTE_FLOATS)
    offsets = values(state["LDSSegInterleaveOffsets"], "ldsBaseB", "writeStrideBytes", "bufferStrideA", "bufferStrideB")
    assert offsets == [66560, 184832, 33280, 59136]
    assert state["LdsNumBytes"] == 251392


def test_an_absurd_tile_is_not_searched():
    assert best_padding(Tile(2, 1 << 24, 1 << 20, 1, 32, True, 16, 8)) == (0, 0)
