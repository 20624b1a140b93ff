"""What the header's GPU can execute."""

from collections.abc import Iterator

from ...analysis.checked_file import CheckedFile
from ...derive import Problem
from ...findings import ERROR, Defect, KeyPath, Spot, either, shown
from ...schema.data_types import DATA_TYPES, DataType, data_type
from ...schema.gpus import Gpu
from ...schema.revisions import Revision
from ..registry import rule

_TYPE_KEYS = ("DataType", "MacDataTypeA", "MacDataTypeB", "DataTypeA", "DataTypeB", "DestDataType", "DataTypeE")
_FLAVOURS = {"fnuz": "fnuz", "ocp": "OCP"}

# The ProblemType keys to blame, what is wrong, and the way out.
Fault = tuple[tuple[str, ...], str, str]


@rule("retired-gpu", ERROR)
def retired_gpu(file: CheckedFile) -> Iterator[Defect]:
    """The header names a GPU that upstream has dropped, or that the checkout cannot build for.

    Neither LLVM nor TensileLite builds for gfx940 or gfx941 any more, and upstream's gate fails on them. In a
    checkout, that checkout's own list of GPUs decides.

    Bad:  ArchitectureName: gfx940
    Good: ArchitectureName: gfx942
    """
    gpu = file.gpu
    if gpu is None or file.revision.build.supports(gpu):
        return
    if gpu.retired:
        message, help = f"{gpu.name} is retired: upstream can no longer build for it", "delete the file"
    else:
        message = f"{gpu.name} is not among the GPUs that this checkout's TensileLite builds for"
        help = "correct the architecture, or move the file to a branch that has this GPU"
    yield Defect(message, Spot(("ArchitectureName",)), help, subject=gpu.name)


@rule("gpu-capability", ERROR)
def gpu_capability(file: CheckedFile) -> Iterator[Defect]:
    """The ProblemType needs something that the GPU does not have.

    This can be an FP8 encoding of another GPU (FNUZ or OCP), the types FP6 and FP4, sparse or xf32 instructions, or a
    block size for MX scales. A build does not check these. The kernel then fails to assemble, is never asked for, or
    reads its numbers in the wrong encoding.

    Bad:  UseBeta: true ⏎ MXBlockA: 32
    Good: UseBeta: true
    """
    gpu, problem = file.gpu, file.problem
    if gpu is None or problem is None:
        return
    yield from _flavour_defects(file, problem, gpu)
    faults = list(_block_faults(problem, gpu, file.revision))
    if any(file.value(position, "EnableMatrixInstruction") for position in range(len(file.inputs))):
        faults += _instruction_faults(problem, gpu)
    yield from (_defect(file, *fault) for fault in faults)


def _defect(file: CheckedFile, keys: tuple[str, ...], message: str, help: str) -> Defect:
    written = [Spot(("ProblemType", key)) for key in keys if key in file.logic.problem_type]
    at, *others = written or [Spot(("ProblemType",))]
    return Defect(message, at, help, related=(*others, Spot(("ArchitectureName",), "the GPU")), subject=keys[0])


def _is_fp8(kind: DataType) -> bool:
    return kind.is_8bit_float and "Float8" in kind.name


def _flavour_defects(file: CheckedFile, problem: Problem, gpu: Gpu) -> Iterator[Defect]:
    kinds, build = {key: problem.values[key] for key in _TYPE_KEYS}, file.revision.build
    foreign = [key for key, kind in kinds.items() if gpu.fp8 and _is_fp8(kind) and kind.is_fnuz != (gpu.fp8 == "fnuz")]
    if not (foreign and gpu.fp8):
        return
    # The key that is written comes first, since the others only follow it.
    kind = kinds[next((key for key in foreign if key in file.logic.problem_type), foreign[0])]
    other = data_type(kind.letters.removesuffix("N") if kind.is_fnuz else f"{kind.letters}N")
    message = f"type {build.number_of(kind)} is {kind}, but {gpu.name} has only the {_FLAVOURS[gpu.fp8]} flavour of FP8"
    defect = _defect(file, tuple(foreign), message, f"use type {build.number_of(other)}, which is {other}")
    # The fnuz types kept the numbers that once meant the GPU's own FP8, so this file is from before then,
    # unless its name asks for fnuz.
    is_renumbered = kind.is_fnuz and "8N" not in file.name and not file.revision.guessed
    yield defect._replace(fix=str(build.number_of(other))) if is_renumbered and renumbered_types(file) else defect


def renumbered_types(file: CheckedFile) -> dict[Spot, str]:
    """The OCP number for each fnuz one in the ProblemType. They have to change together."""
    ocp = {kind.number: str(data_type(kind.letters[:-1]).number) for kind in DATA_TYPES if kind.is_fnuz}
    written: dict[KeyPath, object] = {}
    for key, value in file.logic.problem_type.items() if not file.revision.build.is_older else ():
        items = {(key, at): item for at, item in enumerate(value)} if isinstance(value, list) else {(key,): value}
        written |= items if "DataType" in str(key) else {}
    return {
        Spot(("ProblemType", *path)): ocp[item] for path, item in written.items() if type(item) is int and item in ocp
    }


def _block_faults(problem: Problem, gpu: Gpu, revision: Revision) -> Iterator[Fault]:
    blocks = [*gpu.mx_blocks, *(revision.newer_values("MXBlockA") if gpu.caps["HasWMMA_V3"] else ())]
    wrong = [x for x in problem.ab if isinstance(x.mx_block, int) and x.mx_block not in (0, *blocks)]
    if wrong:
        message = f"{gpu.name} has no instruction for MX scales over blocks of {shown(wrong[0].mx_block)}"
        help = f"use blocks of {either(blocks)}" if blocks else "this GPU has no MX scaling"
        yield tuple(f"MXBlock{x.name}" for x in wrong), message, help


def _instruction_faults(problem: Problem, gpu: Gpu) -> Iterator[Fault]:
    caps, move = gpu.caps, "move the file to a GPU that has one"
    lacking = [x for x in problem.ab if not _multiplies(gpu, x.mac_type)]
    if lacking:
        keys = (*(f"MacDataType{x.name}" for x in lacking), "DataType")
        yield keys, f"{gpu.name} has no matrix instruction for {lacking[0].mac_type}", move
    if problem.sparse and not (caps["HasSMFMA"] or caps["HasSWMMAC"]):
        yield ("Sparse",), f"{gpu.name} has no sparse matrix instruction", move
    if problem.xf32 and not (caps["HasMFMA_xf32"] or caps["HasF32XEmulation"]):
        yield ("F32XdlMathOp",), f"{gpu.name} has no xf32 instruction, and does not emulate one", move


def _multiplies(gpu: Gpu, kind: DataType) -> bool:
    if kind.is_6bit_float or kind.is_float4:
        return bool(gpu.mx_blocks)
    if _is_fp8(kind):
        return gpu.fp8 is not None
    return not (kind.is_single or kind.is_single_complex) or not (gpu.caps["HasWMMA_V1"] or gpu.caps["HasWMMA_V2"])
