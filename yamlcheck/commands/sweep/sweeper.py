"""`yamlcheck sweep`: from paths to the funnels of their size groups, and to a pruned config."""

import re
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from ...findings import ERROR, Defect, UsageError, counted
from ...results import FileResult
from ...schema.gpus import GPUS, gpu_named
from ...tuning.config import Config
from ...tuning.findings import refuse_absurd, report_empty_groups, report_failures
from ...tuning.funnel import Funnel
from ...tuning.plan import MOST_DERIVATIONS, Piece, Plan
from ...tuning.recognise import resembles_config
from ...tuning.verdicts import Verdicts
from ...workspace.settings import Job, Settings, StrPath
from ...workspace.tuning_configs import open_config
from ...workspace.user_files import did_you_mean
from ...workspace.workers import Failed, Progress, run_all
from ...workspace.workspace import Workspace
from ...yaml.edits import splice
from ...yaml.errors import ReadError
from ...yaml.text import decode, read_source
from .pruning import deletions, removable

# With one of these, it is not clear what the config means, or listing its sizes would never end.
_REFUSING = ("limit-exceeded", "config-structure", "config-size")
_DERIVATIONS_WORTH_A_WORKER = 2_000


class Swept(NamedTuple):
    """`funnels` is None for a config that was refused."""

    job: Job
    result: FileResult
    funnels: list[Funnel] | None = None
    source: bytes = b""
    config: Config | None = None


class Sweeper:
    def __init__(self, paths: Iterable[StrPath], gpus: str | None, settings: Settings) -> None:
        if settings.engine == "both":
            raise UsageError(f"--engine takes auto, builtin or checkout for a sweep, not {settings.engine}")
        self._gpus = _gpu_names(gpus)
        self.workspace = Workspace(settings)
        self.jobs = [job for job in self.workspace.files(paths).jobs if _is_wanted(job)]
        if not self.jobs:
            raise UsageError("no tuning config was found")

    def sweep(self, job: Job, progress: Progress | None) -> Swept | None:
        """None for YAML in a folder that turns out to be no config."""
        try:
            source = read_source(job.path)
            config = open_config(self.workspace, job, source) if resembles_config(source) else None
        except ReadError as error:
            return Swept(job, FileResult("broken", [Defect(error.message, error.at, error.help, rule=error.fault)]))
        if config is None:
            if job.folder:
                return None
            raise UsageError(f"{job.path} is no tuning config: it has no BenchmarkProblems")
        plans = [Plan(config, gpu, self.workspace.judge(job)) for gpu in self._gpus]
        refuse_absurd(max(plans, key=lambda plan: sum(plan.derivations)), MOST_DERIVATIONS)
        is_refused = any(each.rule in _REFUSING and each.severity == ERROR for each in config.reading.defects)
        funnels = None if is_refused else self._funnels(plans, _Inputs(self.workspace, job, source, source), progress)
        for funnel in funnels or ():
            report_failures(config.reading, funnel)
        if not is_refused:
            report_empty_groups(plans[0])
        return Swept(job, config.result(), funnels, source, config)

    def _funnels(self, plans: Sequence[Plan], inputs: "_Inputs", progress: Progress | None) -> list[Funnel]:
        done, total, funnels = 0, sum(sum(plan.derivations) for plan in plans), []
        for plan in plans:
            groups = range(len(plan.spaces))
            pieces = [piece for group in groups for piece in plan.pieces(group)]
            workers = min(self.workspace.workers, 1 + sum(plan.derivations) // _DERIVATIONS_WORTH_A_WORKER)
            derived: dict[Piece, Verdicts] = {}
            for piece, verdicts in run_all(_Work(plan, inputs).derive, pieces, workers):
                if isinstance(verdicts, Failed):
                    raise RuntimeError(f"{inputs.job.path}: {verdicts.cause}")
                derived[piece] = verdicts
                done += len(piece.points)
                if progress:
                    progress(done, total)
            funnels += [plan.funnel(group, derived.pop) for group in groups]
        return funnels

    def pruned(self, swept: Swept, progress: Progress | None) -> tuple[bytes, str]:
        """The config without its wasted values, and a sentence on what was removed."""
        config, before = swept.config, swept.funnels
        if config is None or before is None:
            raise ValueError("a refused config cannot be pruned")
        if config.reading.revision.build.is_older and not self.workspace.judge(swept.job).is_the_checkouts:
            raise UsageError("--write-pruned needs the checkout's own code, since its derivation is not modelled")
        spans, count = deletions(decode(swept.source), config.root, removable(before))
        source, _ = splice(swept.source, [(span, "") for span in spans])
        inputs = _Inputs(self.workspace, swept.job, source, swept.source)
        after = self._funnels([inputs.work(gpu).plan for gpu in self._gpus], inputs, progress) if count else before
        if list(map(_yield_of, after)) != list(map(_yield_of, before)):
            raise RuntimeError(f"the pruned form of {swept.job.path} has other survivors, so it was not written")
        had, has = (sum(funnel.candidates for funnel in funnels) for funnels in (before, after))
        same = counted(sum(map(_fitting, after)), "distinct solution")
        overflowed, overflow = (sum(funnel.register_overflows for funnel in funnels) for funnels in (before, after))
        same += f", and {overflow:,} of the {overflowed:,} that run out of registers" if overflowed else ""
        return source, f"{counted(count, 'value')} removed; {has:,} candidates in place of {had:,} give the same {same}"


class _Inputs(NamedTuple):
    workspace: Workspace
    job: Job
    source: bytes
    original: bytes  # of which `source` may be the pruned form

    def work(self, gpu: str) -> "_Work":
        config, like = (open_config(self.workspace, self.job, source) for source in (self.source, self.original))
        if config is None:
            raise RuntimeError(f"the pruned form of {self.job.path} is no config")
        return _Work(Plan(config, gpu, self.workspace.judge(self.job), like), self)


class _Work(NamedTuple):
    plan: Plan
    inputs: _Inputs

    def derive(self, piece: Piece) -> Verdicts:
        return self.plan.derive(piece)

    def __reduce__(self) -> tuple[Any, ...]:
        """A worker that is not forked reads the config again, since a plan cannot be pickled."""
        return self.inputs.work, (self.plan.gpu,)


def _gpu_names(request: str | None) -> list[str]:
    names = re.findall(r"[^;,\s]+", request or "")
    if not names:
        raise UsageError("a config does not say which GPU it runs on: name it, as in --architecture gfx942")
    gpus = {name: gpu_named(name) for name in names}
    for name, gpu in gpus.items():
        if gpu is None:
            raise UsageError(f"--architecture: {name} is no GPU that yamlcheck knows{did_you_mean(name, GPUS)}")
    return list(dict.fromkeys(gpu.name for gpu in gpus.values() if gpu))


def _is_wanted(job: Job) -> bool:
    try:
        return job.folder is None or resembles_config(read_source(job.path))
    except ReadError:
        return True


def _fitting(funnel: Funnel) -> int:
    return funnel.distinct - funnel.register_overflows


def _yield_of(funnel: Funnel) -> tuple[Any, ...]:
    group = funnel.group
    return funnel.solutions.checksum, _fitting(funnel), group.problem_type, [sizes.dimensions for sizes in group.sizes]
