"""The answers of `yamlcheck which`: each in full, a log's in sum, or as JSON."""

from collections import Counter
from typing import Any, TextIO

from ...analysis.differences import listed
from ...findings import counted, shown
from ...report.json_format import write_json_line
from ...report.terminal import Terminal
from ...search.calls import Call, Calls, totals_of
from ...search.library import Answer, Library, Outcome
from ...search.shifts import between_answers, causes_of, has_moved
from ...search.tables import Row, Step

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
_ALWAYS_SHOWN = ("tuned", "grid", "nothing")
_SHOWN_KEYS = ("DepthU", "MatrixInstruction", "MIWaveTile", "WorkGroup", "GlobalSplitU", "StreamK", "WorkGroupMapping")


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


def _because(before: Answer, answer: Answer) -> str:
    return " and ".join(map(str, causes_of(before, answer)))


def print_answers(
    now: Library, then: Library | None, calls: Calls, terminal: Terminal, *, is_log: bool, everything: bool
) -> bool:
    """True if every call gets a kernel."""
    totals = totals_of(calls)
    outcomes, moved, served = Counter[Outcome](), set(), set()  # an answer can hold every row of a table
    for number, (call, count) in enumerate(totals.items(), 1):
        answer, before = now.ask(call), then.ask(call) if then else None
        if everything or not is_log:
            _print_answer(answer, before, terminal, everything=everything)
            if is_log or number < len(totals):
                terminal.print()
        outcomes[answer.outcome] += count
        if answer.has_kernel:
            served.add(call)
        if before and has_moved(before, answer):
            moved.add(call)
    if is_log:
        total = totals.total()
        terminal.print((f"{counted(total, 'call')} on {now.device}, {len(totals):,} of them distinct", "bold"))
        shares = [(outcomes[kind], told) for kind, told in _OUTCOMES.items() if kind in (*outcomes, *_ALWAYS_SHOWN)]
        shares += [(sum(totals[call] for call in moved), "had another kernel before, or none")] if then else []
        for count, told in shares:
            terminal.print(f"  {count:>{len(f'{total:,}')},} {count / total:>6.1%}  {told}")
    if is_log and not everything:
        ranked = sorted(totals.items(), key=lambda each: (each[0] not in moved, each[0] in served, -each[1]))
        _print_first(now, then, ranked, terminal)
    return len(served) == len(totals)


def _print_answer(answer: Answer, before: Answer | None, terminal: Terminal, *, everything: bool) -> None:
    def labelled(label: str, text: str, style: str = "bold") -> None:
        terminal.print_wrapped(text, (f"  {label} ".ljust(_LABEL_WIDTH), style))

    call = answer.call
    more = f" and {len(call.group):,} more" if call.group else ""
    terminal.print_wrapped(f"for {call.gemm} on {answer.library.device}", (f"{shown(call.size)}{more} ", "bold"))
    for step in answer.steps:
        labelled(step.library_type, "ends the search" if step.told == answer.undecided else step.told, "bold cyan")
        _print_rows(step, None if everything else MOST_ROWS, terminal)
    if answer.undecided:
        labelled("undecided" if answer.outcome != "nothing" else "no kernel", answer.undecided, "bold red")
    if row := answer.nearest_tuned:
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
    if before and not has_moved(before, answer):
        labelled("before", "the same")
    elif before:
        labelled("before", before.undecided or "", "bold yellow")
        for row in before.winners:
            print_kernel("before", row, "bold yellow")
        labelled("differs", listed(between_answers(before, answer), None if everything else MOST_DIFFERENCES))
        labelled("because", _because(before, answer))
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


def _print_first(now: Library, then: Library | None, ranked: Calls, terminal: Terminal) -> None:
    rows, causes = [], {}
    for call, count in ranked[:MOST_PROBLEMS]:
        answer = now.ask(call)
        size, tile = ",".join(map(str, call.size)), _tile(answer.chosen) if answer.chosen else ""
        if then and has_moved(before := then.ask(call), answer):
            tile = f"{_tile(before.chosen) if before.chosen else before.outcome} -> {tile or 'none'}"
            causes[size] = _because(before, answer)
        rows.append((f"{count:,}", size, answer.outcome, tile, str(call.gemm)))
    terminal.print()
    terminal.print_table(("calls", "M,N,batch,K", "result", "tile", "problem"), rows, numeric=("calls",))
    terminal.print()
    for size, cause in causes.items():
        terminal.print_lines(terminal.flowed([(f"{size}:", "bold"), f" {cause}"]))
    hidden = len(ranked) - len(rows)
    rest = f"{counted(hidden, 'more distinct call')} did not fit. " if hidden else ""
    terminal.print_wrapped(f"{rest}--all shows the way that each call takes, and its kernel.")


def _winner_json(row: Row) -> dict[str, Any]:
    name, library_type = row.served_by.name, row.file.entry.library_type
    return {**_row_json(row), "name": name, "library_type": library_type, "parameters": _parameters(row)}


def _since_json(before: Answer, answer: Answer) -> dict[str, Any]:
    moved = has_moved(before, answer)
    return {
        "before": before.chosen and _winner_json(before.chosen),
        "outcome_before": before.outcome,
        "moved": moved,
        "differences": [each._asdict() for each in between_answers(before, answer)] if moved else [],
        "causes": [cause._asdict() for cause in causes_of(before, answer)] if moved else [],
    }


def _answer_json(answer: Answer) -> dict[str, Any]:
    winners, nearest = list(map(_winner_json, answer.winners)), answer.nearest_tuned
    return {
        "size": answer.call.size,
        "problem": answer.call.gemm.name,
        "transposes": answer.call.gemm.transposes,
        "gpu": answer.library.device._asdict(),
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


def write_answers_json(now: Library, then: Library | None, calls: Calls, stream: TextIO) -> bool:
    """True if every call gets a kernel."""
    all_served = True
    kept: dict[Call, dict[str, Any]] = {}
    for call, count in calls:
        if (fields := kept.get(call)) is None:
            answer = now.ask(call)
            all_served &= answer.has_kernel
            fields = _answer_json(answer) | (_since_json(then.ask(call), answer) if then else {})
            if len(fields["passed_over"]) <= _MOST_ROWS_KEPT:
                kept[call] = fields
        write_json_line({**fields, "calls": count}, stream)
    return all_served
