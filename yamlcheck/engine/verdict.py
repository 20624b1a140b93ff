"""What a checkout's own code makes of a solution."""

from collections.abc import Mapping
from typing import Any, Literal, NamedTuple

# silenced: NoReject hid a reject. outlived: the DepthU search went on after it and succeeded.
# unannounced: Valid was cleared without a reject. in-problem-type: the crash is not the solution's.
Remark = Literal["", "silenced", "outlived", "unannounced", "in-problem-type"]


class Verdict(NamedTuple):
    """`message` is the checkout's, or for `unconfirmed` what it asked for and we could not answer."""

    outcome: Literal["accepted", "rejected", "crashed", "unconfirmed"]
    state: Mapping[str, Any]  # without ProblemType, and complete only if accepted
    message: str = ""
    file: str = ""  # that raised it, relative to the package
    line: int = 0
    remark: Remark = ""
    name: str = ""  # of an accepted candidate: the tuner keeps one of each name

    @property
    def place(self) -> str:
        return f"{self.file}:{self.line}" if self.file else ""


class Loaded(NamedTuple):
    """`fault` is set if the file does not load for a reason that no one solution gives."""

    verdicts: list[Verdict]  # empty if the checkout cannot read the file
    fault: Verdict | None


class LogicSource(NamedTuple):
    """`target` is the GPU, with its stepping if it has one: gfx942, gfx1250-strict."""

    path: str
    text: bytes
    target: str
