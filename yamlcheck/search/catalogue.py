"""The files of a library, each known by its outline until a search needs its rows."""

import contextlib
from collections.abc import Callable, Container, Iterable
from functools import cache

from ..analysis.judge import deriver_for
from ..findings import UsageError, shown
from ..logic.discovery import discover, is_built
from ..logic.outline import Outline, read_header, read_outline
from ..lookup.hardware import Device, Hardware, hardware_of
from ..lookup.problems import DEFAULT_METRIC, gemm_of
from ..schema.revisions import revision_from_evidence
from ..schema.shards import shard_name
from ..schema.tables import LIBRARY_TYPES, table
from ..workspace.selection import jobs_for
from ..workspace.settings import StrPath
from ..workspace.workspace import Workspace
from ..yaml.errors import ReadError
from .files import Entry, Reader, Version
from .library import Library


class Catalogue:
    """`tell` hears of each file that has to be left out."""

    def __init__(
        self, versions: Iterable[Version], workspace: Workspace, tell: Callable[[str], None] = lambda _: None
    ) -> None:
        self.versions = list(versions)
        self._workspace = workspace
        self.broken: list[tuple[Version, Hardware | None, str]] = []  # with its hardware, if the header can be read
        self._tell = tell
        self.entry = cache(self._read_entry)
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
        self.broken.append((version, hardware, why))
        self._tell(f"left out {version.label}: {why}")

    def entries(self, device: Device | None = None) -> list[Entry]:
        """Of the files that serve a device, or of all."""
        fitting = (version for version, hardware in self.hardware.items() if device is None or hardware.fits(device))
        return list(filter(None, map(self.entry, fitting)))

    def library(self, device: Device, reader: Reader, among: Container[Version]) -> Library:
        entries = [entry for entry in self.entries(device) if entry.version in among]
        faults = (
            f"a build fails on {version.label}: {why}"
            for version, hardware, why in self.broken
            if version in among and (not hardware or hardware.fits(device))
        )
        return Library(entries, device, reader, next(faults, None))

    def _read_entry(self, version: Version) -> Entry | None:
        if version not in self._outlines:
            return None
        (header, written, metric, library_type), hardware = self._outlines[version], self.hardware[version]
        revision = self._workspace.revision(version.job) or revision_from_evidence(written.items())
        deriver = deriver_for(written, header.architecture, revision)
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
