"""`yamlcheck check`, which also takes the command line of upstream's TensileLogic."""

import os
import re
import sys
from enum import Enum
from typing import Annotated, Any

from typer import Argument, Option

from ..commands.check.session import Session
from ..findings import UsageError
from ..report.inert import inert
from ..report.text import write_closing
from ..workspace.libraries import libraries_of
from ..workspace.outputs import files_read_for, guard_output
from ..workspace.settings import Settings
from . import options
from .editor import paths_to_check
from .output import Format, progress_bar, save_report, standard_output, write_diffs, write_report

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
    fix: Annotated[bool, _switch("--fix", "Repair wrong types, and keys repeated with the same value.")] = False,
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
    bundled: Annotated[bool, _switch("--use-bundled-known-bugs", "Use the checkout's own known_bugs.yaml.")] = False,
    strict_known_bugs: Annotated[
        bool, _switch("--strict-known-bugs", "Fail if an entry of known_bugs.yaml or the baseline is no longer needed.")
    ] = False,
    jobs: options.Jobs = None,
    no_cache: options.NoCache = False,
    check_all: Annotated[bool, _switch("--check-all", f"Fail if no logic file is checked. {_UPSTREAM}")] = False,
    only_custom: Annotated[
        bool, _switch("--check-only-custom-kernels", f"Report on hand-written kernels only. {_UPSTREAM}")
    ] = False,
    overlay: Annotated[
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
    if check_all and only_custom:
        raise UsageError("--check-all and --check-only-custom-kernels exclude each other")
    as_upstream = check_all or only_custom
    if as_upstream and known_bugs and not bundled and not os.path.lexists(known_bugs):
        print(inert(f"yamlcheck: {known_bugs} does not exist, so it waives nothing"), file=sys.stderr)
        known_bugs = None
    settings = Settings(
        jobs=jobs,
        cache=not no_cache,
        config=config,
        revision=revision,
        tensile_root=tensile_root,
        custom_kernels=custom_kernels,
        engine=engine,
        engine_python=engine_python,
        engine_timeout=engine_timeout,
        generate=generate,
        assembler=assembler,
        architecture=architecture,
        experimental=experimental,
        exclude=exclude or (),
        changed_since=changed_since,
        new_since=new_since,
        hook=hook.value if hook else None,
        shard=_parse_shard(shard) if shard else None,
        select=_ids(select),
        ignore=_ids(ignore),
        only_custom_kernels=only_custom,
        require_overlay=overlay,
        strict=strict,
        known_bugs=known_bugs,
        bundled_known_bugs=bundled,
        strict_known_bugs=strict_known_bugs,
        baseline=baseline,
        write_baseline=write_baseline,
        prune_baseline=prune_baseline,
        fix=fix,
        configs=configs,
    )
    if output and write_baseline and os.path.realpath(output) == os.path.realpath(write_baseline):
        raise UsageError(f"--output and --write-baseline both name {output}")
    on_disk = {"--fix": fix, "--write-baseline": write_baseline, "--prune-baseline": prune_baseline, "--shard": shard}
    on_disk |= {"--changed-since": changed_since, "--new-since": new_since, "--hook": hook}
    with paths_to_check(paths or [], stdin_filename, on_disk) as checked:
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


def _parse_shard(text: str) -> tuple[int, int]:
    found = re.fullmatch(r"(\d{1,9})/(\d{1,9})", text)
    if found is None:
        raise UsageError(f"--shard takes I/N, such as 1/4, not {text}")
    return int(found[1]), int(found[2])
