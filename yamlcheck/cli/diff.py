"""`yamlcheck diff`."""

import os
from enum import Enum
from typing import Annotated

from typer import Argument, Option

from ..findings import UsageError
from ..workspace.settings import Settings
from . import options
from .output import standard_output, tell


class Format(str, Enum):
    text = "text"
    json = "json"
    markdown = "markdown"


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
    format: Annotated[Format, Option(help="Use markdown for a pull request, or json for every detail.")] = Format.text,
    everything: Annotated[bool, Option("--all", help="List every file, kernel and size.")] = False,
    exit_code: Annotated[bool, Option("--exit-code", help="Exit with 1 if there is a difference.")] = False,
    revision: options.Revision = None,
    tensile_root: options.TensileRoot = None,
    custom_kernels: options.CustomKernels = None,
    config: options.ConfigFile = None,
    jobs: options.Jobs = None,
) -> int:
    """Show what a change did to kernels and sizes. The exit code is 2 if a file cannot be compared."""
    from ..commands.diff.json_format import write_json
    from ..commands.diff.markdown import write_markdown
    from ..commands.diff.run import Request, diff_paths, diff_since
    from ..commands.diff.text import write_text
    from ..workspace.workspace import Workspace

    workspace = Workspace(
        Settings(
            engine="builtin",
            jobs=jobs,
            config=config,
            revision=revision,
            tensile_root=tensile_root,
            custom_kernels=custom_kernels,
        )
    )
    if not bench_log and (architecture or cu_count or chip_id):
        raise UsageError("--architecture, --cu-count and --chip-id name the GPU of a --bench-log")
    request = Request(bench_log, architecture, cu_count, chip_id, everything, tell)
    if since is not None and not merging:
        comparison = diff_since(since, paths or [os.curdir], workspace, request)
    elif since is None and paths and len(paths) == 2:
        comparison = diff_paths(paths[0], paths[1], workspace, request, merging=merging)
    else:
        raise UsageError(
            "--merging takes two files" if merging else "diff takes two files, two folders, or --since REF"
        )
    for problem in comparison.problems:
        tell(f"cannot compare {problem.path}: {problem.message}")
    with standard_output() as stream:
        if format is Format.json:
            write_json(comparison, stream)
        else:
            (write_text if format is Format.text else write_markdown)(comparison, stream, everything=everything)
    if comparison.problems:
        return 3 if any(problem.is_our_fault for problem in comparison.problems) else 2
    return int(exit_code and bool(comparison.files or comparison.search.shifts))
