"""A comparison as one JSON object, with nothing left out."""

import json
from collections.abc import Iterable
from typing import Any, NamedTuple, TextIO

from ...report.inert import inert_json
from .changes import Comparison, Counts, FileChange, Row, Shift, SizeChange, Solution, Twins

VERSION = 1


def write_json(comparison: Comparison, stream: TextIO) -> None:
    files, search = comparison.files, comparison.search
    summary = {
        "files": len(files),
        **_counts(comparison.counts),
        "untuned": {"tried": search.tried, "moved": search.moved},
    }
    if comparison.calls is not None:
        summary["calls"] = {"total": comparison.calls, "moved": sum(shift.calls for shift in search.shifts)}
    if comparison.is_merge:
        replaced = {name: len(changes) for name, changes in comparison.replaced.items()}
        summary["merging"] = {"gained": comparison.counts.sizes_added, **replaced}
    whole = {
        "version": VERSION,
        "summary": summary,
        "lost": {
            "equality_tables": sum(bool(file.lost.replaced_by) for file in files),
            "sizes": sum(len(file.lost.sizes) for file in files),
            "slower": sum(len(file.lost.slower) for file in files),
        },
        "files": list(map(_file, files)),
        "shifts": list(map(_shift, search.shifts)),
        "untried_regions": search.untried,
        "undecided": [{"reason": reason, "sizes": count} for reason, count in search.undecided.items()],
        "equivalent": [{"path": file.path, "old_path": file.old_path} for file in comparison.equivalent],
        "not_compared": [{"path": problem.path, "message": problem.message} for problem in comparison.problems],
    }
    stream.write(inert_json(json.dumps(whole)) + "\n")


def _counts(counts: Counts) -> dict[str, Any]:
    return {
        "kernels": {"added": counts.kernels_added, "removed": counts.kernels_removed},
        "sizes": {"added": counts.sizes_added, "removed": counts.sizes_removed, "moved": counts.sizes_moved},
    }


def _file(file: FileChange) -> dict[str, Any]:
    return {
        "path": file.path,
        "old_path": file.old_path,
        "status": file.status,
        "library_type": file.library_type,
        **_counts(file.counts),
        "header": _records(file.header),
        "problem_type": _records(file.problem_type),
        "added_kernels": list(map(_solution, file.added_kernels)),
        "removed_kernels": list(map(_solution, file.removed_kernels)),
        "twins": list(map(_twins, file.twins)),
        "moves": [{**_twins(move), "sizes": move.sizes} for move in file.moves],
        "custom_kernels": [{**edit._asdict(), "config": _records(edit.config)} for edit in file.kernel_edits],
        "added_sizes": list(map(_size, file.added_sizes)),
        "removed_sizes": list(map(_size, file.removed_sizes)),
        "moved_sizes": list(map(_size, file.moved_sizes)),
        "retimed_sizes": list(map(_size, file.retimed_sizes)),
        "lost": {
            "equality_replaced_by": file.lost.replaced_by,
            "sizes": [change.size for change in file.lost.sizes],
            "slower": list(map(_size, file.lost.slower)),
        },
    }


def _records(items: Iterable[NamedTuple]) -> list[dict[str, Any]]:
    return [item._asdict() for item in items]


def _twins(twins: Twins) -> dict[str, Any]:
    return {"before": twins.before.position, "after": twins.after.position, "differences": _records(twins.differences)}


def _shift(shift: Shift) -> dict[str, Any]:
    sides = {"before": shift.before, "after": shift.after}
    return {
        **shift._asdict(),
        **{name: {**served._asdict(), **_solution(served.solution)} for name, served in sides.items()},
        **{name: _records(getattr(shift, name)) for name in ("differences", "causes", "places")},
    }


def _solution(solution: Solution | None) -> dict[str, Any]:
    return dict(zip(("solution", "name", "tile", "depth_u"), solution or (None,) * 4, strict=True))


def _size(change: SizeChange) -> dict[str, Any]:
    return {"size": change.size, "before": _row(change.before), "after": _row(change.after)}


def _row(row: Row | None) -> dict[str, Any] | None:
    return row and {"row": row.position, **_solution(row.solution), "speed": row.speed}
