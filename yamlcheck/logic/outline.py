"""A file's header, or all but its solutions and rows, read from its ends where its layout allows."""

import contextlib
import os
import re
from itertools import islice
from typing import Any, NamedTuple

from ..files import open_regular
from ..results import Header
from ..schema.tables import LIBRARY_TYPES, SECTIONS
from ..yaml.errors import ReadError
from ..yaml.inline import NotShaped
from ..yaml.shaped import parse_shaped
from ..yaml.text import decode_for_display, read_source
from .document import header_of, parse_logic, sections_of

_HEAD_BYTES = 4096
_PROBLEM_TYPE_START = re.compile(r"^(?:ProblemType:|- \w+:.*\n  \w+:)", re.MULTILINE)
_HEADER = ("ScheduleName", "ArchitectureName", "DeviceNames")
_END_BYTES = 12_000
_ITEM = re.compile(r"^-[ \n]", re.MULTILINE)
_FIRST_LARGE_SECTION = re.compile(r"^(?:DefaultSolution|Solutions|ExactLogic):", re.MULTILINE)
_ONE_WORD = re.compile(r"""\n(?:-|(\w+):) +["']?(\w+)["']? *(?:#.*)?(?=\n|\Z)""")
_NEEDED = {*_HEADER, "ProblemType", "PerfMetric", "LibraryType"}


def read_header(path: str) -> Header | None:
    """None for a file that is not logic. Raises ReadError."""
    with contextlib.suppress(OSError, NotShaped), open_regular(path) as file:
        head = decode_for_display(file.read(_HEAD_BYTES))
        end = _PROBLEM_TYPE_START.search(head)
        sections = sections_of(parse_shaped(head[: end.start() if end else 0]).value)
        if all(sections.get(name) for name in _HEADER):
            return header_of(sections)
    logic = parse_logic(read_source(path), path)
    return logic.header if logic else None


class Outline(NamedTuple):
    header: Header
    problem_type: dict[Any, Any]
    metric: str | None
    library_type: str


def read_outline(path: str) -> Outline | None:
    """None for a file that is not logic. Raises ReadError, though a fault between the two ends goes unseen."""
    sections: dict[str, Any] = {}
    with contextlib.suppress(OSError, NotShaped, ReadError):
        sections = _from_the_ends(path)
    if not (
        sections.keys() >= _NEEDED
        and isinstance(sections["ProblemType"], dict)
        and str(sections["LibraryType"]) in LIBRARY_TYPES
    ):
        logic = parse_logic(read_source(path), path)
        if logic is None:
            return None
        sections = logic.sections
    metric = str(sections["PerfMetric"]) if sections.get("PerfMetric") else None
    return Outline(header_of(sections), sections["ProblemType"], metric, sections["LibraryType"])


def _from_the_ends(path: str) -> dict[str, Any]:
    with open_regular(path) as file:
        head = decode_for_display(file.read(_END_BYTES))
        file.seek(max(os.fstat(file.fileno()).st_size - _END_BYTES, 0))
        words = _ONE_WORD.findall(decode_for_display(file.read()))
    last = [(key, None if word == "null" else int(word) if word.isdecimal() else word) for key, word in words]
    end = _FIRST_LARGE_SECTION.search(head)
    if end is None:
        end = next(islice(_ITEM.finditer(head), SECTIONS.index("Solutions"), None), None)
        last = list(zip(("PerfMetric", "LibraryType"), (word for _, word in last[-2:]), strict=False))
    document = parse_shaped(head[: end.start()]).value if end else None
    return {**sections_of(document), **dict(last)} if isinstance(document, list | dict) else {}
