"""Keeps absurd values from costing time or memory. These are our limits, not rules of a build."""

import math
from itertools import repeat
from typing import Any, NoReturn

from ...schema.gpus import Gpu
from ..problem import Problem
from ..state import Crashed, State

LARGEST_SIZE = 1 << 20

_MATRIX_SHAPES = ("WorkGroup", "MIBlock", "MIWaveGroup", "MIWaveTile")
_MAC_SHAPES = ("WorkGroup", "ThreadTile")
_ALL_SHAPES = (*_MATRIX_SHAPES, "ThreadTile")
# Loop counts grow with these.
_SIZES = ("DepthU", "WavefrontSize")
_FACTORS = (
    *_SIZES,
    *("GlobalReadVectorWidthA", "GlobalReadVectorWidthB", "GlobalReadVectorWidthMetadata"),
    *("LocalReadVectorWidth", "LocalReadVectorWidthA", "LocalReadVectorWidthB"),
    *("VectorWidthA", "VectorWidthB", "StoreVectorWidth", "StoreRemapVectorWidth"),
    *("MIInputPerThread", "MIInputPerThreadA", "MIInputPerThreadB", "MIInputPerThreadMetadata"),
    *("MIInputPerThreadMXSA", "MIInputPerThreadMXSB", "MatrixInstK"),
    *("LdsPadA", "LdsPadB", "LdsPadMXSA", "LdsPadMXSB", "LdsPadMetadata"),
    *("NumLoadsCoalescedA", "NumLoadsCoalescedB", "InnerUnroll", "PrefetchGlobalRead", "PrefetchLocalRead"),
    *("AssertFree0ElementMultiple", "AssertFree1ElementMultiple", "AssertSummationElementMultiple"),
)
_ZEROS = repeat(0)


def _refuse(*operands: object) -> NoReturn:
    raise TypeError("only numbers can be multiplied")


class _Text(str):
    """Text that fails when multiplied, where Python would repeat it until memory runs out."""

    __mul__ = __rmul__ = _refuse


class _Items(list[Any]):
    """The same for a list."""

    __mul__ = __rmul__ = __imul__ = _refuse


def sane_sizes(s: State, p: Problem, gpu: Gpu) -> None:
    """The numbers that size a kernel are of a size that a kernel could have."""
    matrix = s.get("EnableMatrixInstruction")
    shapes = _MATRIX_SHAPES if matrix else _ALL_SHAPES if matrix is None else _MAC_SHAPES
    try:
        total = sum(map(abs, map(s.get, _FACTORS, _ZEROS)))
        for key in shapes:
            total += sum(map(abs, s[key][:]))
        if total <= LARGEST_SIZE:
            return
    except (KeyError, TypeError):
        pass
    for key in _FACTORS:
        if key in s:
            s[key] = _harmless(key, s[key], bounded=key in _SIZES)
    for key in shapes:
        if isinstance(s.get(key), list):
            s[key] = [_harmless(key, side, bounded=True) for side in s[key]]
        elif isinstance(s.get(key), str | dict):
            raise Crashed("value-unusable", key=key, value=s[key])


def _harmless(key: str, value: Any, *, bounded: bool) -> Any:
    if isinstance(value, str):
        return _Text(value)
    if isinstance(value, list):
        return _Items(value)
    endless = isinstance(value, float) and not math.isfinite(value)
    if endless or (bounded and isinstance(value, int | float) and abs(value) > LARGEST_SIZE):
        raise Crashed("value-too-large", key=key, value=value)
    return value


def stored_sizes(s: State, keys: tuple[str, ...]) -> None:
    """The same care for stored values that stand in for derived ones."""
    for key in keys:
        s[key] = _harmless(key, s[key], bounded=True)
