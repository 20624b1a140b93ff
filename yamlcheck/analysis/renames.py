"""Which of the files that appeared is which of those that went away.

git's own guess does not serve: logic files are so alike as text that it pairs unrelated ones, and it does
not see a file that was moved and not yet added.
"""

import hashlib
import os
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping
from pathlib import PurePath
from typing import NamedTuple

from ..findings import UsageError
from ..logic.document import parse_logic
from ..schema.revisions import latest_revision
from ..yaml.errors import ReadError
from .identity import kernels_of, problem_of

Reader = Callable[[str], bytes]


class _Traits(NamedTuple):
    name: str
    architecture: str
    serves: Hashable  # the hardware and the ProblemType
    library_type: str
    kernels: frozenset[int]


def renames(gone: Iterable[str], read_gone: Reader, new: Iterable[str], read_new: Reader) -> dict[str, str]:
    """New name -> old name, by the surest sign first. A file that cannot be read is paired with none."""
    gone, new = sorted(gone), sorted(new)
    if not gone or not new:
        return {}
    pairs = _alike({name: _digest(name, read_gone) for name in gone}, {name: _digest(name, read_new) for name in new})
    taken = set(pairs.values())
    olds = {name: traits for name in gone if name not in taken and (traits := _traits(name, read_gone))}
    news = {name: traits for name in new if olds and name not in pairs and (traits := _traits(name, read_new))}
    signs: tuple[Callable[[_Traits], Hashable], ...] = (
        lambda file: (file.serves, file.library_type),
        lambda file: file.serves,
        lambda file: (file.name, file.architecture),
    )
    for sign in signs:
        found = _alike(*({name: sign(file) for name, file in side.items()} for side in (olds, news)))
        for name, old in found.items():
            del news[name], olds[old]
        pairs |= found
    return pairs | _sharing_kernels(olds, news)


def _alike(olds: Mapping[str, Hashable], news: Mapping[str, Hashable]) -> dict[str, str]:
    """Among several files with one sign, those whose paths have most in common belong together."""
    with_sign = defaultdict(list)
    for old, sign in olds.items():
        with_sign[sign].append(old)
    return _best(
        (len(set(PurePath(old).parts).intersection(PurePath(new).parts)), new, old)
        for new, sign in news.items()
        for old in with_sign[sign]
    )


def _sharing_kernels(olds: Mapping[str, _Traits], news: Mapping[str, _Traits]) -> dict[str, str]:
    shares = (
        (len(before.kernels & after.kernels) / max(len(before.kernels), len(after.kernels), 1), new, old)
        for new, after in news.items()
        for old, before in olds.items()
        if before.architecture == after.architecture
    )
    return _best(candidate for candidate in shares if candidate[0] >= 0.5)


def _best(candidates: Iterable[tuple[float, str, str]]) -> dict[str, str]:
    pairs: dict[str, str] = {}
    taken = set()
    for _, new, old in sorted(candidates, key=lambda candidate: -candidate[0]):
        if new not in pairs and old not in taken:
            pairs[new] = old
            taken.add(old)
    return pairs


def _digest(name: str, read: Reader) -> Hashable:
    try:
        return hashlib.sha256(read(name)).digest()
    except (ReadError, UsageError):
        return object()


def _traits(name: str, read: Reader) -> _Traits | None:
    try:
        logic = parse_logic(read(name), name)
    except (ReadError, UsageError):
        return None
    if logic is None:
        return None
    header, revision = logic.header, latest_revision()
    serves = header, frozenset(problem_of(logic, revision).items())
    kernels = frozenset(map(hash, kernels_of(logic, revision)))
    return _Traits(os.path.basename(name), header.architecture, serves, logic.library_type, kernels)
