"""Options that several commands take."""

from typing import Annotated

from typer import Argument, Option

PATHS_HELP = "Logic files, and folders that hold them."

Paths = Annotated[list[str], Argument(metavar="PATH", help=PATHS_HELP)]
Revision = Annotated[
    str | None,
    Option(
        metavar="auto|2026-07|latest",
        help="The revision of TensileLite to check against. The default, auto, reads it from the checkout around "
        "the files. Without a checkout it goes by the keys that each file uses.",
    ),
]
TensileRoot = Annotated[
    str | None, Option(metavar="DIR", help="Where TensileLite's sources are, if they are not in the files' checkout.")
]
CustomKernels = Annotated[
    str | None, Option(metavar="DIR", help="Where the hand-written kernels are, if they are not in the checkout.")
]
Engine = Annotated[
    str,
    Option(
        metavar="builtin|checkout|both",
        help="Choose what derives the solutions. With checkout, yamlcheck executes the checkout's own Python code. "
        "With both, it also lists where its built-in engine disagrees with that code.",
    ),
]
EnginePython = Annotated[
    str | None, Option(metavar="PYTHON", help="Run the checkout's code with this interpreter instead of our own.")
]
EngineTimeout = Annotated[
    float | None,
    Option(
        metavar="SECONDS",
        help="Give up on a file if the checkout's code takes longer on one solution. The default is 30.",
    ),
]
ConfigFile = Annotated[
    str | None, Option(metavar="FILE", help="Read the settings from this file instead of the nearest .yamlcheck.yaml.")
]
Experimental = Annotated[
    bool, Option("--experimental", help="Also read folders called Experimental, which a build skips.")
]
Jobs = Annotated[
    int | None, Option("--jobs", "-j", metavar="N", help="Use this many processes. The default is one for each core.")
]
NoCache = Annotated[bool, Option("--no-cache", help="Check every file afresh, and save no results for the next run.")]
