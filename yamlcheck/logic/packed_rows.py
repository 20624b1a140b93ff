"""Defects that differ only in their row, kept as one. A million of them then take a few megabytes."""

import zlib
from collections.abc import Iterable, Iterator

from ..findings import Defect
from .table import size_spot

_ROWS_IN_A_PACK = 2000


class RowPacker:
    """Collects the rows after the first. Each has a subject and a message of its own."""

    def __init__(self, first: Defect) -> None:
        self._first = first
        self._packs: list[tuple[int, bytes]] = []
        self._rows: list[tuple[int, str, str]] = []

    def add(self, row: int, subject: str, message: str) -> None:
        self._rows.append((row, subject, message))
        if len(self._rows) == _ROWS_IN_A_PACK:
            self._pack()

    def _pack(self) -> None:
        import msgpack

        self._packs.append((len(self._rows), zlib.compress(msgpack.packb(self._rows), 1)))
        self._rows = []

    def defect(self) -> Defect:
        if self._rows:
            self._pack()
        return self._first._replace(more_rows=tuple(self._packs))


def row_count(defects: Iterable[Defect]) -> int:
    return sum(1 + sum(count for count, _ in defect.more_rows) for defect in defects)


def each_row(defects: Iterable[Defect]) -> Iterator[Defect]:
    """The defects with their packed rows spelt out, for whoever goes row by row."""
    for defect in defects:
        first = defect._replace(more_rows=()) if defect.more_rows else defect
        yield first
        for _, pack in defect.more_rows:
            import msgpack

            for row, subject, message in msgpack.unpackb(zlib.decompress(pack)):
                yield first._replace(message=message, at=size_spot(row), subject=subject)
