"""The order in which workgroups take their tiles."""

from ...schema.gpus import Gpu
from ..problem import Problem
from ..state import Rejected, State


def automatic_xcc_mapping(s: State, p: Problem, gpu: Gpu) -> None:
    """Only a Stream-K kernel without a chiplet mapping of its own can leave the mapping to run time."""
    if s["WorkGroupMappingXCC"] != -1:
        return
    if s["StreamK"] == 0:
        raise Rejected("auto-xcc-without-stream-k")
    if s["StreamKXCCMapping"] != 0:
        raise Rejected("auto-xcc-with-stream-k-mapping")
