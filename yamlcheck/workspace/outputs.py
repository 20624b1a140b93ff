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
from .settings import Job, Settings, StrPath
from .settings_file import Configs
from .user_files import UserFile, bundled_known_bugs

LOGIC, CONFIG = "a logic file", "a tuning config"
_HEAD_BYTES = 65_536
# Text and not parsed content decides, so that a file with a syntax error or a merge conflict is safe too.
_KEY = r"""^(?:- +|[\[{]+ *)*["']?(?:%s)["']? *:"""
_KINDS = {
    CONFIG: _KEY % "GlobalParameters|BenchmarkProblems",
    "a baseline": r"""\A\{(?:\s*"(?:version|\$schema)": *[^,]+,)*\s*"files": *\{|^["']?files["']?:""",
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


def holds_a_baseline(flag: str, path: str) -> bool:
    """False if nothing is there yet. Raises UsageError if something else is."""
    if is_stream(path) or not os.path.exists(path) or not os.path.getsize(path):
        return False
    if (kind := kind_of(path)) in (LOGIC, CONFIG):  # these may be too large to parse as plain YAML
        raise refusal(flag, path, str(kind))
    try:
        UserFile(path, "baseline.schema")
    except UsageError as error:
        raise refusal(flag, path, f"not a baseline that can be read ({error})") from None
    return True


def files_read_for(jobs: Sequence[Job], settings: Settings, configs: Configs) -> Iterator[StrPath | None]:
    """With those that the settings name, even where a flag takes their place."""
    yield from (job.path for job in jobs)
    yield from waiver_files(jobs, settings, configs)
    for folder in {job.kernels for job in jobs if job.kernels}:
        yield from Path(folder).rglob("*")
    for package in {job.package for job in jobs if job.package}:
        yield from Path(package).rglob("*.py")
        yield from (os.path.join(package, name) for name in source_names(package))


def waiver_files(jobs: Sequence[Job], settings: Settings, configs: Configs) -> set[str]:
    paths = [settings.config, settings.baseline, settings.known_bugs]
    paths += map(bundled_known_bugs, {job.package for job in jobs if settings.bundled_known_bugs})
    for config in map(configs.of, {os.path.dirname(job.path): job.path for job in jobs}.values()):
        paths += config.path("known-bugs"), config.path("baseline")
    return {os.fspath(path) for path in paths if path}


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
    is_ours = re.match(r'\s*\Z|\{\s*"(?:version": *1,\s*"summary|\$schema": *"[^"]*sarif)', head)  # JSON is YAML too
    return "a YAML file" if is_yaml and not is_ours else None
