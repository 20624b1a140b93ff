"""Runs the rules across files, each on the groups that it declares."""

import os
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from functools import cache, cached_property, partial

from ...analysis.checked_file import CheckedFile
from ...analysis.member import Member
from ...findings import Defect
from ...logic.discovery import is_experimental, yaml_files
from ...results import FileResult
from ...rules import RULES, rules_of, signed
from ...rules.registry import Grouping, Rule
from ...rules.tree.library import missing_overlay
from ...workspace.cache import Restorer
from ...workspace.settings import Job
from ...workspace.workers import Failed
from ...workspace.workspace import Workspace, digest_of
from ...yaml.text import read_source
from .scheduler import internal_error

Across = dict[str, list[Defect]]  # by path
TREE_RULES = [(rule, rule.grouping) for rule in rules_of("tree") if rule.grouping]


class Library:
    """The files of a run, whether checked or not, and those on disk around them but for `hidden`."""

    def __init__(self, jobs: Iterable[Job], workspace: Workspace, hidden: Collection[str] = ()) -> None:
        self._workspace = workspace
        self._hidden = hidden
        self._absolute = cache(os.path.abspath)
        self.jobs = {job.path: job for job in jobs}
        self._members: dict[str, Member] = {}
        self._listings: dict[str, list[Member]] = {}
        self._digests: dict[str, str] = {}

    def member(self, path: str, folder: str | None = None) -> Member:
        if path not in self._members:
            job = partial(self.job, path)
            folder = self.jobs[path].folder if path in self.jobs else folder
            self._members[path] = Member(
                path,
                folder and self._absolute(folder),
                lambda: self._workspace.revision(job()),
                lambda: self._open(job()),
            )
        return self._members[path]

    def job(self, path: str) -> Job:
        return self.jobs.get(path) or self._workspace.job(path)

    def _open(self, job: Job) -> CheckedFile | None:
        return self._workspace.open(job, read_source(job.path))

    def learn(self, results: Mapping[Job, FileResult]) -> None:
        for job, result in results.items():
            self.member(job.path).checked(result.facts)
            self._digests[job.path] = result.digest

    @cached_property
    def selected(self) -> list[Member]:
        return list(map(self.member, self.jobs))

    @cached_property
    def _by_place(self) -> dict[str, Member]:
        return {member.placed_path: member for member in self.selected}

    def _on_disk(self, folder: str, model: Member) -> list[Member]:
        if folder not in self._listings:
            paths = [path for path in yaml_files(folder) if not (path in self._hidden or is_experimental(path, folder))]
            spelt = _spelt_like(folder, model.path)
            self._listings[folder] = [
                self._by_place.get(path) or self.member(spelt + path.removeprefix(folder), model.folder)
                for path in paths
            ]
        return self._listings[folder]

    def groups(self, grouping: Grouping, probes: Mapping[str, Sequence[Member]]) -> Iterator[list[Member]]:
        """Those to which some files would belong, if they were within the folders that they are listed under."""
        selected = {} if grouping.on_disk else by_folder(grouping, self.selected if probes else ())
        for folder, near in probes.items():
            members = self._on_disk(folder, near[0]) if grouping.on_disk else selected.get(folder, [])
            if grouping.words and not all(member.is_checked for member in members):
                members = _sharing(grouping.words, members, near)
            yield from grouping.split(members, near)

    def run(self, rule: Rule, groups: Iterable[Sequence[Member]], found: Across) -> None:
        """Adds to `found`."""
        groups = list(map(_sorted, groups))
        if rule.grouping and rule.grouping.opens_files:
            defects = self._in_workers(rule, [tuple(each.path for each in group) for group in groups if group[1:]])
        else:
            defects = ((path, signed(rule.id, defect)) for group in groups for path, defect in rule.check(group))
        for path, defect in defects:
            revision = rule.needs and self._members[path].revision()
            if not revision or revision.build.has(rule.needs):
                found.setdefault(path, []).append(defect)

    def _in_workers(self, rule: Rule, groups: Sequence[tuple[str, ...]]) -> Iterator[tuple[str, Defect]]:
        cache, digests = self._workspace.cache, self._digests
        digests |= {path: digest_of(read_source(path)) for paths in groups for path in paths if path not in digests}
        keys = {paths: (rule.id, *((path, digests[path]) for path in paths)) for paths in groups}
        found = {paths: cache.get(keys[paths]) if cache else None for paths in groups}
        missing = [paths for paths in groups if found[paths] is None]
        size = sum(os.path.getsize(path) for paths in missing for path in paths)
        for paths, outcome in self._workspace.map(partial(_check, rule.id), missing, size):
            found[paths] = [(paths[0], internal_error(outcome.cause))] if isinstance(outcome, Failed) else outcome
            if cache and not isinstance(outcome, Failed):
                cache.put(keys[paths], outcome)
        restorer = Restorer()
        return ((path, restorer.defect(defect)) for paths in groups for path, defect in found[paths] or ())

    def require_overlay(self, found: Across) -> None:
        for path, defect in missing_overlay(_sorted(self.selected)) if self._workspace.settings.require_overlay else ():
            found.setdefault(path, []).append(signed("folder-architecture", defect))


def defects_across_files(results: Mapping[Job, FileResult], workspace: Workspace) -> Across:
    library = Library(results, workspace)
    library.learn(results)
    found: Across = {}
    logic = [member for member in library.selected if member.facts]
    for rule, grouping in TREE_RULES:
        library.run(rule, library.groups(grouping, by_folder(grouping, logic)), found)
    library.require_overlay(found)
    return found


def by_folder(grouping: Grouping, members: Iterable[Member]) -> dict[str, list[Member]]:
    folders = defaultdict(list)
    for member in members:
        if folder := grouping.within(member):
            folders[folder].append(member)
    return folders


def _sharing(
    words: Callable[[Member], set[bytes] | None], members: list[Member], near: Sequence[Member]
) -> list[Member]:
    wanted = list(map(words, near))
    if None in wanted:
        return members
    known = set().union(*filter(None, wanted))
    return [each for each in members if each.is_checked or (known and ((own := words(each)) is None or own & known))]


def _sorted(members: Iterable[Member]) -> list[Member]:
    """Which of two files is blamed must not depend on the order of the arguments."""
    return sorted(members, key=lambda member: os.path.abspath(member.path))


def _check(id: str, paths: Sequence[str]) -> list[tuple[str, Defect]]:
    return [(path, signed(id, defect)) for path, defect in RULES[id].check(paths)]


def _spelt_like(absolute: str, model: str) -> str:
    folder = os.path.dirname(model)
    spelt = os.path.normpath(os.path.join(folder, os.path.relpath(absolute, os.path.abspath(folder))))
    return spelt if os.path.exists(spelt) and os.path.samefile(spelt, absolute) else absolute  # `..` behind a link
