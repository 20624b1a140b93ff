"""A comparison as one JSON object, with nothing left out."""

import json
from typing import Any, TextIO

from ...report.inert import inert_json
from .changes import Comparison, Counts, FileChange, Row, SizeChange, Solution

VERSION = 1


def write_json(comparison: Comparison, stream: TextIO) -> None:
    files = comparison.files
    whole = {
        "version": VERSION,
        "summary": {"files": len(files), **_counts(comparison.counts)},
        "lost": {
            "equality_tables": sum(bool(file.lost.replaced_by) for file in files),
            "sizes": sum(len(file.lost.sizes) for file in files),
            "slower": sum(len(file.lost.slower) for file in files),
        },
        "files": list(map(_file, files)),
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
        "header": [difference._asdict() for difference in file.header],
        "problem_type": [difference._asdict() for difference in file.problem_type],
        "added_kernels": list(map(_solution, file.added_kernels)),
        "removed_kernels": list(map(_solution, file.removed_kernels)),
        "twins": [
            {
                "before": twins.before.position,
                "after": twins.after.position,
                "differences": [difference._asdict() for difference in twins.differences],
            }
            for twins in file.twins
        ],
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


def _solution(solution: Solution | None) -> dict[str, Any]:
    return dict(zip(("solution", "name", "tile", "depth_u"), solution or (None,) * 4, strict=True))


def _size(change: SizeChange) -> dict[str, Any]:
    return {"size": change.size, "before": _row(change.before), "after": _row(change.after)}


def _row(row: Row | None) -> dict[str, Any] | None:
    return row and {"row": row.position, **_solution(row.solution), "speed": row.speed}
