"""`yamlcheck check`, which also takes the command line of upstream's TensileLogic."""

import contextlib
import os
import re
import sys
from collections.abc import Iterator, Mapping
from enum import Enum
from typing import Annotated, Any

from typer import Argument, Option

from ..commands.check.session import Session
from ..files import MAX_FILE_BYTES, standing_in
from ..findings import UsageError
from ..report.text import write_closing
from ..workspace.outputs import files_read_for, guard_output
from ..workspace.selection import libraries_of
from . import options
from .output import Format, progress_bar, save_report, standard_output, tell, write_diffs, write_report

_UPSTREAM = "This flag comes from upstream's TensileLogic."


class Hook(str, Enum):
    new = "new"
    all = "all"


def _flag(help: str, metavar: str | None = None, *names: str) -> Any:
    return Option(*names, metavar=metavar, help=help)


def _switch(name: str, help: str) -> Any:
    return Option(name, help=help)


def check(
    paths: Annotated[list[str] | None, Argument(metavar="PATH", help=options.PATHS_HELP)] = None,
    format: Annotated[Format, _flag("Print the report in this format.")] = Format.text,
    output: Annotated[
        str | None,
        _flag("Save the report to this file in the chosen --format. The screen gets text.", "FILE", "--output", "-o"),
    ] = None,
    everything: Annotated[
        bool, _switch("--all", "Show every finding in the text report, not just a selection.")
    ] = False,
    strict: Annotated[bool, _switch("--strict", "Fail on warnings as well as on errors.")] = False,
    fix: Annotated[
        bool, _switch("--fix", "Make the repairs that have only one possible meaning, such as 0 for false.")
    ] = False,
    diff: Annotated[bool, _switch("--diff", "Print what --fix would do as a patch, and change nothing.")] = False,
    select: Annotated[
        list[str] | None, _flag("Report only these rules or rejects. Separate their ids with commas.", "IDS")
    ] = None,
    ignore: Annotated[list[str] | None, _flag("Do not report these rules or rejects.", "IDS")] = None,
    exclude: Annotated[
        list[str] | None, _flag("Leave out the paths that match this pattern, written as in .gitignore.", "PATTERN")
    ] = None,
    architecture: Annotated[
        str | None,
        _flag(
            'Check only the logic for these GPUs, as in "gfx942;gfx950". For a tuning config, also check which '
            "combinations of its values work on them.",
            "GPUS",
        ),
    ] = None,
    changed_since: Annotated[
        str | None, _flag("Check only the files that have changed since this git revision.", "REF")
    ] = None,
    new_since: Annotated[
        str | None, _flag("Report only the findings that are new since this git revision.", "REF")
    ] = None,
    hook: Annotated[
        Hook | None,
        _flag("Ask git what the commit changes. Report its new findings, or also all in the files that it edits."),
    ] = None,
    shard: Annotated[
        str | None, _flag("Split the files into N parts of equal size, and check part I. The first is 1.", "I/N")
    ] = None,
    stdin_filename: Annotated[
        str | None, _flag("Check standard input as if it were saved at this path. This is for editors.", "PATH")
    ] = None,
    configs: Annotated[bool, _switch("--configs", "Also check the tuning configs that are found in folders.")] = False,
    experimental: options.Experimental = False,
    revision: options.Revision = None,
    tensile_root: options.TensileRoot = None,
    custom_kernels: options.CustomKernels = None,
    engine: options.Engine = None,
    engine_python: options.EnginePython = None,
    engine_timeout: options.EngineTimeout = None,
    generate: options.Generate = False,
    assembler: options.Assembler = None,
    libraries: Annotated[
        bool, _switch("--libraries", "Treat each PATH as a repository, and find its folders of logic.")
    ] = False,
    config: options.ConfigFile = None,
    baseline: Annotated[str | None, _flag("Do not report the findings that this baseline lists.", "FILE")] = None,
    write_baseline: Annotated[
        str | None, _flag("Accept today's findings by listing them in this baseline file.", "FILE")
    ] = None,
    prune_baseline: Annotated[
        bool, _switch("--prune-baseline", "Remove mended findings from the baseline, without adding new ones.")
    ] = False,
    known_bugs: Annotated[
        str | None, _flag("Skip the solutions that this known_bugs.yaml lists, as upstream's gate does.", "FILE")
    ] = None,
    bundled_known_bugs: Annotated[
        bool, _switch("--use-bundled-known-bugs", "Use the checkout's own known_bugs.yaml.")
    ] = False,
    strict_known_bugs: Annotated[
        bool, _switch("--strict-known-bugs", "Fail if an entry of known_bugs.yaml or the baseline is no longer needed.")
    ] = False,
    jobs: options.Jobs = None,
    no_cache: options.NoCache = False,
    check_all: Annotated[bool, _switch("--check-all", f"Fail if no logic file is checked. {_UPSTREAM}")] = False,
    only_custom_kernels: Annotated[
        bool, _switch("--check-only-custom-kernels", f"Report on hand-written kernels only. {_UPSTREAM}")
    ] = False,
    require_overlay: Annotated[
        bool,
        _switch(
            "--require-gfx1250v0-overlay", f"Fail if there is logic for gfx1250 but none for gfx1250v0. {_UPSTREAM}"
        ),
    ] = False,
    verbose: Annotated[
        int, _flag(f"A level of 2 or 3 is the same as --all. {_UPSTREAM}", "0-3", "--verbose", "-v")
    ] = 1,
    cxx_compiler: Annotated[
        str | None, _flag(f"yamlcheck needs no compiler and ignores this. {_UPSTREAM}", "PATH")
    ] = None,
) -> int:
    """Check logic files for what would fail a build, break the library or leave a kernel unused.

    The exit code is 0 if the files pass and 1 if they have errors. It is 2 for a mistake in the command line or the
    settings, and 3 for a fault in yamlcheck. `yamlcheck explain ID` describes a rule.
    """
    if check_all and only_custom_kernels:
        raise UsageError("--check-all and --check-only-custom-kernels exclude each other")
    as_upstream = check_all or only_custom_kernels
    if as_upstream and known_bugs and not bundled_known_bugs and not os.path.lexists(known_bugs):
        tell(f"{known_bugs} does not exist, so it waives nothing")
        known_bugs = None
    parsed = {"exclude": exclude or (), "select": _ids(select), "ignore": _ids(ignore), "shard": _parse_shard(shard)}
    settings = options.settings_of(locals(), cache=not no_cache, **parsed)
    if output and write_baseline and os.path.realpath(output) == os.path.realpath(write_baseline):
        raise UsageError(f"--output and --write-baseline both name {output}")
    on_disk = {"--fix": fix, "--write-baseline": write_baseline, "--prune-baseline": prune_baseline, "--shard": shard}
    on_disk |= {"--changed-since": changed_since, "--new-since": new_since, "--hook": hook}
    with _paths_to_check(paths or [], stdin_filename, on_disk) as checked:
        with progress_bar() as progress, progress_bar("generating", least=1) as generating:
            session = Session(libraries_of(checked) if libraries else checked, settings, progress)
            if output:
                guard_output(
                    "--output", output, files_read_for(session.selection.jobs, settings, session.workspace.configs)
                )
            report = session.run(diff=diff, generating=generating)
        if as_upstream and not report.summary.files and not session.is_partial:
            raise UsageError("no logic file was found")
        everything = everything or verbose > 1
        if output:
            save_report(report, format, output, everything=everything)
        with standard_output() as stream:
            write_diffs(session.diffs, stream)
            write_report(
                report, Format.text if output else format, sys.stderr if diff else stream, everything=everything
            )
        if format is Format.concise and not output:
            write_closing(report, sys.stderr)
    return report.exit_code or int(bool(session.diffs))


def _ids(lists: list[str] | None) -> list[str]:
    return [id for text in lists or () for id in re.findall(r"[^,\s]+", text)]


def _parse_shard(text: str | None) -> tuple[int, int] | None:
    found = re.fullmatch(r"(\d{1,9})/(\d{1,9})", text or "")
    if text and not found:
        raise UsageError(f"--shard takes I/N, such as 1/4, not {text}")
    return (int(found[1]), int(found[2])) if found else None


@contextlib.contextmanager
def _paths_to_check(
    paths: list[str], stdin_filename: str | None, excluded: Mapping[str, object]
) -> Iterator[list[str]]:
    """An editor's buffer stands in for its file. `excluded` has the value of each flag that needs that on disk."""
    if stdin_filename is None:
        if not paths and not excluded["--hook"]:
            raise UsageError("name the files or folders to check, as in `yamlcheck library/`; --help says more")
        if "-" in paths and not os.path.lexists("-"):
            raise UsageError("to check standard input, give the file's path with --stdin-filename")
        yield paths
        return
    if set(paths) - {"-", stdin_filename}:
        raise UsageError("--stdin-filename checks standard input, so it takes no other path")
    if flag := next((flag for flag, value in excluded.items() if value), None):
        raise UsageError(f"{flag} works on the files as they are on disk, so it excludes --stdin-filename")
    if not os.path.basename(stdin_filename) or os.path.isdir(stdin_filename):
        raise UsageError("--stdin-filename takes the path of a file")
    with standing_in(stdin_filename, sys.stdin.buffer.read(MAX_FILE_BYTES + 1) if sys.stdin else b""):
        yield [stdin_filename]
