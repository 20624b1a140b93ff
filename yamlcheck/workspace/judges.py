"""Chooses the judge of each checkout, once."""

import os
from typing import TYPE_CHECKING

from ..analysis.judge import BUILT_IN, Judge
from ..findings import UsageError, either
from ..schema.revisions import Revision
from .cache import Cache
from .job import Job
from .settings import Settings

if TYPE_CHECKING:
    from ..engine.generation import Generation
    from ..engine.session import Options

AUTO, BUILTIN = "auto", "builtin"
ENGINES = (AUTO, BUILTIN, "checkout", "both")
_LONGEST_TIMEOUT = 86_400


class Judges:
    """Those of one run. It can be sent to a worker."""

    def __init__(self, settings: Settings, cache: Cache | None) -> None:
        if settings.engine not in (None, *ENGINES):
            raise UsageError(f"--engine takes {either(ENGINES)}, not {settings.engine}")
        if settings.engine == BUILTIN and (settings.engine_python, settings.engine_timeout) != (None, None):
            raise UsageError("--engine-python and --engine-timeout have no use with --engine builtin")
        if settings.engine_timeout is not None and not 0 < settings.engine_timeout <= _LONGEST_TIMEOUT:
            raise UsageError(f"--engine-timeout takes seconds, above 0 and up to {_LONGEST_TIMEOUT:,}")
        self._settings = settings
        self._cache = cache
        self._insists = settings.engine in ENGINES[2:]
        self._judges: dict[tuple[str, str | None], Judge] = {}
        self._generations: dict[tuple[str, str | None], Generation] = {}

    def of(self, job: Job, revision: Revision | None) -> Judge:
        """Raises UsageError if the checkout's own code was asked for by name, and cannot be run."""
        if self._insists and job.package is None:
            engine = self._settings.engine
            raise UsageError(f"--engine {engine}: no checkout was found around {job.path}; pass --tensile-root")
        if job.package is None:
            return BUILT_IN
        if not self._insists and job.engine == BUILTIN:
            return Judge("was not run, as asked; to get its own word, pass --engine auto")
        if not self._insists and job.revision != AUTO:
            return Judge("was not run, since a revision was named; to get its own word, pass --revision auto")
        if (job.package, job.kernels) not in self._judges:
            self._judges[job.package, job.kernels] = self._chosen(job, job.package, revision)
        return self._judges[job.package, job.kernels]

    def generation(self, job: Job, revision: Revision | None) -> "Generation":
        """Raises UsageError for whatever is missing."""
        from ..engine.generation import Generation
        from ..engine.session import CannotRun, Session

        if job.package is None:
            raise UsageError(f"--generate needs a checkout, and none was found around {job.path}; pass --tensile-root")
        if (job.package, job.kernels) not in self._generations:
            if excuse := self.of(job, revision).excuse:
                raise UsageError(f"--generate needs the checkout's code, which {excuse}")
            try:
                session = Session(job.package, self._options(job), self._cache, generates=True)
            except CannotRun as error:
                raise UsageError(f"--generate needs the checkout's generator, which {error.args[0]}") from None
            self._generations[job.package, job.kernels] = Generation(session, self._settings.engine_timeout)
        return self._generations[job.package, job.kernels]

    def _options(self, job: Job) -> "Options":
        from ..engine.session import Options

        settings = self._settings
        python, assembler = (os.fspath(name) if name else None for name in (settings.engine_python, settings.assembler))
        kernels = job.kernels and os.path.realpath(job.kernels)
        # The worker may read this folder, and a checkout's own could be a link to anywhere.
        if kernels and not (settings.custom_kernels or os.path.basename(kernels) == "CustomKernels"):
            kernels = None
        return Options(python, settings.engine_timeout, assembler, kernels, may_be_unconfined=self._insists)

    def _chosen(self, job: Job, package: str, revision: Revision | None) -> Judge:
        from ..analysis.checkout_judge import CheckoutJudge
        from ..engine.derivation import Derivation
        from ..engine.session import CannotRun, Session

        try:
            session = Session(package, self._options(job), self._cache)
        except CannotRun as error:
            why, remedy = error.args
            if self._insists:
                raise UsageError(f"the checkout's code at {package} {why}") from None
            return Judge(f"{why}; to get its own word, {remedy}", has_failed=True)
        is_late = revision is not None and not revision.build.has("library type in item 12")
        derivation = Derivation(session, has_late_library_type=is_late, insists=self._insists)
        return CheckoutJudge(derivation, compares=self._settings.engine == "both")

    def close(self) -> None:
        for judge in self._judges.values():
            judge.close()
        for generation in self._generations.values():
            generation.session.close()
