"""The library's search on both sides of a change, for the regions that it can reach or for the calls of a log."""

import math
from collections import Counter, defaultdict
from collections.abc import Collection, Hashable, Iterable, Iterator, Sequence

from ...lookup.hardware import Device, device_of
from ...search.calls import Call, Calls, totals_of
from ...search.files import Entry
from ...search.library import Answer, Library
from ...search.shifts import between_answers, causes_of, has_moved, result_of
from .changes import ALARMS, Place, Search, Served, Shift
from .contents import described
from .regions import changed_regions, explore

Trial = tuple[Place, Answer, Answer]

ENOUGH_REGIONS = 16
SMALLER_TILE = 4  # by area
TILES_OF_A_LARGE_PROBLEM = 64  # of the old size
_TYPICAL = [math.log(length) for length in (4096, 4096, 1, 4096)]


def touched(olds: Sequence[Entry], news: Sequence[Entry]) -> list[tuple[Device, Call]]:
    """The devices and problem types of some changed files. A file that comes or goes may also draw plainer calls."""
    kinds = [{(entry.hardware, entry.gemm, entry.metric): None for entry in side} for side in (olds, news)]
    calls = []
    for hardware, gemm, metric in kinds[1] | kinds[0]:
        device = device_of(hardware.architecture, hardware.cu_count, next(iter(hardware.chip_ids), None))
        is_on_both_sides = all((hardware, gemm, metric) in side for side in kinds)
        gemms = [gemm.as_call()] if is_on_both_sides else [gemm.as_call(), gemm.as_plain_call()]
        calls += [(device, Call((), each, metric=metric)) for each in gemms]
    return list(dict.fromkeys(calls))


def search_regions(old: Library, new: Library, call: Call, *, everything: bool) -> Search:
    """Where a kernel is replaced like for like, no size changes its row or its tile. A few such regions will do."""
    needed, others = changed_regions(old, new, call)
    regions = needed + others
    untried = 0

    def trials() -> Iterator[Trial]:
        nonlocal untried
        moved = 0
        for number, region, before, after in explore(old, new, call, regions):
            if number >= len(needed) and moved >= ENOUGH_REGIONS and not everything:
                untried = len(regions) - number
                return
            is_lost_row = before.outcome == "tuned" and not _has_row(after)
            if is_lost_row or not (_has_row(before) or _has_row(after)):  # a file's own lines tell of the others
                moved += has_moved(before, after)
                bounds = tuple(bound for span in region for bound in (span.floor + 1, span.top or -1))
                yield Place(after.call.size, bounds), before, after

    return _search(trials())._replace(untried=untried)


def search_log(old: Library, new: Library, calls: Calls) -> Search:
    """A call whose way leads past no changed file is not looked up."""
    trials = (
        (Place(call.size, tuple(length for length in call.size for _ in range(2)), count), old.ask(call), new.ask(call))
        for call, count in totals_of(calls).items()
        if old.tables(call) != new.tables(call) or call.gemm.F32XdlMathOp
    )
    return _search(trials)


def _has_row(answer: Answer) -> bool:
    return any(row.size == answer.call.size for row in answer.winners)


def _search(trials: Iterable[Trial]) -> Search:
    tried = moved = 0
    undecided: Counter[str] = Counter()
    places: dict[Hashable, list[Place]] = defaultdict(list)
    examples: dict[Hashable, Trial] = {}
    for place, before, after in trials:
        is_untuned = not (_has_row(before) or _has_row(after))
        tried += is_untuned
        if has_moved(before, after):
            moved += is_untuned
            key = _alarm(before, after), after.call.gemm, result_of(before), result_of(after)
            places[key].append(place)
            if key not in examples or _oddness(place) < _oddness(examples[key][0]):
                examples[key] = place, before, after
        elif after.outcome in ("unknown", "predicted"):
            reason = after.undecided if after.outcome == "unknown" else "a model ranks the kernels at run time"
            undecided[reason or ""] += 1
    shifts = [_shift(*examples[key][1:], sorted(places[key], key=_oddness)) for key in places]
    return Search(tried, moved, undecided, shifts)


def _oddness(place: Place) -> tuple[int, float]:
    """The best example is the commonest call, and then the size nearest to a usual GEMM's."""
    return -place.calls, math.dist(list(map(math.log1p, place.size)), _TYPICAL)


def _alarm(before: Answer, after: Answer) -> str:
    if not after.has_kernel:
        return "no kernel" if after.outcome == "nothing" else "undefined"
    if before.outcome == "nothing":
        return "first kernel"
    if before.chosen and after.chosen:
        old, new = (row.served_by.tile_area for row in (before.chosen, after.chosen))
        if new * SMALLER_TILE <= old <= math.prod(after.call.size[:3]) / TILES_OF_A_LARGE_PROBLEM:
            return "much smaller tile"
    return "another kernel"


def _shift(before: Answer, after: Answer, places: list[Place]) -> Shift:
    problem, gpu = str(after.call.gemm), str(after.library.device)
    found, causes = between_answers(before, after), causes_of(before, after)
    return Shift(_alarm(before, after), problem, gpu, _served(before), _served(after), found, causes, places)


def _served(answer: Answer) -> Served:
    if not (row := answer.chosen):
        return Served(answer.outcome)
    solution = described(row.file.checked, row.served_by.position)
    return Served(answer.outcome, row.file.entry.path, row.position, solution)


def joined(searches: Collection[Search]) -> Search:
    """The alarming shifts come first."""
    tried, moved, untried = (sum(getattr(each, name) for each in searches) for name in ("tried", "moved", "untried"))
    undecided = sum((Counter(search.undecided) for search in searches), Counter[str]())
    shifts = [shift for search in searches for shift in search.shifts]
    shifts.sort(key=lambda shift: (ALARMS.index(shift.alarm), -shift.calls, shift.gpu, shift.problem, shift.places[0]))
    return Search(tried, moved, dict(sorted(undecided.items())), shifts, untried)
