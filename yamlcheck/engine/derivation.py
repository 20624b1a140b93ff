"""What a checkout's own code makes of solutions, and which of its exceptions say something about them."""

import hashlib
import json
import os
import zlib
from collections.abc import Mapping, Sequence
from typing import Any, Literal, NamedTuple

from ..files import read_bytes
from ..findings import WorkerLost
from .process import pack, unpack
from .session import Session, record

_A_REQUEST = 500  # solutions or candidates
_NO_SOLUTION = pack(None)
_CONTROL = os.path.join(os.path.dirname(__file__), "control.json")

# silenced: NoReject hid a reject. outlived: the DepthU search went on after it and succeeded.
# unannounced: Valid was cleared without a reject. skipped: the loader never made the solution.
# in-…: where it crashed, if not in the derivation. in-file: it does so without any solution too.
Remark = Literal[
    "", "silenced", "outlived", "unannounced", "skipped", "in-problem-type", "in-loader", "in-library", "in-file"
]


class Verdict(NamedTuple):
    """`message` is the checkout's. Under `unanswered` it says what the code did instead of judging."""

    outcome: Literal["accepted", "rejected", "crashed", "unanswered"]
    message: str = ""
    file: str = ""  # that raised it, relative to the package
    line: int = 0
    remark: Remark = ""
    changed: dict[str, Any] = {}  # noqa: RUF012  (how its state differs from the file, but for ProblemType)
    dropped: list[str] = []  # noqa: RUF012
    name: str = ""  # of an accepted candidate: the tuner keeps one of each name

    @property
    def place(self) -> str:
        return f"{self.file}:{self.line}" if self.file else ""

    @property
    def account(self) -> str:
        """What the checkout did, in its own words."""
        if self.remark == "skipped":
            return "the checkout skips it, so no kernel is built for it"
        deed = (
            "fails" if self.outcome == "crashed" else "clears Valid" if self.remark == "unannounced" else "rejects it"
        )
        return f"the checkout {deed}{self.place and f' at {self.place}'}{self.message and f': {self.message}'}"

    def crashes_like(self, other: "Verdict") -> bool:
        kinds = {each.message.partition(":")[0] for each in (self, other)}
        return self.outcome == other.outcome == "crashed" and self.place == other.place and len(kinds) == 1


class Frame(NamedTuple):
    """A logic file without its solutions."""

    document: bytes  # packed
    target: str  # the GPU, with its stepping if it has one: gfx942, gfx1250-strict


class Derivation:
    """Where the code hangs or ends its process, it has no verdict; or else, if `insists`, WorkerLost is raised."""

    def __init__(self, session: Session, *, has_late_library_type: bool, insists: bool) -> None:
        self.session = session
        self._has_late_library_type = has_late_library_type
        self._insists = insists
        self._controls: dict[bool, list[Verdict]] = {}

    def of_file(self, name: str, frame: Frame, solutions: Sequence[tuple[bytes, str]]) -> list[Verdict]:
        """Each solution is packed, and comes with the digest of its hand-written kernel. Only new ones are derived."""
        key = "verdicts", name, hashlib.sha256(frame.document).digest(), frame.target
        stored = self.session.recall(key)
        earlier: dict[bytes, Any] = unpack(zlib.decompress(stored)) if stored else {}
        digests = [hashlib.sha256(packed + kernel.encode()).digest()[:16] for packed, kernel in solutions]
        known = {digest: Verdict._make(earlier.pop(digest)) for digest in dict.fromkeys(digests) if digest in earlier}
        new = {digest: packed for digest, (packed, _) in zip(digests, solutions, strict=True) if digest not in known}
        known.update(zip(new, self._load(frame, list(new.values())), strict=True))
        if new and self.session.store and not self.session.has_lost_a_worker:
            # Some of the others are kept too, for the same file on another branch.
            others = list(earlier.items())[: max(len(known), _A_REQUEST)]
            self.session.remember(key, zlib.compress(pack(known | dict(others)), 1))
        return self._particular([known[digest] for digest in digests], frame)

    def of_one(self, frame: Frame, solution: bytes) -> Verdict:
        return self._particular(self._load(frame, [solution]), frame)[0]

    def of_the_rest(self, frame: Frame, solution: bytes | None) -> Verdict:
        """For a frame with a table, and at most one sound solution. Whatever crashes here is the file's fault."""
        return self._particular([self._kept(frame, solution or _NO_SOLUTION)], frame)[0]

    def tune(self, problem_type: Mapping[str, Any], target: str, candidates: Sequence[Any]) -> list[Verdict]:
        """Each candidate as the tuner makes it. All is spelt as in a config; keys left out take their defaults."""
        return self._particular(self._ask("tune", (dict(problem_type), target), list(map(dict, candidates))), None)

    def _load(self, frame: Frame, solutions: Sequence[bytes]) -> list[Verdict]:
        verdicts = self._ask("load", frame, solutions)
        if any(verdict.outcome == "crashed" for verdict in verdicts):
            empty = self._kept(frame, _NO_SOLUTION)
            verdicts = [_without_the_files_fault(verdict, empty) for verdict in verdicts]
        return verdicts

    def _kept(self, frame: Frame, solution: bytes) -> Verdict:
        key = "verdict", hashlib.sha256(frame.document + solution).digest(), frame.target
        if stored := self.session.recall(key):
            return Verdict._make(stored)
        verdict = self._ask("load", frame, [solution])[0]._replace(changed={})
        if not self.session.has_lost_a_worker:
            self.session.remember(key, verdict)
        return verdict

    def _ask(self, service: str, arguments: tuple[Any, ...], items: Sequence[Any]) -> list[Verdict]:
        verdicts: list[Verdict] = []
        while some := items[len(verdicts) : len(verdicts) + _A_REQUEST]:
            try:
                for answer in self.session.ask((service, (*arguments, some)), len(some)):
                    verdicts.append(_checked(record(Verdict, answer)))
            except WorkerLost as lost:
                self.session.close()
                if self._insists:
                    raise
                self.session.has_lost_a_worker = True
                verdicts.append(Verdict("unanswered", str(lost)))
        return verdicts

    def _particular(self, verdicts: list[Verdict], frame: Frame | None) -> list[Verdict]:
        """A crash that two sound and unlike solutions of our own meet too says nothing about the user's."""
        outcomes = {verdict.outcome for verdict in verdicts}
        if "crashed" not in outcomes or "accepted" in outcomes:
            return verdicts
        controls = self._of_the_controls(is_list=frame is not None and isinstance(unpack(frame.document), list))
        return [
            Verdict("unanswered", f"fails on every solution at {verdict.place}: {verdict.message}")
            if all(map(verdict.crashes_like, controls))
            else verdict
            for verdict in verdicts
        ]

    def _of_the_controls(self, *, is_list: bool) -> list[Verdict]:
        if is_list not in self._controls:
            document = json.loads(read_bytes(_CONTROL))
            first, unlike = document["Solutions"]
            first["ProblemType"], document["Solutions"] = document["ProblemType"], []
            if is_list:
                version, *items, library_type = document.values()
                late = [None] * self._has_late_library_type
                document = [{"MinimumRequiredVersion": version}, *items, *late, library_type]
            frame = Frame(pack(document), "gfx942")
            self._controls[is_list] = [self._kept(frame, pack(solution)) for solution in (first, first | unlike)]
        return self._controls[is_list]


def _without_the_files_fault(verdict: Verdict, empty: Verdict) -> Verdict:
    if verdict.remark == "in-problem-type" or not verdict.crashes_like(empty):
        return verdict
    if verdict.remark == "in-library":
        return Verdict("accepted", changed=verdict.changed, dropped=verdict.dropped)
    return verdict._replace(remark="in-file")


def _checked(verdict: Verdict) -> Verdict:
    """Its file is read later, and its keys are looked up."""
    is_inside = not os.path.isabs(verdict.file) and ".." not in verdict.file and len(verdict.file) < 300
    if not (
        is_inside and {str}.issuperset(map(type, (*verdict.changed, *verdict.dropped))) and len(verdict.message) < 600
    ):
        raise WorkerLost("sent something that is no answer")
    return verdict
