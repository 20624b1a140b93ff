"""Text edits that take items out of a file's list, whichever way the list is written."""

import itertools
import re
from collections.abc import Iterator, Sequence

from ...findings import KeyPath, Spot
from ...yaml.edits import Edit
from ...yaml.locate import Locator
from ...yaml.nodes import Span

_FIRST_NUMBER = re.compile(r"\[ *(-?\d+)[ ,\]]")
_ENDS_IN_DASH = re.compile(r"([ -]*)-(?: +(?:#.*)?)?")


def value_span(locator: Locator, *path: object) -> Span:
    return locator.spans(Spot(path))[1]


def index_spans(locator: Locator, position: int) -> Iterator[Span]:
    """A bad merge can leave a key twice, and the two must not come to disagree."""
    for occurrence in itertools.count():
        _, span, found = locator.spans(Spot(("Solutions", position, "SolutionIndex"), occurrence=occurrence))
        if not found:
            return
        yield span


def row_solution_span(locator: Locator, row: int) -> Span:
    path: KeyPath = ("ExactLogic", row, 1)
    # Going down to the number itself would start a YAML parser for each row.
    plain = _FIRST_NUMBER.match(locator.text, value_span(locator, *path)[0])
    return plain.span(1) if plain else value_span(locator, *path, 0)


def removals(locator: Locator, section: str, positions: Sequence[int], count: int) -> Iterator[Edit]:
    """`positions` are sorted, and leave at least one of the `count` items."""
    is_flow = locator.text[value_span(locator, section)[0]] == "["
    for _, neighbours in itertools.groupby(enumerate(positions), key=lambda pair: pair[1] - pair[0]):
        run = [position for _, position in neighbours]
        if is_flow:
            yield from _from_flow(locator, section, run[0], run[-1], count)
        else:
            yield from _from_block(locator, section, run)


def _from_flow(locator: Locator, section: str, first: int, last: int, count: int) -> Iterator[Edit]:
    """Each item goes with the comma after it, or at the end of the list with the one before it."""
    before, after, edge = (first, last + 1, 0) if last + 1 < count else (first - 1, last, 1)
    yield (value_span(locator, section, before)[edge], value_span(locator, section, after)[edge]), ""


def _from_block(locator: Locator, section: str, run: Sequence[int]) -> Iterator[Edit]:
    text = locator.text
    for position in run:
        line_start, dash = _dash_of(locator, section, position)
        yield (line_start, _end_of_item(text, dash, dash - line_start)), ""
        # In the list layout, the first solution's line also holds the dash of the whole list.
        if (lead := text[line_start:dash]).strip():
            yield _dash_of(locator, section, run[-1] + 1), lead


def _dash_of(locator: Locator, section: str, position: int) -> Span:
    """The offsets of the line that begins an item, and of its dash."""
    text, end = locator.text, value_span(locator, section, position)[0]
    while True:
        line_start = text.rfind("\n", 0, end) + 1
        if found := _ENDS_IN_DASH.fullmatch(text, line_start, end):
            return found.span(1)
        if not line_start:
            raise LookupError(f"item {position} has no dash")
        end = line_start - 1


def _end_of_item(text: str, dash: int, indent: int) -> int:
    """After the last line that is indented below the dash. A comment between two items stays."""
    following = re.compile(rf"\n {{0,{indent}}}[^ #\n]|\Z").search(text, dash)
    assert following
    inner = [found.end() for found in re.compile(rf"\n {{{indent + 1},}}\S.*").finditer(text, dash, following.start())]
    line_end = text.find("\n", inner[-1] if inner else dash)
    return len(text) if line_end < 0 else line_end + 1
