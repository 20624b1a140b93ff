"""The execution policy: its two spellings, its layers and its load errors."""

import pytest

STRATEGY, ASSIGNMENT = "TileProcessingStrategy", "WorkAssignment"
MODE, FORCED = "StreamK", "StreamKForceDPOnly"
SUPPORT = "InternalSupportParams"
POLICIES = [
    (0, 0, "None", "StaticGrid"),
    (3, 1, "DataParallel", "StaticGrid"),
    (3, 0, "StreamK", "StaticGrid"),
    (4, 0, "StreamK", "DynamicWorkQueue"),
    (5, 0, "StreamK", "Hybrid"),
]


@pytest.fixture
def derive(kernel):
    return lambda written, defaults=None: kernel("mfma", set=written, revision="latest").derive(defaults=defaults)


def policy(derived):
    assert derived.outcome == "accepted", derived.failure
    return tuple(derived.state[key] for key in (MODE, FORCED, STRATEGY, ASSIGNMENT))


@pytest.mark.parametrize("expected", POLICIES)
def test_either_spelling_gives_both(derive, expected):
    mode, forced, strategy, assignment = expected
    old, new = {MODE: mode, FORCED: forced}, {STRATEGY: strategy, ASSIGNMENT: assignment}
    assert policy(derive(old)) == policy(derive(new)) == policy(derive(old | new)) == expected
    assert derive(new).state["_PersistentLoop"] is bool(mode)


@pytest.mark.parametrize(
    ("defaults", "written", "expected"),
    [
        ({MODE: 0, FORCED: 0}, {STRATEGY: "DataParallel"}, POLICIES[1]),
        ({STRATEGY: "StreamK", ASSIGNMENT: "Hybrid"}, {MODE: 3}, POLICIES[2]),
        ({STRATEGY: "StreamK", ASSIGNMENT: "Hybrid"}, {MODE: 0}, POLICIES[0]),
        ({STRATEGY: "StreamK"}, {FORCED: 1}, POLICIES[1]),
        ({STRATEGY: "DataParallel"}, {MODE: 3}, POLICIES[1]),
        ({MODE: 4}, {STRATEGY: "StreamK"}, POLICIES[3]),
        ({MODE: 3}, {ASSIGNMENT: "Hybrid"}, POLICIES[4]),
        ({MODE: 5}, {}, POLICIES[4]),
        ({}, {ASSIGNMENT: "Hybrid"}, POLICIES[0]),
        ({}, {MODE: 3, FORCED: True}, POLICIES[1]),
    ],
)
def test_a_solution_overrides_its_defaults_in_either_spelling(derive, defaults, written, expected):
    assert policy(derive(written, defaults)) == expected


def test_renamed_options_have_both_names(derive):
    state = derive({STRATEGY: "StreamK", "PersistentXCCMapping": 4}, {"StreamKXCCMapping": 8}).state
    assert state["StreamKXCCMapping"] == state["PersistentXCCMapping"] == 4
    state = derive({MODE: 3, "StreamKXCCMapping": 8}, {"PersistentXCCMapping": 4}).state
    assert state["StreamKXCCMapping"] == state["PersistentXCCMapping"] == 8


def test_an_unused_option_is_cleared_if_inherited_or_beside_the_old_spelling(derive):
    assert derive({STRATEGY: "None"}, {"PrefetchAcrossPersistent": 1}).state["PrefetchAcrossPersistent"] == 0
    assert derive({MODE: 0, "StreamKAtomic": 1, "StreamKXCCMapping": 8}).state["StreamKAtomic"] == 0


@pytest.mark.parametrize(
    ("written", "reason", "culprits"),
    [
        ({MODE: 3, STRATEGY: "None"}, "policy-spellings-disagree", [MODE, STRATEGY]),
        ({MODE: 4, ASSIGNMENT: "StaticGrid"}, "policy-spellings-disagree", [MODE, ASSIGNMENT]),
        ({MODE: 3, FORCED: 1, STRATEGY: "StreamK"}, "policy-spellings-disagree", [FORCED, STRATEGY]),
        (
            {"StreamKXCCMapping": 8, "PersistentXCCMapping": 4},
            "policy-spellings-disagree",
            ["StreamKXCCMapping", "PersistentXCCMapping"],
        ),
        ({MODE: 2}, "policy-unknown-value", [MODE]),
        ({MODE: True}, "policy-unknown-value", [MODE]),
        ({STRATEGY: None}, "policy-unknown-value", [STRATEGY]),
        ({STRATEGY: "StreamK", ASSIGNMENT: "Static"}, "policy-unknown-value", [ASSIGNMENT]),
        ({MODE: 4, FORCED: 1}, "policy-data-parallel-mode", [FORCED, MODE]),
        ({MODE: 3, FORCED: 1, "StreamKAtomic": 1}, "policy-data-parallel-mode", [FORCED, "StreamKAtomic"]),
        ({STRATEGY: "DataParallel", ASSIGNMENT: "Hybrid"}, "policy-data-parallel-queue", [ASSIGNMENT, STRATEGY]),
        ({STRATEGY: "StreamK", "WorkQueueStealing": 1}, "policy-stealing-without-queue", ["WorkQueueStealing"]),
        ({STRATEGY: "None", "ReuseAcrossPersistent": 1}, "policy-unused-option", ["ReuseAcrossPersistent", STRATEGY]),
        ({STRATEGY: "None", "_PersistentLoop": True}, "policy-stale-persistence", ["_PersistentLoop", STRATEGY]),
    ],
)
def test_a_contradiction_is_a_crash_that_names_its_keys(derive, written, reason, culprits):
    derived = derive(written)
    assert (derived.outcome, derived.failure.reason) == ("crashed", reason)
    assert [culprit.key for culprit in derived.failure.culprits][: len(culprits)] == culprits


def test_a_july_reject_blames_the_spelling_that_is_written(derive):
    derived = derive({STRATEGY: "StreamK", "BufferStore": False})
    keys = [culprit.key for culprit in derived.failure.culprits]
    assert STRATEGY in keys and MODE not in keys


@pytest.mark.parametrize(
    ("written", "defaults", "blamed", "spared"),
    [
        ({}, {STRATEGY: "StreamK"}, STRATEGY, MODE),
        ({MODE: 3}, {}, MODE, STRATEGY),
        ({MODE: 3, STRATEGY: "StreamK"}, {}, MODE, STRATEGY),
        ({}, {MODE: 3}, MODE, STRATEGY),
    ],
)
def test_an_inherited_spelling_is_blamed_unless_the_solution_has_the_old(derive, written, defaults, blamed, spared):
    keys = [culprit.key for culprit in derive({**written, "BufferStore": False}, defaults).failure.culprits]
    assert blamed in keys and spared not in keys


def test_only_stream_k_has_partial_sums(derive):
    stream_k, data_parallel = (derive({STRATEGY: strategy}).state for strategy in ("StreamK", "DataParallel"))
    assert (stream_k["_GlobalAccumulation"], stream_k["_WorkspaceSizePerElemC"]) == ("PartialsBuffer", 4)
    assert (data_parallel["_GlobalAccumulation"], data_parallel["_WorkspaceSizePerElemC"]) == (None, 0)


def test_a_data_parallel_kernel_gets_the_newest_arguments(derive):
    support = derive({STRATEGY: "DataParallel", "InternalSupportParams": {"KernArgsVersion": 2}}).state
    support = support["InternalSupportParams"]
    assert (support["KernArgsVersion"], support["PersistentLoopArgsVersion"]) == (3, 1)


@pytest.mark.parametrize(
    ("written", "source", "expected"),
    [
        ({}, {}, 0),
        ({}, {SUPPORT: {"KernArgsVersion": 2}}, 0),
        ({STRATEGY: "DataParallel", SUPPORT: {"PersistentLoopArgsVersion": 1}}, {}, 0),
        ({STRATEGY: "DataParallel", SUPPORT: {"PersistentLoopArgsVersion": 1}}, {SUPPORT: {"KernArgsVersion": 3}}, 0),
        ({}, {SUPPORT: {"PersistentLoopArgsVersion": 1}}, "policy-loop-arguments"),
        ({MODE: 4}, {ASSIGNMENT: "Hybrid", "WorkQueueStealing": 1}, "policy-stealing-without-queue"),
    ],
)
def test_a_hand_written_kernel_speaks_for_itself(kernel, written, source, expected):
    launch = {"name": "k", "macrotile": [64, 64, 32], "threads": [128, 1, 1], "grid": ["TilesX", "TilesY", "Batch"]}
    edited = kernel("mfma", set={**written, "CustomKernelName": "k"}, revision="latest")
    derived = edited.derive({**source, "CustomKernel": launch})
    found = derived.failure.reason if derived.failure else derived.state[SUPPORT]["PersistentLoopArgsVersion"]
    assert found == expected


def test_july_knows_nothing_of_the_new_spelling(kernel):
    state = kernel("mfma", set={STRATEGY: "StreamK"}).derive().state
    assert state[MODE] == 0 and "_PersistentLoop" not in state
