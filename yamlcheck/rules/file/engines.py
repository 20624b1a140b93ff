"""What can be found only where the checkout's own code judges, or should have."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import Any

from ...analysis.checked_file import CheckedFile, Use
from ...derive import Derived, plain_state
from ...findings import EACH, ERROR, NOTE, WARNING, Defect, Spot, counted, shown
from ..registry import declare, rule

MOST_KEYS_SHOWN = 12
# The loader copies these from the header or the toolchain. They are not derived.
_COPIED = frozenset(("CUCount", "DeviceNames", "CodeObjectVersion"))
_VERBS = {"accepted": "accepts", "rejected": "rejects", "crashed": "fails on", "unconfirmed": "cannot judge"}


declare(
    "derivation-changed",
    ERROR,
    """A change edits the checkout's derivation, and that code could not be run.

    The built-in model cannot see the edit, so a new reject could break the build on files that yamlcheck passes. The
    report's last lines say why the code did not run. Edits of comments and layout do not count. If you have chosen the
    model with `--engine builtin`, this is a warning.
    """,
)


declare(
    "generation-failed",
    ERROR,
    """The derivation accepts a solution, but its kernel cannot be generated or assembled.

    Only `--generate` reports this. It runs the checkout's own generator and an assembler, as a build does. The message
    says which of them failed and why.
    """,
)


@rule("silenced-reject", NOTE)
def silenced_reject(file: CheckedFile) -> Iterator[Defect]:
    """The checkout's own code would reject a hand-written kernel, but NoReject turns that off.

    The checkout loads the solution, and its kernel is not generated from the derived values, so this is often
    intended. The derivation may have stopped early, and so the solution's rows are not tested against it.
    """
    for position, derived in ((at, file.derived[at]) for at in file.kernel_names):
        if derived.failure and derived.failure.silenced:
            at = file.spot(position, "NoReject") or file.kernel_spot(position)
            yield Use(at, (position,)).defect(f"without NoReject, {derived.failure.message}", key="NoReject")


@rule("engine-disagreement", WARNING)
def engine_disagreement(file: CheckedFile) -> Iterator[Defect]:
    """The built-in engine and the checkout's own code differ on a solution.

    Only `--engine both` reports this. The checkout's verdict is the one that counts, so the file may be sound.
    The finding shows where the checkout has moved away from the derivation that yamlcheck models.
    """
    if not file.judge.compares:
        return
    by_key: dict[str, list[tuple[int, str]]] = defaultdict(list)
    for position, theirs in enumerate(file.derived):
        ours = modelled(file, position, {})
        if outcomes := differing_outcomes(theirs, ours):
            subject = f"{theirs.outcome} {ours.outcome} {ours.failure.reason if ours.failure else ''}".rstrip()
            yield Use(Spot(("Solutions", EACH)), (position,)).defect(outcomes, subject=subject)
        for key, values in differing_values(theirs, ours).items():
            by_key[key].append((position, values))
    if by_key:
        yield _values_defect(by_key)


def _values_defect(by_key: Mapping[str, list[tuple[int, str]]]) -> Defect:
    """One for the file, since one change of the derivation moves many keys of many solutions."""
    keys = sorted(by_key, key=lambda key: (-len(by_key[key]), key))
    solutions = tuple(sorted({position for cases in by_key.values() for position, _ in cases}))
    notes = [
        f"{key} differs in {counted(len(by_key[key]), 'solution')}; in solution {by_key[key][0][0]} {by_key[key][0][1]}"
        for key in keys[:MOST_KEYS_SHOWN]
    ]
    return Use(Spot(("Solutions", EACH)), solutions).defect(
        f"both engines accept {counted(len(solutions), 'solution')} but derive different values: {', '.join(keys)}",
        "`yamlcheck derive --engine both` shows the values of each solution",
        once=True,
        notes=tuple(notes),
        subject=" ".join(sorted(keys)),
    )


def modelled(file: CheckedFile, position: int, edits: Mapping[str, Any]) -> Derived:
    return file.undoubting.derive({**file.logic.solutions[position], **edits}, file.configs.get(position))


def differing_outcomes(theirs: Derived, ours: Derived) -> str | None:
    if theirs.outcome == ours.outcome or not theirs.by_checkout or (theirs.outcome == "crashed" and not theirs.failure):
        return None
    own = f"the built-in engine {_VERBS[ours.outcome]} it"
    own += f": {ours.failure.message} [{ours.failure.reason}]" if ours.failure else ""
    return f"{theirs.failure.message if theirs.failure else 'the checkout accepts the solution'}, but {own}"


def differing_values(theirs: Derived, ours: Derived) -> dict[str, str]:
    """Of the keys that both derive."""
    if not theirs.outcome == ours.outcome == "accepted":
        return {}
    left, right = plain_state(theirs.state), plain_state(ours.state)
    return {
        key: f"the checkout has {shown(left[key])} and the built-in engine {shown(right[key])}"
        for key in sorted(left.keys() & right.keys() - _COPIED)
        if not _agree(left[key], right[key])
    }


def _agree(left: Any, right: Any) -> bool:
    if isinstance(left, dict) and isinstance(right, dict):
        return all(_agree(left[key], right[key]) for key in left.keys() & right.keys())
    return bool(left == right)
