"""One finding as a diagnostic with its source lines."""

from collections.abc import Iterator

from ..findings import Finding, Location
from .inert import inert
from .terminal import SEVERITY_STYLES, Line, Terminal

MOST_RELATED = 5
SOURCE_WIDTH = 110
_MARGIN = "blue"


def diagnostic(finding: Finding, terminal: Terminal, repeats: str = "") -> Iterator[Line]:
    at, style = finding.location, SEVERITY_STYLES[finding.severity]
    related = [place for place in finding.related if place[:3] != at[:3]]
    listed = related[:MOST_RELATED]
    gutter = " " * len(str(max(place.line for place in (at, *listed))))
    yield from terminal.flowed([(f"{finding.severity}[{finding.rule}]", style), (f": {finding.message}", "bold")])
    arrow, where = (f"{gutter}--> ", _MARGIN), f"{at.path}:{at.line}:{at.column}"
    solution = "" if finding.solution is None else f" (solution {finding.solution})"
    # The path is never wrapped, so that it can be clicked.
    if not terminal.has_edge or len(solution) <= -len(arrow[0] + where) % terminal.width:
        yield [arrow, where, solution]
    else:
        yield [arrow, where]
        yield [f"{gutter}   {solution}"]
    width = terminal.width - len(gutter) - len(" | ......") if terminal.has_edge else SOURCE_WIDTH
    path = at.path
    for place in sorted((at, *listed), key=lambda place: (place.path != at.path, place[:3])):
        if place.path != path:
            path = place.path
            yield [arrow, f"{path}:{place.line}:{place.column}"]
        yield from _source_lines(place, gutter, width, ("^", style) if place is at else ("-", _MARGIN))
    more = f"also depends on lines {', '.join(str(place.line) for place in related[MOST_RELATED:][:12])}"
    footers = [
        *(("note", note) for note in finding.notes),
        ("note", more if len(related) > MOST_RELATED else ""),
        ("help", finding.help),
        ("in all", repeats),
        ("more", finding.reject and f"yamlcheck explain {finding.reject}"),
    ]
    for name, text in footers:
        if text:
            line: Line = [(f"{gutter} = ", _MARGIN), (name, "bold"), f": {text}"]
            yield from terminal.flowed(line, indent=" " * len(f"{gutter} = {name}: "))
    yield []


def _source_lines(place: Location, gutter: str, width: int, underline: tuple[str, str]) -> Iterator[Line]:
    if not place.source or place.source.isspace():
        return
    first = place.column - 1 - width // 2 if place.column > width - 20 else 0
    source = place.source[first : first + width]
    lead = "..." if first else ""
    tail = "..." if len(place.source) > first + width else ""
    yield [(f"{place.line:>{len(gutter)}} | ", _MARGIN), lead + source + tail]
    mark, style = underline
    if mark == "^" or place.label:
        start, end = place.column - 1 - first, place.end_column - 1 - first
        indent, marks = len(inert(lead + source[:start])), mark * max(len(inert(source[start:end])), 1)
        beside = indent + len(marks) + len(place.label) < width + len("......")
        yield [(f"{gutter} | ", _MARGIN), " " * indent, (f"{marks} {place.label if beside else ''}".rstrip(), style)]
        if place.label and not beside:
            yield [(f"{gutter} | ", _MARGIN), (place.label, style)]
