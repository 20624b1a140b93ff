"""Rules that hold files against each other."""

import os
from collections.abc import Iterable, Iterator, Sequence
from itertools import permutations
from typing import Any

from ...analysis.member import Member
from ...findings import EACH, ERROR, WARNING, Defect, Spot, both, shown
from ...logic.document import parse_logic
from ...logic.table import size_spot, table_of
from ...results import FileFacts, Header
from ...schema.gpus import OVERLAY, gfx_name
from ...yaml.text import read_source
from ..registry import Grouping, rule

Found = Iterator[tuple[str, Defect]]  # each with the path of its file


def _family(member: Member) -> str | None:
    return member.family or member.folder


def _name(member: Member) -> str:
    return os.path.basename(member.path)


def _variant(member: Member) -> str:
    """Files under different folders such as `gfx950_id75a3` are meant to list different devices."""
    return next((name for name in reversed(member.place.hardware_folders) if "_" in name), "")


def _twin_folders(member: Member) -> tuple[str, ...] | None:
    """The way from its family to the folder that holds both Range and Equality."""
    *above, kind, _ = os.path.relpath(member.placed_path, os.path.dirname(_family(member) or "")).split(os.sep)
    return tuple(above[1:]) if kind in ("Range", "Equality") else None


@rule("sibling-devices", ERROR, Grouping(_family, (_name, _variant), on_disk=True), needs="sibling gate")
def sibling_devices(members: Sequence[Member]) -> Found:
    """Two files with the same name and the same GPU list different devices.

    Such files, for example in the folders Equality and GridBased, are parts of one library. Upstream's gate fails
    unless they list the same devices. yamlcheck finds and reads the other files even if you check only one.

    Bad:  DeviceNames: [Device 0049]
    Good: DeviceNames: [Device 0049, Device 0050]
    """
    headers = [(member.path, member.header) for member in members if member.header] if members[1:] else []
    for own, header in headers:
        differing = [
            (path, other)
            for path, other in headers
            if other[:3] == header[:3] and sorted(other.devices) != sorted(header.devices)
        ]
        if differing:
            defect = Defect(
                f"the file lists {shown(header.devices)}, but its namesake lists {shown(differing[0][1].devices)}",
                Spot(("DeviceNames",)),
                "list the same devices in both",
                "DeviceNames",
                related=tuple(Spot(("DeviceNames",), "the sibling's", file=path) for path, _ in differing),
                subject=" against ".join(_device_lists([header]) + _device_lists(other for _, other in differing)),
            )
            yield own, defect


def _device_lists(headers: Iterable[Header]) -> list[str]:
    return sorted({shown(sorted(header.devices), 200) for header in headers})


_TWINS = Grouping(_family, (_name, _twin_folders), on_disk=True)


@rule("sibling-range", ERROR, _TWINS, needs="sibling gate", follows=("sibling-devices",))
def sibling_range(members: Sequence[Member]) -> Found:
    """A Range file and the Equality file of the same name differ in their header or ProblemType.

    The two are meant to serve one kind of problem on one GPU, and upstream's gate fails if they do not. It makes no
    difference if one of them writes out a default value and the other does not.

    Bad:  UseBeta: false
    Good: UseBeta: true
    """
    for own, twin in permutations(members, 2):
        if own.facts and twin.facts and (defect := _difference(own.facts, twin.facts, twin.path)):
            yield own.path, defect


def _difference(facts: FileFacts, twin: FileFacts, twin_path: str) -> Defect | None:
    ours, theirs = _comparable(facts), _comparable(twin)
    differing = [path for path in {**ours, **theirs} if ours.get(path) != theirs.get(path)]
    if not differing:
        return None
    first, *others = differing
    devices_only = differing == [("DeviceNames",)] and sorted(facts.header.devices) != sorted(twin.header.devices)
    return Defect(
        f"the Range and Equality files of this name differ in {', '.join(path[-1] for path in differing[:6])}",
        Spot(first),
        "make the two agree",
        first[-1],
        related=(Spot(first, "the other file's", file=twin_path), *map(Spot, others[:5])),
        subject=", ".join(f"{key[-1]} {shown(ours.get(key))}/{shown(theirs.get(key))}" for key in differing),
        follows=("sibling-devices",) if devices_only else (),
    )


def _comparable(facts: FileFacts) -> dict[tuple[str, ...], Any]:
    names = ("ScheduleName", "ArchitectureName", "CUCount", "DeviceNames", "PerfMetric")
    header = [((name,), value) for name, value in zip(names, (*facts.header, facts.metric), strict=True)]
    return dict([*header, *((("ProblemType", key), value) for key, value in facts.problem)])


_JOINED = Grouping(
    lambda member: member.tree,
    by=(
        lambda member: member.header and member.header[1:3],
        lambda member: (member.outline and member.outline.joins.partition("#")[0]) or None,
        lambda member: (member.facts and member.facts.joins) or None,
    ),
    words=lambda member: member.glance,
    opens_files=True,
)


@rule("joined-duplicate-size", WARNING, _JOINED)
def joined_duplicate_size(paths: Sequence[str]) -> Found:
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
    for path in paths:
        logic = parse_logic(read_source(path), path)
        assert logic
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


def _uids(member: Member) -> list[str]:
    return sorted(uid for _, uid in member.facts.uids) if member.written_uids and member.facts else []


@rule(
    "duplicate-uid", ERROR, Grouping(lambda member: member.tree, reads=_uids, words=lambda member: member.written_uids)
)
def duplicate_uid(members: Sequence[Member]) -> Found:
    """Two solutions have the same SolutionUID.

    The id is meant to name one solution across releases, so a user who asks for it may get either kernel. This
    happens when a solution is copied with its id. Different files are compared only when you check a folder.

    Bad:  SolutionUID: 0uDemoFirst0
    Good: SolutionUID: 0uDemoSecond
    """
    first_with: dict[str, tuple[str, int]] = {}
    for member in members:
        path = member.path
        for position, uid in member.facts.uids if member.facts else ():
            other, other_position = first_with.setdefault(uid, (path, position))
            if (other, other_position) != (path, position):
                related = (Spot(("Solutions", other_position, "SolutionUID"), "first used here", file=other),)
                at = Spot(("Solutions", EACH, "SolutionUID"))
                message = f"SolutionUID {uid} already names another solution"
                yield (
                    path,
                    Defect(message, at, "give it a new id", "SolutionUID", (position,), related=related, subject=uid),
                )


def missing_overlay(members: Sequence[Member]) -> Found:
    """For `--require-gfx1250v0-overlay`."""
    of_the_gpu = [each for each in members if each.header and each.header.architecture == gfx_name(OVERLAY)]
    if of_the_gpu and not any(each.header and each.header.schedule == OVERLAY for each in of_the_gpu):
        message = f"no file has the schedule name {OVERLAY}, so the overlay is missing"
        yield of_the_gpu[0].path, Defect(message, Spot(("ScheduleName",)), "restore the overlay's folder")
