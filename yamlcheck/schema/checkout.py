"""The former home of `upstream.finding`."""

from ..upstream.checkout import source_names
from ..upstream.finding import package_around, package_in

__all__ = ["package_around", "package_in", "source_names"]
