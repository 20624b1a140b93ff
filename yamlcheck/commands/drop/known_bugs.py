"""Keeps the entries of a `known_bugs.yaml` with their solutions when others are dropped."""

import contextlib

from ...findings import Spot, UsageError
from ...logic.document import LogicFile
from ...workspace.known_bugs import KnownBugs
from ...yaml.edits import splice
from ...yaml.errors import ReadError
from ...yaml.locate import Locator
from ...yaml.plain_yaml import load_plain_yaml
from ...yaml.text import decode
from .layout_edits import removals, value_span
from .plan import Plan, lines_removed


def follow_drop(bugs: KnownBugs, source: bytes, path: str, logic: LogicFile, plan: Plan) -> tuple[bytes, set[int]]:
    """The new bytes, and the lines that are gone. The entry of a dropped solution goes with it. Raises UsageError."""
    locator, entries = Locator(bugs.path, bugs.text, False), dict(enumerate(bugs.content.get("skips") or ()))
    count, edits, gone = len(entries), [], []
    for skip in bugs.skips.get(bugs.name_of(path) or "", ()):
        named = skip.among(logic.solutions)
        now = next((new for new, old in enumerate(plan.kept) if old in named), None)
        if named and now is None:
            gone.append(skip.position)
            del entries[skip.position]
        elif named and not skip.is_by_name and str(now) != skip.wanted:
            edits.append((value_span(locator, "skips", skip.position, "solution_index"), str(now)))
            entries[skip.position] = {**entries[skip.position], "solution_index": now}
    if gone and entries:
        edits += removals(locator, "skips", gone, count)
    elif gone:
        key, value, _ = locator.spans(Spot(("skips",)))
        edits.append(((key[1] if key else 0, len(bugs.text[: value[1]].rstrip())), ": []"))
    edited, _ = splice(source, sorted(edits))
    with contextlib.suppress(ReadError):
        if not edits or load_plain_yaml(decode(edited)) == {**bugs.content, "skips": list(entries.values())}:
            return edited, lines_removed(bugs.text, sorted(edits))
    raise UsageError(f"cannot renumber {bugs.path} as it is written; name these solutions by solution_name there")
