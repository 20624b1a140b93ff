"""The unit of work of a run."""

from typing import NamedTuple


class Job(NamedTuple):
    """A file, and everything outside it that its result depends on."""

    path: str
    size: int
    folder: str | None = None  # the folder argument that it was found under
    revision: str = "auto"
    package: str | None = None  # the TensileLite package of its checkout
    kernels: str | None = None
