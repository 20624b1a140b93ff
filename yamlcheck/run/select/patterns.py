"""Path patterns, as in `.gitignore`."""

import os
import re
from collections.abc import Sequence
from functools import cache

_WILDCARDS = {"**/": "(?:.*/)?", "**": ".*", "*": "[^/]*", "?": "[^/]"}
_SET = r"\[(?:\w|0-9|a-z|A-Z)+\]"


def matches_any(file: str, folder: str, patterns: Sequence[str]) -> bool:
    """A pattern with an inner slash starts at `folder`, a folder stands for all in it, and `!` takes back."""
    matched = False
    relative = portable_path(file, folder) if patterns else ""
    for pattern in patterns:
        compiled = _compiled(pattern.removeprefix("!"))
        absolute = os.path.abspath(file).replace(os.sep, "/").lstrip("/") if os.path.isabs(pattern) else ""
        if compiled.search(relative) or compiled.search(absolute):
            matched = not pattern.startswith("!")
    return matched


@cache
def _compiled(pattern: str) -> re.Pattern[str]:
    pattern = re.sub(r"\*{3,}", "**", pattern.replace("\\", "/").rstrip("/"))
    start = "^" if "/" in pattern else "(?:^|/)"
    pieces = re.split(rf"(\*\*/|\*\*|\*|\?|{_SET})", pattern.removeprefix("./").lstrip("/"))
    body = "".join(_WILDCARDS.get(piece, piece) if at % 2 else re.escape(piece) for at, piece in enumerate(pieces))
    return re.compile(f"{start}{body}(?:/|$)" if body else "(?!)")


def portable_path(path: str, start: str) -> str:
    """Relative where it can be, and with forward slashes on every system."""
    try:
        path = os.path.relpath(path, start or os.curdir)
    except ValueError:  # another drive
        path = os.path.abspath(path)
    return path.replace(os.sep, "/")
