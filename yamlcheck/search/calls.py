"""A question to the library, and its answer."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Literal, NamedTuple

from ..logic.table import Size
from ..lookup.predicates import Strides
from ..lookup.problems import DEFAULT_METRIC, Gemm
from .files import Kernel, OpenFile, Solution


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


class PassedOver(NamedTuple):
    row: Row
    reason: str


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


Outcome = Literal["tuned", "range", "grid", "predicted", "tie", "unknown", "nothing"]


class Answer(NamedTuple):
    call: Call
    outcome: Outcome
    steps: tuple[Step, ...] = ()
    winners: tuple[Row, ...] = ()
    undecided: str | None = None
    notes: tuple[str, ...] = ()

    @property
    def passed_over(self) -> list[PassedOver]:
        return [each for step in self.steps for each in step.passed_over]

    @property
    def chosen(self) -> Row | None:
        return None if self.undecided else self.winners[0]

    @property
    def has_kernel(self) -> bool:
        """True too where some kernel surely serves the call, though the files do not say which."""
        return self.outcome not in ("unknown", "nothing")
