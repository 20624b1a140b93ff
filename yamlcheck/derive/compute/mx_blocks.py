"""What one MX scale covers: a block along K, on one operand or both, and with MXBlockFree several rows."""

import math
from typing import Final

from ...schema.gpus import Gpu
from ..compute.hardware import GFX1250
from ..model import Problem, Reject, State, Tensor, first_on, round_up

_WIDE_BLOCK: Final = 128  # along K, and the only one along M or N
_OFFSET_REACH: Final = 65536  # of an LDS read

ONE_SIDED_MX_GPU: Final = Reject(
    "one-sided-mx-gpu",
    rule="Setting only one of MXBlockA and MXBlockB needs gfx1250.",
    message="MXBlockA is {MXBlockA} and MXBlockB is {MXBlockB}, but {gpu} scales both operands or neither",
    help="give both operands an MXBlock, or neither",
    keys=["MXBlockA", "MXBlockB"],
    since="one-sided-mx",
)
ONE_SIDED_MX_EXCLUDES: Final = Reject(
    "one-sided-mx-excludes",
    rule="UseSubtileImpl, PrefetchAcrossPersistent and ReuseAcrossPersistent cannot be used when only one of MXBlockA "
    "and MXBlockB is set.",
    message="{key} is on, but only one operand has MX scales",
    help="turn {key} off",
    keys=["MXBlockA", "MXBlockB"],
    since="one-sided-mx",
)


def one_sided_scales(s: State, p: Problem, gpu: Gpu) -> None:
    """Scales on one operand alone are for a classic gfx1250 kernel that starts each tile afresh."""
    if len(s.scales) != 1:
        return
    if gpu.isa != GFX1250:
        raise ONE_SIDED_MX_GPU()
    if key := first_on(
        UseSubtileImpl=s.UseSubtileImpl,
        PrefetchAcrossPersistent=s.StreamK and s.PrefetchAcrossPersistent,
        ReuseAcrossPersistent=s.StreamK and s.ReuseAcrossPersistent,
    ):
        raise ONE_SIDED_MX_EXCLUDES(key=key)


MX_DEPTH_BELOW_BLOCK: Final = Reject(
    "mx-depth-below-block",
    rule="DepthU must be at least MXBlockA and MXBlockB.",
    message="DepthU is {DepthU}, less than MXBlock@ {MXBlock@}",
    help="raise DepthU to at least {MXBlock@}",
    keys=["DepthU", "MXBlock@"],
    since="mx-whole-block-depth",
)


def whole_block_depth(s: State, p: Problem, gpu: Gpu) -> None:
    """Otherwise there would be no scale to load."""
    for x in s.ab:
        if x.scales and s.DepthU < x.mx_block:
            raise MX_DEPTH_BELOW_BLOCK(x)


MX_WIDE_BLOCK_GPU: Final = Reject(
    "mx-wide-block-gpu",
    rule="An MXBlockA/B of 128, or an MXBlockFreeA/B above 1, needs gfx1250.",
    message="{key} is {value}, which {gpu} does not support",
    help="use an MXBlock@ of 32 for each row",
    keys=["MXBlock@"],
    since="mx-block-128",
)


def wide_blocks(s: State, p: Problem, gpu: Gpu) -> None:
    """It takes gfx1250 to spread one scale over a whole instruction."""
    if p.has_mx and not gpu.caps["HasWMMA_V3"]:
        for x in s.ab:
            if x.mx_block == _WIDE_BLOCK:
                raise MX_WIDE_BLOCK_GPU(x, key=f"MXBlock{x.name}", value=x.mx_block)
            if _shares_scales(x):
                raise MX_WIDE_BLOCK_GPU(x, key=f"MXBlockFree{x.name}", value=x.mx_rows)


def _shares_scales(x: Tensor) -> bool:
    return x.scales is not None and x.mx_rows > 1


def _starts_inside_rows(x: Tensor) -> bool:
    """Whether some tiles cross from the rows of one scale into those of the next, having begun in their middle."""
    return bool(x.MacroTile % x.mx_rows and x.mx_rows % x.MacroTile)


def scale_rows(x: Tensor) -> int:
    """The rows of scales that a tile of A or B touches, wherever it starts."""
    rows = max(int(x.mx_rows), 1)
    latest_start = rows - math.gcd(x.MacroTile, rows)
    return round_up(latest_start + x.MacroTile, rows) // rows


MX_SHARED_BLOCK_SHAPE: Final = Reject(
    "mx-shared-block-shape",
    rule="MXBlockFreeA/B must be 1, or else 128 with an MXBlockA/B as deep as MatrixInstK.",
    message="a scale of @ covers {MXBlockFree@} rows by {MXBlock@} of K, with MatrixInstK {MatrixInstK}",
    help="set MXBlockFree@ to 1, or to 128 with MXBlock@ equal to MatrixInstK",
    keys=["MXBlockFree@", "MXBlock@", "MatrixInstK"],
    since="mx-shared-scales",
)


def shared_block_shape(s: State, p: Problem, gpu: Gpu) -> None:
    """A shared scale is one byte for each instruction."""
    for x in s.ab:
        if x.scales and x.mx_rows != 1 and (x.mx_rows != _WIDE_BLOCK or s.MatrixInstK // x.mx_block != 1):
            raise MX_SHARED_BLOCK_SHAPE(x)


MX_SHARED_ROWS_UNEVEN: Final = Reject(
    "mx-shared-rows-uneven",
    rule="If MXBlockFreeA/B is above 1 and DepthU is too small for the TDM waves to split the scales along K, the "
    "macro tile must give each of them the same whole number of scale rows.",
    message="{parts} waves split the {rows} rows of scales that a tile of {MacroTile@} rows touches",
    help="raise DepthU to {depth}, or make the tile a multiple of {multiple} rows",
    keys=["MacroTile#", "DepthU", "MXBlockFree@"],
    since="mx-shared-scales",
)
MX_SHARED_VECTOR_STRADDLES: Final = Reject(
    "mx-shared-vector-straddles",
    rule="If MXBlockFreeA/B is above 1, the rows that VectorWidthA/B matrix instructions cover must divide both it "
    "and the macro tile.",
    message="VectorWidth@ makes a wave read {columns} rows of @ together, which does not divide the {span} rows that "
    "always share one scale",
    help="lower VectorWidth@",
    keys=["VectorWidth@", "MacroTile#", "MXBlockFree@"],
    since="mx-shared-scales",
)
MX_SHARED_TILE_UNALIGNED: Final = Reject(
    "mx-shared-tile-unaligned",
    rule="With UseSubtileImpl, PrefetchAcrossPersistent or DirectToVgprA/B, the operand's macro tile must be a "
    "multiple or a divisor of MXBlockFreeA/B.",
    message="{key} is on, but a tile of {MacroTile@} rows is not aligned with MXBlockFree@ {MXBlockFree@}",
    help="turn {key} off, or make the tile a multiple or a divisor of {MXBlockFree@}",
    keys=["MacroTile#", "MXBlockFree@"],
    since="mx-shared-scales",
)


def shared_scale_reads(s: State, p: Problem, gpu: Gpu) -> None:
    """TDM brings every row of shared scales that a tile needs, and each vector of a wave reads just one."""
    for x in s.ab:
        if not _shares_scales(x):
            continue
        _check_split_by_rows(s, x)
        if _starts_inside_rows(x) and (
            key := first_on(UseSubtileImpl=s.UseSubtileImpl, PrefetchAcrossPersistent=s.PrefetchAcrossPersistent)
            or (f"DirectToVgpr{x.name}" if x.DirectToVgpr else None)
        ):
            raise MX_SHARED_TILE_UNALIGNED(x, key=key)
        columns = s.instruction_size(x) * s.instruction_blocks(x) * x.VectorWidth
        if (span := math.gcd(x.MacroTile, int(x.mx_rows))) % columns:
            raise MX_SHARED_VECTOR_STRADDLES(x, columns=columns, span=span)


def _check_split_by_rows(s: State, x: Tensor) -> None:
    """Half of the waves load these scales, and split them by rows if there are fewer blocks along K than waves."""
    if not s.TDMInst or s.UseSubtileImpl or len(s.scales) != 2 or s.TDMFuse in (2, 3):
        return
    parts, rows = s.NumWaves // 2, scale_rows(x)
    if s.DepthU // x.mx_block < parts <= rows and (x.MacroTile % x.mx_rows or rows % parts):
        raise MX_SHARED_ROWS_UNEVEN(x, parts=parts, rows=rows, depth=parts * x.mx_block, multiple=parts * x.mx_rows)


MX_SHARED_OFFSET_TOO_FAR: Final = Reject(
    "mx-shared-offset-too-far",
    rule="With ExpandPointerSwap and a macro tile that is neither a multiple nor a divisor of MXBlockFreeA/B, the MX "
    "scales in the second LDS buffer must be within a 64 KiB offset.",
    message="with ExpandPointerSwap, the scales of @ in the second buffer end at offset {end}",
    help="set ExpandPointerSwap to false",
    keys=["ExpandPointerSwap", "MacroTile#", "MXBlockFree@"],
    since="mx-shared-scales",
)


def shared_scale_edges(s: State, p: Problem, gpu: Gpu) -> None:
    """The kernel serves only sizes that hold whole shared scales, and reaches both buffers from one address."""
    for x in s.ab:
        if x.mx_rows == 1:
            continue
        x.AssertFreeElementMultiple = max(x.mx_rows, x.AssertFreeElementMultiple)
        if x.scales and _starts_inside_rows(x) and s.ExpandPointerSwap and not s.StoreSwapAddr:
            end = s.a.LdsOffsetBlk + x.scales.ldsNumBytes
            if end > _OFFSET_REACH:
                raise MX_SHARED_OFFSET_TOO_FAR(x, end=end)
