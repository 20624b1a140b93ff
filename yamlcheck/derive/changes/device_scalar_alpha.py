"""Bit 2 of UseScaleAlphaVec says that alpha may also be one value in device memory; the low bits are as before."""

from copy import copy

from ...schema.gpus import Gpu
from ..passes import epilogue, lds_budget
from ..problem import Problem
from ..state import Rejected, State
from .edits import instead_of

_DEVICE_SCALAR = 4


def _has_scalar(s: State, p: Problem, gpu: Gpu) -> bool:
    return p.values["UseScaleAlphaVec"] in (5, 6, 7)


def _vectors_only(p: Problem) -> Problem:
    plain = copy(p)
    plain.values = {**p.values, "UseScaleAlphaVec": p.values["UseScaleAlphaVec"] - _DEVICE_SCALAR}
    return plain


def vector_lds(s: State, p: Problem, gpu: Gpu) -> None:
    """The scalar takes no LDS."""
    lds_budget.epilogue_lds(s, _vectors_only(p) if _has_scalar(s, p, gpu) else p, gpu)


def scalar_scaling(s: State, p: Problem, gpu: Gpu) -> None:
    """The scalar is an fp32 value, and has no direction to agree with the bias."""
    if _has_scalar(s, p, gpu):
        if not p.compute_type.is_single:
            raise Rejected("device-alpha-type")
        p = _vectors_only(p)
    epilogue.scaling(s, p, gpu)


EDITS = (instead_of(lds_budget.epilogue_lds, vector_lds), instead_of(epilogue.scaling, scalar_scaling))
