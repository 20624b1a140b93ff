"""`yamlcheck drop`."""

import sys
from typing import Annotated

from typer import Argument, Option

from ..commands.drop.file import drop_from
from ..findings import UsageError
from ..report.terminal import Terminal
from ..yaml.errors import ReadError
from .output import standard_output, tell, write_diffs


def drop(
    file: Annotated[str, Argument(metavar="FILE", help="The logic file to edit.")],
    solutions: Annotated[
        list[int] | None,
        Option(
            "--solution", metavar="N", help="Drop the solution at this position, counting from 0. Repeat it for more."
        ),
    ] = None,
    unused: Annotated[bool, Option("--unused", help="Drop the solutions that no row selects.")] = False,
    rows_to: Annotated[
        int | None,
        Option(metavar="N", help="Point the rows of the dropped solutions at solution N, as numbered before the drop."),
    ] = None,
    known_bugs: Annotated[
        str | None, Option(metavar="FILE", help="Renumber this known_bugs.yaml too, besides the checkout's.")
    ] = None,
    diff: Annotated[bool, Option("--diff", help="Print the edit as a patch, and change nothing.")] = False,
) -> int:
    """Remove solutions from a file, and renumber the others and the rows that point at them."""
    if not solutions and not unused:
        raise UsageError("say what to drop, with --solution N or --unused")
    try:
        positions = set(solutions or ())
        dropped = drop_from(file, positions, unused=unused, rows_to=rows_to, known_bugs=known_bugs, write=not diff)
    except ReadError as error:
        tell(f"{file}:{error.at.line or 1}: {error.message}")
        return 1
    with standard_output() as stream:
        write_diffs([dropped.patch] if dropped.patch else [], stream)
        for sentence in dropped.account:
            Terminal(sys.stderr if diff else stream).print_wrapped(sentence)
    if dropped.warning:
        tell(f"warning: after the drop, {dropped.warning}")
    return 0
