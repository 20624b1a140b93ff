"""The command line: it parses flags and calls the layers below."""

import contextlib
import io
import os
import sys
from collections.abc import Callable, Sequence
from typing import Annotated

import typer

from ..findings import UsageError
from ..report.inert import inert
from ..version import __version__
from .check import check
from .derive import derive
from .reference import cmake_dir, explain, rules, schema

COMMANDS: dict[str, Callable[..., None]] = {
    "check": check,
    "derive": derive,
    "explain": explain,
    "rules": rules,
    "schema": schema,
    "cmake-dir": cmake_dir,
}
_OWN_OPTIONS = ("--help", "-h", "--version")


def _print_version(asked: bool) -> None:
    if asked:
        print(f"yamlcheck {__version__}")
        raise typer.Exit


def _top(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    """Check hipBLASLt and hipSPARSELt library logic. `yamlcheck PATH...` is short for `yamlcheck check PATH...`."""


def run(arguments: Sequence[str]) -> int:
    """The exit code of a command line."""
    arguments = list(arguments) or ["check"]
    if arguments[0] not in (*COMMANDS, *_OWN_OPTIONS):
        arguments.insert(0, "check")
    app = typer.Typer(
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    app.callback()(_top)
    for name, command in COMMANDS.items():
        app.command(name)(command)
    try:
        app(arguments, prog_name="yamlcheck")
    except SystemExit as end:
        return int(end.code or 0)
    except UsageError as error:
        return _fail(str(error), 2)
    except KeyboardInterrupt:
        return 130
    except OSError as error:
        return _fail(f"{error.strerror or error}", 3)
    except Exception as error:
        return _fail(f"internal fault, please report it: {type(error).__name__}: {error}", 3)
    return 0


def _fail(message: str, code: int) -> int:
    print(inert(f"yamlcheck: {message}"), file=sys.stderr)
    return code


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # A pipe gets the same bytes whatever the locale; a terminal gets what it can show.
            encoding, newline = (stream.encoding, None) if stream.isatty() else ("utf-8", "\n")
            stream.reconfigure(encoding=encoding, errors="backslashreplace", newline=newline)
    code = run(sys.argv[1:])
    try:
        sys.stdout.flush()
    except OSError:
        # What is left in the buffer would fail again, and noisily, as Python exits.
        with contextlib.suppress(OSError):
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    sys.exit(code)
