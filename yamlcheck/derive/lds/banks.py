"""gfx1250's choice of LDS padding for an operand that is read with M or N contiguous."""

from collections import Counter
from functools import lru_cache
from typing import Final, NamedTuple

BANKS: Final = 64
BLOCK_SIZES: Final = (8, 16, 32, 64, 128, 256, 512, 1024)  # what a TDM descriptor can encode
MAX_PAD_BYTES: Final = 512
PAD_STEP_BYTES: Final = 8
INSTRUCTION_ROWS: Final = 16
WIDEST_WRITE_BYTES: Final = 16
_MOST_READS: Final = 1 << 15  # more than a workgroup has registers for; a search over more would only cost time


class Tile(NamedTuple):
    """What decides the addresses at which an operand is read."""

    element_bytes: float
    rows: int
    wave_tile: int
    waves: int
    instruction_k: int
    tdm: bool
    inputs: int  # elements that a thread feeds to one instruction
    read_width: int
    vector_width: int = 1
    emulated_xf32: bool = False
    share_bytes: int = 0  # what one pair of waves loads with TDM
    shares: int = 1
    k_divisor: int = 1  # sparse metadata advances by an eighth


class Reads(NamedTuple):
    """A thread reads `width` bytes at pad(lane + wave) + pad(offset)."""

    lanes: list[int]
    waves: list[int]
    offsets: list[int]
    width: int


def _narrow_reads(tile: Tile) -> list[Reads]:
    rows, size = tile.rows, tile.element_bytes
    if size == 1:
        lanes = [lane // 4 % 2 * 8 + (lane % 4 + lane // 8 % 2 * 4 + lane // 16 * 16) * rows for lane in range(32)]
    else:
        lanes = [int((lane // 16 * 8 + lane // 8 % 2 * 32 + lane % 8) * rows * size) for lane in range(32)]
    per_read = int(8 / size)
    steps = [
        (4 * outer + inner) * per_read
        for outer in range(max(tile.inputs // tile.read_width, 1))
        for inner in range(max(tile.read_width // per_read, 1))
    ]
    starts = [int(rows // tile.wave_tile * index * size) for index in range(tile.wave_tile)]
    offsets = {start + int(step * rows * size) for start in starts for step in steps}
    return [Reads(lanes, [int(wave * INSTRUCTION_ROWS * size) for wave in range(tile.waves)], list(offsets), 8)]


def _half_reads(tile: Tile) -> list[Reads]:
    row_bytes = 2 * tile.rows
    lanes = [column + k * row_bytes for column in (0, 16) for k in range(8)]
    second_read = max(tile.inputs // tile.read_width, 1) * tile.read_width * row_bytes
    stride = 2 * INSTRUCTION_ROWS * tile.waves * tile.vector_width
    offsets = {k + index * stride for index in range(tile.wave_tile) for k in (0, second_read)}
    return [Reads(lanes, [2 * wave * INSTRUCTION_ROWS for wave in range(tile.waves)], list(offsets), 16)]


def _single_reads(tile: Tile) -> list[Reads]:
    vector, width = tile.vector_width, tile.read_width
    stride = INSTRUCTION_ROWS * tile.waves * vector
    columns = [index * stride + item for index in range(max(tile.wave_tile // vector, 1)) for item in range(vector)]
    if tile.emulated_xf32:
        depths = [(read // width + read) * width for read in range(max(tile.inputs // width, 1))]
        offsets = list({4 * (k * tile.rows + column) for k in depths for column in columns})
    else:
        offsets = [4 * (k * tile.rows + column) for k in range(tile.inputs) for column in columns]
    waves = [4 * wave * INSTRUCTION_ROWS * vector for wave in range(tile.waves)]
    # The tail loop spaces the two halves of a wave by the instruction's inputs, the main loop by the read width.
    spacings = {width} if tile.emulated_xf32 else {width, tile.inputs}
    return [
        Reads([4 * (lane % 16 * vector + lane // 16 * tile.rows * k) for lane in range(32)], waves, offsets, 4)
        for k in spacings
    ]


def _is_searchable(tile: Tile) -> bool:
    return (
        0 < tile.waves <= 32 and abs(max(tile.wave_tile, tile.vector_width) * tile.inputs * tile.waves) <= _MOST_READS
    )


def read_patterns(tile: Tile) -> list[Reads]:
    if tile.element_bytes <= 1:
        return _narrow_reads(tile)
    return _half_reads(tile) if tile.element_bytes == 2 else _single_reads(tile)


def out_of_phase(share_bytes: int, shares: int, block: int) -> bool:
    """Whether a share starts inside a padded block and runs past its end."""
    return any(
        share * share_bytes % block > max(block - share_bytes, 0) for share in range(1, min(shares, abs(block) + 1))
    )


def _carries(reads: Reads, block: int) -> bool:
    """Base and offset are padded apart, so together they must not cross into the next block."""
    base = max((lane + wave) % block for lane in reads.lanes for wave in reads.waves)
    return base + max(offset % block for offset in reads.offsets) >= block


@lru_cache(maxsize=4096)
def addressable_blocks(tile: Tile) -> tuple[int, ...]:
    """The values of LdsBlockSizePerPad under which reads and writes find their data."""
    row_bytes = int(tile.rows * tile.element_bytes)
    patterns = read_patterns(tile) if _is_searchable(tile) else []
    return tuple(
        block
        for block in BLOCK_SIZES
        if row_bytes * tile.instruction_k // tile.k_divisor % block == 0
        and (tile.tdm or (block >= WIDEST_WRITE_BYTES and (row_bytes % block == 0 or block % row_bytes == 0)))
        and not out_of_phase(tile.share_bytes, tile.shares, block)
        and not any(_carries(reads, block) for reads in patterns)
    )


def _conflicts(patterns: list[Reads], block: int, pad: int) -> list[int] | None:
    """For each wave, the threads on the busiest bank summed over its reads. None if a read is misaligned."""

    def padded(address: int) -> int:
        pads_before = address // block if block else 0
        return pads_before * pad + address

    costs = []
    for reads in patterns:
        for wave in reads.waves:
            bases = [padded(lane + wave) for lane in reads.lanes]
            if len({base % reads.width for base in bases}) > 1:
                return None
            if any((bases[0] + padded(offset)) % reads.width for offset in reads.offsets):
                return None
            # An offset turns all lanes alike around the banks, so every read of the wave costs the same.
            busiest = max(Counter(base % (4 * BANKS) for base in bases).values())
            costs.append(busiest * len(reads.offsets))
    return costs


@lru_cache(maxsize=4096)
def best_padding(tile: Tile) -> tuple[int, int]:
    """(block, pad) in bytes: fewest conflicts, then least LDS, then the largest block."""
    if not _is_searchable(tile):
        return 0, 0
    patterns = read_patterns(tile)
    conflict_free = max(len(reads.offsets) for reads in patterns)
    step = max(PAD_STEP_BYTES, patterns[0].width)
    ranked = []
    if unpadded := _conflicts(patterns, 0, 0):
        ranked.append((max(unpadded), sum(unpadded), 0.0, 0, 0))
    for block in addressable_blocks(tile):
        for pad in range(step, MAX_PAD_BYTES + 1, step):
            if costs := _conflicts(patterns, block, pad):
                ranked.append((max(costs), sum(costs), pad / block, -block, pad))
                if max(costs) <= conflict_free:
                    break
    if not ranked:
        return 0, 0
    *_, negated_block, pad = min(ranked)
    return -negated_block, pad
