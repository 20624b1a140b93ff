"""Reads the mappings of a long list, each by how it differs from the one before.

Neighbouring solutions have the same keys on the same lines, and most of the same values. So only the lines that differ
are looked up. A tree has few distinct entries, so each is parsed once and remembered, across files too.
"""

from typing import Any, Final

from .blocks import piece_end
from .inline import NotShaped
from .pieces import ENTRY_OVERHEAD, MEMO_BYTES, BeyondReach, parse_entry
from .values import MAX_ITEMS, Entry, mapping

_DEPTH: Final = 2  # within the document and its list
_FEW_LINES: Final = 8
_NAMES: Final = frozenset(("SolutionNameMin", "KernelNameMin", "BaseName"))
_CONTINUES: Final = " \n#]}-"  # a line that begins with one of these is part of the entry before it


class _Known:
    __slots__ = ("entry", "indent", "key", "listed_for", "value")

    def __init__(self, entry: Any, indent: int) -> None:
        self.entry = entry  # as a tuple, compiled code would copy it, and the rules know it by its id
        self.key = entry[0]
        self.value = entry[1]
        self.indent = indent
        self.listed_for: object = None  # the token of the last reader that listed it


class _Memo:
    """By the entry's text, without its first margin and its last line end. It starts over when full."""

    def __init__(self) -> None:
        self.known: dict[str, _Known] = {}
        self.size = 0

    def learn(self, text: str, indent: int) -> _Known:
        piece = f"{' ' * indent}{text}\n"
        if text[:1] in _CONTINUES or ("\n" in text and piece_end(piece, 0, indent, True) < len(piece)):
            raise NotShaped()
        known = _Known(parse_entry(piece, indent, _DEPTH), indent)
        if known.key in _NAMES:
            return known  # it seldom comes again, and would only crowd out the others
        self.size += len(text) + ENTRY_OVERHEAD
        if self.size > MEMO_BYTES:
            self.known.clear()
            self.size = 0
        self.known[text] = known
        return known


_MEMO: Final = _Memo()


class _Place:
    """The lines of an entry, as a range."""

    __slots__ = ("end", "first", "key", "values")

    def __init__(self, key: Any, first: int, end: int) -> None:
        self.key = key
        self.first = first
        self.end = end
        self.values: dict[str, Any] = {}  # by each text that has stood here


class SolutionReader:
    """Its texts begin at a mapping's first key, in column `indent`, and lack their last line end."""

    def __init__(self) -> None:
        self.entries: list[Entry] = []  # every distinct entry of the mappings whose id is in `covered`
        self.covered: set[int] = set()
        self.varying: set[Any] = set()  # those mappings all have the same value for any other key, or all lack it
        self._token = object()
        # Of the last mapping that was read, unless it repeats a key:
        self._indent = -1
        self._lines: list[str] = []
        self._places: list[_Place] = []  # one for each line
        self._mapping: dict[Any, Any] = {}
        self._nested_at = -1  # a long entry, such as a copy of the ProblemType, counts as this one line

    def like_last(self, text: str, indent: int) -> dict[Any, Any] | None:
        """None unless the text has the keys of the last mapping, on the same lines."""
        if indent != self._indent:
            return None
        margin = "\n" + " " * indent
        lines, last, places = self._split(text, margin), self._lines, self._places
        if len(lines) != len(last):
            return None
        built = self._mapping.copy()
        try:
            for at, line in enumerate(lines):
                if line != last[at]:
                    place = places[at]
                    whole = line if place.end - place.first == 1 else margin.join(lines[place.first : place.end])
                    value = place.values.get(whole)
                    if value is None:
                        known = self._known(whole, indent)
                        if known.key is not place.key:
                            return None
                        value = place.values[whole] = known.value
                        self.varying.add(place.key)
                    built[place.key] = value
        except NotShaped:
            return None
        self._lines, self._mapping = lines, built
        self.covered.add(id(built))
        return built

    def _split(self, text: str, margin: str) -> list[str]:
        at = self._nested_at
        lines = text.split(margin, at)
        if at < 0 or len(lines) <= at:
            return lines
        rest, last = lines[at], self._lines[at]
        if rest.startswith(last) and rest[len(last) : len(last) + len(margin)] == margin:
            lines[at] = last
            lines.extend(rest[len(last) + len(margin) :].split(margin))
        else:
            parts = rest.split(margin)
            end = _entry_end(parts, 0)
            lines[at:] = [margin.join(parts[:end]), *parts[end:]]
        return lines

    def afresh(self, text: str, indent: int) -> dict[Any, Any]:
        margin = "\n" + " " * indent
        written = text.split(margin)
        if len(written) > MAX_ITEMS:
            raise BeyondReach()
        entries: list[Entry] = []
        lines: list[str] = []
        places: list[_Place] = []
        first, nested_at = 0, -1
        while first < len(written):
            end, at = _entry_end(written, first), len(lines)
            whole = written[first] if end - first == 1 else margin.join(written[first:end])
            known = self._known(whole, indent)
            entries.append(known.entry)
            if end - first > _FEW_LINES and nested_at < 0:
                nested_at = at
            if end - first == 1 or nested_at == at:
                lines.append(whole)
                places.append(_Place(known.key, at, at + 1))
            else:
                lines += written[first:end]
                places += [_Place(known.key, at, len(lines))] * (end - first)
            first = end
        built = mapping(entries)
        if self.covered:
            self.varying.update(_differing_keys(built, self._mapping))
        if len(built) == len(entries):
            self._indent, self._lines, self._places, self._mapping = indent, lines, places, built
            self._nested_at = nested_at
        else:
            self.varying.update(built)
        self.covered.add(id(built))
        return built

    def _known(self, text: str, indent: int) -> _Known:
        known = _MEMO.known.get(text)
        if known is None or known.indent != indent:
            known = _MEMO.learn(text, indent)
        if known.listed_for is not self._token:
            known.listed_for = self._token
            self.entries.append(known.entry)
        return known


def _differing_keys(one: dict[Any, Any], other: dict[Any, Any]) -> list[Any]:
    changed = [key for key, value in one.items() if other.get(key, other) is not value]
    return [*changed, *(other.keys() - one.keys())]


def _entry_end(lines: list[str], first: int) -> int:
    end = first + 1
    while end < len(lines) and lines[end][:1] in _CONTINUES:
        end += 1
    return end
