"""A checkout's own kernel generator, with an assembler that is proved to work."""

from typing import Any, Literal, NamedTuple

from ..findings import UsageError, WorkerLost
from .derivation import Frame
from .programs import GET_AN_ASSEMBLER
from .session import LARGEST_TEXT, Session, record

DEFAULT_SECONDS = 300.0


class Built(NamedTuple):
    """What came of one kernel. A count of -1 is not known."""

    stage: Literal["", "derivation", "generator", "assembler"] = ""  # that failed
    message: str = ""
    file: str = ""
    line: int = 0
    instruction: str = ""  # that the assembler refused
    refusal: int = 0  # the generator's number for the resource that ran out
    vgprs: int = -1
    agprs: int = -1
    sgprs: int = -1
    most_vgprs: int = -1
    most_sgprs: int = -1
    lds: int = -1
    occupancy: int = -1
    text: str = ""  # the assembly, if it was asked for


class _Probed(NamedTuple):
    obstacle: str = ""
    found: dict[str, Any] = {}  # noqa: RUF012


class Generation:
    """Its methods raise UsageError for whatever is missing."""

    def __init__(self, session: Session, seconds: float | None) -> None:
        assert session.assembler
        self.session = session
        self.assembler = session.assembler.path
        self._seconds = seconds or DEFAULT_SECONDS
        self._probed: dict[str, dict[str, Any]] = {}

    def prove(self, target: str) -> dict[str, Any]:
        """What the checkout's probe finds for a GPU, once the assembler has built something for it."""
        if target not in self._probed and (kept := self.session.recall(("probe", target))) is not None:
            self._probed[target] = kept
        if target not in self._probed:
            try:
                obstacle, found = record(_Probed, *self.session.ask(("probe", (target,)), 1, DEFAULT_SECONDS))
            except WorkerLost as lost:
                raise UsageError(
                    f"--generate: probing the assembler for {target}, the checkout's code {lost}"
                ) from None
            if obstacle:
                raise UsageError(
                    f"--generate: {self.assembler} cannot build for {target} ({obstacle}); {GET_AN_ASSEMBLER}"
                )
            self.session.remember(("probe", target), found)
            self._probed[target] = found
        return self._probed[target]

    def recall(self, kernel: str) -> Built | None:
        kept = self.session.recall(("kernel", kernel))
        return Built._make(kept) if kept else None

    def build(self, kernel: str, frame: Frame, solution: bytes, *, wants_text: bool = False) -> Built:
        """`kernel` is equal for solutions that give the same one."""
        request = "generate", (*frame, solution, self.prove(frame.target), wants_text)
        try:
            built = record(Built, *self.session.ask(request, 1, self._seconds, LARGEST_TEXT))
        except WorkerLost as lost:
            self.session.forgive()  # the next kernel may well be sound
            return Built("generator", f"it {lost}")
        if built.stage == "derivation":
            raise UsageError(
                f"--generate: with this assembler, the checkout's code does not get as far: {built.message}"
            )
        self.session.remember(("kernel", kernel), built._replace(text=""))
        return built
