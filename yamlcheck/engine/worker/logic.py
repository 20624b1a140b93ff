"""Loads logic files as create-library does."""

from __future__ import annotations

import pickle
from collections.abc import Callable
from typing import Any

from .checkout import Checkout
from .gaps import Questions
from .observer import Attempt, Observer
from .toolchain import Toolchain

BYTES_AN_ALLOWANCE = 1_000_000  # reading a file, and building its table, get the time limit once more for each
_COPY = "logic.yaml"  # in our scratch folder, since the text may be one that no file holds yet


class LogicLoader:
    """It keeps the file that it has read last."""

    def __init__(self, checkout: Checkout, toolchain: Toolchain, observer: Observer) -> None:
        self._toolchain = toolchain
        self._observer = observer
        self._read: Callable[[str], Any] = _read_plainly
        self._parse: Callable[[Any, str], Any] = self._construct_directly
        if checkout.loader:
            self._read = checkout.bound(checkout.loader.read)
            self._parse = checkout.bound(checkout.loader.parseLibraryLogicData, given=2)
        self._construct = checkout.bound(checkout.solution_class, raiseProblemTypeOnTypeMismatch=False)

    def open(self, path: str, source: bytes, target: str) -> None:
        self._path, self._target = path, target
        self._allowances = 1 + len(source) / BYTES_AN_ALLOWANCE
        with open(_COPY, "wb") as copy:
            copy.write(source)
        self._reading = Attempt("reading the file")
        self._observer.run(self._keep, self._reading, (), self._allowances)

    def _keep(self) -> None:
        """Pickled, since the loader changes what it is given."""
        document = self._read(_COPY)
        solutions, table = _places(document)
        self._solutions = list(map(pickle.dumps, document[solutions]))
        self._table = pickle.dumps(document[table] if isinstance(document, list) else document.get(table))
        document[solutions], document[table] = [], []
        self._rest = pickle.dumps(document)

    def load(self) -> tuple[list[dict[str, Any]], dict[str, Any] | None]:
        """The verdict on each solution, and one on the file if it fails for none of theirs."""
        if self._reading.is_eventful:
            return [], self._reading.verdict()
        whole = Attempt("building the library")
        attempts = [Attempt(f"deriving solution {position}") for position in range(len(self._solutions))]
        solutions = list(map(pickle.loads, self._solutions))
        self._observer.run(lambda: self._load(solutions, pickle.loads(self._table)), whole, attempts, self._allowances)
        if not whole.is_eventful:
            verdicts = [attempt.verdict() for attempt in attempts]
            return [
                self.derive(at, {}) if v.get("remark") == "unannounced" else v for at, v in enumerate(verdicts)
            ], None
        # A build stops at the first fault. To find them all, each solution is loaded in a file of its own.
        verdicts = [self.derive(position, {}) for position in range(len(attempts))]
        is_explained = any(verdict["outcome"] != "accepted" for verdict in verdicts)
        return verdicts, None if is_explained or not (whole.crash or whole.unanswered) else whole.verdict()

    def derive(self, position: int, edits: dict[str, Any]) -> dict[str, Any]:
        if self._reading.is_eventful:
            return self._reading.verdict()
        return self._observer.run_alone(
            lambda: self._load([{**pickle.loads(self._solutions[position]), **edits}], []),
            f"deriving solution {position}",
        )

    def _load(self, solutions: list[Any], table: Any) -> None:
        self._isa = self._toolchain.aim_at(self._target, installed=False)
        document = pickle.loads(self._rest)
        solutions_place, table_place = _places(document)
        document[solutions_place], document[table_place] = solutions, table
        self._parse(document, self._path)

    def _construct_directly(self, document: Any, path: str) -> None:
        """For a package that has a derivation but no loader."""
        if isinstance(document, list):
            defaults = document[12] if len(document) > 12 else None
            document = {"ProblemType": document[4], "Solutions": document[5], "DefaultSolution": defaults}
        for solution in document["Solutions"]:
            config = {**(document.get("DefaultSolution") or {}), **solution, "ProblemType": document["ProblemType"]}
            if config.get("CustomKernelName"):
                Questions.give_up("the config of a custom kernel, which only a LibraryIO.py reads")
            config.update(ISA=self._isa, AssignedDerivedParameters=False)
            config.update(AssignedProblemIndependentDerivedParameters=False)
            self._construct(config)


def _places(document: Any) -> tuple[Any, Any]:
    """Of the solutions and of the table."""
    return (5, 7) if isinstance(document, list) else ("Solutions", "ExactLogic")


def _read_plainly(path: str) -> Any:
    import yaml

    with open(path, "rb") as file:
        return yaml.load(file, getattr(yaml, "CSafeLoader", yaml.SafeLoader))
