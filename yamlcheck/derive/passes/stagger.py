"""StaggerU: workgroups start the K loop at different offsets, to spread their loads over memory channels."""

import math

from ...schema.gpus import Gpu
from ..problem import Problem
from ..state import Crashed, State


def disable_stagger(s: State) -> None:
    """Turn stagger off, also as an argument that the host may pass."""
    s["StaggerU"] = s["StaggerUMapping"] = s["StaggerUStride"] = 0
    s["InternalSupportParams"] = {**s["InternalSupportParams"], "SupportCustomStaggerU": False}


def stagger_stride(s: State, p: Problem, gpu: Gpu) -> None:
    """A stagger step is a power-of-two number of loop iterations, and at least one."""
    if s["StaggerU"] == 0:
        s["StaggerUMapping"] = s["StaggerUStride"] = 0
    stride = s["StaggerUStride"]
    iteration_bytes = s["DepthU"] * p.data_type.bytes
    if stride == -1 or stride < iteration_bytes:
        if iteration_bytes % 1:
            raise Crashed("stagger-fractional-stride", size=iteration_bytes)
        s["StaggerUStride"] = int(iteration_bytes)
        s["_staggerStrideShift"] = 0
    elif stride * iteration_bytes <= 0:
        raise Crashed("depth-not-positive")
    else:
        s["_staggerStrideShift"] = math.ceil(math.log(stride / iteration_bytes, 2))


def persistent_tdm_stagger(s: State, p: Problem, gpu: Gpu) -> None:
    """A staggered TDM descriptor cannot be handed from one persistent tile to the next."""
    if s["PrefetchAcrossPersistent"] and s["TDMInst"] == 3:
        disable_stagger(s)
