"""`--changed-since`: the files that have changed, or all if something that judges them has."""

import os
from collections.abc import Collection, Iterator, Sequence

from ....findings import UsageError
from ....git import GitError
from ....upstream.sources import source_names
from ....workspace.git_changes import bases_of, changed_files
from ....workspace.job import Job
from ....workspace.judges import BUILTIN
from ....workspace.settings import Settings, StrPath
from ....workspace.settings_file import FILE_NAME, Configs
from ..waivers.known_bugs import bundled_known_bugs

NOT_CODE = ("Tests/", "Source/", "CustomKernels/")  # folders of a package that its own derivation does not import


def changed_since(jobs: Sequence[Job], reference: str, settings: Settings, configs: Configs) -> list[Job]:
    try:
        changed = changed_files(bases_of({job.folder or os.path.dirname(job.path) for job in jobs}, reference))
    except GitError as error:
        raise UsageError(f"--changed-since: {error}") from None
    waivers = {os.path.realpath(path) for path in _settings_and_waivers(jobs, settings, configs) if path}
    if (
        any(path in waivers or os.path.basename(path) == FILE_NAME for path in changed)
        or any(below(folder, changed) for folder in {job.kernels for job in jobs} if folder)
        or any(code_has_changed(package, changed, settings) for package in {job.package for job in jobs} if package)
    ):
        return list(jobs)
    return [job for job in jobs if os.path.realpath(job.path) in changed]


def below(folder: str, paths: Collection[str]) -> list[str]:
    """Those of some real paths that lie in a folder, by their names from there."""
    start = os.path.join(os.path.realpath(folder), "")
    return [path.removeprefix(start).replace(os.sep, "/") for path in paths if path.startswith(start)]


def code_has_changed(package: str, changed: Collection[str], settings: Settings) -> bool:
    """Whether the run's engine reads one of the changed files."""
    if settings.engine != BUILTIN:
        return any(not name.startswith(NOT_CODE) for name in below(package, changed)) or _is_read(package, changed)
    return _is_read(package, changed)


def _is_read(package: str, changed: Collection[str]) -> bool:
    return any(os.path.realpath(os.path.join(package, name)) in changed for name in source_names(package))


def _settings_and_waivers(jobs: Sequence[Job], settings: Settings, configs: Configs) -> Iterator[StrPath | None]:
    yield from (settings.config, settings.baseline, settings.known_bugs)
    yield from map(bundled_known_bugs, {job.package for job in jobs})
    for config in {configs.of(job.path).folder: configs.of(job.path) for job in jobs}.values():
        yield from (config.path("known-bugs"), config.path("baseline"))
