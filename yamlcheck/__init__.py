"""A static checker for hipBLASLt and hipSPARSELt library logic."""

import os
from collections.abc import Iterable

from .findings import Finding, Location, Severity, UsageError
from .results import Mismatch, Report, Summary
from .version import __version__
from .workspace.settings import Settings, StrPath

__all__ = [
    "Finding",
    "Location",
    "Mismatch",
    "Report",
    "Settings",
    "Severity",
    "Summary",
    "UsageError",
    "__version__",
    "check",
]


def check(paths: StrPath | Iterable[StrPath], settings: Settings | None = None) -> Report:
    """Check files and folders. Raises UsageError where the command line would exit with 2."""
    from .commands.check.session import Session  # late, since every command imports this module

    return Session([paths] if isinstance(paths, str | os.PathLike) else paths, settings or Settings()).run()
