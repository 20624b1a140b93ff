"""What upstream's gate demands of a solution's stored keys."""

from collections.abc import Iterator
from typing import Any

from ..findings import EACH, ERROR, WARNING, Defect, Spot, either, shown
from ..schema.data_types import DataType
from ..schema.gpus import GPU_BY_ISA, Gpu
from ..schema.tables import table
from .checked_file import Alike, CheckedFile
from .registry import rule

_ALWAYS_READ = ("ISA", "Valid", "WorkGroup", "MatrixInstruction", "EnableMatrixInstruction")
_EXTENTS = ("MatrixInstM", "MatrixInstN", "MatrixInstK", "MatrixInstB")
_WITH_AN_INSTRUCTION = (*_EXTENTS, "MatrixInstBM", "MIWaveTile", "MIWaveGroup")
_WHEN_ENABLED = ("MIBlock", "MIInputPerThread")
_GEOMETRY = (*_EXTENTS, "MatrixInstBM", "MIWaveGroup", *_WHEN_ENABLED, "MIInputPerThreadMetadata")
_DECIDING = ("MatrixInstruction", "EnableMatrixInstruction", "SourceSwap", "WavefrontSize", "MFMA_BF16_1K")
_WMMA_V1_ISAS = ((10, 0, 0), (11, 5, 3))

# The key to change, what is wrong with it, and the way out.
Fault = tuple[str, str, str]


@rule("missing-gate-key", ERROR)
def missing_gate_key(file: CheckedFile) -> Iterator[Defect]:
    """A solution lacks a key that upstream's gate reads.

    The gate refuses the solution or aborts. It fills in defaults only for the mapping layout, so a list
    that leaves such a key to its DefaultSolution builds, and gets a warning.

    Bad:  IsValid: true
    Good: Valid: true
    """
    filled = file.logic.defaults if file.logic.is_list else file.deriver.defaults
    always = frozenset(_ALWAYS_READ)
    with_instruction = always.union(_WITH_AN_INSTRUCTION)
    enabled = with_instruction.union(_WHEN_ENABLED)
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
            yield Defect(message, at, "add it", missing[0], (position,), follows=follows)
        elif file.logic.is_list:
            message = f"upstream's gate does not read the DefaultSolution of a list, and so misses {', '.join(absent)}"
            yield Defect(message, at, "use the mapping layout", absent[0], (position,), True, severity=WARNING)


@rule("stored-invalid", ERROR)
def stored_invalid(file: CheckedFile) -> Iterator[Defect]:
    """A solution is stored with `Valid: false`.

    The tuner had refused it. Upstream's gate fails on it, while a build resets the flag and ships it.

    Bad:  Valid: false
    Good: Valid: true
    """
    for alike in file.alike("Valid"):
        if alike.related("Valid") and not alike.value("Valid"):
            message = f"the solution is stored as Valid: {shown(alike.value('Valid'))}, which upstream's gate refuses"
            yield alike.defect("Valid", message, "remove the solution, or tune it again")


@rule("solution-isa", ERROR)
def solution_isa(file: CheckedFile) -> Iterator[Defect]:
    """A solution's ISA is not the header's.

    A build takes the header's, so the solution was tuned on one GPU and runs on another: a warning.
    Upstream's gate reads the solution's and fails on one that is retired or unknown: an error.

    Bad:  ISA: [9, 4, 0]
    Good: ISA: [9, 4, 2]
    """
    gpu, named = file.gpu, shown(file.logic.header.architecture)
    for alike in file.alike("ISA"):
        isa = alike.value("ISA")
        other = GPU_BY_ISA.get(tuple(isa)) if _numbers(isa, 3) else None
        if not alike.related("ISA") or other is gpu or (gpu is None and other and not other.retired):
            continue
        usable = other is not None and not other.retired
        told = f"that of {other.name}" if other else "that of no known GPU"
        yield alike.defect(
            "ISA",
            f"ISA {shown(isa)} is {told}{'' if usable else ', which upstream does not support'}; "
            f"the header says {gpu.name if gpu else named}",
            f"write {shown(gpu.isa)} if the solution is meant for {gpu.name}" if gpu else "write the header's",
            once=True,
            related=(Spot(("ArchitectureName",), "what a build goes by"),),
            subject=shown(isa),
            severity=WARNING if usable else ERROR,
            follows=("retired-gpu", "header-value") if gpu is None or gpu.retired else (),
        )


@rule("matrix-instruction", ERROR)
def matrix_instruction(file: CheckedFile) -> Iterator[Defect]:
    """The matrix instruction does not exist for the data type, or the keys that describe it disagree.

    The derivation trusts MIBlock and MIInputPerThread, and the generator emits MatrixInstruction. If they
    disagree, the kernel does not assemble or computes wrong results. Upstream's gate fails on it.

    Bad:  MIInputPerThread: 8
    Good: MIInputPerThread: 4
    """
    for alike in file.alike(*_DECIDING, *_GEOMETRY):
        fault = _instruction_fault(alike)
        if fault:
            key, message, help = fault
            position = alike.solutions[0]
            follows = file.blamed_by(position, [key, *_DECIDING], ("wavefront-size", "wrong-type", "unloadable-value"))
            follows += file.blamed_by(None, [None], ("gpu-capability",))
            related = alike.related("MatrixInstruction") if key != "MatrixInstruction" else ()
            yield alike.defect(key, message, help, related=related, subject=shown(alike.value(key)), follows=follows)
    for alike in file.alike("MIWaveTile", "MatrixInstruction"):
        tile = alike.value("MIWaveTile")
        if alike.value("MatrixInstruction") and tile is not None and not (isinstance(tile, list) and len(tile) == 2):
            failed = {"rejected": ("rejected-solution",), "crashed": ("derivation-crash",)}
            follows = failed.get(file.derived[alike.solutions[0]].outcome, ())
            yield alike.defect(
                "MIWaveTile", f"MIWaveTile is {shown(tile)}, not a pair", "write [M, N]", follows=follows
            )


def _numbers(value: Any, length: int) -> bool:
    return isinstance(value, list) and len(value) == length and all(isinstance(item, int | float) for item in value)


def _instruction_fault(alike: Alike) -> Fault | None:
    shape, enabled = alike.value("MatrixInstruction"), alike.value("EnableMatrixInstruction")
    if shape == []:
        fault = "EnableMatrixInstruction is set, but MatrixInstruction is empty"
        return ("EnableMatrixInstruction", fault, "name an instruction, or clear the flag") if enabled else None
    if not _numbers(shape, 4):
        return "MatrixInstruction", f"MatrixInstruction is {shown(shape)}", "write [M, N, K, blocks], or [] for none"
    if shape not in table("matrix_instructions")["any_type"]:
        return "MatrixInstruction", f"no GPU has the matrix instruction {shown(shape)}", "pick one that exists"
    extents = [alike.value(key) if alike.related(key) else side for key, side in zip(_EXTENTS, shape, strict=True)]
    swapped = [shape[1], shape[0], *shape[2:]] if alike.value("SourceSwap") else shape
    for key, stored, wanted in zip(_EXTENTS, extents, swapped, strict=True) if extents != shape else ():
        if stored != wanted:
            return key, f"{key} is {shown(stored)}, but the instruction is {shown(shape)}", f"write {wanted}"
    gpu = alike.file.gpu
    if not enabled or gpu is None:
        return None
    return _type_fault(alike, shape, gpu) or _block_fault(alike, shape) or _input_fault(alike, shape, gpu)


def _type_fault(alike: Alike, shape: list[int], gpu: Gpu) -> Fault | None:
    problem, shapes = alike.file.problem, table("matrix_instructions")
    if problem is None or not (gpu.caps["HasMFMA"] or gpu.caps["HasWMMA"]):
        return None
    a, b = (problem.values["F32XdlMathOp"],) * 2 if problem.xf32 else (problem.a.mac_type, problem.b.mac_type)
    if not gpu.caps["HasMFMA"]:
        allowed = shapes["swmmac" if problem.sparse else "wmma"]
    else:
        allowed = _shapes_for(shapes["smfma" if problem.sparse else "mfma"], a, b)
        if (
            problem.data_type.is_bfloat16
            and not problem.sparse
            and shape in shapes["mfma_bf16_1k"]
            and shape not in allowed
        ):
            fault = f"the instruction {shown(shape)} exists for BFloat16 only in its 1K form"
            return None if alike.value("MFMA_BF16_1K") else ("MFMA_BF16_1K", fault, "write MFMA_BF16_1K: true")
    if shape in allowed:
        return None
    fault = f"{gpu.name} has no {'sparse ' if problem.sparse else ''}instruction {shown(shape)} for {a} by {b}"
    return "MatrixInstruction", fault, f"use {either(allowed)}" if allowed else "use other data types"


def _shapes_for(by_types: dict[str, list[list[int]]], a: DataType, b: DataType) -> list[list[int]]:
    return by_types.get(a.letters + b.letters) or by_types.get(b.letters + a.letters) or []


def _block_fault(alike: Alike, shape: list[int]) -> Fault | None:
    waves, along_m, block = alike.value("MIWaveGroup"), alike.value("MatrixInstBM"), alike.value("MIBlock")
    if waves is None or block is None or not alike.related("MatrixInstBM"):
        return None  # missing-gate-key reports these
    if not _numbers(waves, 2) or not all(0 < side < 2**32 for side in waves):
        derived = alike.file.derived[alike.solutions[0]].outcome == "accepted"
        return ("MIWaveGroup", f"MIWaveGroup is {shown(waves)}", "write two positive numbers") if derived else None
    if not isinstance(along_m, int | float) or not 1 <= along_m < 2**32:
        return "MatrixInstBM", f"MatrixInstBM is {shown(along_m)}", "write a positive number"
    blocks = min(along_m * waves[0], shape[3])
    wanted = [*shape, blocks, shape[3] // blocks]
    if block != wanted:
        return (
            "MIBlock",
            f"MIBlock is {shown(block)}, but the instruction gives {shown(wanted)}",
            f"write {shown(wanted)}",
        )
    if along_m * waves[0] // blocks != waves[0]:
        fault = f"MatrixInstBM is {along_m}, but MIBlock has {blocks} blocks along M"
        return "MatrixInstBM", fault, f"write {blocks}"
    return None


def _input_fault(alike: Alike, shape: list[int], gpu: Gpu) -> Fault | None:
    wave = alike.value("WavefrontSize")
    wave = (32 if gpu.caps["HasWave32"] else 64) if wave == -1 else wave
    if wave not in (32, 64):
        return None
    m, _, k, blocks = shape
    whole_k = _WMMA_V1_ISAS[0] <= gpu.isa <= _WMMA_V1_ISAS[1]
    wanted = k if whole_k else m * k * blocks // wave
    formula = "K" if whole_k else f"M * K * blocks / WavefrontSize = {m} * {k} * {blocks} / {wave}"
    dense = not alike.file.logic.problem_type.get("Sparse")
    for key in ("MIInputPerThread", "MIInputPerThreadMetadata") if dense else ("MIInputPerThread",):
        if alike.related(key) and alike.value(key) != wanted:
            return (
                key,
                f"{key} is {shown(alike.value(key))}, but a thread holds {formula} = {wanted}",
                f"write {wanted}",
            )
    return None
