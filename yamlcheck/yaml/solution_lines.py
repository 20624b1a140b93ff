"""The places of many solutions' values at once, for reports that list every finding."""

from collections.abc import Iterable, Sequence
from itertools import pairwise

from ..findings import Spot
from .locate import Locator

_WIDEST_INDENT = 32


class SolutionLines:
    """Finds plain `Key: value` lines by searching the text, at a fraction of the cost of `Locator.locate`."""

    def __init__(self, locator: Locator, count: int) -> None:
        self._text = text = locator.text
        spans = [locator.spans(Spot(("Solutions", position))) for position in range(count)]
        starts = [value[0] for _, value, found in spans if found]
        first = starts[0] if starts else 0
        indent = min(first - text.rfind("\n", 0, first) - 1, _WIDEST_INDENT)
        self._margin = "\n" + " " * indent
        # Where a solution ends is known from the next one. One that is indented unlike the first is left out.
        self._bounds = {
            position: (start, end)
            for position, (start, end) in enumerate(pairwise(starts))
            if text.rfind("\n", max(start - indent - 1, 0), start) == start - indent - 1
        }

    def offsets(self, key: str, positions: Iterable[int]) -> list[int | None]:
        """Where each solution's value starts. None where only the locator can tell, as for the file's last solution."""
        text, bounds, entry = self._text, self._bounds, f"{self._margin}{key}: "
        length = len(entry)
        found = [text.rfind(entry, *bounds[position]) if position in bounds else -1 for position in positions]
        return [at + length if at > 0 and text[at + length].isalnum() else None for at in found]

    def column(self, key: str) -> int:
        return len(self._margin) + len(key) + 2

    def line_numbers(self, ascending_offsets: Sequence[int]) -> list[int]:
        count, lines = self._text.count, []
        line, before = 1, 0
        for offset in ascending_offsets:
            line += count("\n", before, offset)
            lines.append(line)
            before = offset
        return lines
