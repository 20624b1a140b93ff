"""Where the values of a text are, found only as far as someone asks."""

import re
from collections.abc import Iterator
from functools import cache, lru_cache
from itertools import pairwise
from typing import Any, Final

from .blocks import DASH, KEY, after_asides, column_of, document_start, piece_end, piece_of, value_start
from .errors import ReadError
from .inline import SCALAR
from .pieces import block_indent
from .values import scalar

Span = tuple[int, int]

_NUMBER_LIST: Final = re.compile(r"\[[-\w., ]*\]")
_MOST_REMEMBERED: Final = 2000  # characters of a piece


class Node:
    """A value. `span` has its offsets, or for a block those of its first line."""

    def __init__(self, start: int, end: int) -> None:
        self._span = start, end

    @property
    def span(self) -> Span:
        return self._span

    def child(self, step: Any, occurrence: int) -> "tuple[Span | None, Node] | None":
        """The span of the key, if the step is one, and the value."""
        return None


class _Parsed:
    """A node of any YAML, from parser events. The items of a mapping are its keys and values by turns."""

    __slots__ = ("end", "items", "keyed", "start", "text")

    def __init__(self, start: int, end: int, text: str, keyed: bool) -> None:
        self.start = start
        self.end = end
        self.text = text
        self.keyed = keyed
        self.items: list[_Parsed] | None = None

    def names(self, key: Any) -> bool:
        return self.text == key if isinstance(key, str) else bool(scalar(self.text) == key)


class ParsedNode(Node):
    """Such a node, of a text that stands at `offset` in its file."""

    def __init__(self, parsed: _Parsed, offset: int) -> None:
        super().__init__(parsed.start + offset, parsed.end + offset)
        self._parsed = parsed
        self._offset = offset

    def child(self, step: Any, occurrence: int) -> tuple[Span | None, Node] | None:
        items = self._parsed.items or []
        if not self._parsed.keyed:
            return (
                (None, ParsedNode(items[step], self._offset)) if type(step) is int and 0 <= step < len(items) else None
            )
        places = [at for at in range(0, len(items), 2) if items[at].names(step)]
        if not places or occurrence >= len(places):
            return None
        key, value = (ParsedNode(item, self._offset) for item in items[places[occurrence] :][:2])
        return key.span, value


def parsed_node(text: str) -> Node:
    """The first node of a text. Raises ReadError."""
    return ParsedNode(_parse(text), 0)


def _parse(text: str) -> _Parsed:
    from .events import consume_events

    return consume_events(text, _build)


_parse_small: Final = lru_cache(maxsize=1024)(_parse)


def _build(stream: Iterator[Any]) -> _Parsed:
    from ruamel.yaml import events

    open_nodes: list[_Parsed] = []
    for event in stream:
        if isinstance(event, events.NodeEvent):
            start: Any = event.start_mark
            end: Any = event.end_mark
            node = _Parsed(
                start.index, end.index, getattr(event, "value", ""), isinstance(event, events.MappingStartEvent)
            )
            if open_nodes and (siblings := open_nodes[-1].items) is not None:
                siblings.append(node)
            if isinstance(event, events.CollectionStartEvent):
                node.items = []
                open_nodes.append(node)
        elif isinstance(event, events.CollectionEndEvent):
            node = open_nodes.pop()
            end = event.end_mark
            node.end = end.index
        else:
            continue
        if not open_nodes:
            return node
    return _Parsed(0, 0, "", False)


@cache
def _odd_key(indent: int) -> re.Pattern[str]:
    """A line of a mapping that does not begin with a plain key, or with what belongs to the entry before."""
    return re.compile(rf"\n{' ' * indent}(?![ \n#\]}}-]|\w[\w.]*:[ \n]|\.\.\.|\Z)", re.ASCII)


class BlockNode(Node):
    """A list or a mapping in text that the fast reader accepted, where indentation alone gives the structure."""

    def __init__(self, text: str, start: int, end: int, indent: int) -> None:
        line_end = text.find("\n", start, end)
        super().__init__(start, end if line_end < 0 else line_end)
        self.start = start
        self.indent = indent
        self._text = text
        self._end = end
        self._is_list = DASH.match(text, start) is not None
        self._starts: list[int] | None = None
        self._has_plain_keys: bool | None = None

    @staticmethod
    def root(text: str) -> "BlockNode":
        start = document_start(text)
        return BlockNode(text, start, len(text), column_of(text, start))

    def child(self, step: Any, occurrence: int) -> tuple[Span | None, Node] | None:
        try:
            return self._item(step) if self._is_list else self._entry(step, occurrence)
        except ReadError:  # a piece that is not whole by itself, within one that the reader took as a whole
            return self._parsed(self.start, self._end).child(step, occurrence)

    def plain_key(self, key: str) -> int:
        """The offset of the key's last plain occurrence; -1 if there is none, or if other spellings are about."""
        text = self._text
        if self._has_plain_keys is None:
            is_odd = self._is_list or _odd_key(self.indent).search(text, self.start, self._end) is not None
            self._has_plain_keys = not is_odd
        if not self._has_plain_keys:
            return -1
        at = text.rfind(f"\n{' ' * self.indent}{key}:", self.start, self._end)
        if at >= 0:
            return at + 1 + self.indent
        return self.start if text.startswith(f"{key}:", self.start) else -1

    def _piece_starts(self) -> list[int]:
        """Where each piece begins, and where one after the last would."""
        if self._starts is None:
            text, starts = self._text, [self.start]
            dash = f"\n{' ' * self.indent}-"
            while True:
                if self._is_list:
                    end = text.find(dash, starts[-1], self._end) + 1 or self._end
                    while end < self._end and not DASH.match(text, end + self.indent):
                        end = text.find(dash, end, self._end) + 1 or self._end
                else:
                    end = min(piece_end(text, starts[-1], self.indent, True), self._end)
                starts.append(end + self.indent)
                if end == self._end:
                    break
            self._starts = starts
        return self._starts

    def _item(self, step: Any) -> tuple[Span | None, Node] | None:
        starts = self._piece_starts()
        if type(step) is not int or not 0 <= step < len(starts) - 1:
            return None
        start, end = starts[step], starts[step + 1] - self.indent
        value = self._value(start + 1, end)
        return (None, value) if value else self._parsed(start, end).child(0, -1)

    def _entry(self, key: Any, occurrence: int) -> tuple[Span | None, Node] | None:
        text = self._text
        if occurrence == -1 and isinstance(key, str) and (start := self.plain_key(key)) >= 0:
            return self._entry_at(key, start, min(piece_end(text, start, self.indent, True), self._end))
        starts = self._piece_starts()
        pieces = [(start, following - self.indent) for start, following in pairwise(starts)]
        named = [(start, end) for start, end in pieces if self._names(key, start, end)]
        return self._entry_at(key, *named[occurrence]) if named and occurrence < len(named) else None

    def _names(self, key: Any, start: int, end: int) -> bool:
        if found := KEY.match(self._text, start):
            word = found[found.lastindex or 1]
            return word == key if isinstance(key, str) else bool(scalar(word) == key)
        return not self._text.startswith("...", start) and self._parsed(start, end).child(key, -1) is not None

    def _entry_at(self, key: Any, start: int, end: int) -> tuple[Span | None, Node] | None:
        head = KEY.match(self._text, start)
        if head and (value := self._value(head.end(), end)):
            return (start, head.end() - 1), value
        return self._parsed(start, end).child(key, -1)

    def _value(self, after_head: int, end: int) -> Node | None:
        """None if it takes a parser to tell where the value ends."""
        text = self._text
        start = value_start(text, after_head)
        if start >= end:
            return Node(after_head, after_head)
        inner = block_indent(text, after_head, start, self.indent, not self._is_list)
        if inner >= 0:
            return BlockNode(text, start, end, inner)
        simple = SCALAR.match(text, start)
        if simple and after_asides(text, simple.end()) >= end:
            return Node(start, simple.end())
        numbers = _NUMBER_LIST.match(text, start)
        return _FlowNode(numbers[0], start) if numbers else None

    def _parsed(self, start: int, end: int) -> Node:
        piece = piece_of(self._text, start, end, self.indent)
        return ParsedNode((_parse_small if len(piece) < _MOST_REMEMBERED else _parse)(piece), start - self.indent)


class _FlowNode(Node):
    """A list of numbers on one line, which is parsed only if an item is asked for."""

    def __init__(self, text: str, start: int) -> None:
        super().__init__(start, start + len(text))
        self._text = text

    def child(self, step: Any, occurrence: int) -> tuple[Span | None, Node] | None:
        return ParsedNode(_parse_small(self._text), self.span[0]).child(step, occurrence)
