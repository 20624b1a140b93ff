"""Paths in, Report out: selection, workers, the cache and waivers."""

from .session import check
from .settings import Settings

__all__ = ["Settings", "check"]
