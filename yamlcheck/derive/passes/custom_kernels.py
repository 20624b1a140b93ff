"""Kernels that are written in assembly instead of being generated."""

from ...schema.gpus import Gpu
from ..inputs import LAYERS
from ..problem import Problem
from ..state import State, Unconfirmed


def kernel_source(s: State, p: Problem, gpu: Gpu) -> None:
    """A custom kernel is derived with the settings in its assembly file laid over the solution."""
    if s["CustomKernelName"] and s[LAYERS][2] is None:
        raise Unconfirmed("custom-kernel-source")
