"""What the descriptor of the tensor data mover (TDM) can say about LDS padding."""

from ...schema.gpus import Gpu
from ..operands import Operand
from ..problem import Problem
from ..rounding import is_power_of_two, round_up
from ..state import Crashed, Rejected, State

_DWORD = 4
_MAX_PAD_DWORDS = 128
_MAX_BLOCK_BYTES = 1024
_BLOCK_STEP = 256  # automatic blocks are multiples of this


def tdm_iterate_mode(s: State, p: Problem, gpu: Gpu) -> None:
    """An operand whose pad block is too long for a descriptor is moved block by block, or gets narrower vectors."""
    if s["TDMInst"] and s["EnableMatrixInstruction"] and not p.sparse:
        choose_iterate_mode(s, p)


def choose_iterate_mode(s: State, p: Problem) -> None:
    mask = s["TDMIterateMode"]
    if mask == -1:
        s["TDMIterateMode"] = mask = sum(
            1 << x.side for x in p.ab if s[x.UnrollMajorLDS] and _pad_block(s, x, s[x.VectorWidth]) > _MAX_BLOCK_BYTES
        )
        for x in p.ab:
            s.pop(x.TDMIterateMode, None)
    for x in p.ab:
        if mask >> x.side & 1:
            if not s[x.UnrollMajorLDS]:
                raise Rejected("tdm-iterate-tile-major", x)
            s[x.TDMIterateMode] = True
        elif not s.get(x.TDMIterateMode) and s[x.inputVWWasAuto] and s[x.UnrollMajorLDS]:
            _narrow_vectors(s, x)


def _pad_block(s: State, x: Operand, width: int) -> int:
    return round_up(int(s[x.DepthU] * x.mac_type.bytes * width), _BLOCK_STEP)


def _narrow_vectors(s: State, x: Operand) -> None:
    width = s[x.VectorWidth]
    while width > 1 and not (is_power_of_two(block := _pad_block(s, x, width)) and block <= _MAX_BLOCK_BYTES):
        width //= 2
    if width != s[x.VectorWidth]:
        s[x.VectorWidth] = width
        if x.scales and not s[x.DirectToVgpr]:
            s[x.scales.VectorWidth] = width


def subtile_tdm_rows(s: State, p: Problem, gpu: Gpu) -> None:
    """A subtile kernel gives TDM a row of DepthU elements as the pad block."""
    if s["UseSubtileImpl"]:
        for x in p.ab:
            size = s["DepthU"] * x.data_type.bytes
            if s[x.enableTDM] and size > _MAX_BLOCK_BYTES:
                raise Rejected("subtile-tdm-row-too-long", x, size=int(size), limit=_MAX_BLOCK_BYTES)


def check_tdm_pad(x: Operand, size: float) -> None:
    """A descriptor holds a pad of `size` bytes as 1 to 128 dwords."""
    if size and size < _DWORD:
        raise Crashed("tdm-pad-under-dword", x, size=f"{size:g}")
    if size // _DWORD > _MAX_PAD_DWORDS:
        raise Rejected("tdm-pad-too-long", x, size=int(size), limit=_MAX_PAD_DWORDS * _DWORD)


def check_tdm_block(s: State, x: Operand, block: int) -> None:
    """A descriptor holds a pad block as a power of two of dwords, unless the operand is moved block by block."""
    if x.is_matrix and s.get(x.TDMIterateMode):
        if block == 0:
            raise Rejected("tdm-iterate-needs-block", x)
    elif block:
        if not is_power_of_two(block // _DWORD):
            raise Rejected("tdm-block-not-power-of-two", x, block=block)
        if block // _DWORD > _MAX_BLOCK_BYTES // _DWORD:
            raise Rejected("tdm-block-too-long", x, block=block, limit=_MAX_BLOCK_BYTES)


def tdm_pad_blocks(s: State, p: Problem, gpu: Gpu) -> None:
    """Every pad block of a TDM kernel fits its descriptor."""
    if s["TDMInst"]:
        for x in (*p.ab, p.a.scales, p.b.scales):
            if x:
                check_tdm_block(s, x, s[x.LdsBlockSizePerPad])


def tdm_pads_need_blocks(s: State, p: Problem, gpu: Gpu) -> None:
    """TDM pads after a block of bytes; it knows nothing of rows."""
    if s["TDMInst"]:
        for x in p.ab:
            if s[x.LdsPad] > 0 and s[x.LdsBlockSizePerPad] == 0:
                raise Rejected("tdm-pad-needs-block", x)
