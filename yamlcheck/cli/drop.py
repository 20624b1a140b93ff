"""`yamlcheck drop`."""

import sys
from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from ..findings import UsageError, counted
from ..report.inert import inert
from ..report.terminal import Terminal
from ..schema.tables import LIBRARY_TYPES
from ..yaml.errors import ReadError
from .output import standard_output, write_diffs

if TYPE_CHECKING:
    from ..commands.drop.file import Dropped

MOST_LISTED = 12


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
    from ..commands.drop.file import drop_from

    if not solutions and not unused:
        raise UsageError("say what to drop, with --solution N or --unused")
    try:
        positions = set(solutions or ())
        dropped = drop_from(file, positions, unused=unused, rows_to=rows_to, known_bugs=known_bugs, write=not diff)
    except ReadError as error:
        print(inert(f"yamlcheck: {file}:{error.at.line or 1}: {error.message}"), file=sys.stderr)
        return 1
    with standard_output() as stream:
        write_diffs([dropped.diff] if dropped.diff else [], stream)
        for sentence in _account(dropped, rows_to, is_preview=diff):
            Terminal(sys.stderr if diff else stream).print_wrapped(sentence)
    if dropped.refusals:
        others = f" ({counted(len(dropped.refusals) - 1, 'more row')} too)" if len(dropped.refusals) > 1 else ""
        print(inert(f"yamlcheck: warning: after the drop, {dropped.refusals[0]}{others}"), file=sys.stderr)
    return 0


def _account(dropped: "Dropped", rows_to: int | None, *, is_preview: bool) -> Iterator[str]:
    plan = dropped.plan
    if not plan.dropped:
        has_rows = LIBRARY_TYPES.get(dropped.library_type)
        why = "a row selects every solution" if has_rows else f"a {dropped.library_type} library uses every solution"
        yield f"Nothing to drop: {why}."
        return
    listed = ", ".join(map(str, plan.dropped[:MOST_LISTED])) + ", ..." * (len(plan.dropped) > MOST_LISTED)
    drops, keeps, gives = ("Would drop", "keep", "Would give") if is_preview else ("Dropped", "kept", "Gave")
    yield f"{drops} {counted(len(plan.dropped), 'solution')} ({listed}) and {keeps} {len(plan.kept):,}."
    if plan.redirected and rows_to is not None:
        target = f"solution {rows_to}, whose new position is {plan.kept.index(rows_to)}"
        yield f"{gives} {counted(len(plan.redirected), 'row')} to {target}."
    yield from (f"{'Would update' if is_preview else 'Updated'} {path}." for path in dropped.known_bugs)
    if LIBRARY_TYPES.get(dropped.library_type):
        yield f"Every {'other ' * bool(plan.redirected)}size keeps its kernel."
