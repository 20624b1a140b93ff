"""The runtime's walk through a library: hardware, metric, problem type, library type, and then the row."""

import contextlib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache, partial
from itertools import groupby
from typing import Any, Literal, NamedTuple

from ..lookup.hardware import Device
from ..lookup.predicates import UNTESTABLE
from ..lookup.problems import DEFAULT_METRIC, SOLUTION_KEYS, Gemm, differences, told
from ..yaml.errors import ReadError
from .calls import Call
from .files import Entry, Reader
from .tables import JoinedTable, Judge, PassedOver, Row, Step

Outcome = Literal["tuned", "range", "grid", "predicted", "tie", "unknown", "nothing"]

# A legacy distance takes the place of GridBased.
TYPE_ORDER = ("Equality", "Range", "Prediction", "GridBased", "FreeSize", "MLPClassification")
_OUTCOMES: dict[str, Outcome] = {"Equality": "tuned", "Range": "range"}
_LAST_RESORT = "hipBLASLt may still find a kernel by trying every solution of these types, in no defined order"

Table = tuple[Entry, ...]  # the files whose rows a build joins
Shard = list[Table]  # in the order of their library types


def type_rank(library_type: str) -> int:
    return TYPE_ORDER.index(library_type if library_type in TYPE_ORDER else "GridBased")


class Answer(NamedTuple):
    library: "Library"
    call: Call
    outcome: Outcome
    steps: tuple[Step, ...] = ()
    winners: tuple[Row, ...] = ()
    undecided: str | None = None
    notes: tuple[str, ...] = ()

    @property
    def passed_over(self) -> list[PassedOver]:
        return [each for step in self.steps for each in step.passed_over]

    @property
    def chosen(self) -> Row | None:
        return None if self.undecided else self.winners[0]

    @property
    def has_kernel(self) -> bool:
        """True too where some kernel surely serves the call, though the files do not say which."""
        return self.outcome not in ("unknown", "nothing")

    @property
    def nearest_tuned(self) -> Row | None:
        """For a call that no table answers."""
        tables = map(self.library.joined, self.library.tables(self.call) if self.outcome == "nothing" else ())
        rows = (table.nearest_row(self.call.size) for table in tables if isinstance(table, JoinedTable))
        return min(filter(None, rows), key=lambda found: found[0], default=(0, None))[1]


class Library:
    """The files that serve one device. Each is read when a search first reaches it.

    `fault` tells of a file that is missing from `entries` because it is broken. Then no answer is certain.
    """

    def __init__(self, entries: Sequence[Entry], device: Device, reader: Reader, fault: str | None) -> None:
        self.device = device
        self._fault = fault
        self._entries = entries
        self._reader = reader
        self.joined = cache(self._join)
        self._route = cache(self._find_route)
        self._nearest_miss = cache(self._find_nearest_miss)

    def ask(self, call: Call) -> Answer:
        if call.unmodelled:
            return Answer(self, call, "unknown", undecided=call.unmodelled)
        answer = self._search(call)
        if answer.outcome == "nothing" and call.gemm.F32XdlMathOp:
            plain = self._search(call._replace(gemm=call.gemm._replace(F32XdlMathOp=False)))
            if plain.outcome != "nothing":
                notes = (*plain.notes, "no xf32 kernel serves the call, so hipBLASLt asks again for plain f32")
                answer = plain._replace(call=call, steps=answer.steps + plain.steps, notes=notes)
        if fault := self._fault or self._launch_fault(answer):
            answer = answer._replace(outcome="unknown", undecided=fault)
        return answer._replace(notes=(*call.notes, *answer.notes)) if call.notes else answer

    def _launch_fault(self, answer: Answer) -> str | None:
        with contextlib.suppress(*UNTESTABLE):
            if (row := answer.chosen) and not answer.call.group:
                predicates = row.served_by.predicates
                fault = predicates.launch_fault(answer.call.size, self.device.architecture)
                return fault and f"the runtime picks a kernel whose launch fails or leaves results unwritten: {fault}"
        return None

    def tables(self, call: Call) -> list[Table]:
        """Those that a call may reach, in the order in which they are asked."""
        return [table for rivals in self._route(call.gemm, call.metric) for shard in rivals for table in shard]

    def _search(self, call: Call) -> Answer:
        judge = Judge(call, self.device)
        steps: list[Step] = []
        for rivals in self._route(call.gemm, call.metric):
            steps += [step for shard in rivals for step in self._steps(shard, call, judge)]
            if ends := [step for step in steps if step.ends_the_search]:
                return _answer(self, call, tuple(steps), ends)
        if not steps:
            return Answer(self, call, "nothing", undecided=self._nearest_miss(call.gemm))
        why = "no table in the given paths has a kernel for it"
        return Answer(self, call, "nothing", tuple(steps), undecided=why, notes=(_LAST_RESORT,))

    def _find_route(self, gemm: Gemm, metric: str) -> list[list[Shard]]:
        """The shards to ask, in order. Those in one list are in the order in which a build happened to meet them."""
        entries = [entry for entry in self._entries if entry.metric in (metric, DEFAULT_METRIC)]
        reached = {(e.hardware, e.shard) for e in entries if SOLUTION_KEYS.issuperset(differences(e.gemm, gemm))}
        shards = defaultdict(list)
        for entry in sorted(entries, key=lambda entry: (_rank(entry), type_rank(entry.library_type))):
            is_unranked = gemm.GroupedGemm and entry.library_type == "Prediction"  # Origami ranks no grouped GEMM
            if (entry.hardware, entry.shard) in reached and not is_unranked:
                shards[entry.hardware, entry.shard].append(entry)
        tables = [[tuple(files) for _, files in groupby(shard, lambda e: e.library_type)] for shard in shards.values()]
        return [list(rivals) for _, rivals in groupby(tables, lambda shard: _rank(shard[0][0]))]

    def _steps(self, shard: Shard, call: Call, judge: Judge) -> Iterator[Step]:
        for files in shard:
            table = self.joined(files)
            step = table if isinstance(table, Step) else table.search(call.size, judge)
            yield step
            if step.ends_the_search:
                return

    def _join(self, entries: Table) -> JoinedTable | Step:
        """A step in place of the table if it ends the same way for every call."""
        library_type, files = entries[0].library_type, []
        if library_type == "FreeSize":
            return Step(library_type, tuple(entry.path for entry in entries), "is never picked by size")
        for entry in entries:
            try:
                files.append(self._reader.open(entry))
                fault = files[-1].fault
            except ReadError as error:
                fault = f"a build fails on {entry.path}: {error.message}"
            if fault:
                return Step(library_type, (entry.path,), fault, unknown=True)
        return JoinedTable(files)

    def _find_nearest_miss(self, gemm: Gemm) -> str:
        if not self._entries:
            return f"no file is for {self.device}"
        nearest = min(self._entries, key=lambda entry: len(list(differences(entry.gemm, gemm))))
        faults = [told(key, nearest.gemm, gemm) for key in differences(nearest.gemm, gemm)]
        why = "; ".join(faults[:3]) or f"PerfMetric is {nearest.metric}, which hipBLASLt does not ask for by default"
        return f"no file serves this problem type. The nearest is {nearest.path}, whose {why}"


def _rank(entry: Entry) -> tuple[Any, ...]:
    return entry.hardware.rank, entry.metric == DEFAULT_METRIC, len(entry.shard)


def _answer(library: Library, call: Call, steps: tuple[Step, ...], ends: Sequence[Step]) -> Answer:
    winners = tuple(row for step in ends for row in step.winners)
    answer = partial(Answer, library, call, steps=steps, winners=winners)
    if unknown := next((step for step in ends if step.unknown), None):
        return answer("unknown", undecided=unknown.told)
    if len(ends) > 1:
        why = "several files serve it equally well, and the order in which a build finds them decides"
        return answer("tie", undecided=why)
    if ends[0].ranked:
        return answer("predicted", undecided=ends[0].told)
    if len(winners) > 1:
        return answer("tie", undecided="several rows are equally good, and chance decides between them")
    return answer(_OUTCOMES.get(ends[0].library_type, "grid"), notes=tuple(_caveats(call, *winners)))


def _caveats(call: Call, row: Row) -> Iterator[str]:
    solution = row.served_by
    if solution.failure:
        yield f"the solution was tested with its stored values, since its derivation stops: {solution.failure.message}"
    if workspace := solution.workspace_bytes(call.size):
        yield f"the kernel needs {workspace / 2**20:,.1f} MiB of workspace, and is passed over if the call offers less"
