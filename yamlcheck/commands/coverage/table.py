"""Which library types serve each problem type on each GPU."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from ...lookup.hardware import FALLBACK, device_of
from ...lookup.problems import DEFAULT_METRIC, Gemm, differences
from ...search.files import Entry
from ...search.library import type_rank

# The others serve only the sizes that they list, or none.
_PARTIAL_TYPES = ("Equality", "Range", "FreeSize")


class Cell(NamedTuple):
    library_types: tuple[str, ...]  # on the full, default chip
    conditional: tuple[str, ...]  # only with another CU count, chip id or PerfMetric

    @property
    def serves_any_size(self) -> bool:
        return any(kind not in _PARTIAL_TYPES for kind in self.library_types)


class CoverageRow(NamedTuple):
    problem: str
    transposes: str
    gpus: dict[str, Cell]
    holes: list[str]  # the GPUs that lack it


class Coverage(NamedTuple):
    gpus: Sequence[str]
    against: str | None
    rows: list[CoverageRow]


def coverage_of(entries: Sequence[Entry], gpus: Sequence[str], against: str | None) -> Coverage:
    """A file counts for every problem type that it serves, so one with a bias also fills the row without."""
    calls: dict[tuple[str, str], set[Gemm]] = defaultdict(set)
    offers: dict[tuple[str, ...], dict[Gemm, list[Entry]]] = defaultdict(lambda: defaultdict(list))
    for entry in entries:
        gemm = _in_one_flavour(entry.gemm)
        offers[_types(gemm)][gemm].append(entry)
        if against in (None, entry.hardware.architecture):
            calls[gemm.name, gemm.transposes].add(gemm.as_call())
    rows = []
    for (problem, transposes), variants in sorted(calls.items()):
        serving = [
            entry
            for call in variants
            for offered, files in offers[_types(call)].items()
            if not any(differences(offered, call))
            for entry in files
        ]
        cells = {gpu: _cell(serving, gpu) for gpu in gpus}
        holes = [gpu for gpu, cell in cells.items() if _is_hole(cell, cells[against] if against else None)]
        if holes or not against:
            rows.append(CoverageRow(problem, transposes, cells, holes))
    return Coverage(gpus, against, rows)


def _is_hole(cell: Cell, yardstick: Cell | None) -> bool:
    if yardstick is None or yardstick.serves_any_size:
        return not cell.serves_any_size
    return not any(cell) or bool(yardstick.library_types and not cell.library_types)


def _types(gemm: Gemm) -> tuple[str, ...]:
    return gemm.DataTypeA, gemm.DataTypeB, gemm.DestDataType, gemm.transposes


def _in_one_flavour(gemm: Gemm) -> Gemm:
    """Each GPU has one flavour of FP8, and lacking the other is no hole."""
    return Gemm._make(value[:-1] if value in ("F8N", "B8N") else value for value in gemm)


def _cell(serving: Iterable[Entry], gpu: str) -> Cell:
    own = [entry for entry in serving if entry.hardware.architecture in (gpu, FALLBACK)]
    device = device_of(gpu)
    usual = {entry.library_type for entry in own if entry.metric == DEFAULT_METRIC and entry.hardware.fits(device)}
    others = {entry.library_type for entry in own} - usual
    return Cell(*(tuple(sorted(kinds, key=lambda kind: (type_rank(kind), kind))) for kinds in (usual, others)))
