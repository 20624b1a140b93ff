"""Which matrix instructions a GPU has for a ProblemType."""

from ..derive import Problem
from ..findings import either, shown
from ..schema.data_types import DataType
from ..schema.gpus import Gpu
from ..schema.tables import table

_MULTIPLIED_AS = {"C": "S", "Z": "D", "4xi8": "I8"}


def _input_types(problem: Problem) -> tuple[DataType, DataType]:
    if problem.xf32:
        return problem.values["F32XdlMathOp"], problem.values["F32XdlMathOp"]
    return problem.a.mac_type, problem.b.mac_type


def _shapes(problem: Problem, gpu: Gpu) -> list[list[int]]:
    """Those that upstream lets through. Its tables are for whole families of GPUs, and for WMMA know no types."""
    shapes = table("matrix_instructions")
    if not gpu.caps["HasMFMA"]:
        return list(shapes["swmmac" if problem.sparse else "wmma"])
    a, b = _input_types(problem)
    by_types = shapes["smfma" if problem.sparse else "mfma"]
    return by_types.get(a.letters + b.letters) or by_types.get(b.letters + a.letters) or []


def needs_1k_form(shape: list[int], problem: Problem, gpu: Gpu) -> bool:
    """Whether the instruction exists only with `MFMA_BF16_1K: true`."""
    return (
        gpu.caps["HasMFMA"]
        and problem.data_type.is_bfloat16
        and not problem.sparse
        and shape in table("matrix_instructions")["mfma_bf16_1k"]
        and shape not in _shapes(problem, gpu)
    )


def _real_shapes(problem: Problem, gpu: Gpu) -> list[list[int]]:
    """Those that this very GPU executes."""
    a, b = _input_types(problem)
    if a.is_float4 and b.is_float4:
        inputs = "F4"
    elif min(a.bytes, b.bytes) < 1 or (a.is_8bit_float and problem.has_mx):
        inputs = "F8F6F4"  # only the instruction that mixes these takes scales
    else:
        inputs = "F8" if a.is_8bit_float else _MULTIPLIED_AS.get(a.letters, a.letters)
    unit = table("matrix_instructions")["matrix_units"][gpu.matrix_unit]
    inputs = f"sparse-{inputs}" if problem.sparse else inputs
    shapes = [shape for kinds, listed in unit.items() if inputs in kinds.split() for shape in listed]
    return [shape for shape in shapes if shape[:2] != [32, 16] or gpu.caps["HasWMMA_f4_32x16"]]


def missing_instruction(
    shape: list[int], problem: Problem, gpu: Gpu, *, hand_written: bool = False
) -> tuple[str, str] | None:
    """What is wrong and the way out, if the GPU's matrix unit lacks the instruction for these data types."""
    if gpu.matrix_unit is None:
        return None
    # Nothing is generated from a hand-written kernel's instruction, but for gfx1250 the gate asks whether it exists.
    is_a_label = hand_written and not gpu.caps["HasWMMA_V3"]
    listed = _shapes(problem, gpu)
    existing = table("matrix_instructions")["any_type"] if is_a_label else _real_shapes(problem, gpu)
    allowed = [each for each in existing if each in listed or needs_1k_form(each, problem, gpu)]
    if shape in allowed:
        return None
    a, b = _input_types(problem)
    fault = f"{gpu.name} has no {'sparse ' if problem.sparse else ''}instruction {shown(shape)} for {a} by {b}"
    return fault, f"use {either(allowed)}" if allowed else "use other data types"
