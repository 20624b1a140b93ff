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
    may_be_config: bool = False  # if it is a tuning config, it is checked and not skipped
    gpus: tuple[str, ...] = ()  # those of --architecture, for which a tuning config is derived
    engine: str = "auto"  # or "builtin", from the settings file; the command line can name more
