"""A derived solution for people: its tile, threads and LDS, and where the stored values differ."""

from collections.abc import Iterator, Mapping
from typing import Any

from ..findings import shown
from ..results import DerivedSolution
from .terminal import Line, Terminal

BAR_WIDTH = 64
_OUTCOME_STYLES = {"accepted": "bold green", "unconfirmed": "bold yellow"}
_REGIONS = (
    ("A", "A", "cyan"),
    ("MXSA", "a", "blue"),
    ("MXSB", "b", "blue"),
    ("Metadata", "m", "blue"),
    ("B", "B", "magenta"),
)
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
    terminal.print(
        f"{derived.path}, solution {derived.solution} ({derived.gpu}, revision {derived.revision}): ", outcome
    )
    if derived.reason:
        terminal.print_lines([_row("reason", f"{derived.message} [{derived.reason}]"), _row("help", str(derived.help))])
    # Before the derivation has finished, the state still holds stored values.
    if derived.outcome == "accepted":
        terminal.print_lines(_overview(state))
    if derived.outcome == "accepted" or derived.reason == "lds-limit":
        terminal.print_lines(_lds(state))
    if derived.outcome == "accepted":
        terminal.print_lines(_differences(state, derived.stored))
    terminal.print_lines(_row("" if at else "engines", text) for at, text in enumerate(derived.disagreements or ()))
    if whole_state:
        terminal.print_lines([f"  {key}: {shown(state[key], 200)}"] for key in sorted(state, key=str))
    terminal.print()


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


def _lds(state: Mapping[str, Any]) -> Iterator[Line]:
    used, limit = state.get("LdsNumBytes"), state.get("MaxLDS")
    if not (isinstance(used, int) and isinstance(limit, int) and limit > 0 and "ldsNumBytesA" in state):
        return
    yield _row("LDS", f"{used:,} of {limit:,} bytes ({used / limit:.0%})")
    cell_bytes = max(used, limit) / BAR_WIDTH
    cells = [("+", "yellow") if at * cell_bytes < used else (".", "dim") for at in range(BAR_WIDTH)]
    buffers = 1 if state["1LDSBuffer"] or not state["PrefetchGlobalRead"] else state.get("NumLdsBlk", 2)
    legend = []
    for name, letter, style in _REGIONS:
        size, offset = state.get(f"ldsNumBytes{name}"), state.get(f"LdsOffset{name}", 0)
        for start in (
            (offset + number * state["LdsOffsetA_Blk"] for number in range(min(buffers, BAR_WIDTH))) if size else ()
        ):
            for at in range(int(start / cell_bytes), min(int((start + size - 1) / cell_bytes) + 1, BAR_WIDTH)):
                cells[max(at, 0)] = letter, style
        legend += [f"{letter} {name} {size:,} at {offset:,}".removeprefix(f"{name} ")] if size else []
    cells.insert(round(limit / cell_bytes), ("|", "bold red"))
    yield _row("", "[", *cells, " limit" if used <= limit else " over the limit")
    yield _row("", f"{'; '.join(legend)}; {buffers} buffer{'s' * (buffers != 1)}; + padding and other uses")


def _differences(state: Mapping[str, Any], stored: Mapping[str, Any]) -> Iterator[Line]:
    keys = [key for key in state if key in stored and key not in _BOOKKEEPING and not _agree(stored[key], state[key])]
    for at, key in enumerate(sorted(keys, key=str)):
        yield _row("" if at else "differs", f"{key}: stored {shown(stored[key])}, derived {shown(state[key])}")


def _agree(stored: Any, derived: Any) -> bool:
    if isinstance(stored, dict) and isinstance(derived, dict):
        return all(derived.get(key, value) == value for key, value in stored.items())
    return bool(stored == derived)
