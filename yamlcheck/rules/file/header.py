"""The header, by itself and against the file's folders and name."""

import re
from collections.abc import Iterator
from functools import partial

from ...analysis.checked_file import CheckedFile
from ...findings import ERROR, NOTE, WARNING, Defect, Severity, Spot, either, shown
from ...lookup.hardware import chip_ids
from ...schema.gpus import GPUS, OVERLAY, gfx_name
from ...schema.tables import LIBRARY_TYPES, TYPE_OF_FOLDER, table
from ...spelling import nearest
from ..registry import rule
from .types import LOSES_THE_GPU

_ARCHITECTURE = Spot(("ArchitectureName",))
_VERSION = "MinimumRequiredVersion"
_SCANNED_LINES = (
    (r"- \{?MinimumRequiredVersion.*", "the version"),
    (r"- \S.*", "the schedule name"),
    (r"- (?:gfx[-\w]+|\{Architecture: [-\w]+, CUCount: \d+\})\s*", "the architecture"),
    (r"- \[Device .*", "the device list"),
)


def gate_severity(file: CheckedFile) -> Severity:
    """For what only the gate minds. A build runs it first, but a file by itself may be meant for one without it."""
    return WARNING if file.revision.guessed else ERROR


def has_newer_library(file: CheckedFile) -> bool:
    """A kind of library on upstream's branches, which is not broken but which yamlcheck cannot read."""
    return file.logic.library_type in table("library")["newer_types"] and not file.revision.build.is_older


def _is_quoted_mapping(file: CheckedFile) -> bool:
    return file.logic.header.architecture.lstrip().startswith("{")


@rule("header-value", ERROR)
def header_value(file: CheckedFile) -> Iterator[Defect]:
    """A field of the header has a value that a build misreads or cannot use.

    If `{Architecture: gfx942, CUCount: 80}` is saved in quotes, a build sees no CU count, and the file competes
    with those of the full chip. An unknown library type builds, and then the library does not load. An unknown
    performance metric also builds, and then no GEMM of the whole architecture works.

    Bad:  LibraryType: Equalty
    Good: LibraryType: Equality
    """
    logic = file.logic
    if _is_quoted_mapping(file):
        message = "the architecture mapping is saved as a string, so a build sees no CU count"
        yield Defect(message, _ARCHITECTURE, "remove the quotes", "ArchitectureName")
    elif gfx_name(logic.header.architecture) is None:
        message = f"{shown(logic.header.architecture)} names no gfx architecture"
        yield Defect(message, _ARCHITECTURE, "write a name such as gfx942", "ArchitectureName")
    elif re.match(rf"{(name := gfx_name(logic.header.architecture))}\w", logic.header.architecture):
        message = f"a build picks files by their whole architecture, and none is for {shown(logic.header.architecture)}"
        best = "gfx1250-strict" if file.gpu and file.gpu.name == OVERLAY else nearest(logic.header.architecture, GPUS)
        yield Defect(message, _ARCHITECTURE, f"write {best or name}", "ArchitectureName")
    if logic.header.cu_count is not None and logic.header.cu_count <= 0:
        yield Defect(f"no GPU has {logic.header.cu_count} CUs", Spot(("CUCount",)), "write the count", "CUCount")
    elif isinstance(logic.sections.get("CUCount"), float):
        message = "CUCount is a float, on which the library's reader throws std::bad_cast, " + LOSES_THE_GPU
        yield Defect(message, Spot(("CUCount",)), f"write {logic.header.cu_count}", "CUCount")
    if LIBRARY_TYPES.get(logic.library_type) == "nearest" and not logic.is_list:
        message = f"a build reads the library type {logic.library_type} only in the list layout"
        yield Defect(message, Spot(("LibraryType",)), "use GridBased", "LibraryType")
    if logic.library_type not in LIBRARY_TYPES and not has_newer_library(file):
        help = f"did you mean {nearest(logic.library_type, LIBRARY_TYPES, closeness=0)}?"
        yield Defect(f"{shown(logic.library_type)} is no library type", Spot(("LibraryType",)), help, "LibraryType")
    if logic.defaults and file.revision.build.is_seen and not file.revision.build.has("file defaults"):
        message = "this checkout's loader does not read DefaultSolution, so the solutions lose these values"
        yield Defect(message, Spot(("DefaultSolution",), on_key=True), "write the values into each solution")
    metric, metrics = logic.sections.get("PerfMetric"), file.revision.metrics
    if metric and metric not in metrics:
        message = f"the library's reader knows no performance metric {shown(metric)}, {LOSES_THE_GPU}"
        help = f"write {nearest(str(metric), metrics, closeness=0.85) or metrics[0]}"
        yield Defect(message, Spot(("PerfMetric",)), help, "PerfMetric")
    written, at = _required_version(file)
    if _version_numbers(written) is None:
        message = f"{_VERSION} is {shown(written)}, and a build stops unless it is three numbers with dots between"
        yield Defect(message, at, f"write {file.revision.version}", _VERSION, subject=shown(written))


def _required_version(file: CheckedFile) -> tuple[object, Spot]:
    written = file.logic.sections[_VERSION]
    return (written[_VERSION], Spot((_VERSION, _VERSION))) if file.logic.is_list else (written, Spot((_VERSION,)))


def _version_numbers(version: object) -> tuple[int, ...] | None:
    found = re.fullmatch(r"([0-9]{1,9})\.([0-9]{1,9})\.([0-9]{1,9})[^.]*", str(version))
    return tuple(map(int, found.groups())) if found else None


@rule("version-warning", NOTE)
def version_warning(file: CheckedFile) -> Iterator[Defect]:
    """MinimumRequiredVersion makes the build print a warning.

    A build warns about each file whose major version is not TensileLite's own, or whose version is newer than
    that. It then reads the file as usual.

    Bad:  MinimumRequiredVersion: 4.33.0
    Good: MinimumRequiredVersion: 5.0.0
    """
    written, at = _required_version(file)
    required, current = _version_numbers(written), _version_numbers(file.revision.version)
    if required and current and file.revision.build.is_seen and (required[0] != current[0] or required > current):
        message = f"a build warns that version {shown(written)} does not match TensileLite's {file.revision.version}"
        # A file that asks for a newer version than the build's may well need it.
        fix = file.revision.version if required < current and not file.revision.guessed else None
        yield Defect(message, at, f"write {file.revision.version}", _VERSION, subject=shown(written), fix=fix)


@rule("header-layout", ERROR, needs="chip id gate")
def header_layout(file: CheckedFile) -> Iterator[Defect]:
    """A build can read the header, but upstream's gate cannot.

    The gate scans the header as text. In a file that is one list, it expects the version, the schedule name, the
    architecture and the devices on lines 1 to 4, one on each line. A comment, a `---` or a byte order mark before
    them fails the gate. In every file it also expects at least one device id. Without a checkout or `--revision`,
    this is a warning.

    Bad:  # tuned by hand ⏎ - {MinimumRequiredVersion: 5.0.0}
    Good: - {MinimumRequiredVersion: 5.0.0}
    """
    logic, defect = file.logic, partial(Defect, severity=gate_severity(file))
    if not logic.is_list:
        if not chip_ids(logic.header.devices) and not (file.gpu and file.gpu.chip_ids):
            help = "write DeviceNames: [Device 0049]"
            yield defect("upstream's gate wants a device id", Spot(("DeviceNames",)), help)
    elif logic.has_byte_order_mark:
        yield defect("upstream's gate stumbles over the byte order mark", Spot(line=1), "save the file without one")
    elif not _is_quoted_mapping(file):
        lines = logic.text[:2000].split("\n")
        for number, (line, (pattern, item)) in enumerate(zip(lines, _SCANNED_LINES, strict=False), 1):
            if not re.fullmatch(pattern, line):
                message = f"upstream's gate expects {item} on line {number}, in the form that its tools write"
                yield defect(message, Spot(line=number), "start the file with its four header lines")
                return


@rule("chip-id", ERROR, needs="chip id gate")
def chip_id(file: CheckedFile) -> Iterator[Defect]:
    """A gfx950 file lists no known chip id, or not the one that its folder names.

    On gfx950 the runtime picks a library by the chip id. A file in the folder `gfx950_id75a3` must list 75a3, and must
    not list the default id 75a0. Otherwise its kernels run on products that they were not tuned for. Upstream's gate
    fails on this. In a tuning config, the rule reads `LibraryLogic`, from which the tuner writes the header.

    Bad:  DeviceNames: [Device 0049]
    Good: DeviceNames: [Device 75a0]
    """
    if file.gpu is None or not file.gpu.chip_ids:
        return
    default, *variants = file.gpu.chip_ids
    listed = chip_ids(file.logic.header.devices)
    unknown = [chip for chip in listed if chip not in file.gpu.chip_ids]
    folder = re.fullmatch(rf"{file.gpu.name}_(id)?([0-9a-f]+)", (file.place.gpu_folder or "").lower())
    if unknown or not listed:
        fault = f"{unknown[0]} is no chip id of {file.gpu.name}" if unknown else "the file lists no chip id"
        help = f"use {either(file.gpu.chip_ids)}"
    elif folder is None:
        return
    elif not folder[1] or folder[2] not in variants:
        fault = f"the folder {folder[0]} names no variant of {file.gpu.name}"
        help = f"name it {file.gpu.name}_id<chip>, with {either(variants)}"
    elif folder[2] not in listed or default in listed:
        fault = f"the file lists {', '.join(listed)}, but its folder is for {folder[2]}"
        help = f"list Device {folder[2]} and not the default, {default}"
    else:
        return
    yield Defect(fault, Spot(("DeviceNames",)), help, "DeviceNames")


@rule("folder-architecture", ERROR)
def folder_architecture(file: CheckedFile) -> Iterator[Defect]:
    """The header names another GPU than the folder does.

    A build reads only the header, so the kernels go into another GPU's library than the path suggests. gfx1250 and
    gfx1250-strict are two GPUs. The folder `gfx1250v0` holds all the files with that schedule name, and no others.

    Bad:  gfx950/Equality/
    Good: aquavanjaram/gfx942/Equality/
    """
    header = file.logic.header
    name = gfx_name(header.architecture)
    if file.place.gpu_folder is None or name is None:
        return
    # A stepping's folder may stand in that of its GPU.
    inner, *outer = file.place.gpu_folders
    foreign = (each for each in outer if not _is_for(each, name) and not _is_for(each, name.partition("-")[0]))
    folder = next(foreign, None) if _is_for(inner, name) else inner
    if folder:
        message = f"the header says {name}, but the folder {folder} is for another GPU"
        yield Defect(message, _ARCHITECTURE, "move the file, or correct the header", "ArchitectureName", subject=name)
    elif (OVERLAY in file.place.hardware_folders) != (header.schedule == OVERLAY):
        message = f"the schedule name is {shown(header.schedule)}, but that and the folder {OVERLAY} go together"
        yield Defect(message, Spot(("ScheduleName",)), "move the file, or correct the schedule name", "ScheduleName")


def _is_for(folder: str, name: str) -> bool:
    if gfx_name(folder):
        return gfx_name(folder) == name
    return name not in GPUS or GPUS[name].schedule == folder  # a family may gain a GPU that we do not know


@rule("folder-cu-count", ERROR)
def folder_cu_count(file: CheckedFile) -> Iterator[Defect]:
    """The header's CUCount is not the one that the folder names.

    A build reads only the header. If that has no count, kernels that were tuned for a part of the chip compete with
    those of the full chip.

    A missing count is an error in a folder such as `gfx942_80cu`, and a warning in a folder such as `104CU`. The folder
    `110CU` is an exception: it holds the general library of gfx90a, whose files need no count.

    Bad:  aquavanjaram/gfx942_80cu/Equality/
    Good: aquavanjaram/gfx942/Equality/
    """
    place, stated = file.place, file.logic.header.cu_count
    folder = place.cu_folder if place.cu_folder in place.hardware_folders else None
    at = Spot(("CUCount",) if "CUCount" in file.logic.sections else ("ArchitectureName",))
    full_chip = file.gpu.cu_count if file.gpu else None
    if folder is None:
        if stated and place.gpu_folder and stated != full_chip:
            message = f"the header is for {stated} CUs only, but the folder {place.gpu_folder} is for any count"
            has_variants = len(place.hardware_folders) > 1
            help = "move the file, or remove the count"
            yield Defect(message, at, help, "CUCount", severity=ERROR if has_variants else WARNING)
    elif stated is None:
        is_bare = "_" not in folder
        if not _is_quoted_mapping(file) and not (is_bare and place.cu_count == full_chip):
            message = f"the header has no CUCount, so this file serves every count, not only that of {folder}"
            help = f"add CUCount: {place.cu_count} to the header"
            yield Defect(message, at, help, "CUCount", severity=WARNING if is_bare else ERROR)
    elif stated != place.cu_count:
        message = f"the header says {stated} CUs, but the folder {folder} says {place.cu_count}"
        yield Defect(message, at, "move the file, or correct the header", "CUCount", subject=str(stated))


@rule("folder-library-type", ERROR)
def folder_library_type(file: CheckedFile) -> Iterator[Defect]:
    """The library type is not the one that the folder is named for.

    A build reads the type from the file and ignores the folder's name. So exact sizes become grid points, or the
    reverse, and the runtime picks other kernels than the folder suggests. A folder called `Origami` is for the type
    Prediction, and one called `StreamK` may hold any type.

    Bad:  aquavanjaram/gfx942/GridBased/
    Good: aquavanjaram/gfx942/Equality/
    """
    folder, kind = file.place.type_folder, file.logic.library_type
    meant = TYPE_OF_FOLDER[folder.lower()] if folder else None
    if meant and kind != meant and kind in LIBRARY_TYPES:
        message = f"the library type is {kind}, but the folder {folder} holds {meant} libraries"
        defect = Defect(
            message, Spot(("LibraryType",)), f"move the file, or write {meant}", "LibraryType", subject=kind
        )
        if file.revision.build.is_older and (meant, LIBRARY_TYPES[kind]) == ("Equality", "nearest"):
            # hipSPARSELt kept all its tables there, and as Equality they would serve only the sizes that they list.
            defect = defect._replace(help="this table also serves the sizes that it does not list", severity=NOTE)
        yield defect


@rule("foreign-schedule", WARNING)
def foreign_schedule(file: CheckedFile) -> Iterator[Defect]:
    """The schedule name belongs to another GPU than the architecture.

    The file was probably copied from that GPU's folder, and only half of its header was changed.

    Bad:  ScheduleName: aldebaran
    Good: ScheduleName: aquavanjaram
    """
    schedule, gpu = file.logic.header.schedule, file.gpu
    owners = [other.name for other in GPUS.values() if other.schedule == schedule or other.name == gfx_name(schedule)]
    if gpu and owners and gpu.name not in owners:
        message = f"the schedule name {shown(schedule)} is that of {owners[0]}, but the architecture is {gpu.name}"
        yield Defect(
            message, Spot(("ScheduleName",)), f"write {gpu.schedule}", "ScheduleName", related=(_ARCHITECTURE,)
        )
