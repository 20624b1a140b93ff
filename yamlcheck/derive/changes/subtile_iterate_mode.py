"""A subtile kernel whose rows are too long for a TDM descriptor moves them one by one."""

from ...schema.gpus import Gpu
from ..passes import tdm_padding
from ..problem import Problem
from ..state import State
from .edits import remove, waive

_LONGEST_BLOCK_BYTES = 1024


def _iterates(s: State, p: Problem, gpu: Gpu) -> bool:
    return bool(s["UseSubtileImpl"]) and any(s["DepthU"] * x.data_type.bytes > _LONGEST_BLOCK_BYTES for x in p.ab)


EDITS = (remove(tdm_padding.subtile_tdm_rows), waive(tdm_padding.tdm_pad_blocks, when=_iterates))
