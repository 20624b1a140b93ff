"""The typer application, built from the commands' own declarations."""

import inspect
from typing import Annotated, Any

import typer

from ..version import __version__
from .check import check
from .derive import derive
from .flags import Argument, Command, flags_of
from .reference import cmake_dir, explain, rules, schema

_COMMANDS: tuple[Command, ...] = (check, derive, explain, rules, schema, cmake_dir)


def run_with_typer(arguments: list[str]) -> int:
    app = typer.Typer(
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    app.callback()(_top)
    # The command runs after typer has returned, so that it meets the same error handling either way.
    chosen: list[tuple[Command, dict[str, Any]]] = []
    commands = {command.__name__.replace("_", "-"): command for command in _COMMANDS}
    for name, command in commands.items():
        app.command(name)(_recorder(command, chosen))
    if not arguments or arguments[0] not in (*commands, "--help", "-h", "--version"):
        arguments = ["check", *arguments]
    try:
        app(arguments, prog_name="yamlcheck")
    except SystemExit as end:
        if end.code or not chosen:
            return int(end.code or 0)
    command, values = chosen[0]
    return command(**values) or 0


def _recorder(command: Command, chosen: list[tuple[Command, dict[str, Any]]]) -> Any:
    def record(**values: Any) -> None:
        chosen.append((command, values))

    hints: dict[str, Any] = {}
    for name, (kind, flag) in flags_of(command).items():
        declare: Any = typer.Argument if isinstance(flag, Argument) else typer.Option
        hints[name] = Annotated[kind, declare(*flag.spellings, help=flag.help, metavar=flag.metavar)]
    parameters = [each.replace(annotation=hints[name]) for name, each in inspect.signature(command).parameters.items()]
    vars(record)["__signature__"] = inspect.Signature(parameters)
    record.__annotations__, record.__doc__ = hints, command.__doc__
    return record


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
