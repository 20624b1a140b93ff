"""`--generate`: each distinct kernel of a run is built once, and those that fail become findings."""

import os
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from ...analysis.checked_file import CheckedFile
from ...analysis.generated import build, fault_of
from ...analysis.identity import kernels_of, marks_of, present_positions
from ...analysis.judge import without_place
from ...engine.generation import Built
from ...findings import EACH, Defect, Spot, UsageError, counted
from ...results import FileResult
from ...rules import signed
from ...upstream.imports import edited_code
from ...workspace.settings import Job
from ...workspace.workers import Failed, Progress, run_all
from ...workspace.workspace import Workspace
from ...yaml.text import read_source

GENERATION_FAILED = "generation-failed"

Kernels = Mapping[Job, Mapping[int, str]]  # for a file, the key of the kernel at each position


class Earlier(NamedTuple):
    """The old side of a comparison."""

    workspace: Workspace
    jobs: Mapping[Job, Job]  # by the present job
    results: Mapping[Job, FileResult]


class Generator:
    """Builds kernels in whichever process. It keeps the file that it has opened last."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._last: dict[Job, CheckedFile] = {}

    def open(self, job: Job) -> CheckedFile:
        if job not in self._last:
            file = self._workspace.open(job, read_source(job.path))
            if file is None:
                raise UsageError(f"{job.path} has changed during the run")
            self._last = {job: file}
        return self._last[job]

    def __call__(self, task: tuple[Job, int, str]) -> Built | UsageError:
        job, position, key = task
        try:
            return build(self._workspace.generation(job), self.open(job), position, key)
        except UsageError as error:
            return error

    def build_all(self, kernels: Kernels, progress: Progress | None) -> dict[tuple[str | None, str], Built]:
        """By package and key. Each result is cached as it comes, so an interrupted run loses none."""
        workspace, built = self._workspace, {}
        tasks: dict[tuple[str | None, str], tuple[Job, int, str]] = {}
        for job, keys in kernels.items():
            for position, key in keys.items():
                if (job.package, key) not in tasks and (kept := workspace.generation(job).recall(key)):
                    built[job.package, key] = kept
                else:
                    tasks.setdefault((job.package, key), (job, position, key))
        for job in dict.fromkeys(job for job, _, _ in tasks.values()):
            workspace.generation(job).prove(self.open(job).logic.target)
        for done, ((job, _, key), result) in enumerate(run_all(self, list(tasks.values()), workspace.workers), 1):
            if isinstance(result, UsageError | Failed):
                raise result if isinstance(result, UsageError) else RuntimeError(f"{job.path}: {result.cause}")
            built[job.package, key] = result
            if progress:
                progress(done, len(tasks))
        return built


def with_generation(
    results: Mapping[Job, FileResult], workspace: Workspace, earlier: Earlier | None, progress: Progress | None
) -> tuple[dict[Job, FileResult], str]:
    """The results with their failed kernels, and a line for the report. Raises UsageError for whatever is missing."""
    kernels = {job: _kernels(job, result, workspace) for job, result in results.items() if result.kind == "logic"}
    old_kernels = _old_kernels(kernels, earlier) if earlier else {}
    if earlier:
        pairs = {(earlier.jobs[job].package, job.package): job for job in old_kernels}
        same = {pair for pair, job in pairs.items() if _has_the_same_generator(job, workspace, earlier)}
        for job in (job for job in old_kernels if (earlier.jobs[job].package, job.package) in same):
            kernels[job] = {at: key for at, key in kernels[job].items() if key not in old_kernels[job]}
    generator = Generator(workspace)
    built = generator.build_all(kernels, progress)
    failed = {
        job: {at: key for at, key in keys.items() if built[job.package, key].stage} for job, keys in kernels.items()
    }
    if earlier:
        failed = _newly_failed(failed, old_kernels, earlier, progress)
    results = dict(results)
    for job, keys in failed.items():
        if keys:
            faults = {at: built[job.package, key] for at, key in keys.items()}
            old = Generator(earlier.workspace).open(earlier.jobs[job]) if earlier and job in old_kernels else None
            defects = [*_not_foreseen(results[job].defects, faults), *_defects(generator.open(job), old, faults)]
            results[job] = results[job]._replace(defects=defects)
    assemblers = sorted({os.path.basename(workspace.generation(job).assembler) for job in kernels})
    distinct = counted(len(built), "new or changed kernel" if earlier else "distinct kernel")
    return results, f"generated: {distinct}" + "".join(f", assembled with {name}" for name in assemblers)


def _kernels(job: Job, result: FileResult, workspace: Workspace) -> dict[int, str]:
    workspace.generation(job)
    for excuse, count in result.excuses:
        raise UsageError(f"--generate: for {counted(count, 'solution')} of {job.path}, the checkout's code {excuse}")
    return {at: key for at, key in enumerate(result.kernel_keys) if key}


def _old_kernels(kernels: Kernels, earlier: Earlier) -> dict[Job, dict[str, int]]:
    """For each file that was logic before, the position that each of its kernels had."""
    olds = {job: earlier.results[earlier.jobs[job]] for job in kernels if job in earlier.jobs}
    return {job: {key: at for at, key in enumerate(old.kernel_keys)} for job, old in olds.items() if old.by_checkout}


def _has_the_same_generator(job: Job, workspace: Workspace, earlier: Earlier) -> bool:
    old = earlier.jobs[job]
    if os.path.realpath(str(old.package)) == os.path.realpath(str(job.package)):
        return True
    try:
        digests = {earlier.workspace.generation(old).session.digest, workspace.generation(job).session.digest}
    except UsageError:  # the change may be what mends it
        return False
    return len(digests) == 1 and not edited_code(str(old.package), str(job.package), "KernelWriterAssembly.py")


def _newly_failed(
    failed: Kernels, old_kernels: Mapping[Job, Mapping[str, int]], earlier: Earlier, progress: Progress | None
) -> dict[Job, dict[int, str]]:
    """Without the unchanged kernels that the old generator could not build either."""
    again = {
        earlier.jobs[job]: {old[key]: key for key in failed[job].values() if key in old}
        for job, old in old_kernels.items()
    }
    try:
        before = Generator(earlier.workspace).build_all(again, progress)
    except UsageError:
        before = {}

    def is_new(job: Job, key: str) -> bool:
        return key not in old_kernels.get(job, ()) or not before.get((earlier.jobs[job].package, key), Built()).stage

    return {job: {at: key for at, key in keys.items() if is_new(job, key)} for job, keys in failed.items()}


def _defects(file: CheckedFile, old: CheckedFile | None, faults: Mapping[int, Built]) -> Iterator[Defect]:
    """Each points at the parameters that have changed, if there is an old version of its solution."""
    changed: dict[int, list[str]] = {}
    if old:
        then, now = (kernels_of(each.logic, file.revision) for each in (old, file))
        for was, at in present_positions(marks_of(old.logic), marks_of(file.logic)).items():
            changed[at] = sorted({key.partition(".")[0] for key, _ in then[was] ^ now[at]})
    for position, built in faults.items():
        fault = fault_of(built)
        assert fault
        spots = {key: spot for key in changed.get(position, ()) if (spot := file.spot(position, key, "changed"))}
        own = file.kernel_spot(position) if position in file.kernel_names else Spot(("Solutions", EACH))
        first, *related = spots.values() or [own]
        defect = Defect(fault.message, first, fault.help, next(iter(spots), None), (position,), related=tuple(related))
        yield signed(GENERATION_FAILED, defect._replace(subject=without_place(fault.message), fold=fault.cause))


def _not_foreseen(defects: Sequence[Defect], faults: Mapping[int, Built]) -> Iterator[Defect]:
    """The real count of registers takes the place of the estimate."""
    for defect in defects:
        if defect.rule != "register-overflow":
            yield defect
        elif others := tuple(at for at in defect.solutions if at not in faults):
            yield defect._replace(solutions=others)
