"""A logic file as the runtime sees it: where it hangs in the library, and what its solutions accept."""

import contextlib
import math
from collections.abc import Mapping, Sequence
from functools import cache, cached_property, partial
from itertools import chain
from typing import Any, NamedTuple

from ..analysis.checked_file import CheckedFile
from ..analysis.differences import SOURCE, source_of
from ..analysis.identity import Kernel, kernels_of
from ..derive import Problem
from ..findings import Spot
from ..logic.document import LogicFile, check_end_of_list, parse_logic
from ..logic.place import Place
from ..logic.table import Size, size_spot, table_faults, table_of
from ..lookup.hardware import Device, Hardware
from ..lookup.predicates import UNTESTABLE, Demand, Predicates, Refusal, Strides
from ..lookup.problems import Gemm
from ..schema.tables import LIBRARY_TYPES
from ..workspace.settings import Job
from ..workspace.workspace import Workspace
from ..yaml.errors import ReadError
from ..yaml.locate import Locator
from ..yaml.text import read_source

MAX_WORKSPACE = 128 * 2**20
_LIMITING = "MacroTile0", "MacroTile1", "NumThreads", "GlobalSplitU", "GlobalSplitUAlgorithm", "StreamK"
_INTENSITY_TESTS = ("AIGreaterThanEqual", 1, "below"), ("AILessThanEqual", -1, "above")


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


class Entry(NamedTuple):
    """What can be told of a file without reading its solutions."""

    path: str
    hardware: Hardware
    metric: str
    gemm: Gemm
    shard: str  # files with one shard name have their tables joined
    library_type: str
    version: Version


class Reader:
    """Opens each version once. The built-in model derives the few solutions that a search reaches."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self.file = cache(self._file)
        self.kernels = cache(self._kernels)
        self.open = cache(lambda entry: OpenFile(entry, self))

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


class OpenFile:
    """Solutions are derived only when a search reaches them. Raises ReadError."""

    def __init__(self, entry: Entry, reader: Reader) -> None:
        file = reader.file(entry.version)
        if file is None or file.problem is None or file.logic.library_type != entry.library_type:
            raise ReadError("broken-skeleton", "its sections are not where they belong", Spot(line=1))
        if not (entry.version.commit or entry.version.later):
            check_end_of_list(file.logic, entry.path, file.revision.build)
        self.entry = entry
        self.checked = file
        self.logic, self.revision = file.logic, file.revision
        self.table = table_of(file.logic)
        # A negative position counts from the end, as in a build.
        self.solution = cache(partial(Solution, file, file.problem))
        self._reader = reader

    @cached_property
    def fault(self) -> str | None:
        """Why the rows cannot be searched."""
        count = len(self.logic.solutions)
        strays = (at for at in self.table.solutions if not -count <= at < count)
        lacking = (f"a row points at solution {at}, which does not exist" for at in strays)
        fault = next(chain(table_faults(self.logic), lacking), None)
        is_newer = self.logic.table_file or self.logic.library_type not in LIBRARY_TYPES
        return fault and f"{'the search cannot follow' if is_newer else 'a build fails on'} {self.entry.path}: {fault}"

    @cached_property
    def kernels(self) -> Sequence[Kernel]:
        """What each solution is, for comparing it with those of other files."""
        return self._reader.kernels(self.entry.version)

    def speed(self, row: int) -> float:
        """A grid stores none."""
        return 0.0 if self.table.kind == "grid" else float(self.logic.sections["ExactLogic"][row][1][1])

    @cached_property
    def _locator(self) -> Locator:
        return Locator(self.entry.path, self.logic.text, self.logic.is_shaped)

    def line(self, row: int) -> int:
        return self._locator.locate(size_spot(row)).line


class Solution:
    """One that yamlcheck cannot derive is taken as stored, since the build that shipped it derived it so."""

    def __init__(self, file: CheckedFile, problem: Problem, written: int) -> None:
        self.position = at = written % len(file.logic.solutions)
        derived, stored = file.derive_with(at, {}), file.logic.defaults | file.logic.solutions[at]
        name = file.kernel_names.get(at) or stored.get("KernelNameMin") or stored.get("SolutionNameMin")
        self.name = str(name) if name else None
        self.failure = None if derived.outcome == "accepted" else derived.failure
        self.state: Mapping[str, Any] = {**derived.state, **stored} if self.failure else derived.state
        self._problem = problem
        self._revision = file.revision
        self._xcc = self.state.get("WorkGroupMappingXCC", 1), self.state.get("WorkGroupMappingXCCGroup", -1)
        self._splits: Any = self.state.get("GlobalSplitU", 1)
        self._intensities: list[Any] = [self.state.get(f"Assert{name}", -1) for name, _, _ in _INTENSITY_TESTS]

    @cached_property
    def predicates(self) -> Predicates:
        return Predicates(self.state, self._problem, self._revision)

    @cached_property
    def demands(self) -> list[Demand]:
        try:
            return self.predicates.demands()
        except UNTESTABLE:
            return []

    @cached_property
    def limits(self) -> str:
        """Equal for solutions that have one tile and take the same sizes."""
        return repr((self.demands, self._xcc, self._intensities, list(map(self.state.get, _LIMITING))))

    @property
    def tile_area(self) -> int:
        """Of a solution that has accepted a size, and so has a tile."""
        return int(self.state["MacroTile0"] * self.state["MacroTile1"])

    def size_refusal(self, size: Size, strides: Strides, *, has_beta: bool) -> Refusal | None:
        refusal = self.predicates.refusal(size, strides) or self._intensity_refusal(size, has_beta)
        if refusal is None and (workspace := self.workspace_bytes(size)) > MAX_WORKSPACE:
            reason = f"its partial results take {workspace / 2**20:,.1f} MiB, and {MAX_WORKSPACE >> 20} are allowed"
            return Refusal("WorkspaceCheck", reason, ("GlobalSplitU",))
        return refusal

    def _intensity_refusal(self, size: Size, has_beta: bool) -> Refusal | None:
        for (name, sign, relation), bound in zip(_INTENSITY_TESTS, self._intensities, strict=True):
            if bound > 0:
                (m, n, _, k), (a, b) = size, self._problem.ab
                moved = m * k * a.data_type.bytes + n * k * b.data_type.bytes
                moved += m * n * self._problem.dest_type.bytes * (1 + has_beta)
                intensity = 2 * m * n * (k + has_beta) / (moved or math.inf)
                if sign * intensity < sign * bound:
                    return Refusal(name, f"{intensity:.1f} flops a byte is {relation} {bound}", (f"Assert{name}",))
        return None

    def device_refusal(self, device: Device, hardware: Hardware) -> Refusal | None:
        (xcc, group), build = self._xcc, self._revision.build
        if xcc in (1, -1):
            return None
        # On a part of a chip, a solution for the whole one gives up its mapping. Builds without a gate predate that.
        gives_it_up = hardware.cu_count is None and device.is_partial and build.has("gate")
        if gives_it_up or not build.has("XCC check"):
            return None
        group = (device.cu_count or 0) if group == -1 else group
        if xcc & (xcc - 1) == 0 and group % xcc == 0:
            return None
        reason = f"WorkGroupMappingXCC = {xcc} is not a power of two that divides {group}"
        return Refusal("WorkgroupMappingXCCCheck", reason, ("WorkGroupMappingXCC",))

    def workspace_bytes(self, size: Size) -> int:
        """For the partial results of a split K."""
        splits = self._splits
        return int(math.prod(size[:3]) * self.state.get("_WorkspaceSizePerElemC", 0) * splits) if splits > 1 else 0
