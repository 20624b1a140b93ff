"""The places of many solutions' values at once, for reports that list every finding."""

from collections.abc import Iterable, Sequence

from ..findings import Spot
from .locate import Locator

_WIDEST_INDENT = 32


class SolutionLines:
    """Finds plain `Key: value` lines by searching the text, at a fraction of the cost of `Locator.locate`."""

    def __init__(self, locator: Locator, count: int) -> None:
        self._text = text = locator.text
        self._starts: list[int] = []
        _, (first, _), found = locator.spans(Spot(("Solutions", 0)))
        indent = first - text.rfind("\n", max(first - _WIDEST_INDENT, 0), first) - 1
        self._margin = "\n" + " " * min(indent, _WIDEST_INDENT)
        dash = f"{self._margin[:-2]}- "
        if found and 2 <= indent < _WIDEST_INDENT:
            _, (last, _), _ = locator.spans(Spot(("Solutions", count - 1)))
            starts, at = [], first
            while len(dash) <= at < last:
                starts.append(at)
                at = text.find(dash, at) + len(dash)
            if at == last and len(starts) == count - 1:
                self._starts = [*starts, last]

    def offsets(self, key: str, positions: Iterable[int]) -> list[int | None]:
        """Where each solution's value starts. None where only the locator can tell, as for the file's last solution."""
        text, starts, entry = self._text, self._starts, f"{self._margin}{key}: "
        known, length = len(starts) - 1, len(entry)
        found = (text.rfind(entry, starts[at], starts[at + 1]) if at < known else -1 for at in positions)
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
