"""Numbers the distinct solutions of a size group, in memory that hardly grows with them."""

from array import array
from collections.abc import Sequence

from .verdicts import Verdicts

_NAMES_AT_ONCE = 50_000


class Solutions:
    """A candidate that could not be judged is numbered too, as a solution of its own, but is not counted."""

    def __init__(self, blocks: Sequence[Verdicts]) -> None:
        self.numbers = [array("I", bytes(4 * len(block.names))) for block in blocks]  # of each point; 0 if it is lost
        self.givers = array("I", [0])  # how many points give each solution
        self.distinct = self.register_overflows = 0
        self.checksum = 0  # the same for the same solutions in any order
        rounds = 1 + sum(len(block.names) - block.names.count(0) for block in blocks) // _NAMES_AT_ONCE
        for remainder in range(rounds):
            known: dict[int, int] = {}
            for block, numbers in zip(blocks, self.numbers, strict=True):
                for point, name in enumerate(block.names):
                    if name and name % rounds == remainder:
                        if name not in known:
                            known[name] = self._add(name, block.varieties[point], block.overflows[point])
                        numbers[point] = known[name]
                        self.givers[known[name]] += 1

    def _add(self, name: int, variety: int, overflows: int) -> int:
        self.distinct += variety
        self.register_overflows += variety * overflows
        self.checksum += name * max(variety, 1)
        self.givers.append(0)
        return len(self.givers) - 1
