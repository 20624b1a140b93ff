"""Which of the files that appeared is which of those that went away.

git's own guess does not serve: logic files are so alike as text that it pairs unrelated ones, and it does
not see a file that was moved and not yet added.
"""

import hashlib
import os
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping
from functools import partial
from pathlib import PurePath
from typing import NamedTuple

from ..logic.document import parse_logic
from ..schema.revisions import latest_revision
from ..yaml.errors import ReadError
from .identity import kernels_of, problem_of

Reader = Callable[[str], bytes]


class Traits(NamedTuple):
    """What a file is known by when its bytes have changed."""

    hardware: Hashable  # files that differ in this are never paired for their solutions
    solutions: tuple[frozenset[Hashable], ...]  # in each of the ways in which they can be known
    signs: tuple[Hashable, ...] = ()  # each alone pairs two files; the surest comes first


def renames(gone: Iterable[str], read_gone: Reader, new: Iterable[str], read_new: Reader) -> dict[str, str]:
    """New name -> old name. A file that cannot be read is paired with none."""
    gone, new = sorted(gone), sorted(new)
    return paired(
        {name: _digest(name, read_gone) for name in gone if new},
        partial(_traits, read=read_gone),
        {name: _digest(name, read_new) for name in new if gone},
        partial(_traits, read=read_new),
    )


def paired(
    gone: Mapping[str, Hashable],
    old_traits: Callable[[str], Traits | None],
    new: Mapping[str, Hashable],
    new_traits: Callable[[str], Traits | None],
) -> dict[str, str]:
    """The same, given each file's digest. Traits are asked for only where digests do not decide."""
    pairs = _alike(gone, new)
    taken, left = set(pairs.values()), [name for name in new if name not in pairs]
    olds = {name: traits for name in gone if left and name not in taken and (traits := old_traits(name))}
    news = {name: traits for name in left if olds and (traits := new_traits(name))}
    for at in range(min((len(file.signs) for file in olds.values()), default=0)):
        found = _alike(*({name: file.signs[at] for name, file in side.items()} for side in (olds, news)))
        for name, old in found.items():
            del news[name], olds[old]
        pairs |= found
    shares = (
        (len(then & now) / max(len(then), len(now), 1), new, old)
        for new, after in news.items()
        for old, before in olds.items()
        if before.hardware == after.hardware
        for then, now in zip(before.solutions, after.solutions, strict=True)
    )
    return pairs | _best(candidate for candidate in shares if candidate[0] >= 0.5)


def _alike(olds: Mapping[str, Hashable], news: Mapping[str, Hashable]) -> dict[str, str]:
    with_sign = defaultdict(list)
    for old, sign in olds.items():
        with_sign[sign].append(old)
    return _best((1, new, old) for new, sign in news.items() for old in with_sign[sign])


def _best(candidates: Iterable[tuple[float, str, str]]) -> dict[str, str]:
    """Among equals, the files whose paths have most in common belong together."""

    def rank(candidate: tuple[float, str, str]) -> tuple[float, int]:
        likeness, new, old = candidate
        return -likeness, -len(set(PurePath(old).parts).intersection(PurePath(new).parts))

    pairs: dict[str, str] = {}
    taken = set()
    for _, new, old in sorted(candidates, key=rank):
        if new not in pairs and old not in taken:
            pairs[new] = old
            taken.add(old)
    return pairs


def _digest(name: str, read: Reader) -> Hashable:
    try:
        return hashlib.sha256(read(name)).digest()
    except ReadError:
        return object()


def _traits(name: str, read: Reader) -> Traits | None:
    try:
        logic = parse_logic(read(name), name)
    except ReadError:
        return None
    if logic is None:
        return None
    header, revision = logic.header, latest_revision()
    serves = header, frozenset(problem_of(logic, revision).items())
    kernels = frozenset(map(hash, kernels_of(logic, revision)))
    signs = (serves, logic.library_type), serves, (os.path.basename(name), header.architecture)
    return Traits(header.architecture, (kernels,), signs)
