"""The typer application. A command's module is imported only if the command runs or is listed."""

from collections.abc import Callable, Iterable
from functools import partial, wraps
from importlib import import_module
from typing import Annotated, Any

import typer

from ..schema.tables import table
from ..version import __version__

# Each command, and the module that has a function of its name.
COMMANDS = {
    "check": "check",
    "derive": "derive",
    "which": "which",
    "coverage": "which",
    "diff": "diff",
    "drop": "drop",
    "sweep": "sweep",
    "explain": "reference",
    "rules": "reference",
    "schema": "reference",
    "cmake-dir": "reference",
}

Call = Callable[[], int | None]


def dispatch(arguments: list[str]) -> int:
    if not arguments or arguments[0] not in (*COMMANDS, "--help", "-h", "--version"):
        arguments = ["check", *arguments]
    chosen: list[Call] = []
    app = application([arguments[0]] if arguments[0] in COMMANDS else COMMANDS, chosen)
    try:
        app(arguments, prog_name="yamlcheck")
    except SystemExit as end:
        if end.code or not chosen:
            return int(end.code or 0)
    return chosen[0]() or 0


def application(names: Iterable[str], chosen: list[Call]) -> typer.Typer:
    """A command is put in `chosen` to be run later, since typer gives interrupts and broken pipes other exit codes."""
    app = typer.Typer(
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    app.callback()(_top)
    for name in names:
        command = getattr(import_module(f"{__package__}.{COMMANDS[name]}"), name.replace("-", "_"))
        app.command(name, short_help=_first_sentence(command))(_deferred(command, chosen))
    return app


def _first_sentence(command: Callable[..., int | None]) -> str:
    """Left to itself, typer cuts a command's summary off at the edge of the screen."""
    return " ".join((command.__doc__ or "").split()).partition(". ")[0].rstrip(".") + "."


def _deferred(command: Callable[..., int | None], chosen: list[Call]) -> Callable[..., None]:
    @wraps(command)
    def record(**values: Any) -> None:
        chosen.append(partial(command, **values))

    return record


def _print_version(asked: bool) -> None:
    if asked:
        from ..derive import pipeline

        build = "plain Python" if pipeline.__file__.endswith(".py") else "compiled"
        print(f"yamlcheck {__version__} ({build})\nfollows ROCm/rocm-libraries {table('latest')['commit'][:8]}")
        raise typer.Exit


def _top(
    version: Annotated[
        bool,
        typer.Option(
            "--version",
            callback=_print_version,
            is_eager=True,
            help="Print the version, whether it is compiled, and the newest upstream commit that it knows.",
        ),
    ] = False,
) -> None:
    """Check hipBLASLt and hipSPARSELt library logic. `yamlcheck PATH...` is short for `yamlcheck check PATH...`."""
