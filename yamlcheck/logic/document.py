"""A logic file in either layout, as one LogicFile."""

import codecs
import os
import re
from functools import cached_property
from typing import Any

from ..findings import Spot
from ..results import Header
from ..schema.build import Build
from ..schema.gpus import OVERLAY, gfx_name
from ..schema.tables import SECTIONS
from ..yaml.errors import CUT_OFF, ReadError, spot_at
from ..yaml.locate import Locator
from ..yaml.shaped import Declined, Shaped, parse_shaped
from ..yaml.text import decode
from ..yaml.values import Entry
from .skeleton import check_skeleton, is_benchmark_data, refuse_classic

_LARGE = 200_000
_HUGE = 2_000_000
# Sections that no other YAML of a checkout has at its top level.
_TELLTALES = frozenset(SECTIONS) - {"ProblemType", "DeviceNames"}


class LogicFile:
    """`sections` has the mapping layout's keys, whichever layout the file has."""

    def __init__(
        self, text: str, document: list[Any] | dict[Any, Any], shaped: Shaped | None, has_byte_order_mark: bool
    ) -> None:
        self.text = text
        self.has_byte_order_mark = has_byte_order_mark
        self.document = document
        self.is_list = isinstance(document, list)
        self.sections = sections_of(document)
        self.header = header_of(self.sections)
        self.problem_type: dict[Any, Any] = self.sections["ProblemType"]
        self.solutions: list[dict[Any, Any]] = self.sections["Solutions"]
        self.defaults: dict[Any, Any] = self.sections.get("DefaultSolution") or {}
        self.library_type: str = self.sections["LibraryType"]
        self.table_file = ""  # its name, if the table is kept beside the logic
        self.is_shaped = shaped is not None
        self._shaped = shaped or Shaped(document, [], set(), set())

    @property
    def target(self) -> str:
        """The GPU that the kernels are built for. In the overlay, only the schedule name tells the stepping."""
        return OVERLAY if self.header[:2] == (OVERLAY, gfx_name(OVERLAY)) else self.header.architecture

    @cached_property
    def entries(self) -> list[Entry]:
        """Each distinct (key, value) of the solutions and of DefaultSolution, and maybe others."""
        _, entries, covered, _ = self._shaped
        loose = {
            (key, id(value)): (key, value)
            for section in (self.defaults, *self.solutions)
            if id(section) not in covered
            for key, value in section.items()
        }
        return [*entries, *loose.values()]

    @cached_property
    def varying_keys(self) -> set[Any] | None:
        """The solutions agree on every other key. None if that is not known."""
        return self._shaped.varying if self._shaped.covered.issuperset(map(id, self.solutions)) else None


def sections_of(document: list[Any] | dict[Any, Any]) -> dict[str, Any]:
    if isinstance(document, dict):
        return document
    sections = dict(zip(SECTIONS, _with_todays_end(document), strict=False))
    target = sections.get("ArchitectureName")
    if isinstance(target, dict):
        sections.update(ArchitectureName=target.get("Architecture"), CUCount=target.get("CUCount"))
    return sections


def _with_todays_end(items: list[Any]) -> list[Any]:
    """Until January 2024 the library type came one item later. Some files of that time have it in both places."""
    is_late = len(items) == len(SECTIONS) and isinstance(items[-1], str) and items[-2] in (None, items[-1])
    return [*items[:-2], items[-1]] if is_late else items


def check_end_of_list(logic: LogicFile, path: str, build: Build) -> None:
    """Raises ReadError unless the build's loader finds the library type, and nothing after it that it misreads."""
    items = logic.document
    if not isinstance(items, list):
        return
    is_late = _with_todays_end(items) is not items
    if not build.has("library type in item 12"):
        if build.is_seen and not is_late:
            message = f"this checkout's loader reads the library type from item {len(SECTIONS)} of the list"
            raise ReadError("shifted-list", message, Spot(("LibraryType",)), "put `- null` before the library type")
    elif is_late and (items[-2] is None or build.has("file defaults")):
        check_skeleton(items, Locator(path, logic.text, logic.is_shaped))


def header_of(sections: dict[str, Any]) -> Header:
    devices, count = sections.get("DeviceNames"), sections.get("CUCount")
    return Header(
        str(sections["ScheduleName"]),
        str(sections["ArchitectureName"]),
        int(count) if isinstance(count, int | float) and abs(count) < 2**64 else None,
        tuple(map(str, devices)) if isinstance(devices, list) else (),
    )


def parse_logic(source: bytes, path: str = "") -> LogicFile | None:
    """None for YAML that is plainly something else. Raises ReadError."""
    if is_benchmark_data(source):
        return None
    text = decode(source)
    if len(text) > _HUGE and not any(word in text for word in ("OperationType", *_TELLTALES)):
        _without_sections(text, path)
        return None
    shaped: Shaped | None = None
    try:
        shaped = parse_shaped(text)
        document, unsupported = shaped.value, None
    except Declined as declined:
        _refuse_merge_markers(text)
        if len(text) > _LARGE and declined.remainder is not text:
            # The general reader is slow, so a fault is first looked for without what is known to be sound.
            _is_logic(*_parse_any(declined.remainder), Locator(path, declined.remainder, is_shaped=False))
        document, unsupported = _parse_any(text)
    if not _is_logic(document, unsupported, Locator(path, text, shaped is not None)):
        return None
    logic = LogicFile(text, document, shaped, source.startswith(codecs.BOM_UTF8))
    if logic.sections.get("ExactLogic") is None:
        logic.table_file = table_beside(path)
    return logic


def table_beside(path: str) -> str:
    """The name of the file into which some of upstream's branches move a large table, if there is one."""
    return next((os.path.basename(path) + end for end in (".csv.gz", ".csv.xz") if os.path.isfile(path + end)), "")


def _without_sections(text: str, path: str) -> None:
    """A huge text that names no section of logic is judged by its start. Raises ReadError."""
    try:
        _parse_any(text[:_LARGE])
    except ReadError as error:
        if error.help != CUT_OFF:
            raise
    if "Cijk_" in os.path.basename(path):
        raise ReadError(
            "broken-skeleton", "the file has no section of library logic", Spot(line=1), "restore or delete it"
        )


def _is_logic(document: Any, unsupported: ReadError | None, locator: Locator) -> bool:
    """Raises ReadError for what is meant as logic and is not sound."""
    if not isinstance(document, list | dict):
        what = "empty" if document is None else "plain text, not a list or a mapping"
        raise unsupported or ReadError("broken-skeleton", f"the file is {what}", Spot(line=1), "restore or delete it")
    if "Cijk_" not in os.path.basename(locator.path) and not _resembles_logic(document):
        return False
    if unsupported:
        raise unsupported
    refuse_classic(sections_of(document))
    check_skeleton(_with_todays_end(document) if isinstance(document, list) else document, locator)
    return True


def _refuse_merge_markers(text: str) -> None:
    if not any(sign * 7 in text for sign in "<=>|"):
        return
    if marker := re.search(r"^(?:[<>|]{7}(?: .*)?|={7})$", text, re.MULTILINE):
        message = "a merge conflict marker was left in the file"
        raise ReadError("merge-marker", message, spot_at(text, marker.start()), "finish resolving the conflict")


def _parse_any(text: str) -> tuple[Any, ReadError | None]:
    from ..yaml.general import parse_general

    documents, unsupported = parse_general(text)
    return next((document for document in documents if document is not None), None), unsupported


def _resembles_logic(document: list[Any] | dict[Any, Any]) -> bool:
    if isinstance(document, dict):
        return not _TELLTALES.isdisjoint(document)
    return any(
        isinstance(item, dict) and ("MinimumRequiredVersion" in item or (at > 1 and "OperationType" in item))
        for at, item in enumerate(document[:6])
    )
