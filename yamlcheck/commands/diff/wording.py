"""The words that the text and the Markdown of a comparison share."""

import os
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import chain, islice, repeat, takewhile, zip_longest
from typing import NamedTuple

from ...analysis.differences import SOURCE, listed
from ...findings import both, counted, shown
from ...logic.table import Size
from .changes import ALARMS, Comparison, FileChange, Row, Served, Shift, SizeChange, Solution, counts_of

_HEADINGS = ("size", "[M, N, batch, K]", "before", "speed", "after", "speed", "gain", "solution")
_MOST_DIFFERENCES = 4
_WITHOUT_A_KERNEL = {
    "nothing": "no kernel",
    "predicted": "a model's choice",
    "tie": "a tie",
    "unknown": "an undefined result",
}
LEGEND = "A kernel is shown as its tile and DepthU, such as 128x128x64."


class Details(NamedTuple):
    """What is shown of a file, within a limit."""

    settings: list[str]  # the header and the ProblemType, which are never cut
    kernels: list[str]
    sizes: list[tuple[str, ...]]  # a table with its headings, or nothing
    left_out: str


def details(file: FileChange, most: int | None) -> Details:
    """About `most` lines on kernels, and as many on sizes."""
    settings = list(map(str, file.header))
    settings += [f"ProblemType {difference}" for difference in file.problem_type]
    kernels, moves = list(_kernel_lines(file, most)), list(_move_lines(file, most))
    sizes, sizes_left = _size_table(file, most)
    most_moves = most and min(len(moves), max(most // 2, 1))
    most_kernels = most and max(most - (most_moves or 0), 1)
    kernels_left = sum(count for _, count in kernels[len(kernels[:most_kernels]) :])
    counts = (kernels_left, "kernel"), (len(moves) - len(moves[:most_moves]), "kernel pair"), (sizes_left, "size")
    left = [counted(count, f"more {noun}") for count, noun in counts if count]
    lines = [*(line for line, _ in kernels[:most_kernels]), *moves[:most_moves]]
    return Details(settings, lines, sizes, f"... and {both(left)}" if left else "")


def _size_table(file: FileChange, most: int | None) -> tuple[list[tuple[str, ...]], int]:
    """The table without its empty columns, and the number of sizes left out. Each kind of change has its turn."""
    kinds = {
        "moved": sorted(file.moved_sizes, key=lambda change: change.gain),
        "removed": file.removed_sizes,
        "added": file.added_sizes,
        "retimed": sorted(file.retimed_sizes, key=lambda change: change.gain),
    }
    turns = zip_longest(*(repeat(label, len(changes)) for label, changes in kinds.items()))
    shares = Counter(islice(filter(None, chain.from_iterable(turns)), most))
    rows = [_size_row(label, change) for label, changes in kinds.items() for change in changes[: shares[label]]]
    columns = [column for column in zip(_HEADINGS, *rows, strict=True) if any(column[1:])]
    return list(zip(*columns, strict=True)), sum(map(len, kinds.values())) - len(rows)


def _kernel_lines(file: FileChange, most: int | None) -> Iterator[tuple[str, int]]:
    """Each line with the number of kernels that it tells of. Twins that differ in the same way share one."""
    for name, config, code, sizes in file.custom_kernels:
        edits = f"its config has {listed(config, most and _MOST_DIFFERENCES)}; " * bool(config)
        yield f"hand-written kernel {name}: {edits}its code is {code}; it serves {_sizes(sizes, most)}", 1
    alike = defaultdict(list)
    for twins in file.twins:
        if edited := tuple(each for each in twins.differences if each.key != SOURCE):
            alike[edited].append(twins.after)
    for differences, solutions in sorted(alike.items(), key=lambda group: (-len(group[1]), len(group[0]))):
        yield f"edited {_listed(solutions, most)}: {listed(differences)}", len(solutions)
    for verb, solutions_of_side, paired in (
        ("added", file.added_kernels, {twins.after for twins in file.twins}),
        ("removed", file.removed_kernels, {twins.before for twins in file.twins}),
    ):
        if alone := [solution for solution in solutions_of_side if solution not in paired]:
            yield f"{verb} {_listed(alone, most)}", len(alone)


def _listed(solutions: Sequence[Solution], most: int | None) -> str:
    is_cut = most is not None and len(solutions) > 3
    names = ", ".join(f"{solution.position} ({_shape(solution)})" for solution in solutions[: 2 if is_cut else None])
    if is_cut:
        return f"{counted(len(solutions), 'solution')}, such as {names}"
    return f"solution{'s' * (len(solutions) > 1)} {names}"


def _move_lines(file: FileChange, most: int | None) -> Iterator[str]:
    """The line on an edited kernel already says how it differs."""
    edited = {twins[:2] for twins in file.twins}
    for before, after, differences, sizes in file.moves:
        if (before, after) not in edited:
            pair = f"solution {before.position} ({_shape(before)}) to {after.position} ({_shape(after)})"
            yield f"from {pair}, {_sizes(sizes, most)}: {listed(differences, most and _MOST_DIFFERENCES)}"


def _sizes(sizes: Sequence[Size], most: int | None) -> str:
    examples = ", ".join(map(_size, sizes[: most and 1]))
    if len(sizes) < 2:
        return examples or "no row"
    return f"{counted(len(sizes), 'size')} {'such as' if most else 'which are'} {examples}"


def shift_lines(comparison: Comparison, folder: str, most: int | None) -> tuple[str, list[list[str]], str]:
    """A title, a headline and more lines for each of the first shifts, and what is left out."""
    shifts, has_log = comparison.search.shifts, comparison.calls is not None
    title = "Calls of the log" if has_log else "Sizes without a row of their own"
    told = [_shift(shift, folder, most and _MOST_DIFFERENCES, has_log=has_log) for shift in shifts[:most]]
    rest = len(shifts) - len(told)
    return title * bool(shifts), told, f"... and {counted(rest, 'more kernel pair')}" * bool(rest)


def _shift(shift: Shift, folder: str, most: int | None, *, has_log: bool) -> list[str]:
    places = shift.places
    goes = f"{_size(places[0].size)} goes from {_kernel(shift.before)} to {_kernel(shift.after)}"
    if has_log:
        extent = f"{counted(shift.calls, 'call')} of {counted(len(places), 'size')}"
    else:
        columns = zip(*(place.bounds for place in places), strict=True)
        bounds = tuple(-1 if -1 in each else (max if at % 2 else min)(each) for at, each in enumerate(columns))
        extent = f"{counted(len(places), 'region')} within {_size(bounds)}"
    causes = (str(cause._replace(path=cause.path.removeprefix(folder))) for cause in shift.causes)
    lines = [f"{shift.alarm}: {goes}", f"{shift.problem} on {shift.gpu}; {extent}"]
    lines += [f"because {' and '.join(causes)}"] if shift.causes else []
    return [*lines, *filter(None, [listed(shift.differences, most)])]


def _kernel(served: Served) -> str:
    return _shape(served.solution) if served.solution else _WITHOUT_A_KERNEL[served.outcome]


def _shape(solution: Solution | None) -> str:
    if solution is None:
        return "no solution"
    return "x".join(str(length or "?") for length in (*(solution.tile or (None, None)), solution.depth_u))


def _size_row(label: str, change: SizeChange) -> tuple[str, ...]:
    solution = change.after and change.after.solution
    position = str(solution.position) if solution else ""
    return label, _size(change.size), *_served(change.before), *_served(change.after), _percent(change.gain), position


def _size(size: Size) -> str:
    """A range is shown as 1-256 for each dimension, with nothing where it is open."""
    if len(size) == 4:
        return shown(size)
    bounds = ((max(low, 1), "" if high == -1 else high) for low, high in zip(size[::2], size[1::2], strict=True))
    spans = (str(low) if low == high else "any" if (low, high) == (1, "") else f"{low}-{high}" for low, high in bounds)
    return f"[{', '.join(spans)}]"


def _served(row: Row | None) -> tuple[str, str]:
    return (_shape(row.solution), f"{row.speed:.6g}" if row.speed else "") if row else ("", "")


def _percent(gain: float) -> str:
    return f"{gain:+.{0 if abs(gain) >= 0.1 else 1}%}" if gain else ""


def losses(file: FileChange) -> list[str]:
    replaced_by, sizes, slower = file.lost
    lines = [f"the Equality table became {replaced_by}, so no size is matched exactly"] if replaced_by else []
    if sizes:
        example = "such as " * (len(sizes) > 1)
        lines.append(f"{counted(len(sizes), 'tuned size')} removed, {example}{_size(sizes[0].size)}")
    if slower:
        most = "at most " * (len(slower) > 1)
        fall = f"by {most}{_percent(slower[0].gain)[1:]} at {_size(slower[0].size)}"
        lines.append(f"the stored speed of {counted(len(slower), 'size')} fell, {fall}")
    if file.status == "removed" and not file.removed_sizes and file.removed_kernels:
        lines.append(f"the {file.library_type} library is gone")
    return lines


def counts_line(files: Sequence[FileChange]) -> str:
    return "; ".join(
        f"{noun}: " + ", ".join(f"{count:,} {verb}" for verb, count in counts.items() if count)
        for noun, counts in counts_of(files).items()
        if any(counts.values())
    )


def totals(comparison: Comparison, quoted: Callable[[str], str] = str) -> list[str]:
    """The closing sentences. The first is the headline."""
    files, equivalent, problems, search, *_ = comparison
    verb = "would change" if comparison.is_merge else "changed"
    lines = [f"{counted(len(files), 'file')} {verb}." if files or search.shifts else "No difference."]
    if problems and not files:
        lines = ["No difference in what could be compared."]
    if counts := counts_line(files):
        lines.append(f"In all, {counts}.")
    lines += _merge_totals(**comparison.merging) if comparison.is_merge else ()
    lines += _search_totals(comparison, quoted)
    if losing := sum(bool(losses(file)) for file in files):
        lines.append(f"Tuning is lost in {counted(losing, 'file')}.")
    for status, how in ("renamed", "only renamed"), ("changed", "edited, with no change in meaning"):
        if count := sum(file.status == status for file in equivalent):
            lines.append(f"{counted(count, 'file')} {'was' if count == 1 else 'were'} {how}.")
    if problems:
        lines.append(f"{counted(len({problem.path for problem in problems}), 'file')} could not be compared in full.")
    return lines


def _merge_totals(gained: int, faster: int, slower: int, undetermined: int) -> Iterator[str]:
    others = f" For {undetermined:,} more, the stored speeds do not tell." * bool(undetermined)
    gains = counted(gained, "size")
    yield f"The merge gains {gains}, and gives {faster:,} a faster kernel and {slower:,} a slower one.{others}"
    if slower:
        yield "Upstream's script takes the slower kernels too, unless it is given --force_merge false."


def _search_totals(comparison: Comparison, quoted: Callable[[str], str]) -> Iterator[str]:
    tried, moved, undecided, shifts, untried = comparison.search
    if comparison.calls is not None:
        calls = sum(shift.calls for shift in shifts)
        share = f"{calls:,} of {counted(comparison.calls, 'call')} ({calls / comparison.calls:.1%})"
        yield f"Another kernel, or none, for {share}."
    elif tried:
        yield f"Another kernel, or none, for {moved:,} of {counted(tried, 'untuned size')} tried."
    if untried:
        yield f"In {counted(untried, 'more region')}, which --all tries, the tile and the row stay the same."
    alarming = ((alarm, sum(shift.calls for shift in shifts if shift.alarm == alarm)) for alarm in ALARMS[:3])
    unit = "region" if comparison.calls is None else "call"
    if alarms := [f"{alarm} for {counted(count, unit)}" for alarm, count in alarming if count]:
        yield f"Look at these first: {', '.join(alarms)}."
    for reason, count in list(undecided.items())[:2]:
        yield f"For {counted(count, 'size')} the kernel is known on neither side: {quoted(reason)}."


def worst_first(files: Sequence[FileChange], most: int | None) -> list[FileChange]:
    """The files most worth a look, in their order."""
    ranked = sorted(files, key=lambda file: (not losses(file), file.status == "added", -sum(file.counts)))
    return sorted(ranked[:most], key=lambda file: file.path)


def common_folder(files: Sequence[FileChange]) -> str:
    """With its closing separator. It is empty unless leaving it out of each path saves room."""
    levels = zip(*(file.path.split(os.sep)[:-1] for file in files), strict=False)
    folder = "".join(names[0] + os.sep for names in takewhile(lambda names: len(set(names)) == 1, levels))
    return folder if len(folder) > 20 else ""


def status_of(file: FileChange, folder: str) -> str:
    if file.status == "renamed":
        return f"renamed from {(file.old_path or '').removeprefix(folder)}"
    return "" if file.status == "changed" else f"the file is {file.status}"
