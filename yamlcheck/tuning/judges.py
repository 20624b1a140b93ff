"""What becomes of each candidate: by the built-in derivation, or by a checkout's own code."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from functools import cache, partial
from typing import TYPE_CHECKING, Any, NamedTuple, cast

from ..analysis.judge import CRASH, REJECT, Judge, deriver_for, vouched, without_doubt
from ..analysis.matrix_units import instruction_keys, is_instruction, missing_instruction
from ..derive import Derived, Deriver, Failure
from ..findings import shown
from ..schema.gpus import GPU_BY_ISA
from ..schema.revisions import Revision
from .parameters import INSTRUCTION

if TYPE_CHECKING:
    from ..analysis.checkout_judge import CheckoutJudge
    from ..engine.derivation import Verdict

NO_INSTRUCTION = "matrix-instruction"
# With the parameters, these make up the name by which the tuner drops duplicates.
_NAME_KEYS = ("MacroTile0", "MacroTile1", "MIWaveTile", "MIBlock")
_FROM_INSTRUCTION = re.compile(r"MI[A-Z]|MatrixInst|EnableMatrixInstruction|ThreadTile")

Candidate = Mapping[str, Any]


class Loss(NamedTuple):
    """Why a candidate is not accepted. `keys` are the parameters to blame, the likeliest first."""

    reason: str
    message: str
    help: str = ""
    keys: tuple[str, ...] = ()
    is_unconfirmed: bool = False


# A rejected depth changes these for the next, in ways that are not modelled.
_CHANGED_BY_A_SEARCH = ("DirectToLds", "DirectToVgprA", "DirectToVgprB")
_UNKNOWN_DEPTH = Loss(
    "unconfirmed",
    "DepthU is -1, and yamlcheck cannot tell where the tuner's search for a depth ends",
    "list the values of DepthU to try",
    ("DepthU",),
    is_unconfirmed=True,
)


class Survivor(NamedTuple):
    name: str  # equal for those that the tuner takes for duplicates
    state: Mapping[str, Any]
    deriver: Deriver


def jury_for(judge: Judge, problem_type: Mapping[str, Any], gpu: str, revision: Revision) -> "Jury":
    if judge.is_the_checkouts:
        return _CheckoutJury(problem_type, gpu, revision, cast("CheckoutJudge", judge))
    return Jury(problem_type, gpu, revision)


class Jury:
    """Judges the candidates of one problem type, by the built-in model."""

    def __init__(self, problem_type: Mapping[str, Any], gpu: str, revision: Revision) -> None:
        self._problem_type = problem_type
        self._deriver_of = cache(partial(deriver_for, problem_type, revision=revision))
        self._own = self._deriver_of(gpu)
        self._name_keys = (*revision.parameters, *_NAME_KEYS)
        self.excuses: Counter[str] = Counter()  # why the model has stood in for a checkout's code

    def __call__(self, candidates: Sequence[Candidate]) -> Iterator[Survivor | Loss]:
        return map(self._judge, candidates)

    def _judge(self, candidate: Candidate) -> Survivor | Loss:
        deriver = self._deriver(candidate.get("ISA"))
        derived = _derived(candidate, deriver)
        if isinstance(derived, Loss):
            return derived
        derived = vouched(derived, deriver.revision, self._problem_type)
        asked_depth = candidate.get("DepthU", deriver.revision.defaults["DepthU"])
        if derived.failure and derived.outcome == "rejected" and asked_depth == -1 != derived.state.get("DepthU", -1):
            return self._searched(candidate, derived.failure)
        if derived.failure:
            return _loss(derived.failure, is_unconfirmed=derived.outcome == "unconfirmed")
        # A name spells 1, true and 1.0 alike.
        name = repr(list(map(derived.state.get, self._name_keys)))
        return Survivor(name.replace("True", "1").replace("False", "0").replace(".0,", ","), derived.state, deriver)

    def _searched(self, candidate: Candidate, failure: Failure) -> Survivor | Loss:
        """Under DepthU -1 the tuner, unlike a build, goes on from a depth that is rejected to the next."""
        if any(map(candidate.get, _CHANGED_BY_A_SEARCH)):
            return _UNKNOWN_DEPTH
        if failure.survives_with_depth is None:
            return _loss(failure)
        verdict = self._judge({**candidate, "DepthU": failure.survives_with_depth})
        # The earlier attempts leave values behind, so this is no duplicate of a candidate that names the depth.
        return verdict._replace(name=f"{verdict.name} searched") if isinstance(verdict, Survivor) else _UNKNOWN_DEPTH

    def _deriver(self, isa: object) -> Deriver:
        """A config can name another GPU than the one that the tuner is started for."""
        gpu = GPU_BY_ISA.get(tuple(isa)) if isinstance(isa, list) and all(type(n) is int for n in isa) else None
        if gpu is None or (self._own.gpu and gpu.isa == self._own.gpu.isa):  # an ISA does not tell the stepping
            return self._own
        return self._deriver_of(gpu.name)


def _derived(candidate: Candidate, deriver: Deriver) -> Derived | Loss:
    is_custom = bool(candidate.get("CustomKernelName")) and "ProblemType" in candidate
    numbers = candidate.get(INSTRUCTION, [])
    if numbers == []:
        candidate = {**candidate, "EnableMatrixInstruction": False}
    elif deriver.problem and deriver.gpu and not (is_custom and is_instruction(numbers, 4)):
        if not is_instruction(numbers, 9):
            message = f"{INSTRUCTION} {shown(numbers)} is not nine positive integers"
            return Loss(NO_INSTRUCTION, message, "add the blocks along M, the wave tile and the waves", (INSTRUCTION,))
        if lacking := _lacking_instruction(numbers, deriver):
            return lacking
        try:
            candidate = {**candidate, **instruction_keys(numbers, candidate, deriver)}
        except ValueError as error:
            return Loss(NO_INSTRUCTION, str(error), "", ("WavefrontSize", "WorkGroup"))
    return deriver.derive(candidate, candidate if is_custom else None)


def _lacking_instruction(numbers: Any, deriver: Deriver) -> Loss | None:
    if not (deriver.problem and deriver.gpu and is_instruction(numbers, 9)):
        return None
    fault = missing_instruction(numbers[:4], deriver.problem, deriver.gpu)
    return Loss(NO_INSTRUCTION, *fault, (INSTRUCTION,)) if fault else None


def _loss(failure: Failure, *, is_unconfirmed: bool = False) -> Loss:
    return Loss(failure.reason, failure.message, failure.help, tuple(c.key for c in failure.culprits), is_unconfirmed)


def written_keys(loss: Loss) -> list[str]:
    """The keys to blame, as a config spells them."""
    keys = [[key, INSTRUCTION] if _FROM_INSTRUCTION.match(key) or key == "WorkGroup" else [key] for key in loss.keys]
    return list(dict.fromkeys(key for each in keys for key in each))


class _CheckoutJury(Jury):
    """A reject has the built-in derivation's id if that finds the same cause, and else one with the checkout's line."""

    def __init__(self, problem_type: Mapping[str, Any], gpu: str, revision: Revision, judge: "CheckoutJudge") -> None:
        super().__init__(problem_type, gpu, revision)
        self._checkout = judge
        self._undoubting = deriver_for(problem_type, gpu, without_doubt(revision))

    def __call__(self, candidates: Sequence[Candidate]) -> Iterator[Survivor | Loss]:
        from ..analysis.checkout_judge import excuse_for

        verdicts = self._checkout.derivation.tune(self._problem_type, self._own.architecture, candidates)
        for candidate, verdict in zip(candidates, verdicts, strict=True):
            if verdict.outcome == "accepted":  # a tuner checks an instruction's shape, but not that the GPU has it
                lacking = _lacking_instruction(candidate.get(INSTRUCTION), self._deriver(candidate.get("ISA")))
                yield lacking or Survivor(verdict.name, verdict.changed, self._undoubting)
            elif verdict.outcome == "unanswered":
                self.excuses[excuse_for(verdict)] += 1
                yield self._judge(candidate)
            else:
                yield self._loss(candidate, verdict)

    def _loss(self, candidate: Candidate, verdict: "Verdict") -> Loss:
        ours = _derived(candidate, self._undoubting) if verdict.outcome == "rejected" else None
        if isinstance(ours, Loss) and (INSTRUCTION in verdict.message + verdict.file or verdict.remark == "skipped"):
            return ours
        failure = ours.failure if isinstance(ours, Derived) and ours.outcome == "rejected" else None
        if failure and self._checkout.is_the_cause(failure, verdict, verdict.changed):
            return _loss(failure)
        return Loss(f"{REJECT if verdict.outcome == 'rejected' else CRASH} {verdict.place}".rstrip(), verdict.account)
