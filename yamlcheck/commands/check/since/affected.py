"""The files that a change touches, and those whose findings it can change without touching them."""

import contextlib
import os
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cache

from ....derive import Deriver
from ....files import read_bytes
from ....logic.outline import Outline, read_outline
from ....logic.place import surroundings_of
from ....rules.tree.library import TWIN_FOLDERS
from ....schema.revisions import latest_revision
from ....schema.shards import shard_name
from ....workspace.job import Job
from ....yaml.errors import ReadError
from .change import Change
from .old_side import OldSide

_UID = re.compile(rb"""SolutionUID["']? *: *["']?([^\s"',}]+)""")


def affected_jobs(jobs: Sequence[Job], old_side: OldSide) -> list[Job]:
    change = old_side.change
    named = [job for job in jobs if change.is_named(job.path)]
    touched = [job for job in named if change.has_changed(job.path)]
    earlier = {job: old.path for job in touched if (old := old_side.job(job))}
    chosen = {*touched, *filter(change.has_other_code, named), *_users_of_kernels(named, change)}
    neighbours = _Neighbours([job for job in jobs if job not in chosen])
    for job in touched:
        chosen.update(neighbours.of(job))
    deleted = [
        (old.path, old_side.tree.path(old.path), None) for old in change.history.deleted if change.is_named(old.path)
    ]
    for path, then, now in (*deleted, *((job.path, old, job.path) for job, old in earlier.items())):
        chosen.update(neighbours.relying_on(path, then, now))
    new_ids = {uid for job in touched for uid in _new_ids(job.path, earlier.get(job))}
    if new_ids:
        chosen.update(job for job in jobs if job not in chosen and not new_ids.isdisjoint(_ids(job.path)))
    return [job for job in jobs if job in chosen]


def _users_of_kernels(jobs: Sequence[Job], change: Change) -> Iterator[Job]:
    names = {folder: list(map(os.fsencode, change.changed_kernels(folder))) for folder in {job.kernels for job in jobs}}
    for job in jobs:
        if names[job.kernels] and any(map(_bytes(job.path).__contains__, names[job.kernels])):
            yield job


class _Neighbours:
    """The files of a family that the rules across files hold against one of them."""

    def __init__(self, jobs: Iterable[Job]) -> None:
        self._outline = cache(_outline)
        self._families: dict[str | None, list[Job]] = defaultdict(list)
        for job in jobs:
            self._families[_family(job.path, job.folder)].append(job)

    def of(self, job: Job) -> Iterator[Job]:
        """Namesakes that have to agree with it, and files whose tables a build joins with its own."""
        others = self._families[_family(job.path, job.folder)]
        own = self._outline(job.path) if others else None
        place, name = surroundings_of(job.path).place, os.path.basename(job.path)
        for other in others if own else ():
            their_place = surroundings_of(other.path).place
            is_namesake = os.path.basename(other.path) == name
            may_join = their_place == place and len({_problem_in(name), _problem_in(other.path)} - {None}) < 2
            if own and (is_namesake or may_join) and (theirs := self._outline(other.path)):
                is_twin = their_place == place._replace(type_folder=TWIN_FOLDERS.get(place.type_folder or ""))
                is_at_odds = theirs.header[:3] == own.header[:3] and theirs.header != own.header
                if (is_namesake and (is_twin or is_at_odds)) or _are_joined(own, theirs):
                    yield other

    def relying_on(self, path: str, old_path: str, new_path: str | None) -> Iterator[Job]:
        """All of a GPU's files, if one that was the fallback for other sizes no longer serves the same."""
        old = _outline(old_path)
        if old and old.library_type != "Equality" and (new_path is None or self._outline(new_path) not in (None, old)):
            for other in self._families[surroundings_of(path).family]:
                theirs = self._outline(other.path)
                if theirs is None or theirs.header.architecture == old.header.architecture:
                    yield other


def _family(path: str, folder: str | None) -> str | None:
    return surroundings_of(path).family or folder


def _problem_in(path: str) -> str | None:
    """The transposes and the start of the types, by which hundreds of files need not be opened."""
    found = re.search(r"Cijk_A[a-z]+_B[a-z]+_.", os.path.basename(path))
    return found[0] if found else None


def _are_joined(one: Outline, other: Outline) -> bool:
    def at_a_glance(file: Outline) -> tuple[object, ...]:
        transposes = (bool(file.problem_type.get(key)) for key in ("TransposeA", "TransposeB"))
        return file.header[1:3], file.library_type, file.problem_type.get("DataType"), *transposes

    return at_a_glance(one) == at_a_glance(other) and _shard(one) == _shard(other) != ""


def _shard(file: Outline) -> str:
    problem = Deriver(file.problem_type, file.header.architecture, {}, latest_revision()).problem
    return shard_name(problem.values, "", file.header.architecture, file.header.cu_count, ()) if problem else ""


def _outline(path: str) -> Outline | None:
    with contextlib.suppress(ReadError):
        return read_outline(path)
    return None


def _new_ids(path: str, old_path: str | None) -> set[bytes]:
    ids = _ids(path)
    return ids - _ids(old_path) if ids and old_path else ids


def _ids(path: str) -> set[bytes]:
    return set(_UID.findall(_bytes(path)))


def _bytes(path: str) -> bytes:
    try:
        return read_bytes(path)
    except OSError:
        return b""
