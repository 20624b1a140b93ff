"""One dimension of a `Range`. Its values are counted by formula, so that a huge one costs nothing."""

from bisect import bisect_right
from collections.abc import Sequence
from typing import NamedTuple

_LONGEST = 2**62


class Steps(NamedTuple):
    start: int
    step: int
    growth: int
    end: int

    @classmethod
    def of(cls, numbers: Sequence[int]) -> "Steps":
        """From one to four numbers."""
        start, end = numbers[0], numbers[-1]
        step = numbers[1] if len(numbers) > 2 else start if len(numbers) == 2 else 1
        return cls(start, step, numbers[2] if len(numbers) == 4 else 0, end)

    def value(self, position: int) -> int:
        return self.start + position * self.step + self.growth * position * (position - 1) // 2

    def length(self) -> int | None:
        """None if the values never pass the end. A start above the end is still one value."""
        if self.start > self.end:
            return 1
        if self.growth <= 0 and self.step <= 0:
            return None
        last = min(-(self.step // self.growth), _LONGEST) if self.growth < 0 else _LONGEST  # where the values peak
        if self.growth < 0 and self.value(last) <= self.end:
            return None
        return bisect_right(range(last + 1), self.end, key=self.value)
