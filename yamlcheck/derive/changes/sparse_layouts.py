"""Sparse kernels catch up with dense ones: wider vectors, TDM's iterate mode, and padding for the metadata."""

from ...schema.gpus import Gpu
from ..passes import lds_padding, lds_sizes, scheduling, tdm_padding, tdm_transport, transposes, vector_widths
from ..problem import Problem
from ..rounding import round_up
from ..state import Rejected, State
from .bank_search import PAD_STEP_BYTES, Tile, best_padding
from .edits import after, before, remove

_WIDEST_READ_REGISTERS = 4
_ELEMENTS_PER_METADATA_BYTE = 4


def sparse_vector_widths(s: State, p: Problem, gpu: Gpu) -> None:
    """Left at -1, the dense operand takes the widest read, and the sparse one a quarter of it but not under two."""
    if not (p.sparse and s["EnableMatrixInstruction"]):
        return
    for x in p.ab:
        s.setdefault(x.inputVWWasAuto, s[x.VectorWidth] == -1)
        if s[x.VectorWidth] == -1:
            width = int(_WIDEST_READ_REGISTERS // x.mac_type.registers)
            while s[x.MIWaveTile] % width:
                width //= 2
            s[x.VectorWidth] = max(width // 4, min(width, 2)) if x.sparse else width


def early_metadata_reads(s: State, p: Problem, gpu: Gpu) -> None:
    """Transposing reads of the metadata narrow the vectors before anything depends on them."""
    if p.sparse:
        lds_sizes.transposing_metadata_reads(s, p, gpu)
    else:
        s["enableLDSTrMetadata"] = 0


def sparse_pointer_swap(s: State, p: Problem, gpu: Gpu) -> None:
    """A sparse loop with deeper prefetch is unrolled over both buffers only if its metadata stays out of LDS."""
    if p.sparse and s["PrefetchGlobalRead"] > 1 and not s["DirectToVgprSparseMetadata"]:
        s["ExpandPointerSwap"] = False


def metadata_shares(s: State, p: Problem, gpu: Gpu) -> None:
    """Each pair of TDM waves moves at least one row of tile-major metadata."""
    if s["enableTDMMetadata"] and p.metadata.tlu and s["NumWaves"] > 1 and s["DepthU"] // 8 < s["NumWaves"] // 2:
        raise Rejected("tdm-metadata-too-shallow", rows=s["DepthU"] // 8, pairs=s["NumWaves"] // 2)


def sparse_iterate_mode(s: State, p: Problem, gpu: Gpu) -> None:
    """Iterate mode is chosen as for a dense kernel."""
    if p.sparse and s["TDMInst"] and s["EnableMatrixInstruction"]:
        tdm_padding.choose_iterate_mode(s, p)


def _searched(s: State, p: Problem, gpu: Gpu) -> tuple[int, int] | None:
    if not (gpu.caps["HasWMMA_V3"] and s["enableLDSTrMetadata"]):
        return None
    side = p.metadata.side
    shape = s["MacroTileMetadata"], s["MIWaveTile"][side], s["MIWaveGroup"][side], s["MatrixInstK"]
    inputs = max(s.get("MIInputPerThreadMetadata", 0), 1)
    width = max(s.get("LocalReadVectorWidthMetadata", 0) // _ELEMENTS_PER_METADATA_BYTE, 1)
    return best_padding(Tile(1, *shape, s["enableTDMMetadata"], inputs, width, k_divisor=8))


def metadata_block(s: State, p: Problem, gpu: Gpu) -> None:
    """An automatic block is a K-major row rounded up to all the banks, or what the search finds."""
    if not p.sparse or s["DirectToVgprSparseMetadata"] or s["DirectToLdsMetadata"]:
        s["LdsBlockSizePerPadMetadata"] = 0
        return
    if s["LdsBlockSizePerPadMetadata"] == -1:
        if s["UnrollMajorLDSMetadata"]:
            block = round_up(s["_DepthUMetadata"], 256 if gpu.caps["HasWMMA_V3"] else 128)
        else:
            block = found[0] if (found := _searched(s, p, gpu)) else 0
        s["LdsBlockSizePerPadMetadata"] = block
    if s["TDMInst"]:
        tdm_padding.check_tdm_block(s, p.metadata, s["LdsBlockSizePerPadMetadata"])


def metadata_pad(s: State, p: Problem, gpu: Gpu) -> None:
    """An automatic pad goes by the layout in LDS, and for TDM is an even number of dwords."""
    if not p.sparse or s["DirectToVgprSparseMetadata"] or s["LdsPadMetadata"] != -1:
        return
    x = p.sparse_operand
    if s["UnrollMajorLDSMetadata"]:
        widest = max(s[x.GlobalReadVectorWidth], lds_padding.read_pad(s, p, gpu, x))
        pad = 0 if s["DirectToLdsMetadata"] else widest // _ELEMENTS_PER_METADATA_BYTE
    elif found := _searched(s, p, gpu):
        pad = found[1]
    else:
        pad = 0 if p.metadata.tlu else s[x.VectorWidth] // _ELEMENTS_PER_METADATA_BYTE
    s["LdsPadMetadata"] = round_up(pad, PAD_STEP_BYTES) if s["TDMInst"] else pad


EDITS = (
    before(vector_widths.automatic_vector_widths, sparse_vector_widths),
    after(transposes.transposing_reads, early_metadata_reads),
    remove(lds_sizes.transposing_metadata_reads),
    after(scheduling.pointer_swap, sparse_pointer_swap),
    after(tdm_transport.tdm_operands, metadata_shares),
    after(tdm_padding.tdm_iterate_mode, sparse_iterate_mode),
    before(lds_padding.pad_blocks, metadata_block),
    before(lds_padding.lds_pads, metadata_pad),
)
