"""The work of sweeping one config for one GPU, cut into pieces that any process can do."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from ..analysis.judge import BUILT_IN, Judge, deriver_for
from ..derive import Deriver, reads
from ..lookup.predicates import MULTIPLES
from ..schema.revisions import base_revision, latest_revision
from .config import Config, SizeGroup
from .funnel import Funnel
from .judges import Jury, jury_for
from .space import IsAlike, Space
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
        models = (like or config).groups
        self.spaces = [self._space(group, model) for group, model in zip(config.groups, models, strict=True)]
        self.candidates = [space.count(lambda option: len(option.choices), MOST_CANDIDATES) for space in self.spaces]
        self.derivations = [space.count(lambda option: 1, MOST_CANDIDATES) for space in self.spaces]

    def _space(self, group: SizeGroup, model: SizeGroup) -> Space:
        reading, written = self.config.reading, model.parameters.values_by_name()
        deriver = deriver_for(group.problem_type, self.gpu, reading.revision)
        lists = group.parameters.lists
        apart = lists if self._judge.is_the_checkouts else model.parameters.named_by_entries()
        varying = (key for key, axis in lists.items() if len(axis.choices) > 1 and key not in apart)
        alike = {key: test for key in varying if (test := _alike_values(key, written, deriver))}
        return Space(group, alike, entries_replace_axes=reading.tuner.entries_replace_axes)

    def pieces(self, group: int) -> Iterator[Piece]:
        for at, block in enumerate(self.spaces[group].blocks):
            for start in range(0, block.size, _POINTS_A_PIECE):
                yield Piece(group, at, range(start, min(start + _POINTS_A_PIECE, block.size)))

    def derive(self, piece: Piece) -> Verdicts:
        if piece.group not in self._judges:
            inputs = self.config.groups[piece.group].problem_type, self.gpu, self.config.reading.revision
            self._judges = {piece.group: jury_for(self._judge, *inputs)}
        return derive_points(self.spaces[piece.group].blocks[piece.block], piece.points, self._judges[piece.group])

    def funnel(self, group: int, verdicts_of: Callable[[Piece], Verdicts]) -> Funnel:
        verdicts = Verdicts()
        for piece in self.pieces(group):
            verdicts.extend(verdicts_of(piece))
        return Funnel(self.config.groups[group], self.gpu, self.spaces[group], verdicts)


def _alike_values(key: str, written: Written, deriver: Deriver) -> IsAlike | None:
    """A test for the values of a parameter that the derivation treats alike, so that one can be derived for all.

    Alike values give the same verdict and the same state, but for the parameter itself. That either keeps each value,
    or is overwritten with one that is smaller than the largest of them.
    """
    if key in _SET_OR_NOT:
        return lambda value: type(value) is int and value > 0
    if key in _DECIDE_ON_SIZES or not _is_unread(key, written, deriver):
        return None
    return lambda value: isinstance(value, int | float) and latest_revision().parameters[key].allows(value)


def _is_unread(key: str, written: Written, deriver: Deriver) -> bool:
    if key in _CACHE_MODES and deriver.gpu and "ISA" not in written:
        caps = deriver.gpu.caps
        follows_another = any(value != -1 for value in written.get("NonTemporal", ()))
        return caps["HasNTModifier"] and not caps["HasTHModifier"] and not follows_another
    # A newer parameter may be unread only because its effect is not modelled.
    return not reads(key, deriver.problem) and key in base_revision().parameters
