"""The files of a library, each known by its outline until a search needs its rows."""

import contextlib
from collections.abc import Callable, Container, Iterable
from functools import cache, partial
from typing import NamedTuple

from ..analysis.checked_file import CheckedFile
from ..analysis.differences import SOURCE, source_of
from ..analysis.identity import Kernel, kernels_of
from ..derive import Deriver
from ..findings import Spot, UsageError, shown
from ..logic.discovery import discover, is_built
from ..logic.document import LogicFile, check_end_of_list, parse_logic
from ..logic.header import read_header
from ..logic.outline import Outline, read_outline
from ..logic.place import Place
from ..lookup.hardware import Device, Hardware, hardware_of
from ..lookup.problems import DEFAULT_METRIC, gemm_of
from ..schema.revisions import revision_from_evidence
from ..schema.shards import shard_name
from ..schema.tables import LIBRARY_TYPES, table
from ..workspace.job import Job
from ..workspace.selection import jobs_for
from ..workspace.settings import StrPath
from ..workspace.workspace import Workspace
from ..yaml.errors import ReadError
from ..yaml.text import read_source
from .files import Entry, OpenFile
from .library import Library


class Version(NamedTuple):
    """A logic file as it is, or as it was."""

    job: Job
    is_built: bool = True
    spelt: str = ""  # the path for the user, if that is not the job's
    commit: str = ""  # set if the job's path leads into a copy of an old tree
    # Its later self, whose revision it takes. With other defaults, leaving a key out would look like a change.
    later: "Version | None" = None
    edited_kernels: frozenset[str] = frozenset()  # the hand-written ones that differ on the other side
    logic: LogicFile | None = None  # in place of the file's content

    @property
    def path(self) -> str:
        return self.spelt or self.job.path

    @property
    def label(self) -> str:
        return f"{self.path} at {self.commit[:10]}" if self.commit else self.path


class Reader:
    """Opens each version once. The built-in model derives the few solutions that a search reaches."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self.file = cache(self._file)
        self.kernels = cache(self._kernels)
        self.open = cache(self._open)

    def _file(self, version: Version) -> CheckedFile | None:
        """None for YAML that is not logic. Raises ReadError."""
        logic = version.logic or parse_logic(read_source(version.job.path), version.path)
        if logic is None:
            return None
        revision = self._workspace.revision(version.job)
        with contextlib.suppress(ReadError):
            later = version.later and self.file(version.later)
            revision = later.revision if later else revision
        return CheckedFile(logic, "", Place(), revision, self._workspace.kernels(version.job))

    def _kernels(self, version: Version) -> list[Kernel]:
        file = self.file(version)
        if file is None:
            return []
        kernels = kernels_of(file.logic, file.revision)
        for position, name in file.kernel_names.items() if version.edited_kernels else ():
            if name in version.edited_kernels:
                kernels[position] |= {(SOURCE, source_of(file.kernels, name))}
        return kernels

    def _open(self, entry: Entry) -> OpenFile:
        """Raises ReadError."""
        file = self.file(entry.version)
        if file is None or file.problem is None or file.logic.library_type != entry.library_type:
            raise ReadError("broken-skeleton", "its sections are not where they belong", Spot(line=1))
        if not (entry.version.commit or entry.version.later):
            check_end_of_list(file.logic, entry.path, file.revision.build)
        derive, kernels = partial(file.derive_with, edits={}), partial(self.kernels, entry.version)
        return OpenFile(entry, file.logic, file.problem, file.revision, derive, file.kernel_names, kernels)


class Broken(NamedTuple):
    version: Version
    hardware: Hardware | None  # None if not even its header can be read
    message: str


class Catalogue:
    """`tell` hears of each file that has to be left out."""

    def __init__(
        self, versions: Iterable[Version], workspace: Workspace, tell: Callable[[str], None] = lambda _: None
    ) -> None:
        self.versions = list(versions)
        self.workspace = workspace
        self.broken: list[Broken] = []
        self._tell = tell
        self._entry = cache(self._read_entry)
        self._outlines = {version: outline for version in self.versions if (outline := self._outline(version))}
        self.hardware = {version: hardware_of(outline.header) for version, outline in self._outlines.items()}

    def _outline(self, version: Version) -> Outline | None:
        try:
            return read_outline(version.job.path)
        except ReadError as error:
            header = None
            with contextlib.suppress(ReadError):
                header = read_header(version.job.path)
            self._leave_out(version, header and hardware_of(header), f"line {error.at.line or 1}: {error.message}")
            return None

    def _leave_out(self, version: Version, hardware: Hardware | None, why: str) -> None:
        self.broken.append(Broken(version, hardware, why))
        self._tell(f"left out {version.label}: {why}")

    def entries(self, device: Device | None = None) -> list[Entry]:
        """Of the files that serve a device, or of all."""
        fitting = (version for version, hardware in self.hardware.items() if device is None or hardware.fits(device))
        return list(filter(None, map(self.entry, fitting)))

    def library(self, device: Device, reader: Reader, among: Container[Version]) -> Library:
        entries = [entry for entry in self.entries(device) if entry.version in among]
        own = (
            each for each in self.broken if each.version in among and (not each.hardware or each.hardware.fits(device))
        )
        fault = next((f"a build fails on {each.version.label}: {each.message}" for each in own), None)
        return Library(entries, device, reader.open, fault)

    def entry(self, version: Version) -> Entry | None:
        return self._entry(version) if version in self._outlines else None

    def _read_entry(self, version: Version) -> Entry | None:
        (header, written, metric, library_type), hardware = self._outlines[version], self.hardware[version]
        revision = self.workspace.revision(version.job) or revision_from_evidence(written.items())
        problem_type = revision.build.todays_problem_type(written, header.architecture)
        deriver = Deriver(problem_type, header.architecture, {}, revision)
        metric = metric or DEFAULT_METRIC
        if deriver.problem_error:
            self._leave_out(version, hardware, deriver.problem_error.message)
        elif library_type not in (*LIBRARY_TYPES, *table("library")["newer_types"]):
            self._leave_out(version, hardware, f"{shown(library_type)} is no library type")
        elif metric not in (*revision.metrics, *table("library")["perf_metrics"]):
            self._leave_out(version, hardware, f"{shown(metric)} is no PerfMetric")
        elif deriver.problem is None:
            self._tell(f"left out {version.label}: yamlcheck does not know its types")
        else:
            shard = shard_name(deriver.problem.values, metric, *hardware)
            return Entry(version.path, hardware, metric, gemm_of(deriver.problem), shard, library_type, version)
        return None


def all_files(paths: Iterable[str], workspace: Workspace) -> list[Version]:
    """Whatever the settings exclude."""
    jobs = jobs_for(discover(paths), (), workspace.settings, workspace.configs)
    return [Version(job, is_built(job.path)) for job in jobs]


def catalogue_of(paths: Iterable[StrPath], workspace: Workspace, tell: Callable[[str], None]) -> Catalogue:
    """Of the files under some paths that a build reads."""
    versions = [Version(job, job.path.endswith(".yaml")) for job in workspace.files(paths).jobs]
    for skipped in Catalogue((version for version in versions if not version.is_built), workspace).hardware:
        tell(f"left out {skipped.path}: a build reads only files that end in .yaml")
    catalogue = Catalogue((version for version in versions if version.is_built), workspace, tell)
    if not catalogue.hardware and not catalogue.broken:
        raise UsageError("no logic file was found")
    return catalogue
