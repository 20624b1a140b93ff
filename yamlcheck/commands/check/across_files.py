"""Runs the rules across files, on results where it can and on the files where it must."""

import os
from collections import defaultdict
from collections.abc import Iterator, Mapping

from ...findings import Defect
from ...logic.document import LogicFile, parse_logic
from ...logic.place import surroundings_of
from ...results import FileFacts, FileResult
from ...rules import signed
from ...rules.tree.fallbacks import no_fallback
from ...rules.tree.library import Member, duplicate_uid, joined_duplicate_size, missing_overlay
from ...workspace.cache import Restorer
from ...workspace.job import Job
from ...workspace.workers import Failed
from ...yaml.text import read_source
from .checker import internal_error
from .scheduler import Scheduler
from .siblings import Siblings
from .whole_gpus import whole_gpus

WHOLE_TREE_RULES = ("joined-duplicate-size", "duplicate-uid", "no-fallback")


def defects_across_files(
    results: Mapping[Job, FileResult], scheduler: Scheduler, *, require_overlay: bool
) -> dict[str, list[Defect]]:
    # Which of two files is blamed must not depend on the order of the arguments.
    results = dict(sorted(results.items(), key=lambda item: os.path.abspath(item[0].path)))
    facts = {job: result.facts for job, result in results.items() if result.facts}
    siblings = Siblings(facts, scheduler)
    found = defaultdict(list, {job.path: list(siblings.defects(job, own)) for job, own in facts.items()})
    for path, defect in (*_of_uids(facts), *_of_joined_tables(results, scheduler)):
        found[path].append(defect)
    for members in whole_gpus(facts):
        for path, defect in no_fallback(members):
            found[path].append(signed("no-fallback", defect))
    for path, defect in missing_overlay([Member(job.path, own) for job, own in facts.items() if require_overlay]):
        found[path].append(signed("folder-architecture", defect))
    return found


def sees_its_whole_tree(job: Job) -> bool:
    return job.folder is not None and os.path.join(_tree(job), "").startswith(
        os.path.join(os.path.abspath(job.folder), "")
    )


def _tree(job: Job) -> str:
    """Files are held against each other within one tree, and only if a folder was named."""
    if job.folder is None:
        return job.path
    place, family = surroundings_of(job.path)
    return os.path.dirname(family) if family and place.hardware_folders else os.path.abspath(job.folder)


def _of_uids(facts: Mapping[Job, FileFacts]) -> Iterator[tuple[str, Defect]]:
    trees = defaultdict(list)
    for job, each in facts.items():
        if each.uids:
            trees[_tree(job)].append(Member(job.path, each))
    return ((path, signed("duplicate-uid", defect)) for tree in trees.values() for path, defect in duplicate_uid(tree))


def _of_joined_tables(results: Mapping[Job, FileResult], scheduler: Scheduler) -> Iterator[tuple[str, Defect]]:
    joined = defaultdict(list)
    for job, result in results.items():
        if result.facts and result.facts.joins:
            joined[_tree(job), result.facts.joins].append(job)
    groups = [tuple(jobs) for jobs in joined.values() if len(jobs) > 1]
    keys = {jobs: ("joined", *((job.path, results[job].digest) for job in jobs)) for jobs in groups}
    found = {jobs: scheduler.cache.get(keys[jobs]) if scheduler.cache else None for jobs in groups}
    missing = [jobs for jobs in groups if found[jobs] is None]
    size = sum(job.size for jobs in missing for job in jobs)
    for jobs, outcome in scheduler.workspace.map(_compare_tables, missing, size):
        if isinstance(outcome, Failed):
            found[jobs] = [(jobs[0].path, internal_error(outcome.cause))]
        else:
            found[jobs] = outcome
            if scheduler.cache:
                scheduler.cache.put(keys[jobs], outcome)
    restorer = Restorer()
    return ((path, restorer.defect(defect)) for jobs in groups for path, defect in found[jobs] or ())


def _compare_tables(jobs: tuple[Job, ...]) -> list[tuple[str, Defect]]:
    def opened() -> Iterator[tuple[str, LogicFile]]:
        for job in jobs:
            if logic := parse_logic(read_source(job.path), job.path):
                yield job.path, logic

    return [(path, signed("joined-duplicate-size", defect)) for path, defect in joined_duplicate_size(opened())]
