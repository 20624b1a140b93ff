"""Cache modifiers on loads and stores, given for all tensors at once or for each, and prefetching into L2.

Every tensor has its modifiers, C, D and the workspace too, so these keys have no fields.
"""

from typing import Final

from ...schema.gpus import Gpu
from ..model import ABSENT, Crash, Problem, Reject, State
from ..model.values import number
from ..work.clusters import is_clustered
from ..work.mapping import disable_stagger
from ..work.split_u import splits_k

_GATE_HINTS: Final = ("TemporalHintGate",)
_GATE_NON_VOLATILES: Final = ("NonVolatileGate",)
CACHE_MODIFIERS: Final = ("TemporalHint", "NonVolatile", "NonTemporal")
_TENSORS: Final = ("A", "B", "C", "D", "E", "MXSA", "MXSB", "WS", "Metadata")
_HINTS: Final = tuple(f"TemporalHint{tensor}" for tensor in _TENSORS)
_NON_VOLATILES: Final = tuple(f"NonVolatile{tensor}" for tensor in _TENSORS)
_LOSE_NT_BIT: Final = tuple(f"NonTemporal{tensor}" for tensor in ("", "A", "B", "C", "D", "E", "WS", "Metadata"))
_FOLLOW_NON_TEMPORAL: Final = tuple(f"NonTemporal{tensor}" for tensor in ("A", "B", "C", "D", "Gate", "Metadata"))
_NT_BIT: Final = 4
_SYSTEM_SCOPE: Final = 3
_LAST_USE_HINT: Final = 3
_STORE_ONLY_HINT: Final = 7


def non_temporal_bit(s: State, p: Problem, gpu: Gpu) -> None:
    """A GPU without a non-temporal modifier drops that bit."""
    if not (gpu.caps["HasNTModifier"] or gpu.caps["HasTHModifier"]):
        for key in _LOSE_NT_BIT:
            if (bits := number(key, s.stored(key))) >= _NT_BIT:
                s.others[key] = bits - _NT_BIT


def hint_support(s: State, p: Problem, gpu: Gpu) -> None:
    """TemporalHint and NonVolatile stand for every tensor's own, and need a GPU with the modifier."""
    _share_hints(s, gpu, _HINTS, _NON_VOLATILES)
    if s.has("gate-cache-hints"):
        _share_hints(s, gpu, _GATE_HINTS, _GATE_NON_VOLATILES)


TEMPORAL_HINT_UNSUPPORTED: Final = Reject(
    "temporal-hint-unsupported",
    rule="TemporalHint, and its form for each tensor, needs a GPU with temporal hints.",
    message="{key} is {value}, but {gpu} has no temporal hints",
    help="set TemporalHint to -1 and each tensor's own to 0",
    keys=["TemporalHint"],
)
NON_VOLATILE_UNSUPPORTED: Final = Reject(
    "non-volatile-unsupported",
    rule="NonVolatile, and its form for each tensor, needs a GPU with the non-volatile modifier.",
    message="{key} is {value}, but {gpu} has no non-volatile accesses",
    help="set NonVolatile to -1 and each tensor's own to 0",
    keys=["NonVolatile"],
)


def _share_hints(s: State, gpu: Gpu, hints: tuple[str, ...], non_volatiles: tuple[str, ...]) -> None:
    _share(s, "TemporalHint", hints)
    _share(s, "NonVolatile", non_volatiles)
    if not gpu.caps["HasTHModifier"] and (key := _first_set(s, hints)):
        raise TEMPORAL_HINT_UNSUPPORTED(key=key, value=s.stored(key))
    if not gpu.caps["HasNVModifier"] and (key := _first_set(s, non_volatiles)):
        raise NON_VOLATILE_UNSUPPORTED(key=key, value=s.stored(key))


def _share(s: State, common: str, keys: tuple[str, ...]) -> None:
    if (value := s.stored(common)) != -1:
        s.others.update(dict.fromkeys(keys, value))


def _first_set(s: State, keys: tuple[str, ...]) -> str | None:
    others, own, inherited = s.others, s.own, s.inherited
    for key in keys:
        if (others if key in others else own if key in own else inherited).get(key, 0) != 0:
            return key
    return None


def shared_non_temporal(s: State, p: Problem, gpu: Gpu) -> None:
    """NonTemporal stands for the setting of the main tensors."""
    _share(s, "NonTemporal", _FOLLOW_NON_TEMPORAL)


def hint_encodings(s: State, p: Problem, gpu: Gpu) -> None:
    """Hint 7 exists only for stores, and hint 3 not at system scope."""
    if gpu.caps["HasTHModifier"]:
        _check_encodings(s, _HINTS)
        if s.has("gate-cache-hints"):
            _check_encodings(s, _GATE_HINTS)


TEMPORAL_HINT_RESERVED: Final = Reject(
    "temporal-hint-reserved",
    rule="Of the TemporalHint keys, only TemporalHintD may be 7.",
    message="{key} is 7, but that tensor is loaded",
    help="use a hint from 0 to 6; only TemporalHintD can be 7",
    keys=["TemporalHint"],
)
TEMPORAL_HINT_SYSTEM_SCOPE: Final = Reject(
    "temporal-hint-system-scope",
    rule="A tensor's TemporalHint cannot be 3 while the two low bits of its NonTemporal are both set, which selects "
    "system scope.",
    message="{key} is 3 while {other_key} {value} selects system scope",
    help="change the hint, or clear one of the two low bits of {other_key}",
    keys=["TemporalHint", "NonTemporal"],
)


def _check_encodings(s: State, hints: tuple[str, ...]) -> None:
    if _first_set(s, hints) is None:
        return
    for key in hints:
        if s.stored(key) == _STORE_ONLY_HINT and key != "TemporalHintD":
            raise TEMPORAL_HINT_RESERVED(key=key)
    for key in hints:
        scope = key.replace("TemporalHint", "NonTemporal")
        if s.stored(key) == _LAST_USE_HINT and number(scope, s.stored(scope)) & _SYSTEM_SCOPE == _SYSTEM_SCOPE:
            raise TEMPORAL_HINT_SYSTEM_SCOPE(key=key, other_key=scope, value=s.stored(scope))


CACHE_PREFETCH_UNSUPPORTED: Final = Crash(
    "cache-prefetch-unsupported",
    rule="PrefetchGL2 needs a GPU that can prefetch into L2.",
    message="PrefetchGL2 is {PrefetchGL2}, but {gpu} cannot prefetch into L2",
    help="set PrefetchGL2 to 0",
    keys=["PrefetchGL2"],
)


def cache_prefetch_support(s: State, p: Problem, gpu: Gpu) -> None:
    """Prefetching into L2 needs the instruction, and runs unstaggered."""
    if s.PrefetchGL2 > 0:
        if not gpu.caps["HasGlobalPrefetch"]:
            raise CACHE_PREFETCH_UNSUPPORTED()
        disable_stagger(s)


CACHE_PREFETCH_SIX_BIT: Final = Reject(
    "cache-prefetch-six-bit",
    rule="PrefetchGL2 is not for 6-bit elements.",
    message="PrefetchGL2 is {PrefetchGL2}, and @ has 6-bit elements",
    help="set PrefetchGL2 to 0",
    keys=["PrefetchGL2", "DataType@"],
    since="gl2-prefetch",
)
CACHE_PREFETCH_WORK_QUEUE: Final = Reject(
    "cache-prefetch-work-queue",
    rule="In a persistent kernel, PrefetchGL2 needs StreamK 3 (WorkAssignment StaticGrid).",
    message="PrefetchGL2 is {PrefetchGL2} in a kernel with a work queue",
    help="set PrefetchGL2 to 0, or use StreamK 3 (WorkAssignment StaticGrid)",
    keys=["PrefetchGL2", "StreamK"],
    since="gl2-prefetch",
)


def cache_prefetch_kernel(s: State, p: Problem, gpu: Gpu) -> None:
    """PrefetchGL2 fetches whole cache lines, which 6-bit elements straddle, and a cluster agrees on its part of K."""
    if s.PrefetchGL2 <= 0:
        if s.PrefetchGL2SAddr is not ABSENT:
            s.PrefetchGL2Inc64Bit = s.PrefetchGL2SAddr = False
        return
    if is_clustered(s):
        s.GlobalSplitUWorkGroupMappingRoundRobin = True
    for x in s.ab:
        if x.data_type.is_6bit_float:
            raise CACHE_PREFETCH_SIX_BIT(x)
    if s.StreamK not in (0, 3):
        raise CACHE_PREFETCH_WORK_QUEUE()


CACHE_PREFETCH_SPLIT_U: Final = Reject(
    "cache-prefetch-split-u",
    rule="In older revisions, PrefetchGL2 cannot be used with a GlobalSplitU of -1 or above 1.",
    message="PrefetchGL2 is on with GlobalSplitU {GlobalSplitU}",
    help="set GlobalSplitU to 1, or PrefetchGL2 to 0",
    keys=["PrefetchGL2", "GlobalSplitU", "StreamK"],
)
CACHE_PREFETCH_STREAM_K: Final = Reject(
    "cache-prefetch-stream-k",
    rule="In older revisions, PrefetchGL2 cannot be used with StreamK.",
    message="PrefetchGL2 is on with StreamK {StreamK}",
    help="set PrefetchGL2 to 0",
    keys=["PrefetchGL2", "StreamK"],
)


def cache_prefetch_split(s: State, p: Problem, gpu: Gpu) -> None:
    """Prefetching into L2 assumes that one workgroup walks the whole of K."""
    if s.PrefetchGL2 <= 0:
        return
    s.set_support("SupportUserGSU", False)
    if splits_k(s):
        raise CACHE_PREFETCH_SPLIT_U()
    if s.StreamK != 0:
        raise CACHE_PREFETCH_STREAM_K()


CACHE_PREFETCH_POINTER_BATCH: Final = Reject(
    "cache-prefetch-pointer-batch",
    rule="PrefetchGL2 needs a problem with StridedBatched.",
    message="PrefetchGL2 is on for a problem whose StridedBatched is false",
    help="set PrefetchGL2 to 0",
    keys=["PrefetchGL2", "StridedBatched"],
)
CACHE_PREFETCH_METADATA_IN_REGISTERS: Final = Reject(
    "cache-prefetch-metadata-in-registers",
    rule="PrefetchGL2 cannot be used with DirectToVgprSparseMetadata.",
    message="PrefetchGL2 and DirectToVgprSparseMetadata are both on",
    help="set DirectToVgprSparseMetadata to false",
    keys=["PrefetchGL2", "DirectToVgprSparseMetadata", "Sparse"],
)


def cache_prefetch_problem(s: State, p: Problem, gpu: Gpu) -> None:
    """Prefetching into L2 needs strided batches, and metadata that goes through LDS."""
    if s.PrefetchGL2 <= 0:
        return
    if not p.StridedBatched:
        raise CACHE_PREFETCH_POINTER_BATCH()
    if s.DirectToVgprSparseMetadata:
        raise CACHE_PREFETCH_METADATA_IN_REGISTERS()
