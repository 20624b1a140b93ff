"""What a finding and a solution are known by, so that neither lines nor wording nor positions matter."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache
from typing import Any

from ....analysis.identity import Marks, checksum, default_settings, marks_of, plain_value
from ....analysis.judge import without_place
from ....findings import EACH, ERROR, NOTE, WHOLE_FILE, Defect, KeyPath, Spot
from ....logic.document import LogicFile, parse_logic
from ....logic.place import surroundings_of
from ....results import FileResult
from ....schema.revisions import base_revision
from ....yaml.errors import ReadError
from ....yaml.text import read_source
from ....yaml.values import RepeatedKeys

_DIGEST_LENGTH = 16
_WITHOUT_SUBJECT = ("joined-duplicate-size", "missing-gate-key", "sibling-devices", "sibling-range")
# What these point at is not the mistake.
_WITHOUT_VALUES = ("joined-duplicate-size", "duplicate-uid", "no-fallback")


def loose_name(defect: Defect) -> str:
    """What SARIF fingerprints and baselines of format 1 know a finding by."""
    return " ".join(filter(None, (defect.rule, defect.key, "" if defect.rule in _WITHOUT_SUBJECT else defect.subject)))


def name_of(defect: Defect) -> str:
    """A solution has one reject, so which of its keys is blamed first makes no difference."""
    if defect.reject:
        return f"{defect.rule} {defect.subject or defect.reject}"  # the checkout's own rejects share one id
    subject = defect.clash.value if defect.clash else defect.subject  # 1 and '1' are different mistakes
    return " ".join(filter(None, (defect.rule, defect.key, subject)))


def is_on_a_shared_line(defect: Defect) -> bool:
    """Such a mistake is no worse for one more solution that inherits it. A solution that is not derived is."""
    is_of_a_solution = defect.at.path[:1] == ("Solutions",) or defect.reject or defect.rule == "unconfirmed"
    return defect.once and bool(defect.solutions) and not is_of_a_solution


class ExaminedFile:
    """A checked file. It is parsed again only if its solutions or values are asked for."""

    def __init__(self, path: str, result: FileResult) -> None:
        self.path = path
        self.result = result
        self.digest = result.digest[:_DIGEST_LENGTH]
        self.is_judged = result.kind not in ("broken", "other")

    @cached_property
    def purpose(self) -> str:
        """`gfx942 80 Equality`. Files for other hardware often have the same solutions."""
        logic = parsed(self)
        parts = (logic.header.architecture, logic.header.cu_count, logic.library_type) if logic else ()
        return " ".join(str(part) for part in parts if part)

    @cached_property
    def marks(self) -> list[Marks]:
        logic = parsed(self)
        return marks_of(logic) if logic else []

    def names(self, defect: Defect, holders: Sequence[int]) -> dict[str, Sequence[int]]:
        """The defect's name, with a checksum of the values that it points at -> the holders that have those."""
        name = name_of(defect)
        is_all_in_the_name = defect.clash or defect.severity == NOTE or defect.rule in _WITHOUT_VALUES
        logic = None if is_all_in_the_name else parsed(self)
        if logic is None:
            return {name: holders}
        place = tuple(surroundings_of(self.path).place[1:]) if defect.rule.startswith("folder-") else ()
        # A reject depends on more keys than it points at, and its figures show when one of them has changed.
        figures = sorted(re.findall(r"\d+", without_place(defect.message))) if defect.reject else ()
        spots = list(_telling_spots(defect))
        groups = defaultdict(list)
        for holder in holders:
            values = {repr(entry) for spot in spots if (entry := _entry_at(logic, spot, holder))}
            summed = checksum([*sorted(values), *place, *figures])
            groups[f"{name} #{summed}" if summed else name].append(holder)
        return dict(groups)


@lru_cache(maxsize=1)  # a tree's files would not all fit in memory
def parsed(file: ExaminedFile) -> LogicFile | None:
    try:
        return parse_logic(read_source(file.path), file.path) if file.result.kind == "logic" else None
    except ReadError:
        return None


def _telling_spots(defect: Defect) -> Iterator[Spot]:
    """Those whose values are part of the mistake, and stay the same when rows and solutions move."""
    for spot in (defect.at, *defect.related):
        path = spot.path
        if spot.file or not path or (spot.on_key and spot.occurrence == -1):
            continue
        if path[0] == "Solutions":
            is_telling = len(path) > 2 and path[1] in (EACH, *defect.solutions[:1])
        elif path[0] == "ExactLogic":
            is_named = defect.subject and path[2:] == (0,)
            is_telling = len(path) > 1 and spot is defect.at and defect.severity == ERROR and not is_named
        else:
            # Stored checksums were made before gpu-capability also pointed at DataTypeE.
            is_later = defect.rule == "gpu-capability" and spot is not defect.at and path[1:] == ("DataTypeE",)
            is_telling = path not in (("ProblemType",), ("DefaultSolution",)) and not is_later
        if is_telling:
            yield spot


def _entry_at(logic: LogicFile, spot: Spot, holder: int) -> tuple[KeyPath, Any] | None:
    """The key and its value, the same in both layouts. None for a default, and for what is not there."""
    if spot.path[0] == "Solutions" and holder == WHOLE_FILE:
        return None
    *route, key = spot.for_solution(holder).path
    section: Any = logic.sections
    try:
        for step in route:
            section = section[step]
        value = section[key]
    except (LookupError, TypeError):
        return None
    if key == "SolutionIndex" and type(value) is int:
        return None
    if spot.on_key and isinstance(section, RepeatedKeys):
        return (key,), [repr(item) for name, item in section.entries if name == key]
    value = plain_value(value)
    below = spot.path[2:] if spot.path[0] in ("Solutions", "ExactLogic") else spot.path[1:] or spot.path
    return None if value == default_settings(base_revision()).get(key, ()) else (below, value)
