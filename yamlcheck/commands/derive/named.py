"""The solutions behind a kernel's name, for `yamlcheck derive --kernel`."""

import contextlib
from collections.abc import Callable, Sequence

from ...analysis.checked_file import CheckedFile
from ...findings import UsageError, shown
from ...lookup.names import KernelName
from ...search.catalogue import Catalogue, Version
from ...workspace.job import Job
from ...workspace.workspace import Workspace
from ...yaml.errors import ReadError
from ...yaml.text import read_source


def solutions_named(printed: str, jobs: Sequence[Job], workspace: Workspace) -> dict[Job, list[int]]:
    """By a stored name if one is equal, and else by the parameters that the name spells out."""
    name = KernelName(printed)

    def search(jobs: Sequence[Job], holding: str, fits: Callable[[CheckedFile, int], bool]) -> dict[Job, list[int]]:
        found = {}
        for job in jobs:
            with contextlib.suppress(ReadError):
                source = read_source(job.path)
                if holding.encode() in source and (file := workspace.open(job, source)):
                    found[job] = [at for at in range(len(file.logic.solutions)) if fits(file, at)]
        return {job: positions for job, positions in found.items() if positions}

    def is_stored(file: CheckedFile, at: int) -> bool:
        return name.text in (
            file.kernel_names.get(at),
            file.value(at, "KernelNameMin"),
            file.value(at, "SolutionNameMin"),
        )

    def is_spelt(file: CheckedFile, at: int) -> bool:
        stored = {**file.logic.defaults, **file.logic.solutions[at]}
        return at not in file.kernel_names and name.fits_solution(stored, file.derived[at].state)

    found = search(jobs, name.text, is_stored) if name.text else {}
    if not found:
        entries = Catalogue(map(Version, jobs), workspace).entries()
        paths = {entry.path for entry in entries if name.fits_problem(entry.gemm)}
        found = search([job for job in jobs if job.path in paths], "", is_spelt)
    if not found:
        raise UsageError(f"--kernel: no solution has the name {shown(name.text)} or the parameters that it spells")
    return found
