"""The work of sweeping one config for one GPU, cut into pieces that any process can do."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from ..analysis.judge import BUILT_IN, Judge, deriver_for
from ..derive import Deriver, reads
from ..lookup.predicates import MULTIPLES
from ..schema.revisions import base_revision, latest_revision
from .config import Config, SizeGroup
from .funnel import Funnel
from .judges import Jury, jury_for
from .space import Block, Space, candidates_in
from .verdicts import Verdicts, derive_points

_CACHE_MODES = frozenset(f"NonTemporal{tensor}" for tensor in ("A", "B", "C", "D", "E", "WS", "Metadata"))
# The derivation asks only whether these are set: it looks for 0 in StaggerU and for -1 in the XCC mapping.
_SET_OR_NOT = ("StaggerU", "WorkGroupMappingXCC")
_DECIDE_ON_SIZES = frozenset(key for _, _, key in MULTIPLES)

Written = Mapping[str, Sequence[Any]]  # every value that a size group gives each parameter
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
                else _alike_values(key, written, deriver)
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


def _alike_values(key: str, written: Written, deriver: Deriver) -> Callable[[Any], bool]:
    """A test for the values of a parameter that the derivation treats alike, so that one can be derived for all.

    Alike values give the same verdict and the same state, but for the parameter itself. That either keeps each value,
    or is overwritten with one that is smaller than the largest of them.
    """
    if key in _SET_OR_NOT:
        return lambda value: type(value) is int and value > 0
    if key in _DECIDE_ON_SIZES or not _is_unread(key, written, deriver):
        return lambda value: False
    return lambda value: isinstance(value, int | float) and latest_revision().parameters[key].allows(value)


def _is_unread(key: str, written: Written, deriver: Deriver) -> bool:
    if key in _CACHE_MODES and deriver.gpu and "ISA" not in written:
        caps = deriver.gpu.caps
        follows_another = any(value != -1 for value in written.get("NonTemporal", ()))
        return caps["HasNTModifier"] and not caps["HasTHModifier"] and not follows_another
    # A newer parameter may be unread only because its effect is not modelled.
    return not reads(key, deriver.problem) and key in base_revision().parameters
