"""The fast reader, for text in the block style that upstream's tools write.

It walks the top level and its long lists in place, and leaves each small piece to `pieces.py`. Whatever it accepts,
ruamel.yaml reads to the same values; for the rest it raises NotShaped.
"""

from typing import Any, Final, NamedTuple

from .blocks import DASH, KEY, column_of, document_start, is_document_end, piece_end, piece_of, value_start
from .inline import NotShaped
from .pieces import BeyondReach, block_indent, key_at, read_entry, read_item, read_section
from .rows import ROW_START, read_rows
from .solutions import SolutionReader
from .values import MAX_ITEMS, Entry, is_row, mapping

_LONGEST_LIKE_LAST: Final = 1 << 16
_LONGEST_SECTION: Final = 1 << 13  # that is remembered
_LENGTH_SPREAD: Final = 200  # characters by which a solution is seldom shorter than the last
_ROWS_AT_ONCE: Final = 1 << 15  # characters; one odd row slows down only so many


class Shaped(NamedTuple):
    """`entries` holds every entry of the mappings whose id is in `covered`. They differ only in `varying` keys."""

    value: Any
    entries: list[Entry]
    covered: set[int]
    varying: set[Any]


class Declined(NotShaped):
    """`remainder` is the text without the items that were found sound before the trouble. Lines keep their numbers."""

    def __init__(self, remainder: str) -> None:
        super().__init__()
        self.remainder = remainder


def parse_shaped(text: str) -> Shaped:
    reader = _DocumentReader(text)
    try:
        value = reader.document()
    except (NotShaped, BeyondReach):
        raise Declined(reader.remainder()) from None
    solutions = reader.solutions
    return Shaped(value, solutions.entries, solutions.covered, solutions.varying)


class _DocumentReader:
    def __init__(self, text: str) -> None:
        self.solutions = SolutionReader()
        self._text = text
        self._end = 0  # of the last piece read
        self._last_length = 0  # of the last item
        self._odd_rows_until = 0
        self._sound: list[list[int]] = []  # for each list, the lines from its second item up to its last sound one

    def remainder(self) -> str:
        parts, copied = [], 0
        for start, end in self._sound:
            parts += [self._text[copied:start], "\n" * self._text.count("\n", start, end)]
            copied = end
        return "".join([*parts, self._text[copied:]]) if parts else self._text

    def document(self) -> Any:
        text = self._text
        start = document_start(text)
        is_list = DASH.match(text, start) is not None
        if not (is_list or KEY.match(text, start)):
            raise NotShaped()
        indent = column_of(text, start)
        sections: list[Any] = []
        while len(sections) < MAX_ITEMS:
            sections.append(self._section(start, indent, is_list))
            if is_document_end(text, self._end):
                return sections if is_list else mapping(sections)
            start = self._end + indent
            is_level = text.count(" ", self._end, start) == indent and not text.startswith(" ", start)
            if not is_level or is_list != (DASH.match(text, start) is not None):
                break
        raise NotShaped()

    def _section(self, start: int, indent: int, is_item: bool) -> Any:
        """An item of the top level, or an entry as (key, value)."""
        text = self._text
        if is_item or KEY.match(text, start):
            key, after_head = (None, start + 1) if is_item else key_at(text, start)
            inner = value_start(text, after_head)
            column = block_indent(text, after_head, inner, indent, not is_item)
            if column >= 0 and text[inner] == "-":
                items = self._list(inner, column)
                return items if is_item else (key, items)
        self._end = piece_end(text, start, indent, not is_item)
        piece = piece_of(text, start, self._end, indent)
        if not is_item:
            return read_entry(piece, indent, 0)
        return read_section(piece, indent) if len(piece) <= _LONGEST_SECTION else read_item(piece, indent, 0)

    def _list(self, start: int, indent: int) -> list[Any]:
        text = self._text
        items: list[Any] = []
        others = 0
        while True:
            rows = self._rows(start, indent) if items else None
            if rows is not None:
                items += rows
            else:
                items.append(self._item(start, indent))
                others += not is_row(items[-1])
            if len(items) == 1:
                self._sound.append([self._end, self._end])
            elif others > MAX_ITEMS:
                self._sound.pop()  # so that the general reader counts them too
                raise BeyondReach()
            else:  # the last sound item stays, so that what follows it is read in the context that it had
                self._sound[-1][1] = start - indent
            start = self._end + indent
            if text.count(" ", self._end, start) != indent or not DASH.match(text, start):
                return items

    def _rows(self, start: int, indent: int) -> list[Any] | None:
        text = self._text
        if start < self._odd_rows_until or not ROW_START.match(text, start):
            return None
        margin = "\n" + " " * indent
        # The last row of the list is left out, since something else may follow it within reach.
        stretch = text[start : start + _ROWS_AT_ONCE]
        stretch = stretch[: piece_end(stretch, 0, indent - 1, False) if indent else piece_end(stretch, 0, 0, True)]
        length = stretch.rfind(f"{margin}- - ") + 1
        rows = read_rows(stretch[:length], indent) if length else None
        if rows is None:
            self._odd_rows_until = start + len(stretch)
        else:
            self._end = start + length
        return rows

    def _item(self, start: int, indent: int) -> Any:
        text = self._text
        if (solution := self._like_last(start, indent)) is not None:
            return solution
        inner = value_start(text, start + 1)
        column = block_indent(text, start + 1, inner, indent, False)
        self._end = piece_end(text, start, indent, False)
        self._last_length = self._end - inner
        if column >= 0 and text[inner] != "-" and text[self._end - 1] == "\n":
            whole = text[inner : self._end - 1]
            try:
                return self.solutions.like_last(whole, column) or self.solutions.afresh(whole, column)
            except NotShaped:
                pass
        return read_item(piece_of(text, start, self._end, indent), indent, 1)

    def _like_last(self, start: int, indent: int) -> dict[Any, Any] | None:
        """The next dash is quick to find, and is the item's end if what comes before it is a solution like the last."""
        text, inner = self._text, start + 2
        if text[start:inner] != "- ":
            return None
        earliest = inner + max(self._last_length - _LENGTH_SPREAD, 0)
        end = text.find(f"\n{' ' * indent}-", earliest, inner + _LONGEST_LIKE_LAST)
        solution = self.solutions.like_last(text[inner:end], indent + 2) if end >= 0 else None
        if solution is not None:
            self._end, self._last_length = end + 1, end - inner
        return solution
