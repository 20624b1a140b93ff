"""Path patterns, as in `.gitignore`."""

import os
import re
from collections.abc import Sequence
from functools import cache
from typing import TYPE_CHECKING

from ..findings import UsageError

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec


def matches_any(file: str, folder: str, patterns: Sequence[str]) -> bool:
    """Patterns start at `folder`, or at the root if they are absolute. Unlike in git, `!` takes back any file."""
    relative = portable_path(file, folder) if patterns else ""
    for pattern in reversed(patterns):
        body = pattern.removeprefix("!")
        spec = _compiled(body)
        if spec.match_file(relative) or (os.path.isabs(body) and spec.match_file(os.path.abspath(file))):
            return body == pattern
    return False


@cache
def _compiled(pattern: str) -> "GitIgnoreSpec":
    from pathspec import GitIgnoreSpec

    try:
        return GitIgnoreSpec.from_lines(_as_git_lines(pattern))
    except (ValueError, re.error):
        raise UsageError(f"{pattern} is not a valid path pattern") from None


def _as_git_lines(pattern: str) -> list[str]:
    """Git would take `#` for a comment, and would stop the `**` of `logic/**.yaml` at a slash."""
    pattern = re.sub(r"^\./", "/", pattern.replace("\\", "/")).replace("#", "\\#")
    crossing = re.sub(r"(?<=[^/*])\*\*+|\*\*+(?=[^/*])", "*/**/*", pattern)
    if crossing == pattern:
        return [pattern]
    return [pattern, crossing if "/" in pattern.rstrip("/") else f"**/{crossing}"]


def portable_path(path: str, start: str) -> str:
    """Relative where it can be, and with forward slashes on every system."""
    try:
        path = os.path.relpath(path, start or os.curdir)
    except ValueError:  # another drive
        path = os.path.abspath(path)
    return path.replace(os.sep, "/")
