"""A file of a library, as far as other files care. No more of it is read than a rule asks for."""

import contextlib
import hashlib
import os
import re
from collections.abc import Callable, Mapping
from functools import cached_property, lru_cache
from typing import Any

from ..derive import Deriver, Problem
from ..files import open_regular
from ..findings import shown
from ..logic.outline import Outline, read_header, read_outline
from ..logic.place import placed_path, surroundings
from ..lookup.hardware import chip_ids
from ..lookup.problems import DEFAULT_METRIC, gemm_of
from ..results import FileFacts, Header
from ..schema.keys import uid_spelling
from ..schema.revisions import Revision, revision_from_evidence
from ..schema.shards import shard_name
from ..schema.tables import LIBRARY_TYPES
from ..yaml.errors import ReadError
from ..yaml.text import read_source
from .checked_file import CheckedFile
from .judge import deriver_for

Stated = tuple[tuple[str, str], ...]
UNREADABLE = Header("", "", None, ())
_GLANCE = [
    re.compile(rb"%s(?<= %s)(true|false|0|[1-9]\d*)\r?\n" % (key, key))
    for key in (b"TransposeA: ", b"TransposeB: ", b"DestDataType: ")
]
_GLANCE_BYTES = 4096
_UID = re.compile(rb"""SolutionUID["']? *: *["']?(?:0[uU])?([^\s"',}]+)""")


class Member:
    """`folder` is the folder argument that it was found under, as an absolute path."""

    def __init__(
        self,
        path: str,
        folder: str | None,
        revision: Callable[[], Revision | None],
        open: Callable[[], CheckedFile | None],
    ) -> None:
        self.path = path
        self.folder = folder
        self.revision = revision
        self._open = open
        self.placed_path = placed_path(path)
        self.place, self.family = surroundings(os.path.dirname(self.placed_path))
        # Files are held against each other within one tree, and only if a folder was named.
        tree = os.path.dirname(self.family) if self.family and self.place.hardware_folders else folder
        self.tree = tree if folder else os.path.abspath(path)
        self.is_checked = False

    def checked(self, facts: FileFacts | None) -> None:
        self.is_checked, self.facts = True, facts
        if facts:
            self.header, self.outline = facts.header, facts

    @cached_property
    def header(self) -> Header | None:
        """None for a file that is not logic."""
        try:
            return read_header(self.path)
        except ReadError:
            return UNREADABLE

    @cached_property
    def outline(self) -> FileFacts | None:
        """The facts that the file's two ends tell, which take it to have rows and no SolutionUID."""
        try:
            outline = read_outline(self.path)
        except ReadError:
            return None
        if outline is None:
            return None
        revision = self.revision() or revision_from_evidence(outline.problem_type.items())
        return _facts(outline, deriver_for(outline.problem_type, outline.header.architecture, revision), revision)

    @cached_property
    def facts(self) -> FileFacts | None:
        try:
            file = self._open()
        except ReadError:
            return None
        return facts_of(file) if file else None

    @cached_property
    def glance(self) -> set[bytes] | None:
        """The transposes and the type of the result, if they are plainly written. It saves parsing most of a tree."""
        with contextlib.suppress(OSError), open_regular(self.path) as file:
            head = file.read(_GLANCE_BYTES)
            values = [found[1] for entry in _GLANCE if (found := entry.search(head))]
            if len(values) == len(_GLANCE):
                return {b" ".join(values).replace(b"true", b"1").replace(b"false", b"0")}
        return None

    @cached_property
    def written_uids(self) -> set[bytes]:
        try:
            return set(_UID.findall(read_source(self.path)))
        except ReadError:
            return set()


def facts_of(file: CheckedFile) -> FileFacts:
    logic = file.logic
    outline = Outline(logic.header, logic.problem_type, logic.sections.get("PerfMetric"), logic.library_type)
    facts = _facts(outline, file.deriver, file.revision)
    uids = tuple((at, uid_spelling(shown(uid))) for at, uid in enumerate(file.values("SolutionUID")) if uid)
    return facts._replace(uids=uids, joins=facts.joins if logic.sections.get("ExactLogic") else "")


def _facts(outline: Outline, deriver: Deriver, revision: Revision) -> FileFacts:
    header, written, metric, library_type = outline
    metric = str(metric or DEFAULT_METRIC)
    if deriver.problem is None:
        return FileFacts(header, metric, _stated(written, revision), "", (), library_type)
    stated, gemm = _described(deriver.problem, revision)
    chips = sorted(chip_ids(header.devices)) if deriver.gpu and deriver.gpu.chip_ids else ()
    joins = f"{shard_name(deriver.problem.values, metric, header.architecture, header.cu_count, chips)} {library_type}"
    if LIBRARY_TYPES.get(library_type) == "grid":
        # A grid tries every row of a size, so rows for different ProblemTypes do not hide each other.
        joins += "#" + hashlib.sha256(ascii(stated).encode()).hexdigest()[:16]
    return FileFacts(header, metric, stated, joins if LIBRARY_TYPES.get(library_type) else "", (), library_type, gemm)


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
