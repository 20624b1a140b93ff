"""A unified diff of an edited file. difflib takes minutes over the repeated lines of a logic file."""

import io
from collections import deque
from collections.abc import Container, Iterable, Iterator
from itertools import chain

CONTEXT = 3

Row = tuple[str, bytes, int, int]  # sign, line, old number, new number


def unified_diff(path: str, before: bytes, after: bytes, removed: Container[int] | None = None) -> str:
    """`removed` has the lines that are gone, counted from 0, if they are known."""
    name = f"{path}\t" if " " in path else path
    parts = [f"--- {name}\n+++ {name}\n"]
    for hunk in _hunks(_aligned(before, after, removed)):
        old_count, new_count = (sum(row[0] != other for row in hunk) for other in "+-")
        parts.append(f"@@ -{hunk[0][2]},{old_count} +{hunk[0][3]},{new_count} @@\n")
        parts.append("".join(sign + line.decode() + _end_of(line) for sign, line, _, _ in hunk))
    return "".join(parts)


def _end_of(line: bytes) -> str:
    return "" if line.endswith((b"\n", b"\r")) else "\n\\ No newline at end of file\n"


def _lines(source: bytes) -> Iterator[bytes]:
    return chain.from_iterable(line.splitlines(keepends=True) for line in io.BytesIO(source))


def _aligned(before: bytes, after: bytes, removed: Container[int] | None) -> Iterator[Row]:
    """Edits change or remove lines and never add one."""
    surplus = sum(1 for _ in _lines(before)) - sum(1 for _ in _lines(after))
    new_lines = _lines(after)
    at, new = 0, next(new_lines, b"")
    for number, line in enumerate(_lines(before)):
        if removed is not None and number in removed:
            yield "-", line, number + 1, at + 1
            continue
        if line == new:
            yield " ", line, number + 1, at + 1
        else:
            yield "-", line, number + 1, at + 1
            spare = removed is None and number - at < surplus
            if spare and not (new and line.partition(b":")[0] == new.partition(b":")[0]):
                continue
            yield "+", new, number + 2, at + 1
        at, new = at + 1, next(new_lines, b"")


def _hunks(rows: Iterable[Row]) -> Iterator[list[Row]]:
    hunk: list[Row] = []
    unchanged: deque[Row] = deque(maxlen=2 * CONTEXT + 1)  # since the last change
    for row in rows:
        if row[0] == " ":
            unchanged.append(row)
            if hunk and len(unchanged) > 2 * CONTEXT:
                yield hunk + list(unchanged)[:CONTEXT]
                hunk = []
        else:
            hunk += [*(unchanged if hunk else list(unchanged)[-CONTEXT:]), row]
            unchanged.clear()
    if hunk:
        yield hunk + list(unchanged)[:CONTEXT]
