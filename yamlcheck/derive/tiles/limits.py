"""Keeps absurd values from costing time or memory. These are our limits, not rules of a build."""

from typing import Final

from ...schema.gpus import Gpu
from ..model import Number, Problem, State
from ..model.stand_ins import HUGE_VALUE, Decimal
from ..model.values import Numbers, is_blank

LARGEST_SIZE: Final = 1 << 20


def sane_sizes(s: State, p: Problem, gpu: Gpu) -> None:
    """The numbers that size a kernel, with which our loops grow, are of a size that a kernel could have."""
    sane_size("DepthU", s.DepthU)
    sane_size("WavefrontSize", s.WavefrontSize)
    _sane_shape("WorkGroup", s.WorkGroup)
    is_undecided = is_blank(s.EnableMatrixInstruction)
    if is_undecided or s.EnableMatrixInstruction:
        _sane_shape("MIBlock", s.MIBlock)
        _sane_shape("MIWaveGroup", s.MIWaveGroup)
        _sane_shape("MIWaveTile", s.MIWaveTile)
    if is_undecided or not s.EnableMatrixInstruction:
        _sane_shape("ThreadTile", s.ThreadTile)


def _sane_shape(key: str, shape: Numbers) -> None:
    if isinstance(shape, list):
        for side in shape:
            if type(side) is not int or not 0 <= side <= LARGEST_SIZE:
                sane_size(key, side)


def sane_size(key: str, size: Number) -> Number:
    if (type(size) is int or isinstance(size, Decimal)) and not -LARGEST_SIZE <= size <= LARGEST_SIZE:
        raise HUGE_VALUE(key=key, value=size)
    return size


def refuse_floats(*sizes: Number) -> None:
    """For a place where a build needs an integer, and has made it of these."""
    for size in sizes:
        if isinstance(size, Decimal):
            size.crash()
