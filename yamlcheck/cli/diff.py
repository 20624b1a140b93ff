"""`yamlcheck diff`."""

import os
from typing import Annotated

from typer import Argument, Option

from ..commands.diff.json_format import write_json
from ..commands.diff.markdown import write_markdown
from ..commands.diff.run import Request, diff_paths, diff_since
from ..commands.diff.text import write_text
from ..findings import UsageError
from ..workspace.workspace import Workspace
from . import options
from .options import PageFormat, settings_of
from .output import standard_output, tell


def diff(
    paths: Annotated[
        list[str] | None,
        Argument(
            metavar="PATH", help="Two files or two folders, the old one first. With --since, the paths to look at."
        ),
    ] = None,
    since: Annotated[
        str | None, Option(metavar="REF", help="Show what has changed since your branch forked from this git revision.")
    ] = None,
    merging: Annotated[
        bool, Option("--merging", help="Show what merging the second file, a tuner's, into the first would do.")
    ] = False,
    bench_log: options.BenchLog = None,
    architecture: options.LookupArchitecture = None,
    cu_count: options.CuCount = None,
    chip_id: options.ChipId = None,
    format: Annotated[
        PageFormat, Option(help="Use markdown for a pull request, or json for every detail.")
    ] = PageFormat.text,
    everything: Annotated[bool, Option("--all", help="List every file, kernel and size.")] = False,
    exit_code: Annotated[bool, Option("--exit-code", help="Exit with 1 if there is a difference.")] = False,
    revision: options.Revision = None,
    tensile_root: options.TensileRoot = None,
    custom_kernels: options.CustomKernels = None,
    config: options.ConfigFile = None,
    jobs: options.Jobs = None,
) -> int:
    """Show what a change did to kernels and sizes. The exit code is 2 if a file cannot be compared."""
    workspace = Workspace(settings_of(locals(), engine="builtin", architecture=None))
    if not bench_log and (architecture or cu_count or chip_id):
        raise UsageError("--architecture, --cu-count and --chip-id name the GPU of a --bench-log")
    request = Request(workspace, bench_log, (architecture, cu_count, chip_id), everything, tell)
    if since is not None and not merging:
        comparison = diff_since(since, paths or [os.curdir], request)
    elif since is None and paths and len(paths) == 2:
        comparison = diff_paths(paths[0], paths[1], request, merging=merging)
    else:
        takes = "--merging takes two files" if merging else "diff takes two files, two folders, or --since REF"
        raise UsageError(takes)
    for problem in comparison.problems:
        tell(f"cannot compare {problem.path}: {problem.message}")
    with standard_output() as stream:
        if format is PageFormat.json:
            write_json(comparison, stream)
        else:
            (write_text if format is PageFormat.text else write_markdown)(comparison, stream, everything=everything)
    if comparison.problems:
        return 3 if any(problem.is_our_fault for problem in comparison.problems) else 2
    return int(exit_code and bool(comparison.files or comparison.search.shifts))
