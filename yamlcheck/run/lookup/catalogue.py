"""The files of a tree, each known by its outline until a search needs its rows."""

from collections.abc import Iterable
from functools import partial

from ...derive import Deriver
from ...findings import Spot, UsageError
from ...logic.errors import ReadError
from ...logic.outline import read_outline
from ...logic.text import read_source
from ...lookup.calls import DEFAULT_METRIC
from ...lookup.files import Entry, OpenFile
from ...lookup.hardware import hardware_of
from ...lookup.problems import gemm_of
from ...schema.revisions import revision_from_evidence
from ...schema.shards import shard_name
from ..config.file import Configs
from ..config.options import Settings, StrPath
from ..execute.file_checker import FileChecker
from ..job import Job
from ..select.files import select


class Catalogue:
    """`unreadable` and `unmodelled` say which files are missing from `entries`, and why."""

    def __init__(self, paths: Iterable[StrPath], settings: Settings) -> None:
        self.unreadable: list[str] = []
        self.unmodelled: list[str] = []
        self._checker = FileChecker()
        self._jobs = {job.path: job for job in select(paths, settings, Configs(settings.config)).jobs}
        self.entries = [entry for job in self._jobs.values() if (entry := self._entry(job))]
        if not self.entries:
            raise UsageError(next(iter(self.unreadable + self.unmodelled), "no logic file was found"))

    @property
    def notices(self) -> list[str]:
        return [f"left out {why}" for why in self.unreadable + self.unmodelled]

    def _entry(self, job: Job) -> Entry | None:
        try:
            outline = read_outline(job.path)
        except ReadError as error:
            self.unreadable.append(f"{job.path}:{error.at.line or 1}: {error.message}")
            return None
        if outline is None:
            return None
        hardware, metric = hardware_of(outline.header), outline.metric or DEFAULT_METRIC
        revision = self._checker.revision(job) or revision_from_evidence(outline.problem_type.items())
        deriver = Deriver(outline.problem_type, outline.header.architecture, {}, revision)
        if deriver.problem is None:
            cause = deriver.problem_error.message if deriver.problem_error else "yamlcheck does not know its ProblemType"
            self.unmodelled.append(f"{job.path}: {cause}")
            return None
        shard = shard_name(deriver.problem.values, metric, *hardware)
        return Entry(job.path, hardware, metric, gemm_of(deriver.problem), shard, outline.library_type)

    def open(self, entry: Entry) -> OpenFile:
        """Raises ReadError."""
        file = self._checker.open(self._jobs[entry.path], read_source(entry.path))
        if file is None or file.problem is None or file.logic.library_type != entry.library_type:
            raise ReadError("broken-skeleton", "its sections are not where they belong", Spot(line=1))
        derive = partial(file.derive_with, edits={})
        return OpenFile(entry, file.logic, file.problem, file.revision, derive, file.kernel_names)
