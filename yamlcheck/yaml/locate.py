"""Key paths to lines and columns."""

from ..findings import KeyPath, Location, Spot
from ..schema.tables import SECTIONS
from .errors import ReadError
from .inline import NotShaped
from .lines import Lines
from .nodes import BlockNode, Node, Span, parsed_node
from .shaped import parse_shaped

_IN_LIST_LAYOUT: dict[str, KeyPath] = {name: (at,) for at, name in enumerate(SECTIONS)}
_IN_LIST_LAYOUT.update(ArchitectureName=(2, "Architecture"), CUCount=(2, "CUCount"))


class Locator:
    """Finds spots in one text. A path that leads nowhere ends at the last value on it that exists."""

    def __init__(self, path: str, text: str, is_shaped: bool) -> None:
        self.path = path
        self.text = text
        self._is_shaped = is_shaped
        self._nodes: dict[KeyPath, Node | None] = {}
        self._lines = Lines(text)

    @classmethod
    def of_unknown_shape(cls, path: str, text: str) -> "Locator":
        try:
            parse_shaped(text)
        except NotShaped:
            return cls(path, text, is_shaped=False)
        return cls(path, text, is_shaped=True)

    def locate(self, spot: Spot) -> Location:
        if spot.line or not spot.path:
            span = self._lines.start_of(spot.line or 1) + spot.column - 1, len(self.text)
        else:
            key, value, _ = self.spans(spot)
            span = key if key and (spot.on_key or value[0] == value[1]) else value
        start = min(span[0], len(self.text))
        line, line_start = self._lines.at(start)
        source = self._lines.text_from(line_start)
        column = start - line_start + 1
        end_column = max(min(span[1] - line_start, len(source)) + 1, column + 1)
        return Location(self.path, line, column, end_column, spot.label, source)

    def pinned(self, spot: Spot) -> Spot:
        """The same place by line and column, for a file that will not be parsed again."""
        place = self.locate(spot)
        return Spot(label=spot.label, line=place.line, column=place.column)

    def spans(self, spot: Spot) -> tuple[Span | None, Span, bool]:
        """The offsets of the key and of the value, and whether the whole path was found."""
        path = self._physical(spot.path)
        for length in range(len(path), 0, -1):
            parent = self._node(path[: length - 1])
            whole = length == len(path)
            found = _child(parent, path[length - 1], spot.occurrence if whole else -1)
            if found:
                return found[0], found[1].span, whole
        return None, (0, len(self.text)), False

    def _physical(self, path: KeyPath) -> KeyPath:
        section = path[0]
        is_listed = section in _IN_LIST_LAYOUT and self._node((0,)) is not None
        return _IN_LIST_LAYOUT[section] + path[1:] if is_listed else path

    def _node(self, path: KeyPath) -> Node | None:
        if path not in self._nodes:
            if path:
                parent = self._node(path[:-1])
                found = _child(parent, path[-1], -1)
                self._nodes[path] = found[1] if found else None
            else:
                self._nodes[path] = self._root()
        return self._nodes[path]

    def _root(self) -> Node:
        try:
            return BlockNode.root(self.text) if self._is_shaped else parsed_node(self.text)
        except ReadError:  # the file has changed since it was checked
            return Node(0, 0)


def _child(parent: Node | None, step: object, occurrence: int) -> tuple[Span | None, Node] | None:
    try:
        return parent.child(step, occurrence) if parent else None
    except ReadError:  # likewise
        return None
