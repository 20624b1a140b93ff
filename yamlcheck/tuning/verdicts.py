"""Derives runs of points, keeps a few bytes for each, and numbers the distinct solutions among them."""

import hashlib
import math
from array import array
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

from ..analysis.registers import overflow
from ..lookup.predicates import MULTIPLES
from .judges import Jury, Loss, Survivor
from .space import Block, Option

_NAMES_AT_ONCE = 50_000
ACCEPTED = ""
OVERFLOW = "register-overflow"
# What decides whether a solution takes a small size, or one that is no multiple of something.
_SIZE_KEYS = (*(key for _, _, key in MULTIPLES), "GlobalReadVectorWidthA", "GlobalReadVectorWidthB", "GlobalSplitU")
_SIZE_KEYS += ("_GlobalAccumulation", "StreamK")


class Verdicts:
    """Of consecutive points of one size group."""

    def __init__(self) -> None:
        self.reasons: list[str] = []  # ACCEPTED, or a key of `losses`
        self.names = array("Q")  # a digest, or 0 where the point is lost for certain
        self.varieties = array("I")  # how many distinct solutions an accepted point stands for
        self.overflows = bytearray()  # whether an accepted point is sure to run out of registers
        self.first_overflow: Loss | None = None
        self.excuses: Counter[str] = Counter()
        self.counts: Counter[str] = Counter()  # candidates by reason
        self.losses: dict[str, Loss] = {}  # the first of each reason
        self.kept: set[str] = set()  # parameters whose alike values reach some survivor unchanged
        self.size_limits: dict[
            tuple[int, str], Mapping[str, Any]
        ] = {}  # a state for each way to refuse sizes, by block

    def extend(self, later: "Verdicts") -> None:
        self.reasons += later.reasons
        self.names += later.names
        self.varieties += later.varieties
        self.overflows += later.overflows
        self.first_overflow = self.first_overflow or later.first_overflow
        self.excuses += later.excuses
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

    def add_survivor(self, survivor: Survivor, block: Block, options: Sequence[Option], count: int) -> None:
        state, variety = survivor.state, 1
        for option in options:
            for key, value in option.settings.items() if option.variety > 1 else ():
                if state.get(key) == value:
                    variety *= option.variety
                    self.kept.add(key)
        limits = block.start, repr(list(map(state.get, _SIZE_KEYS)))
        if limits not in self.size_limits:
            self.size_limits[limits] = dict(state)
        overflowing = _overflow_of(survivor)
        self.first_overflow = self.first_overflow or overflowing
        self._add(ACCEPTED, _digest(survivor.name), variety, overflowing is not None, count)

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
        count = math.prod([len(option.choices) for option in options])
        if isinstance(verdict, Loss):
            verdicts.add_loss(verdict, candidate, count)
        else:
            verdicts.add_survivor(verdict, block, options, count)
    verdicts.excuses, judge.excuses = judge.excuses, Counter()
    return verdicts


def _overflow_of(survivor: Survivor) -> Loss | None:
    found = None if survivor.state.get("CustomKernelName") else overflow(survivor.state, survivor.deriver)
    return Loss(OVERFLOW, found.message, found.help, found.keys) if found and found.is_certain else None


def _digest(text: str) -> int:
    return int.from_bytes(hashlib.blake2b(text.encode(errors="replace"), digest_size=8).digest(), "big") or 1


class Solutions:
    """A candidate that could not be judged is numbered too, as a solution of its own, but is not counted."""

    def __init__(self, verdicts: Verdicts) -> None:
        names = verdicts.names
        self.numbers = array("I", bytes(4 * len(names)))  # of each point; 0 if it is lost
        self.givers = array("I", [0])  # how many points give each solution
        self.distinct = self.register_overflows = 0
        self.checksum = 0  # the same for the same solutions in any order, leaving out those that overflow
        rounds = 1 + (len(names) - names.count(0)) // _NAMES_AT_ONCE
        for remainder in range(rounds):
            known: dict[int, int] = {}
            for point, name in enumerate(names):
                if name and name % rounds == remainder:
                    if name not in known:
                        known[name] = self._add(name, verdicts.varieties[point], verdicts.overflows[point])
                    self.numbers[point] = known[name]
                    self.givers[known[name]] += 1

    def _add(self, name: int, variety: int, overflows: int) -> int:
        self.distinct += variety
        self.register_overflows += variety * overflows
        self.checksum += 0 if overflows else name * max(variety, 1)
        self.givers.append(0)
        return len(self.givers) - 1
