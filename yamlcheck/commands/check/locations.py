"""Lines and suggestions, worked out only for the findings that are shown."""

import contextlib
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from typing import TypeVar

from ...analysis.suggestions import Advice, advice_for
from ...files import read_or_empty
from ...findings import EACH, Defect, Finding, Spot, WorkerLost
from ...results import FileReport, Formatter, Listing, Occurrence, occurrences
from ...workspace.settings import Job
from ...workspace.workers import Failed, run_all
from ...workspace.workspace import Workspace
from ...yaml.errors import ReadError
from ...yaml.locate import Locator
from ...yaml.solution_lines import SolutionLines
from ...yaml.text import decode_for_display
from .waivers.ledger import loose_name

_WITH_ADVICE = ("rejected-solution", "register-overflow")
MOST_SOLUTIONS_WITH_ADVICE = 500  # in one file
MOST_SOLUTIONS_ADVISED_BY_A_CHECKOUT = 20  # its code is slower than ours
FILES_WORTH_A_WORKER = 8

Item = TypeVar("Item")
Result = TypeVar("Result")


class FindingLocator:
    """One file is open at a time in each process."""

    def __init__(self, workspace: Workspace, jobs: Sequence[Job]) -> None:
        self._workspace = workspace
        self._jobs = {job.path: job for job in jobs}  # of the files that get advice

    def __call__(self, occurrences: Sequence[Occurrence]) -> list[Finding]:
        """In the order given."""
        by_path = defaultdict(list)
        for occurrence in occurrences:
            by_path[occurrence.file.path].append(occurrence)
        placed = dict(zip(by_path, map(iter, self._in_order(self._placed, list(by_path.values()))), strict=True))
        return [next(placed[occurrence.file.path]) for occurrence in occurrences]

    def formatted(self, files: Sequence[FileReport], formatter: Formatter) -> Iterator[str]:
        """A text for each file that has findings, in order. The workers run `formatter`, so it must be picklable."""
        return self._in_order(partial(self._formatted, formatter), [file for file in files if file.defects])

    def _in_order(self, work: Callable[[Item], Result], items: Sequence[Item]) -> Iterator[Result]:
        workers = min(self._workspace.workers, 1 + len(items) // FILES_WORTH_A_WORKER)
        early: dict[int, Result] = {}
        turn = 0
        for at, result in run_all(partial(_on_item, work, items), range(len(items)), workers):
            if isinstance(result, Failed):
                raise RuntimeError(f"looking up lines: {result.cause}")
            early[at] = result
            while turn in early:
                yield early.pop(turn)
                turn += 1

    def _formatted(self, formatter: Formatter, file: FileReport) -> str:
        locator = _locator(file)
        lines = SolutionLines(locator, file.result.solutions) if any(map(_is_repetitive, file.defects)) else None
        singly: list[Occurrence] = []
        in_bulk: list[tuple[int, int, int, int]] = []  # offset, column, the finding that it repeats, solution
        for defect in file.defects:
            if lines is None or not _is_repetitive(defect):
                singly += occurrences(file, defect)
                continue
            (first, *others), key = defect.solutions, defect.at.path[2]
            model, column = len(singly), lines.column(key)
            singly.append(Occurrence(file, defect, first))
            for position, offset in zip(others, lines.offsets(key, others), strict=True):
                if offset is None:
                    singly.append(Occurrence(file, defect, position))
                else:
                    in_bulk.append((offset, column, model, position))
        findings = self._placed(singly, locator)
        places = [(f.location.line, f.location.column, at, f.solution) for at, f in enumerate(findings)]
        if lines:
            in_bulk.sort()
            numbers = lines.line_numbers([offset for offset, _, _, _ in in_bulk])
            places += [(line, *place[1:]) for line, place in zip(numbers, in_bulk, strict=True)]
        return formatter(Listing(findings, sorted(places)))

    def _placed(self, occurrences: Sequence[Occurrence], own: Locator | None = None) -> list[Finding]:
        file = occurrences[0].file
        own = own or _locator(file)
        locators = {None: own, file.path: own}
        for path in {spot.file for _, defect, _ in occurrences for spot in defect.related}.difference(locators):
            locators[path] = Locator.of_unknown_shape(str(path), decode_for_display(read_or_empty(str(path))))
        rejected = [at for _, defect, at in occurrences if defect.rule in _WITH_ADVICE and at is not None]
        advice = self._advice(file, rejected) if rejected and file.path in self._jobs else {}
        return [_finding(occurrence, locators, advice) for occurrence in occurrences]

    def _advice(self, file: FileReport, positions: Sequence[int]) -> dict[int | None, Advice]:
        with contextlib.suppress(ReadError, WorkerLost):
            opened = self._workspace.open(self._jobs[file.path], read_or_empty(file.path))
            if opened and len(opened.logic.solutions) == file.result.solutions:
                is_slow = opened.judge.is_the_checkouts
                most = MOST_SOLUTIONS_ADVISED_BY_A_CHECKOUT if is_slow else MOST_SOLUTIONS_WITH_ADVICE
                return {position: advice_for(opened, position) for position in positions[:most]}
        return {}


def _locator(file: FileReport) -> Locator:
    return Locator(file.path, decode_for_display(read_or_empty(file.path)), file.result.is_shaped)


def _on_item(work: Callable[[Item], Result], items: Sequence[Item], at: int) -> Result:
    return work(items[at])


def _is_repetitive(defect: Defect) -> bool:
    """Whether its findings differ in nothing but their solution, and stand at the value of one key."""
    at = defect.at
    is_at_a_value = len(at.path) == 3 and at == Spot(("Solutions", EACH, str(at.path[2])))
    return len(defect.solutions) > 1 and is_at_a_value and not (defect.once or defect.related or defect.reject)


def _finding(
    occurrence: Occurrence, locators: Mapping[str | None, Locator], advised: Mapping[int | None, Advice]
) -> Finding:
    file, defect, solution = occurrence
    advice = advised.get(solution) if defect.rule in _WITH_ADVICE else None
    location = locators[None].locate(defect.at.for_solution(solution))
    example = defect.solutions[0] if solution is None and defect.solutions else solution
    related = tuple(locators[spot.file].locate(spot.for_solution(example)) for spot in defect.related)
    identity = "" if solution is None else file.result.identity(solution)
    return Finding(
        defect.rule,
        defect.severity,
        defect.message,
        "; ".join(filter(None, (defect.help, *advice.sentences))) if advice else defect.help,
        location,
        solution,
        defect.key,
        related,
        defect.notes,
        defect.reject,
        defect.clash.breaks_load if defect.clash else None,
        defect.fix is not None,
        advice.suggestions if advice else (),
        f"{loose_name(defect)} {identity}",
    )
