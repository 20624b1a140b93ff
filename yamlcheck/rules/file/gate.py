"""What upstream's gate demands of a solution's stored keys."""

import re
from collections.abc import Iterator
from typing import Any

from ...analysis.checked_file import CheckedFile
from ...findings import EACH, ERROR, WARNING, Defect, KeyPath, Spot, shown
from ...schema.gpus import GPU_BY_ISA
from ...yaml.locate import Locator
from ..registry import rule
from .header import gate_severity
from .instruction import EXTENTS, are_numbers

_ALWAYS_READ = ("ISA", "Valid", "WorkGroup", "MatrixInstruction", "EnableMatrixInstruction")
_WITH_AN_INSTRUCTION = (*EXTENTS, "MatrixInstBM", "MIWaveTile", "MIWaveGroup")
_WHEN_ENABLED = ("MIBlock", "MIInputPerThread")
_NUMBERS_READ = ("ISA", "WorkGroup", "MatrixInstruction")
_NUMBERS_OF_AN_INSTRUCTION = (
    *(*EXTENTS, "MatrixInstBM", "MIWaveGroup", "MIBlock"),
    *("MIInputPerThread", "MIInputPerThreadMetadata", "WavefrontSize"),
)
_PROBLEM_NUMBERS = ("DataType", "MacDataTypeA", "MacDataTypeB")
# Each begins with a plain character, which makes it quick. Nearly every solution has this one key in quotes.
_QUOTED_NUMBERS = [re.compile(rf"{mark}(?<!CodeObjectVersion: {mark})-?\d+{mark}") for mark in "'\""]


@rule("missing-gate-key", ERROR, needs="gate", follows=["derivation-crash"])
def missing_gate_key(file: CheckedFile) -> Iterator[Defect]:
    """A solution lacks a key that upstream's gate reads.

    The gate then refuses the solution or crashes. In a file that is one list, the gate does not read DefaultSolution,
    although create-library does. Without a checkout or `--revision`, a key that stands only there gets a warning.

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
            yield Defect(
                message, at, "use the mapping layout", absent[0], (position,), True, severity=gate_severity(file)
            )


@rule("quoted-number", ERROR, needs="gate")
def quoted_number(file: CheckedFile) -> Iterator[Defect]:
    """A number that upstream's gate reads is in quotes.

    create-library ignores the quotes, but the gate sees a string and fails. Without a checkout or `--revision`,
    this is a warning.

    Bad:  MatrixInstK: '16'
    Good: MatrixInstK: 16
    """
    logic = file.logic
    if not any(pattern.search(logic.text) for pattern in _QUOTED_NUMBERS):
        return
    locator = Locator(file.name, logic.text, logic.is_shaped)
    read: dict[KeyPath, Any] = {("ProblemType", key): logic.problem_type.get(key) for key in _PROBLEM_NUMBERS}
    for position in range(len(logic.solutions)):
        keys = [*_NUMBERS_READ, *["WorkGroupMappingXCC"] * ("_" in (file.place.cu_folder or ""))]
        for key in (*keys, *_NUMBERS_OF_AN_INSTRUCTION) if file.value(position, "MatrixInstruction") else keys:
            if (spot := file.spot(position, key)) and spot.path[-1] == key:
                read[spot.for_solution(position).path] = file.value(position, key)
    for path, value in read.items():
        for below, number in [((at,), item) for at, item in enumerate(value)] if type(value) is list else [((), value)]:
            _, (start, _), found = locator.spans(Spot((*path, *below)))
            if found and type(number) is int and logic.text.startswith(("'", '"'), start):
                key, solutions = path[-1], path[1:2] if path[0] == "Solutions" else ()
                at = Spot(("Solutions", EACH, key, *below) if solutions else (*path, *below))
                message = f"{key} has {number} in quotes, which upstream's gate takes for a string"
                yield Defect(
                    message, at, f"write {number}", key, solutions, fix=str(number), severity=gate_severity(file)
                )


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


@rule("solution-isa", ERROR, follows=["retired-gpu", "header-value"])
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
        # A build overwrites the ISA of a generated kernel, so one of the GPU's retired twins is a mere leftover.
        is_leftover = gpu and other and other.retired and other.model == gpu.name and not usable
        told = f"that of {other.name}" if other else "that of no known GPU"
        defect = alike.defect(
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
        if gpu and is_leftover and defect.at.path[-1] == "ISA" and not file.revision.guessed:
            defect = defect._replace(at=Spot((*defect.at.path, 2)), fix=str(gpu.isa[2]))
        yield defect
