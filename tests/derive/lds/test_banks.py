"""The newer search for a padding. Its read patterns are pinned from our port; the search is held to a plain one."""

from collections import Counter
from itertools import product

import pytest

from yamlcheck.derive.lds.banks import Tile, addressable_blocks, best_padding, out_of_phase, read_patterns

ROWS = 192
FP8, FP4 = Tile(1, ROWS, 3, 2, 128, True, 64, 16), Tile(0.5, ROWS, 3, 2, 128, True, 64, 32)
FP16 = Tile(2, ROWS, 3, 2, 32, True, 16, 8, vector_width=2)
FP32 = Tile(4, ROWS, 4, 3, 4, True, 3, 2, vector_width=2)
XF32 = FP32._replace(inputs=8, emulated_xf32=True)
SIXTEEN_VECTORS = range(0, 32, 2)
BLOCKS = (8, 16, 32, 64, 128, 256, 512, 1024)


@pytest.mark.parametrize(
    ("tile", "lanes", "waves", "offsets", "width"),
    [
        (FP8, [([*range(8), *range(16, 24)], [0, 8])], [0, 16], ([0, 8, 32, 40, 64, 72, 96, 104], [0, 64, 128]), 8),
        (
            FP8._replace(inputs=1, read_width=1),
            [([*range(8), *range(16, 24)], [0, 8])],
            [0, 16],
            ([0], [0, 64, 128]),
            8,
        ),
        (FP4, [([*range(16), *range(32, 48)], [0])], [0, 16], ([0, 16, 64, 80], [0, 64, 128]), 8),
        (FP16, [(range(8), [0, 8])], [0, 16], ([0, 16], [0, 64, 128]), 16),
        (FP16._replace(inputs=4), [(range(8), [0, 8])], [0, 16], ([0, 8], [0, 64, 128]), 16),
        (FP32, [([0, 2], SIXTEEN_VECTORS), ([0, 3], SIXTEEN_VECTORS)], [0, 32, 64], (range(3), [0, 1, 96, 97]), 4),
        (XF32, [([0, 2], SIXTEEN_VECTORS)], [0, 32, 64], ([0, 2, 6, 8], [0, 1, 96, 97]), 4),
        (XF32._replace(inputs=1, wave_tile=1), [([0, 2], SIXTEEN_VECTORS)], [0, 32, 64], ([0], [0, 1]), 4),
    ],
)
def test_where_lanes_waves_and_instructions_read(tile, lanes, waves, offsets, width):
    """A place is a step along K and a row of the tile."""

    def addresses(steps, rows):
        return sorted((step * ROWS + row) * tile.element_bytes for step in steps for row in rows)

    found = [(sorted(reads.lanes), reads.waves, sorted(reads.offsets), reads.width) for reads in read_patterns(tile)]
    assert sorted(found) == [(addresses(*each), addresses([0], waves), addresses(*offsets), width) for each in lanes]


def tiles():
    for kind, wave_tile, waves in product((FP4, FP8, FP16, FP32, XF32), (1, 2, 3, 4, 7), (1, 2, 3)):
        vector = kind.vector_width if wave_tile % 2 == 0 else 1
        yield kind._replace(rows=16 * wave_tile * waves, wave_tile=wave_tile, waves=waves, vector_width=vector)
    yield from (kind._replace(tdm=False, rows=rows) for kind in (FP4, FP8, FP16) for rows in (96, 128))
    yield from (FP8._replace(rows=48, waves=1, instruction_k=k, k_divisor=8, inputs=1, read_width=1) for k in (8, 64))
    yield from (FP16._replace(rows=64, shares=2, share_bytes=size) for size in (96, 192))
    yield from (FP16._replace(rows=rows, wave_tile=1, waves=1) for rows in (20, 24))


def keeps_its_place(tile, block):
    """A kernel pads a lane's address and an instruction's offset apart, which must come to padding their sum."""
    return all(
        (lane + wave) // block + offset // block == (lane + wave + offset) // block
        for reads in read_patterns(tile)
        for lane, wave, offset in product(reads.lanes, reads.waves, reads.offsets)
    )


def can_be_written(tile, block):
    row = tile.rows * tile.element_bytes
    fits_rows = tile.tdm or (block >= 16 and 0 in (row % block, block % row))
    is_whole = row * tile.instruction_k / tile.k_divisor % block == 0
    return is_whole and fits_rows and not out_of_phase(tile.share_bytes, tile.shares, block)


def test_a_block_is_addressable_if_reads_and_writes_find_their_data():
    for tile in tiles():
        usable = [block for block in BLOCKS if can_be_written(tile, block) and keeps_its_place(tile, block)]
        assert list(addressable_blocks(tile)) == usable, tile


def rank(tile, block, pad):
    """The conflicts of the worst wave and of all, the waste, and the block. None if a read is misaligned."""
    costs = []
    for reads in read_patterns(tile):
        for wave in reads.waves:
            starts, offsets = (
                [address + address // (block or 1) * pad for address in addresses]
                for addresses in ([wave + lane for lane in reads.lanes], reads.offsets)
            )
            if any(address % reads.width for address in starts + offsets):
                return None
            costs.append(max(Counter(start % 256 for start in starts).values()) * len(offsets))
    return max(costs), sum(costs), pad / (block or 1), -block


def test_the_best_padding_has_the_fewest_conflicts_and_then_wastes_least():
    for tile in tiles():
        step = 16 if tile.element_bytes == 2 else 8
        paddings = [(0, 0), *product(addressable_blocks(tile), range(step, 257, step))]  # longer ones go round again
        ranked = [(place, padding) for padding in paddings if (place := rank(tile, *padding))]
        assert best_padding(tile) == min(ranked, default=(None, (0, 0)))[1], tile


def test_a_share_is_out_of_phase_if_it_starts_inside_a_block_and_leaves_it():
    for size, shares, block in product(range(1, 20), range(1, 12), range(1, 10)):
        starts = range(0, size * shares, size)
        leaves = any(start % block and start // block != (start + size - 1) // block for start in starts)
        assert out_of_phase(size, shares, block) is leaves, (size, shares, block)


@pytest.mark.parametrize(
    ("waves", "wave_tile", "vector_width", "is_searched"),
    [(32, 1, 1, True), (33, 1, 1, False), (0, 1, 1, False), (4, 512, 1, True), (4, 513, 1, False), (4, 1, 513, False)],
)
def test_a_tile_that_no_workgroup_could_hold_is_not_searched(waves, wave_tile, vector_width, is_searched):
    tile = FP16._replace(rows=512, waves=waves, wave_tile=wave_tile, vector_width=vector_width)
    assert (best_padding(tile) != (0, 0)) is is_searched
    assert (addressable_blocks(tile._replace(rows=40, instruction_k=64)) != BLOCKS) is is_searched
