"""Groups a folder's files by GPU, and leaves out each GPU of which the run has seen only a part."""

import os
from collections import defaultdict
from collections.abc import Iterator, Mapping

from ...logic.discovery import is_experimental, yaml_files
from ...logic.header import read_header
from ...logic.place import surroundings_of
from ...results import FileFacts
from ...rules.tree.library import Member
from ...workspace.job import Job
from ...yaml.errors import ReadError


def whole_gpus(facts: Mapping[Job, FileFacts]) -> Iterator[list[Member]]:
    families: dict[str, dict[str, list[Member]]] = defaultdict(lambda: defaultdict(list))
    for job, each in facts.items():
        if job.folder is not None:
            place, family = surroundings_of(job.path)
            top = family if family and place.hardware_folders else os.path.abspath(job.folder)
            families[top][each.header.architecture].append(Member(job.path, each))
    checked = {os.path.abspath(job.path) for job in facts}
    for top, by_gpu in families.items():
        for path in yaml_files(top):
            if by_gpu and path not in checked and not is_experimental(path):
                try:
                    header = read_header(path)
                except ReadError:
                    by_gpu.clear()  # it may be any GPU's
                else:
                    by_gpu.pop(header.architecture if header else "", None)
        yield from by_gpu.values()
