"""The text edits of a drop, in a logic file and in a `known_bugs.yaml`, whichever way their lists are written."""

import contextlib
import itertools
import re
from collections.abc import Iterator, Sequence
from typing import Any

from ...findings import KeyPath, Spot, UsageError
from ...logic.document import LogicFile, parse_logic
from ...workspace.user_files import KnownBugs
from ...yaml.edits import Edit, splice
from ...yaml.errors import ReadError
from ...yaml.locate import Locator
from ...yaml.nodes import Span
from ...yaml.plain_yaml import load_plain_yaml
from ...yaml.text import decode
from .plan import Plan

_FIRST_NUMBER = re.compile(r"\[ *(-?\d+)[ ,\]]")
_ENDS_IN_DASH = re.compile(r"([ -]*)-(?: +(?:#.*)?)?")


def apply_drop(source: bytes, logic: LogicFile, plan: Plan, path: str) -> tuple[bytes, set[int]]:
    """The new bytes, and the lines (from 0) that are gone. Raises RuntimeError unless the result is as planned."""
    locator = Locator(path, logic.text, logic.is_shaped)
    edits = sorted(
        (*_removals(locator, "Solutions", plan.dropped, len(logic.solutions)), *_renumbering(locator, logic, plan))
    )
    edited, _ = splice(source, edits)
    after = parse_logic(edited, path)
    # Compared as text, in which `true` is not 1 and NaN equals itself.
    if after is None or repr(after.sections) != repr(_expected(logic, plan)):
        raise RuntimeError(f"dropping from {path} would change more than was asked, so it is left as it was")
    return edited, _lines_removed(logic.text, edits)


def _renumbering(locator: Locator, logic: LogicFile, plan: Plan) -> Iterator[Edit]:
    for new, old in enumerate(plan.kept):
        if logic.solutions[old].get("SolutionIndex", new) != new:
            for start, end in _index_spans(locator, old):
                yield (start, end), f"{' ' * (start == end)}{new}"
    for row, solution in plan.rows.items():
        yield _row_solution_span(locator, row), str(solution)
    if plan.first_ranked is not None:
        yield _value_span(locator, "Library", "table", 0), str(plan.first_ranked)


def _expected(logic: LogicFile, plan: Plan) -> dict[str, Any]:
    sections = dict(logic.sections)
    solutions = (logic.solutions[position] for position in plan.kept)
    sections["Solutions"] = [
        solution if solution.get("SolutionIndex", at) == at else {**solution, "SolutionIndex": at}
        for at, solution in enumerate(solutions)
    ]
    if plan.rows:
        sections["ExactLogic"] = [
            [row[0], [plan.rows[at], *row[1][1:]]] if at in plan.rows else row
            for at, row in enumerate(sections["ExactLogic"])
        ]
    if plan.first_ranked is not None:
        sections["Library"] = {**sections["Library"], "table": [plan.first_ranked, sections["Library"]["table"][1]]}
    return sections


def follow_drop(bugs: KnownBugs, source: bytes, path: str, logic: LogicFile, plan: Plan) -> tuple[bytes, set[int]]:
    """The new bytes, and the lines that are gone. The entry of a dropped solution goes with it. Raises UsageError."""
    locator, entries = Locator(bugs.path, bugs.text, False), dict(enumerate(bugs.content.get("skips") or ()))
    count, edits, gone = len(entries), [], []
    for skip in bugs.skips.get(bugs.name_of(path) or "", ()):
        named = skip.among(logic.solutions)
        now = next((new for new, old in enumerate(plan.kept) if old in named), None)
        if named and now is None:
            gone.append(skip.position)
            del entries[skip.position]
        elif named and not skip.is_by_name and str(now) != skip.wanted:
            edits.append((_value_span(locator, "skips", skip.position, "solution_index"), str(now)))
            entries[skip.position] = {**entries[skip.position], "solution_index": now}
    if gone and entries:
        edits += _removals(locator, "skips", gone, count)
    elif gone:
        key, value, _ = locator.spans(Spot(("skips",)))
        edits.append(((key[1] if key else 0, len(bugs.text[: value[1]].rstrip())), ": []"))
    edited, _ = splice(source, sorted(edits))
    with contextlib.suppress(ReadError):
        if not edits or load_plain_yaml(decode(edited)) == {**bugs.content, "skips": list(entries.values())}:
            return edited, _lines_removed(bugs.text, sorted(edits))
    raise UsageError(f"cannot renumber {bugs.path} as it is written; name these solutions by solution_name there")


def _lines_removed(text: str, edits: Sequence[Edit]) -> set[int]:
    lines: set[int] = set()
    line = counted_to = 0
    for (start, end), _ in edits:
        line += text.count("\n", counted_to, start)
        counted_to = start
        is_open_ended = end == len(text) and text[start - 1] == "\n" != text[-1]
        lines.update(range(line, line + text.count("\n", start, end) + is_open_ended))
    return lines


def _value_span(locator: Locator, *path: object) -> Span:
    return locator.spans(Spot(path))[1]


def _index_spans(locator: Locator, position: int) -> Iterator[Span]:
    """A bad merge can leave a key twice, and the two must not come to disagree."""
    for occurrence in itertools.count():
        _, span, found = locator.spans(Spot(("Solutions", position, "SolutionIndex"), occurrence=occurrence))
        if not found:
            return
        yield span


def _row_solution_span(locator: Locator, row: int) -> Span:
    path: KeyPath = ("ExactLogic", row, 1)
    # Going down to the number itself would start a YAML parser for each row.
    plain = _FIRST_NUMBER.match(locator.text, _value_span(locator, *path)[0])
    return plain.span(1) if plain else _value_span(locator, *path, 0)


def _removals(locator: Locator, section: str, positions: Sequence[int], count: int) -> Iterator[Edit]:
    """`positions` are sorted, and leave at least one of the `count` items."""
    is_flow = locator.text[_value_span(locator, section)[0]] == "["
    for _, neighbours in itertools.groupby(enumerate(positions), key=lambda pair: pair[1] - pair[0]):
        run = [position for _, position in neighbours]
        if is_flow:
            yield from _from_flow(locator, section, run[0], run[-1], count)
        else:
            yield from _from_block(locator, section, run)


def _from_flow(locator: Locator, section: str, first: int, last: int, count: int) -> Iterator[Edit]:
    """Each item goes with the comma after it, or at the end of the list with the one before it."""
    before, after, edge = (first, last + 1, 0) if last + 1 < count else (first - 1, last, 1)
    yield (_value_span(locator, section, before)[edge], _value_span(locator, section, after)[edge]), ""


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
    text, end = locator.text, _value_span(locator, section, position)[0]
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
