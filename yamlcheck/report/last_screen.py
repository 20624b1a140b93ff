"""The end of a long text report: the rare errors, then one line for each common kind of finding."""

from collections.abc import Iterator, Sequence
from itertools import product
from typing import NamedTuple

from ..findings import ERROR, NOTE, SEVERITIES, WARNING, Finding, Severity, counted
from ..results import INTERNAL_ERROR
from .excerpt import heading
from .sampling import Kind
from .terminal import SEVERITY_STYLES, Line, Terminal

MOST_OF_A_RARE_KIND = 10

_ADVICE = (
    "Add --select RULE to see one rule, and --all to list every finding. "
    "--write-baseline FILE accepts today's errors and warnings."
)


class Example(NamedTuple):
    """The first finding of a kind, and the diagnostics that are shown for the kind."""

    kind: Kind
    finding: Finding
    lines: list[Line]


def is_rare(kind: Kind) -> bool:
    return kind.rule == INTERNAL_ERROR or (
        kind.severity == ERROR and kind.size <= MOST_OF_A_RARE_KIND and not kind.is_routine
    )


def last_screen(rare: Sequence[Example], common: list[Kind], terminal: Terminal, room: int) -> list[Line]:
    """What follows the diagnostics of the rare errors. It repeats those in short if it would push one off the screen.

    To fit into `room` rows, notes and then warnings shrink to one sentence, and then rare errors to one line.
    """
    foldings: tuple[tuple[Severity, ...], ...] = ((), (NOTE,), (WARNING, NOTE))
    in_full = terminal.rows([line for example in rare for line in example.lines])
    for folded in foldings[:2]:
        lines = list(_counts(common, folded, terminal))
        if terminal.rows(lines) + in_full <= room:
            return lines
    for repeated, folded in product(range(len(rare), -1, -1), foldings):
        counted_kinds = [*(example.kind for example in rare[repeated:]), *common]
        lines = [*_in_short(rare[:repeated], terminal), *_counts(counted_kinds, folded, terminal)]
        if terminal.rows(lines) <= room:
            break
    return lines


def _in_short(rare: Sequence[Example], terminal: Terminal) -> Iterator[Line]:
    if rare:
        yield [("In short, from above:", "dim")]
        for kind, finding, _ in rare:
            more = f" (and {kind.size - 1} more)" if kind.size > 1 else ""
            yield from heading(finding._replace(message=finding.message + more), terminal, " ")
        yield []


def _way_out(alike: list[Kind]) -> str:
    if alike[0].is_fixable:
        return "--fix"
    if all(map(is_rare, alike)):
        return "(rare: see above)"
    # An error is mended, and not turned off.
    return f"--select {alike[0].rule} --all" if alike[0].severity == ERROR else f"--ignore {alike[0].rule}"


def _counts(kinds: list[Kind], folded: tuple[Severity, ...], terminal: Terminal) -> Iterator[Line]:
    if not kinds:
        return
    groups: dict[tuple[Severity, str, bool], list[Kind]] = {}
    for kind in kinds:
        groups.setdefault((kind.severity, kind.rule, kind.is_fixable), []).append(kind)
    sizes = {group: sum(kind.size for kind in alike) for group, alike in groups.items()}
    ranked = sorted(groups, key=lambda group: (SEVERITIES.index(group[0]), sizes[group]))
    rows = [
        (
            f"{group[0]}[{group[1]}]",
            f"{sizes[group]:,}",
            f"{len(set().union(*(kind.paths for kind in groups[group]))):,}",
            _way_out(groups[group]),
            SEVERITY_STYLES[group[0]],
        )
        for group in ranked
        if group[0] not in folded
    ]
    rows = [("rule", "count", "files", "to mend, list or hide, add", "bold"), *rows] if rows else []
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for name, count, files, flag, style in rows:
        rest = f"  {count:>{widths[1]}}  {files:>{widths[2]}}  {flag}".rstrip()
        yield [(name.ljust(widths[0]), style), (rest, "bold") if style == "bold" else rest]
    for severity in folded:
        if alike := [group for group in reversed(ranked) if group[0] == severity]:
            total = counted(sum(sizes[group] for group in alike), severity)
            rules = ", ".join(dict.fromkeys(rule for _, rule, _ in alike))
            yield from terminal.flowed([(total, SEVERITY_STYLES[severity]), f": {rules}"])
    yield from terminal.flowed([(_ADVICE, "dim")], indent="")
    yield []
