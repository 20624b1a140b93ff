"""A static checker for hipBLASLt and hipSPARSELt library logic."""

from .findings import Finding, Location, Severity, UsageError
from .results import Mismatch, Report, Summary
from .run import Settings, check
from .version import __version__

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
