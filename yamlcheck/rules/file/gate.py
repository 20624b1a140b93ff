"""What upstream's gate demands of a solution's stored keys."""

from collections.abc import Iterator

from ...analysis.checked_file import CheckedFile
from ...findings import EACH, ERROR, WARNING, Defect, Spot, shown
from ...schema.gpus import GPU_BY_ISA
from ..registry import rule
from .instruction import EXTENTS, are_numbers

_ALWAYS_READ = ("ISA", "Valid", "WorkGroup", "MatrixInstruction", "EnableMatrixInstruction")
_WITH_AN_INSTRUCTION = (*EXTENTS, "MatrixInstBM", "MIWaveTile", "MIWaveGroup")
_WHEN_ENABLED = ("MIBlock", "MIInputPerThread")


@rule("missing-gate-key", ERROR, needs="gate")
def missing_gate_key(file: CheckedFile) -> Iterator[Defect]:
    """A solution lacks a key that upstream's gate reads.

    The gate then refuses the solution or crashes. In a file that is one list, the gate does not read DefaultSolution,
    although a build does. A key that is written only in DefaultSolution therefore gets a warning.

    Bad:  IsValid: true
    Good: Valid: true
    """
    filled = file.logic.defaults if file.logic.is_list else file.deriver.defaults
    always = frozenset(_ALWAYS_READ)
    with_instruction = always.union(_WITH_AN_INSTRUCTION)
    enabled = with_instruction.union(_WHEN_ENABLED)
    if all(map(file.columns.is_everywhere, enabled)):
        return
    for position, solution in enumerate(file.inputs):
        wanted = always
        if file.value(position, "MatrixInstruction"):
            wanted = enabled if file.value(position, "EnableMatrixInstruction") else with_instruction
        if wanted <= solution.keys() or (position in file.kernel_names and position not in file.configs):
            continue
        absent = sorted(wanted - solution.keys())
        missing = [key for key in absent if key not in filled]
        at = Spot(("Solutions", EACH))
        if missing:
            message = f"the solution has no {', '.join(missing)}, which upstream's gate reads"
            follows = ("derivation-crash",) if file.derived[position].outcome == "crashed" else ()
            yield Defect(message, at, "add it", missing[0], (position,), subject=" ".join(missing), follows=follows)
        elif file.logic.is_list:
            message = f"upstream's gate does not read the DefaultSolution of a list, and so misses {', '.join(absent)}"
            yield Defect(message, at, "use the mapping layout", absent[0], (position,), True, severity=WARNING)


@rule("stored-invalid", ERROR)
def stored_invalid(file: CheckedFile) -> Iterator[Defect]:
    """A solution is stored with `Valid: false`.

    This means that the tuner had rejected it. Upstream's gate fails on it. A build resets the flag and tries to
    ship the solution.

    Bad:  Valid: false
    Good: Valid: true
    """
    for alike in file.alike("Valid"):
        if alike.is_written("Valid") and not alike.value("Valid"):
            has_gate = file.revision.build.has("gate")
            effect = "which upstream's gate refuses" if has_gate else "so the tuner had refused it"
            message = f"the solution is stored as Valid: {shown(alike.value('Valid'))}, {effect}"
            help = "remove the solution, or tune it again"
            yield alike.defect("Valid", message, help, severity=ERROR if has_gate else WARNING)


@rule("solution-isa", ERROR)
def solution_isa(file: CheckedFile) -> Iterator[Defect]:
    """A solution's ISA is not that of the GPU in the header.

    A build goes by the header, so the solution was tuned on one GPU and will run on another. That is a warning. It
    is an error if the solution's ISA is retired or unknown, because upstream's gate fails on it.

    Bad:  ISA: [9, 4, 0]
    Good: ISA: [9, 4, 2]
    """
    gpu, named = file.gpu, shown(file.logic.header.architecture)
    build = file.revision.build
    for alike in file.alike("ISA"):
        isa = alike.value("ISA")
        other = GPU_BY_ISA.get(tuple(isa)) if are_numbers(isa, 3) else None
        usable = other is not None and build.supports(other)
        # Whether a GPU that yamlcheck does not know has this ISA is part of what stays unconfirmed.
        if not alike.is_written("ISA") or (other and other.isa == gpu.isa if gpu else usable or other is None):
            continue
        told = f"that of {other.name}" if other else "that of no known GPU"
        yield alike.defect(
            "ISA",
            f"ISA {shown(isa)} is {told}{'' if usable else ', which upstream does not support'}; "
            f"the header says {gpu.name if gpu else named}",
            f"write {shown(gpu.isa)} if the solution is meant for {gpu.name}" if gpu else "write the header's",
            once=True,
            related=(Spot(("ArchitectureName",), "what a build goes by"),),
            subject=shown(isa),
            severity=WARNING if usable or not build.has("gate") else ERROR,
            follows=("retired-gpu", "header-value") if gpu is None or not build.supports(gpu) else (),
        )
