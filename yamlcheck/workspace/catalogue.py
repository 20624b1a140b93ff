"""The files of a library, each known by its outline until a search needs its rows."""

import contextlib
from collections.abc import Callable, Container, Iterable, Iterator
from functools import cache, partial
from typing import NamedTuple

from ..analysis.checked_file import CheckedFile
from ..analysis.identity import Kernel, kernels_of
from ..derive import Deriver
from ..files import standing_in
from ..findings import Spot, UsageError, shown
from ..logic.document import LogicFile, check_end_of_list, parse_logic
from ..logic.header import read_header
from ..logic.kernels import KernelFolder
from ..logic.outline import Outline, read_outline
from ..logic.place import Place
from ..lookup.calls import DEFAULT_METRIC
from ..lookup.files import Entry, OpenFile
from ..lookup.hardware import Device, Hardware, hardware_of
from ..lookup.problems import gemm_of
from ..schema.library import LIBRARY_TYPES
from ..schema.revisions import revision_from_evidence
from ..schema.shards import shard_name
from ..schema.tables import table
from ..yaml.errors import ReadError
from ..yaml.text import read_source
from .job import Job
from .settings import StrPath
from .workspace import Workspace


class Version(NamedTuple):
    """A logic file as it is, or as it was."""

    job: Job
    earlier: str | None = None  # where it is read from, if it comes from git
    kernels: KernelFolder | None = None  # in place of the job's
    # Its later self, whose revision it takes. With other defaults, leaving a key out would look like a change.
    later: "Version | None" = None
    logic: LogicFile | None = None  # set if no file holds it

    @property
    def path(self) -> str:
        return self.job.path

    @property
    def label(self) -> str:
        return f"{self.path} as it was" if self.earlier else self.path

    def read(self) -> bytes:
        """Raises ReadError."""
        try:
            return read_source(self.earlier or self.path)
        except UsageError as error:
            raise ReadError("unreadable-file", str(error), Spot(line=1)) from None


class Reader:
    """Opens each version once. The built-in model derives the few solutions that a search reaches."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self.file = cache(self._file)
        self.kernels = cache(self._kernels)
        self.open = cache(self._open)

    def _file(self, version: Version) -> CheckedFile | None:
        """None for YAML that is not logic. Raises ReadError."""
        logic = version.logic or parse_logic(version.read(), version.path)
        if logic is None:
            return None
        revision = self._workspace.revision(version.job)
        with contextlib.suppress(ReadError):
            later = version.later and self.file(version.later)
            revision = later.revision if later else revision
        return CheckedFile(logic, "", Place(), revision, version.kernels or self._workspace.kernels(version.job))

    def _kernels(self, version: Version) -> list[Kernel]:
        file = self.file(version)
        return kernels_of(file.logic, file.revision) if file else []

    def _open(self, entry: Entry) -> OpenFile:
        """Raises ReadError."""
        file = self.file(entry.version)
        if file is None or file.problem is None or file.logic.library_type != entry.library_type:
            raise ReadError("broken-skeleton", "its sections are not where they belong", Spot(line=1))
        if not (entry.version.earlier or entry.version.later):
            check_end_of_list(file.logic, entry.path, file.revision.build)
        derive = partial(file.derive_with, edits={})
        return OpenFile(entry, file.logic, file.problem, file.revision, derive, file.kernel_names)


class Broken(NamedTuple):
    version: Version
    hardware: Hardware | None  # None if not even its header can be read
    message: str


def build_fault(broken: Iterable[Broken], device: Device, among: Container[Version]) -> str | None:
    """Why the library of a device would not be built."""
    own = (each for each in broken if each.version in among and (not each.hardware or each.hardware.fits(device)))
    return next((f"a build fails on {each.version.label}: {each.message}" for each in own), None)


class Catalogue:
    """`tell` hears of each file that has to be left out."""

    def __init__(
        self, versions: Iterable[Version], workspace: Workspace, tell: Callable[[str], None] = lambda _: None
    ) -> None:
        self.broken: list[Broken] = []
        self._workspace = workspace
        self._tell = tell
        self._entry = cache(self._read_entry)
        self._outlines = {version: outline for version in versions if (outline := self._outline(version))}
        self.hardware = {version: hardware_of(outline.header) for version, outline in self._outlines.items()}

    def _outline(self, version: Version) -> Outline | None:
        header = None
        try:
            with standing_in(version.path, version.read()) if version.earlier else contextlib.nullcontext():
                try:
                    return read_outline(version.path)
                except ReadError:
                    header = read_header(version.path)
                    raise
        except ReadError as error:
            self._leave_out(version, header and hardware_of(header), f"line {error.at.line or 1}: {error.message}")
            return None

    def _leave_out(self, version: Version, hardware: Hardware | None, why: str) -> None:
        self.broken.append(Broken(version, hardware, why))
        self._tell(f"left out {version.label}: {why}")

    def entries(self, *devices: Device) -> list[Entry]:
        """Of the files that serve one of some devices, or of all."""
        fitting = (item for item in self.hardware.items() if not devices or any(map(item[1].fits, devices)))
        return [entry for version, _ in fitting if (entry := self.entry(version))]

    def entry(self, version: Version) -> Entry | None:
        return self._entry(version) if version in self._outlines else None

    def _read_entry(self, version: Version) -> Entry | None:
        (header, written, metric, library_type), hardware = self._outlines[version], self.hardware[version]
        revision = self._workspace.revision(version.job) or revision_from_evidence(written.items())
        problem_type = revision.build.todays_problem_type(written, header.architecture)
        deriver = Deriver(problem_type, header.architecture, {}, revision)
        metric = metric or DEFAULT_METRIC
        if deriver.problem_error:
            self._leave_out(version, hardware, deriver.problem_error.message)
        elif library_type not in LIBRARY_TYPES:
            self._leave_out(version, hardware, f"{shown(library_type)} is no library type")
        elif metric not in (*revision.metrics, *table("library")["perf_metrics"]):
            self._leave_out(version, hardware, f"{shown(metric)} is no PerfMetric")
        elif deriver.problem is None:
            self._tell(f"left out {version.label}: yamlcheck does not know its types")
        else:
            shard = shard_name(deriver.problem.values, metric, *hardware)
            return Entry(version.path, hardware, metric, gemm_of(deriver.problem), shard, library_type, version)
        return None


def built_files(paths: Iterable[StrPath], workspace: Workspace, tell: Callable[[str], None]) -> Iterator[Version]:
    """Those under some paths that a build reads."""
    for job in workspace.files(paths).jobs:
        if job.path.endswith(".yaml"):
            yield Version(job)
        elif Catalogue([Version(job)], workspace).hardware:
            tell(f"left out {job.path}: a build reads only files that end in .yaml")


def catalogue_of(versions: Iterable[Version], workspace: Workspace, tell: Callable[[str], None]) -> Catalogue:
    catalogue = Catalogue(versions, workspace, tell)
    if not catalogue.hardware and not catalogue.broken:
        raise UsageError("no logic file was found")
    return catalogue
