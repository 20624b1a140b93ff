"""The answers of `yamlcheck which`: each in full, a log's in sum, or as JSON."""

import json
from collections import Counter
from collections.abc import Sequence
from typing import Any, NamedTuple, TextIO

from ...analysis.differences import listed
from ...findings import counted, shown
from ...lookup.hardware import Device
from ...report.inert import inert_json
from ...report.terminal import Terminal
from ...search.calls import Answer, Call, Calls, Outcome, Row, Step, totals_of
from ...search.library import Library
from ...search.shifts import between_answers
from .since import Libraries, Then

MOST_ROWS = 3
MOST_DIFFERENCES = 8
MOST_PROBLEMS = 20
_MOST_ROWS_KEPT = 20  # an answer with more takes longer to write than to work out again
_LABEL_WIDTH = 13
_INDENT = " " * _LABEL_WIDTH
_OUTCOMES: dict[Outcome, str] = {
    "tuned": "hit a tuned size",
    "range": "hit a range",
    "grid": "go to a grid",
    "predicted": "are ranked at run time",
    "tie": "have several equal kernels",
    "unknown": "cannot be decided",
    "nothing": "find no kernel",
}
_SHOWN_KEYS = ("DepthU", "MatrixInstruction", "MIWaveTile", "WorkGroup", "GlobalSplitU", "StreamK", "WorkGroupMapping")


class _Counted(NamedTuple):
    """A distinct call, with how often it was made."""

    answer: Answer
    then: Then | None
    calls: int

    @property
    def has_moved(self) -> bool:
        return bool(self.then and self.then.has_moved)


def _tile(row: Row) -> str:
    state = row.served_by.state
    return f"{shown(state.get('MacroTile0', '?'))}x{shown(state.get('MacroTile1', '?'))}"


def _parameters(row: Row) -> dict[str, Any]:
    state = row.served_by.state
    values = {key: state.get(key) for key in ("MacroTile0", "MacroTile1", *_SHOWN_KEYS)}
    return {key: value for key, value in values.items() if value and _is_whole(value)}


def _is_whole(value: Any) -> bool:
    """A solution that cannot be derived may hold anything, such as an `inf` that JSON lacks."""
    return all(map(_is_whole, value)) if isinstance(value, list | tuple) else isinstance(value, int)


def _problem(answer: Answer) -> str:
    return f"{answer.call.gemm.transposes} {answer.call.gemm.name}"


def print_answers(libraries: Libraries, calls: Calls, terminal: Terminal, *, is_log: bool, everything: bool) -> bool:
    """True if every call gets a kernel."""
    totals = totals_of(calls)
    answers = []
    for number, (call, count) in enumerate(totals.items(), 1):
        answer, then = libraries.ask(call)
        if everything or not is_log:
            _print_answer(answer, then, libraries.now, terminal, everything=everything)
            if is_log or number < len(totals):
                terminal.print()
        answers.append(_Counted(answer._replace(steps=()), then, count))  # the steps can hold every row of a table
    if is_log:
        _print_summary(answers, libraries.now.device, terminal, with_table=not everything)
    return all(each.answer.has_kernel for each in answers)


def _print_answer(answer: Answer, then: Then | None, library: Library, terminal: Terminal, *, everything: bool) -> None:
    def labelled(label: str, text: str, style: str = "bold") -> None:
        terminal.print_wrapped(text, (f"  {label} ".ljust(_LABEL_WIDTH), style))

    more = f" and {len(answer.call.group):,} more" if answer.call.group else ""
    terminal.print_wrapped(f"for {_problem(answer)} on {library.device}", (f"{shown(answer.call.size)}{more} ", "bold"))
    for step in answer.steps:
        labelled(step.library_type, "ends the search" if step.told == answer.undecided else step.told, "bold cyan")
        _print_rows(step, None if everything else MOST_ROWS, terminal)
    if answer.undecided:
        labelled("undecided" if answer.outcome != "nothing" else "no kernel", answer.undecided, "bold red")
    if row := library.nearest_tuned(answer):
        labelled("nearest", f"the nearest tuned size is {shown(row.size)}, with tile {_tile(row)}")
        terminal.print(_INDENT, f"{row.file.entry.path}:{row.file.line(row.position)}")

    def print_kernel(label: str, row: Row, style: str) -> None:
        labelled(label, row.served_by.name or "without a stored name", style)
        terminal.print(_INDENT, f"{row.file.entry.version.label}:{row.file.line(row.position)}")
        # No-break spaces keep each key beside its value.
        values = [f"{key} {shown(value)}" for key, value in _parameters(row).items() if key in _SHOWN_KEYS]
        facts = f"row {row.position}", f"solution {row.solution}", f"tile {_tile(row)}", *values
        terminal.print_wrapped(", ".join(fact.replace(" ", "\xa0") for fact in facts), (_INDENT, "bold"))

    for row in answer.winners:
        print_kernel("kernel" if answer.chosen else "perhaps", row, "bold green")
    if then and not then.has_moved:
        labelled("before", "the same")
    elif then:
        labelled("before", then.answer.undecided or "", "bold yellow")
        for row in then.answer.winners:
            print_kernel("before", row, "bold yellow")
        labelled("differs", listed(between_answers(then.answer, answer), None if everything else MOST_DIFFERENCES))
        labelled("because", " and ".join(map(str, then.causes)))
    for note in answer.notes:
        labelled("note", note)


def _print_rows(step: Step, most: int | None, terminal: Terminal) -> None:
    """The files of a table, each with the rows that were passed over in it."""
    bullet = f"{_INDENT}- ", "yellow"
    for path in step.paths:
        if len(step.paths) > 1 or not step.winners:  # or it follows with the kernel
            terminal.print(_INDENT, (path, "dim"))
        for row, reason in step.passed_over[:most]:
            if row.file.entry.path == path:
                where = f"row {row.position} on line {row.file.line(row.position)}, {shown(row.size)}"
                terminal.print_wrapped(f"passed over {where} with solution\xa0{row.solution}: {reason}", bullet)
    if most and step.passed_over[most:]:
        terminal.print_wrapped(f"and {counted(len(step.passed_over) - most, 'more row')}, which --all shows", bullet)


def _print_summary(answers: Sequence[_Counted], device: Device, terminal: Terminal, *, with_table: bool) -> None:
    total = sum(each.calls for each in answers)
    terminal.print((f"{counted(total, 'call')} on {device}, {len(answers):,} of them distinct", "bold"))
    calls: Counter[Outcome] = Counter()
    for answer, _, count in answers:
        calls[answer.outcome] += count
    shares = [
        (calls[kind], told) for kind, told in _OUTCOMES.items() if calls[kind] or kind in ("tuned", "grid", "nothing")
    ]
    if answers[0].then:
        shares.append((sum(each.calls for each in answers if each.has_moved), "had another kernel before, or none"))
    for count, told in shares:
        terminal.print(f"  {count:>{len(f'{total:,}')},} {count / total:>6.1%}  {told}")
    if with_table:
        _print_commonest(answers, terminal)


def _print_commonest(answers: Sequence[_Counted], terminal: Terminal) -> None:
    """Calls whose kernel has changed come first, and then those without one."""
    ranked = sorted(answers, key=lambda each: (not each.has_moved, each.answer.has_kernel, -each.calls))
    rows, causes = [], {}
    for answer, then, count in ranked[:MOST_PROBLEMS]:
        size, tile = ",".join(map(str, answer.call.size)), _tile(answer.chosen) if answer.chosen else ""
        if then and then.has_moved:
            tile = f"{_tile(then.answer.chosen) if then.answer.chosen else then.answer.outcome} -> {tile or 'none'}"
            causes[size] = " and ".join(map(str, then.causes))
        rows.append((f"{count:,}", size, answer.outcome, tile, _problem(answer)))
    terminal.print()
    terminal.print_table(("calls", "M,N,batch,K", "result", "tile", "problem"), rows, numeric=("calls",))
    terminal.print()
    for size, cause in causes.items():
        terminal.print_lines(terminal.flowed([(f"{size}:", "bold"), f" {cause}"]))
    rest = (
        f"{counted(len(ranked) - MOST_PROBLEMS, 'more distinct call')} did not fit. " if ranked[MOST_PROBLEMS:] else ""
    )
    terminal.print_wrapped(f"{rest}--all shows the way that each call takes, and its kernel.")


def _winner_json(row: Row) -> dict[str, Any]:
    name, library_type = row.served_by.name, row.file.entry.library_type
    return {**_row_json(row), "name": name, "library_type": library_type, "parameters": _parameters(row)}


def _since_json(answer: Answer, then: Then) -> dict[str, Any]:
    return {
        "before": then.answer.chosen and _winner_json(then.answer.chosen),
        "outcome_before": then.answer.outcome,
        "moved": then.has_moved,
        "differences": [each._asdict() for each in between_answers(then.answer, answer)] if then.has_moved else [],
        "causes": [cause._asdict() for cause in then.causes],
    }


def _answer_json(answer: Answer, library: Library) -> dict[str, Any]:
    winners, nearest = list(map(_winner_json, answer.winners)), library.nearest_tuned(answer)
    return {
        "size": answer.call.size,
        "problem": answer.call.gemm.name,
        "transposes": answer.call.gemm.transposes,
        "gpu": library.device._asdict(),
        "outcome": answer.outcome,
        "undecided": answer.undecided,
        "chosen": winners[0] if answer.chosen else None,
        "candidates": [] if answer.chosen else winners,
        "nearest": nearest and _row_json(nearest),
        "passed_over": [{**_row_json(row), "reason": why} for row, why in answer.passed_over],
        "steps": [
            {"library_type": step.library_type, "paths": step.paths, "result": step.told} for step in answer.steps
        ],
        "notes": answer.notes,
    }


def _row_json(row: Row) -> dict[str, Any]:
    line = row.file.line(row.position)
    return {"path": row.file.entry.path, "row": row.position, "line": line, "size": row.size, "solution": row.solution}


def write_answers_json(libraries: Libraries, calls: Calls, stream: TextIO) -> bool:
    """True if every call gets a kernel."""
    all_served = True
    kept: dict[Call, dict[str, Any]] = {}
    for call, count in calls:
        if (fields := kept.get(call)) is None:
            answer, then = libraries.ask(call)
            all_served &= answer.has_kernel
            fields = _answer_json(answer, libraries.now) | (_since_json(answer, then) if then else {})
            if len(fields["passed_over"]) <= _MOST_ROWS_KEPT:
                kept[call] = fields
        stream.write(inert_json(json.dumps({**fields, "calls": count})) + "\n")
    return all_served
