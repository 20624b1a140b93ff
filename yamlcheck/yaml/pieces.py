"""Reads one piece of block-style text: by itself where its form is plain, and through ruamel.yaml where it is odd.

A piece that is whole YAML alone means the same in its place. One that is not raises NotShaped, and the piece around it
is tried. A tree has few distinct entries, so each is read once and remembered.
"""

import re
from functools import lru_cache
from sys import intern
from typing import Any, Final

from .blocks import DASH, KEY, after_asides, column_of, piece_end, piece_of, value_start
from .errors import ReadError
from .inline import NotShaped, inline_value
from .values import MAX_ITEMS, Entry, mapping, scalar

MAX_PLAIN_DEPTH: Final = 16  # with the depth of a flow, this keeps nesting within the general limit
MEMO_BYTES: Final = 16 * 2**20
ENTRY_OVERHEAD: Final = 250
_ONE_WORD_ENTRY: Final = re.compile(r"(\w{1,200}): (\w+)\n", re.ASCII)  # most new entries: names and indices
# Alone, each of these can be a whole mapping or document. In the place of an entry it is something else.
_NO_KEY: Final = re.compile(r" *(?:[{%\ufeff]|---|\.\.\.|[!&]\S*\s+[{!&]|[!&]\S* *(?:#|\n))")


class BeyondReach(Exception):
    """The piece passes a limit, and so would any piece around it."""


class _Memo:
    """Entries of earlier files too. It starts over when full, which costs little."""

    def __init__(self) -> None:
        self.entries: dict[tuple[str, int], Entry] = {}
        self.size = 0

    def add(self, piece: str, depth: int, entry: Entry) -> None:
        self.size += len(piece) + ENTRY_OVERHEAD
        if self.size > MEMO_BYTES:
            self.entries.clear()
            self.size = 0
        self.entries[piece, depth] = entry


_MEMO: Final = _Memo()


def read_entry(piece: str, indent: int, depth: int) -> Entry:
    """`depth` counts the collections around the one that the piece is part of."""
    entry = _MEMO.entries.get((piece, depth))
    if entry is None:
        entry = parse_entry(piece, indent, depth)
        _MEMO.add(piece, depth, entry)
    return entry


def parse_entry(piece: str, indent: int, depth: int) -> Entry:
    """The same without the memo."""
    try:
        if simple := _ONE_WORD_ENTRY.fullmatch(piece, indent):
            return _key(simple[1], False), scalar(simple[2])
        key, after_key = key_at(piece, indent)
        return key, _value(piece, after_key, indent, depth, True)
    except (NotShaped, ValueError):
        ((key, value),) = _odd(piece, depth, True).items()
        return _one_object(key), value


def read_item(piece: str, indent: int, depth: int) -> Any:
    try:
        return _value(piece, indent + 1, indent, depth, False)
    except NotShaped:
        return _odd(piece, depth, False)[0]


@lru_cache(maxsize=1024)
def read_section(piece: str, indent: int) -> Any:
    """A short item of the top level. Many files have the same header and ProblemType."""
    return read_item(piece, indent, 0)


def key_at(text: str, start: int) -> tuple[Any, int]:
    """The key, and the offset after its colon."""
    found = KEY.match(text, start)
    if found is None:
        raise NotShaped()
    return _key(found[found.lastindex or 1], found.lastindex != 1), found.end()


@lru_cache(maxsize=4096)
def _key(text: str, quoted: bool) -> Any:
    try:
        key = scalar(text, quoted)
    except ValueError:
        raise NotShaped() from None
    if key is None:
        raise NotShaped()
    return _one_object(key)


def _one_object(key: Any) -> Any:
    """One object for each name makes every later lookup a pointer comparison."""
    return intern(key) if isinstance(key, str) else key


def block_indent(text: str, after_head: int, start: int, indent: int, after_key: bool) -> int:
    """The column of the block list or mapping at `start`, or -1 if none can begin there."""
    is_list = DASH.match(text, start) is not None
    if not (is_list or KEY.match(text, start)) or (after_key and text.find("\n", after_head, start) < 0):
        return -1
    if start > after_head + 1 and (tag := after_asides(text, after_head)) < start and column_of(text, tag) <= indent:
        return -1
    column = column_of(text, start)
    return column if column > indent or (column == indent and is_list and after_key) else -1


def _value(piece: str, after_head: int, indent: int, depth: int, after_key: bool) -> Any:
    """What follows a key or a dash, up to the end of the piece."""
    start = value_start(piece, after_head)
    if start == len(piece):
        return None
    inner = block_indent(piece, after_head, start, indent, after_key)
    if inner >= 0:
        return _block(piece, start, inner, depth + 1)
    value, end = inline_value(piece, start)
    if column_of(piece, start) <= indent or after_asides(piece, end) < len(piece):
        raise NotShaped()
    return value


def _block(text: str, start: int, indent: int, depth: int) -> Any:
    if depth > MAX_PLAIN_DEPTH:
        raise NotShaped()
    is_list = text[start] == "-"
    margin = " " * indent
    children: list[Any] = []
    while len(children) < MAX_ITEMS:
        end = piece_end(text, start, indent, not is_list)
        piece = piece_of(text, start, end, indent)
        children.append(read_item(piece, indent, depth) if is_list else read_entry(piece, indent, depth))
        if end == len(text):
            return children if is_list else mapping(children)
        start = end + indent
        if not text.startswith(margin, end) or (is_list and not DASH.match(text, start)):
            raise NotShaped()
    raise BeyondReach()


def _odd(piece: str, depth: int, is_entry: bool) -> Any:
    """The collection that holds the piece alone."""
    from .general import parse_general

    if is_entry and _NO_KEY.match(piece):
        raise NotShaped()
    try:
        documents, unsupported = parse_general(piece, depth)
    except ReadError as error:
        raise BeyondReach() if error.fault == "limit-exceeded" else NotShaped() from None
    # YAML ends a line at these too, so they can hide the start of another piece.
    if unsupported or "\x85" in piece or "\u2028" in piece or "\u2029" in piece:
        raise NotShaped()
    (whole,) = documents
    if type(whole) is not (dict if is_entry else list) or len(whole) != 1:
        raise NotShaped()
    return whole
