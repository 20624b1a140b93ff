"""`yamlcheck derive`."""

from collections import defaultdict
from typing import Annotated

from typer import Option

from ..analysis.judge import STOOD_IN
from ..commands.derive.solutions import derive_all, parse_edits
from ..commands.derive.text import print_derived, print_side_by_side
from ..findings import UsageError
from ..report.json_format import write_json_line
from ..report.terminal import Terminal
from . import options
from .options import LineFormat, settings_of
from .output import standard_output, tell


def derive(
    paths: options.Paths,
    format: Annotated[LineFormat, Option(help="With json, each solution is one line.")] = LineFormat.text,
    solution: Annotated[
        list[int] | None,
        Option(metavar="N", help="Show only this solution, counting from 0. Repeat it to compare several."),
    ] = None,
    kernel: Annotated[
        str | None, Option(metavar="NAME", help="Show only the solutions of the kernel that a profiler calls NAME.")
    ] = None,
    edits: Annotated[
        list[str] | None,
        Option(
            "--set",
            metavar="KEY=VALUE",
            help="Try an edit without saving it: check each solution with this value, and print the lines to change. "
            "MatrixInstruction takes four numbers, or the nine of a tuning config.",
        ),
    ] = None,
    everything: Annotated[bool, Option("--all", help="Print every key and its value after the derivation.")] = False,
    experimental: options.Experimental = False,
    revision: options.Revision = None,
    tensile_root: options.TensileRoot = None,
    custom_kernels: options.CustomKernels = None,
    engine: options.Engine = None,
    engine_python: options.EnginePython = None,
    engine_timeout: options.EngineTimeout = None,
    generate: options.Generate = False,
    assembler: options.Assembler = None,
    assembly: Annotated[
        str | None, Option(metavar="FILE", help="With --generate, write the assembly of the one kernel to this file.")
    ] = None,
    config: options.ConfigFile = None,
) -> int:
    """Show the values that a build derives from a solution, such as its tile and its use of LDS.

    The exit code is 1 if a build would not accept a solution, if nobody can tell, or if a file cannot be read.
    """
    settings = settings_of(locals())
    failed, derived, excuse, compared = False, None, "", defaultdict(list)
    with standard_output() as stream:
        terminal = Terminal(stream)
        for derived in derive_all(paths, settings, solution or (), parse_edits(edits or ()), kernel, assembly):
            failed = failed or isinstance(derived, str) or derived.has_failed
            excuse = excuse or ("" if isinstance(derived, str) else derived.excuse)
            if isinstance(derived, str):
                tell(derived)
            elif format is LineFormat.json:
                write_json_line(derived.as_json(), stream)
            elif len(set(solution or ())) > 1 and not edits:
                compared[derived.path].append(derived)
            else:
                print_derived(derived, terminal, whole_state=everything)
        for solutions in compared.values():
            print_side_by_side(solutions, terminal, whole_state=everything)
    if excuse:
        tell(f"{STOOD_IN} {excuse}")
    if derived is None:
        raise UsageError("there is no solution to derive")
    return int(failed)
