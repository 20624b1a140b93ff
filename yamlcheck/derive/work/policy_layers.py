"""Merges the execution policy of two layers, each in the old spelling, the new one, or both."""

from collections.abc import Mapping
from typing import Any, Final

from ..model import Crash

OLD_SELECTORS: Final = ("StreamK", "StreamKForceDPOnly")
NEW_SELECTORS: Final = ("TileProcessingStrategy", "WorkAssignment")
RENAMED: Final = (("StreamKXCCMapping", "PersistentXCCMapping"), ("StreamKWorkStealing", "WorkQueueStealing"))
_MODE, _DATA_PARALLEL = OLD_SELECTORS
_STRATEGY, _ASSIGNMENT = NEW_SELECTORS
_STATIC: Final = "StaticGrid"
_POLICIES: Final = {
    (0, 0): ("None", _STATIC),
    (3, 1): ("DataParallel", _STATIC),
    (3, 0): ("StreamK", _STATIC),
    (4, 0): ("StreamK", "DynamicWorkQueue"),
    (5, 0): ("StreamK", "Hybrid"),
}
_OLD_SPELLING: Final = {new: old for old, new in _POLICIES.items()}
_STRATEGIES: Final = ("None", "DataParallel", "StreamK")
_ASSIGNMENTS: Final = (_STATIC, "DynamicWorkQueue", "Hybrid")
_STREAM_K_ONLY: Final = {"StreamKAtomic": 0, "StreamKFixupTreeReduction": 0, "DebugStreamK": 0}
_PERSISTENT_ONLY: Final = {
    "PrefetchAcrossPersistent": 0,
    "ReuseAcrossPersistent": 0,
    "DebugPersistentKernelLoopForever": False,
}
_REMOVED: Final = ("PersistentLoop", "StreamKClusterMulticast")
POLICY_KEYS: Final = (
    *OLD_SELECTORS,
    *NEW_SELECTORS,
    *(key for pair in RENAMED for key in pair),
    *_STREAM_K_ONLY,
    *_PERSISTENT_ONLY,
    *_REMOVED,
    "_PersistentLoop",
)
Layer = dict[str, Any]


def old_selectors(strategy: str, assignment: str) -> tuple[int, int]:
    return _OLD_SPELLING[strategy, assignment]


POLICY_DERIVED_KEY: Final = Crash(
    "policy-derived-key",
    rule="PersistentLoop and StreamKClusterMulticast are derived, and may not be written.",
    message="{key} is not an input any more",
    help="remove {key}",
    since="execution-policy",
)
POLICY_STALE_PERSISTENCE: Final = Crash(
    "policy-stale-persistence",
    rule="If _PersistentLoop is written, it must be false for TileProcessingStrategy None and true otherwise.",
    message="_PersistentLoop is {stored}, but TileProcessingStrategy is {strategy}",
    help="remove _PersistentLoop, which is derived",
    keys=["_PersistentLoop", "StreamK"],
    since="execution-policy",
)
POLICY_STEALING_WITHOUT_QUEUE: Final = Crash(
    "policy-stealing-without-queue",
    rule="WorkQueueStealing (formerly StreamKWorkStealing) needs WorkAssignment DynamicWorkQueue or Hybrid.",
    message="work stealing is on, but strategy {strategy} with {assignment} has no queue",
    help="turn stealing off, or use StreamK with DynamicWorkQueue or Hybrid",
    keys=["StreamKWorkStealing", "StreamK"],
    since="execution-policy",
)


def settle(over: Mapping[str, Any], under: Mapping[str, Any], *, alone_first: bool = False) -> Layer:
    """The policy and its options in the new spelling. With `alone_first`, selectors in `over` inherit nothing."""
    upper = {key: over[key] for key in POLICY_KEYS if key in over}
    lower = {key: under[key] for key in POLICY_KEYS if key in under}
    if alone_first and _has(upper, OLD_SELECTORS + NEW_SELECTORS):
        upper = settle(upper, {})
    merged = {**lower, **upper}
    if "PersistentLoop" in upper or "StreamKClusterMulticast" in merged:
        raise POLICY_DERIVED_KEY(key=_REMOVED["PersistentLoop" not in upper])
    _displace_selectors(merged, upper, lower)
    _rename(merged, upper)
    old_style = _has(merged, OLD_SELECTORS)
    strategy, assignment = _policy(merged)
    persistent = strategy != "None"
    if merged.get("_PersistentLoop", persistent) != persistent:
        raise POLICY_STALE_PERSISTENCE(strategy=strategy, stored=merged["_PersistentLoop"])
    merged |= {_STRATEGY: strategy, _ASSIGNMENT: assignment, "_PersistentLoop": persistent}
    _clear_options(merged, {} if old_style else upper)
    if merged.get("WorkQueueStealing") and assignment == _STATIC and (persistent or not old_style):
        raise POLICY_STEALING_WITHOUT_QUEUE(strategy=strategy, assignment=assignment)
    if not persistent:
        merged["PersistentXCCMapping"] = merged["WorkQueueStealing"] = 0
    return _without(merged, OLD_SELECTORS) if old_style else merged


def _has(layer: Layer, keys: tuple[str, ...]) -> bool:
    return not layer.keys().isdisjoint(keys)


def _without(layer: Layer, keys: tuple[str, ...]) -> Layer:
    return {key: value for key, value in layer.items() if key not in keys}


def _displace_selectors(merged: Layer, upper: Layer, lower: Layer) -> None:
    """The upper layer's spelling is the one that counts. What it leaves out is translated from the lower."""
    if _has(upper, OLD_SELECTORS):
        if _has(lower, NEW_SELECTORS):
            if _MODE not in merged:
                merged[_MODE] = _OLD_SPELLING[_policy(_without(lower, OLD_SELECTORS))][0]
            merged.setdefault(_DATA_PARALLEL, int(lower.get(_STRATEGY) == "DataParallel"))
        displaced = NEW_SELECTORS
    elif _has(upper, NEW_SELECTORS):
        if _has(lower, OLD_SELECTORS):
            if _ASSIGNMENT not in upper:
                merged[_ASSIGNMENT] = _policy(_without(lower, (_STRATEGY, _DATA_PARALLEL)))[1]
            elif _STRATEGY not in upper:
                merged[_STRATEGY] = _policy(_without(lower, (_ASSIGNMENT, "StreamKAtomic")))[0]
        displaced = OLD_SELECTORS
    else:
        return
    for key in (*displaced, "_PersistentLoop"):
        if key not in upper:
            merged.pop(key, None)


POLICY_SPELLINGS_DISAGREE: Final = Crash(
    "policy-spellings-disagree",
    rule="If a solution has both an older key, such as StreamK, and its replacement, such as TileProcessingStrategy, "
    "the two must agree.",
    message="{key} {value} means {other_key} {fit}, but {other_key} is {other}",
    help="remove {key}, or set {other_key} to {fit}",
    since="execution-policy",
)


def _rename(merged: Layer, upper: Layer) -> None:
    for old, new in RENAMED:
        if old not in merged:
            continue
        value = merged.pop(old)
        if new not in merged or (old in upper and new not in upper):
            merged[new] = value
        elif (old in upper) == (new in upper) and merged[new] != value:
            raise POLICY_SPELLINGS_DISAGREE(key=old, value=value, other_key=new, other=merged[new], fit=value)


POLICY_UNKNOWN_VALUE: Final = Crash(
    "policy-unknown-value",
    rule="TileProcessingStrategy, WorkAssignment, StreamK and StreamKForceDPOnly must each have a value that the "
    "build knows.",
    message="{key} is {value}",
    help="set {key} to one of {known}",
    since="execution-policy",
)
POLICY_DATA_PARALLEL_QUEUE: Final = Crash(
    "policy-data-parallel-queue",
    rule="TileProcessingStrategy DataParallel needs WorkAssignment StaticGrid.",
    message="TileProcessingStrategy is DataParallel, but WorkAssignment is {assignment}",
    help="set WorkAssignment to StaticGrid",
    keys=["WorkAssignment", "TileProcessingStrategy"],
    since="execution-policy",
)


def _policy(layer: Layer) -> tuple[str, str]:
    strategy, assignment = layer.get(_STRATEGY, "None"), layer.get(_ASSIGNMENT, _STATIC)
    if _has(layer, OLD_SELECTORS):
        strategy, meant = _translated(layer)
        assignment = assignment if strategy == "None" else meant
    if strategy not in _STRATEGIES:
        raise POLICY_UNKNOWN_VALUE(key=_STRATEGY, value=strategy, known=", ".join(_STRATEGIES))
    if assignment not in _ASSIGNMENTS:
        raise POLICY_UNKNOWN_VALUE(key=_ASSIGNMENT, value=assignment, known=", ".join(_ASSIGNMENTS))
    if strategy == "DataParallel" and assignment != _STATIC:
        raise POLICY_DATA_PARALLEL_QUEUE(assignment=assignment)
    return strategy, _STATIC if strategy == "None" else assignment


POLICY_DATA_PARALLEL_MODE: Final = Crash(
    "policy-data-parallel-mode",
    rule="StreamKForceDPOnly is for StreamK 3 without atomics.",
    message="StreamKForceDPOnly is on, but {other_key} is {other}",
    help="set StreamK to 3 and StreamKAtomic to 0, or StreamKForceDPOnly to 0",
    since="execution-policy",
)


def _translated(layer: Layer) -> tuple[str, str]:
    """What the old selectors mean. New ones beside them must say the same."""
    mode, flag = layer.get(_MODE, 0), layer.get(_DATA_PARALLEL, 0)
    if type(mode) is not int or (mode, 0) not in _POLICIES:
        raise POLICY_UNKNOWN_VALUE(key=_MODE, value=mode, known="0, 3, 4, 5")
    if not isinstance(flag, int) or flag not in (0, 1):
        raise POLICY_UNKNOWN_VALUE(key=_DATA_PARALLEL, value=flag, known="0, 1")
    if flag and (mode != 3 or layer.get("StreamKAtomic")):
        key = _MODE if mode != 3 else "StreamKAtomic"
        raise POLICY_DATA_PARALLEL_MODE(key=_DATA_PARALLEL, other_key=key, other=layer.get(key, 0))
    policy = _POLICIES[mode, flag]
    # Without a strategy the assignment means nothing, so any will do.
    for key, meant in zip(NEW_SELECTORS if mode else NEW_SELECTORS[:1], policy, strict=False):
        if (written := layer.get(key, meant)) != meant:
            old = _DATA_PARALLEL if flag or _MODE not in layer else _MODE
            raise POLICY_SPELLINGS_DISAGREE(key=old, value=layer[old], other_key=key, other=written, fit=meant)
    return policy


POLICY_UNUSED_OPTION: Final = Crash(
    "policy-unused-option",
    rule="An option such as StreamKAtomic or PrefetchAcrossPersistent may be turned on only with a "
    "TileProcessingStrategy that uses it.",
    message="{key} is {value}, but TileProcessingStrategy is {strategy}",
    help="turn {key} off, or set TileProcessingStrategy to {needed}",
    keys=["TileProcessingStrategy"],
    since="execution-policy",
)


def _clear_options(merged: Layer, asked: Layer) -> None:
    """An option that the strategy has no use for is cleared, unless it was asked for beside the new selectors."""
    strategy = merged[_STRATEGY]
    if strategy == "StreamK":
        return
    unused = _STREAM_K_ONLY if strategy == "DataParallel" else _STREAM_K_ONLY | _PERSISTENT_ONLY
    for key in unused:
        if asked.get(key):
            needed = "StreamK" if key in _STREAM_K_ONLY else "DataParallel or StreamK"
            raise POLICY_UNUSED_OPTION(key=key, value=asked[key], strategy=strategy, needed=needed)
    merged |= unused
