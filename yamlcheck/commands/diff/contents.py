"""One version of a logic file, reduced to what it means."""

import math
from collections.abc import Hashable
from functools import cache, partial
from typing import Any

from ...analysis.checked_file import CheckedFile
from ...analysis.identity import Kernel, kernel_digest, plain_value, problem_of
from ...logic.table import Size, table_faults, table_of
from ...schema.tables import LIBRARY_TYPES, SECTIONS
from .changes import Row, Solution

_Choice = tuple[int, int, float | None]  # a row, the solution that it names, and its speed

_SHAPE = ("MacroTile0", "MacroTile1", "DepthU")
# These are compared piece by piece. IndexOrder only says how the sizes are written.
_BODY = ("ProblemType", "DefaultSolution", "Solutions", "IndexOrder", "ExactLogic")
_HEADER = (*(name for name in SECTIONS if name not in _BODY), "CUCount", "Library")


class Contents:
    def __init__(self, path: str, file: CheckedFile, kernels: list[Kernel]) -> None:
        logic = file.logic
        self.path = path
        self.file = file
        self._described = cache(partial(described, file))
        self.library_type = logic.library_type if logic.library_type in LIBRARY_TYPES else "unknown"
        self.problem_type = problem_of(logic, file.revision)
        self.header = _header(logic.sections)
        self.joined_table: Hashable = logic.header, logic.library_type, frozenset(self.problem_type.items())
        self.kernels = kernels
        self.positions: dict[Kernel, int] = {}
        for position, kernel in enumerate(self.kernels):
            self.positions.setdefault(kernel, position)

        table = table_of(logic)
        self.faults = table_faults(logic)
        self.rows: dict[Size, _Choice] = {}
        written = logic.sections.get("ExactLogic") or []
        for row, size, solution in zip(table.positions, table.sizes, table.solutions, strict=True):
            choice = row, solution, _speed(written[row][1])
            self.rows[size] = max(self.rows[size], choice, key=self._rank) if size in self.rows else choice

    def kernel(self, size: Size) -> Kernel | None:
        return self._kernel_at(self.rows[size][1])

    def row(self, size: Size) -> Row:
        row, solution, speed = self.rows[size]
        exists = self._kernel_at(solution) is not None
        return Row(row, self._described(solution % len(self.kernels)) if exists else None, speed)

    def solution(self, kernel: Kernel) -> Solution:
        return self._described(self.positions[kernel])

    def _rank(self, choice: _Choice) -> tuple[float, bytes]:
        """Of rows with one size the runtime tries the fastest. A tie is its to break, so order must not decide."""
        return choice[2] or 0, kernel_digest(self._kernel_at(choice[1]) or frozenset())

    def _kernel_at(self, written: int) -> Kernel | None:
        """A negative number counts from the end, as in a build."""
        return self.kernels[written] if -len(self.kernels) <= written < len(self.kernels) else None


def described(file: CheckedFile, position: int) -> Solution:
    shape = [file.value(position, key) for key in _SHAPE]
    if not all(map(_is_length, shape)) or position in file.configs:
        shape = list(map(file.derive_with(position, {}).state.get, _SHAPE))
    rows, columns, depth = (int(value) if _is_length(value) else None for value in shape)
    name = file.value(position, "SolutionNameMin") or file.value(position, "KernelNameMin")
    return Solution(position, str(name) if name else None, (rows, columns) if rows and columns else None, depth)


def _header(sections: dict[str, Any]) -> dict[str, Any]:
    header = {name: sections.get(name) for name in _HEADER}
    version, devices = header["MinimumRequiredVersion"], header["DeviceNames"]
    if isinstance(version, dict):  # the list layout
        header["MinimumRequiredVersion"] = version.get("MinimumRequiredVersion")
    if isinstance(devices, list):
        header["DeviceNames"] = sorted(map(str, devices))
    header["PerfMetric"] = header["PerfMetric"] or "DeviceEfficiency"
    return {name: plain_value(value) for name, value in header.items()}


def _speed(choice: list[Any]) -> float | None:
    speed = choice[1] if len(choice) > 1 else None
    return speed if isinstance(speed, int | float) and math.isfinite(speed) else None


def _is_length(value: Any) -> bool:
    return isinstance(value, int | float) and 0 < value < math.inf
