"""`yamlcheck sweep`."""

import sys
from contextlib import closing
from enum import Enum
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from ..files import writing_output
from ..findings import ERROR, WARNING, UsageError, counted
from ..report.terminal import SEVERITY_STYLES, Terminal
from ..workspace.outputs import guard_output
from ..workspace.settings import Settings
from . import options
from .output import progress_bar, standard_output

if TYPE_CHECKING:
    from ..commands.sweep.sweeper import Swept

_DERIVATIONS_WORTH_A_BAR = 2_000
_MOST_MENTIONS = 10


class Format(str, Enum):
    text = "text"
    json = "json"


def sweep(
    paths: Annotated[list[str], Argument(metavar="CONFIG", help="Tuning configs, and folders that hold them.")],
    architecture: Annotated[
        str | None,
        Option(metavar="GPU", help='The GPU to tune for, such as gfx942 or "gfx942;gfx950". It is required.'),
    ] = None,
    format: Annotated[Format, Option(help="With json, each size group is one line.")] = Format.text,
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

    The exit code is 1 if the tuner would stop on the config, or if one of its size groups yields no kernel.
    """
    from ..commands.sweep.sweeper import Sweeper

    settings = Settings(
        jobs=jobs,
        config=config,
        revision=revision,
        tensile_root=tensile_root,
        custom_kernels=custom_kernels,
        engine=engine,
        engine_python=engine_python,
        engine_timeout=engine_timeout,
        experimental=True,
    )
    sweeper = Sweeper(paths, architecture, settings)
    if write_pruned is not None:
        if len(sweeper.jobs) > 1:
            raise UsageError(f"--write-pruned takes one config, not {len(sweeper.jobs)}")
        guard_output("--write-pruned", write_pruned, [sweeper.jobs[0].path, config])
    failed, messages, revisions = False, Terminal(sys.stderr), dict[str, None]()
    with closing(sweeper), standard_output() as stream:
        for job in sweeper.jobs:
            with progress_bar("deriving", _DERIVATIONS_WORTH_A_BAR) as progress:
                swept = sweeper.sweep(job, progress)
            if swept is None:
                continue
            failed = failed or swept.failed
            _print_funnels(swept, format, Terminal(stream), everything=everything)
            stream.flush()
            _print_remarks(swept, messages, everything=everything)
            if swept.funnels is None:
                continue
            revisions.update(dict.fromkeys(sweeper.revision_lines(swept)))
            if write_pruned is not None:
                with progress_bar("verifying", _DERIVATIONS_WORTH_A_BAR) as progress:
                    source, account = sweeper.pruned(swept, progress)
                with writing_output(write_pruned) as file:
                    file.write(source)
                messages.print_lines(messages.flowed([f"wrote {write_pruned}: {account}"]))
    for line in revisions:
        messages.print_lines(messages.flowed([line]))
    return int(failed)


def _print_funnels(swept: "Swept", format: Format, terminal: Terminal, *, everything: bool) -> None:
    from ..commands.sweep.output import funnel_json, funnel_lines

    errors = sum(remark.severity == ERROR for remark in swept.remarks)
    for funnel in swept.funnels or ():
        if format is Format.json:
            terminal.print(funnel_json(swept.job.path, funnel, errors))
        else:
            terminal.print_lines([*funnel_lines(swept.job.path, funnel, terminal.width, everything=everything), []])


def _print_remarks(swept: "Swept", terminal: Terminal, *, everything: bool) -> None:
    found = [remark for remark in swept.remarks if remark.severity in (ERROR, WARNING)]
    mentioned = sorted(found, key=lambda remark: remark.severity != ERROR)[:_MOST_MENTIONS]
    listed = [remark for remark in found if everything or remark.fatal or remark in mentioned]
    for line, severity, message, help, _ in listed:
        label = severity, SEVERITY_STYLES[severity]
        pieces = f"{swept.job.path}:{line}: ", label, f": {message}", f" ({help})" if help else ""
        terminal.print_lines(terminal.flowed(pieces))
    if more := len(found) - len(listed):
        terminal.print(f"{swept.job.path}: {counted(more, 'more finding')}, which `yamlcheck check` lists")
    if swept.funnels is None:
        terminal.print(f"{swept.job.path}: not swept")
    elif not swept.funnels:
        terminal.print(f"{swept.job.path}: it has no size group")
