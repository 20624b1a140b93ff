"""LocalReadVectorWidth: how many elements a lane reads from LDS at once."""

from ...schema.gpus import Gpu
from ..operands import Operand
from ..problem import Problem
from ..state import Crashed, Rejected, State
from .lds_padding import choose_pads, pad_block, scale_pad_block
from .lds_sizes import metadata_bytes, tile_bytes
from .tdm_padding import check_tdm_block

_READ_BYTES = 16  # ds_read_b128
_SIX_BIT_WIDTH = 32  # a b128 and a b64 read together
_TRANSPOSING_LOAD_WIDTH = 8


def local_read_widths(s: State, p: Problem, gpu: Gpu) -> None:
    """Each operand takes the common width unless it has its own; the kind of kernel settles the rest."""
    for x in p.ab:
        if s[x.LocalReadVectorWidth] == -1:
            width = s["LocalReadVectorWidth"]
            if x.sparse and not s[x.enableLDSTr]:
                width = min(width, s[x.MIInputPerThread])
            s[x.LocalReadVectorWidth] = width
    if p.has_mx and gpu.name == "gfx950":
        _gfx950_mx_widths(s, p)
    elif s["EnableMatrixInstruction"]:
        _matrix_widths(s, p, gpu)
    elif s["UseDotInstruction"]:
        _dot2_widths(s)
    else:
        _mac_widths(s, p)


def _matrix_widths(s: State, p: Problem, gpu: Gpu) -> None:
    chosen = False
    for x in p.ab:
        if s[x.LocalReadVectorWidth] == -1:
            chosen = True
            width = _widest(x, gpu)
            if not s["TransposeLDS"] and s["MIInputPerThread"] * x.mac_type.bytes <= _READ_BYTES:
                width = min(width, s[x.MIInputPerThread])
            s[x.LocalReadVectorWidth] = _leaving_two_reads(s, width, s[x.MIInputPerThread])
        else:
            _check_written_width(s, p, gpu, x)
    if chosen:
        wide = _wider_than_instruction(s, p)
        if wide and _padded_bytes(s, p, gpu) > s["MaxLDS"]:
            for x in wide:
                s[x.LocalReadVectorWidth] //= 2
        _read_in_step(s, p)
    if p.sparse:
        _metadata_width(s, p)
    if s["enableGLTrA"] or s["enableGLTrB"]:
        s["LocalReadVectorWidth"] = s["LocalReadVectorWidthA"] = s["LocalReadVectorWidthB"] = _TRANSPOSING_LOAD_WIDTH


def _widest(x: Operand, gpu: Gpu) -> int:
    if x.mac_type.is_6bit_float and gpu.caps["HasWMMA_f8f6f4"]:
        return _SIX_BIT_WIDTH
    return int(_READ_BYTES // x.mac_type.bytes)


def has_long_8bit_instruction(s: State, x: Operand) -> bool:
    """Whether one instruction takes more 8-bit floats from a lane than one LDS read brings."""
    return x.mac_type.is_8bit_float and s["MatrixInstK"] in (64, 128)


def _check_written_width(s: State, p: Problem, gpu: Gpu, x: Operand) -> None:
    width, wmma_v3 = s[x.LocalReadVectorWidth], gpu.caps["HasWMMA_V3"]
    if wmma_v3 and s["TransposeLDS"] and width != _widest(x, gpu):
        raise Rejected("local-read-not-full-width", x, needed=_widest(x, gpu))
    if p.sparse:
        if width * x.mac_type.bytes > _READ_BYTES:
            raise Rejected("sparse-local-read-too-wide", x, size=int(width * x.mac_type.bytes), limit=_READ_BYTES)
    elif width < s["MIInputPerThread"] and not (
        wmma_v3 or s["LDSTrInst"] or s["UseF32XEmulation"] or has_long_8bit_instruction(s, x)
    ):
        raise Rejected("local-read-under-instruction", x)
    if width > s["MIInputPerThread"] and not s["TransposeLDS"]:
        raise Rejected("wide-local-read-needs-transpose", x)


def _leaving_two_reads(s: State, width: int, inputs: int) -> int:
    """Halve a read that would feed all of DepthU at once, so that there is something to overlap it with."""
    instructions = width // inputs
    return width // 2 if instructions > 1 and s["DepthU"] // s["MatrixInstK"] <= instructions else width


def _wider_than_instruction(s: State, p: Problem) -> list[Operand]:
    return [x for x in p.ab if s[x.LocalReadVectorWidth] // s["MIInputPerThread"] > 1]


def _padded_bytes(s: State, p: Problem, gpu: Gpu) -> int:
    """The LDS that A and B would take with the present widths. A build holds this trial to the padding rules too."""
    pads = choose_pads(s, p, gpu)
    blocks = {x: pad_block(s, gpu, x) for x in p.ab}
    blocks |= {x.scales: scale_pad_block(s, gpu, x, x.scales) for x in p.ab if x.scales}
    blocks = {x: block if pads[x.LdsPad] else 0 for x, block in blocks.items()}
    if s["TDMInst"]:
        for x, block in blocks.items():
            check_tdm_block(s, x, block)
    if p.sparse and not s["DirectToVgprSparseMetadata"]:
        if "UnrollMajorLDSMetadata" not in s:
            raise Crashed("metadata-layout-not-stored")
        metadata_bytes(s, p)
    return sum(tile_bytes(s, x, pads[x.LdsPad], blocks[x])[1] for x in p.ab)


def _read_in_step(s: State, p: Problem) -> None:
    """A read of A and a read of B feed the same number of instructions."""
    fed = [max(s[x.LocalReadVectorWidth] // s[x.MIInputPerThread], 1) for x in p.ab]
    for x in p.ab:
        if fed[x.side] > min(fed):
            s[x.LocalReadVectorWidth] = min(fed) * s[x.MIInputPerThread]


def _metadata_width(s: State, p: Problem) -> None:
    if p.sparse_operand.sparse:
        s["LocalReadVectorWidthMetadata"] = s[p.sparse_operand.LocalReadVectorWidth]


def _gfx950_mx_widths(s: State, p: Problem) -> None:
    if not s["EnableMatrixInstruction"]:
        raise Rejected("mx-needs-matrix-instruction")
    chosen = False
    for x in p.ab:
        if s[x.LocalReadVectorWidth] != -1:
            _check_written_mx_width(s, p, x)
        elif x.mac_type.is_6bit_float:
            s[x.LocalReadVectorWidth] = _SIX_BIT_WIDTH if s[x.UnrollMajorLDS] else _SIX_BIT_WIDTH // 2
        else:
            chosen = True
            inputs = width = s["MIInputPerThread"]
            if (s["TransposeLDS"] and not s[x.DirectToLds]) or (p.sparse and inputs * x.mac_type.bytes > _READ_BYTES):
                width = int(_READ_BYTES // x.mac_type.bytes)
            s[x.LocalReadVectorWidth] = _leaving_two_reads(s, width, inputs)
        if x.scales:
            s[x.scales.LocalReadVectorWidth] = 1
    if chosen:
        if wide := _wider_than_instruction(s, p):
            raise Crashed("mx-wide-automatic-local-read", wide[0])
        _read_in_step(s, p)
    _metadata_width(s, p)


def _check_written_mx_width(s: State, p: Problem, x: Operand) -> None:
    width = s[x.LocalReadVectorWidth]
    stored = width // 2 if p.sparse else width
    if stored * x.mac_type.registers < 1:
        raise Rejected("mx-local-read-under-register", x, size=f"{stored * x.mac_type.bytes:g}")
    if width > s["MIInputPerThread"] and not s["TransposeLDS"]:
        raise Rejected("wide-local-read-needs-transpose", x)


def _dot2_widths(s: State) -> None:
    width = s["NumDotElements"] * s["InnerUnroll"]
    if s["LocalReadVectorWidth"] not in (-1, width):
        raise Rejected("dot2-local-read-width", needed=width)
    s["LocalReadVectorWidth"] = s["LocalReadVectorWidthA"] = s["LocalReadVectorWidthB"] = width


def _mac_widths(s: State, p: Problem) -> None:
    if s["LocalReadVectorWidth"] == -1:
        s["LocalReadVectorWidth"] = s["VectorWidthA"]
    for x in p.ab:
        if s[x.VectorWidth] != s["LocalReadVectorWidth"]:
            raise Rejected("mac-local-read-width", x)
        if s[x.LocalReadVectorWidth] == -1:
            s[x.LocalReadVectorWidth] = s[x.VectorWidth]
