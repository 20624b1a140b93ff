"""A derived solution for people: its tile, threads, LDS and registers, and where the stored values differ."""

import sys
from bisect import bisect
from collections.abc import Iterator, Mapping, Sequence
from itertools import accumulate
from typing import Any

from ...derive.registers import Budget
from ...findings import shown
from ...report.terminal import Line, Piece, Terminal
from ...schema.gpus import gpu_named
from ...schema.revisions import base_revision, latest_revision
from .result import DerivedSolution
from .what_if import Trial

BAR_WIDTH = 52
_MARGIN = " " * 11
_OUTCOME_STYLES = {"accepted": "bold green", "unconfirmed": "bold yellow"}
_REGIONS = (
    ("A", "A", "cyan"),
    ("MXSA", "a", "blue"),
    ("MXSB", "b", "blue"),
    ("Metadata", "m", "blue"),
    ("B", "B", "magenta"),
)
_REGISTER_USES = {
    "accumulators": ("C", "green"),
    "operand buffers": ("O", "cyan"),
    "packing": ("P", "magenta"),
    "staged loads": ("L", "blue"),
}
_RESOURCES = {
    "vgprs": "{} vector registers",
    "agprs": "{} for accumulation",
    "sgprs": "{} scalar registers",
    "lds": "{:,} bytes of LDS",
    "occupancy": "occupancy {}",
}
_THE_REST = ("+", "yellow")
_UNUSED = (".", "dim")
_BOOKKEEPING = ("ProblemType", "CUCount", "DeviceNames", "CodeObjectVersion")
_OVERVIEW = (
    ("tile", "{MacroTile0} x {MacroTile1}, DepthU {DepthU}"),
    ("threads", "{NumThreads}, in waves of {WavefrontSize}; {ThreadTile0} x {ThreadTile1} results each"),
    ("matrix", "{MatrixInstruction}, {MIWaveTile} a wave, {MIWaveGroup} waves"),
    ("loads", "A: {NumLoadsA} of width {GlobalReadVectorWidthA}; B: {NumLoadsB} of width {GlobalReadVectorWidthB}"),
    ("loop", "{LoopIters} iterations; prefetch {PrefetchGlobalRead} global, {PrefetchLocalRead} local"),
)


def print_derived(derived: DerivedSolution, terminal: Terminal, *, whole_state: bool) -> None:
    state = derived.state
    outcome = derived.outcome, _OUTCOME_STYLES.get(derived.outcome, "bold red")
    title = f"{derived.path}, solution {derived.solution} ({derived.gpu}, revision {derived.revision}): "
    terminal.print(title, outcome)
    for row in _rows(derived):
        terminal.print_lines(terminal.flowed(row, _MARGIN))
    if whole_state:
        terminal.print_lines([f"  {key}: {shown(state[key], 200)}"] for key in sorted(state, key=str))
    terminal.print()


def print_side_by_side(solutions: Sequence[DerivedSolution], terminal: Terminal, *, whole_state: bool) -> None:
    """Solutions of one file: their main figures, and the parameters in which they differ."""
    first = solutions[0]
    terminal.print(f"{first.path} ({first.gpu}, revision {first.revision})")
    columns = [{**each.stored, **each.state} for each in solutions]
    chosen = {*base_revision().parameters, *latest_revision().parameters, "MIWaveTile", "MIWaveGroup"}
    chosen = {key for key in chosen if any(each.stored.get(key) != first.stored.get(key) for each in solutions)}
    keys = sorted({key for column in columns for key in column if whole_state or key in chosen}, key=str)
    figures = [_figures(each) for each in solutions]
    rows = [(name, *(each.get(name, "") for each in figures)) for name in max(figures, key=len)]
    values = ((key, [column.get(key) for column in columns]) for key in keys)
    differing = [(str(key), *map(shown, row)) for key, row in values if row.count(row[0]) < len(row)]
    terminal.print_table(("", *(f"solution {each.solution}" for each in solutions)), [*rows, (), *differing])
    terminal.print_wrapped("" if differing else "Their parameters are the same.")
    for each in solutions:
        if each.failure:
            terminal.print_wrapped(each.failure.message, (f"solution {each.solution}: ", "bold red"))
    terminal.print()


def _figures(derived: DerivedSolution) -> dict[str, str]:
    state = {key: shown(value) for key, value in derived.state.items()} if derived.outcome == "accepted" else {}
    figures = {
        "outcome": derived.outcome,
        "tile": "MacroTile0" in state and f"{state['MacroTile0']} x {state.get('MacroTile1')}",
        "threads": state.get("NumThreads"),
        "LDS bytes": state.get("LdsNumBytes"),
        "VGPRs": derived.registers and f"at least {derived.registers.needed}",
    }
    return {name: figure for name, figure in figures.items() if figure}


def _rows(derived: DerivedSolution) -> Iterator[Line]:
    state, trial = derived.state, derived.trial
    reason, message, help = derived.failure[:3] if derived.failure else ("", "", "")
    if reason:
        yield _row("reason", f"{message} [{reason}]")
        yield from [_row("help", help)] if help else ()
    yield from _remarks(trial, message) if trial else ()
    # Before the derivation has finished, the state still holds stored values.
    is_accepted = derived.outcome == "accepted"
    if is_accepted:
        yield from _overview(state)
    if is_accepted or reason == "lds-limit":
        yield from _lds({**_lds_of_older_code(derived), **state} if is_accepted else state)
    if derived.registers and (is_accepted or reason == "register-overflow"):
        yield from _registers(derived.registers)
    if derived.generated:
        yield _generated(derived.generated)
    if is_accepted:
        yield from _differences(state, derived.stored)
    yield from _section("engines", derived.disagreements or ())
    if trial and derived.outcome in ("accepted", "unconfirmed"):
        yield from _section("write", [f"{key}: {_as_yaml(value)}" for key, value in trial.write.items()])


def _generated(kernel: Mapping[str, Any]) -> Line:
    counts = [text.format(kernel[key]) for key, text in _RESOURCES.items() if kernel[key] is not None]
    return _row("failed", kernel["message"]) if kernel["message"] else _row("built", ", ".join(counts))


def _remarks(trial: Trial, reported: str) -> Iterator[Line]:
    for finding in trial.findings:
        if finding.message != reported:
            name = finding.severity if finding.new else "remains"
            yield _row(name, f"{finding.message} [{finding.rule}]")
            yield from [_row("help", finding.help)] if finding.help and finding.new else ()
    yield from (_row("note", f"setting {key} has no effect: {why}") for key, why in trial.no_effect.items())


def _as_yaml(value: Any) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key}: {_as_yaml(item)}" for key, item in value.items()) + "}"
    return shown(value, sys.maxsize)


def _section(name: str, texts: Sequence[str]) -> Iterator[Line]:
    return (_row("" if at else name, text) for at, text in enumerate(texts))


def _row(name: str, *pieces: Any) -> Line:
    return [(f"  {name:<9}", "bold"), *pieces]


def _overview(state: Mapping[str, Any]) -> Iterator[Line]:
    values = {key: shown(value) for key, value in state.items()}
    for name, template in _OVERVIEW:
        try:
            if name != "matrix" or state["EnableMatrixInstruction"]:
                yield _row(name, template.format_map(values))
        except KeyError:
            continue  # a hand-written kernel has no such value


def _lds_of_older_code(derived: DerivedSolution) -> dict[str, Any]:
    """The code of an older checkout keeps neither the limit nor the bare size of each region."""
    if not derived.derived.by_checkout or not (gpu := gpu_named(derived.gpu)):
        return {}
    sizes = {f"ldsNumBytes{name}": derived.state.get(f"LdsNumElementsAligned{name}") for name, _, _ in _REGIONS}
    return {"MaxLDS": gpu.lds_bytes, **sizes}


def _lds(state: Mapping[str, Any]) -> Iterator[Line]:
    used, limit = state.get("LdsNumBytes"), state.get("MaxLDS")
    if not (isinstance(used, int) and isinstance(limit, int) and limit > 0 and "ldsNumBytesA" in state):
        return
    yield _row("LDS", f"{used:,} of {limit:,} bytes ({used / limit:.0%})")
    cell_bytes = max(used, limit) / BAR_WIDTH
    cells = [_THE_REST if at * cell_bytes < used else _UNUSED for at in range(BAR_WIDTH)]
    buffers = 1 if state.get("1LDSBuffer") or not state.get("PrefetchGlobalRead") else state.get("NumLdsBlk", 2)
    legend = []
    for name, letter, style in _REGIONS:
        size, offset = state.get(f"ldsNumBytes{name}"), state.get(f"LdsOffset{name}", 0)
        if size:
            legend.append(f"{letter} {name} {size:,} at {offset:,}".removeprefix(f"{name} "))
            for start in (
                offset + number * state.get("LdsOffsetA_Blk", 0) for number in range(min(buffers, BAR_WIDTH))
            ):
                for at in range(int(start / cell_bytes), min(int((start + size - 1) / cell_bytes) + 1, BAR_WIDTH)):
                    cells[max(at, 0)] = letter, style
    yield _bar(cells, used, limit)
    yield _row("", f"{'; '.join(legend)}; {buffers} buffer{'s' * (buffers != 1)}; + padding and other uses")


def _registers(budget: Budget) -> Iterator[Line]:
    needed, limit, uses = budget.needed, budget.limit, budget.uses
    beside = f", and {budget.apart} accumulation registers" if budget.apart else ""
    yield _row("VGPRs", f"at least {needed} of {limit} ({needed / limit:.0%}){beside}")
    ends = list(accumulate(uses.values()))
    marks = [*(_REGISTER_USES.get(use, _THE_REST) for use in uses), _UNUSED]
    cell = max(needed, limit) / BAR_WIDTH
    yield _bar([marks[bisect(ends, at * cell)] for at in range(BAR_WIDTH)], needed, limit)
    drawn = {use: uses[use] for use in _REGISTER_USES if uses.get(use)}
    legend = [f"{_REGISTER_USES[use][0]} {use} {count}" for use, count in drawn.items()]
    legend.append("+ other uses")
    yield _row("", "; ".join(legend if budget.operands else [*legend, "this kernel's operands are not counted"]))


def _bar(cells: Sequence[Piece], used: int, limit: int) -> Line:
    edge = round(BAR_WIDTH * limit / max(used, limit))
    label = " limit" if used <= limit else " over the limit"
    return _row("", "[", *cells[:edge], ("|", "bold red"), *cells[edge:], label)


def _differences(state: Mapping[str, Any], stored: Mapping[str, Any]) -> Iterator[Line]:
    keys = [key for key in state if key in stored and key not in _BOOKKEEPING and not _agree(stored[key], state[key])]
    texts = [f"{key}: stored {shown(stored[key])}, derived {shown(state[key])}" for key in sorted(keys, key=str)]
    return _section("differs", texts)


def _agree(stored: Any, derived: Any) -> bool:
    if isinstance(stored, dict) and isinstance(derived, dict):
        return all(derived.get(key, value) == value for key, value in stored.items())
    return bool(stored == derived)
