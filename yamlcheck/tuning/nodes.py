"""A config's values with their places, typed as PyYAML's safe loader types them.

That is not how logic is read: aliases and merges work, quotes make strings, and 010 is eight.
"""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

from ruamel.yaml import events

from ..findings import Spot
from ..yaml.errors import ReadError, ReadFault, spot_at
from ..yaml.events import consume_events
from ..yaml.general import MAX_ALIASED_NODES
from ..yaml.values import MAX_DEPTH

_MERGE = "<<"
_TAG_PREFIX = "tag:yaml.org,2002:"
_MOST_DIGITS = 100
_WORDS = {"": None, "~": None, "null": None, "Null": None, "NULL": None}
_WORDS_TODAY = {**_WORDS, "true": True, "True": True, "false": False, "False": False}
_WORDS_OF_OLD = _WORDS | {
    spell(word): meaning
    for words, meaning in ((("true", "yes", "on"), True), (("false", "no", "off"), False))
    for word in words
    for spell in (str.lower, str.title, str.upper)
}
_INTEGER = re.compile(r"[-+]?(?:0b_*[01][01_]*|0x_*[0-9a-fA-F][0-9a-fA-F_]*|(0[0-7_]+)|0|[1-9][0-9_]*)")
_FLOAT = re.compile(r"(?:[-+]?[0-9][0-9_]*\.[0-9_]*|\.[0-9][0-9_]*)(?:[eE][-+][0-9]+)?")


@dataclass(eq=False, slots=True)
class Node:
    """An alias is a node of its own, which shares the anchor's value and children."""

    value: Any
    spot: Spot
    line: int
    start: int
    end: int
    items: list["Node"] = field(default_factory=list)  # of a list
    entries: list[tuple["Node", "Node"]] = field(default_factory=list)  # of a mapping, as written
    fields: dict[Any, tuple["Node", "Node"]] = field(default_factory=dict)  # those that count, merged ones included
    is_flow: bool = False
    holds_anchor: bool = False
    size: int = 1  # in nodes, with aliases expanded
    depth: int = 0

    def get(self, key: str) -> "Node | None":
        """None too for a null, which the tuner mostly takes for absent."""
        node = self.fields[key][1] if key in self.fields else None
        return None if node is None or node.value is None else node


def read_nodes(text: str, *, old_booleans: bool) -> Node:
    """Raises ReadError."""
    return consume_events(text, partial(_read, text, _WORDS_OF_OLD if old_booleans else _WORDS_TODAY))


def _read(text: str, words: dict[str, Any], stream: Iterator[Any]) -> Node:
    reader, root = _Reader(text, words, stream), None
    for event in stream:
        if isinstance(event, events.DocumentStartEvent) and root:
            raise reader.error("unsupported-yaml", "a second YAML document, which the tuner cannot read", event)
        if isinstance(event, events.NodeEvent):
            root = reader.node(event, Spot())
    return root or Node(None, Spot(), 1, 0, 0)


class _Reader:
    def __init__(self, text: str, words: dict[str, Any], stream: Iterator[Any]) -> None:
        self._text = text
        self._words = words
        self._stream = stream
        self._anchors: dict[str, Node] = {}
        self._aliased = 0

    def error(self, fault: ReadFault, message: str, event: Any) -> ReadError:
        return ReadError(fault, message, spot_at(self._text, event.start_mark.index))

    def node(self, event: Any, spot: Spot) -> Node:
        node = Node(None, spot, event.start_mark.line + 1, event.start_mark.index, event.end_mark.index)
        if isinstance(event, events.AliasEvent):
            node = self._alias(event, node)
        if len(spot.path) + node.depth > MAX_DEPTH:
            raise self.error("limit-exceeded", f"nesting passes the limit of {MAX_DEPTH} levels", event)
        if isinstance(event, events.AliasEvent):
            return node
        tag = str(event.tag or "!").removeprefix(_TAG_PREFIX)
        if tag not in ("!", "str", "int", "float", "bool", "null", "seq", "map"):
            raise self.error("unsupported-yaml", f"the tag {tag}, which the tuner does not read", event)
        if isinstance(event, events.ScalarEvent):
            node.value = self._scalar(event, tag)
        else:
            self._fill(node, event)
        if event.anchor in self._anchors:
            raise self.error("unsupported-yaml", f"a second anchor &{event.anchor}, which the tuner refuses", event)
        if event.anchor:
            node.holds_anchor = True
            self._anchors[event.anchor] = node
        return node

    def _alias(self, event: Any, place: Node) -> Node:
        if event.anchor not in self._anchors:
            raise self.error("syntax-error", f"the alias *{event.anchor} has no finished anchor before it", event)
        target = self._anchors[event.anchor]
        self._aliased += target.size
        if self._aliased > MAX_ALIASED_NODES:
            raise self.error("limit-exceeded", f"aliases expand past the limit of {MAX_ALIASED_NODES:,} values", event)
        return replace(target, spot=place.spot, line=place.line, start=place.start, end=place.end, holds_anchor=False)

    def _scalar(self, event: Any, tag: str) -> Any:
        text: str = event.value
        if tag == "str" or (event.style and tag == "!"):
            return text
        if tag == "bool" and text.lower() in _WORDS_OF_OLD:
            return _WORDS_OF_OLD[text.lower()]
        if text in self._words:
            return self._words[text]
        if integer := _INTEGER.fullmatch(text):
            if len(text) > _MOST_DIGITS:
                raise self.error("limit-exceeded", f"a number passes the limit of {_MOST_DIGITS} digits", event)
            number = int(text.replace("_", ""), 8 if integer[1] else 0)
            return float(number) if tag == "float" else number
        return float(text.replace("_", "")) if _FLOAT.fullmatch(text) else text

    def _fill(self, node: Node, opening: Any) -> None:
        is_mapping = isinstance(opening, events.MappingStartEvent)
        path, seen = node.spot.path, Counter[str]()
        while not isinstance(event := next(self._stream), events.CollectionEndEvent):
            if not is_mapping:
                node.items.append(self.node(event, Spot((*path, len(node.items)))))
                continue
            name = getattr(event, "value", "")
            spot = Spot((*path, name), occurrence=seen[name])
            seen[name] += 1
            key = self.node(event, spot._replace(on_key=True))
            if isinstance(key.value, list | dict):
                raise self.error("unsupported-yaml", "a key that is not a scalar, which the tuner cannot read", event)
            node.entries.append((key, self.node(next(self._stream), spot)))
        children = node.items or [child for entry in node.entries for child in entry]
        node.is_flow = bool(opening.flow_style)
        node.end = event.end_mark.index if node.is_flow else children[-1].end
        node.size += sum(child.size for child in children)
        node.depth = 1 + max((child.depth for child in children), default=0)
        node.holds_anchor = any(child.holds_anchor for child in children)
        if is_mapping:
            self._merge(node, opening)
        node.value = (
            {key: value.value for key, (_, value) in node.fields.items()}
            if is_mapping
            else [item.value for item in node.items]
        )

    def _merge(self, node: Node, event: Any) -> None:
        for merged in (value for key, value in node.entries if key.value == _MERGE):
            for source in reversed(merged.items or [merged]):
                if not isinstance(source.value, dict):
                    raise self.error("unsupported-yaml", "`<<` takes a mapping, or a list of mappings", event)
                node.fields.update(source.fields)
        node.entries = [entry for entry in node.entries if entry[0].value != _MERGE]
        node.fields.update((key.value, (key, value)) for key, value in node.entries)
