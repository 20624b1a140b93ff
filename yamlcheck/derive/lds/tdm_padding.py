"""What the descriptor of the tensor data mover (TDM) can say about LDS padding."""

from typing import Final

from ...schema.gpus import Gpu
from ..model import ABSENT, Crash, Number, Problem, Reject, State, Tensor, is_power_of_two
from .banks import MAX_PAD_BYTES, PAD_STEP_BYTES, out_of_phase
from .sizes import lds_type

_DWORD: Final = 4
_MAX_PAD_DWORDS: Final = 128
MAX_BLOCK_BYTES: Final = 1024

SUBTILE_TDM_ROW_TOO_LONG: Final = Reject(
    "subtile-tdm-row-too-long",
    rule="In older revisions, with UseSubtileImpl and TDMInst, DepthU elements of an operand may take at most 1024 "
    "bytes.",
    message="a row of @ is {size} bytes at DepthU {DepthU}, and a TDM descriptor holds at most {limit}",
    help="lower DepthU",
    keys=["DepthU", "DataType@", "UseSubtileImpl", "TDMInst"],
)


def subtile_tdm_rows(s: State, p: Problem, gpu: Gpu) -> None:
    """A subtile kernel gives TDM a row of DepthU elements as the pad block."""
    if s.UseSubtileImpl:
        for x in s.ab:
            size = s.DepthU * x.data_type.bytes
            if x.enableTDM and size > MAX_BLOCK_BYTES:
                raise SUBTILE_TDM_ROW_TOO_LONG(x, size=int(size), limit=MAX_BLOCK_BYTES)


TDM_PAD_UNDER_DWORD: Final = Crash(
    "tdm-pad-under-dword",
    rule="With TDMInst, LdsPadA/B must be 0 or come to at least 4 bytes.",
    message="@ has a {size}-byte pad, less than the dword that TDM counts in",
    help="make LdsPad@ 0 or at least 4 bytes",
    keys=["LdsPad@", "TDMInst"],
)
TDM_PAD_TOO_LONG: Final = Reject(
    "tdm-pad-too-long",
    rule="With TDMInst, LdsPadA/B may come to at most 512 bytes.",
    message="the pad of @ is {size} bytes, and a TDM descriptor holds at most {limit}",
    help="lower LdsPad@",
    keys=["LdsPad@", "TDMInst"],
)


PAD_MISALIGNED: Final = Reject(
    "pad-misaligned",
    rule="On gfx1250 with TDMInst or LDSTrInst, LdsPadA/B must come to a multiple of 8 bytes (16 for 16-bit "
    "transposing reads), up to 512.",
    message="LdsPad@ comes to {size} bytes, which is not a multiple of {step} up to {limit}",
    help="make it a multiple of {step} bytes, up to {limit}",
    keys=["LdsPad@"],
    since="padding-search",
)


def check_pad_step(x: Tensor, size: float, step: int) -> None:
    if size % step or not 0 <= size <= MAX_PAD_BYTES:
        raise PAD_MISALIGNED(x, size=f"{size:g}", step=step, limit=MAX_PAD_BYTES)


def check_tdm_pad(s: State, x: Tensor, size: float) -> None:
    """A descriptor holds a pad of `size` bytes as an even number of dwords up to 128; in July, as any number."""
    if s.has("padding-search"):
        check_pad_step(x, size, PAD_STEP_BYTES)
    elif size and size < _DWORD:
        raise TDM_PAD_UNDER_DWORD(x, size=f"{size:g}")
    elif size // _DWORD > _MAX_PAD_DWORDS:
        raise TDM_PAD_TOO_LONG(x, size=int(size), limit=_MAX_PAD_DWORDS * _DWORD)


TDM_ITERATE_NEEDS_BLOCK: Final = Reject(
    "tdm-iterate-needs-block",
    rule="An operand that TDMIterateMode covers needs an LdsBlockSizePerPadA/B other than 0.",
    message="TDM is to move @ block by block, but @ has no pad block",
    help="give @ an LdsPad@ and an LdsBlockSizePerPad@, or clear its bit in TDMIterateMode",
    keys=["LdsBlockSizePerPad@", "TDMIterateMode", "LdsPad@"],
)
TDM_BLOCK_NOT_POWER_OF_TWO: Final = Reject(
    "tdm-block-not-power-of-two",
    rule="With TDMInst, LdsBlockSizePerPadA/B must be a power of two, unless TDMIterateMode covers the operand.",
    message="the pad block of @ is {block} bytes, which is not a power of two of dwords",
    help="set LdsBlockSizePerPad@ to a power of two from 8 to 1024",
    keys=["LdsBlockSizePerPad@", "DepthU", "VectorWidth@", "TDMIterateMode", "TDMInst"],
)
TDM_BLOCK_TOO_LONG: Final = Reject(
    "tdm-block-too-long",
    rule="With TDMInst, LdsBlockSizePerPadA/B may be at most 1024 bytes, unless TDMIterateMode covers the operand.",
    message="the pad block of @ is {block} bytes, and a TDM descriptor holds at most {limit}",
    help="set TDMIterateMode to -1, or shorten the block: an automatic one grows with DepthU and the vector width",
    keys=["LdsBlockSizePerPad@", "TDMIterateMode", "DepthU", "VectorWidth@", "TDMInst"],
)


def check_tdm_block(x: Tensor, block: Number) -> None:
    """A descriptor holds a pad block as a power of two of dwords, unless the operand is moved block by block."""
    if x.is_matrix and x.TDMIterateMode:
        if block == 0:
            raise TDM_ITERATE_NEEDS_BLOCK(x)
    elif block:
        if not is_power_of_two(block // _DWORD):
            raise TDM_BLOCK_NOT_POWER_OF_TWO(x, block=block)
        if block // _DWORD > MAX_BLOCK_BYTES // _DWORD:
            raise TDM_BLOCK_TOO_LONG(x, block=block, limit=MAX_BLOCK_BYTES)


def tdm_pad_blocks(s: State, p: Problem, gpu: Gpu) -> None:
    """Every pad block of a TDM kernel fits its descriptor, unless a subtile kernel moves long rows one by one."""
    if not s.TDMInst:
        return
    moves_rows = s.UseSubtileImpl and s.has("subtile-iterate-mode")
    if not (moves_rows and any(s.DepthU * x.data_type.bytes > MAX_BLOCK_BYTES for x in s.ab)):
        for x in (s.a, s.b, *s.scales):
            check_tdm_block(x, x.LdsBlockSizePerPad)


TDM_PAD_NEEDS_BLOCK: Final = Reject(
    "tdm-pad-needs-block",
    rule="With TDMInst, LdsPadA/B needs an LdsBlockSizePerPadA/B other than 0.",
    message="@ has a pad of {LdsPad@}, but its pad block comes to 0",
    help="set LdsPad@ to 0, or write an LdsBlockSizePerPad@ that suits the tile",
    keys=["LdsBlockSizePerPad@", "LdsPad@", "TDMInst"],
)


def tdm_pads_need_blocks(s: State, p: Problem, gpu: Gpu) -> None:
    """TDM pads after a block of bytes; it knows nothing of rows."""
    if s.TDMInst:
        for x in s.ab:
            if x.LdsPad > 0 and x.LdsBlockSizePerPad == 0:
                raise TDM_PAD_NEEDS_BLOCK(x)


def note_automatic_padding(s: State, p: Problem, gpu: Gpu) -> None:
    """What is left to the derivation may be taken back."""
    if s.TDMInst:
        s.auto_iterate_mode = s.TDMIterateMode == -1
        for x in s.ab:
            x.auto_padding = x.LdsPad == x.LdsBlockSizePerPad == -1


TDM_SHARE_OUT_OF_PHASE: Final = Reject(
    "tdm-share-out-of-phase",
    rule="When several TDM waves each load part of an operand, no part may start inside a block of "
    "LdsBlockSizePerPadA/B bytes and run past its end.",
    message="each TDM wave loads {size} bytes of @, so some start in the middle of a block of LdsBlockSizePerPad@ "
    "{LdsBlockSizePerPad@}",
    help="set LdsPad@ and LdsBlockSizePerPad@ to -1",
    keys=["LdsBlockSizePerPad@", "MacroTile#", "DepthU", "NumWaves"],
    since="tdm-padding-phase",
)


def shares_in_phase(s: State, p: Problem, gpu: Gpu) -> None:
    """Each pair of waves counts pad blocks from the start of its own share of a tile.

    A K-major padding that the shares would so place differently is dropped if automatic, and refused if written.
    """
    if not s.TDMInst or s.NumWaves <= 1 or s.UseSubtileImpl or s.TDMSplit:
        return
    shares = s.NumWaves // 2
    for x in s.ab:
        block = x.LdsBlockSizePerPad
        size = int(x.MacroTile // shares * x.DepthU * lds_type(s, x).bytes)
        if not (block and x.UnrollMajorLDS and out_of_phase(size, shares, int(block))):
            continue
        iterates, x.TDMIterateMode = x.TDMIterateMode, ABSENT
        if not x.auto_padding or (iterates and not s.auto_iterate_mode):
            raise TDM_SHARE_OUT_OF_PHASE(x, size=size)
        x.LdsPad = x.LdsBlockSizePerPad = 0
        if iterates:
            s.TDMIterateMode &= ~(1 << x.side)
