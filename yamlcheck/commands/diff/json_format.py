"""A comparison as one JSON object, with nothing left out."""

from typing import Any, TextIO

from ...report.json_format import write_json_line
from .changes import Comparison, FileChange, Row, Served, Solution, Twins, counts_of

VERSION = 1


def write_json(comparison: Comparison, stream: TextIO) -> None:
    files, search = comparison.files, comparison.search
    summary = {"files": len(files), **counts_of(files), "untuned": {"tried": search.tried, "moved": search.moved}}
    if comparison.calls is not None:
        summary["calls"] = {"total": comparison.calls, "moved": sum(shift.calls for shift in search.shifts)}
    if comparison.is_merge:
        summary["merging"] = comparison.merging
    whole = {
        "version": VERSION,
        "summary": summary,
        "lost": {
            "equality_tables": sum(bool(file.lost.equality_replaced_by) for file in files),
            "sizes": sum(len(file.lost.sizes) for file in files),
            "slower": sum(len(file.lost.slower) for file in files),
        },
        "files": list(map(_file, files)),
        "shifts": _plain(search.shifts),
        "untried_regions": search.untried,
        "undecided": [{"reason": reason, "sizes": count} for reason, count in search.undecided.items()],
        "equivalent": [{"path": file.path, "old_path": file.old_path} for file in comparison.equivalent],
        "not_compared": [{"path": problem.path, "message": problem.message} for problem in comparison.problems],
    }
    write_json_line(whole, stream)


def _file(file: FileChange) -> dict[str, Any]:
    fields = {name: _plain(value) for name, value in file._asdict().items() if name != "tables"}
    fields["lost"]["sizes"] = [change.size for change in file.lost.sizes]
    return fields | counts_of([file])


def _plain(value: Any) -> Any:
    """Each record as an object with its fields."""
    if isinstance(value, list):
        return list(map(_plain, value))
    if isinstance(value, Solution):
        return _solution(value)
    if isinstance(value, Row | Served):
        return value._asdict() | _solution(value.solution)
    if isinstance(value, Twins):
        fields = {"before": value.before.position, "after": value.after.position}
        return {**fields, "differences": _plain(value.differences), **({"sizes": value.sizes} if value.sizes else {})}
    return dict(zip(value._fields, map(_plain, value), strict=True)) if hasattr(value, "_fields") else value


def _solution(solution: Solution | None) -> dict[str, Any]:
    return dict(zip(("solution", "name", "tile", "depth_u"), solution or (None,) * 4, strict=True))
