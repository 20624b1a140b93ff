"""The next tile that TDM prefetches is already in LDS while the epilogue stages its vectors."""

from ...schema.gpus import Gpu
from ..passes import lds_budget
from ..problem import Problem
from ..rounding import round_up
from ..state import State
from .edits import after

_ALIGNMENT = 16


def epilogue_past_tiles(s: State, p: Problem, gpu: Gpu) -> None:
    """So the vectors go after everything else."""
    if not (s["PrefetchAcrossPersistent"] and s["TDMInst"] and s["~LdsEpilogueBytes"]):
        return
    if not (s["UseSubtileImpl"] or s["StoreRemapVectorWidth"] or p.values["Gradient"]):
        s["LdsOffsetBias"] = s["LdsOffsetBiasNonGSU"] = s["LdsOffsetBiasGSU"] = round_up(s["~LdsBytes"], _ALIGNMENT)


EDITS = (after(lds_budget.epilogue_lds, epilogue_past_tiles),)
