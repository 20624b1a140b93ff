"""Which matrix instructions a GPU has for a ProblemType, and the keys that one of nine numbers stands for.

The numbers are [M, N, K, blocks, blocks along M, wave tile M, wave tile N, waves along M, waves along N].
"""

from collections.abc import Mapping, Sequence
from typing import Any

from ..derive import Deriver, Problem
from ..findings import either, shown
from ..schema.data_types import DataType
from ..schema.gpus import Gpu
from ..schema.tables import table

_GFX950 = (9, 5)
_SCALE_LANES = 32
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


def is_instruction(value: object, length: int) -> bool:
    """Whether the value is a list of so many positive integers."""
    return isinstance(value, list) and len(value) == length and all(type(n) is int and n > 0 for n in value)


def nine_numbers(shape: Sequence[int], solution: Mapping[str, Any]) -> list[int] | None:
    """Four numbers with the wave tile and the waves that a solution has, or None if it has none."""
    tile, waves = solution.get("MIWaveTile"), solution.get("MIWaveGroup")
    if tile is None or waves is None or not (is_instruction(tile, 2) and is_instruction(waves, 2)):
        return None
    along_m = solution.get("MatrixInstBM", 1)
    return [*shape, min(along_m, shape[3]) if is_instruction([along_m], 1) else 1, *tile, *waves]


def instruction_keys(numbers: Sequence[int], solution: Mapping[str, Any], deriver: Deriver) -> dict[str, Any]:
    """What the tuner writes into a solution for nine positive numbers. Of `solution`, it reads two keys.

    Those are WavefrontSize and the third number of WorkGroup. Raises ValueError if either is unusable, or if the
    deriver has no ProblemType or GPU.
    """
    problem, gpu = deriver.problem, deriver.gpu
    wave, group = (solution.get(key, deriver.defaults[key]) for key in ("WavefrontSize", "WorkGroup"))
    if problem is None or gpu is None:
        raise ValueError("the ProblemType or the GPU is not known")
    if wave not in (-1, 32, 64) or not isinstance(group, list) or len(group) < 3:
        raise ValueError("WavefrontSize or WorkGroup has no usable value")
    wave = (32 if gpu.caps["HasWave32"] else 64) if wave == -1 else int(wave)
    m, n, k, blocks, along_m, tile_m, tile_n, waves_m, waves_n = numbers
    waves, threads_m = waves_m * waves_n, along_m * m * waves_m
    blocks_m = min(along_m * waves_m, blocks)
    group_m = min(along_m * waves_m // blocks_m, waves)
    whole_k = gpu.caps["HasWMMA_V1"]  # there, every thread holds all of K
    inputs = [k if whole_k else side * k * blocks // wave for side in (m, n)]
    keys = {
        "MatrixInstruction": [m, n, k, blocks],
        "EnableMatrixInstruction": True,
        "MatrixInstM": m,
        "MatrixInstN": n,
        "MatrixInstK": k,
        "MatrixInstB": blocks,
        "MatrixInstBM": blocks_m,
        "MatrixInstBN": blocks // blocks_m,
        "MIBlock": [m, n, k, blocks, blocks_m, blocks // blocks_m],
        "MIWaveGroup": [group_m, waves // group_m],
        "MIWaveTile": [tile_m, tile_n],
        "WavefrontSize": wave,
        "WorkGroup": [threads_m, waves * wave // threads_m, group[2]],
        "ThreadTile": [1, 1],
        "MIInputPerThread": inputs[0],
        "MIInputPerThreadMetadata": inputs[0] // 8 if problem.sparse else inputs[0],
        "MFMA_BF16_1K": needs_1k_form([m, n, k, blocks], problem, gpu),
        "EnableF32XdlMathOp": problem.xf32,
    }
    for x, side, count in zip(problem.ab, (m, n), inputs, strict=True):
        keys[f"MIInputPerThread{x.name}"] = held = count // 2 if x.sparse else count
        if x.mx_block and isinstance(x.mx_block, int):
            copies = 1 if gpu.isa[:2] == _GFX950 else _SCALE_LANES // side
            keys[f"MIInputPerThreadMXS{x.name}"] = held * copies // x.mx_block
    return keys
