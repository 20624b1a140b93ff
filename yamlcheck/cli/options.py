"""Options that several commands take."""

from collections.abc import Mapping
from dataclasses import fields
from enum import Enum
from typing import Annotated, Any

from typer import Argument, Option

from ..workspace.settings import Settings

PATHS_HELP = "Logic files, and folders that hold them."

Paths = Annotated[list[str], Argument(metavar="PATH", help=PATHS_HELP)]
Revision = Annotated[
    str | None,
    Option(
        metavar="auto|2026-07|latest",
        help="The revision of TensileLite to check against. The default, auto, uses the checkout that holds "
        "the files. If there is none, it infers the revision from the keys in each file.",
    ),
]
TensileRoot = Annotated[
    str | None, Option(metavar="DIR", help="Where TensileLite's sources are, if they are not in the files' checkout.")
]
CustomKernels = Annotated[
    str | None, Option(metavar="DIR", help="Where the hand-written kernels are, if they are not in the checkout.")
]
Engine = Annotated[
    str | None,
    Option(
        metavar="auto|builtin|checkout|both",
        help="Who derives the solutions. With auto, the default, it is the checkout's own code wherever that can run "
        "confined, and otherwise the built-in model. With checkout, that code runs even unconfined. With both, check "
        "and derive also report where the two disagree.",
    ),
]
EnginePython = Annotated[
    str | None, Option(metavar="PYTHON", help="Run the checkout's code with this interpreter instead of yamlcheck's.")
]
EngineTimeout = Annotated[
    float | None,
    Option(
        metavar="SECONDS",
        help="The time that the checkout's code gets for one solution. The default is 30, and 300 for a kernel.",
    ),
]
Generate = Annotated[
    bool, Option("--generate", help="Also generate and assemble each kernel, which takes about a second for each.")
]
Assembler = Annotated[
    str | None, Option(metavar="PROGRAM", help="Use this assembler. The default is ROCm's, or else the newest clang.")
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
BenchLog = Annotated[
    str | None, Option(metavar="FILE", help="Look up the hipblaslt-bench commands of this log. - is standard input.")
]
LookupArchitecture = Annotated[
    str | None, Option(metavar="GPU", help="The GPU, such as gfx942, if the files are for several.")
]
CuCount = Annotated[
    int | None, Option(metavar="N", min=1, help="The number of compute units, if the GPU is not the full chip.")
]
ChipId = Annotated[str | None, Option(metavar="ID", help="The chip id of a gfx950, such as 75a3.")]


class LineFormat(str, Enum):
    text = "text"
    json = "json"


class PageFormat(str, Enum):
    text = "text"
    json = "json"
    markdown = "markdown"


def settings_of(flags: Mapping[str, Any], **others: Any) -> Settings:
    """From those of a command's flags that have the name of a setting."""
    return Settings(**{field.name: flags[field.name] for field in fields(Settings) if field.name in flags} | others)
