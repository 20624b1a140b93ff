"""The fast reader, for text in the block style that upstream's tools write.

A tree has few distinct `key: value` entries, so each is parsed once and remembered. Whatever
this reader accepts, ruamel.yaml reads to the same values; for the rest it raises NotShaped.
"""

import json
import re
from collections.abc import Callable
from functools import cache, lru_cache
from sys import intern
from typing import Any, NamedTuple

from .errors import ReadError
from .inline import COMMENT, NotShaped, inline_value, is_blank
from .values import Entry, mapping, scalar

MAX_INDENT = 24  # with the depth of a flow, this keeps nesting within the general limit
MEMO_BYTES = 16 * 2**20
ENTRY_OVERHEAD = 250
FEW_ROWS_BYTES = 20_000

KEY = re.compile(r"(\w[\w.]{0,200}):(?: +|(?=\n)|\Z)", re.ASCII)
_NOT_IN_ROWS = str.maketrans("", "", "0123456789[],. -+e")
_DIGITS_AS_ZERO = str.maketrans("123456789", "000000000")


class Shaped(NamedTuple):
    """`entries` holds, once, every entry of the mappings whose id is in `covered`."""

    value: Any
    entries: list[Entry]
    covered: set[int]


def parse_shaped(text: str) -> Shaped:
    try:
        return _parse(text)
    except NotShaped:
        tidied = _without_asides(text)
        if len(tidied) == len(text):
            raise
        return _parse(tidied)


def _parse(text: str) -> Shaped:
    reader = _SectionReader()
    value = reader.document(text.rstrip("\n"))
    entries = [entry for memo in reader.items.memos.values() for entry in memo.values()]
    return Shaped(value, entries, reader.items.covered)


def doubtful_part(text: str) -> str:
    """The text without the solutions and rows that are plainly sound. Every other line keeps its number."""
    dash, indent = ("\n- ", 2) if "\nSolutions:" in text else ("\n  - ", 4)
    reader, row = _ItemReader(), re.compile(rf"- \[[0-9, ]+\]\n {{{indent}}}- \[[0-9]+, [0-9.]+\]")

    def is_sound(item: str) -> bool:
        try:
            return bool((len(item) < 100 and row.fullmatch(item)) or (KEY.match(item) and reader.block(item, indent)))
        except NotShaped:
            return False

    head, *items = text.split(dash)
    sound = [False, *map(is_sound, items), False]
    # The neighbours of a doubtful item stay, so that it is read in the context that it had.
    kept = ("\n" * (item.count("\n") + 1) if all(sound[at : at + 3]) else dash + item for at, item in enumerate(items))
    return head + "".join(kept)


def _without_asides(text: str) -> str:
    """Drop document markers, and the comments and blank lines that stand before an entry or an item."""
    aside = f" *(?:{COMMENT})?\n"
    text = re.sub(rf"\A(?:{aside})*(?:--- *\n(?:{aside})*)?", "", text + "\n", count=1)
    text = re.sub(rf"\n(?:{aside})+", _unless_in_scalar, text)
    return text.rstrip("\n").removesuffix("\n...")


def _unless_in_scalar(gap: re.Match[str]) -> str:
    return "\n" if _AFTER_ASIDE.match(gap.string, gap.end()) else gap[0]


_AFTER_ASIDE = re.compile(r" *(?:- |[\w.]+:)|(?:\.\.\.\n*)?\Z")


@cache
def _entry_splitter(indent: int) -> Callable[[str], list[str]]:
    return re.compile(f"\n{' ' * indent}(?![ -])").split


class _Reader:
    """`text` always starts at column `indent`, with that much indentation left off its first line only."""

    def block(self, text: str, indent: int) -> Any:
        if indent > MAX_INDENT:
            raise NotShaped
        if text.startswith("- "):
            return self.sequence(text, indent)
        if KEY.match(text):
            return self.mapping(_entry_splitter(indent)(text), indent)
        return _inline(text)

    def sequence(self, text: str, indent: int) -> list[Any]:
        rows = _table_rows(text, indent) if text.startswith("- - [") else None
        if rows is not None:
            return rows
        dash = f"\n{' ' * indent}- "
        middle = text.find(dash, len(text) // 2) if text.startswith("- - [") and len(text) > FEW_ROWS_BYTES else -1
        if middle >= 0:  # one odd row should not slow down the rest
            return self.sequence(text[:middle], indent) + self.sequence(text[middle + len(dash) - 2 :], indent)
        items = []
        for item in text[2:].split(dash):
            content = item.lstrip(" ")
            items.append(self.block(content, indent + 2 + len(item) - len(content)))
        return items

    def mapping(self, entries: list[str], indent: int) -> dict[Any, Any]:
        return mapping([_MEMO[entry, indent] for entry in entries])

    def entry(self, text: str, indent: int) -> Entry:
        start = KEY.match(text)
        if start is None:
            raise NotShaped
        key = _key(start[1])
        rest = text[start.end() :]
        if rest and rest[0] not in "\n#":
            return key, _inline(rest)
        same_line, newline, below = rest.partition("\n")
        if not is_blank(" " + same_line):
            raise NotShaped
        if not newline:
            return key, None
        content = below.lstrip(" ")
        inner = len(below) - len(content)
        if not (inner >= indent if content.startswith("- ") else inner > indent and KEY.match(content)):
            raise NotShaped
        return key, self.block(content, inner)


class _SectionReader(_Reader):
    """Reads the top level, whose entries are too large to remember, and hands the lists in it to `items`."""

    def __init__(self) -> None:
        self.items = _ItemReader()

    def document(self, text: str) -> Any:
        if text.startswith("- "):
            return super().sequence(text, 0)
        return mapping([self.entry(entry, 0) for entry in _entry_splitter(0)(text)])

    def sequence(self, text: str, indent: int) -> list[Any]:
        return self.items.sequence(text, indent)


class _ItemReader(_Reader):
    """Reads the solutions of one file, and keeps the distinct entries that it meets."""

    def __init__(self) -> None:
        self.memos: dict[int, _FileMemo] = {}
        self.covered: set[int] = set()

    def mapping(self, entries: list[str], indent: int) -> dict[Any, Any]:
        if indent not in self.memos:
            self.memos[indent] = _FileMemo(indent)
        built = mapping(list(map(self.memos[indent].__getitem__, entries)))
        self.covered.add(id(built))
        return built


class _FileMemo(dict[str, Entry]):
    def __init__(self, indent: int) -> None:
        self.indent = indent

    def __missing__(self, text: str) -> Entry:
        entry = self[text] = _MEMO[text, self.indent]
        return entry


class _ProcessMemo(dict[tuple[str, int], Entry]):
    """Entries of earlier files too. It starts over when full, which costs little."""

    size = 0

    def __missing__(self, key: tuple[str, int]) -> Entry:
        entry = _NESTED.entry(*key)
        self.size += len(key[0]) + ENTRY_OVERHEAD
        if self.size > MEMO_BYTES:
            self.clear()
            self.size = 0
        self[key] = entry
        return entry


_NESTED = _Reader()
_MEMO = _ProcessMemo()


@lru_cache(maxsize=4096)
def _key(text: str) -> Any:
    try:
        key = scalar(text)
    except ValueError:
        raise NotShaped from None
    if key is None:
        raise NotShaped
    # One object for each name makes every later lookup a pointer comparison.
    return intern(key) if isinstance(key, str) else key


def _inline(text: str) -> Any:
    try:
        return inline_value(text)
    except NotShaped:
        # Only a whole line that starts no block and no reference means the same alone as in its place.
        if "\n" in text or not (text[:1].isalnum() or text.startswith(("'", '"'))) or re.search(r":(\s|$)", text):
            raise
    from .general import parse_general

    try:
        documents, unsupported = parse_general(f"- {text}")
    except ReadError:
        raise NotShaped from None
    if unsupported or re.search("[\x85\u2028\u2029]", text):
        raise NotShaped
    return documents[0][0]


def _table_rows(text: str, indent: int) -> list[Any] | None:
    """Rows of `[size, [solution, speed]]`, which are JSON but for the dashes."""
    margin = " " * indent
    flat = text[4:].replace(f"]\n{margin}  - [", "],[").replace(f"]\n{margin}- - [", "]],[[")
    lines = text.count("\n") + 1
    one_list_a_line = text.count("[") == lines == text.count("]") and text.endswith("]")
    if not one_list_a_line or flat.translate(_NOT_IN_ROWS) or "0" * 20 in flat.translate(_DIGITS_AS_ZERO):
        return None
    try:
        rows: list[Any] = json.loads(f"[[{flat}]]")
    except ValueError:
        return None
    return rows
