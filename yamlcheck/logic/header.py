"""A file's header, read without the rest where its layout allows."""

import re

from ..files import open_regular
from ..results import Header
from ..yaml.inline import NotShaped
from ..yaml.shaped import parse_shaped
from ..yaml.text import decode_for_display, read_source
from .document import header_of, parse_logic, sections_of

_HEAD_BYTES = 4096
_PROBLEM_TYPE_START = re.compile(r"^(?:ProblemType:|- \w+:.*\n  \w+:)", re.MULTILINE)
_NEEDED = ("ScheduleName", "ArchitectureName", "DeviceNames")


def read_header(path: str) -> Header | None:
    """None for a file that is not logic. Raises ReadError."""
    try:
        with open_regular(path) as file:
            head = decode_for_display(file.read(_HEAD_BYTES))
        end = _PROBLEM_TYPE_START.search(head)
        sections = sections_of(parse_shaped(head[: end.start() if end else 0]).value)
        if all(sections.get(name) for name in _NEEDED):
            return header_of(sections)
    except (OSError, NotShaped):
        pass
    logic = parse_logic(read_source(path), path)
    return logic.header if logic else None
