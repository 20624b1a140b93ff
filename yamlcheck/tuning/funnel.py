"""What a size group yields: its funnel, its rejects and their causes, and its wasted values."""

from collections import Counter
from collections.abc import Mapping, Sequence
from functools import cached_property
from itertools import islice
from typing import Any, NamedTuple

from .causes import MOST_COMBINATIONS, bits, causes_in, merged
from .config import SizeGroup
from .judges import Loss, written_keys
from .parameters import Choice
from .solutions import Solutions
from .space import Block, Space
from .verdicts import ACCEPTED, Verdicts
from .waste import Waste, wasted

_MOST_BLAMED_CONSTANTS = 3

# For each parameter or group that matters, the choices with which a reject occurs.
Combination = list[tuple[str, list[Choice]]]


class Reject(NamedTuple):
    loss: Loss  # of the first candidate that it hit
    candidates: int
    combinations: list[Combination]
    constants: dict[str, Any]  # those of the config that it blames


class Funnel:
    def __init__(self, group: SizeGroup, gpu: str, space: Space, blocks: Sequence[tuple[Block, Verdicts]]) -> None:
        self.group = group
        self.gpu = gpu
        self.space = space
        self._blocks = blocks
        self._dimensions = (*space.axes, *space.groups, space.kernels)
        self._counts = sum((verdicts.counts for _, verdicts in blocks), Counter[str]())
        self.losses = {reason: loss for _, each in reversed(blocks) for reason, loss in each.losses.items()}
        self.size_limits: list[Mapping[str, Any]] = [s for _, each in blocks for s in each.size_limits.values()]
        self.candidates = self._counts.total()
        self.accepted = self._counts[ACCEPTED]
        self.unconfirmed = sum(self._counts[reason] for reason, loss in self.losses.items() if loss.is_unconfirmed)
        self.solutions = Solutions([verdicts for _, verdicts in blocks])
        self.distinct, self.register_overflows = self.solutions.distinct, self.solutions.register_overflows

    @property
    def has_no_survivor(self) -> bool:
        return not self.accepted and not self.unconfirmed and self.group.kernels is not None

    @cached_property
    def waste(self) -> list[Waste]:
        """In the order of the file."""
        return sorted(
            wasted(self._dimensions, self._blocks, self.solutions), key=lambda waste: waste.choice.nodes[-1].start
        )

    @cached_property
    def rejects(self) -> list[Reject]:
        """The commonest first. Those that leave a candidate unconfirmed are among them."""
        open_points = [bits(verdicts.names) for _, verdicts in self._blocks]
        accepted = [bits(verdicts.varieties) for _, verdicts in self._blocks]
        ranked = sorted(self.losses.values(), key=lambda loss: (-self._counts[loss.reason], loss.reason))
        return [self._reject(loss, accepted if loss.is_unconfirmed else open_points) for loss in ranked]

    def _reject(self, loss: Loss, surviving: Sequence[int]) -> Reject:
        blamed = written_keys(loss)
        causes = (
            cause
            for (block, verdicts), survivors in zip(self._blocks, surviving, strict=True)
            if loss.reason in verdicts.losses
            for cause in causes_in(block, bits(map(loss.reason.__eq__, verdicts.reasons)), survivors, blamed)
        )
        combinations = [
            [
                (each.key, [choice for option in each.options if option in options for choice in option.choices])
                for each in self._dimensions
                if (options := cause.get(each[:2]))
            ]
            for cause in merged(islice(causes, MOST_COMBINATIONS), self._dimensions)
        ]
        overwritten = self.group.parameters.named_by_entries()
        constants = {
            key: self.space.constants[key]
            for key in blamed[:_MOST_BLAMED_CONSTANTS]
            if key in self.space.constants and key not in overwritten
        }
        return Reject(loss, self._counts[loss.reason], sorted(combinations, key=len), constants)
