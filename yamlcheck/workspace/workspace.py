"""What every command works in. It opens files, and knows nothing of checking them."""

import hashlib
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TYPE_CHECKING

from ..analysis.checked_file import CheckedFile
from ..analysis.judge import Judge
from ..files import cache_folder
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
from .job import Job
from .judges import Judges
from .selection import Selection, jobs_for, select
from .settings import Settings, StrPath
from .settings_file import Configs
from .workers import Failed, Item, Result, run_all, usable_cores

if TYPE_CHECKING:
    from ..engine.generation import Generation

# Below this, starting processes takes longer than the work.
BYTES_WORTH_A_WORKER = 512 * 1024


class Workspace:
    """The settings, cache, checkouts and kernels of one run. It can be sent to a worker."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.configs = Configs(settings.config)
        self.cache = Cache(cache_folder()) if settings.cache else None
        self.workers = settings.jobs if settings.jobs and settings.jobs > 0 else usable_cores()
        self.judges = Judges(settings, self.cache)
        self._checkouts: dict[str, Checkout] = {}
        self._projects: dict[str, str | None] = {}
        self._build_scripts: dict[str, str] = {}
        self._kernels: dict[str, KernelFolder] = {}

    def __enter__(self) -> "Workspace":
        return self

    def __exit__(self, *exception: object) -> None:
        self.judges.close()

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
        return self.judges.of(job, self.revision(job))

    def generation(self, job: Job) -> "Generation":
        return self.judges.generation(job, self.revision(job))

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
