"""What a size group yields: its funnel, its rejects and their causes, and its wasted values, also in words."""

from collections.abc import Sequence
from functools import cached_property
from itertools import islice
from typing import Any, NamedTuple

from ..findings import both, shown
from . import custom_kernels
from .causes import MOST_COMBINATIONS, causes_in, merged
from .config import SizeGroup
from .judges import Loss, written_keys
from .parameters import GROUPS, Choice
from .space import Space
from .verdicts import ACCEPTED, OVERFLOW, Solutions, Verdicts
from .waste import Waste, wasted

_LONGEST_LIST = 70  # characters
_MOST_BLAMED_CONSTANTS = 3

# For each parameter or group that matters, the choices with which a reject occurs.
Combination = list[tuple[str, list[Choice]]]


class Reject(NamedTuple):
    loss: Loss  # of the first candidate that it hit
    candidates: int
    combinations: list[Combination]
    constants: dict[str, Any]  # those of the config that it blames


class Funnel:
    def __init__(self, group: SizeGroup, gpu: str, space: Space, verdicts: Verdicts) -> None:
        self.group = group
        self.gpu = gpu
        self.space = space
        self.verdicts = verdicts
        self.candidates = verdicts.counts.total()
        self.accepted = verdicts.counts[ACCEPTED]
        self.unconfirmed = sum(verdicts.counts[id] for id, loss in verdicts.losses.items() if loss.is_unconfirmed)
        self.solutions = Solutions(verdicts)
        self.distinct, self.register_overflows = self.solutions.distinct, self.solutions.register_overflows

    @property
    def has_no_survivor(self) -> bool:
        return not self.accepted and not self.unconfirmed and self.group.kernels is not None

    @property
    def has_no_kernel(self) -> bool:
        return self.has_no_survivor or (0 < self.distinct == self.register_overflows and not self.unconfirmed)

    @cached_property
    def removable(self) -> list[Waste]:
        """In the order of the file."""
        return sorted(wasted(self.space, self.verdicts, self.solutions), key=lambda waste: waste.choice.nodes[-1].start)

    @property
    def waste(self) -> list[Waste]:
        """The values that add no solution."""
        return [waste for waste in self.removable if OVERFLOW not in waste.reasons]

    @property
    def overflowing(self) -> list[Waste]:
        """The values that add only solutions that run out of registers."""
        return [waste for waste in self.removable if OVERFLOW in waste.reasons]

    @cached_property
    def rejects(self) -> list[Reject]:
        """The commonest first. Those that leave a candidate unconfirmed are among them."""
        verdicts, rejects = self.verdicts, []
        for loss in sorted(verdicts.losses.values(), key=lambda loss: (-verdicts.counts[loss.reason], loss.reason)):
            lost = bytes(map(loss.reason.__eq__, verdicts.reasons))
            surviving = verdicts.varieties if loss.is_unconfirmed else verdicts.names
            rejects.append(self._reject(loss, verdicts.counts[loss.reason], lost, surviving))
        return rejects

    @cached_property
    def overflow(self) -> Reject | None:
        """What makes solutions run out of registers. It counts distinct solutions, not candidates."""
        loss, lost = self.verdicts.first_overflow, self.verdicts.overflows
        fitting = (bool(name) and not overflows for name, overflows in zip(self.verdicts.names, lost, strict=True))
        return self._reject(loss, self.register_overflows, lost, bytes(fitting)) if loss else None

    def _reject(self, loss: Loss, count: int, lost: Sequence[int], surviving: Sequence[int]) -> Reject:
        """`lost` and `surviving` have a flag for each point."""
        blamed, dimensions = written_keys(loss), self.space.dimensions
        causes = (cause for block in self.space.blocks for cause in causes_in(block, lost, surviving, blamed))
        combinations = [
            [
                (each.key, [choice for option in each.options if option in options for choice in option.choices])
                for each in dimensions
                if (options := cause.get(each[:2]))
            ]
            for cause in merged(islice(causes, MOST_COMBINATIONS), dimensions)
        ]
        overwritten = self.group.parameters.named_by_entries()
        constants = {
            key: self.space.constants[key]
            for key in blamed[:_MOST_BLAMED_CONSTANTS]
            if key in self.space.constants and key not in overwritten
        }
        return Reject(loss, count, sorted(combinations, key=len), constants)


def value_of(key: str, choice: Choice) -> Any:
    """An entry of a group is a mapping."""
    if key == custom_kernels.SECTION:
        return choice.settings["CustomKernelName"]
    return choice.settings if key == GROUPS else choice.settings[key]


def spelt(key: str, choice: Choice) -> str:
    if key == GROUPS:
        return "{" + ", ".join(f"{name}: {shown(value)}" for name, value in choice.settings.items()) + "}"
    return shown(value_of(key, choice), 200)


def setting(key: str, choices: Sequence[Choice], *, in_full: bool = True) -> str:
    """Such as `DepthU: 32 or 64`."""
    values = list(dict.fromkeys(spelt(key, choice) for choice in choices))
    listed = " or ".join(values)
    if len(values) > 1 and len(listed) > _LONGEST_LIST and not in_full:
        return f"one of {len(values):,} " + ("entries of a group" if key == GROUPS else f"values of {key}")
    return f"the entry {listed}" if key == GROUPS else f"{key}: {listed}"


def cause(reject: Reject, combination: Combination, *, in_full: bool = False) -> str:
    parts = [setting(key, choices, in_full=in_full) for key, choices in combination]
    parts += [f"{key}: {shown(value)}" for key, value in reject.constants.items()]
    return both(parts)
