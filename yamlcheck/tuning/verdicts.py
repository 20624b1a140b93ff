"""Derives a run of points, and keeps a few bytes for each."""

import hashlib
from array import array
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

from ..derive.registers import register_budget
from ..lookup.predicates import MULTIPLES
from .judges import Jury, Loss, Survivor
from .space import Block, Option

ACCEPTED = ""
# What decides whether a solution takes a small size, or one that is no multiple of something.
_SIZE_KEYS = (*(key for _, _, key in MULTIPLES), "GlobalReadVectorWidthA", "GlobalReadVectorWidthB", "GlobalSplitU")
_SIZE_KEYS += ("_GlobalAccumulation", "StreamK")


class Verdicts:
    """Of consecutive points of one block."""

    def __init__(self) -> None:
        self.reasons: list[str] = []  # ACCEPTED, or a key of `losses`
        self.names = array("Q")  # a digest, or 0 where the point is lost for certain
        self.varieties = array("I")  # how many distinct solutions an accepted point stands for
        self.overflows = bytearray()
        self.counts: Counter[str] = Counter()  # candidates by reason
        self.losses: dict[str, Loss] = {}  # the first of each reason
        self.kept: set[str] = set()  # parameters whose alike values reach some survivor unchanged
        self.size_limits: dict[str, Mapping[str, Any]] = {}  # one state for each way to refuse sizes

    def extend(self, later: "Verdicts") -> None:
        self.reasons += later.reasons
        self.names += later.names
        self.varieties += later.varieties
        self.overflows += later.overflows
        self.counts += later.counts
        self.losses = later.losses | self.losses
        self.kept |= later.kept
        self.size_limits = later.size_limits | self.size_limits

    def add_loss(self, loss: Loss, candidate: Mapping[str, Any], count: int) -> None:
        first, name = self.losses.setdefault(loss.reason, loss), 0
        if loss.is_unconfirmed:  # it may be a solution of its own, with any of its values
            name = _digest(repr(sorted(candidate.items(), key=str)))
            self.kept.update(candidate)
        self._add(first.reason, name, 0, False, count)

    def add_survivor(self, survivor: Survivor, options: Sequence[Option], count: int) -> None:
        state, variety = survivor.state, 1
        for option in options:
            for key, value in option.settings.items() if option.variety > 1 else ():
                if state.get(key) == value:
                    variety *= option.variety
                    self.kept.add(key)
        limits = repr(list(map(state.get, _SIZE_KEYS)))
        if limits not in self.size_limits:
            self.size_limits[limits] = dict(state)
        self._add(ACCEPTED, _digest(survivor.name), variety, _overflows_registers(survivor), count)

    def _add(self, reason: str, name: int, variety: int, overflows: bool, count: int) -> None:
        self.reasons.append(reason)
        self.names.append(name)
        self.varieties.append(variety)
        self.overflows.append(overflows)
        self.counts[reason] += count


def derive_points(block: Block, points: Sequence[int], judge: Jury) -> Verdicts:
    chosen = list(map(block.options_at, points))
    candidates = [dict(block.constants) for _ in chosen]
    for candidate, options in zip(candidates, chosen, strict=True):
        for option in options:
            candidate.update(option.settings)
    verdicts = Verdicts()
    for candidate, options, verdict in zip(candidates, chosen, judge(candidates), strict=True):
        count = 1
        for option in options:
            count *= len(option.choices)
        if isinstance(verdict, Loss):
            verdicts.add_loss(verdict, candidate, count)
        else:
            verdicts.add_survivor(verdict, options, count)
    return verdicts


def _overflows_registers(survivor: Survivor) -> bool:
    budget = None if survivor.state.get("CustomKernelName") else register_budget(survivor.state, survivor.deriver)
    return budget is not None and budget.surely_overflows


def _digest(text: str) -> int:
    return int.from_bytes(hashlib.blake2b(text.encode(errors="replace"), digest_size=8).digest(), "big") or 1
