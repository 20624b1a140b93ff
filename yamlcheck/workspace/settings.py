"""The options of a run, and what they come to for one file."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

StrPath = str | os.PathLike[str]


@dataclass(frozen=True, kw_only=True)
class Settings:
    """Each field is a flag of `yamlcheck check`. What is left unset comes from `.yamlcheck.yaml`."""

    jobs: int | None = None  # None: the usable cores
    cache: bool = True
    config: StrPath | None = None
    revision: str | None = None  # "auto", "2026-07" or "latest"
    tensile_root: StrPath | None = None
    custom_kernels: StrPath | None = None
    engine: str | None = None  # "auto" or "builtin"; or "checkout" or "both", which no settings file can ask for
    engine_python: StrPath | None = None  # None: this interpreter
    engine_timeout: float | None = None  # seconds for one solution
    generate: bool = False  # also generate and assemble each kernel
    assembler: StrPath | None = None  # None: ROCm's, or else a clang
    architecture: str | None = None  # "gfx942;gfx950"
    experimental: bool = False
    exclude: Sequence[str] = ()
    changed_since: str | None = None
    shard: tuple[int, int] | None = None  # (I, N), counting from 1
    select: Sequence[str] = ()
    ignore: Sequence[str] = ()
    only_custom_kernels: bool = False
    require_overlay: bool = False
    strict: bool = False
    known_bugs: StrPath | None = None
    bundled_known_bugs: bool = False
    strict_known_bugs: bool = False
    baseline: StrPath | None = None
    write_baseline: StrPath | None = None
    prune_baseline: bool = False
    new_since: str | None = None
    hook: str | None = None  # "new" or "all"
    fix: bool = False
    configs: bool = False  # also check the tuning configs in folders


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
