"""A static checker for hipBLASLt and hipSPARSELt library logic."""

from .commands.check.session import check
from .findings import Finding, Location, Severity, UsageError
from .results import Mismatch, Report, Summary
from .version import __version__
from .workspace.settings import Settings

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
