"""A unified diff of an edited file. difflib takes minutes over the repeated lines of a logic file."""

from collections.abc import Container, Iterator

CONTEXT = 3


def unified_diff(path: str, before: bytes, after: bytes, removed: Container[int] | None = None) -> str:
    """`removed` has the lines that are gone, counted from 0, if they are known."""
    rows = list(_aligned(before.splitlines(keepends=True), after.splitlines(keepends=True), removed))
    name = f"{path}\t" if " " in path else path
    parts = [f"--- {name}\n+++ {name}\n"]
    for first, last in _hunks([at for at, row in enumerate(rows) if row[0] != " "], len(rows)):
        hunk = rows[first:last]
        old_count, new_count = (sum(row[0] != other for row in hunk) for other in "+-")
        parts.append(f"@@ -{hunk[0][2]},{old_count} +{hunk[0][3]},{new_count} @@\n")
        for sign, line, _, _ in hunk:
            parts.append(
                sign + line.decode() + ("" if line.endswith((b"\n", b"\r")) else "\n\\ No newline at end of file\n")
            )
    return "".join(parts)


def _aligned(
    old: list[bytes], new: list[bytes], removed: Container[int] | None
) -> Iterator[tuple[str, bytes, int, int]]:
    """(sign, line, old number, new number). Edits change or remove lines and never add one."""
    at = 0
    for number, line in enumerate(old):
        if removed is not None and number in removed:
            yield "-", line, number + 1, at + 1
            continue
        spare = removed is None and len(old) - number > len(new) - at
        if at < len(new) and line == new[at]:
            yield " ", line, number + 1, at + 1
            at += 1
            continue
        yield "-", line, number + 1, at + 1
        if not spare or (at < len(new) and line.partition(b":")[0] == new[at].partition(b":")[0]):
            yield "+", new[at], number + 2, at + 1
            at += 1


def _hunks(changed: list[int], length: int) -> list[tuple[int, int]]:
    hunks: list[tuple[int, int]] = []
    for at in changed:
        first = hunks.pop()[0] if hunks and at - CONTEXT <= hunks[-1][1] else max(at - CONTEXT, 0)
        hunks.append((first, min(at + CONTEXT + 1, length)))
    return hunks
