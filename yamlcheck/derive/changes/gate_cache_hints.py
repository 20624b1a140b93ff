"""The gate tensor has a TemporalHint and a NonVolatile, under the rules of any tensor that is loaded."""

from ...schema.gpus import Gpu
from ..passes import cache_hints
from ..problem import Problem
from ..state import Rejected, State
from .edits import after

_LAST_USE_HINT, _STORE_ONLY_HINT = 3, 7
_SYSTEM_SCOPE = 3


def gate_hint_support(s: State, p: Problem, gpu: Gpu) -> None:
    """The shared settings stand for the gate's too, and need a GPU with the modifier."""
    if s["TemporalHint"] != -1:
        s["TemporalHintGate"] = s["TemporalHint"]
    if s["NonVolatile"] != -1:
        s["NonVolatileGate"] = s["NonVolatile"]
    if s.get("TemporalHintGate") and not gpu.caps["HasTHModifier"]:
        raise Rejected("temporal-hint-unsupported", key="TemporalHintGate", value=s["TemporalHintGate"])
    if s.get("NonVolatileGate") and not gpu.caps["HasNVModifier"]:
        raise Rejected("non-volatile-unsupported", key="NonVolatileGate", value=s["NonVolatileGate"])


def gate_hint_encoding(s: State, p: Problem, gpu: Gpu) -> None:
    """The gate is loaded, so hint 7 is not for it, nor hint 3 at system scope."""
    hint, scope = s.get("TemporalHintGate"), s["NonTemporalGate"]
    if hint == _STORE_ONLY_HINT:
        raise Rejected("temporal-hint-reserved", key="TemporalHintGate")
    if hint == _LAST_USE_HINT and scope & _SYSTEM_SCOPE == _SYSTEM_SCOPE:
        raise Rejected("temporal-hint-system-scope", key="TemporalHintGate", other_key="NonTemporalGate", value=scope)


EDITS = (after(cache_hints.hint_support, gate_hint_support), after(cache_hints.hint_encodings, gate_hint_encoding))
