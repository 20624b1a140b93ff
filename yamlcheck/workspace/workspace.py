"""What every command works in. It opens files, and knows nothing of checking them."""

import hashlib
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TYPE_CHECKING

from ..analysis.checked_file import CheckedFile
from ..analysis.judge import BUILT_IN, Judge
from ..files import cache_folder
from ..findings import UsageError, either
from ..logic.discovery import Found
from ..logic.document import check_end_of_list, parse_logic
from ..logic.kernels import KernelFolder
from ..logic.place import surroundings_of
from ..schema.build import TODAYS_BUILD
from ..schema.revisions import Revision, named_revision
from ..upstream.checkout import Checkout, checkout_of, unseen_revision
from ..upstream.finding import build_script_of, pinning_project_around
from ..upstream.sources import read_sources
from .cache import Cache
from .selection import Selection, jobs_for, select
from .settings import Job, Settings, StrPath
from .settings_file import Configs
from .workers import Failed, Item, Result, run_all, usable_cores

if TYPE_CHECKING:
    from ..engine.generation import Generation
    from ..engine.session import Options

AUTO, BUILTIN = "auto", "builtin"
ENGINES = (AUTO, BUILTIN, "checkout", "both")
_LONGEST_TIMEOUT = 86_400
# Below this, starting processes takes longer than the work.
BYTES_WORTH_A_WORKER = 512 * 1024


class Workspace:
    """The settings, cache, checkouts, kernels and judges of one run. It can be sent to a worker."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.configs = Configs(settings.config)
        self.cache = Cache(cache_folder()) if settings.cache else None
        self.workers = settings.jobs if settings.jobs and settings.jobs > 0 else usable_cores()
        _check_engine(settings)
        self._insists = settings.engine in ENGINES[2:]
        self._judges: dict[tuple[str, str | None], Judge] = {}
        self._generations: dict[tuple[str, str | None], Generation] = {}
        self._checkouts: dict[str, Checkout] = {}
        self._projects: dict[str, str | None] = {}
        self._build_scripts: dict[str, str] = {}
        self._kernels: dict[str, KernelFolder] = {}

    def __enter__(self) -> "Workspace":
        return self

    def __exit__(self, *exception: object) -> None:
        for judge in self._judges.values():
            judge.close()
        for generation in self._generations.values():
            generation.session.close()

    def files(self, paths: Iterable[StrPath]) -> Selection:
        """Those under some paths that the settings leave in."""
        return select(paths, self.settings, self.configs)

    def job(self, path: str) -> Job:
        """For one file, whatever excludes it. It need not exist."""
        return jobs_for([Found(path, None)], (), self.settings, self.configs)[0]

    def map(
        self, work: Callable[[Item], Result], items: Sequence[Item], size: int
    ) -> Iterator[tuple[Item, Result | Failed]]:
        """In as many processes as `size` bytes of logic are worth. The items end in any order."""
        return run_all(work, items, min(self.workers, 1 + size // BYTES_WORTH_A_WORKER))

    def checkout(self, package: str) -> Checkout:
        if package not in self._checkouts:
            self._checkouts[package] = checkout_of(read_sources(package), self.cache)
        return self._checkouts[package]

    def pinning_project(self, job: Job) -> str | None:
        """The hipSPARSELt around a file, if its TensileLite was not found."""
        if job.package:
            return None
        return pinning_project_around(os.path.dirname(os.path.abspath(job.path)), self._projects)

    def _build_script(self, job: Job) -> str | None:
        project = self.pinning_project(job)
        if project and project not in self._build_scripts:
            self._build_scripts[project] = build_script_of(project)
        return self._build_scripts[project] if project else None

    def revision_key(self, job: Job) -> str | None:
        """Changes whenever `revision(job)` could."""
        if job.revision != "auto":
            return job.revision
        if job.package:
            return self.checkout(job.package).digest
        script = self._build_script(job)
        return None if script is None else digest_of(script.encode())

    def kernels(self, job: Job) -> KernelFolder | None:
        if job.kernels and job.kernels not in self._kernels:
            self._kernels[job.kernels] = KernelFolder(job.kernels)
        return self._kernels[job.kernels] if job.kernels else None

    def revision(self, job: Job) -> Revision | None:
        if job.revision != "auto":
            return named_revision(job.revision)
        if job.package:
            return self.checkout(job.package).revision
        script = self._build_script(job)
        return None if script is None else unseen_revision(script)

    def judge(self, job: Job) -> Judge:
        """Raises UsageError if the checkout's own code was asked for by name, and cannot be run."""
        revision = self.revision(job)
        if self._insists and job.package is None:
            engine = self.settings.engine
            raise UsageError(f"--engine {engine}: no checkout was found around {job.path}; pass --tensile-root")
        if job.package is None:
            return BUILT_IN
        if not self._insists and job.engine == BUILTIN:
            return Judge("was not run, as asked; for its verdict, pass --engine auto")
        if not self._insists and job.revision != AUTO:
            return Judge("was not run, since a revision was named; for its verdict, pass --revision auto")
        if (job.package, job.kernels) not in self._judges:
            self._judges[job.package, job.kernels] = self._checkouts_judge(job, job.package, revision)
        return self._judges[job.package, job.kernels]

    def generation(self, job: Job) -> "Generation":
        """Raises UsageError for whatever is missing."""
        from ..engine.generation import Generation
        from ..engine.session import CannotRun, Session

        if job.package is None:
            raise UsageError(f"--generate needs a checkout, and none was found around {job.path}; pass --tensile-root")
        if (job.package, job.kernels) not in self._generations:
            if excuse := self.judge(job).excuse:
                raise UsageError(f"--generate needs the checkout's code, which {excuse}")
            try:
                session = Session(job.package, self._engine_options(job), self.cache, generates=True)
            except CannotRun as error:
                raise UsageError(f"--generate needs the checkout's generator, which {error.args[0]}") from None
            self._generations[job.package, job.kernels] = Generation(session, self.settings.engine_timeout)
        return self._generations[job.package, job.kernels]

    def _engine_options(self, job: Job) -> "Options":
        from ..engine.session import Options

        settings = self.settings
        python, assembler = (os.fspath(name) if name else None for name in (settings.engine_python, settings.assembler))
        kernels = job.kernels and os.path.realpath(job.kernels)
        # The worker may read this folder, and a checkout's own could be a link to anywhere.
        if kernels and not (settings.custom_kernels or os.path.basename(kernels) == "CustomKernels"):
            kernels = None
        return Options(python, settings.engine_timeout, assembler, kernels, may_be_unconfined=self._insists)

    def _checkouts_judge(self, job: Job, package: str, revision: Revision | None) -> Judge:
        from ..analysis.checkout_judge import CheckoutJudge
        from ..engine.derivation import Derivation
        from ..engine.session import CannotRun, Session

        try:
            session = Session(package, self._engine_options(job), self.cache)
        except CannotRun as error:
            why, remedy = error.args
            if self._insists:
                raise UsageError(f"the checkout's code at {package} {why}") from None
            return Judge(f"{why}; for its verdict, {remedy}", has_failed=True)
        is_late = revision is not None and not revision.build.has("library type in item 12")
        derivation = Derivation(session, has_late_library_type=is_late, insists=self._insists)
        return CheckoutJudge(derivation, compares=self.settings.engine == "both")

    def open(self, job: Job, source: bytes) -> CheckedFile | None:
        """None for YAML that is not logic. Raises ReadError."""
        logic = parse_logic(source, job.path)
        if logic is None:
            return None
        revision = self.revision(job)
        check_end_of_list(logic, job.path, revision.build if revision else TODAYS_BUILD)
        place = surroundings_of(job.path).place
        return CheckedFile(logic, os.path.basename(job.path), place, revision, self.kernels(job), self.judge(job))


def digest_of(source: bytes) -> str:
    return hashlib.sha256(source).hexdigest()


def _check_engine(settings: Settings) -> None:
    if settings.engine not in (None, *ENGINES):
        raise UsageError(f"--engine takes {either(ENGINES)}, not {settings.engine}")
    if settings.engine == BUILTIN and (settings.engine_python, settings.engine_timeout) != (None, None):
        raise UsageError("--engine-python and --engine-timeout have no use with --engine builtin")
    if settings.engine_timeout is not None and not 0 < settings.engine_timeout <= _LONGEST_TIMEOUT:
        raise UsageError(f"--engine-timeout takes seconds, above 0 and up to {_LONGEST_TIMEOUT:,}")
