"""Cache modifiers on loads and stores, given for all tensors at once or for each."""

from operator import itemgetter

from ...schema.gpus import Gpu
from ..problem import Problem
from ..state import Rejected, State

_TENSORS = ("A", "B", "C", "D", "E", "MXSA", "MXSB", "WS", "Metadata")
_HINTS = tuple(f"TemporalHint{tensor}" for tensor in _TENSORS)
_NON_VOLATILES = tuple(f"NonVolatile{tensor}" for tensor in _TENSORS)
_NON_TEMPORALS = tuple(f"NonTemporal{tensor}" for tensor in _TENSORS)
_LOSE_NT_BIT = tuple(f"NonTemporal{tensor}" for tensor in ("", "A", "B", "C", "D", "E", "WS", "Metadata"))
_FOLLOW_NON_TEMPORAL = tuple(f"NonTemporal{tensor}" for tensor in ("A", "B", "C", "D", "Gate", "Metadata"))
_hints, _non_volatiles = itemgetter(*_HINTS), itemgetter(*_NON_VOLATILES)
_NONE_SET = (0,) * len(_TENSORS)

_NT_BIT = 4
_SYSTEM_SCOPE = 3
_LAST_USE_HINT = 3
_STORE_ONLY_HINT = 7


def non_temporal_bit(s: State, p: Problem, gpu: Gpu) -> None:
    """A GPU without a non-temporal modifier drops that bit."""
    if not (gpu.caps["HasNTModifier"] or gpu.caps["HasTHModifier"]):
        for key in _LOSE_NT_BIT:
            if s[key] >= _NT_BIT:
                s[key] -= _NT_BIT


def hint_support(s: State, p: Problem, gpu: Gpu) -> None:
    """TemporalHint and NonVolatile stand for every tensor's own, and need a GPU with the modifier."""
    if s["TemporalHint"] != -1:
        s.update(dict.fromkeys(_HINTS, s["TemporalHint"]))
    if s["NonVolatile"] != -1:
        s.update(dict.fromkeys(_NON_VOLATILES, s["NonVolatile"]))
    if not gpu.caps["HasTHModifier"] and _hints(s) != _NONE_SET:
        key = next(key for key in _HINTS if s[key] != 0)
        raise Rejected("temporal-hint-unsupported", key=key, value=s[key])
    if not gpu.caps["HasNVModifier"] and _non_volatiles(s) != _NONE_SET:
        key = next(key for key in _NON_VOLATILES if s[key] != 0)
        raise Rejected("non-volatile-unsupported", key=key, value=s[key])


def shared_non_temporal(s: State, p: Problem, gpu: Gpu) -> None:
    """NonTemporal stands for the setting of the main tensors."""
    if s["NonTemporal"] != -1:
        s.update(dict.fromkeys(_FOLLOW_NON_TEMPORAL, s["NonTemporal"]))


def hint_encodings(s: State, p: Problem, gpu: Gpu) -> None:
    """Hint 7 exists only for stores, and hint 3 not at system scope."""
    if not gpu.caps["HasTHModifier"] or _hints(s) == _NONE_SET:
        return
    for key in _HINTS:
        if s[key] == _STORE_ONLY_HINT and key != "TemporalHintD":
            raise Rejected("temporal-hint-reserved", key=key)
    for key, scope in zip(_HINTS, _NON_TEMPORALS, strict=True):
        if s[key] == _LAST_USE_HINT and s[scope] & _SYSTEM_SCOPE == _SYSTEM_SCOPE:
            raise Rejected("temporal-hint-system-scope", key=key, other_key=scope, value=s[scope])
