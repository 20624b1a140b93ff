"""Rules that hold files against each other."""

import hashlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from ...analysis.checked_file import CheckedFile
from ...derive import Problem
from ...findings import EACH, ERROR, WARNING, Defect, Spot, both, shown
from ...logic.document import LogicFile
from ...logic.table import size_spot, table_of
from ...lookup.calls import DEFAULT_METRIC
from ...lookup.hardware import chip_ids
from ...lookup.problems import gemm_of
from ...results import FileFacts, Header
from ...schema.gpus import OVERLAY, gfx_name
from ...schema.library import LIBRARY_TYPES
from ...schema.revisions import Revision
from ...schema.shards import shard_name
from ..registry import rule

TWIN_FOLDERS = {"Range": "Equality", "Equality": "Range"}

Stated = tuple[tuple[str, str], ...]


class Member(NamedTuple):
    """A file of a library, as far as other files care."""

    path: str
    facts: FileFacts


def facts_of(file: CheckedFile) -> FileFacts:
    logic = file.logic
    problem = file.problem.values if file.problem else logic.problem_type
    stated, gemm = _described(file.problem, file.revision) if file.problem else (_stated(problem, file.revision), ())
    metric = str(logic.sections.get("PerfMetric") or DEFAULT_METRIC)
    chips = sorted(chip_ids(logic.header.devices)) if file.gpu and file.gpu.chip_ids else ()
    architecture, cu_count = logic.header.architecture, logic.header.cu_count
    shard = shard_name(problem, metric, architecture, cu_count, chips) if file.problem else ""
    if LIBRARY_TYPES.get(logic.library_type) == "grid" and shard:
        # A grid tries every row of a size, so rows for different ProblemTypes do not hide each other.
        shard += hashlib.sha256(ascii(stated).encode()).hexdigest()[:16]
    has_rows = LIBRARY_TYPES.get(logic.library_type) and logic.sections.get("ExactLogic")
    uids = [(at, uid) for at, uid in enumerate(file.values("SolutionUID")) if uid]
    return FileFacts(
        header=logic.header,
        metric=metric,
        problem=stated,
        joins=f"{shard} {logic.library_type}" if shard and has_rows else "",
        uids=tuple((at, shown(uid)) for at, uid in uids),
        library_type=logic.library_type,
        gemm=gemm,
    )


@lru_cache(maxsize=256)
def _described(problem: Problem, revision: Revision) -> tuple[Stated, tuple[Any, ...]]:
    return _stated(problem.values, revision), tuple(gemm_of(problem))


def _stated(problem: Mapping[Any, Any], revision: Revision) -> Stated:
    """What is left at its default, or derived from the rest, makes no difference between two files."""
    defaults = revision.problem_defaults
    stated = {
        str(key): text
        for key, value in problem.items()
        if value is not defaults.get(key)
        and not str(key).startswith(("Index", "NumInd", "isMix"))
        and (text := _canonical(value)) != _canonical(defaults.get(key))
    }
    return tuple(sorted(stated.items()))


def _canonical(value: Any) -> str:
    """`false`, 0 and an empty value mean the same here; their types are another rule's business."""
    return shown(int(value) if isinstance(value, bool) else value, 200) if value else "0"


@rule("sibling-devices", ERROR, "elsewhere")
def sibling_devices(header: Header, siblings: Iterable[tuple[str, Header]]) -> Iterator[Defect]:
    """Two files with the same name and the same GPU list different devices.

    Such files, for example in the folders Equality and GridBased, are parts of one library. Upstream's gate fails
    unless they list the same devices. yamlcheck finds and reads the other files even if you check only one.

    Bad:  DeviceNames: [Device 0049]
    Good: DeviceNames: [Device 0049, Device 0050]
    """
    differing = [
        (path, other)
        for path, other in siblings
        if other[:3] == header[:3] and sorted(other.devices) != sorted(header.devices)
    ]
    if differing:
        yield Defect(
            f"the file lists {shown(header.devices)}, but its namesake lists {shown(differing[0][1].devices)}",
            Spot(("DeviceNames",)),
            "list the same devices in both",
            "DeviceNames",
            related=tuple(Spot(("DeviceNames",), "the sibling's", file=path) for path, _ in differing),
            subject=" against ".join(_device_lists([header]) + _device_lists(other for _, other in differing)),
        )


def _device_lists(headers: Iterable[Header]) -> list[str]:
    return sorted({shown(sorted(header.devices), 200) for header in headers})


@rule("sibling-range", ERROR, "elsewhere")
def sibling_range(facts: FileFacts, twin: Member) -> Iterator[Defect]:
    """A Range file and the Equality file of the same name differ in their header or ProblemType.

    The two are meant to serve one kind of problem on one GPU, and upstream's gate fails if they do not. It makes no
    difference if one of them writes out a default value and the other does not.

    Bad:  UseBeta: false
    Good: UseBeta: true
    """
    ours, theirs = _comparable(facts), _comparable(twin.facts)
    differing = [path for path in {**ours, **theirs} if ours.get(path) != theirs.get(path)]
    if differing:
        first, *others = differing
        names = ", ".join(path[-1] for path in differing[:6])
        devices_only = differing == [("DeviceNames",)] and sorted(facts.header.devices) != sorted(
            twin.facts.header.devices
        )
        yield Defect(
            f"the Range and Equality files of this name differ in {names}",
            Spot(first),
            "make the two agree",
            first[-1],
            related=(Spot(first, "the other file's", file=twin.path), *map(Spot, others[:5])),
            subject=", ".join(f"{key[-1]} {shown(ours.get(key))}/{shown(theirs.get(key))}" for key in differing),
            follows=("sibling-devices",) if devices_only else (),
        )


def _comparable(facts: FileFacts) -> dict[tuple[str, ...], Any]:
    names = ("ScheduleName", "ArchitectureName", "CUCount", "DeviceNames", "PerfMetric")
    header: dict[tuple[str, ...], Any] = {
        (name,): value for name, value in zip(names, (*facts.header, facts.metric), strict=True)
    }
    return {**header, **{("ProblemType", key): value for key, value in facts.problem}}


@rule("joined-duplicate-size", WARNING, "elsewhere")
def joined_duplicate_size(files: Iterable[tuple[str, LogicFile]]) -> Iterator[tuple[str, Defect]]:
    """The same size is in two files whose tables a build joins.

    A build joins the tables of all files that have the same library type and go into the same `.dat` file, whatever the
    logic files are called. The name of the `.dat` file spells the hardware and only part of the ProblemType. Two files
    that differ only in their bias types, for example, therefore make one Equality table, in which one row can hide the
    other.

    The rule reports each pair of files once, and runs only when a folder is checked.

    Bad:  [1024, 1024, 1, 1024]
    Good: [512, 512, 1, 512]
    """
    first_with: dict[tuple[int, ...], tuple[str, int]] = {}
    problems: dict[str, dict[Any, Any]] = {}
    for path, logic in files:
        table, problems[path] = table_of(logic), logic.problem_type
        remarks: dict[str, str] = {}
        for row, size in zip(table.positions, table.sizes, strict=True):
            other, other_row = first_with.setdefault(size, (path, row))
            if other == path:
                continue
            if other not in remarks:
                ours, theirs = problems[path], problems[other]
                keys = [str(key) for key in ours if key in theirs and ours[key] != theirs[key]]
                remarks[other] = f"; a build joins them although they differ in {both(keys[:4])}" if keys else ""
            message = f"the size {shown(size)} also stands in a file whose table is joined with this one"
            related = (size_spot(other_row, "the other row")._replace(file=other),)
            defect = Defect(message + remarks[other], size_spot(row), "keep each size in one file", related=related)
            yield path, defect._replace(subject=shown(size), fold=other)


@rule("duplicate-uid", ERROR, "elsewhere")
def duplicate_uid(members: Sequence[Member]) -> Iterator[tuple[str, Defect]]:
    """Two solutions have the same SolutionUID.

    The id is meant to name one solution across releases, so a user who asks for it may get either kernel. This
    happens when a solution is copied with its id. Different files are compared only when you check a folder.

    Bad:  SolutionUID: 0uDemoFirst0
    Good: SolutionUID: 0uDemoSecond
    """
    first_with: dict[str, tuple[str, int]] = {}
    for path, facts in members:
        for position, uid in facts.uids:
            other, other_position = first_with.setdefault(uid, (path, position))
            if (other, other_position) != (path, position):
                related = (Spot(("Solutions", other_position, "SolutionUID"), "first used here", file=other),)
                at = Spot(("Solutions", EACH, "SolutionUID"))
                message = f"SolutionUID {uid} already names another solution"
                yield (
                    path,
                    Defect(message, at, "give it a new id", "SolutionUID", (position,), related=related, subject=uid),
                )


def missing_overlay(members: Sequence[Member]) -> Iterator[tuple[str, Defect]]:
    """For `--require-gfx1250v0-overlay`."""
    of_the_gpu = [member for member in members if member.facts.header.architecture == gfx_name(OVERLAY)]
    if of_the_gpu and all(member.facts.header.schedule != OVERLAY for member in of_the_gpu):
        message = f"no file has the schedule name {OVERLAY}, so the overlay is missing"
        yield of_the_gpu[0].path, Defect(message, Spot(("ScheduleName",)), "restore the overlay's folder")
