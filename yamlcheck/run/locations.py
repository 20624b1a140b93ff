"""Lines and suggestions, worked out only for the findings that are shown."""

import contextlib
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

from ..files import read_bytes
from ..findings import Defect, Finding, either
from ..logic.errors import ReadError
from ..logic.locate import Locator
from ..logic.text import decode_for_display
from ..results import FileReport, Occurrence
from ..rules.suggestions import suggestions
from .execute.file_checker import FileChecker
from .filter.format_1 import what_it_is
from .job import Job

MOST_SOLUTIONS_WITH_SUGGESTIONS = 500  # in one file

Suggestions = tuple[tuple[str, Any], ...]


class FindingLocator:
    def __init__(self, checker: FileChecker, jobs: Sequence[Job]) -> None:
        self._checker = checker
        self._jobs = {job.path: job for job in jobs}

    def __call__(self, occurrences: Sequence[Occurrence]) -> list[Finding]:
        """In the order given. One file is open at a time."""
        by_path = defaultdict(list)
        for order, occurrence in enumerate(occurrences):
            by_path[occurrence.file.path].append(order)
        placed: dict[int, Finding] = {}
        for orders in by_path.values():
            placed.update(zip(orders, self._in_one_file([occurrences[order] for order in orders]), strict=True))
        return [placed[order] for order in range(len(occurrences))]

    def _in_one_file(self, occurrences: Sequence[Occurrence]) -> list[Finding]:
        file = occurrences[0].file
        source = _source(file.path)
        own = Locator(file.path, decode_for_display(source), file.result.is_shaped)
        locators = {None: own, file.path: own}
        for path in {spot.file for _, defect, _ in occurrences for spot in defect.related}.difference(locators):
            locators[path] = Locator.of_unknown_shape(str(path), decode_for_display(_source(str(path))))
        rejected = [at for _, defect, at in occurrences if defect.rule == "rejected-solution" and at is not None]
        offers = self._suggestions(file, source, rejected[:MOST_SOLUTIONS_WITH_SUGGESTIONS]) if rejected else {}
        return [
            _finding(file, defect, at, locators, offers.get(at, ()) if defect.rule == "rejected-solution" else ())
            for _, defect, at in occurrences
        ]

    def _suggestions(self, file: FileReport, source: bytes, positions: Sequence[int]) -> dict[int | None, Suggestions]:
        with contextlib.suppress(ReadError):
            opened = self._checker.open(self._jobs[file.path], source)
            if opened and len(opened.logic.solutions) == file.result.solutions:
                return {position: suggestions(opened, position) for position in positions}
        return {}


def _source(path: str) -> bytes:
    try:
        return read_bytes(path)
    except OSError:
        return b""


def _finding(
    file: FileReport, defect: Defect, solution: int | None, locators: Mapping[str | None, Locator], offers: Suggestions
) -> Finding:
    location = locators[None].locate(defect.at.for_solution(solution))
    example = defect.solutions[0] if solution is None and defect.solutions else solution
    related = tuple(locators[spot.file].locate(spot.for_solution(example)) for spot in defect.related)
    identity = "" if solution is None else file.result.identity(solution)
    return Finding(
        defect.rule,
        defect.severity,
        defect.message,
        f"{defect.help}; {_as_help(offers)}" if offers else defect.help,
        location,
        solution,
        defect.key,
        related,
        defect.notes,
        defect.reject,
        defect.clash.breaks_load if defect.clash else None,
        defect.fix is not None,
        offers,
        f"{what_it_is(defect)} {identity}",
    )


def _as_help(offers: Suggestions) -> str:
    values = defaultdict(list)
    for key, value in offers:
        values[key].append(value)
    return "; ".join(f"accepted with {key}: {either(choices)}" for key, choices in values.items())
