"""Gathers what the rules across files need, from results where it can and from the disk where it must."""

import os
from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import cache

from ..findings import Defect
from ..logic.discovery import is_experimental, yaml_files
from ..logic.document import Header, LogicFile, parse_logic
from ..logic.errors import ReadError
from ..logic.header import read_header
from ..logic.place import surroundings_of
from ..logic.text import read_source
from ..results import FileFacts, FileResult
from .cache import Restorer
from .checking import Checker
from .jobs import Job, internal_error
from .pool import Failed, run_all

WHOLE_TREE_RULES = ("joined-duplicate-size", "duplicate-uid")
_TWIN_FOLDERS = {"Range": "Equality", "Equality": "Range"}


def defects_across_files(results: Mapping[Job, FileResult], checker: Checker) -> dict[str, list[Defect]]:
    facts = {job: result.facts for job, result in results.items() if result.facts}
    found = defaultdict(list)
    for path, defect in (*_of_siblings(facts, checker), *_of_uids(facts), *_of_joined_tables(results, checker)):
        found[path].append(defect)
    return found


def _of_siblings(facts: Mapping[Job, FileFacts], checker: Checker) -> Iterator[tuple[str, Defect]]:
    from ..rules import signed
    from ..rules.library import Member, sibling_devices, sibling_range

    known = {os.path.abspath(job.path): each for job, each in facts.items()}

    @cache
    def by_name(family: str) -> dict[str, list[str]]:
        names = defaultdict(list)
        for path in yaml_files(family):
            names[os.path.basename(path)].append(path)
        return names

    @cache
    def header(path: str) -> Header | None:
        try:
            return Header._make(known[path].header) if path in known else read_header(path)
        except ReadError:
            return None  # reported when that file is checked

    for job, own in facts.items():
        path = os.path.abspath(job.path)
        place, family = surroundings_of(path)
        others = [other for other in by_name(family)[os.path.basename(path)] if other != path] if family else []
        others = [other for other in others if not is_experimental(other)]
        headers = [(other, found) for other in others if _variant(other) == _variant(path) and (found := header(other))]
        if any(other.devices != own.header[3] for _, other in headers):
            spelt = [(_spelt_like(other, job.path), found) for other, found in headers]
            for defect in sibling_devices(Header._make(own.header), spelt):
                yield job.path, signed("sibling-devices", defect)
        twin = os.path.join(
            os.path.dirname(os.path.dirname(path)),
            _TWIN_FOLDERS.get(place.type_folder or "", ""),
            os.path.basename(path),
        )
        if place.type_folder in _TWIN_FOLDERS and twin in others:
            theirs = known.get(twin) or checker.bench.check(job._replace(path=twin)).facts
            for defect in sibling_range(own, Member(_spelt_like(twin, job.path), theirs)) if theirs else ():
                yield job.path, signed("sibling-range", defect)


def _variant(path: str) -> str | None:
    """Files under different folders such as `gfx950_id75a3` are meant to list different devices."""
    return next((name for name in reversed(surroundings_of(path).place.hardware_folders) if "_" in name), None)


def _spelt_like(absolute: str, model: str) -> str:
    folder = os.path.dirname(model)
    return os.path.normpath(os.path.join(folder, os.path.relpath(absolute, os.path.abspath(folder))))


def _tree(job: Job) -> str:
    """Files are held against each other within one tree, and only if a folder was named."""
    if job.folder is None:
        return job.path
    place, family = surroundings_of(job.path)
    return os.path.dirname(family) if family and place.hardware_folders else os.path.abspath(job.folder)


def _of_uids(facts: Mapping[Job, FileFacts]) -> Iterator[tuple[str, Defect]]:
    from ..rules import signed
    from ..rules.library import Member, duplicate_uid

    trees = defaultdict(list)
    for job, each in facts.items():
        if each.uids:
            trees[_tree(job)].append(Member(job.path, each))
    return ((path, signed("duplicate-uid", defect)) for tree in trees.values() for path, defect in duplicate_uid(tree))


def _of_joined_tables(results: Mapping[Job, FileResult], checker: Checker) -> Iterator[tuple[str, Defect]]:
    joined = defaultdict(list)
    for job, result in results.items():
        if result.facts and result.facts.joins:
            joined[_tree(job), result.facts.joins].append(job)
    groups = [tuple(jobs) for jobs in joined.values() if len(jobs) > 1]
    keys = {jobs: ("joined", *((job.path, results[job].digest) for job in jobs)) for jobs in groups}
    found = {jobs: checker.cache.get(keys[jobs]) if checker.cache else None for jobs in groups}
    missing = [jobs for jobs in groups if found[jobs] is None]
    workers = checker.workers_for([job for jobs in missing for job in jobs])
    for jobs, outcome in run_all(_compare_tables, missing, workers):
        if isinstance(outcome, Failed):
            found[jobs] = [(jobs[0].path, internal_error(outcome.cause))]
        else:
            found[jobs] = outcome
            if checker.cache:
                checker.cache.put(keys[jobs], outcome)
    restorer = Restorer()
    return ((path, restorer.defect(defect)) for jobs in groups for path, defect in found[jobs] or ())


def _compare_tables(jobs: tuple[Job, ...]) -> list[tuple[str, Defect]]:
    from ..rules import signed
    from ..rules.library import joined_duplicate_size

    def opened() -> Iterator[tuple[str, LogicFile]]:
        for job in jobs:
            if logic := parse_logic(read_source(job.path), job.path):
                yield job.path, logic

    return [(path, signed("joined-duplicate-size", defect)) for path, defect in joined_duplicate_size(opened())]
