"""Paths in, Report out: selection, workers, the cache and waivers."""

from .config.options import Settings
from .session import check

__all__ = ["Settings", "check"]
