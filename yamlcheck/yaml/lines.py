"""Offsets to lines and back, in a time that does not grow with the text or with its lines."""

from bisect import bisect_left
from typing import Final

_GAP: Final = 4096


class Lines:
    """Counts from milestones, which are laid every `_GAP` characters as far as anyone has asked."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._numbers = [1]  # the line that each milestone is on
        self._starts = [0]  # and where that line starts
        self._last_start = -1
        self._last_text = ""

    def _lay(self, milestone: int) -> None:
        for known in range(len(self._numbers) - 1, milestone):
            start, end = known * _GAP, (known + 1) * _GAP
            self._numbers.append(self._numbers[-1] + self._text.count("\n", start, end))
            self._starts.append(self._text.rfind("\n", start, end) + 1 or self._starts[-1])

    def at(self, offset: int) -> tuple[int, int]:
        """The number of the line that holds an offset, and where that line starts."""
        milestone = offset // _GAP
        self._lay(milestone)
        text, since = self._text, milestone * _GAP
        start = text.rfind("\n", since, offset) + 1 or self._starts[milestone]
        return self._numbers[milestone] + text.count("\n", since, offset), start

    def start_of(self, line: int) -> int:
        """Of the last line, if there are fewer."""
        self._lay(len(self._text) // _GAP)
        milestone = max(bisect_left(self._numbers, line) - 1, 0)
        start, searched = self._starts[milestone], milestone * _GAP
        for _ in range(line - self._numbers[milestone]):
            searched = self._text.find("\n", searched) + 1
            if not searched:
                break
            start = searched
        return start

    def text_from(self, start: int) -> str:
        """The line that starts there. Findings on one long line share one copy of it."""
        if start != self._last_start:
            end = self._text.find("\n", start)
            self._last_start, self._last_text = start, self._text[start : end if end >= 0 else len(self._text)]
        return self._last_text
