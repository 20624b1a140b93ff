"""`yamlcheck check`, which also takes the command line of upstream's TensileLogic."""

import os
import re
import sys
from typing import Annotated

from typer import Option

from ..findings import UsageError
from ..report.inert import inert
from ..run.config.options import Settings
from ..run.select.outputs import guard_output
from ..run.session import Session
from . import options
from .output import Format, progress_bar, save_report, standard_output, write_diffs, write_report

_UPSTREAM = "For TensileLogic's command line:"


def check(
    paths: options.Paths,
    format: Annotated[Format, Option(help="The report's format.")] = Format.text,
    output: Annotated[
        str | None, Option("--output", "-o", metavar="FILE", help="Write --format here, and print text.")
    ] = None,
    everything: Annotated[bool, Option("--all", help="List every finding in the text report.")] = False,
    strict: Annotated[bool, Option("--strict", help="Fail on warnings too.")] = False,
    fix: Annotated[bool, Option("--fix", help="Repair types and exact duplicate keys.")] = False,
    diff: Annotated[bool, Option("--diff", help="Print those repairs, and change nothing.")] = False,
    select: Annotated[list[str] | None, Option(metavar="IDS", help="Report only these rules or rejects.")] = None,
    ignore: Annotated[list[str] | None, Option(metavar="IDS", help="Do not report these.")] = None,
    exclude: Annotated[list[str] | None, Option(metavar="PATTERN", help="Leave out these paths.")] = None,
    architecture: Annotated[
        str | None,
        Option(metavar='"A;B"', help="Only logic for these GPUs. Tuning configs are derived for them."),
    ] = None,
    changed_since: Annotated[str | None, Option(metavar="REF", help="Only files that git says have changed.")] = None,
    new_since: Annotated[
        str | None, Option(metavar="REF", help="Report only the findings that are new since this git revision.")
    ] = None,
    shard: Annotated[str | None, Option(metavar="I/N", help="Only part I of N, counting from 1.")] = None,
    configs: Annotated[bool, Option("--configs", help="Also check the tuning configs in folders.")] = False,
    experimental: options.Experimental = False,
    revision: options.Revision = None,
    tensile_root: options.TensileRoot = None,
    custom_kernels: options.CustomKernels = None,
    config: options.ConfigFile = None,
    baseline: Annotated[str | None, Option(metavar="FILE", help="Waive the findings in this baseline.")] = None,
    write_baseline: Annotated[str | None, Option(metavar="FILE", help="Record today's findings as a baseline.")] = None,
    prune_baseline: Annotated[
        bool, Option("--prune-baseline", help="Drop the baseline's stale entries, and accept nothing new.")
    ] = False,
    known_bugs: Annotated[str | None, Option(metavar="FILE", help="Waive what this known_bugs.yaml waives.")] = None,
    bundled: Annotated[bool, Option("--use-bundled-known-bugs", help="Use the checkout's known_bugs.yaml.")] = False,
    strict_known_bugs: Annotated[bool, Option("--strict-known-bugs", help="Fail on stale waivers.")] = False,
    jobs: options.Jobs = None,
    no_cache: options.NoCache = False,
    check_all: Annotated[bool, Option("--check-all", help=f"{_UPSTREAM} fail if no file is checked.")] = False,
    only_custom: Annotated[
        bool, Option("--check-only-custom-kernels", help=f"{_UPSTREAM} report on hand-written kernels only.")
    ] = False,
    overlay: Annotated[
        bool, Option("--require-gfx1250v0-overlay", help=f"{_UPSTREAM} fail if gfx1250 has no such folder.")
    ] = False,
    verbose: Annotated[int, Option("--verbose", "-v", metavar="0-3", help=f"{_UPSTREAM} 2 and 3 mean --all.")] = 1,
    cxx_compiler: Annotated[str | None, Option(metavar="PATH", help=f"{_UPSTREAM} not needed, and never run.")] = None,
) -> int:
    """Check logic files. Exits with 0 if they pass, 1 on findings, 2 on bad usage, 3 on a fault in yamlcheck."""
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
        architecture=architecture,
        experimental=experimental,
        exclude=exclude or (),
        changed_since=changed_since,
        new_since=new_since,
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
    if output:
        guard_output("--output", output, [baseline, known_bugs, config])
    with progress_bar() as progress:
        session = Session(paths, settings, progress)
        if output:
            guard_output("--output", output, [job.path for job in session.selection.jobs])
        report = session.run(diff=diff)
    if as_upstream and not report.summary.files and not session.selection.is_partial:
        raise UsageError("no logic file was found")
    everything = everything or verbose > 1
    if output:
        save_report(report, format, output, everything=everything)
    with standard_output() as stream:
        write_diffs(session.diffs, stream)
        write_report(report, Format.text if output else format, sys.stderr if diff else stream, everything=everything)
    return report.exit_code or int(bool(session.diffs))


def _ids(lists: list[str] | None) -> list[str]:
    return [id for text in lists or () for id in re.findall(r"[^,\s]+", text)]


def _parse_shard(text: str) -> tuple[int, int]:
    found = re.fullmatch(r"(\d{1,9})/(\d{1,9})", text)
    if found is None:
        raise UsageError(f"--shard takes I/N, such as 1/4, not {text}")
    return int(found[1]), int(found[2])
