"""The shared vocabulary: what rules say (`Defect`), and what users get (`Finding`)."""

from typing import Any, Final, Literal, NamedTuple

Severity = Literal["error", "warning", "note"]
ERROR: Final = "error"
WARNING: Final = "warning"
NOTE: Final = "note"
SEVERITIES: Final[tuple[Severity, ...]] = (ERROR, WARNING, NOTE)

# A route to a value, such as ("Solutions", 3, "DepthU"). It starts with the mapping layout's
# name for the section in both layouts. EACH in place of a solution's position means each of
# the defect's solutions.
KeyPath = tuple[Any, ...]
EACH: Final = -1

WHOLE_FILE: Final = -1  # in place of a solution's position, for a finding that no solution has
DELETE_ENTRY: Final = "<delete>"


class Spot(NamedTuple):
    """A place in a file, before anyone has looked for its line."""

    path: KeyPath = ()
    label: str = ""
    on_key: bool = False
    occurrence: int = -1  # which of a repeated key's entries; the last is the one that counts
    file: str | None = None  # another file than the defect's
    line: int = 0  # known from the start only where there is no key to name
    column: int = 1

    def for_solution(self, position: int | None) -> "Spot":
        if position is not None and self.path[:2] == ("Solutions", EACH):
            return Spot(("Solutions", position, *self.path[2:]), *self[1:])
        return self


class TypeClash(NamedTuple):
    """What a `wrong-type` defect adds to the mismatch table."""

    scope: str
    found: str
    expected: tuple[str, ...]
    value: str
    breaks_load: bool


class Defect(NamedTuple):
    """What a rule yields. It stands for one finding in each of `solutions`, or for one in all if `once`."""

    message: str
    at: Spot
    help: str = ""
    key: str | None = None
    solutions: tuple[int, ...] = ()
    once: bool = False
    related: tuple[Spot, ...] = ()
    notes: tuple[str, ...] = ()
    subject: str = ""  # with the rule and the key, what a baseline knows it by: a value, a size
    fold: str | None = None  # defects of a file with one rule and one fold are shown as one
    follows: tuple[str, ...] = ()  # rules that already report the mistake behind this one
    reject: str | None = None
    clash: TypeClash | None = None
    fix: str | None = None  # text for the value at `at`, or DELETE_ENTRY
    severity: Severity = ERROR
    rule: str = ""
    more_rows: tuple[tuple[int, bytes], ...] = ()  # other rows with the same defect: see logic/packed_rows.py

    @property
    def finding_count(self) -> int:
        return 1 if self.once else len(self.solutions) or 1


SOLUTIONS_FIELD: Final = Defect._fields.index("solutions")


def but_solutions(defect: tuple[Any, ...]) -> tuple[Any, ...]:
    """All other fields of a defect, which tell it from those that it cannot be merged with."""
    return defect[:SOLUTIONS_FIELD] + defect[SOLUTIONS_FIELD + 1 :]


class Location(NamedTuple):
    """A stretch of one line. Lines and columns count from 1, and `end_column` is exclusive."""

    path: str
    line: int
    column: int
    end_column: int
    label: str = ""
    source: str = ""  # the text of the line


class Finding(NamedTuple):
    """One thing to change, at its line."""

    rule: str
    severity: Severity
    message: str
    help: str
    location: Location
    solution: int | None = None
    key: str | None = None
    related: tuple[Location, ...] = ()
    notes: tuple[str, ...] = ()
    reject: str | None = None
    breaks_load: bool | None = None  # set for a type mismatch
    fixable: bool = False
    suggestions: tuple[tuple[str, Any], ...] = ()  # (key, value): each alone makes the derivation accept
    fingerprint: str = ""  # stays the same when lines move


class RuleInfo(NamedTuple):
    """A rule's documentation."""

    id: str
    severity: Severity  # the worst that it reports
    summary: str
    explanation: str
    bad: str
    good: str


class UsageError(Exception):
    """Bad arguments or settings: nothing was checked."""


class WorkerLost(Exception):
    """A checkout's code has ended its process, or has made no progress within the time limit."""

    def __init__(self, message: str, last_words: str = "", timed_out: bool = False) -> None:
        super().__init__(message)
        self.last_words = last_words
        self.timed_out = timed_out


def shown(value: object, longest: int = 60) -> str:
    """A value as a logic file would spell it, cut to a length that fits a message."""
    if type(value) is tuple and len(value) <= longest and set(map(type, value)) == {int}:
        text = str(list(value))  # a size, of which there may be millions
    elif isinstance(value, bool):
        text = str(value).lower()
    elif isinstance(value, list | tuple):
        text = "[" + ", ".join(shown(item) for item in value[:longest]) + "]"
    else:
        text = "null" if value is None else "''" if value == "" else str(value)
    return text if len(text) <= longest else text[: longest - 3] + "..."


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def either(values: "list[Any] | tuple[Any, ...]") -> str:
    """`1, 2 or 4`."""
    return _listed([shown(value) for value in values], "or")


def both(words: list[str]) -> str:
    """`A, B and C`."""
    return _listed(words, "and")


def _listed(words: list[str], conjunction: str) -> str:
    return f" {conjunction} ".join(filter(None, (", ".join(words[:-1]), *words[-1:])))
