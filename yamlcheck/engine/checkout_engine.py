"""Runs the derivation of one TensileLite package."""

import os
import shutil
import sys
from collections.abc import Iterable, Iterator, Mapping
from itertools import islice
from typing import Any, NamedTuple

from ..findings import UsageError, WorkerLost
from ..schema.gpus import GPUS
from ..schema.tables import table
from .capabilities import STINKYTOFU_GPUS, capability_tables
from .conditions import words_tested
from .process import Worker
from .verdict import Loaded, LogicSource, Verdict

DEFAULT_SECONDS = 30.0
MOST_TIMEOUTS_IN_A_ROW = 3
_CANDIDATES_A_REQUEST = 200


class Runtime(NamedTuple):
    """What the checkout runs on."""

    python: str  # its version, and those of its packages
    rocisa: str | None  # where the real one lies
    stands_in: bool  # the checkout imports rocisa, and gets ours
    has_loader: bool


class CheckoutEngine:
    """It starts a worker when first asked, and another after losing one. It may be forked or pickled.

    Every method raises UsageError if the package cannot be imported, and WorkerLost if its code hangs or exits.
    `kernels` is a folder of custom kernels to use in place of the package's.
    """

    def __init__(
        self, package: str, python: str | None = None, seconds: float | None = None, kernels: str | None = None
    ) -> None:
        self.package = os.path.abspath(package)
        self._python = python or sys.executable
        self._seconds = seconds or DEFAULT_SECONDS
        self._kernels = kernels and os.path.abspath(kernels)
        self._worker: Worker | None = None
        self._open: LogicSource | None = None
        self._timeouts = 0
        self._conditions: dict[tuple[str, int], list[list[str]]] = {}

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_worker": None}

    def __enter__(self) -> "CheckoutEngine":
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        if self._worker:
            self._worker.stop()

    def start(self) -> Runtime:
        self._running()
        return self.runtime

    def load(self, source: LogicSource) -> Loaded:
        """A whole file, through the checkout's reader and loader."""
        verdicts, fault = self._ask_about(source, "load")
        return Loaded(list(map(self._verdict, verdicts)), fault and self._verdict(fault))

    def derive(self, source: LogicSource, position: int, edits: Mapping[str, Any]) -> Verdict:
        """One solution of a file, as if it had these values. The file is read once for a series of such calls."""
        return self._verdict(self._ask_about(source, "derive", position, dict(edits)))

    def tune(
        self, problem_type: Mapping[str, Any], target: str, candidates: Iterable[Mapping[str, Any]]
    ) -> Iterator[Verdict]:
        """Each candidate as the tuner makes it. All is spelt as in a config; keys left out take their defaults."""
        waiting = map(dict, candidates)
        while some := list(islice(waiting, _CANDIDATES_A_REQUEST)):
            yield from map(self._verdict, self._ask("tune", dict(problem_type), target, some))
            self._timeouts = 0

    def conditions(self, verdict: Verdict) -> list[list[str]]:
        """The strings in each `if` around the line that gave a verdict, innermost first. Most are keys."""
        place = verdict.file, verdict.line
        if place not in self._conditions:
            self._conditions[place] = words_tested(os.path.join(self.package, verdict.file), verdict.line)
        return self._conditions[place]

    def _verdict(self, fields: dict[str, Any]) -> Verdict:
        verdict = Verdict(**fields)
        return verdict._replace(file=self._relative(verdict.file)) if verdict.file else verdict

    def _relative(self, path: str) -> str:
        return os.path.relpath(path, self.package).replace(os.sep, "/")

    def _ask_about(self, source: LogicSource, request: str, *arguments: Any) -> Any:
        self._running()
        if source is not self._open:
            self._ask("open", os.path.abspath(source.path), source.text, source.target)
            self._open = source
        answer = self._ask(request, *arguments)
        self._timeouts = 0
        return answer

    def _ask(self, request: str, *arguments: Any) -> Any:
        try:
            return self._running().ask((request, arguments))
        except WorkerLost as lost:
            self._timeouts += lost.timed_out
            raise

    def _running(self) -> Worker:
        if self._timeouts >= MOST_TIMEOUTS_IN_A_ROW:
            raise WorkerLost(f"it was not tried, after passing the time limit {self._timeouts} times in a row")
        if not (self._worker and self._worker.stop.alive and self._worker.owner == os.getpid()):
            self._worker, self._open = self._started(), None
        return self._worker

    def _started(self) -> Worker:
        # Not resolved further: the link in a virtual environment is what selects that environment.
        python = shutil.which(self._python)
        if python is None:
            raise UsageError(f"--engine-python: there is no program {self._python}")
        try:
            worker = Worker(os.path.abspath(python), self.package, self._seconds)
            worker.await_greeting()
        except (OSError, WorkerLost) as error:
            raise UsageError(f"--engine-python: {self._python} does not run as Python 3.8 or later: {error}") from None
        try:
            answer = worker.ask(self._setup())
        except WorkerLost as lost:
            answer = {"fault": (str(lost), "", 0)}
        if "lacks_yaml" in answer or "fault" in answer:
            worker.stop()
            raise UsageError(self._why_not(answer))
        self.runtime = Runtime(**answer)
        return worker

    def _setup(self) -> dict[str, Any]:
        return {
            "package": self.package,
            "kernels": self._kernels,
            "seconds": self._seconds,
            "capabilities": capability_tables(),
            "data_types": [row["name"] for row in table("data_types")],
            "stinkytofu": {GPUS[name].isa: name for name in STINKYTOFU_GPUS},
        }

    def _why_not(self, answer: Mapping[str, Any]) -> str:
        if "lacks_yaml" in answer:
            return (
                f"the checkout's code needs PyYAML, which {self._python} lacks: install yamlcheck with its "
                f"`engine` extra, or run `{self._python} -m pip install PyYAML`"
            )
        message, file, line = answer["fault"]
        where = f" ({self._relative(file)}:{line})" if file else ""
        advice = "; --engine-python names an interpreter that has it" * message.startswith("ModuleNotFoundError")
        return f"cannot import the checkout at {self.package}: {message}{where}{advice}"
