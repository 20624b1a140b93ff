"""Finds a file's namesakes, and reads no more of them than the sibling rules need."""

import os
from collections import defaultdict
from collections.abc import Iterator, Mapping

from ...findings import Defect
from ...logic.discovery import is_experimental, yaml_files
from ...logic.header import read_header
from ...logic.place import placed_path, surroundings_of
from ...results import FileFacts, Header
from ...rules import signed
from ...rules.tree.library import TWIN_FOLDERS, Member, sibling_devices, sibling_range
from ...workspace.job import Job
from ...yaml.errors import ReadError
from .scheduler import Scheduler


class Siblings:
    def __init__(self, facts: Mapping[Job, FileFacts], scheduler: Scheduler) -> None:
        self._scheduler = scheduler
        self._facts = {placed_path(job.path): each for job, each in facts.items()}
        self._listings: dict[str, dict[str, list[str]]] = {}

    def defects(self, job: Job, own: FileFacts) -> Iterator[Defect]:
        revision = self._scheduler.workspace.revision(job)
        if revision and not revision.build.has("sibling gate"):
            return
        path = placed_path(job.path)
        namesakes = self._namesakes(path, job.folder)
        alike = [other for other in namesakes if _variant(other) == _variant(path)]
        headers = [(other, header) for other in alike if (header := self._header(other))]
        differing = [(_spelt_like(other, job.path), header) for other, header in headers if header != own.header]
        yield from (signed("sibling-devices", defect) for defect in sibling_devices(own.header, differing))
        twin = _twin(path) if namesakes else None
        if twin and twin in namesakes and (theirs := self._facts_of(job._replace(path=twin))):
            member = Member(_spelt_like(twin, job.path), theirs)
            yield from (signed("sibling-range", defect) for defect in sibling_range(own, member))

    def _namesakes(self, path: str, folder: str | None) -> list[str]:
        top = surroundings_of(path).family or (folder and os.path.abspath(folder))
        if not top:
            return []
        if top not in self._listings:
            names = self._listings[top] = defaultdict(list)
            for file in yaml_files(top):
                names[os.path.basename(file)].append(file)
        found = self._listings[top].get(os.path.basename(path), ())
        return [other for other in found if other != path and not is_experimental(other, top)]

    def _header(self, path: str) -> Header | None:
        try:
            return self._facts[path].header if path in self._facts else read_header(path)
        except ReadError:
            return None  # reported when that file is checked

    def _facts_of(self, job: Job) -> FileFacts | None:
        return self._facts.get(job.path) or self._scheduler.check_all([job])[job].facts


def _variant(path: str) -> str | None:
    """Files under different folders such as `gfx950_id75a3` are meant to list different devices."""
    return next((name for name in reversed(surroundings_of(path).place.hardware_folders) if "_" in name), None)


def _twin(path: str) -> str | None:
    folder, name = os.path.split(path)
    parent, kind = os.path.split(folder)
    return os.path.join(parent, TWIN_FOLDERS[kind], name) if kind in TWIN_FOLDERS else None


def _spelt_like(absolute: str, model: str) -> str:
    folder = os.path.dirname(model)
    spelt = os.path.normpath(os.path.join(folder, os.path.relpath(absolute, os.path.abspath(folder))))
    return spelt if os.path.exists(spelt) else absolute  # `..` leads elsewhere from behind a link
