"""The real name nearest to a mistyped one."""

from collections.abc import Iterable


def nearest(name: str, names: Iterable[str], *, closeness: float = 0.82) -> str | None:
    """A single slip counts even in a name too short for that closeness."""
    from difflib import get_close_matches

    by_lower_case = {known.lower(): known for known in sorted(names)}
    typed = name[:100].lower()
    matches = get_close_matches(typed, by_lower_case, 1, closeness)
    matches = matches or [known for known in by_lower_case if len(known) > 3 and is_slip(typed, known)]
    return by_lower_case[matches[0]] if matches else None


def is_slip(typed: str, meant: str, most: int = 1) -> bool:
    """Whether, case aside, no more than so many characters were left out, added, changed or moved."""
    from difflib import SequenceMatcher

    if abs(len(typed) - len(meant)) > most:
        return False
    kept = sum(block.size for block in SequenceMatcher(None, typed.lower(), meant.lower()).get_matching_blocks())
    return max(len(typed), len(meant)) - kept <= most
