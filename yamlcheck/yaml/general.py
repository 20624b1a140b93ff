"""The reader for any YAML: values from ruamel.yaml's parser events."""

from collections.abc import Iterator
from functools import lru_cache, partial
from typing import Any, NamedTuple

from ruamel.yaml import events

from .errors import ReadError, spot_at
from .events import consume_events
from .values import MAX_DEPTH, MAX_ITEMS, BeyondLimit, is_row, mapping, scalar

MAX_ALIASED_NODES = 1_000_000
_EVENTS_AFTER_A_REFUSAL = 50_000  # enough to tell whether a file is logic at all, or an alias bomb

_scalar = lru_cache(maxsize=4096)(scalar)


class General(NamedTuple):
    """`unsupported` is the first piece of valid YAML that create-library's reader chokes on."""

    documents: list[Any]
    unsupported: ReadError | None


def parse_general(text: str, depth: int = 0) -> General:
    """`depth` counts the collections around a text that was cut out of a larger one."""
    return consume_events(text, partial(_build, text, depth))


def _build(text: str, depth: int, stream: Iterator[Any]) -> General:
    builder = _Builder(text, depth)
    patience = _EVENTS_AFTER_A_REFUSAL
    for event in stream:
        builder.take(event)
        patience -= builder.unsupported is not None
        if not patience:
            builder.close_all()
            break
    return General(builder.open[0], builder.unsupported)


class _Builder:
    def __init__(self, text: str, depth: int) -> None:
        self.text = text
        self.depth = depth
        self.rows = [0]  # among the items of each open collection
        self.open: list[list[Any]] = [[]]
        self.starts: list[tuple[Any, int]] = []
        self.unsupported: ReadError | None = None
        # Aliases are never expanded, only weighed, so that a bomb is named as one.
        self.nodes = 0
        self.aliased_nodes = 0
        self.anchor_sizes: dict[str, int] = {}

    def take(self, event: Any) -> None:
        if isinstance(event, events.ScalarEvent):
            self._add(self._typed(event), event)
        elif isinstance(event, events.CollectionStartEvent):
            if self.depth + len(self.open) > MAX_DEPTH:
                raise self._beyond_limit(f"nesting passes the limit of {MAX_DEPTH} levels", event)
            self.open.append([])
            self.rows.append(0)
            self.starts.append((event, self.nodes))
        elif isinstance(event, events.CollectionEndEvent):
            self._close()
        elif isinstance(event, events.AliasEvent):
            self._alias(event)
        elif isinstance(event, events.DocumentStartEvent) and self.open[0]:
            self._refuse("a second YAML document, which a build cannot read", event, "remove the `---` line")

    def close_all(self) -> None:
        while self.starts:
            self._close()

    def _add(self, value: Any, event: Any) -> None:
        items = self.open[-1]
        if value is None or isinstance(value, list | dict):
            self.rows[-1] += len(self.open) + self.depth > 2 and is_row(value)
            if self._is_in_mapping() and len(items) % 2 == 0:
                self._refuse("a key that is null or not a scalar, which a build cannot read", event)
                value = ""
        items.append(value)
        self.nodes += 1
        if len(items) > MAX_ITEMS and len(items) > MAX_ITEMS + (MAX_ITEMS if self._is_in_mapping() else self.rows[-1]):
            raise self._beyond_limit(f"a list or a mapping passes the limit of {MAX_ITEMS:,} items", event)

    def _is_in_mapping(self) -> bool:
        return bool(self.starts) and isinstance(self.starts[-1][0], events.MappingStartEvent)

    def _typed(self, event: Any) -> Any:
        try:
            return _scalar(event.value, bool(event.style))
        except BeyondLimit as error:
            raise self._beyond_limit(str(error), event) from None
        except ValueError:
            self._refuse("a build takes this for an integer, and then cannot convert it", event)
            return event.value

    def _close(self) -> None:
        items = self.open.pop()
        self.rows.pop()
        start, nodes_before = self.starts.pop()
        if start.anchor:
            self.anchor_sizes[start.anchor] = self.nodes - nodes_before
        if isinstance(start, events.MappingStartEvent):
            self._add(mapping(list(zip(items[::2], items[1::2], strict=False))), start)
        else:
            self._add(items, start)

    def _alias(self, event: Any) -> None:
        size = self.anchor_sizes.get(event.anchor, 1)
        self.nodes += size
        self.aliased_nodes += size
        if self.aliased_nodes > MAX_ALIASED_NODES:
            raise self._beyond_limit(f"aliases expand past the limit of {MAX_ALIASED_NODES:,} values", event)
        self._refuse("a YAML alias, on which a build fails or hangs", event, "write the value out")
        self._add("", event)

    def _refuse(self, message: str, event: Any, help: str = "") -> None:
        if self.unsupported is None:
            self.unsupported = ReadError("unsupported-yaml", message, spot_at(self.text, event.start_mark.index), help)

    def _beyond_limit(self, message: str, event: Any) -> ReadError:
        return ReadError("limit-exceeded", message, spot_at(self.text, event.start_mark.index))
