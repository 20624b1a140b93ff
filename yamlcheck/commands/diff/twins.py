"""Pairs the kernels that a change removed with the added ones that are nearly the same."""

from collections.abc import Iterable, Mapping
from typing import Any

from ...analysis.identity import Kernel
from .changes import Difference

MOST_DIFFERENCES = 5


def pair_twins(
    removed: Iterable[Kernel], added: Iterable[Kernel], successions: Iterable[tuple[Kernel, Kernel]]
) -> list[tuple[Kernel, Kernel]]:
    """Each kernel is in one pair at most. A kernel that took over a size from another is that one's first choice."""
    bits: dict[object, int] = {}

    def as_number(kernel: Kernel) -> int:
        """A bit for each setting, which makes comparing everything with everything cheap."""
        return sum(1 << bits.setdefault(setting, len(bits)) for setting in kernel)

    olds = {kernel: as_number(kernel) for kernel in removed}
    news = {kernel: as_number(kernel) for kernel in added}
    pairs = []

    def take(candidates: Iterable[tuple[Kernel, Kernel]]) -> None:
        distances = ((_distance(old, new), old, new) for old, new in candidates if old in olds and new in news)
        for distance, old, new in sorted(distances, key=lambda candidate: candidate[0]):
            if distance <= MOST_DIFFERENCES and old in olds and new in news:
                pairs.append((old, new))
                del olds[old], news[new]

    take(dict.fromkeys(successions))
    # The second round is for those whose nearest kernel went to a nearer one.
    for _ in range(2):
        if olds:
            kernels, numbers = list(olds), list(olds.values())
            take([(kernels[_nearest(number, numbers)], new) for new, number in news.items()])
    return pairs


def _nearest(number: int, others: list[int]) -> int:
    distances = list(map(int.bit_count, map(number.__xor__, others)))
    return distances.index(min(distances))


def _distance(old: Kernel, new: Kernel) -> int:
    return len({key for key, _ in old ^ new})


def differences(before: Mapping[str, Any], after: Mapping[str, Any], defaults: Mapping[str, Any]) -> list[Difference]:
    keys = sorted({*before, *after})
    pairs = (Difference(key, before.get(key, defaults.get(key)), after.get(key, defaults.get(key))) for key in keys)
    return [pair for pair in pairs if pair.before != pair.after]
