"""Which engine derives a job. Nothing of a checkout is executed unless the run's Settings ask for it."""

import os
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from ..analysis.checked_file import CheckedFile
from ..analysis.checkout_deriver import CheckoutDeriver
from ..findings import UsageError, either
from .job import Job
from .settings import Settings

if TYPE_CHECKING:
    from ..engine import CheckoutEngine

BUILTIN = "builtin"
ENGINES = (BUILTIN, "checkout", "both")
_LONGEST_TIMEOUT = 86_400


class Engines:
    """The engines of the checkouts of one run. It can be sent to a worker."""

    def __init__(self, settings: Settings) -> None:
        if settings.engine not in ENGINES:
            raise UsageError(f"--engine takes {either(ENGINES)}, not {settings.engine}")
        self.runs_checkouts = settings.engine != BUILTIN
        if not self.runs_checkouts and (settings.engine_python, settings.engine_timeout) != (None, None):
            raise UsageError("--engine-python and --engine-timeout need --engine checkout or --engine both")
        if settings.engine_timeout is not None and not 0 < settings.engine_timeout <= _LONGEST_TIMEOUT:
            raise UsageError(f"--engine-timeout takes seconds, above 0 and up to {_LONGEST_TIMEOUT:,}")
        self._name = settings.engine
        self._python = None if settings.engine_python is None else os.fspath(settings.engine_python)
        self._seconds = settings.engine_timeout
        self._kernels = None if settings.custom_kernels is None else os.fspath(settings.custom_kernels)
        self._engines: dict[str, CheckoutEngine] = {}
        self._keys: dict[str, tuple[Any, ...]] = {}

    def start(self, jobs: Iterable[Job]) -> None:
        """Import each checkout before any file is checked. Raises UsageError."""
        for job in jobs if self.runs_checkouts else ():
            self.of(job)

    def of(self, job: Job) -> "CheckoutEngine":
        from ..engine import CheckoutEngine, sources_digest

        if job.package is None:
            raise UsageError(f"--engine {self._name}: no checkout was found around {job.path}; pass --tensile-root")
        if job.package not in self._engines:
            digest = sources_digest(job.package)
            engine = CheckoutEngine(job.package, self._python, self._seconds, self._kernels)
            python, rocisa, *_ = engine.start()
            self._keys[job.package] = self._name, digest, python, rocisa and sources_digest(rocisa)
            self._engines[job.package] = engine
        return self._engines[job.package]

    def key(self, job: Job) -> tuple[Any, ...] | None:
        """What a cached result depends on."""
        self.start([job])
        return self._keys[job.package] if self.runs_checkouts and job.package else None

    def attach(self, file: CheckedFile, job: Job, source: bytes) -> CheckedFile:
        if self.runs_checkouts:
            from ..engine import LogicSource

            logic = LogicSource(job.path, source, file.logic.target)
            file.checkout = CheckoutDeriver(file, self.of(job), logic, compares=self._name == "both")
        return file

    def account(self, package: str) -> str:
        """For the report's last lines."""
        runtime = self._engines[package].runtime
        parts = [
            "the checkout's own code derived the solutions",
            "with the real rocisa" * bool(runtime.rocisa),
            "with a stand-in for rocisa" * runtime.stands_in,
            "without a loader, since it has no LibraryIO.py" * (not runtime.has_loader),
            "and was compared with the built-in engine" * (self._name == "both"),
        ]
        return ", ".join(filter(None, parts))

    def close(self) -> None:
        for engine in self._engines.values():
            engine.close()
