"""The report for people. What matters most comes last, since that is what stays on the screen."""

from collections.abc import Iterator
from typing import TextIO

from ..findings import ERROR, NOTE, SEVERITIES, Finding, Location, counted
from ..results import INTERNAL_ERROR, Report
from .inert import inert
from .sampling import Kind, by_rule, kinds_of, sample
from .terminal import SEVERITY_STYLES, Line, Terminal
from .wording import MISMATCH_HEADINGS, context, mismatch_row, total_findings, totals

FEW = 8  # up to this many findings are shown one by one
MOST_OF_A_RARE_KIND = 10
MOST_RARE_KINDS = 12
MOST_MISMATCH_ROWS = 30
EXAMPLE_LINES = 48  # for the examples of common findings, together

_ADVICE = (
    "Add --select RULE to see one rule, and --all to list every finding. "
    "--write-baseline FILE accepts today's errors and warnings."
)
MOST_RELATED = 5
SOURCE_WIDTH = 110
_MARGIN = "blue"


def write(report: Report, stream: TextIO, *, everything: bool = False) -> None:
    terminal = Terminal(stream)
    if everything:
        _print_mismatches(report, terminal, None)
        for severity in reversed(SEVERITIES):
            terminal.print_lines(line for each in report.findings(severity) for line in _diagnostic(each, terminal))
    else:
        _print_some(report, terminal)
    write_closing(report, stream)


def write_closing(report: Report, stream: TextIO) -> None:
    """The revision, the notices and the totals."""
    terminal = Terminal(stream)
    for line in context(report):
        terminal.print_lines(terminal.flowed([(line, "dim")]))
    terminal.print_lines(terminal.flowed([(totals(report), "bold red" if report.exit_code else "bold green")]))


def _print_mismatches(report: Report, terminal: Terminal, most: int | None) -> None:
    rows = [MISMATCH_HEADINGS, *map(mismatch_row, report.mismatches[:most])]
    if len(rows) == 1:
        return
    if terminal.has_edge and sum(max(map(len, column)) + 2 for column in zip(*rows, strict=True)) > terminal.width:
        values = MISMATCH_HEADINGS.index("values")
        rows = [row[:values] + row[values + 1 :] for row in rows]
    terminal.print_table(rows[0], rows[1:], numeric=("solutions", "files"))
    if hidden := len(report.mismatches) - len(rows[1:]):
        terminal.print((f"and {counted(hidden, 'more row')}", "dim"))
    terminal.print()


def _print_some(report: Report, terminal: Terminal) -> None:
    """Notes get a diagnostic only while there are few findings."""
    kinds = kinds_of(report)
    # What a change repeats is only counted, where there is a fault of another kind for it to bury.
    has_repeats = report.of_a_change and any(kind.severity == ERROR and _is_repeated(kind) for kind in kinds)
    rare = [kind for kind in kinds if _is_rare(kind)]
    if has_repeats and (standing_out := [kind for kind in rare if not _is_repeated(kind)]):
        examples = [_example(report, kind, terminal) for kind in standing_out[:MOST_RARE_KINDS]]
    else:
        _print_mismatches(report, terminal, MOST_MISMATCH_ROWS)
        few = kinds if total_findings(report) <= FEW else [kind for kind in kinds if kind.severity != NOTE]
        if sum(kind.size for kind in few) <= FEW:
            examples = [_example(report, kind, terminal, FEW) for kind in sorted(few, key=lambda kind: kind.urgency)]
            kinds = kinds[len(few) :]
        else:
            examples = [_example(report, kind, terminal) for kind in rare[:MOST_RARE_KINDS]]
            others = [kind for kind in kinds if not any(kind is each for each in rare[:MOST_RARE_KINDS])]
            examples += _common_examples(report, others, terminal)
    terminal.print_lines(line for example in reversed(examples) for line in example)
    if kinds:
        _print_counts(kinds, terminal)


def _is_rare(kind: Kind) -> bool:
    is_a_rare_error = kind.severity == ERROR and kind.size <= MOST_OF_A_RARE_KIND and not kind.is_routine
    return is_a_rare_error or kind.rule == INTERNAL_ERROR


def _is_repeated(kind: Kind) -> bool:
    return sum(len(defect.solutions) or 1 for _, defect in kind.members) > MOST_OF_A_RARE_KIND


def _common_examples(report: Report, kinds: list[Kind], terminal: Terminal) -> Iterator[list[Line]]:
    """One for each rule, while there is room. What --fix repairs comes after the other errors."""
    firsts = {(kind.severity, kind.rule): kind for kind in reversed(kinds) if kind.severity != NOTE}
    room = EXAMPLE_LINES
    for kind in sorted(firsts.values(), key=lambda kind: (kind.severity != ERROR, kind.is_routine, kind.urgency)):
        if room > 0:
            yield (lines := _example(report, kind, terminal))
            room -= len(lines)


def _example(report: Report, kind: Kind, terminal: Terminal, most: int = 1) -> list[Line]:
    repeats = f"{kind.size:,} like this in {counted(len(kind.paths), 'file')}" if kind.size > most else ""
    return [line for finding in report.place(sample([kind], most)) for line in _diagnostic(finding, terminal, repeats)]


def _print_counts(kinds: list[Kind], terminal: Terminal) -> None:
    """The rarest errors come last, so that they stay on a screen of any height."""
    rules = by_rule(kind for kind in kinds if kind.is_fixable) + by_rule(kind for kind in kinds if not kind.is_fixable)
    rows = [
        (f"{kind.severity}[{kind.rule}]", f"{kind.size:,}", f"{len(kind.paths):,}", _way_out(kind))
        for kind in sorted(rules, key=lambda kind: (SEVERITIES.index(kind.severity), kind.size), reverse=True)
    ]
    terminal.print_table(("rule", "count", "files", "to mend, list or hide, add"), rows, numeric=("count", "files"))
    terminal.print_lines([*terminal.flowed([(_ADVICE, "dim")], indent=""), []])


def _way_out(kind: Kind) -> str:
    if kind.is_fixable:
        return "--fix"
    # An error is mended, and not turned off.
    return f"--select {kind.rule} --all" if kind.severity == ERROR else f"--ignore {kind.rule}"


def _diagnostic(finding: Finding, terminal: Terminal, repeats: str = "") -> Iterator[Line]:
    """One finding with its source lines."""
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
