"""The work of sweeping one config for one GPU, cut into pieces that any process can do."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from ..analysis.judge import BUILT_IN, Judge
from .alike import alike_values
from .config import Config, SizeGroup
from .funnel import Funnel
from .judges import Jury, jury_for
from .problem_type import deriver_for
from .space import Block, Space, candidates_in
from .verdicts import Verdicts, derive_points

MOST_CANDIDATES = 100_000_000  # of one config
MOST_DERIVATIONS = 5_000_000  # of one config, after alike values have been taken together
_POINTS_A_PIECE = 500


class Piece(NamedTuple):
    group: int  # positions in the plan
    block: int
    points: range


class Plan:
    """A checkout's own code gets every candidate, since nothing is known of what it treats alike."""

    def __init__(self, config: Config, gpu: str, judge: Judge = BUILT_IN, like: Config | None = None) -> None:
        """The same values are taken together as for the config `like`, so that the two can be compared."""
        self.config = config
        self.gpu = gpu
        self.is_exact = judge.is_the_checkouts or not config.reading.revision.build.is_older
        self._judge = judge
        self._judges: dict[int, Jury] = {}
        self._blocks: dict[int, list[Block]] = {}
        models = (like or config).groups
        self.spaces = [self._space(group, model) for group, model in zip(config.groups, models, strict=True)]
        self.candidates = [space.count(candidates_in, MOST_CANDIDATES) for space in self.spaces]
        self.derivations = [space.count(lambda option: 1, MOST_CANDIDATES) for space in self.spaces]

    def _space(self, group: SizeGroup, model: SizeGroup) -> Space:
        reading, written = self.config.reading, model.parameters.values_by_name()
        deriver, named = (
            deriver_for(group.problem_type, self.gpu, reading.revision),
            model.parameters.named_by_entries(),
        )

        def is_alike(key: str) -> Callable[[Any], bool]:
            return (
                (lambda value: False)
                if self._judge.is_the_checkouts or key in named
                else alike_values(key, written, deriver)
            )

        return Space(group, is_alike, entries_replace_axes=reading.tuner.entries_replace_axes)

    def blocks(self, group: int) -> list[Block]:
        if group not in self._blocks:
            self._blocks[group] = list(self.spaces[group].blocks())
        return self._blocks[group]

    def pieces(self, group: int) -> Iterator[Piece]:
        for at, block in enumerate(self.blocks(group)):
            size = block.size
            for start in range(0, size, _POINTS_A_PIECE):
                yield Piece(group, at, range(start, min(start + _POINTS_A_PIECE, size)))

    def derive(self, piece: Piece) -> Verdicts:
        if piece.group not in self._judges:
            inputs = self.config.groups[piece.group].problem_type, self.gpu, self.config.reading.revision
            self._judges = {piece.group: jury_for(self._judge, *inputs)}
        return derive_points(self.blocks(piece.group)[piece.block], piece.points, self._judges[piece.group])

    def funnel(self, group: int, derived: Iterable[tuple[Piece, Verdicts]]) -> Funnel:
        """`derived` has all of the group's pieces, in order."""
        blocks: Sequence[tuple[Block, Verdicts]] = [(block, Verdicts()) for block in self.blocks(group)]
        for piece, verdicts in derived:
            blocks[piece.block][1].extend(verdicts)
        return Funnel(self.config.groups[group], self.gpu, self.spaces[group], blocks)
