"""The derived states behind `yamlcheck derive`."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from ...analysis.checked_file import CheckedFile
from ...derive import Derived, plain_state
from ...derive.registers import Budget, register_budget
from ...files import writing_output
from ...findings import ERROR, UsageError, WorkerLost, counted
from ...results import DerivedSolution, Registers
from ...rules.file.engines import differing_outcomes, differing_values, modelled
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
                    file, solutions = what_if.file, _tried(job.path, file, what_if, edits)
                else:
                    derived = {at: file.derive_with(at, {}) if only else file.derived[at] for at in positions}
                    solutions = (_described(job.path, file, at, derived[at], {}) for at in positions)
                for each in solutions:
                    yield _generated(each, file, workspace.generation(job), assembly) if settings.generate else each
            except WorkerLost as lost:
                yield f"{job.path}: the checkout's code did not finish it: it {lost}"
    has_folder = not selection.found or any(file.folder for file in selection.found)
    if has_folder and not saw_a_file and len(selection.jobs) == len(selection.found):
        raise UsageError("no logic file was found")
    if (strays := [at for at in only if not 0 <= at < longest]) and not has_unreadable:
        raise UsageError(
            f"there is no solution {strays[0]} among {counted(longest, 'solution')}; positions count from 0"
        )


def _generated(
    solution: DerivedSolution, file: CheckedFile, generation: "Generation", assembly: str | None
) -> DerivedSolution:
    from ...analysis.generated import build, kernel_key, resources

    if solution.excuse:
        raise UsageError(f"--generate: for solution {solution.solution}, the checkout's code {solution.excuse}")
    if not (key := kernel_key(file, solution.solution)):
        return solution
    kept = None if assembly else generation.recall(key)
    built = kept or build(generation, file, solution.solution, key, wants_text=bool(assembly))
    if assembly and built.text:
        with writing_output(assembly) as output:
            output.write(built.text.encode(errors="replace"))
    return solution._replace(generated=resources(built))


def _check_keys(file: CheckedFile, edits: Mapping[str, Any]) -> None:
    known = known_keys(file.revision, "solution") | known_keys(latest_revision(), "solution") if edits else frozenset()
    for key in edits:
        if key == "ProblemType" or (key not in known and key in latest_revision().problem_defaults):
            raise UsageError(f"--set changes keys of a solution, and not the ProblemType, so it cannot try {key}")
        if key not in known:
            raise UsageError(f"--set: {key} is no key of a solution{did_you_mean(key, known)}")


def _tried(path: str, file: CheckedFile, what_if: WhatIf, asked: Mapping[str, Any]) -> Iterator[DerivedSolution]:
    for position, edits in what_if.edits.items():
        trial = what_if.trial(position)
        solution = _described(path, file, position, what_if.file.derived[position], edits)
        solution = solution._replace(
            stored={**solution.stored, **{key: value for key, value in edits.items() if key not in asked}},
            revision=solution.revision if solution.judge == "checkout" else what_if.file.revision.name,
            trial=trial._replace(write=plain_state(trial.write)),
        )
        error = next((each for each in trial.findings if each.new and each.severity == ERROR), None)
        if error and solution.outcome in ("accepted", "unconfirmed"):
            solution = solution._replace(outcome="rejected", reason=error.rule, message=error.message, help=error.help)
        yield solution


def _described(
    path: str, file: CheckedFile, position: int, derived: Derived, edits: Mapping[str, Any]
) -> DerivedSolution:
    outcome, state, failure, hand_written, by_checkout, excuse = derived
    budget = register_budget(state, file.deriver) if outcome == "accepted" and not hand_written else None
    disagreements = None
    if file.judge.compares:
        ours = modelled(file, position, edits)
        values = [f"{key}: {both}" for key, both in differing_values(derived, ours).items()]
        disagreements = list(filter(None, (differing_outcomes(derived, ours), *values)))
    return DerivedSolution(
        path,
        position,
        outcome,
        reason=failure.reason if failure else None,
        message=failure.message if failure else None,
        help=failure.help if failure else None,
        state=plain_state(state),
        stored={**file.logic.defaults, **file.logic.solutions[position]},
        gpu=file.gpu.name if file.gpu else file.logic.header.architecture,
        revision="of the checkout" if by_checkout else file.revision.name,
        disagreements=disagreements,
        derivation=outcome,
        judge="checkout" if by_checkout else "builtin",
        excuse=excuse or file.judge.excuse,
        registers=_registers(budget) if budget else None,
    )


def _registers(budget: Budget) -> Registers:
    return Registers(budget.needed, budget.limit, budget.uses, budget.apart, budget.operands is not None)
