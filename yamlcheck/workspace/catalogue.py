"""The files of a tree, each known by its outline until a search needs its rows."""

from collections.abc import Callable, Iterable
from functools import partial

from ..derive import Deriver
from ..findings import Spot, UsageError
from ..logic.outline import Outline, read_outline
from ..lookup.calls import DEFAULT_METRIC
from ..lookup.files import Entry, OpenFile
from ..lookup.hardware import Device, Hardware, hardware_of
from ..lookup.problems import gemm_of
from ..schema.revisions import revision_from_evidence
from ..schema.shards import shard_name
from ..yaml.errors import ReadError
from ..yaml.text import read_source
from .job import Job
from .settings import Settings, StrPath
from .workspace import Workspace


class Catalogue:
    """`tell` hears of each file that has to be left out."""

    def __init__(self, jobs: Iterable[Job], workspace: Workspace, tell: Callable[[str], None]) -> None:
        self.has_unreadable = False
        self._workspace = workspace
        self._tell = tell
        self._jobs = {job.path: job for job in jobs}
        self._outlines = {path: outline for path in self._jobs if (outline := self._outline(path))}
        self.hardware = {path: hardware_of(outline.header) for path, outline in self._outlines.items()}

    def _outline(self, path: str) -> Outline | None:
        try:
            return read_outline(path)
        except ReadError as error:
            self.has_unreadable = True
            self._tell(f"left out {path}:{error.at.line or 1}: {error.message}")
            return None

    def entries(self, device: Device | None = None) -> list[Entry]:
        """Of the files that serve a device, or of all."""
        fitting = (item for item in self.hardware.items() if device is None or item[1].fits(device))
        return [entry for path, hardware in fitting if (entry := self._entry(path, hardware))]

    def _entry(self, path: str, hardware: Hardware) -> Entry | None:
        header, written, metric, library_type = self._outlines[path]
        revision = self._workspace.revision(self._jobs[path]) or revision_from_evidence(written.items())
        problem_type = revision.build.todays_problem_type(written, header.architecture)
        deriver = Deriver(problem_type, header.architecture, {}, revision)
        if deriver.problem is None:
            cause = deriver.problem_error.message if deriver.problem_error else "yamlcheck does not know its types"
            self._tell(f"left out {path}: {cause}")
            return None
        metric = metric or DEFAULT_METRIC
        shard = shard_name(deriver.problem.values, metric, *hardware)
        return Entry(path, hardware, metric, gemm_of(deriver.problem), shard, library_type)

    def open(self, entry: Entry) -> OpenFile:
        """Raises ReadError."""
        file = self._workspace.open(self._jobs[entry.path], read_source(entry.path))
        if file is None or file.problem is None or file.logic.library_type != entry.library_type:
            raise ReadError("broken-skeleton", "its sections are not where they belong", Spot(line=1))
        derive = partial(file.derive_with, edits={})
        return OpenFile(entry, file.logic, file.problem, file.revision, derive, file.kernel_names)


def catalogue_of(paths: Iterable[StrPath], settings: Settings, tell: Callable[[str], None]) -> Catalogue:
    workspace = Workspace(settings)
    catalogue = Catalogue(workspace.files(paths).jobs, workspace, tell)
    if not catalogue.hardware and not catalogue.has_unreadable:
        raise UsageError("no logic file was found")
    return catalogue
