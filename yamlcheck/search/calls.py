"""A call to the library, and the rows and tables that it meets."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from ..analysis.identity import Kernel
from ..logic.table import Size
from ..lookup.predicates import Strides
from ..lookup.problems import DEFAULT_METRIC, Gemm
from .files import OpenFile, Solution


class Call(NamedTuple):
    size: Size
    gemm: Gemm
    strides: Strides = ()
    group: tuple[tuple[Size, Strides], ...] = ()  # the other problems of a grouped GEMM
    metric: str = DEFAULT_METRIC
    unmodelled: str = ""  # why no answer can be given
    notes: tuple[str, ...] = ()


Calls = Sequence[tuple[Call, int]]  # each with how often it was made


def totals_of(calls: Calls) -> Counter[Call]:
    totals: Counter[Call] = Counter()
    for call, count in calls:
        totals[call] += count
    return totals


class Row(NamedTuple):
    file: OpenFile
    position: int
    size: Size
    solution: int

    @property
    def served_by(self) -> Solution:
        return self.file.solution(self.solution)

    @property
    def kernel(self) -> Kernel:
        return self.file.kernels[self.solution]


PassedOver = tuple[Row, str]  # with the reason


class Step(NamedTuple):
    """One table that was asked, and what came of it. At most one of `winners` and `unknown` is set."""

    library_type: str
    paths: tuple[str, ...]
    told: str
    passed_over: tuple[PassedOver, ...] = ()
    winners: tuple[Row, ...] = ()  # several if chance decides
    unknown: bool = False
    ranked: bool = False  # some solution surely wins, but a model picks it
    # Axes and bounds, past which a size may come to other rows. It is worked out when it is read, and only once.
    cuts: Iterable[tuple[int, int]] = ()

    @property
    def ends_the_search(self) -> bool:
        return bool(self.winners) or self.unknown or self.ranked
