"""Where the values of a text are, found only as far as someone asks."""

import re
from collections.abc import Iterator
from functools import cache, cached_property
from typing import Any, Protocol

from .inline import SCALAR
from .shaped import KEY
from .values import scalar

Span = tuple[int, int]


class Node(Protocol):
    @property
    def span(self) -> Span:
        """The value's offsets; for a block, those of its first line."""

    def child(self, step: Any, occurrence: int) -> "tuple[Span | None, Node] | None":
        """The span of the key, if the step is one, and the value."""


class ParsedNode:
    """A node of any YAML, from parser events."""

    __slots__ = ("items", "keyed", "span", "text")

    def __init__(self, span: Span, text: str = "", keyed: bool = False) -> None:
        self.span = span
        self.text = text
        self.keyed = keyed
        self.items: list[ParsedNode] = []

    def child(self, step: Any, occurrence: int) -> "tuple[Span | None, Node] | None":
        if not self.keyed:
            return (None, self.items[step]) if type(step) is int and 0 <= step < len(self.items) else None
        places = [at for at in range(0, len(self.items), 2) if self.items[at].names(step)]
        if not places or occurrence >= len(places):
            return None
        return self.items[places[occurrence]].span, self.items[places[occurrence] + 1]

    def names(self, key: Any) -> bool:
        return self.text == key if isinstance(key, str) else scalar(self.text) == key


def parsed_node(text: str, offset: int = 0) -> ParsedNode:
    """The first node of `text`, which stands at `offset` in its file. Raises ReadError."""
    from ruamel.yaml import events

    from .events import consume_events

    def build(stream: Iterator[Any]) -> ParsedNode:
        open_nodes = [ParsedNode((offset, offset))]
        for event in stream:
            if isinstance(event, events.NodeEvent):
                span = offset + event.start_mark.index, offset + event.end_mark.index
                node = ParsedNode(span, getattr(event, "value", ""), isinstance(event, events.MappingStartEvent))
                open_nodes[-1].items.append(node)
                if isinstance(event, events.CollectionStartEvent):
                    open_nodes.append(node)
            elif isinstance(event, events.CollectionEndEvent):
                node = open_nodes.pop()
                node.span = node.span[0], offset + event.end_mark.index
            if len(open_nodes) == 1 and open_nodes[0].items:
                return open_nodes[0].items[0]
        return open_nodes[0]

    return consume_events(text, build)


_CONTENT = re.compile(r"(?:[ \n]+|#.*)*")
_ONE_WORD = re.compile(r" +([-\w.]+)\n")
_NUMBER_LIST = re.compile(r"\[[-\w., ]*\]")


@cache
def _block_end(indent: int) -> re.Pattern[str]:
    return re.compile(rf"\n {{0,{indent}}}[^ #\n-]")


class ShapedNode:
    """A node of text that the fast reader accepted, where indentation alone gives the structure."""

    def __init__(self, text: str, start: int, end: int) -> None:
        self._text = text
        self._start = start
        self._end = end

    @classmethod
    def root(cls, text: str) -> "ShapedNode":
        start = _skip(text, 0)
        return cls(text, _skip(text, start + 3) if text.startswith("---", start) else start, len(text))

    @property
    def span(self) -> Span:
        text, start = self._text, self._start
        simple = SCALAR.match(text, start, self._end) or _NUMBER_LIST.match(text, start, self._end)
        line_end = text.find("\n", start, self._end)
        if simple and (simple.end() == self._end or text[simple.end()] == "\n"):
            return simple.span()
        if start == self._end or text.startswith("- ", start) or KEY.match(text, start):
            return start, self._end if line_end < 0 else line_end
        return self._parsed.span

    def child(self, step: Any, occurrence: int) -> tuple[Span | None, Node] | None:
        if self._is_mapping:
            return self._entry(f"{step}:", occurrence)
        if not self._text.startswith("- ", self._start):
            return self._parsed.child(step, occurrence) if self._text.startswith(("[", "{"), self._start) else None
        if type(step) is not int or not 0 <= step < len(self._dashes) - 1:
            return None
        return None, ShapedNode(self._text, _skip(self._text, self._dashes[step] + 1), self._dashes[step + 1])

    @cached_property
    def _is_mapping(self) -> bool:
        return bool(KEY.match(self._text, self._start))

    @cached_property
    def _margin(self) -> str:
        return "\n" + " " * (self._start - self._text.rfind("\n", 0, self._start) - 1)

    @cached_property
    def _parsed(self) -> ParsedNode:
        return parsed_node(self._text[self._start : self._end].rstrip("- "), self._start)

    @cached_property
    def _dashes(self) -> list[int]:
        later = re.compile(f"{self._margin}- ").finditer(self._text, self._start, self._end)
        return [self._start, *(found.end() - 2 for found in later), self._end]

    def _entry(self, key: str, occurrence: int) -> tuple[Span, Node] | None:
        text, start = self._text, self._start_of(key, occurrence)
        if start is None:
            return None
        after_colon = start + len(key)
        if word := _ONE_WORD.match(text, after_colon):
            return (start, after_colon - 1), ParsedNode(word.span(1))
        following = _block_end(len(self._margin) - 1).search(text, after_colon, self._end)
        end = following.start() if following else self._end
        value_start = _skip(text, after_colon)
        value = ShapedNode(text, value_start, end) if value_start < end else ShapedNode(text, after_colon, after_colon)
        return (start, after_colon - 1), value

    def _start_of(self, key: str, occurrence: int) -> int | None:
        text, margin = self._text, self._margin
        if occurrence == -1 and (at := text.rfind(margin + key, self._start, self._end)) >= 0:
            return at + len(margin)
        later = re.compile(re.escape(margin + key)).finditer(text, self._start, self._end)
        starts = [self._start] * text.startswith(key, self._start) + [found.start() + len(margin) for found in later]
        return starts[occurrence] if starts and occurrence < len(starts) else None


def _skip(text: str, start: int) -> int:
    """The offset of the next thing that is neither space nor comment."""
    gap = _CONTENT.match(text, start)
    return gap.end() if gap else start
