"""The commands that describe yamlcheck itself."""

import json
import os
from enum import Enum
from typing import Annotated

from typer import Argument, Option

from ..commands.explain.explanations import Explanation, explanations
from ..commands.explain.pages import rejects_by_subject, rejects_page, rules_page
from ..commands.explain.schemas import config_schema, logic_schema
from ..report.terminal import Line, Terminal, wrap
from ..rules import RULES
from ..schema.tables import table
from ..workspace.settings import Settings
from ..workspace.tuning_configs import tables_here
from .output import standard_output

Revision = Annotated[
    str | None,
    Option(
        metavar="auto|2026-07|latest",
        help="The revision of TensileLite whose parameters to describe. The default, auto, reads them from the "
        "checkout around the current folder. Without a checkout it takes the latest.",
    ),
]
TensileRoot = Annotated[
    str | None, Option(metavar="DIR", help="Read the parameters from the TensileLite in this folder.")
]


class Schema(str, Enum):
    settings = "settings"
    logic = "logic"
    tuning = "tuning"
    baseline = "baseline"


class Listing(str, Enum):
    text = "text"
    markdown = "markdown"


def explain(
    id: Annotated[str, Argument(metavar="NAME", help="The id of a rule or of a reject, or a key such as DepthU.")],
    revision: Revision = None,
    tensile_root: TensileRoot = None,
) -> None:
    """Say what a rule, a reject or a parameter means."""
    settings = Settings(revision=revision, tensile_root=tensile_root)
    found = explanations(id.rpartition("/")[2], lambda: tables_here(settings)[0])
    with standard_output() as stream:
        terminal = Terminal(stream)
        for at, explanation in enumerate(found):
            terminal.print_lines([[]] if at else ())
            _print_explanation(terminal, explanation)


def _print_explanation(terminal: Terminal, explanation: Explanation) -> None:
    terminal.print((explanation.title, "bold"))
    for text in filter(None, explanation.paragraphs):
        terminal.print()
        terminal.print_wrapped(text)
    if any(text for _, text in explanation.facts):
        terminal.print()
    for label, text in explanation.facts:
        terminal.print_wrapped(text, (f"{label + ':':<12}", "bold"))
    for heading, lines in explanation.lists:
        if any(lines):
            terminal.print_lines([[], [(f"{heading}:", "bold")]])
            terminal.print_lines(part for line in lines for part in wrap([f"    {line}"], terminal.width, " " * 8))


def rules(
    rejects: Annotated[
        bool, Option("--rejects", help="List the reasons for which a build rejects a solution.")
    ] = False,
    format: Annotated[Listing, Option(help="With markdown, you get the reference page.")] = Listing.text,
) -> None:
    """List the rules, with one sentence on each."""
    with standard_output() as stream:
        terminal = Terminal(stream)
        if format is Listing.markdown:
            print(rejects_page() if rejects else rules_page(), file=stream)
        elif rejects:
            for listed in rejects_by_subject().values():
                for reason in listed:
                    terminal.print_lines(terminal.flowed([(f"{reason.id:<44}", "bold"), f" {reason.rule}"], " " * 45))
        else:
            for info in (rule.info for rule in RULES.values()):
                line: Line = [(f"{info.id:<23}", "bold"), f" {info.severity:<8} {info.summary}"]
                terminal.print_lines(terminal.flowed(line, " " * 33))


def schema(
    name: Annotated[
        Schema | None, Argument(help="The kind of file. Without one, you get an object that holds every schema.")
    ] = None,
    revision: Revision = None,
    tensile_root: TensileRoot = None,
) -> None:
    """Print a JSON Schema, with which an editor completes and checks a kind of file."""
    settings = Settings(revision=revision, tensile_root=tensile_root)
    printed = _schema(name, settings) if name else {each.value: _schema(each, settings) for each in Schema}
    with standard_output() as stream:
        print(json.dumps(printed, indent=2), file=stream)


def _schema(name: Schema, settings: Settings) -> object:
    if name is Schema.logic:
        return logic_schema(tables_here(settings)[0])
    return config_schema(*tables_here(settings)) if name is Schema.tuning else table(f"{name.value}.schema")


def cmake_dir() -> None:
    """Print the folder that holds Yamlcheck.cmake, for CMAKE_MODULE_PATH."""
    print(os.path.join(os.path.dirname(os.path.dirname(os.path.abspath(__file__))), "cmake").replace(os.sep, "/"))
