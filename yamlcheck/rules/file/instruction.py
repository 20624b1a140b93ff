"""The matrix instruction, and the keys that must agree with it."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from ...analysis.checked_file import Alike, CheckedFile
from ...analysis.matrix_units import missing_instruction, needs_1k_form
from ...analysis.registers import overflow
from ...derive import has_generator
from ...findings import ERROR, WARNING, Defect, Severity, both, shown
from ...schema.gpus import Gpu
from ...schema.tables import table
from ..registry import rule
from .stored_results import outdated_tile

EXTENTS = ("MatrixInstM", "MatrixInstN", "MatrixInstK", "MatrixInstB")
_GEOMETRY = (*EXTENTS, "MatrixInstBM", "MIWaveGroup", "MIBlock", "MIInputPerThread", "MIInputPerThreadMetadata")
_DECIDING = ("MatrixInstruction", "EnableMatrixInstruction", "SourceSwap", "WavefrontSize", "MFMA_BF16_1K")
_OPERAND_INPUTS = ("MIInputPerThreadA", "MIInputPerThreadB", "MIInputPerThreadMetadata")
_NUMBER = (int, float)
_OF_A_VALUE = ("wavefront-size", "wrong-type", "unloadable-value")
_CAUSES = (*_OF_A_VALUE, "gpu-capability", "rejected-solution", "derivation-crash")
_REJECTS_OF_AN_INSTRUCTION = (
    *("matrix-int8-shape-retired", "matrix-wide-fp4", "matrix-double-unsupported", "wmma-wide-type"),
    *("matrix-input-types", "xf32-instruction-shape"),
)


class Fault(NamedTuple):
    """`wanted` is the key's right value, if the instruction tells it. Otherwise `help` has the way out."""

    key: str
    message: str
    help: str = ""
    wanted: Any = None
    stops_the_assembler: bool = False


@rule("matrix-instruction", ERROR, follows=_CAUSES)
def matrix_instruction(file: CheckedFile) -> Iterator[Defect]:
    """The matrix instruction does not exist on the GPU for the data types, or the keys that describe it disagree.

    A solution repeats its MatrixInstruction in MatrixInstM, MatrixInstN, MatrixInstK, MIBlock and MIInputPerThread.
    Different parts of a build read different ones. If they disagree, the kernel does not assemble or gives wrong
    results, and upstream's gate fails. After you change the instruction by hand, the finding lists every key that must
    follow, with its new value.

    Bad:  MIInputPerThread: 8
    Good: MIInputPerThread: 4
    """
    for alike in file.alike(*_DECIDING, *_GEOMETRY, *["CustomKernelName", "CustomKernel"] * bool(file.kernel_names)):
        if not has_generator(alike.value("CustomKernel")) and (faults := list(_instruction_faults(alike))):
            yield from (_all_in_one(Alike(file, (position,)), faults) for position in alike.solutions)
    has_odd_tiles = any(map(_is_no_pair, file.values("MIWaveTile")))
    for alike in file.alike("MIWaveTile", "MatrixInstruction") if has_odd_tiles else ():
        if alike.value("MatrixInstruction") and _is_no_pair(tile := alike.value("MIWaveTile")):
            failed = {"rejected": ("rejected-solution",), "crashed": ("derivation-crash",)}
            follows = failed.get(file.derived[alike.solutions[0]].outcome, ())
            message = f"MIWaveTile is {shown(tile)}, not a pair"
            yield alike.defect("MIWaveTile", message, "write [M, N]", follows=follows, severity=_severity(file))


def _severity(file: CheckedFile) -> Severity:
    """A loader from before the gate works some of these keys out again."""
    return ERROR if file.revision.build.has("gate") else WARNING


def _is_no_pair(tile: Any) -> bool:
    return tile is not None and not (isinstance(tile, list) and len(tile) == 2)


def are_numbers(value: Any, length: int) -> bool:
    return isinstance(value, list) and len(value) == length and all(isinstance(item, _NUMBER) for item in value)


def _all_in_one(solution: Alike, faults: list[Fault]) -> Defect:
    file, (position,) = solution
    key, message, *_ = faults[0]
    blocker = next((fault for fault in faults if fault.wanted is None), None)
    edits = {} if blocker else {fault.key: fault.wanted for fault in faults}
    notes: tuple[str, ...] = ()
    if blocker:
        help = blocker.help if blocker is faults[0] else f"{blocker.message}: {blocker.help}"
    elif len(edits) == 1:
        help = faults[0].help or f"write {shown(edits[key])}"
    else:
        edits, notes = _with_consequences(solution, edits)
        message = f"{message}; {len(edits)} keys must follow the instruction"
        help = "write " + both([f"{name}: {shown(value)}" for name, value in edits.items()])
    follows = file.blamed_by(position, [key, *_DECIDING], _OF_A_VALUE)
    failure = file.derived[position].failure
    if key == "MatrixInstruction" and failure and failure.reason in _REJECTS_OF_AN_INSTRUCTION:
        follows += file.blamed_by(position, None, ("rejected-solution",))
    return solution.defect(
        key,
        message,
        help,
        related=solution.related(*(name for name in ("MatrixInstruction", *edits) if name != key)),
        notes=notes,
        severity=ERROR if any(fault.stops_the_assembler for fault in faults) else _severity(file),
        subject=shown(solution.value(key)),
        follows=follows + file.blamed_by(None, [None], ("gpu-capability",)),
    )


def _with_consequences(solution: Alike, edits: dict[str, Any]) -> tuple[dict[str, Any], tuple[str, ...]]:
    """Adds the stored keys that the edits leave behind, and says what would be wrong even then."""
    file, (position,) = solution
    before, after = solution.value("MIInputPerThread"), edits.get("MIInputPerThread", 0)
    for key in _OPERAND_INPUTS if after and type(before) is int and before > 0 else ():
        stored = solution.value(key)
        if key not in edits and type(stored) is int and stored != after and stored * after % before == 0:
            edits[key] = stored * after // before  # a sparse operand holds a fixed share
    derived = file.derive_with(position, edits)
    if position in file.kernel_names or derived.outcome == "unconfirmed":
        return edits, ()
    obstacle = derived.failure or overflow(derived.state, file.deriver)
    if obstacle:
        return edits, (f"with these values, one obstacle remains: {obstacle.message}",)
    return edits | outdated_tile({**file.inputs[position], **edits}, derived.state), ()


def _instruction_faults(alike: Alike) -> Iterator[Fault]:
    shape, enabled = alike.value("MatrixInstruction"), alike.value("EnableMatrixInstruction")
    if shape == []:
        if enabled:
            message = "EnableMatrixInstruction is set, but MatrixInstruction is empty"
            yield Fault("EnableMatrixInstruction", message, "name an instruction, or clear the flag")
    elif not are_numbers(shape, 4):
        help = "write [M, N, K, blocks], or [] for none"
        yield Fault("MatrixInstruction", f"MatrixInstruction is {shown(shape)}", help)
    elif shape not in table("matrix_instructions")["any_type"]:
        yield Fault("MatrixInstruction", f"no GPU has the matrix instruction {shown(shape)}", "pick one that exists")
    else:
        yield from _extent_faults(alike, shape)
        if enabled and (gpu := alike.file.gpu):
            yield from filter(None, [_type_fault(alike, shape, gpu)])
            yield from _block_faults(alike, shape)
            yield from _input_faults(alike, shape, gpu)


def _extent_faults(alike: Alike, shape: list[int]) -> Iterator[Fault]:
    extents = [alike.value(key) if alike.is_written(key) else side for key, side in zip(EXTENTS, shape, strict=True)]
    swapped = [shape[1], shape[0], *shape[2:]] if alike.value("SourceSwap") else shape
    for key, stored, wanted in zip(EXTENTS, extents, swapped, strict=True) if extents != shape else ():
        if stored != wanted:
            yield Fault(key, f"{key} is {shown(stored)}, but the instruction is {shown(shape)}", wanted=wanted)


def _type_fault(alike: Alike, shape: list[int], gpu: Gpu) -> Fault | None:
    problem = alike.file.problem
    if problem and needs_1k_form(shape, problem, gpu) and not alike.value("MFMA_BF16_1K"):
        fault = f"the instruction {shown(shape)} exists for BFloat16 only in its 1K form"
        return Fault("MFMA_BF16_1K", fault, "write MFMA_BF16_1K: true", True)
    hand_written = alike.solutions[0] in alike.file.kernel_names
    missing = missing_instruction(shape, problem, gpu, hand_written=hand_written) if problem else None
    return Fault("MatrixInstruction", *missing, stops_the_assembler=not hand_written) if missing else None


def _block_faults(alike: Alike, shape: list[int]) -> Iterator[Fault]:
    waves, along_m, block = alike.value("MIWaveGroup"), alike.value("MatrixInstBM"), alike.value("MIBlock")
    if waves is None or block is None or not alike.is_written("MatrixInstBM"):
        return  # missing-gate-key reports these
    if not are_numbers(waves, 2) or not all(0 < side < 2**32 for side in waves):
        if alike.file.derived[alike.solutions[0]].outcome == "accepted":
            yield Fault("MIWaveGroup", f"MIWaveGroup is {shown(waves)}", "write two positive numbers")
        return
    if not isinstance(along_m, int | float) or not 1 <= along_m < 2**32:
        yield Fault("MatrixInstBM", f"MatrixInstBM is {shown(along_m)}", "write a positive number")
        return
    blocks = min(along_m * waves[0], shape[3])
    agrees = along_m * waves[0] // blocks == waves[0]
    blocks = blocks if agrees else shape[3]  # with several waves along M, no other count agrees
    wanted = [*shape, blocks, shape[3] // blocks]
    if block != wanted:
        yield Fault("MIBlock", f"MIBlock is {shown(block)}, but the instruction gives {shown(wanted)}", wanted=wanted)
    if not agrees:
        message = f"MatrixInstBM is {along_m}, but the instruction has {blocks} blocks along M"
        yield Fault("MatrixInstBM", message, wanted=blocks)


def _input_faults(alike: Alike, shape: list[int], gpu: Gpu) -> Iterator[Fault]:
    wave = alike.value("WavefrontSize")
    wave = (32 if gpu.caps["HasWave32"] else 64) if wave == -1 else wave
    if wave not in (32, 64):
        return
    m, _, k, blocks = shape
    whole_k = gpu.caps["HasWMMA_V1"]
    wanted = k if whole_k else m * k * blocks // wave
    formula = "K" if whole_k else f"M * K * blocks / WavefrontSize = {m} * {k} * {blocks} / {wave}"
    dense = not alike.file.logic.problem_type.get("Sparse")
    for key in ("MIInputPerThread", "MIInputPerThreadMetadata") if dense else ("MIInputPerThread",):
        if alike.is_written(key) and alike.value(key) != wanted:
            message = f"{key} is {shown(alike.value(key))}, but a thread holds {formula} = {wanted}"
            yield Fault(key, message, wanted=wanted)
