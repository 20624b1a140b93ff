"""Options that several commands take."""

from typing import Annotated

from typer import Argument, Option

Paths = Annotated[list[str], Argument(metavar="PATH...", help="Logic files, and folders that hold them.")]
Revision = Annotated[
    str | None,
    Option(metavar="auto|2026-07|latest", help="The TensileLite revision. auto: the checkout, else the file's keys."),
]
TensileRoot = Annotated[str | None, Option(metavar="DIR", help="The TensileLite sources, if not around the files.")]
CustomKernels = Annotated[str | None, Option(metavar="DIR", help="Hand-written kernels, if not the checkout's.")]
Engine = Annotated[
    str,
    Option(
        metavar="builtin|checkout|both",
        help="What derives the solutions. checkout executes the checkout's own Python code. "
        "both also lists where the built-in engine disagrees with it.",
    ),
]
EnginePython = Annotated[
    str | None, Option(metavar="PYTHON", help="The interpreter that runs the checkout's code. Default: this one.")
]
EngineTimeout = Annotated[
    float | None, Option(metavar="SECONDS", help="How long the checkout's code may take on one solution. Default: 30.")
]
ConfigFile = Annotated[str | None, Option(metavar="FILE", help="Use this in place of the nearest .yamlcheck.yaml.")]
Experimental = Annotated[bool, Option("--experimental", help="Include Experimental folders.")]
Jobs = Annotated[int | None, Option("--jobs", "-j", metavar="N", help="Worker processes. Default: the usable cores.")]
NoCache = Annotated[bool, Option("--no-cache", help="Neither read nor write the result cache.")]
