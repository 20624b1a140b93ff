"""The real name nearest to a mistyped one."""

from collections.abc import Iterable


def nearest(name: str, names: Iterable[str], *, closeness: float = 0.75) -> str | None:
    from difflib import get_close_matches

    by_lower_case = {known.lower(): known for known in sorted(names)}
    matches = get_close_matches(name[:100].lower(), by_lower_case, 1, closeness)
    return by_lower_case[matches[0]] if matches else None
