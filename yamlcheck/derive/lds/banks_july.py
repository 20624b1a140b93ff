"""The search for a padding under which gfx1250 reads a tile-major operand without LDS bank conflicts.

Every element size has its own read instruction, and so its own pattern of addresses. Addresses are in bytes.
"""

from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache, partial
from typing import Final, NamedTuple

_BANKS: Final = 64
_BANK_BYTES: Final = 4
_MMA_ROWS: Final = 16
_BLOCKS: Final = (8, 16, 32, 64, 128, 256, 512, 1024)  # what a TDM descriptor can hold
# A descriptor holds longer pads too, but they only go round the banks again.
_PADS: Final = range(_BANK_BYTES, _BANKS * _BANK_BYTES + 1, _BANK_BYTES)
# Under every padding, reads that start this far apart have the same conflicts and the same alignment.
_PERIOD: Final = 4 * _BLOCKS[-1]


class Padding(NamedTuple):
    """`pad` elements follow every `block` bytes, and the operand starts `shift` bytes late."""

    block: int = 0
    pad: int = 0
    shift: int = 0


def _padded(addresses: Iterable[int], block: int, pad: int) -> list[int]:
    return [address + address // block * pad for address in addresses]


def _multiples(step: int, count: int) -> Iterable[int]:
    """At least one, and no more than it takes for them to repeat."""
    return (step * n for n in range(min(max(count, 1), _PERIOD)))


def _sums(*terms: Iterable[int]) -> set[int]:
    """The distinct places within a period that are reached by taking one offset from each term."""
    places = {0}
    for term in terms:
        offsets = {offset % _PERIOD for offset in term}
        places = {(place + offset) % _PERIOD for place in places for offset in offsets}
    return places


def _conflict_free(addresses: Sequence[int], size: int) -> bool:
    """Whether reads of `size` bytes at these addresses can all be served at once."""
    taken = set()
    for address in addresses:
        for byte in range(address, address + size, _BANK_BYTES):
            bank = byte // _BANK_BYTES % _BANKS
            if bank in taken:
                return False
            taken.add(bank)
    return True


def _leanest(blocks: Iterable[int], row_bytes: int, suits: Callable[[int, int], bool]) -> tuple[int, int]:
    """The block and pad, in bytes, that waste least. A block is whole rows or divides one; earlier ones win ties."""
    best = (0, 0)
    for block in blocks:
        if row_bytes % block and block % row_bytes:
            continue
        for pad in _PADS:
            if best[0] and pad * best[0] >= best[1] * block:
                break
            if suits(block, pad):
                best = (block, pad)
                break
    return best


class _TransposingReads(NamedTuple):
    """The 64-bit transposing reads of 4-bit and 8-bit elements: one for each wave and instruction offset."""

    lanes: list[int]
    waves: set[int]
    offsets: set[int]

    def suit(self, shift: int, enough: Callable[[set[bool]], bool], block: int, pad: int) -> bool:
        """Whether no read conflicts, and `enough` are 8-byte aligned, which serves both halves of a wave at once."""
        aligned = set()
        phases: set[int] = set()
        for wave in self.waves:
            starts = _padded([wave + lane for lane in self.lanes], block, pad)
            if not (_conflict_free(starts[:16], 8) and _conflict_free(starts[16:], 8)):
                return False
            # The kernel pads an offset apart from the lanes' addresses, so it moves them all alike.
            phases = phases or {(step + shift) % 8 for step in _padded(self.offsets, block, pad)}
            for phase in phases:
                misalignments = {(start + phase) % 8 for start in starts}
                whole_wave = misalignments == {0}
                if not misalignments <= {0, _BANK_BYTES} or (whole_wave and not _conflict_free(starts, 8)):
                    return False
                aligned.add(whole_wave)
        return enough(aligned)


@lru_cache(maxsize=1024, typed=True)
def narrow_padding(bits: int, macro_tile: int, wave_tile: int, waves: int) -> Padding:
    """For 4-bit and 8-bit elements. Best is every read aligned, then some; last, the base moves by half a read."""
    if bits == 4:
        lanes = [(k + row) * macro_tile // 2 for k in (0, 32, 8, 40) for row in range(8)]
        depths: Sequence[int] = (0, 16, 64, 80)
    else:
        lanes = [(k + row) * macro_tile + column for k in (0, 4, 16, 20) for column in (0, 8) for row in range(4)]
        depths = (0, 8, 32, 40, 64, 72, 96, 104)
    tiles, mma_bytes = max(wave_tile, 1), _MMA_ROWS * bits // 8
    offsets = _sums(
        (column * bits // 8 for column in _multiples(macro_tile // tiles, tiles)),
        (k * macro_tile * bits // 8 for k in depths),
    )
    reads = _TransposingReads(lanes, _sums(_multiples(mma_bytes, waves)), offsets)
    blocks = [block for block in _BLOCKS if block >= mma_bytes]
    for shift, enough in ((0, all), (0, any), (_BANK_BYTES, bool)):
        block, pad = _leanest(blocks, macro_tile * bits // 8, partial(reads.suit, shift, enough))
        if block:
            return Padding(block, pad * 8 // bits, shift)
    return Padding()


@lru_cache(maxsize=1024, typed=True)
def half_padding(
    macro_tile: int, wave_tile: int, waves: int, vector_width: int, inputs: int, read_width: int
) -> Padding:
    """For 16-bit elements, whose 128-bit transposing read serves 16 lanes at a time."""
    row_bytes, size = 2 * macro_tile, 16
    lanes = [k * row_bytes + column for column in (0, size) for k in range(8)]
    starts = _sums(
        _multiples(2 * _MMA_ROWS, waves),
        _multiples(2 * _MMA_ROWS * waves * vector_width, wave_tile),
        (0, (inputs - inputs % read_width) * row_bytes),
    )

    def suits(block: int, pad: int) -> bool:
        for start in starts:
            read = _padded((start + lane for lane in lanes), block, pad)
            if any(address % size for address in read) or not _conflict_free(read, size):
                return False
        return True

    # The first guess follows the largest power of two in the number of MMA tiles. Without one, nothing is searched.
    tiles = macro_tile // _MMA_ROWS
    block, pad = size * (tiles & -tiles), size
    if block not in _BLOCKS[2:]:
        return Padding()
    if not suits(block, pad):
        block, pad = _leanest(_BLOCKS[1:], row_bytes, suits)
    return Padding(block, pad // 2)


@lru_cache(maxsize=1024, typed=True)
def single_padding(
    macro_tile: int, wave_tile: int, waves: int, vector_width: int, inputs: int, read_width: int, emulated: bool
) -> Padding:
    """For 32-bit elements, which all 32 lanes read at once without transposing."""
    row_bytes, mma_bytes = 4 * macro_tile, 4 * _MMA_ROWS * vector_width
    lanes = [k * row_bytes + 4 * vector_width * column for k in (0, read_width) for column in range(_MMA_ROWS)]
    starts = _sums(_multiples(mma_bytes, waves))
    vectors, reads = wave_tile // vector_width, inputs // read_width
    if reads > 0:
        depths = (read_width * (n + n // read_width if emulated else n) for n in _multiples(1, reads))
        rows = (k * row_bytes for k in depths)
        starts = _sums(starts, _multiples(mma_bytes * waves, vectors), _multiples(4, vector_width), rows)

    def suits(block: int, pad: int) -> bool:
        return all(_conflict_free(_padded((start + lane for lane in lanes), block, pad), 4) for start in starts)

    if suits(_BLOCKS[-1], 0):
        return Padding()
    block, pad = _leanest(reversed(_BLOCKS), row_bytes, suits)
    return Padding(block, pad // 4)


def scale_padding(instruction_depth: int, mx_block: int, vector_width: int) -> Padding:
    """MX scales have one padding, for when a lane's scales come to a multiple of 32 bytes."""
    if mx_block <= 0 or vector_width < 4:
        return Padding()
    lane_bytes = instruction_depth // mx_block * vector_width
    return Padding(256, 16) if lane_bytes and lane_bytes % 32 == 0 else Padding()
