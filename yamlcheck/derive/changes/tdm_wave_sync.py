"""TDMLoadWaveSync: all waves finish the urgent TDM loads before any starts those that can wait."""

from ...schema.gpus import Gpu
from ..passes import tdm_transport
from ..problem import Problem
from ..state import Rejected, State
from .edits import after


def wave_sync(s: State, p: Problem, gpu: Gpu) -> None:
    """StinkyTofu inserts the barrier, which means something only between several TDM waves."""
    if s.get("TDMLoadWaveSync"):
        if s["ScheduleIterAlg"] != 4:
            raise Rejected("tdm-wave-sync-scheduler")
        if not s["TDMInst"] or s["NumWaves"] <= 1:
            s["TDMLoadWaveSync"] = False


EDITS = (after(tdm_transport.tdm_waves, wave_sync),)
