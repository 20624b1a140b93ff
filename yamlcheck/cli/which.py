"""`yamlcheck which` and `yamlcheck coverage`."""

import contextlib
from typing import Annotated

from typer import Option

from ..commands.coverage import output as coverage_output
from ..commands.coverage.table import coverage_of
from ..commands.which.answers import print_answers, write_answers_json
from ..findings import UsageError, either
from ..lookup.hardware import architecture_named
from ..report.terminal import Terminal
from ..search.bench import bench_call
from ..search.calls import architectures_of, chosen_device, parse_size, sized_calls
from ..search.catalogue import Catalogue, catalogue_of
from ..search.files import Entry, Reader, Version
from ..search.logs import logged_calls
from ..search.sides import sides_since
from ..workspace.history import History
from ..workspace.workspace import Workspace
from . import options
from .options import LineFormat, PageFormat, settings_of
from .output import standard_output, tell


def which(
    paths: options.Paths,
    size: Annotated[
        list[str] | None, Option(metavar="M,N,BATCH,K", help="A size to look up. Give it again for more sizes.")
    ] = None,
    bench: Annotated[
        list[str] | None, Option(metavar="COMMAND", help="A hipblaslt-bench command line, in quotes.")
    ] = None,
    bench_log: options.BenchLog = None,
    like: Annotated[
        str | None, Option(metavar="FILE", help="Take the GPU, and the problem type for --size, from this logic file.")
    ] = None,
    architecture: options.LookupArchitecture = None,
    cu_count: options.CuCount = None,
    chip_id: options.ChipId = None,
    since: Annotated[
        str | None, Option(metavar="REF", help="Also show the kernel as of this git revision, and what changed it.")
    ] = None,
    format: Annotated[LineFormat, Option(help="With json, each answer is one line.")] = LineFormat.text,
    everything: Annotated[
        bool, Option("--all", help="Show every row that the runtime tries in vain, and every call of a log.")
    ] = False,
    experimental: options.Experimental = False,
    revision: options.Revision = None,
    tensile_root: options.TensileRoot = None,
    custom_kernels: options.CustomKernels = None,
    config: options.ConfigFile = None,
) -> int:
    """Show which kernel the runtime picks for a size, and why. The exit code is 1 if a size gets no kernel."""
    if sum(map(bool, (size, bench, bench_log))) != 1:
        raise UsageError("say what to look up with one of --size, --bench and --bench-log")
    sizes = list(map(parse_size, size or ()))
    workspace = Workspace(settings_of(locals(), engine="builtin", architecture=None))
    catalogue = catalogue_of(paths, workspace, tell)
    if not catalogue.hardware:
        return 1
    example = _one_file(like, workspace) if like else None
    device = chosen_device(catalogue.hardware.values(), example, architecture, cu_count, chip_id)
    if bench_log:
        calls = logged_calls(bench_log, device, tell)
    elif bench:
        calls = [(bench_call(command, device), 1) for command in bench]
    else:
        examples = [example] if example else catalogue.entries(device) or catalogue.entries()
        if catalogue.broken and not examples:
            return 1
        calls = [(call, 1) for call in sized_calls(sizes, examples)]
    # A release is often tagged on a branch of its own, so this is not the commit where HEAD left it.
    past = contextlib.nullcontext() if since is None else History(paths, since, "--since", exactly=True)
    with past as history:
        if history:
            sides = sides_since(history, paths, catalogue.versions, workspace)
            then, now = sides.libraries(device, Reader(workspace))
        else:
            then, now = None, catalogue.library(device, Reader(workspace), set(catalogue.versions))
        with standard_output() as out:
            if format is LineFormat.json:
                served = write_answers_json(now, then, calls, out)
            else:
                served = print_answers(now, then, calls, Terminal(out), is_log=bool(bench_log), everything=everything)
    return int(bool(catalogue.broken) or not served)


def coverage(
    paths: options.Paths,
    against: Annotated[
        str | None, Option(metavar="GPU", help="List only what this GPU serves and another does not.")
    ] = None,
    format: Annotated[PageFormat, Option(help="Use markdown for a pull request or a wiki.")] = PageFormat.text,
    experimental: options.Experimental = False,
    tensile_root: options.TensileRoot = None,
    config: options.ConfigFile = None,
) -> int:
    """Show which problem types each GPU has logic for, and which it lacks."""
    workspace = Workspace(settings_of(locals(), engine="builtin"))
    catalogue = catalogue_of(paths, workspace, tell)
    if not catalogue.hardware:
        return 1
    gpus = architectures_of(catalogue.hardware.values())
    yardstick = None if against is None else architecture_named(against)
    if yardstick not in (None, *gpus):
        raise UsageError(f"--against: no logic file is for {against}; name {either(gpus)}")
    table = coverage_of(catalogue.entries(), gpus, yardstick)
    with standard_output() as stream:
        if format is PageFormat.json:
            coverage_output.write_coverage_json(table, stream)
        elif format is PageFormat.markdown:
            coverage_output.write_coverage_markdown(table, stream)
        else:
            coverage_output.print_coverage(table, Terminal(stream))
    return int(bool(catalogue.broken))


def _one_file(path: str, workspace: Workspace) -> Entry:
    entries = Catalogue((Version(job) for job in workspace.files([path]).jobs), workspace, tell).entries()
    if len(entries) != 1:
        raise UsageError(f"--like takes one readable logic file, which {path} is not")
    return entries[0]
