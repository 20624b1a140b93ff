"""The work of sweeping one config for one GPU, cut into pieces that any process can do."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from .alike import alike_values
from .config import Config, SizeGroup
from .funnel import Funnel
from .judges import BuiltInJudge, CheckoutJudge, Judge
from .problem_type import deriver_for
from .space import Block, Space, candidates_in
from .verdicts import Verdicts, derive_points

if TYPE_CHECKING:
    from ..engine import CheckoutEngine

MOST_CANDIDATES = 100_000_000  # of one config
MOST_DERIVATIONS = 5_000_000  # of one config, after alike values have been taken together
_POINTS_A_PIECE = 500


class Piece(NamedTuple):
    group: int  # positions in the plan
    block: int
    points: range


class Plan:
    """With an engine every candidate is derived, since nothing is known of what that code treats alike."""

    def __init__(
        self, config: Config, gpu: str, engine: "CheckoutEngine | None" = None, like: Config | None = None
    ) -> None:
        """The same values are taken together as for the config `like`, so that the two can be compared."""
        self.config = config
        self.gpu = gpu
        self.is_exact = engine is not None or not config.reading.revision.build.is_older
        self._engine = engine
        self._judges: dict[int, Judge] = {}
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
            return (lambda value: False) if self._engine or key in named else alike_values(key, written, deriver)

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
            self._judges = {
                piece.group: CheckoutJudge(*inputs, self._engine) if self._engine else BuiltInJudge(*inputs)
            }
        return derive_points(self.blocks(piece.group)[piece.block], piece.points, self._judges[piece.group])

    def funnel(self, group: int, derived: Iterable[tuple[Piece, Verdicts]]) -> Funnel:
        """`derived` has all of the group's pieces, in order."""
        blocks: Sequence[tuple[Block, Verdicts]] = [(block, Verdicts()) for block in self.blocks(group)]
        for piece, verdicts in derived:
            blocks[piece.block][1].extend(verdicts)
        return Funnel(self.config.groups[group], self.gpu, self.spaces[group], blocks)
