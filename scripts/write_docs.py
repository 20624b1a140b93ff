"""Writes the generated pages of `docs/`. `python3 dev.py docs` runs it."""

import inspect
from collections.abc import Iterator
from enum import EnumMeta
from pathlib import Path
from typing import Any, get_args, get_type_hints

from typer.main import get_command

from yamlcheck.cli.app import COMMANDS, application
from yamlcheck.commands.explain.pages import link_to, markdown_table, rules_page

DOCS = Path(__file__).resolve().parents[1] / "docs"


def commands_page() -> str:
    program: Any = get_command(application(COMMANDS, []))
    summaries = ([link_to(name), each.short_help] for name, each in program.commands.items())
    parts = [
        "# Commands",
        "`yamlcheck COMMAND --help` prints the same in the terminal. `python3 dev.py docs` generates this page.",
        markdown_table(["Command", "What it does"], summaries),
        _prose(program.help),
        *_flags(program),
    ]
    for name, command in program.commands.items():
        usage = " ".join(
            ["yamlcheck", name, *(_argument(command, each) for each in command.params if _is_argument(each))]
        )
        parts += [f"## {name}", f"```sh\n{usage}\n```", _prose(command.help), *_flags(command)]
    return "\n\n".join(parts)


def _prose(text: str | None) -> str:
    return " ".join((text or "").split()).replace("<", "\\<")


def _is_argument(parameter: Any) -> bool:
    return parameter.param_type_name == "argument"


def _placeholder(command: Any, parameter: Any) -> str:
    hint = get_type_hints(inspect.unwrap(command.callback))[parameter.name]
    choices = [each.value for kind in (hint, *get_args(hint)) if isinstance(kind, EnumMeta) for each in kind]
    return parameter.metavar or "|".join(choices) or parameter.name.upper()


def _argument(command: Any, parameter: Any) -> str:
    name = _placeholder(command, parameter) + "..." * (parameter.nargs == -1)
    return name if parameter.required else f"[{name}]"


def _flags(command: Any) -> Iterator[str]:
    rows = [_row(command, each) for each in command.params if not each.hidden]
    if rows:
        yield markdown_table(["Argument or flag", "Meaning"], rows)


def _row(command: Any, parameter: Any) -> list[str]:
    if _is_argument(parameter):
        return [f"`{_placeholder(command, parameter)}`", _prose(parameter.help)]
    value = "" if parameter.is_flag else f" {_placeholder(command, parameter)}"
    names = ", ".join(f"`{name}{value}`" for name in (*parameter.opts, *parameter.secondary_opts))
    default = getattr(parameter.default, "value", parameter.default)
    is_told = parameter.is_flag or not isinstance(default, str | int | float) or "default" in _prose(parameter.help)
    notes = "It is required." if parameter.required else "" if is_told else f"The default is `{default}`."
    return [names, f"{_prose(parameter.help)} {notes}".strip()]


PAGES = {"commands.md": commands_page, "rules.md": rules_page}

if __name__ == "__main__":
    for page, text_of in PAGES.items():
        (DOCS / page).write_text(f"{text_of()}\n", encoding="utf-8", newline="\n")
