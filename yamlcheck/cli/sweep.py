"""`yamlcheck sweep`."""

import sys
from typing import Annotated

from typer import Argument, Option

from ..files import writing_output
from ..findings import UsageError
from ..report.terminal import Terminal
from ..results import FileReport, Report
from ..workspace.outputs import guard_output
from ..workspace.settings import Job
from . import options
from .options import LineFormat, settings_of
from .output import progress_bar, standard_output

_DERIVATIONS_WORTH_A_BAR = 2_000


def sweep(
    paths: Annotated[list[str], Argument(metavar="CONFIG", help="Tuning configs, and folders that hold them.")],
    architecture: Annotated[
        str | None,
        Option(metavar="GPU", help='The GPU to tune for, such as gfx942 or "gfx942;gfx950". It is required.'),
    ] = None,
    format: Annotated[LineFormat, Option(help="With json, each size group is one line.")] = LineFormat.text,
    write_pruned: Annotated[
        str | None, Option(metavar="FILE", help="Save a copy of the config without the values that add no solution.")
    ] = None,
    everything: Annotated[bool, Option("--all", help="List every cause of a reject, and every finding.")] = False,
    revision: options.Revision = None,
    tensile_root: options.TensileRoot = None,
    custom_kernels: options.CustomKernels = None,
    engine: options.Engine = None,
    engine_python: options.EnginePython = None,
    engine_timeout: options.EngineTimeout = None,
    config: options.ConfigFile = None,
    jobs: options.Jobs = None,
) -> int:
    """Show how many kernels a tuning config will yield, and why the other combinations are rejected.

    The exit code is 1 if the config has an error, or if one of its size groups yields no kernel.
    """
    from ..commands.check.locations import FindingLocator
    from ..commands.check.waivers.finding_filter import FindingFilter
    from ..commands.sweep.output import print_funnels
    from ..commands.sweep.sweeper import Sweeper
    from ..report import text
    from ..workspace.account import revision_account

    settings = settings_of(locals(), architecture=None, experimental=True)
    sweeper = Sweeper(paths, architecture, settings)
    if write_pruned is not None:
        if len(sweeper.jobs) > 1:
            raise UsageError(f"--write-pruned takes one config, not {len(sweeper.jobs)}")
        guard_output("--write-pruned", write_pruned, [sweeper.jobs[0].path, config])
    workspace, messages = sweeper.workspace, Terminal(sys.stderr)
    finding_filter = FindingFilter(sweeper.jobs, settings, workspace.configs)
    files: dict[Job, FileReport] = {}
    failed, notices = False, []
    with workspace, standard_output() as stream:
        for job in sweeper.jobs:
            with progress_bar("deriving", _DERIVATIONS_WORTH_A_BAR) as progress:
                swept = sweeper.sweep(job, progress)
            if swept is None:
                continue
            if swept.funnels is None:  # no setting may hide why
                failed, files[job] = True, FileReport(job.path, swept.result, swept.result.defects)
                notices.append(f"{job.path}: not swept")
                continue
            failed = failed or any(funnel.has_no_kernel for funnel in swept.funnels)
            files[job] = FileReport(job.path, swept.result, finding_filter.shown({job: swept.result}, {})[job])
            notices += [] if swept.funnels else [f"{job.path}: it has no size group"]
            print_funnels(files[job], swept.funnels, Terminal(stream), format.value, everything=everything)
            stream.flush()
            if write_pruned is not None:
                with progress_bar("verifying", _DERIVATIONS_WORTH_A_BAR) as progress:
                    source, account = sweeper.pruned(swept, progress)
                with writing_output(write_pruned) as file:
                    file.write(source)
                messages.print_lines(messages.flowed([f"wrote {write_pruned}: {account}"]))
        if any(file.defects for file in files.values()):
            notices.append("to repair, select or accept findings, run `yamlcheck check` on the config")
        revisions, remarks = revision_account({job: file.result for job, file in files.items()}, workspace)
        report = Report(
            list(files.values()),
            FindingLocator(workspace, ()),
            tallies={"waived": finding_filter.waived},
            revisions=revisions,
            notices=[*remarks, *notices],
        )
        text.write(report, sys.stderr, everything=everything)
    return report.exit_code or int(failed)
