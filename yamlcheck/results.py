"""What checking comes to: for one file, and for a run."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal, NamedTuple, Protocol

from .findings import EACH, ERROR, NOTE, WARNING, Defect, Finding, Severity

INTERNAL_ERROR = "internal-error"
IDENTITY_BYTES = 4
MOST_VALUES = 20


class Header(NamedTuple):
    """The hardware that a file is for."""

    schedule: str
    architecture: str
    cu_count: int | None
    devices: tuple[str, ...]


class FileFacts(NamedTuple):
    """What the rules across files need of one file."""

    header: Header
    metric: str
    problem: tuple[tuple[str, str], ...]
    joins: str  # equal for files whose tables a build joins; empty without a table
    uids: tuple[tuple[int, str], ...]
    library_type: str = ""
    gemm: tuple[Any, ...] = ()  # the fields of a `Gemm`; empty if the ProblemType cannot be built


class FileResult(NamedTuple):
    """All that follows from one file's bytes, place and revision, and so can be cached."""

    kind: Literal["logic", "config", "broken", "other"]
    defects: Sequence[Defect] = ()
    identities: bytes = b""  # IDENTITY_BYTES for each solution, the same wherever it moves
    unconfirmed: int = 0
    hand_written: tuple[int, ...] = ()
    facts: FileFacts | None = None
    is_shaped: bool = False
    revision: str = ""
    kernels: tuple[tuple[str, str], ...] = ()  # the name and digest of each custom kernel consulted
    digest: str = ""
    by_checkout: int = 0  # solutions that the checkout's own code has judged
    excuses: tuple[tuple[str, int], ...] = ()  # why it has no verdict on others, and on how many
    sources: tuple[tuple[str, str], ...] | None = ()  # see `Judge.sources`
    kernel_keys: tuple[str, ...] = ()  # under --generate, one for each solution

    @property
    def solutions(self) -> int:
        return len(self.identities) // IDENTITY_BYTES

    def identity(self, position: int) -> str:
        return self.identities[position * IDENTITY_BYTES : (position + 1) * IDENTITY_BYTES].hex()


class FileReport(NamedTuple):
    """`defects` are what is left after settings and waivers."""

    path: str
    result: FileResult
    defects: Sequence[Defect]


class Occurrence(NamedTuple):
    """One finding, before it is placed."""

    file: FileReport
    defect: Defect
    solution: int | None


def occurrences(file: FileReport, defect: Defect) -> Iterator[Occurrence]:
    if not defect.once and defect.solutions:
        return (Occurrence(file, defect, position) for position in defect.solutions)
    in_a_solution = defect.at.path[:2] == ("Solutions", EACH) or (
        defect.rule == "rejected-solution" and defect.solutions
    )
    return iter([Occurrence(file, defect, defect.solutions[0] if in_a_solution else None)])


class Listing(NamedTuple):
    """All findings of one file. Those that differ only in their place and solution share one of `findings`."""

    findings: list[Finding]
    places: list[tuple[int, int, int, int | None]]  # line, column, position in `findings`, solution; sorted


Formatter = Callable[[Listing], str]


class Placer(Protocol):
    """Looks up lines."""

    def __call__(self, occurrences: Sequence[Occurrence]) -> list[Finding]: ...

    def formatted(self, files: Sequence[FileReport], formatter: Formatter) -> Iterator[str]: ...


class Summary(NamedTuple):
    files: int
    solutions: int
    errors: int
    warnings: int
    notes: int
    unconfirmed: int
    waived: int
    fixable: int
    fixed: int
    skipped: int  # YAML that is not logic
    excluded: int  # left out by a setting, a flag or an Experimental folder


class Mismatch(NamedTuple):
    """A row of the mismatch table. `count` is solutions, or files if `scope` is `problem_type`."""

    scope: str
    key: str
    found: str
    expected: tuple[str, ...]
    count: int  # type: ignore[assignment]
    files: int
    values: tuple[str, ...]
    breaks_load: bool


@dataclass(repr=False, eq=False)
class Report:
    """The outcome of a run. Lines are looked up when findings are asked for, so the files must not change first."""

    files: Sequence[FileReport]
    place: Placer
    tallies: Mapping[str, int]
    revisions: Sequence[str] = ()
    notices: Sequence[str] = ()
    strict: bool = False
    of_a_change: bool = False  # it holds only new findings

    @cached_property
    def summary(self) -> Summary:
        counts: Counter[str] = Counter()
        for file in self.files:
            for defect in file.defects:
                count = defect.finding_count
                counts[defect.severity] += count
                counts["fixable"] += count if defect.fix else 0
        results = [file.result for file in self.files]
        return Summary(
            files=sum(result.kind != "other" for result in results),
            solutions=sum(result.solutions for result in results),
            errors=counts[ERROR],
            warnings=counts[WARNING],
            notes=counts[NOTE],
            unconfirmed=sum(result.unconfirmed for result in results),
            fixable=counts["fixable"],
            **{name: self.tallies.get(name, 0) for name in ("waived", "fixed", "skipped", "excluded")},
        )

    @property
    def judged(self) -> dict[str, int]:
        """How many solutions each judge has given its verdict on."""
        by_checkout = sum(file.result.by_checkout for file in self.files)
        return {"checkout": by_checkout, "builtin": self.summary.solutions - by_checkout - self.summary.unconfirmed}

    @cached_property
    def mismatches(self) -> list[Mismatch]:
        """Those that break the load first, then the commonest."""
        grouped: dict[tuple[Any, ...], list[tuple[str, Defect, str, bool]]] = {}
        for file in self.files:
            for defect in file.defects:
                if clash := defect.clash:
                    group = grouped.setdefault((clash.scope, defect.key, clash.found, clash.expected), [])
                    group.append((file.path, defect, clash.value, clash.breaks_load))
        rows = []
        for (scope, key, found, expected), group in grouped.items():
            paths, defects, values, breaking = zip(*group, strict=True)
            count = sum(len(defect.solutions) or 1 for defect in defects)
            seen = tuple(sorted(set(values))[:MOST_VALUES])
            rows.append(Mismatch(scope, key, found, expected, count, len(set(paths)), seen, any(breaking)))
        return sorted(rows, key=lambda row: (not row.breaks_load, -row.count, row))

    @property
    def exit_code(self) -> int:
        if any(defect.rule == INTERNAL_ERROR for file in self.files for defect in file.defects):
            return 3
        return 1 if self.summary.errors or (self.strict and self.summary.warnings) else 0

    def findings(self, severity: Severity | None = None) -> Iterator[Finding]:
        """Every finding, or those of one severity, by file and then by line."""
        for file in self.files:
            defects = [defect for defect in file.defects if severity in (None, defect.severity)]
            placed = self.place([each for defect in defects for each in occurrences(file, defect)])
            yield from sorted(placed, key=lambda finding: finding.location[1:3])
