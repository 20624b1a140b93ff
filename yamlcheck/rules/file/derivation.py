"""What the derivation makes of each solution."""

from collections.abc import Iterator
from typing import Any

from ...analysis.checked_file import CheckedFile, Use
from ...analysis.judge import CHECKOUT_REASONS, CRASH, SKIP, without_place
from ...derive import POLICY_PREFIX, Failure, reasons
from ...findings import EACH, ERROR, WARNING, Defect, Spot, counted
from ..registry import rule
from .header import has_newer_library

_LAUNCH_RULES = ("workgroup-size", "wavefront-size")
_MX_FOR_ANOTHER_GPU = ("mx-wide-block-gpu", "one-sided-mx-gpu")
_ACCEPT_THE_DOUBT = "or accept the doubt with `severity: {unconfirmed: warning}` in .yamlcheck.yaml"
_FILE_RULES = ("header-value", "malformed-row", "row-out-of-range", "solution-index")


@rule("rejected-solution", ERROR, follows=(*_LAUNCH_RULES, "wrong-type", "gpu-capability", "custom-kernel"))
def rejected_solution(file: CheckedFile) -> Iterator[Defect]:
    """A build rejects the solution when it derives the kernel's parameters.

    The build stops at the first such solution, and does not name its file. If the solution has `NoReject: true` or
    no SolutionIndex, the build goes on instead, and generates a kernel from parameters that it has rejected.

    Each reason for a reject has an id of its own, such as `lds-limit`. `yamlcheck explain lds-limit` describes it.

    Bad:  MIWaveTile: [3, 4]
    Good: MIWaveTile: [4, 4]
    """
    for position, failure in _failures(file, "rejected"):
        if failure.silenced and position in file.kernel_names:  # `silenced-reject` reports it
            continue
        defect = _from_failure(file, position, failure)
        follows = file.blamed_by(position, [defect.key], _LAUNCH_RULES)
        follows += file.blamed_by(position, [culprit.key for culprit in failure.culprits], ("wrong-type",))
        if failure.reason in _MX_FOR_ANOTHER_GPU:
            follows += file.blamed_by(None, [None], ("gpu-capability",))
        if failure.reason == SKIP:
            yield defect._replace(follows=file.blamed_by(position, ["CustomKernelName"], ("custom-kernel",)))
        else:
            yield _with_what_a_build_does(file, position, failure, defect._replace(follows=follows))


def _with_what_a_build_does(file: CheckedFile, position: int, failure: Failure, defect: Defect) -> Defect:
    depth = failure.survives_with_depth
    if depth:
        defect = defect._replace(help=f"the search for DepthU would settle on {depth}: write DepthU: {depth}")
    if failure.unannounced:
        silence = "a build clears Valid without a message and keeps the solution"
    elif file.value(position, "NoReject"):
        silence = "NoReject hides it, and a build keeps a half-derived solution"
        hider = file.spot(position, "NoReject", "hides the reject")
        defect = defect._replace(related=(*defect.related, hider)) if hider else defect
    elif file.inputs[position].get("SolutionIndex", file.logic.defaults.get("SolutionIndex", -1)) != -1:
        return defect
    elif depth:
        message = f"{defect.message}; the build recovers only because the solution has no SolutionIndex"
        return defect._replace(message=message, severity=WARNING)
    else:
        silence = "without a SolutionIndex, a build goes on and keeps the solution"
    return defect._replace(message=f"{defect.message} (silent: {silence})")


@rule(
    "derivation-crash", ERROR, follows=(*_LAUNCH_RULES, *_FILE_RULES, "wrong-type", "unloadable-value", "custom-kernel")
)
def derivation_crash(file: CheckedFile) -> Iterator[Defect]:
    """A build crashes on the solution or on its ProblemType.

    Upstream's code divides by zero, misses a key or fails an assertion. Its traceback names neither the file nor
    the value, so this finding points at the value to blame.

    Bad:  MIWaveGroup: [0, 2]
    Good: MIWaveGroup: [2, 2]
    """
    for position, failure in _failures(file, "crashed"):
        if not failure.reason.startswith(POLICY_PREFIX):
            keys = [culprit.key for culprit in failure.culprits]
            follows = file.blamed_by(position, keys, (*_LAUNCH_RULES, "wrong-type", "unloadable-value"))
            if failure.reason == CRASH:
                follows += file.blamed_by(position, ["CustomKernelName"], ("custom-kernel",))
            yield _from_failure(file, position, failure)._replace(follows=follows)
    if fault := file.judge.fault_of(file, file.derived):
        key = None if fault.reason == CRASH else fault.culprits[0].key
        at = Spot(("ProblemType", key) if key else ("ProblemType",)) if fault.culprits else Spot(line=1)
        if key:
            yield Defect(fault.message, at, key=key)
        else:
            subject = without_place(fault.message.partition(": ")[2])
            yield Defect(fault.message, at, fault.help, subject=subject, follows=_FILE_RULES)


@rule("execution-policy", ERROR, follows=("wrong-type",))
def execution_policy(file: CheckedFile) -> Iterator[Defect]:
    """The Stream-K keys of a solution contradict each other.

    Newer revisions of TensileLite have TileProcessingStrategy and WorkAssignment in place of StreamK, and still read
    the old key. A build stops if the old and the new keys disagree. It also stops if the strategy does not suit another
    key, or the version of the kernel's arguments. NoReject does not prevent that.

    Bad:  GlobalSplitU: 1 ⏎ StreamK: 3 ⏎ TileProcessingStrategy: None
    Good: GlobalSplitU: 1
    """
    for position, failure in _failures(file, "crashed"):
        if failure.reason.startswith(POLICY_PREFIX):
            follows = file.blamed_by(position, [culprit.key for culprit in failure.culprits], ("wrong-type",))
            yield _from_failure(file, position, failure)._replace(follows=follows)


@rule("unconfirmed", ERROR, follows=("custom-kernel",))
def unconfirmed(file: CheckedFile) -> Iterator[Defect]:
    """Nobody can tell whether a build accepts some solutions.

    No checkout's own code has judged them, and the built-in model cannot. The message names the cause, such as an
    unknown GPU, a parameter that is newer than yamlcheck, or a hand-written kernel without its source. The rules that
    do not need the derivation have still been applied.

    Bad:  GlobalSplitU: 1 ⏎ CustomKernelName: Custom_Gemm
    Good: GlobalSplitU: 1
    """
    help = "build the library to be sure, or upgrade yamlcheck"
    if has_newer_library(file):
        message = f"the table is unchecked: the library type {file.logic.library_type} is newer than yamlcheck"
        yield Defect(message, Spot(("LibraryType",)), help, "LibraryType")
    elif file.logic.table_file:
        message = f"the table is unchecked: keeping it in a file, {file.logic.table_file}, is newer than yamlcheck"
        yield Defect(message, Spot(("ExactLogic",)), help, "ExactLogic")
    by_cause: dict[tuple[str, Any], list[tuple[int, Failure]]] = {}
    for position, failure in _failures(file, "unconfirmed"):
        # Kernels without a source are one cause, whatever their names, and so is one doubt whatever the numbers.
        cause = None if failure.reason == "custom-kernel-source" else failure.message.rpartition("; that ")[2]
        by_cause.setdefault((failure.reason, cause), []).append((position, failure))
    for (reason, _), cases in by_cause.items():
        position, failure = cases[0]
        defect = _from_failure(file, position, failure)
        yield defect._replace(
            message=f"{counted(len(cases), 'solution')} not derived: {failure.message}",
            help=f"{failure.help}; {_ACCEPT_THE_DOUBT}",
            at=Spot(("ArchitectureName",)) if reason == "unknown-gpu" else defect.at,
            solutions=tuple(position for position, _ in cases),
            once=True,
            reject=None,
            fold=None,
            follows=file.blamed_by(position, ["CustomKernelName"], ("custom-kernel",)),
        )


def _failures(file: CheckedFile, outcome: str) -> list[tuple[int, Failure]]:
    return [(at, item.failure) for at, item in enumerate(file.derived) if item.failure and item.outcome == outcome]


def _restates_default(file: CheckedFile, spot: Spot) -> bool:
    section, key = spot.path[:2]
    return bool(section == "DefaultSolution" and file.logic.defaults.get(key) == file.revision.defaults.get(key))


def _from_failure(file: CheckedFile, position: int, failure: Failure) -> Defect:
    written: dict[Spot, str] = {}
    unwritten = []
    for key, in_problem, label in failure.culprits:
        in_file = Spot(("ProblemType", key), label) if key in file.logic.problem_type else None
        spot = in_file if in_problem else file.spot(position, key, label)
        if spot:
            written[spot] = key
        elif not in_problem and key in file.deriver.defaults:
            unwritten.append(key)
    of_the_whole_file = bool(failure.culprits) and all(culprit.in_problem for culprit in failure.culprits)
    # A default that is merely written out is not what someone got wrong, so it comes last.
    at, *related = sorted(written, key=lambda spot: _restates_default(file, spot)) or [
        Spot(("ProblemType",) if of_the_whole_file else ("Solutions", EACH))
    ]
    is_inherited = at.path[0] == "DefaultSolution" and not _restates_default(file, at)
    left_out = (f"left at their defaults: {', '.join(unwritten)}",) if unwritten else ()
    is_the_checkouts = failure.reason in CHECKOUT_REASONS
    general = () if is_the_checkouts else (reasons()[failure.reason].rule,)
    return Use(at, (position,)).defect(
        failure.message,
        failure.help,
        key=written.get(at),
        once=of_the_whole_file or is_inherited,
        fold=f"{failure.reason} {written[at]}" if is_inherited else None,
        related=tuple(related),
        notes=(*general, *failure.arithmetic, *left_out),
        subject=without_place(failure.message) if is_the_checkouts else failure.reason,
        reject=failure.reason,
    )
