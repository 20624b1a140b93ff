"""Which matrix instructions a GPU has for a ProblemType."""

from ..derive import Problem
from ..findings import either, shown
from ..schema.data_types import DataType
from ..schema.gpus import Gpu
from ..schema.tables import table


def _input_types(problem: Problem) -> tuple[DataType, DataType]:
    if problem.xf32:
        return problem.values["F32XdlMathOp"], problem.values["F32XdlMathOp"]
    return problem.a.mac_type, problem.b.mac_type


def _shapes(problem: Problem, gpu: Gpu) -> list[list[int]]:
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


def missing_instruction(shape: list[int], problem: Problem, gpu: Gpu) -> tuple[str, str] | None:
    """What is wrong and the way out, if the GPU's matrix unit lacks the instruction for these data types."""
    allowed = _shapes(problem, gpu)
    if shape in allowed or needs_1k_form(shape, problem, gpu) or not (gpu.caps["HasMFMA"] or gpu.caps["HasWMMA"]):
        return None
    a, b = _input_types(problem)
    fault = f"{gpu.name} has no {'sparse ' if problem.sparse else ''}instruction {shown(shape)} for {a} by {b}"
    return fault, f"use {either(allowed)}" if allowed else "use other data types"
