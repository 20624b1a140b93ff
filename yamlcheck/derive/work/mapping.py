"""The order in which workgroups take their tiles, and StaggerU: where in K each starts, to spread the loads."""

import math
from typing import Final

from ...schema.gpus import Gpu
from ..model import Crash, Problem, Reject, State
from ..tiles.operands import DEPTH_NOT_POSITIVE

AUTO_XCC_WITHOUT_STREAM_K: Final = Reject(
    "auto-xcc-without-stream-k",
    rule="WorkGroupMappingXCC -1 can be used only with StreamK.",
    message="WorkGroupMappingXCC is -1 without Stream-K",
    help="set WorkGroupMappingXCC to 1 or another power of two",
    keys=["WorkGroupMappingXCC", "StreamK"],
)
AUTO_XCC_WITH_STREAM_K_MAPPING: Final = Reject(
    "auto-xcc-with-stream-k-mapping",
    rule="WorkGroupMappingXCC -1 needs StreamKXCCMapping 0.",
    message="WorkGroupMappingXCC is -1 while StreamKXCCMapping is {StreamKXCCMapping}",
    help="set StreamKXCCMapping to 0, or WorkGroupMappingXCC to 1",
    keys=["WorkGroupMappingXCC", "StreamKXCCMapping", "StreamK"],
)


def automatic_xcc_mapping(s: State, p: Problem, gpu: Gpu) -> None:
    """Only a Stream-K kernel without a chiplet mapping of its own can leave the mapping to run time."""
    if s.WorkGroupMappingXCC != -1:
        return
    if s.StreamK == 0:
        raise AUTO_XCC_WITHOUT_STREAM_K()
    if s.StreamKXCCMapping != 0:
        raise AUTO_XCC_WITH_STREAM_K_MAPPING()


def disable_stagger(s: State) -> None:
    """Turn stagger off, also as an argument that the host may pass."""
    s.StaggerU = s.StaggerUMapping = s.StaggerUStride = 0
    s.set_support("SupportCustomStaggerU", False)


STAGGER_FRACTIONAL_STRIDE: Final = Crash(
    "stagger-fractional-stride",
    rule="When StaggerUStride is taken from DepthU, DepthU elements of DataType must come to a whole number of bytes.",
    message="DepthU {DepthU} of {DataType} is {size} bytes, which cannot be a stagger stride",
    help="make DepthU a multiple of 4",
    keys=["DepthU", "DataType", "StaggerUStride"],
)


def stagger_stride(s: State, p: Problem, gpu: Gpu) -> None:
    """A stagger step is a power-of-two number of loop iterations, and at least one."""
    if s.StaggerU == 0:
        s.StaggerUMapping = s.StaggerUStride = 0
    stride = s.StaggerUStride
    iteration_bytes = s.DepthU * p.data_type.bytes
    if stride == -1 or stride < iteration_bytes:
        if iteration_bytes % 1:
            raise STAGGER_FRACTIONAL_STRIDE(size=iteration_bytes)
        s.StaggerUStride = int(iteration_bytes)
        s._staggerStrideShift = 0
    elif stride * iteration_bytes <= 0:
        raise DEPTH_NOT_POSITIVE()
    else:
        s._staggerStrideShift = math.ceil(math.log(stride / iteration_bytes, 2))


def persistent_tdm_stagger(s: State, p: Problem, gpu: Gpu) -> None:
    """A staggered TDM descriptor cannot be handed from one persistent tile to the next."""
    if s.PrefetchAcrossPersistent and s.TDMInst == 3:
        disable_stagger(s)
