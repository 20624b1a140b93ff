"""Keeps the flags that write a file from destroying one."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from ..files import is_stream, open_regular
from ..findings import UsageError
from ..logic.discovery import SUFFIXES
from ..upstream.sources import source_names
from ..yaml.text import decode_for_display
from .job import Job
from .settings import StrPath

LOGIC, CONFIG = "a logic file", "a tuning config"
_HEAD_BYTES = 65_536
# Text and not parsed content decides, so that a file with a syntax error or a merge conflict is safe too.
_KEY = r"""^(?:- +|[\[{]+ *)*["']?(?:%s)["']? *:"""
_KINDS = {
    CONFIG: _KEY % "GlobalParameters|BenchmarkProblems",
    "a baseline": r'\A\{\s*(?:"version": *\d+,\s*)?"files": *\{',  # a formatter may have sorted the keys
    LOGIC: _KEY % "MinimumRequiredVersion|ScheduleName|ArchitectureName|OperationType",
}


def guard_output(flag: str, path: StrPath, inputs: Iterable[StrPath | None] = ()) -> None:
    """Raises UsageError if writing `path` would replace one of `inputs`, a logic file, a config or other YAML.

    Call it before the work starts. `flag *.yaml` with the name forgotten makes the first input the output.
    """
    path = os.fspath(path)
    if is_stream(path) or not os.path.exists(path):
        return
    if any(other and os.path.exists(other) and os.path.samefile(path, other) for other in inputs):
        raise refusal(flag, path, "being checked, or is an input of this run")
    if kind := kind_of(path):
        raise refusal(flag, path, kind)


def files_read_for(jobs: Sequence[Job]) -> Iterator[str]:
    yield from (job.path for job in jobs)
    for folder in {job.kernels for job in jobs if job.kernels}:
        yield from map(str, Path(folder).rglob("*.s"))
    for package in {job.package for job in jobs if job.package}:
        yield from (os.path.join(package, name) for name in source_names(package))


def refusal(flag: str, path: str, kind: str) -> UsageError:
    return UsageError(f"{flag} would overwrite {path}, which is {kind}; give it the name of another file to write")


def kind_of(path: str) -> str | None:
    """What makes an existing file worth keeping, if anything does."""
    try:
        with open_regular(path, any_size=True) as file:
            head = decode_for_display(file.read(_HEAD_BYTES))
    except OSError as error:
        return f"a file that cannot be read ({error.strerror})"
    for kind, key in _KINDS.items():
        if re.search(key, head, re.MULTILINE):
            return kind
    is_yaml = any(name.lower().endswith(SUFFIXES) for name in (path, os.path.realpath(path)))
    is_ours = re.match(r'\s*\Z|\{\s*"(?:version|\$schema)"', head)  # JSON is YAML too
    return "a YAML file" if is_yaml and not is_ours else None
