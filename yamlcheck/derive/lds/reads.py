"""LocalReadVectorWidth: how many elements a lane reads from LDS at once."""

from typing import Final

from ...schema.gpus import Gpu
from ..compute.hardware import has_long_8bit_instruction
from ..loads.widths import TRANSPOSED_ELEMENTS
from ..model import ABSENT, Crash, Number, Problem, Reject, State, Tensor, derives, overrides
from .padding import choose_pads, pad_block
from .padding_gfx1250 import scale_pad_block
from .sizes import metadata_bytes, tile_bytes
from .tdm_padding import check_tdm_block

_READ_BYTES: Final = 16  # ds_read_b128
_SIX_BIT_WIDTH: Final = 32  # a b128 and a b64 read together


derives("LocalReadVectorWidthMXS@", "MIInputPerThreadMXS@")
overrides("LocalReadVectorWidth", "VectorWidthA", "InnerUnroll")
overrides("LocalReadVectorWidth@", "LocalReadVectorWidth", "TransposeLDS", "DirectToVgprA", "DirectToVgprB")


def local_read_widths(s: State, p: Problem, gpu: Gpu) -> None:
    """Each operand takes the common width unless it has its own; the kind of kernel settles the rest."""
    for x in s.ab:
        x.auto_local_read = x.LocalReadVectorWidth == -1 and s.LocalReadVectorWidth == -1
        if x.LocalReadVectorWidth == -1:
            width = s.LocalReadVectorWidth
            if x.sparse and not x.enableLDSTr:
                width = min(width, x.MIInputPerThread)
            x.LocalReadVectorWidth = width
    if p.has_mx and gpu.name == "gfx950":
        _gfx950_mx_widths(s, p)
    elif s.EnableMatrixInstruction:
        _matrix_widths(s, p, gpu)
    elif s.UseDotInstruction:
        _dot2_widths(s)
    else:
        _mac_widths(s, p)


def _matrix_widths(s: State, p: Problem, gpu: Gpu) -> None:
    chosen = False
    for x in s.ab:
        if x.LocalReadVectorWidth == -1:
            chosen = True
            width: Number = _widest(x, gpu)
            if not s.TransposeLDS and s.MIInputPerThread * x.mac_type.bytes <= _READ_BYTES:
                width = min(width, x.MIInputPerThread)
            x.LocalReadVectorWidth = _leaving_two_reads(s, width, x.MIInputPerThread)
        else:
            _check_written_width(s, p, gpu, x)
    if chosen:
        wide = _wider_than_instruction(s, p)
        if wide and _padded_bytes(s, p, gpu) > s.MaxLDS:
            for x in wide:
                x.LocalReadVectorWidth //= 2
        _read_in_step(s, p)
    if p.sparse:
        _metadata_width(s, p)
    if s.a.enableGLTr or s.b.enableGLTr:
        s.LocalReadVectorWidth = s.a.LocalReadVectorWidth = s.b.LocalReadVectorWidth = TRANSPOSED_ELEMENTS


def _widest(x: Tensor, gpu: Gpu) -> int:
    if x.mac_type.is_6bit_float and gpu.caps["HasWMMA_f8f6f4"]:
        return _SIX_BIT_WIDTH
    return int(_READ_BYTES // x.mac_type.bytes)


LOCAL_READ_NOT_FULL_WIDTH: Final = Reject(
    "local-read-not-full-width",
    rule="On gfx1250 with TransposeLDS 1 or 2, LocalReadVectorWidth must be -1 or come to 16 bytes (32 elements for "
    "6-bit types).",
    message="the local read width of @ is {LocalReadVectorWidth@}, but {gpu} reads {MacDataType@} {needed} at a "
    "time under TransposeLDS {TransposeLDS}",
    help="set the local read width of @ to {needed} or -1",
    keys=["LocalReadVectorWidth@", "LocalReadVectorWidth", "TransposeLDS", "MacDataType@"],
)
SPARSE_LOCAL_READ_TOO_WIDE: Final = Reject(
    "sparse-local-read-too-wide",
    rule="In a sparse kernel, LocalReadVectorWidth may come to at most 16 bytes.",
    message="{LocalReadVectorWidth@} elements of @ are {size} bytes, and a sparse kernel reads at most {limit} at once",
    help="lower the local read width of @",
    keys=["LocalReadVectorWidth@", "LocalReadVectorWidth", "MacDataType@", "Sparse"],
)
LOCAL_READ_UNDER_INSTRUCTION: Final = Reject(
    "local-read-under-instruction",
    rule="LocalReadVectorWidth must be at least MIInputPerThread, with exceptions such as LDSTrInst, sparse problems "
    "and gfx1250.",
    message="the local read width of @ is {LocalReadVectorWidth@}, but an instruction takes {MIInputPerThread} "
    "from each lane",
    help="raise the local read width of @ to {MIInputPerThread}",
    keys=["LocalReadVectorWidth@", "LocalReadVectorWidth", "MIInputPerThread", "LDSTrInst"],
)
WIDE_LOCAL_READ_NEEDS_TRANSPOSE: Final = Reject(
    "wide-local-read-needs-transpose",
    rule="A LocalReadVectorWidth above MIInputPerThread needs TransposeLDS 1 or 2.",
    message="@ is read {LocalReadVectorWidth@} elements at a time, more than an instruction's {MIInputPerThread},"
    " with TransposeLDS 0",
    help="lower the local read width of @ to {MIInputPerThread}, or set TransposeLDS to 1 or 2",
    keys=["LocalReadVectorWidth@", "LocalReadVectorWidth", "TransposeLDS", "MIInputPerThread"],
)


def _check_written_width(s: State, p: Problem, gpu: Gpu, x: Tensor) -> None:
    width, wmma_v3 = x.LocalReadVectorWidth, gpu.caps["HasWMMA_V3"]
    if wmma_v3 and s.TransposeLDS and width != _widest(x, gpu):
        raise LOCAL_READ_NOT_FULL_WIDTH(x, needed=_widest(x, gpu))
    if p.sparse:
        if width * x.mac_type.bytes > _READ_BYTES:
            raise SPARSE_LOCAL_READ_TOO_WIDE(x, size=int(width * x.mac_type.bytes), limit=_READ_BYTES)
    elif width < s.MIInputPerThread and not (
        wmma_v3 or s.LDSTrInst or s.UseF32XEmulation or has_long_8bit_instruction(s, x)
    ):
        raise LOCAL_READ_UNDER_INSTRUCTION(x)
    if width > s.MIInputPerThread and not s.TransposeLDS:
        raise WIDE_LOCAL_READ_NEEDS_TRANSPOSE(x)


def _leaving_two_reads(s: State, width: Number, inputs: Number) -> Number:
    """Halve a read that would feed all of DepthU at once, so that there is something to overlap it with."""
    instructions = width // inputs
    return width // 2 if instructions > 1 and s.DepthU // s.MatrixInstK <= instructions else width


def _wider_than_instruction(s: State, p: Problem) -> list[Tensor]:
    return [x for x in s.ab if x.LocalReadVectorWidth // s.MIInputPerThread > 1]


METADATA_LAYOUT_NOT_STORED: Final = Crash(
    "metadata-layout-not-stored",
    rule="A sparse solution must store UnrollMajorLDSMetadata if LocalReadVectorWidth is -1 and comes to at least "
    "twice MIInputPerThread.",
    message="to choose the local read width a build looks up UnrollMajorLDSMetadata, which this solution does not"
    " store",
    help="write the local read widths out, or add UnrollMajorLDSMetadata",
    keys=[
        "LocalReadVectorWidth",
        "LocalReadVectorWidthA",
        "LocalReadVectorWidthB",
        "Sparse",
        "DirectToVgprSparseMetadata",
    ],
)


def _padded_bytes(s: State, p: Problem, gpu: Gpu) -> int:
    """The LDS that A and B would take with the present widths. A build holds this trial to the padding rules too."""
    pads = choose_pads(s, p, gpu)
    blocks: dict[Tensor, Number] = {x: pad_block(s, gpu, x) for x in s.ab}
    blocks |= {x.scales: scale_pad_block(s, gpu, x) for x in s.ab if x.scales}
    blocks = {x: block if pads[x] else 0 for x, block in blocks.items()}
    if s.TDMInst:
        for x, block in blocks.items():
            check_tdm_block(x, block)
    if p.sparse and not s.DirectToVgprSparseMetadata:
        if s.metadata.UnrollMajorLDS is ABSENT:
            raise METADATA_LAYOUT_NOT_STORED()
        metadata_bytes(s, p)
    return sum(tile_bytes(s, x, pads[x], blocks[x])[1] for x in s.ab)


def _read_in_step(s: State, p: Problem) -> None:
    """A read of A and a read of B feed the same number of instructions."""
    fed = [max(x.LocalReadVectorWidth // x.MIInputPerThread, 1) for x in s.ab]
    for x in s.ab:
        if fed[x.side] > min(fed):
            x.LocalReadVectorWidth = min(fed) * x.MIInputPerThread


def _metadata_width(s: State, p: Problem) -> None:
    if s.sparse_operand.sparse:
        s.metadata.LocalReadVectorWidth = s.sparse_operand.LocalReadVectorWidth


MX_NEEDS_MATRIX_INSTRUCTION: Final = Reject(
    "mx-needs-matrix-instruction",
    rule="On gfx950, only a matrix instruction applies MX scales.",
    message="this MX kernel uses no matrix instruction",
    help="use a matrix instruction",
    keys=["EnableMatrixInstruction", "MXBlockA", "MXBlockB"],
)
MX_WIDE_AUTOMATIC_LOCAL_READ: Final = Crash(
    "mx-wide-automatic-local-read",
    rule="In a gfx950 kernel with MX scales, LocalReadVectorWidth -1 must come to less than twice MIInputPerThread.",
    message="the local read width of @ comes to {LocalReadVectorWidth@}, at least twice an instruction's "
    "{MIInputPerThread}, and a build fails as it sizes the LDS for that",
    help="write both local read widths out",
    keys=["LocalReadVectorWidth@", "LocalReadVectorWidth", "MIInputPerThread", "TransposeLDS"],
)


def _gfx950_mx_widths(s: State, p: Problem) -> None:
    if not s.EnableMatrixInstruction:
        raise MX_NEEDS_MATRIX_INSTRUCTION()
    chosen = False
    for x in s.ab:
        if x.LocalReadVectorWidth != -1:
            _check_written_mx_width(s, p, x)
        elif x.mac_type.is_6bit_float:
            x.LocalReadVectorWidth = _SIX_BIT_WIDTH if x.UnrollMajorLDS else _SIX_BIT_WIDTH // 2
        else:
            chosen = True
            inputs = width = s.MIInputPerThread
            if (s.TransposeLDS and not x.DirectToLds) or (p.sparse and inputs * x.mac_type.bytes > _READ_BYTES):
                width = int(_READ_BYTES // x.mac_type.bytes)
            x.LocalReadVectorWidth = _leaving_two_reads(s, width, inputs)
        if x.scales:
            x.scales.LocalReadVectorWidth = 1
    if chosen:
        if wide := _wider_than_instruction(s, p):
            raise MX_WIDE_AUTOMATIC_LOCAL_READ(wide[0])
        _read_in_step(s, p)
    _metadata_width(s, p)


MX_LOCAL_READ_UNDER_REGISTER: Final = Reject(
    "mx-local-read-under-register",
    rule="In a gfx950 kernel with MX scales, LocalReadVectorWidth must come to at least 4 bytes.",
    message="a local read width of {LocalReadVectorWidth@} gives {size}-byte reads of @, less than a register",
    help="raise the local read width of @",
    keys=["LocalReadVectorWidth@", "LocalReadVectorWidth", "MacDataType@", "Sparse"],
)


def _check_written_mx_width(s: State, p: Problem, x: Tensor) -> None:
    width = x.LocalReadVectorWidth
    stored = width // 2 if p.sparse else width
    if stored * x.mac_type.registers < 1:
        raise MX_LOCAL_READ_UNDER_REGISTER(x, size=f"{stored * x.mac_type.bytes:g}")
    if width > s.MIInputPerThread and not s.TransposeLDS:
        raise WIDE_LOCAL_READ_NEEDS_TRANSPOSE(x)


DOT2_LOCAL_READ_WIDTH: Final = Reject(
    "dot2-local-read-width",
    rule="In a dot2 kernel, LocalReadVectorWidth must be -1 or twice InnerUnroll.",
    message="LocalReadVectorWidth is {LocalReadVectorWidth}, but InnerUnroll {InnerUnroll} takes {needed} elements",
    help="set LocalReadVectorWidth to {needed} or -1",
    keys=["LocalReadVectorWidth", "InnerUnroll"],
)


def _dot2_widths(s: State) -> None:
    width = s.NumDotElements * s.InnerUnroll
    if s.LocalReadVectorWidth not in (-1, width):
        raise DOT2_LOCAL_READ_WIDTH(needed=width)
    s.LocalReadVectorWidth = s.a.LocalReadVectorWidth = s.b.LocalReadVectorWidth = width


MAC_LOCAL_READ_WIDTH: Final = Reject(
    "mac-local-read-width",
    rule="In a MAC kernel other than dot2, LocalReadVectorWidth, VectorWidthA and VectorWidthB must be equal.",
    message="LocalReadVectorWidth is {LocalReadVectorWidth}, but VectorWidth@ is {VectorWidth@}",
    help="give LocalReadVectorWidth, VectorWidthA and VectorWidthB the same value",
    keys=["LocalReadVectorWidth", "VectorWidth@", "VectorWidthA", "EnableMatrixInstruction"],
)


def _mac_widths(s: State, p: Problem) -> None:
    if s.LocalReadVectorWidth == -1:
        s.LocalReadVectorWidth = s.a.VectorWidth
    for x in s.ab:
        if x.VectorWidth != s.LocalReadVectorWidth:
            raise MAC_LOCAL_READ_WIDTH(x)
        if x.LocalReadVectorWidth == -1:
            x.LocalReadVectorWidth = x.VectorWidth


LOCAL_READS_UNEQUAL: Final = Reject(
    "local-reads-unequal",
    rule="On gfx1250, LocalReadVectorWidthA and LocalReadVectorWidthB must come to the same number of bytes, unless "
    "one is left to the build.",
    message="an LDS read brings {a} bytes of A but {b} of B",
    help="make the two equal, or set LocalReadVectorWidth to -1",
    keys=["LocalReadVectorWidthA", "LocalReadVectorWidthB", "LocalReadVectorWidth"],
    since="equal-local-reads",
)


def equal_reads(s: State, p: Problem, gpu: Gpu) -> None:
    """Widths that are both written come to the same bytes."""
    if gpu.caps["HasWMMA_V3"] and s.EnableMatrixInstruction and not (s.a.auto_local_read or s.b.auto_local_read):
        a, b = s.a.LocalReadVectorWidth * s.a.mac_type.bytes, s.b.LocalReadVectorWidth * s.b.mac_type.bytes
        if a != b and not (s.a.enableGLTr or s.b.enableGLTr):
            raise LOCAL_READS_UNEQUAL(a=f"{a:g}", b=f"{b:g}")
