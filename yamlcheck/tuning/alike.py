"""Values of a parameter that the derivation treats alike, so that one of them can be derived for all.

Alike values give the same verdict and the same state, but for the parameter itself. That either keeps each value,
or is overwritten with one that is smaller than the largest of them.
"""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from ..derive import Deriver, reads
from ..lookup.predicates import MULTIPLES
from ..schema.revisions import base_revision, latest_revision

_CACHE_MODES = frozenset(f"NonTemporal{tensor}" for tensor in ("A", "B", "C", "D", "E", "WS", "Metadata"))
# The derivation asks only whether these are set: it looks for 0 in StaggerU and for -1 in the XCC mapping.
_SET_OR_NOT = ("StaggerU", "WorkGroupMappingXCC")
_DECIDE_ON_SIZES = frozenset(key for _, _, key in MULTIPLES)

Written = Mapping[str, Sequence[Any]]  # every value that a size group gives each parameter


def alike_values(key: str, written: Written, deriver: Deriver) -> Callable[[Any], bool]:
    """A test that holds for values which are alike, and for no other."""
    if key in _SET_OR_NOT:
        return lambda value: type(value) is int and value > 0
    if key in _DECIDE_ON_SIZES or not _is_unread(key, written, deriver):
        return lambda value: False
    return lambda value: isinstance(value, int | float) and latest_revision().parameters[key].allows(value)


def _is_unread(key: str, written: Written, deriver: Deriver) -> bool:
    if key in _CACHE_MODES and deriver.gpu and "ISA" not in written:
        caps = deriver.gpu.caps
        follows_another = any(value != -1 for value in written.get("NonTemporal", ()))
        return caps["HasNTModifier"] and not caps["HasTHModifier"] and not follows_another
    # A newer parameter may be unread only because its effect is not modelled.
    return not reads(key, deriver.problem) and key in base_revision().parameters
