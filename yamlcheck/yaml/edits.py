"""Changes the bytes of some values, and no others."""

import codecs
import io
import re
from array import array
from bisect import bisect_left
from collections.abc import Iterable
from typing import NamedTuple

from ..findings import DELETE_ENTRY, Spot
from .locate import Locator
from .nodes import Span
from .text import decode

Edit = tuple[Span, str]


class Repair(NamedTuple):
    at: Spot
    text: str  # or DELETE_ENTRY, for the entry of a key, or its last


def apply_repairs(source: bytes, is_shaped: bool, repairs: Iterable[Repair]) -> tuple[bytes, int]:
    """The new bytes, and how many repairs they hold. One that overlaps another is left for a later round."""
    return splice(source, _edits(Locator("", decode(source), is_shaped), repairs))


def _edits(locator: Locator, repairs: Iterable[Repair]) -> list[Edit]:
    return sorted(edit for repair in repairs if (edit := _edit(locator, repair)))


def splice(source: bytes, edits: Iterable[Edit]) -> tuple[bytes, int]:
    """The same for sorted edits of the decoded text."""
    # Offsets are those of the text with plain line ends, so each CRLF before one moves it.
    raw = source.decode("utf-8-sig")
    crlf_offsets = array("q", (found.start() - seen for seen, found in enumerate(re.finditer("\r\n", raw))))
    edited, copied, count = io.BytesIO(), 0, 0
    edited.write(codecs.BOM_UTF8 if source.startswith(codecs.BOM_UTF8) else b"")
    for (start, end), text in edits:
        start, end = start + bisect_left(crlf_offsets, start), end + bisect_left(crlf_offsets, end)
        if start >= copied:
            edited.writelines((raw[copied:start].encode(), text.encode()))
            copied, count = end, count + 1
    edited.write(raw[copied:].encode())
    return edited.getvalue(), count


def _edit(locator: Locator, repair: Repair) -> Edit | None:
    key, value, found = locator.spans(repair.at)
    if not found:
        return None
    if repair.text != DELETE_ENTRY:
        return value, repair.text
    span = _entry_span(locator.text, key[0], value[1]) if key else None
    return (span, "") if span else None


def _entry_span(text: str, start: int, end: int) -> Span | None:
    """An entry with what parts it from its neighbours. A comment beside it stays."""
    line_start = text.rfind("\n", 0, start)
    before = len(text[max(start - 200, 0) : start].rstrip()) + max(start - 200, 0)
    if text[before - 1 : before] == "," and "#" not in text[text.rfind("\n", 0, before) : before]:
        return before - 1, end
    if lead := text[line_start + 1 : start].strip():  # the first entry after a brace or a dash
        gap = r" *,\s*" if lead.endswith("{") else rf" *\n {{{start - line_start - 1}}}(?=\w)"
        following = re.compile(gap).match(text, end)
        return (start, following.end()) if following else None
    rest = re.compile(r" *(#|$)", re.MULTILINE).match(text, end)
    if rest is None or _continues_below(text, end, start - line_start - 1):
        return None
    return (start, rest.start(1)) if rest[1] else (line_start, rest.end())


def _continues_below(text: str, end: int, indent: int) -> bool:
    return bool(re.compile(rf".*\n {{{indent}}}(?:- | +[^ #\n])").match(text, end))
