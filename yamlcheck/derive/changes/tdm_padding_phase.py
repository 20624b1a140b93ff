"""Each pair of TDM waves moves its own share of a tile, and counts pad blocks from the start of that share."""

from ...schema.gpus import Gpu
from ..passes import lds_padding, lds_sizes, tdm_padding
from ..problem import Problem
from ..state import Rejected, State
from .bank_search import out_of_phase
from .edits import after, before

_AUTOMATIC_MODE = "~AutoIterateMode"
_AUTOMATIC_PADS = "~AutoPads"


def note_automatic_padding(s: State, p: Problem, gpu: Gpu) -> None:
    """What is left to the derivation may be taken back."""
    if s["TDMInst"]:
        s[_AUTOMATIC_MODE] = s["TDMIterateMode"] == -1
        s[_AUTOMATIC_PADS] = [x for x in p.ab if s[x.LdsPad] == s[x.LdsBlockSizePerPad] == -1]


def shares_in_phase(s: State, p: Problem, gpu: Gpu) -> None:
    """A K-major padding that the shares would place differently is dropped if automatic, and refused if written."""
    if not s["TDMInst"] or s["NumWaves"] <= 1 or s["UseSubtileImpl"] or s["TDMSplit"]:
        return
    shares = s["NumWaves"] // 2
    for x in p.ab:
        block = s[x.LdsBlockSizePerPad]
        size = int(s[x.MacroTile] // shares * s[x.DepthU] * lds_sizes.lds_type(s, x).bytes)
        if not (block and s[x.UnrollMajorLDS] and out_of_phase(size, shares, block)):
            continue
        iterates = s.pop(x.TDMIterateMode, False)
        if x not in s[_AUTOMATIC_PADS] or (iterates and not s[_AUTOMATIC_MODE]):
            raise Rejected("tdm-share-out-of-phase", x, size=size)
        s[x.LdsPad] = s[x.LdsBlockSizePerPad] = 0
        if iterates:
            s["TDMIterateMode"] &= ~(1 << x.side)


EDITS = (before(tdm_padding.tdm_iterate_mode, note_automatic_padding), after(lds_padding.lds_pads, shares_in_phase))
