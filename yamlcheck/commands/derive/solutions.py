"""The derived states behind `yamlcheck derive`."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from ...analysis.checked_file import CheckedFile
from ...files import writing_output
from ...findings import UsageError, WorkerLost, counted
from ...schema.keys import known_keys
from ...schema.revisions import latest_revision
from ...workspace.outputs import files_read_for, guard_output
from ...workspace.settings import Settings, StrPath
from ...workspace.user_files import did_you_mean
from ...workspace.workspace import Workspace
from ...yaml.errors import ReadError
from ...yaml.general import parse_general
from ...yaml.text import read_source
from .named import solutions_named
from .result import DerivedSolution
from .what_if import WhatIf

if TYPE_CHECKING:
    from ...engine.generation import Generation


def parse_edits(assignments: Sequence[str]) -> dict[str, Any]:
    """`KEY=VALUE`, with the value typed as it would be in a logic file."""
    edits = {}
    for assignment in assignments:
        key, equals, text = assignment.partition("=")
        try:
            documents, unsupported = parse_general(f"- {text}")
        except ReadError as error:
            raise UsageError(f"--set {key}: {error.message}") from None
        if not equals or unsupported:
            raise UsageError(f"--set takes KEY=VALUE, not {assignment}")
        edits[key.strip()] = documents[0][0]
    return edits


def derive_all(
    paths: Iterable[StrPath],
    settings: Settings,
    only: Sequence[int],
    edits: Mapping[str, Any],
    kernel: str | None = None,
    assembly: str | None = None,
) -> Iterator[DerivedSolution | str]:
    """A string says why a file could not be read."""
    if kernel is not None and only:
        raise UsageError("--kernel and --solution exclude each other")
    workspace, longest = Workspace(settings), 0
    selection = workspace.files(paths)
    saw_a_file = has_unreadable = False
    if assembly and not (settings.generate and len(only) == len(selection.jobs) == 1):
        raise UsageError("--assembly needs --generate, one file and one --solution")
    if assembly:
        guard_output("--assembly", assembly, files_read_for(selection.jobs, settings, workspace.configs))
    named = None if kernel is None else solutions_named(kernel, selection.jobs, workspace)
    for job in selection.jobs if named is None else named:
        try:
            file = workspace.open(job, read_source(job.path))
        except ReadError as error:
            saw_a_file = has_unreadable = True
            yield f"{job.path}:{error.at.line or 1}: {error.message}"
            continue
        if file:
            _check_keys(file, edits)
            saw_a_file, longest = True, max(longest, len(file.logic.solutions))
            every = range(len(file.logic.solutions)) if named is None else named[job]
            positions = [at for at in dict.fromkeys(only) or every if at in every]
            try:
                if edits and positions:
                    what_if = WhatIf(file, workspace.revision(job), positions, edits)
                    file, solutions = what_if.file, (DerivedSolution.tried(job.path, what_if, at) for at in positions)
                else:
                    derived = {at: file.derive_with(at, {}) if only else file.derived[at] for at in positions}
                    solutions = (DerivedSolution(job.path, file, at, derived[at], {}) for at in positions)
                for each in solutions:
                    if settings.generate:
                        _generate(each, file, workspace.generation(job), assembly)
                    yield each
            except WorkerLost as lost:
                yield f"{job.path}: the checkout's code did not finish it: it {lost}"
    has_folder = not selection.found or any(file.folder for file in selection.found)
    if has_folder and not saw_a_file and len(selection.jobs) == len(selection.found):
        raise UsageError("no logic file was found")
    if (strays := [at for at in only if not 0 <= at < longest]) and not has_unreadable:
        among = counted(longest, "solution")
        raise UsageError(f"there is no solution {strays[0]} among {among}; positions count from 0")


def _generate(solution: DerivedSolution, file: CheckedFile, generation: "Generation", assembly: str | None) -> None:
    from ...analysis.generated import build, kernel_key, resources

    if solution.excuse:
        raise UsageError(f"--generate: for solution {solution.solution}, the checkout's code {solution.excuse}")
    if not (key := kernel_key(file, solution.solution)):
        return
    kept = None if assembly else generation.recall(key)
    built = kept or build(generation, file, solution.solution, key, wants_text=bool(assembly))
    if assembly and built.text:
        with writing_output(assembly) as output:
            output.write(built.text.encode(errors="replace"))
    solution.generated = resources(built)


def _check_keys(file: CheckedFile, edits: Mapping[str, Any]) -> None:
    known = known_keys(file.revision, "solution") | known_keys(latest_revision(), "solution") if edits else frozenset()
    for key in edits:
        if key == "ProblemType" or (key not in known and key in latest_revision().problem_defaults):
            raise UsageError(f"--set changes keys of a solution, and not the ProblemType, so it cannot try {key}")
        if key not in known:
            raise UsageError(f"--set: {key} is no key of a solution{did_you_mean(key, known)}")
